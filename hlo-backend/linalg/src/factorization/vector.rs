//! Operations on vectors. Their results do not depend on the processor.

use std::iter::zip;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64;

use super::dispatch::dispatch;
use super::scalar::{Scalar, power_of_two};

/// So many partial sums keep the vector units busy.
const LANES: usize = 16;
/// The sums of so many products are added in double precision, so that error does not grow with length.
const RUN: usize = 1024;

/// Runs a loop over `len` elements, with wide vectors if it is long enough.
#[inline(always)]
pub fn vectorized<R>(len: usize, work: impl FnOnce() -> R) -> R {
    if len < LANES { work() } else { dispatch(work) }
}

/// The sum of `conj(a[k]) * b[k]`.
#[inline]
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    if a.len() < LANES {
        return zip(a, b).fold(T::ZERO, |sum, (&a, &b)| sum + a.conjugate() * b);
    }
    let runs = zip(a.chunks(RUN), b.chunks(RUN));
    T::narrow(runs.map(|(a, b)| dot_of_run(a, b).widen()).sum::<Complex64>())
}

fn dot_of_run<T: Scalar>(a: &[T], b: &[T]) -> T {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = vectorized(
        a.len(),
        #[inline(always)]
        move || {
            let mut sums = [T::ZERO; LANES];
            for (a, b) in zip(a_chunks, b_chunks) {
                for k in 0..LANES {
                    sums[k] += a[k].conjugate() * b[k];
                }
            }
            sums
        },
    );
    for half in [LANES / 2, LANES / 4] {
        for k in 0..half {
            sums[k] += sums[k + half];
        }
    }
    let rest = zip(a_rest, b_rest).fold(T::ZERO, |sum, (&a, &b)| sum + a.conjugate() * b);
    (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest
}

/// Adds `weight` times `x` to `y`.
#[inline]
pub fn add_scaled<T: Scalar>(y: &mut [T], weight: T, x: &[T]) {
    vectorized(
        x.len(),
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

/// Divides as LAPACK does: by a product with the reciprocal, where that is a normal number.
pub fn divide_by_reciprocal<T: Scalar>(x: &mut [T], divisor: T) {
    if !(T::MIN_NORMAL..T::MIN_NORMAL.recip()).contains(&divisor.size()) {
        return divide(x, divisor);
    }
    let reciprocal = divisor.reciprocal();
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
    x.iter_mut().for_each(|x| *x = x.times(factor));
}

/// The Euclidean length, even where its square is out of range.
pub fn norm<T: Scalar>(x: &[T]) -> f64 {
    let square = dot(x, x).re();
    if square.is_nan() || (T::MIN_NORMAL / T::EPSILON.powi(2)..T::MAX).contains(&square) {
        return square.sqrt();
    }
    let most = x.iter().fold(0.0, |most, x| x.size().max(most));
    if most == 0.0 {
        return 0.0;
    }
    let (unit, mut scaled) = (power_of_two(most), [Complex64::ZERO; RUN / 4]);
    let squares = x.chunks(scaled.len()).map(|run| {
        zip(&mut scaled, run).for_each(|(scaled, x)| *scaled = x.widen().unscale(unit));
        dot(&scaled[..run.len()], &scaled[..run.len()]).re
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
    normalize_to(1.0, x)
}

/// As [`normalize`], for a `target` that is a power of two.
pub fn normalize_to<T: Scalar>(target: f64, x: &mut [T]) -> Option<f64> {
    let most = x.iter().map(|x| x.widen()).try_fold(0.0, |most, x| {
        (x.re.is_finite() && x.im.is_finite()).then(|| x.re.abs().max(x.im.abs()).max(most))
    })?;
    let power = power_of_two(most / target);
    scale(x, power.recip());
    Some(power)
}
