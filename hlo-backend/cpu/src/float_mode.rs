//! The thread's floating-point mode: how it rounds, and what it does with subnormal numbers.

use std::panic::{self, AssertUnwindSafe};

/// What arithmetic does with numbers below the normal range of `f32` or `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subnormals {
    #[default]
    Keep,
    /// Reads and writes them as zeros, which on some processors is a hundred times faster.
    Flush,
}

impl Subnormals {
    /// What this thread does now.
    pub fn current() -> Self {
        if control::read() & control::FLUSH == 0 { Self::Keep } else { Self::Flush }
    }

    /// Runs `work` in this mode, rounding to nearest, and then restores the thread's own mode.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        let wanted = control::DEFAULT | if self == Self::Flush { control::FLUSH } else { 0 };
        let own = control::read();
        if own == wanted {
            return apart(work);
        }
        control::write(wanted);
        // A destructor would not do: unwinding on Windows ends by setting the mode of the panic again.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| apart(work)));
        control::write(own);
        outcome.unwrap_or_else(|payload| panic::resume_unwind(payload))
    }
}

/// The compiler takes arithmetic to have no mode, and could move inlined work past a change of it.
#[inline(never)]
fn apart<T>(work: impl FnOnce() -> T) -> T {
    std::hint::black_box(work)()
}

/// `MXCSR`, without the flags that record exceptions.
#[cfg(target_arch = "x86_64")]
mod control {
    use std::arch::asm;

    /// Every exception is masked.
    pub const DEFAULT: u32 = 0x1f80;
    /// Flush to zero, and denormals are zero.
    pub const FLUSH: u32 = 0x8040;
    const FLAGS: u32 = 0x3f;

    fn register() -> u32 {
        let mut bits = 0;
        // SAFETY: it stores four bytes, to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn read() -> u32 {
        register() & !FLAGS
    }

    pub fn write(bits: u32) {
        // Changing a flag would stall the processor.
        let bits = bits | register() & FLAGS;
        // SAFETY: the bits are a mode that was read or one of ours. They change only the values of
        // floats, and no address depends on how a float is rounded.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &bits, options(nostack)) };
    }
}

/// `FPCR`, whose upper half is reserved.
#[cfg(target_arch = "aarch64")]
mod control {
    use std::arch::asm;

    pub const DEFAULT: u32 = 0;
    pub const FLUSH: u32 = 1 << 24;

    pub fn read() -> u32 {
        let bits: u64;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits as u32
    }

    pub fn write(bits: u32) {
        // SAFETY: the bits are a mode that was read or one of ours. They change only the values of
        // floats, and no address depends on how a float is rounded.
        unsafe { asm!("msr fpcr, {}", in(reg) u64::from(bits), options(nostack)) };
    }
}

/// Other processors keep subnormals.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod control {
    pub const DEFAULT: u32 = 0;
    pub const FLUSH: u32 = 0;

    pub fn read() -> u32 {
        DEFAULT
    }

    pub fn write(_: u32) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;
    use std::panic::catch_unwind;

    use super::*;

    fn keeps() -> bool {
        (black_box(f32::MIN_POSITIVE) / 2.0).to_bits() != 0
    }

    #[test]
    fn modes_nest_and_are_restored_even_by_a_panic() {
        Subnormals::Flush.during(|| {
            assert!(Subnormals::Keep.during(keeps));
            assert!(!keeps());
        });
        assert!(catch_unwind(|| Subnormals::Flush.during(|| panic!("on purpose"))).is_err());
        assert!(keeps());
    }
}
