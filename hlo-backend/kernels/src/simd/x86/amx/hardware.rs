//! The AMX instructions, and what a process must do before it trusts them.

use std::arch::asm;
use std::marker::PhantomData;
use std::sync::LazyLock;

use super::model::Model;
use super::{BF16, ROW_BYTES, SIDE, TileUnit};
use super::{SIGNED_SIGNED, SIGNED_UNSIGNED, UNSIGNED_SIGNED, UNSIGNED_UNSIGNED};
use hlo_cpu::Features;

/// What `ldtilecfg` reads.
#[repr(C, align(64))]
struct Configuration {
    palette: u8,
    start_row: u8,
    reserved: [u8; 14],
    row_bytes: [u16; 16],
    rows: [u8; 16],
}

/// All eight registers at their full size. The entries of those that do not exist must be zero.
static CONFIGURATION: Configuration = {
    let (mut row_bytes, mut rows, mut tile) = ([0; 16], [0; 16], 0);
    while tile < 8 {
        (row_bytes[tile], rows[tile]) = (ROW_BYTES as u16, SIDE as u8);
        tile += 1;
    }
    Configuration { palette: 1, start_row: 0, reserved: [0; 14], row_bytes, rows }
};

/// The configured registers of this thread. The compiler never uses them, and keeps the
/// instructions below in their order.
pub(in crate::simd) struct Hardware(PhantomData<*const ()>);

impl TileUnit for Hardware {
    #[inline(always)]
    unsafe fn start() -> Self {
        // SAFETY: the caller vouches for the instruction, and the configuration is valid.
        unsafe {
            asm!("ldtilecfg [{}]", in(reg) &raw const CONFIGURATION, options(nostack, readonly, preserves_flags));
        }
        Self(PhantomData)
    }

    #[inline(always)]
    fn zero<const TILE: usize>(&mut self) {
        // SAFETY: `self` proves that the register is configured.
        unsafe { asm!("tilezero tmm{}", const TILE, options(nostack, nomem, preserves_flags)) }
    }

    #[inline(always)]
    unsafe fn load<const TILE: usize, const IS_STREAMED: bool>(
        &mut self,
        from: *const u8,
        step: isize,
    ) {
        macro_rules! run {
            ($instruction:literal) => {
                asm!(
                    concat!($instruction, " tmm{}, [{} + {} * 1]"), const TILE, in(reg) from, in(reg) step,
                    options(nostack, readonly, preserves_flags),
                )
            };
        }
        // SAFETY: `self` proves that the register is configured, and the caller vouches for the rows.
        unsafe { if IS_STREAMED { run!("tileloaddt1") } else { run!("tileloadd") } }
    }

    #[inline(always)]
    unsafe fn store<const TILE: usize>(&mut self, to: *mut u8, step: isize) {
        // SAFETY: as in `load`.
        unsafe {
            asm!(
                "tilestored [{} + {} * 1], tmm{}", in(reg) to, in(reg) step, const TILE,
                options(nostack, preserves_flags),
            );
        }
    }

    #[inline(always)]
    fn multiply<const KIND: u8, const SUMS: usize, const LHS: usize, const RHS: usize>(&mut self) {
        const { assert!(SUMS != LHS && SUMS != RHS && LHS != RHS) };
        macro_rules! run {
            ($instruction:literal) => {
                asm!(
                    concat!($instruction, " tmm{}, tmm{}, tmm{}"), const SUMS, const LHS, const RHS,
                    options(nostack, nomem, preserves_flags),
                )
            };
        }
        // SAFETY: `self` proves that the registers are configured, and they differ.
        unsafe {
            match KIND {
                BF16 => run!("tdpbf16ps"),
                SIGNED_SIGNED => run!("tdpbssd"),
                SIGNED_UNSIGNED => run!("tdpbsud"),
                UNSIGNED_SIGNED => run!("tdpbusd"),
                _ => run!("tdpbuud"),
            }
        }
    }
}

/// Registers that are released cost nothing when the system switches threads.
impl Drop for Hardware {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `self` proves the instruction.
        unsafe { asm!("tilerelease", options(nostack, nomem, preserves_flags)) }
    }
}

/// Whether the processor has AMX, the system allows it, and it agrees with the model.
///
/// The permission enlarges every signal frame of the process, so only a product that would use AMX
/// asks for it.
pub(in crate::simd) fn is_usable() -> bool {
    static IS_USABLE: LazyLock<bool> = LazyLock::new(|| {
        Features::detect().contains(Features::AMX)
            && ask_permission()
            // SAFETY: the unit exists and is allowed, and no kernel runs on it before this ends.
            && unsafe { samples::<Hardware>() == samples::<Model>() }
    });
    *IS_USABLE
}

#[cfg(target_os = "linux")]
fn ask_permission() -> bool {
    const ARCH_PRCTL: i64 = 158;
    const ARCH_REQ_XCOMP_PERM: i64 = 0x1023;
    const XFEATURE_XTILEDATA: i64 = 18;
    let status: i64;
    // SAFETY: this call takes no pointer, and the instruction overwrites only these registers.
    unsafe {
        asm!(
            "syscall",
            inlateout("rax") ARCH_PRCTL => status,
            in("rdi") ARCH_REQ_XCOMP_PERM, in("rsi") XFEATURE_XTILEDATA,
            lateout("rcx") _, lateout("r11") _,
            options(nostack),
        );
    }
    status == 0
}

#[cfg(not(target_os = "linux"))]
fn ask_permission() -> bool {
    false
}

type Matrix = [[u8; ROW_BYTES]; SIDE];

/// A product of each kind. Its sums are exact, so that the order of the additions does not matter.
///
/// # Safety
/// As for [`TileUnit::start`].
unsafe fn samples<U: TileUnit>() -> [Matrix; 5] {
    fn sample<U: TileUnit, const KIND: u8>(unit: &mut U) -> Matrix {
        let factors = |seed: usize| -> Matrix {
            std::array::from_fn(|row| {
                std::array::from_fn(|at| {
                    let byte = (((row * ROW_BYTES + at + seed).pow(2) * 40503) >> 9) as u8;
                    // As a `bf16`, a pair of bytes is then between a half and two in magnitude.
                    if KIND == BF16 && at % 2 == 1 { byte & 0x80 | 0x3f } else { byte }
                })
            })
        };
        let (lhs, rhs, mut sums) = (factors(1), factors(2000), [[0; ROW_BYTES]; SIDE]);
        unit.zero::<3>();
        // SAFETY: each matrix is the size of a register.
        unsafe {
            unit.load::<4, true>(lhs.as_ptr().cast(), ROW_BYTES as isize);
            unit.load::<7, false>(rhs.as_ptr().cast(), ROW_BYTES as isize);
            unit.multiply::<KIND, 3, 4, 7>();
            unit.multiply::<KIND, 3, 4, 7>();
            unit.store::<3>(sums.as_mut_ptr().cast(), ROW_BYTES as isize);
        }
        sums
    }
    // SAFETY: passed on to the caller.
    let unit = &mut unsafe { U::start() };
    [
        sample::<U, BF16>(unit),
        sample::<U, SIGNED_SIGNED>(unit),
        sample::<U, SIGNED_UNSIGNED>(unit),
        sample::<U, UNSIGNED_SIGNED>(unit),
        sample::<U, UNSIGNED_UNSIGNED>(unit),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_configuration_has_the_documented_layout() {
        // SAFETY: it has 64 bytes and no padding.
        let bytes: &[u8; 64] = unsafe { std::mem::transmute(&CONFIGURATION) };
        let expected = [&[1][..], &[0; 15], &[64, 0].repeat(8), &[0; 16], &[16; 8], &[0; 8]];
        assert_eq!((size_of::<Configuration>(), &bytes[..]), (64, &expected.concat()[..]));
    }

    #[test]
    fn the_samples_tell_the_kinds_apart_and_pass_where_amx_is_allowed() {
        // SAFETY: the model needs nothing of the processor.
        let samples = unsafe { samples::<Model>() };
        assert!((1..samples.len()).all(|kind| !samples[..kind].contains(&samples[kind])));
        let is_allowed = Features::detect().contains(Features::AMX) && ask_permission();
        assert_eq!(is_usable(), is_allowed);
    }
}
