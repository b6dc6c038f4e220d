//! The two kinds of number that routines compute with, and operations on vectors of them.

use std::iter::zip;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use num_complex::Complex64;

pub trait Scalar:
    faer::traits::ComplexField<Real = f64>
    + bytemuck::Pod
    + From<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    const ZERO: Self;
    const ONE: Self;
    const NAN: Self;

    fn widen(self) -> Complex64;
    fn conjugate(self) -> Self;
    fn times(self, factor: f64) -> Self;
    /// Division that does not overflow on the way.
    fn over(self, divisor: Self) -> Self;
    /// The square root, if this type has it.
    fn root(self) -> Option<Self>;
    /// The sum of the magnitudes of the parts, by which LAPACK chooses pivots.
    fn size(self) -> f64;

    fn re(self) -> f64 {
        self.widen().re
    }
}

impl Scalar for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    const NAN: Self = f64::NAN;

    fn widen(self) -> Complex64 {
        self.into()
    }

    fn conjugate(self) -> Self {
        self
    }

    fn times(self, factor: f64) -> Self {
        self * factor
    }

    fn over(self, divisor: Self) -> Self {
        self / divisor
    }

    fn root(self) -> Option<Self> {
        (self >= 0.0).then(|| self.sqrt())
    }

    fn size(self) -> f64 {
        self.abs()
    }
}

impl Scalar for Complex64 {
    const ZERO: Self = Self::new(0.0, 0.0);
    const ONE: Self = Self::new(1.0, 0.0);
    const NAN: Self = Self::new(f64::NAN, f64::NAN);

    fn widen(self) -> Complex64 {
        self
    }

    fn conjugate(self) -> Self {
        self.conj()
    }

    fn times(self, factor: f64) -> Self {
        self.scale(factor)
    }

    fn over(self, divisor: Self) -> Self {
        let scale = divisor.re.abs().max(divisor.im.abs());
        self.unscale(scale) / divisor.unscale(scale)
    }

    fn root(self) -> Option<Self> {
        Some(self.sqrt())
    }

    fn size(self) -> f64 {
        self.re.abs() + self.im.abs()
    }
}

/// The sum of `conj(a[k]) * b[k]`, in several partial sums so that it vectorises.
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [T::ZERO; 4];
    for (a, b) in zip(a_chunks, b_chunks) {
        (0..4).for_each(|k| sums[k] += a[k].conjugate() * b[k]);
    }
    let total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    zip(a_rest, b_rest).fold(total, |total, (&a, &b)| total + a.conjugate() * b)
}

/// Adds `weight` times `x` to `y`.
pub fn add_scaled<T: Scalar>(y: &mut [T], weight: T, x: &[T]) {
    zip(y, x).for_each(|(y, &x)| *y += weight * x);
}

pub fn divide<T: Scalar>(x: &mut [T], divisor: T) {
    x.iter_mut().for_each(|x| *x = x.over(divisor));
}

pub fn scale<T: Scalar>(x: &mut [T], factor: f64) {
    x.iter_mut().for_each(|x| *x = x.times(factor));
}

/// The Euclidean length, even where its square is out of range.
pub fn norm<T: Scalar>(x: &[T]) -> f64 {
    let square = dot(x, x).re();
    if square.is_nan() || (1e-280..1e280).contains(&square) {
        return square.sqrt();
    }
    x.iter().fold(0.0, |length, x| x.widen().norm().hypot(length))
}

/// The position of the first of the largest `sizes`.
pub fn largest(sizes: impl Iterator<Item = f64>) -> usize {
    let best = sizes.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(position, _)| position)
}

/// Brings the largest element near one, by a power of two. Returns the factor that undoes this, or
/// `None` if an element is not finite.
pub fn normalize<T: Scalar>(x: &mut [T]) -> Option<f64> {
    let parts: &[f64] = bytemuck::cast_slice(x);
    let mut sizes = parts.iter().map(|part| part.abs());
    let most = sizes.try_fold(0.0, |most, size| size.is_finite().then(|| size.max(most)))?;
    let power = f64::from_bits(most.clamp(1e-300, 1e300).to_bits() & f64::INFINITY.to_bits());
    scale(x, power.recip());
    Some(power)
}
