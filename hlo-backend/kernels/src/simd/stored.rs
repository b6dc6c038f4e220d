//! Element types that are converted as they are loaded into vectors and stored from them.

use std::num::Wrapping;

use super::vector::{Int, MAX_LANES, Number, Vector};

/// A type in memory whose arithmetic is done in `T`.
pub(super) trait Stored<T: Number>: Copy + Default {
    /// Whether this is `T` itself.
    const NATIVE: bool = false;
    /// Whether this is `f16`, which some vectors convert with one instruction.
    const IS_HALF: bool = false;

    fn widen(self) -> T;
    fn narrow(value: T) -> Self;

    /// As [`Vector::load_first`].
    #[inline(always)]
    unsafe fn load<V: Vector<Lane = T>>(from: *const u8, lanes: usize) -> V {
        // SAFETY: the caller vouches for `lanes` elements; the arrays are as long as any vector.
        unsafe {
            if const { Self::NATIVE } {
                return if lanes == V::LANES { V::load(from) } else { V::load_first(from, lanes) };
            }
            if const { Self::IS_HALF }
                && lanes == V::LANES
                && let Some(vector) = V::load_halves(from)
            {
                return vector;
            }
            let wide = if lanes == V::LANES {
                widen::<T, Self>(from, V::LANES)
            } else {
                widen_tail::<T, Self>(from, lanes)
            };
            V::load(wide.as_ptr().cast())
        }
    }

    /// As [`Vector::store_first`].
    #[inline(always)]
    unsafe fn store<V: Vector<Lane = T>>(vector: V, to: *mut u8, lanes: usize) {
        // SAFETY: the caller vouches for `lanes` elements; the array is as long as any vector.
        unsafe {
            if const { Self::NATIVE } {
                return if lanes == V::LANES {
                    vector.store(to)
                } else {
                    vector.store_first(to, lanes)
                };
            }
            if const { Self::IS_HALF } && lanes == V::LANES && vector.store_halves(to) {
                return;
            }
            if lanes == V::LANES {
                narrow::<T, Self>(&vector.lanes(), to, V::LANES)
            } else {
                narrow_tail::<T, Self>(&vector.lanes(), to, lanes)
            }
        }
    }
}

#[inline(always)]
unsafe fn widen<T: Number, S: Stored<T>>(from: *const u8, count: usize) -> [T; MAX_LANES] {
    let mut wide = [T::default(); MAX_LANES];
    for (index, value) in wide[..count].iter_mut().enumerate() {
        // SAFETY: passed on to the caller.
        *value = unsafe { from.cast::<S>().add(index).read_unaligned() }.widen();
    }
    wide
}

#[inline(always)]
unsafe fn narrow<T: Number, S: Stored<T>>(wide: &[T; MAX_LANES], to: *mut u8, count: usize) {
    for (index, &value) in wide[..count].iter().enumerate() {
        // SAFETY: passed on to the caller.
        unsafe { to.cast::<S>().add(index).write_unaligned(S::narrow(value)) };
    }
}

// Partial vectors are rare, and would take more code than everything else if they were inlined.

#[inline(never)]
unsafe fn widen_tail<T: Number, S: Stored<T>>(from: *const u8, count: usize) -> [T; MAX_LANES] {
    // SAFETY: passed on to the caller.
    unsafe { widen::<T, S>(from, count) }
}

#[inline(never)]
unsafe fn narrow_tail<T: Number, S: Stored<T>>(wide: &[T; MAX_LANES], to: *mut u8, count: usize) {
    // SAFETY: passed on to the caller.
    unsafe { narrow::<T, S>(wide, to, count) }
}

impl<T: Number> Stored<T> for T {
    const NATIVE: bool = true;

    #[inline(always)]
    fn widen(self) -> T {
        self
    }

    #[inline(always)]
    fn narrow(value: T) -> T {
        value
    }
}

macro_rules! impl_integer {
    ($($integer:ty),* => $lane:ty: |$narrow:ident| $widened:expr, |$wide:ident| $narrowed:expr) => {$(
        impl Stored<$lane> for $integer {
            #[inline(always)]
            fn widen(self) -> $lane {
                let $narrow = self;
                $widened
            }

            #[inline(always)]
            fn narrow($wide: $lane) -> Self {
                $narrowed as Self
            }
        }
    )*};
}
impl_integer!(i8, u8, i16 => Int: |narrow| Wrapping(narrow.into()), |wide| wide.0);
impl_integer!(i8, u8 => f32: |narrow| narrow.into(), |wide| wide);

// The conversions below have no branches, unlike the usual ones, so that they vectorise.

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct Bf16(u16);

impl Stored<f32> for Bf16 {
    #[inline(always)]
    fn widen(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        let bits = value.to_bits();
        let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
        Self((if value.is_nan() { bits | 0x40_0000 } else { rounded } >> 16) as u16)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(super) struct F16(u16);

impl F16 {
    /// The difference between the exponent biases of `f32` and `f16`, in an `f32`'s exponent field.
    const REBIAS: u32 = (127 - 15) << 23;
    /// 0.5, whose last place is worth the smallest subnormal `f16`.
    const SUBNORMAL_BASE: f32 = 0.5;
}

impl Stored<f32> for F16 {
    const IS_HALF: bool = true;

    #[inline(always)]
    fn widen(self) -> f32 {
        let (sign, magnitude) = (u32::from(self.0 & 0x8000) << 16, u32::from(self.0 & 0x7fff));
        let base = Self::SUBNORMAL_BASE;
        let subnormal = (f32::from_bits(base.to_bits() + magnitude) - base).to_bits();
        let normal =
            (magnitude << 13) + if magnitude >= 0x7c00 { 2 * Self::REBIAS } else { Self::REBIAS };
        f32::from_bits(sign | if magnitude < 0x400 { subnormal } else { normal })
    }

    #[inline(always)]
    fn narrow(value: f32) -> Self {
        let (sign, magnitude) = (value.to_bits() >> 16 & 0x8000, value.abs().to_bits());
        let base = Self::SUBNORMAL_BASE;
        let subnormal = (value.abs() + base).to_bits().wrapping_sub(base.to_bits());
        let rounded = (magnitude + 0xfff + (magnitude >> 13 & 1)).wrapping_sub(Self::REBIAS) >> 13;
        let finite =
            if magnitude < Self::REBIAS + (1 << 23) { subnormal } else { rounded.min(0x7c00) };
        Self((sign | if value.is_nan() { 0x7e00 } else { finite }) as u16)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks every finite positive value, and the rounding between it and its successor.
    fn assert_rounds_to_even<S: Stored<f32>>(
        make: fn(u16) -> S,
        bits: fn(S) -> u16,
        infinity: u16,
    ) {
        for low in 0..infinity - 1 {
            let (value, next) = (make(low).widen(), make(low + 1).widen());
            let tie = value + (next - value) / 2.0;
            let rounded =
                [value, -value, tie.next_down(), tie, tie.next_up()].map(S::narrow).map(bits);
            assert_eq!(rounded, [low, low | 0x8000, low, low + low % 2, low + 1]);
        }
        assert_eq!(make(infinity).widen(), f32::INFINITY);
        assert_eq!(bits(S::narrow(f32::MAX)), infinity);
        assert!(S::narrow(f32::from_bits(0xff80_0001)).widen().is_nan());
    }

    #[test]
    fn halves_round_to_nearest_even() {
        assert_eq!(
            [1, 0x3c00, 0xfbff].map(|bits| F16(bits).widen()),
            [0.5_f32.powi(24), 1.0, -65504.0]
        );
        assert_eq!(Bf16(0xbfc0).widen(), -1.5);
        assert_rounds_to_even(F16, |half| half.0, 0x7c00);
        assert_rounds_to_even(Bf16, |half| half.0, 0x7f80);
    }
}
