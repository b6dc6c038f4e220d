//! [`Vector`] for AVX2 and AVX-512.

use std::arch::x86_64::*;

use crate::simd::vector::{Int, Vector};

/// Runs an instruction on a sum and two more vectors. It stays where it is among its kind.
macro_rules! accumulate {
    ($instruction:literal, $features:literal, $class:ident: $register:ty, $($vector:expr),+) => {{
        #[inline]
        #[target_feature(enable = $features)]
        fn run(mut sum: $register, left: $register, right: $register) -> $register {
            // SAFETY: the features or the list of microkernels ask for the instruction, which touches
            // only these registers.
            unsafe {
                std::arch::asm!(
                    concat!($instruction, " {}, {}, {}"),
                    inout($class) sum, in($class) left, in($class) right,
                    options(nostack, preserves_flags),
                );
            }
            sum
        }
        // SAFETY: the vectors prove the features.
        unsafe { run($($vector),+) }
    }};
}
pub(super) use accumulate;

macro_rules! vector {
    (
        $name:ident($register:ty): [$lane:ty; $lanes:literal], $registers:literal, $features:literal,
        |$scalar:ident| $splat:expr, $add:ident, |$x:ident, $y:ident, $z:ident| $mul_add:expr,
        $(in_order: $instruction:literal in $class:ident,)?
        load_first: |$from:ident, $load_lanes:ident| $load_first:expr,
        store_first: |$value:ident, $to:ident, $store_lanes:ident| $store_first:expr,
        interleave: |$a:ident, $b:ident| $interleave:expr,
        $(pair: |$pair:ident| $broadcast_pair:expr,)?
        $(halves: $halves:ty, $widen:ident, $narrow:ident,)?
    ) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub(in crate::simd) struct $name(pub $register);

        impl Vector for $name {
            type Lane = $lane;
            const LANES: usize = $lanes;
            const REGISTERS: usize = $registers;

            #[target_feature(enable = $features)]
            unsafe fn enable<R>(body: impl FnOnce() -> R) -> R {
                body()
            }

            #[inline(always)]
            unsafe fn splat($scalar: $lane) -> Self {
                // SAFETY: the caller vouches for the instructions.
                Self(unsafe { $splat })
            }

            #[inline(always)]
            unsafe fn load_first($from: *const u8, $load_lanes: usize) -> Self {
                // SAFETY: the caller vouches for the instructions and for the unmasked lanes.
                Self(unsafe { $load_first })
            }

            #[inline(always)]
            unsafe fn store_first(self, $to: *mut u8, $store_lanes: usize) {
                let $value = self.0;
                // SAFETY: the caller vouches for the instructions and for the unmasked lanes.
                unsafe { $store_first }
            }

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                // SAFETY: `self` proves the instructions.
                Self(unsafe { $add(self.0, other.0) })
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                let ($x, $y, $z) = (self.0, factor.0, addend.0);
                // SAFETY: `self` proves the instructions.
                Self(unsafe { $mul_add })
            }

            $(
            const KEEPS_ORDER: bool = true;

            #[inline(always)]
            fn add_product_in_order(self, left: Self, right: Self) -> Self {
                Self(accumulate!($instruction, $features, $class: $register, self.0, left.0, right.0))
            }
            )?

            $(
            const BROADCASTS_PAIRS: bool = true;

            #[inline(always)]
            unsafe fn broadcast_pair($pair: *const u8) -> Self {
                // SAFETY: the caller vouches for the instructions and for both numbers.
                Self(unsafe { $broadcast_pair })
            }
            )?

            $(
            #[inline(always)]
            unsafe fn load_halves(from: *const u8) -> Option<Self> {
                // SAFETY: the caller vouches for the instructions and for the lanes.
                Some(Self(unsafe { $widen(from.cast::<$halves>().read_unaligned()) }))
            }

            #[inline(always)]
            unsafe fn store_halves(self, to: *mut u8) -> bool {
                // SAFETY: the caller vouches for the instructions and for the lanes.
                unsafe { to.cast::<$halves>().write_unaligned($narrow::<_MM_FROUND_TO_NEAREST_INT>(self.0)) };
                true
            }
            )?

            #[inline(always)]
            fn interleave(self, other: Self) -> [Self; 2] {
                let ($a, $b) = (self.0, other.0);
                // SAFETY: `self` proves the instructions.
                let [low, high] = unsafe { $interleave };
                [Self(low), Self(high)]
            }
        }
    };
}

vector! {
    F32x16(__m512): [f32; 16], 32, "avx512f,avx512bw,avx512dq,avx512vl,bmi2",
    |value| _mm512_set1_ps(value), _mm512_add_ps, |a, b, c| _mm512_fmadd_ps(a, b, c),
    in_order: "vfmadd231ps" in zmm_reg,
    load_first: |from, lanes| _mm512_maskz_loadu_ps(low_bits(lanes) as u16, from.cast()),
    store_first: |value, to, lanes| _mm512_mask_storeu_ps(to.cast(), low_bits(lanes) as u16, value),
    interleave: |a, b| {
        let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
        [_mm512_permutex2var_ps(a, low, b), _mm512_permutex2var_ps(a, high, b)]
    },
    pair: |from| _mm512_castpd_ps(_mm512_set1_pd(from.cast::<f64>().read_unaligned())),
    halves: __m256i, _mm512_cvtph_ps, _mm512_cvtps_ph,
}

vector! {
    F64x8(__m512d): [f64; 8], 32, "avx512f,avx512bw,avx512dq,avx512vl,bmi2",
    |value| _mm512_set1_pd(value), _mm512_add_pd, |a, b, c| _mm512_fmadd_pd(a, b, c),
    in_order: "vfmadd231pd" in zmm_reg,
    load_first: |from, lanes| _mm512_maskz_loadu_pd(low_bits(lanes) as u8, from.cast()),
    store_first: |value, to, lanes| _mm512_mask_storeu_pd(to.cast(), low_bits(lanes) as u8, value),
    interleave: |a, b| {
        let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
        let high = _mm512_add_epi64(low, _mm512_set1_epi64(4));
        [_mm512_permutex2var_pd(a, low, b), _mm512_permutex2var_pd(a, high, b)]
    },
    pair: |from| _mm512_broadcast_f64x2(_mm_loadu_pd(from.cast())),
}

// AVX2's masked stores are slow on AMD's CPUs, so whole vectors avoid them.

vector! {
    F32x8(__m256): [f32; 8], 16, "avx2,fma,f16c,bmi2",
    |value| _mm256_set1_ps(value), _mm256_add_ps, |a, b, c| _mm256_fmadd_ps(a, b, c),
    in_order: "vfmadd231ps" in ymm_reg,
    load_first: |from, lanes| _mm256_maskload_ps(from.cast(), low_words(lanes)),
    store_first: |value, to, lanes| match lanes {
        8 => _mm256_storeu_ps(to.cast(), value),
        _ => _mm256_maskstore_ps(to.cast(), low_words(lanes), value),
    },
    interleave: |a, b| {
        let (low, high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        [_mm256_permute2f128_ps::<0x20>(low, high), _mm256_permute2f128_ps::<0x31>(low, high)]
    },
    halves: __m128i, _mm256_cvtph_ps, _mm256_cvtps_ph,
}

vector! {
    F64x4(__m256d): [f64; 4], 16, "avx2,fma,f16c,bmi2",
    |value| _mm256_set1_pd(value), _mm256_add_pd, |a, b, c| _mm256_fmadd_pd(a, b, c),
    in_order: "vfmadd231pd" in ymm_reg,
    load_first: |from, lanes| _mm256_maskload_pd(from.cast(), low_words(2 * lanes)),
    store_first: |value, to, lanes| match lanes {
        4 => _mm256_storeu_pd(to.cast(), value),
        _ => _mm256_maskstore_pd(to.cast(), low_words(2 * lanes), value),
    },
    interleave: |a, b| {
        let (low, high) = (_mm256_unpacklo_pd(a, b), _mm256_unpackhi_pd(a, b));
        [_mm256_permute2f128_pd::<0x20>(low, high), _mm256_permute2f128_pd::<0x31>(low, high)]
    },
}

/// A vector of 32-bit integers, which are moved as the lanes of `$floats` are.
macro_rules! integer_vector {
    (
        $name:ident($register:ty) like $floats:ident, $lanes:literal, $registers:literal,
        $features:literal, $set:ident, $add:ident, $multiply:ident, $as_floats:ident, $as_bits:ident,
    ) => {
        vector! {
            $name($register): [Int; $lanes], $registers, $features,
            |value| $set(value.0), $add, |a, b, c| $add($multiply(a, b), c),
            load_first: |from, lanes| $as_bits($floats::load_first(from, lanes).0),
            store_first: |value, to, lanes| $floats($as_floats(value)).store_first(to, lanes),
            interleave: |a, b| {
                let [low, high] = $floats($as_floats(a)).interleave($floats($as_floats(b)));
                [$as_bits(low.0), $as_bits(high.0)]
            },
        }
    };
}

integer_vector! {
    I32x16(__m512i) like F32x16, 16, 32, "avx512f,avx512bw,avx512dq,avx512vl,bmi2",
    _mm512_set1_epi32, _mm512_add_epi32, _mm512_mullo_epi32, _mm512_castsi512_ps, _mm512_castps_si512,
}

integer_vector! {
    I32x8(__m256i) like F32x8, 8, 16, "avx2,fma,f16c,bmi2",
    _mm256_set1_epi32, _mm256_add_epi32, _mm256_mullo_epi32, _mm256_castsi256_ps, _mm256_castps_si256,
}

#[inline(always)]
fn low_bits(count: usize) -> u32 {
    (1 << count) - 1
}

/// All ones in the first `count` 32-bit words.
#[inline]
#[target_feature(enable = "avx2")]
fn low_words(count: usize) -> __m256i {
    _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
}
