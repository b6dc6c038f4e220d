//! The four kinds of number that routines compute with.

use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use num_complex::{Complex, Complex64};

use crate::simd::Real;

/// An element of a matrix. Lengths, factors and thresholds are `f64` for all of them.
pub trait Scalar:
    PartialEq
    + Send
    + Sync
    + bytemuck::Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The real type of the same precision.
    type Part: Scalar<Part = Self::Part> + Real;

    /// How many real numbers it is made of.
    const PARTS: usize = size_of::<Self>() / size_of::<Self::Part>();
    /// How many fill a cache line, which is whole vectors.
    const LINE: usize = hlo_cpu::ALIGNMENT / size_of::<Self>();
    const ZERO: Self;
    const ONE: Self;
    const NAN: Self;
    const EPSILON: f64;
    const MIN_NORMAL: f64;
    const MAX: f64;

    fn widen(self) -> Complex64;
    /// The nearest number of this type.
    fn narrow(value: Complex64) -> Self;
    fn conjugate(self) -> Self;
    /// `self * factor + addend`, with one rounding if the numbers are real.
    fn fused(self, factor: Self, addend: Self) -> Self;
    /// The product, with one rounding fewer in each part if the numbers are complex.
    fn fused_product(self, factor: Self) -> Self;
    fn reciprocal(self) -> Self;
    /// Division that does not overflow on the way.
    fn over(self, divisor: Self) -> Self;
    /// The square root, if this type has it.
    fn root(self) -> Option<Self>;
    /// The sum of the magnitudes of the parts, by which LAPACK chooses pivots.
    fn size(self) -> f64;
    fn magnitude(self) -> f64;

    /// The real and the imaginary part.
    #[inline(always)]
    fn parts(self) -> [Self::Part; 2] {
        let parts: &[Self::Part] = bytemuck::cast_slice(std::slice::from_ref(&self));
        [parts[0], parts.get(1).copied().unwrap_or(Self::Part::ZERO)]
    }

    #[inline(always)]
    fn from_parts(parts: [Self::Part; 2]) -> Self {
        bytemuck::cast_slice(&parts)[0]
    }

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::narrow(value.into())
    }

    #[inline(always)]
    fn re(self) -> f64 {
        self.widen().re
    }

    #[inline(always)]
    fn times(self, factor: f64) -> Self {
        Self::narrow(self.widen().scale(factor))
    }
}

/// An element in double precision.
pub trait Double: Scalar + From<f64> {}

impl Double for f64 {}
impl Double for Complex64 {}

macro_rules! scalars {
    ($($real:ty),*) => {$(
        impl Scalar for $real {
            type Part = $real;

            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const NAN: Self = Self::NAN;
            const EPSILON: f64 = Self::EPSILON as f64;
            const MIN_NORMAL: f64 = Self::MIN_POSITIVE as f64;
            const MAX: f64 = Self::MAX as f64;

            #[inline(always)]
            fn widen(self) -> Complex64 {
                f64::from(self).into()
            }

            #[inline(always)]
            fn narrow(value: Complex64) -> Self {
                value.re as Self
            }

            #[inline(always)]
            fn conjugate(self) -> Self {
                self
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            #[inline(always)]
            fn fused_product(self, factor: Self) -> Self {
                self * factor
            }

            fn reciprocal(self) -> Self {
                1.0 / self
            }

            fn over(self, divisor: Self) -> Self {
                self / divisor
            }

            fn root(self) -> Option<Self> {
                (self >= 0.0).then(|| self.sqrt())
            }

            fn size(self) -> f64 {
                self.abs().into()
            }

            fn magnitude(self) -> f64 {
                self.size()
            }
        }

        impl Scalar for Complex<$real> {
            type Part = $real;

            const ZERO: Self = Self::new(0.0, 0.0);
            const ONE: Self = Self::new(1.0, 0.0);
            const NAN: Self = Self::new(<$real>::NAN, <$real>::NAN);
            const EPSILON: f64 = <$real as Scalar>::EPSILON;
            const MIN_NORMAL: f64 = <$real as Scalar>::MIN_NORMAL;
            const MAX: f64 = <$real as Scalar>::MAX;

            #[inline(always)]
            fn widen(self) -> Complex64 {
                Complex::new(self.re.into(), self.im.into())
            }

            #[inline(always)]
            fn narrow(value: Complex64) -> Self {
                Self::new(value.re as $real, value.im as $real)
            }

            #[inline(always)]
            fn conjugate(self) -> Self {
                self.conj()
            }

            #[inline(always)]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self * factor + addend
            }

            #[inline(always)]
            fn fused_product(self, Self { re, im }: Self) -> Self {
                Self::new(self.re.mul_add(re, -(self.im * im)), self.re.mul_add(im, self.im * re))
            }

            fn reciprocal(self) -> Self {
                let is_in_range = (self.norm_sqr() * <$real>::EPSILON).is_normal();
                if is_in_range { self.inv() } else { Self::ONE.over(self) }
            }

            fn over(self, divisor: Self) -> Self {
                Self::narrow(quotient(self.widen(), divisor.widen()))
            }

            fn root(self) -> Option<Self> {
                Some(self.sqrt())
            }

            fn size(self) -> f64 {
                (self.re.abs() + self.im.abs()).into()
            }

            fn magnitude(self) -> f64 {
                hypot(self.re.into(), self.im.into())
            }
        }
    )*};
}

scalars!(f32, f64);

/// Smith's division, in which a finite number over an infinite one is zero.
fn quotient(a: Complex64, b: Complex64) -> Complex64 {
    if b.re.abs() < b.im.abs() {
        return quotient(Complex::new(a.im, -a.re), Complex::new(b.im, -b.re));
    }
    let ratio = b.im / b.re;
    Complex::new(a.re + a.im * ratio, a.im - a.re * ratio).unscale(b.re + b.im * ratio)
}

/// As [`f64::hypot`], but faster where the squares are in range.
pub fn hypot(a: f64, b: f64) -> f64 {
    let square = a * a + b * b;
    if (1e-280..1e280).contains(&square) { square.sqrt() } else { a.hypot(b) }
}

/// The greatest power of two up to `size`, within the range where its reciprocal is normal too.
pub fn power_of_two(size: f64) -> f64 {
    f64::from_bits(size.clamp(1e-300, 1e300).to_bits() & f64::INFINITY.to_bits())
}
