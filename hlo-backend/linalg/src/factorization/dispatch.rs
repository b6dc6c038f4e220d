//! Plain loops that are compiled a second time, for wide vectors.

/// Runs `work`, which must be `#[inline(always)]`, with AVX2 and FMA if the processor has them.
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if crate::simd::Level::current().isa() != hlo_cpu::Isa::Baseline {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has both features.
        return unsafe { with_avx2(work) };
    }
    work()
}
