//! The few vector operations that the inner loops are written in, and their portable form.

use std::array;
use std::num::Wrapping;
use std::ops::{Add, Mul};

/// The most lanes of any [`Vector`].
pub(super) const MAX_LANES: usize = 16;

/// A type that arithmetic is done in.
pub(super) trait Number: Copy + Default + Add<Output = Self> + Mul<Output = Self> {
    /// `self * factor + addend`, fused if the target always has an instruction for that.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
}

macro_rules! impl_float {
    ($($float:ty),*) => {$(
        impl Number for $float {
            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                if cfg!(any(target_arch = "aarch64", target_feature = "fma")) {
                    <$float>::mul_add(self, factor, addend)
                } else {
                    self * factor + addend
                }
            }
        }
    )*};
}
impl_float!(f32, f64);

/// Narrower integers are summed in this too, since wrapping at the end gives the same low bits.
pub(super) type Int = Wrapping<i32>;

impl Number for Int {
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }
}

/// A SIMD register.
///
/// # Safety of the `unsafe` methods
/// The CPU must have the vector's instructions, so that any value of the type proves it has.
/// Pointers must be valid for the lanes that are accessed, and need no alignment.
pub(super) trait Vector: Copy {
    type Lane: Number;
    const LANES: usize;
    const BYTES: usize = size_of::<Self>();
    const REGISTERS: usize;
    /// Whether [`add_product_in_order`](Self::add_product_in_order) keeps its promise.
    #[cfg_attr(target_arch = "aarch64", allow(dead_code, reason = "only plain tiles ask"))]
    const KEEPS_ORDER: bool = false;
    /// Whether one load does [`broadcast_pair`](Self::broadcast_pair).
    const BROADCASTS_PAIRS: bool = false;

    /// Calls `body`, which must be `#[inline(always)]`, with the vector's instructions enabled.
    unsafe fn enable<R>(body: impl FnOnce() -> R) -> R;
    unsafe fn splat(value: Self::Lane) -> Self;
    /// Loads `lanes` lanes and zeroes the others.
    unsafe fn load_first(from: *const u8, lanes: usize) -> Self;
    unsafe fn store_first(self, to: *mut u8, lanes: usize);
    fn add(self, other: Self) -> Self;
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `left * right + self`, which stays where it is among its kind and among loads. Left to
    /// itself, the compiler reorders an unrolled tile until it runs out of registers.
    #[inline(always)]
    fn add_product_in_order(self, left: Self, right: Self) -> Self {
        left.mul_add(right, self)
    }

    /// Lanes taken from `self` and `other` in turn.
    fn interleave(self, other: Self) -> [Self; 2];

    /// Widens a vector's worth of `f16`, if an instruction does that.
    #[inline(always)]
    unsafe fn load_halves(_from: *const u8) -> Option<Self> {
        None
    }

    /// Rounds to `f16` and stores, and says whether an instruction did that.
    #[inline(always)]
    unsafe fn store_halves(self, _to: *mut u8) -> bool {
        false
    }

    #[inline(always)]
    unsafe fn zero() -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::splat(Self::Lane::default()) }
    }

    #[inline(always)]
    unsafe fn broadcast(from: *const u8) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { Self::splat(from.cast::<Self::Lane>().read_unaligned()) }
    }

    /// Repeats two neighbouring numbers.
    #[inline(always)]
    unsafe fn broadcast_pair(from: *const u8) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let second = Self::broadcast(from.add(size_of::<Self::Lane>()));
            Self::broadcast(from).interleave(second)[0]
        }
    }

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        // SAFETY: passed on to the caller.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        // SAFETY: passed on to the caller.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }

    #[inline(always)]
    fn lanes(self) -> [Self::Lane; MAX_LANES] {
        let mut lanes = [Self::Lane::default(); MAX_LANES];
        // SAFETY: `self` proves the instructions, and the array is as long as any vector.
        unsafe { self.store(lanes.as_mut_ptr().cast()) };
        lanes
    }
}

/// 128 bits, which the compiler maps to the target's own vectors.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
#[cfg_attr(target_arch = "aarch64", allow(dead_code, reason = "it has its own vectors"))]
pub(super) struct Portable<T, const N: usize>([T; N]);

impl<T: Number, const N: usize> Vector for Portable<T, N> {
    type Lane = T;
    const LANES: usize = N;
    const REGISTERS: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };

    #[inline(always)]
    unsafe fn enable<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    #[inline(always)]
    unsafe fn splat(value: T) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    unsafe fn load_first(from: *const u8, lanes: usize) -> Self {
        // SAFETY: the caller vouches for the first `lanes` lanes.
        unsafe {
            if lanes == N {
                return Self::load(from);
            }
            let read = |lane| from.cast::<T>().add(lane).read_unaligned();
            Self(array::from_fn(|lane| if lane < lanes { read(lane) } else { T::default() }))
        }
    }

    #[inline(always)]
    unsafe fn store_first(self, to: *mut u8, lanes: usize) {
        // SAFETY: the caller vouches for the first `lanes` lanes.
        unsafe {
            if lanes == N {
                return self.store(to);
            }
            let spilled = std::hint::black_box(self);
            to.copy_from_nonoverlapping(spilled.0.as_ptr().cast(), lanes * size_of::<T>());
        }
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(array::from_fn(|lane| self.0[lane] + other.0[lane]))
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self(array::from_fn(|lane| self.0[lane].mul_add(factor.0[lane], addend.0[lane])))
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let half =
            |start: usize| Self(array::from_fn(|lane| [self, other][lane % 2].0[start + lane / 2]));
        [half(0), half(N / 2)]
    }
}
