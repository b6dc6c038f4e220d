//! The unsigned integers that are sorted in place of elements, and loops over them in vectors.

use std::ops::{BitAnd, BitOr, BitXor, Shl, Shr, Sub};

use hlo_cpu::Cpu;

pub(super) trait Word:
    bytemuck::Pod
    + Ord
    + Send
    + Sync
    + Into<u64>
    + Sub<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The low bits of `bits`.
    fn of(bits: u64) -> Self;
}

impl Word for u32 {
    fn of(bits: u64) -> Self {
        bits as u32
    }
}

impl Word for u64 {
    fn of(bits: u64) -> Self {
        bits
    }
}

/// Runs `work`, which is to be inlined, compiled for the widest vectors of `cpu`.
#[inline(always)]
pub(super) fn in_vectors<T>(cpu: &Cpu, work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        #[target_feature(enable = "avx2")]
        fn avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: a `Cpu` proves that the machine has its instructions.
        unsafe {
            match cpu.isa() {
                hlo_cpu::Isa::Avx512 => return avx512(work),
                hlo_cpu::Isa::Avx2 => return avx2(work),
                _ => {}
            }
        }
    }
    let _ = cpu;
    work()
}
