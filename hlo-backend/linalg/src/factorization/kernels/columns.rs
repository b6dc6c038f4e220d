//! Products of vectors with matrices whose columns are contiguous.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64;

use super::arithmetic::{Dot, Weight, for_vectors};
use crate::factorization::scalar::{Double, Scalar};
use crate::factorization::view::{View, ViewMut};
use crate::simd::{Level, Real, Vector, with_vectors};

/// So many columns share each load of a vector.
const GROUP: usize = 4;
/// The sums of so many vectors are added in double precision, so that error does not grow with length.
const RUN: usize = 64;

/// The sum of `conj(a[k]) * b[k]`.
#[inline]
pub fn dot<T: Scalar>(a: &[T], b: &[T]) -> T {
    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(a: &[T], b: &[T]) -> T {
        inner_products::<T, V, 1>([a], b, true, 0)[0]
    }
    if a.len() <= 4 {
        return a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + a.conjugate() * b);
    }
    with_vectors!(Level::current(), T::Part, run::<T>(a, b))
}

/// Writes `aᵀ x` to `out`.
pub fn dots<T: Scalar>(out: &mut [T], a: View<'_, T>, x: &[T]) {
    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(out: &mut [T], a: View<'_, T>, x: &[T]) {
        for (number, out) in out.chunks_mut(GROUP).enumerate() {
            let columns = std::array::from_fn(|j| a.column(number * GROUP + j.min(out.len() - 1)));
            let sums = inner_products::<T, V, GROUP>(columns, x, a.is_conjugated, 0);
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out = sum);
        }
    }
    with_vectors!(Level::current(), T::Part, run::<T>(out, a, x));
}

#[inline(always)]
fn inner_products<T: Scalar, V: Vector<Lane = T::Part>, const N: usize>(
    columns: [&[T]; N],
    x: &[T],
    is_conjugated: bool,
    head: usize,
) -> [T; N] {
    assert!(columns.iter().all(|column| column.len() == x.len()));
    let (x, len) = (x.as_ptr().cast::<T::Part>(), x.len() * T::PARTS);
    let (mut totals, mut run) = ([Complex64::ZERO; N], 0..len.min(head + RUN * V::LANES));
    loop {
        let mut sums = [Dot::<T, V>::zero(); N];
        for_vectors!(V, run.clone(), head head, |at, count| {
            // SAFETY: the lanes are within `x`, and each column is as long.
            unsafe {
                let x = V::read_first(x.add(at), count);
                for j in 0..N {
                    sums[j].add(V::read_first(columns[j].as_ptr().cast::<T::Part>().add(at), count), x);
                }
            }
        });
        let mut last = [T::ZERO; N];
        for j in 0..N {
            last[j] = sums[j].total(is_conjugated);
        }
        if run.len() == len {
            return last;
        }
        (0..N).for_each(|j| totals[j] += last[j].widen());
        if run.end == len {
            return totals.map(T::narrow);
        }
        run = run.end..len.min(run.end + RUN * V::LANES);
    }
}

/// Adds `a` times `weights` to `y`, taking `a` as it is stored.
pub fn add_columns<T: Scalar>(y: &mut [T], a: View<'_, T>, weights: &[T]) {
    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(y: &mut [T], a: View<'_, T>, weights: &[T]) {
        // The processor prefetches only so many long columns at once.
        let width = if y.len() > 8 * V::LANES { 8 } else { 32 };
        let (y, stride) = (cast_slice_mut::<_, T::Part>(y), a.strides()[1] * T::PARTS);
        for (number, weights) in weights.chunks(width).enumerate() {
            let first = a.start().wrapping_add(number * width * stride);
            for_vectors!(V, 0..y.len(), |at, count| {
                let mut sum = V::zeroed();
                // SAFETY: the lanes are within `y`, and each weight has a column that is as long.
                unsafe {
                    for (j, &weight) in weights.iter().enumerate() {
                        sum = Weight::new(weight)
                            .add(sum, V::read_first(first.add(j * stride + at), count));
                    }
                    let y = y.as_mut_ptr().add(at);
                    (V::read_first(y, count) + sum).write_first(y, count);
                }
            });
        }
    }
    assert!([a.rows(), a.columns(), a.strides()[0]] == [y.len(), weights.len(), 1]);
    with_vectors!(Level::current(), T::Part, run::<T>(y, a, weights));
}

/// Adds `x` to each column, times its weight.
pub fn add_outer<T: Scalar>(a: ViewMut<'_, T>, x: &[T], weights: &[T]) {
    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(mut a: ViewMut<'_, T>, x: &[T], weights: &[T]) {
        // This changes no rounding, so it may follow the address.
        let head = a.start().addr().wrapping_neg() % size_of::<V>() / size_of::<T>() * T::PARTS;
        let head = if x.len() > 4 * V::LANES { head } else { 0 };
        for (j, &weight) in weights.iter().enumerate() {
            add_to_columns::<T, V, 1>(a.part(.., j..=j), x, [weight], head);
        }
    }
    with_vectors!(Level::current(), T::Part, run::<T>(a, x, weights));
}

#[inline(always)]
fn add_to_columns<T: Scalar, V: Vector<Lane = T::Part>, const N: usize>(
    mut a: ViewMut<'_, T>,
    x: &[T],
    weights: [T; N],
    head: usize,
) {
    assert!(a.rows() == x.len() && a.columns() == N);
    let (x, start, stride) = (cast_slice::<_, T::Part>(x), a.start(), a.stride() * T::PARTS);
    let mut factors = [Weight::<T, V>::new(T::ZERO); N];
    for j in 0..N {
        factors[j] = Weight::new(weights[j]);
    }
    for_vectors!(V, 0..x.len(), head head, |at, count| {
        // SAFETY: the lanes are within `x`, and each column is as long.
        unsafe {
            let (x, mut sums) = (V::read_first(x.as_ptr().add(at), count), [V::zeroed(); N]);
            for j in 0..N {
                sums[j] = factors[j].add(V::read_first(start.add(j * stride + at), count), x);
            }
            for (j, sum) in sums.into_iter().enumerate() {
                sum.write_first(start.add(j * stride + at), count);
            }
        }
    });
}

/// Multiplies the rows from `top` on by `I - tau v vᴴ`, where `v` starts with a one that is left out.
pub fn reflect_columns<T: Scalar>(c: ViewMut<'_, T>, top: usize, v: &[T], tau: T) {
    #[inline(always)]
    fn group<T: Scalar, V: Vector<Lane = T::Part>, const N: usize>(
        c: &mut ViewMut<'_, T>,
        (rows, first): (Range<usize>, usize),
        (v, tau, head): (&[T], T, usize),
    ) {
        let [mut above, rest] = c.part(rows, first..first + N).split_rows(1);
        let columns = std::array::from_fn(|j| rest.view().column(j));
        let mut weights = inner_products::<T, V, N>(columns, v, true, head);
        for (j, weight) in weights.iter_mut().enumerate() {
            *weight = -(tau * (above[(0, j)] + weight.conjugate()));
            above[(0, j)] += *weight;
        }
        add_to_columns::<T, V, N>(rest, v, weights, head);
    }

    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(
        mut c: ViewMut<'_, T>,
        top: usize,
        v: &[T],
        tau: T,
    ) {
        let is_long = v.len() * T::PARTS > 8 * V::LANES;
        let head = if is_long { ((top + 1) * T::PARTS).wrapping_neg() % V::LANES } else { 0 };
        let (rows, grouped) = (top..top + 1 + v.len(), c.columns() / GROUP * GROUP);
        for first in (0..grouped).step_by(GROUP) {
            group::<T, V, GROUP>(&mut c, (rows.clone(), first), (v, tau, head));
        }
        for first in grouped..c.columns() {
            group::<T, V, 1>(&mut c, (rows.clone(), first), (v, tau, head));
        }
    }

    if tau != T::ZERO && c.columns() > 0 {
        with_vectors!(Level::current(), T::Part, run::<T>(c, top, v, tau));
    }
}

/// Multiplies `a` from the right by reflectors of three columns, each starting a column after the
/// last. Each is its `tau` and the rest of its `v`, which is zero where `a` has no column.
pub fn reflect_triples<T: Double>(a: ViewMut<'_, T>, reflectors: &[[T; 3]]) {
    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(mut a: ViewMut<'_, T>, reflectors: &[[T; 3]]) {
        let (start, stride, columns) = (a.start(), a.stride() * T::PARTS, a.columns());
        for_vectors!(V, 0..a.rows() * T::PARTS, |at, count| {
            // SAFETY: the lanes are within each column, and all but the last that is used exist.
            unsafe {
                let mut place = start.add(at);
                let (mut x, mut y) =
                    (V::read_first(place, count), V::read_first(place.add(stride), count));
                for (k, &[tau, p, q]) in reflectors.iter().enumerate() {
                    let z = if k + 2 < columns {
                        V::read_first(place.add(2 * stride), count)
                    } else {
                        V::zeroed()
                    };
                    let sum = Weight::new(q).add(Weight::new(p).add(x, y), z);
                    Weight::new(-tau).add(x, sum).write_first(place, count);
                    x = Weight::new(-(tau * p.conjugate())).add(y, sum);
                    y = Weight::new(-(tau * q.conjugate())).add(z, sum);
                    place = place.add(stride);
                }
                x.write_first(place, count);
                if reflectors.len() + 1 < columns {
                    y.write_first(place.add(stride), count);
                }
            }
        });
    }
    assert!(!reflectors.is_empty() && reflectors.len() < a.columns());
    with_vectors!(Level::current(), T::Part, run::<T>(a, reflectors));
}

/// The position of the first element of the largest [size](Scalar::size). A NaN wins only if it is first.
pub fn largest_size<T: Scalar>(x: &[T]) -> usize {
    #[inline(always)]
    fn sizes<T: Scalar, V: Vector<Lane = T::Part>>(parts: &[T::Part]) -> V {
        let sizes = V::load(parts).abs();
        if T::PARTS == 1 { sizes } else { sizes + sizes.swap_pairs() }
    }

    #[inline(always)]
    fn run<T: Scalar, V: Vector<Lane = T::Part>>(x: &[T]) -> usize {
        let (parts, mut most) = (cast_slice::<_, T::Part>(x), V::zeroed());
        for parts in parts.chunks(V::LANES) {
            most = sizes::<T, V>(parts).max(most);
        }
        let most = greatest_lane(most);
        for (number, parts) in parts.chunks(V::LANES).enumerate() {
            let lanes = sizes::<T, V>(parts).equal_lanes(most);
            if lanes != 0 {
                return (number * V::LANES + lanes.trailing_zeros() as usize) / T::PARTS;
            }
        }
        0
    }

    if x[0].size().is_nan() { 0 } else { with_vectors!(Level::current(), T::Part, run::<T>(x)) }
}

/// The greatest magnitude, or `None` if a number is not finite.
pub fn greatest_part<R: Real>(x: &[R]) -> Option<f64> {
    #[inline(always)]
    fn run<V: Vector>(x: &[V::Lane]) -> Option<f64> {
        let (mut most, mut zeros) = (V::zeroed(), V::zeroed());
        for x in x.chunks(V::LANES) {
            let x = V::load(x);
            (most, zeros) = (x.abs().max(most), zeros + x * V::zeroed());
        }
        if zeros.sum().into() == 0.0 { Some(greatest_lane(most).lanes()[0].into()) } else { None }
    }
    with_vectors!(Level::current(), R, run(x))
}

/// In every lane.
#[inline(always)]
fn greatest_lane<V: Vector>(mut x: V) -> V {
    for _ in 0..V::LANES.ilog2() {
        let [low, high] = x.interleave(x);
        x = low.max(high);
    }
    x
}
