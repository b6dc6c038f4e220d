//! Operations on vectors.

use std::iter::zip;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64;

use super::dispatch::dispatch;
use super::kernels::{add_outer, dot, greatest_part};
use super::scalar::{Scalar, power_of_two};
use super::view::ViewMut;

/// Shorter loops do not repay the choice of vectors.
const MIN_VECTORIZED: usize = 16;
/// From this length a kernel beats what the compiler makes of complex products.
const MIN_COMPLEX_KERNEL: usize = 64;
/// So many elements of a vector are scaled at a time, to find a length that is out of range.
const RUN: usize = 256;

/// Runs a loop over `len` elements, with wide vectors if it is long enough.
#[inline(always)]
pub fn vectorized<R>(len: usize, work: impl FnOnce() -> R) -> R {
    if len < MIN_VECTORIZED { work() } else { dispatch(work) }
}

/// Adds `weight` times `x` to `y`.
#[inline]
pub fn add_scaled<T: Scalar>(y: &mut [T], weight: T, x: &[T]) {
    let len = x.len().min(y.len());
    if T::PARTS > 1 && len >= MIN_COMPLEX_KERNEL {
        return add_outer(ViewMut::new(y, len, 1), &x[..len], &[weight]);
    }
    vectorized(
        len,
        #[inline(always)]
        move || {
            for (y, &x) in zip(y, x) {
                *y += weight * x;
            }
        },
    );
}

/// As [`add_scaled`], with [fused](Scalar::fused) products.
pub fn add_fused<T: Scalar>(y: &mut [T], weight: T, x: &[T]) {
    dispatch(
        #[inline(always)]
        move || {
            for (y, &x) in zip(y, x) {
                *y = weight.fused(x, *y);
            }
        },
    );
}

/// Subtracts from `y` a sum of weighted vectors, rounded as in a matrix product. That is formed in
/// `sums`, which is at least twice as long.
pub fn subtract_sum<'a, T: Scalar>(
    y: &mut [T],
    terms: impl Iterator<Item = (T, &'a [T])>,
    sums: &mut [T],
) {
    let is_complex = T::PARTS > 1;
    let sums = &mut sums[..y.len() * (1 + usize::from(is_complex))];
    sums.fill(T::ZERO);
    let (of_real, of_imaginary) = sums.split_at_mut(y.len());
    for (weight, x) in terms {
        let (Complex64 { re, im }, parts) = (weight.widen(), cast_slice(x));
        add_fused(cast_slice_mut(of_real), T::Part::of(re), parts);
        if is_complex {
            add_fused(cast_slice_mut(of_imaginary), T::Part::of(im), parts);
        }
    }
    for (sum, part) in zip(&mut *of_real, of_imaginary) {
        *sum += T::narrow(Complex64::new(-part.widen().im, part.re()));
    }
    zip(y, of_real).for_each(|(y, sum)| *y -= *sum);
}

/// Adds two vectors, each with its weight, to `y`.
pub fn add_two_scaled<T: Scalar>(y: &mut [T], (p, a): (T, &[T]), (q, b): (T, &[T])) {
    if T::PARTS > 1 && y.len() >= MIN_COMPLEX_KERNEL {
        add_scaled(y, p, a);
        return add_scaled(y, q, b);
    }
    vectorized(
        y.len(),
        #[inline(always)]
        move || {
            for (y, (&a, &b)) in zip(y, zip(a, b)) {
                *y += p * a + q * b;
            }
        },
    );
}

pub fn divide<T: Scalar>(x: &mut [T], divisor: T) {
    x.iter_mut().for_each(|x| *x = x.over(divisor));
}

#[inline]
pub fn has_reciprocal<T: Scalar>(divisor: T) -> bool {
    (T::MIN_NORMAL..T::MIN_NORMAL.recip()).contains(&divisor.size())
}

/// Divides as LAPACK does: by a product with the reciprocal, where that is a normal number.
#[inline]
pub fn divide_by_reciprocal<T: Scalar>(x: &mut [T], divisor: T) {
    if !has_reciprocal(divisor) {
        return divide(x, divisor);
    }
    let reciprocal = divisor.reciprocal();
    // Only complex products are fused.
    if T::PARTS == 1 && x.len() < MIN_VECTORIZED / 4 {
        return x.iter_mut().for_each(|x| *x *= reciprocal);
    }
    dispatch(
        #[inline(always)]
        move || {
            for x in x {
                *x = x.fused_product(reciprocal);
            }
        },
    );
}

pub fn scale<T: Scalar>(x: &mut [T], factor: f64) {
    vectorized(
        x.len(),
        #[inline(always)]
        move || {
            for x in x {
                *x = x.times(factor);
            }
        },
    );
}

pub fn conjugate<T: Scalar>(x: &mut [T]) {
    x.iter_mut().for_each(|x| *x = x.conjugate());
}

/// The sum of the squares of the magnitudes.
#[inline]
pub fn square_sum<T: Scalar>(x: &[T]) -> f64 {
    dot::<T::Part>(cast_slice(x), cast_slice(x)).re()
}

/// Whether nothing in a sum of squares has overflowed, and nothing that counts has underflowed.
#[inline]
pub fn is_in_range<T: Scalar>(square: f64) -> bool {
    (T::MIN_NORMAL / (T::EPSILON * T::EPSILON)..T::MAX).contains(&square)
}

/// The Euclidean length, even where its square is out of range.
pub fn norm<T: Scalar>(x: &[T]) -> f64 {
    let square = square_sum(x);
    if square.is_nan() || is_in_range::<T>(square) {
        return square.sqrt();
    }
    let most = greatest_part::<T::Part>(cast_slice(x)).unwrap_or(f64::INFINITY);
    if most == 0.0 {
        return 0.0;
    }
    let (unit, mut scaled) = (power_of_two(most), [Complex64::ZERO; RUN]);
    let squares = x.chunks(scaled.len()).map(|run| {
        zip(&mut scaled, run).for_each(|(scaled, x)| *scaled = x.widen().unscale(unit));
        square_sum(&scaled[..run.len()])
    });
    squares.sum::<f64>().sqrt() * unit
}

/// The position of the first of the largest `sizes`.
pub fn largest(sizes: impl Iterator<Item = f64>) -> usize {
    let best = sizes.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best });
    best.map_or(0, |(position, _)| position)
}

/// Brings the largest element near one, by a power of two. Returns the factor that undoes this, or
/// `None` if an element is not finite.
pub fn normalize<T: Scalar>(x: &mut [T]) -> Option<f64> {
    let most = greatest_part::<T::Part>(cast_slice(x))?;
    let power = power_of_two(most);
    scale(x, power.recip());
    Some(power)
}
