//! Unitary reductions to Hessenberg, tridiagonal and bidiagonal form.

use std::iter::zip;
use std::ops::Range;

use super::householder::{generate, generate_above};
use crate::factorization::dense::Dense;
use crate::factorization::kernels::{
    BidiagonalStep, HermitianStep, add_columns, add_outer, copy, dot, reflect_columns,
};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{add_scaled, add_two_scaled, divide_by_reciprocal};
use crate::factorization::view::{View, ViewMut};

/// A pass over this much is cut in two, whatever the threads. Each part has its own sum.
const HALVED_BYTES: usize = 384 << 10;
/// Longer passes are cut into parts of at least this size.
const PART_BYTES: usize = 1 << 20;
const MAX_PARTS: usize = 16;

fn parts<T>(elements: usize) -> usize {
    let bytes = elements * size_of::<T>();
    if bytes < HALVED_BYTES { 1 } else { 1 << (bytes / PART_BYTES).clamp(2, MAX_PARTS).ilog2() }
}

/// Adds the first `count` columns, from row `top` on, into the first.
fn add_up<'a, T: Scalar>(sums: ViewMut<'a, T>, count: usize, top: usize) -> &'a mut [T] {
    let [total, others] = sums.split(1);
    let total = total.into_column(0);
    (1..count)
        .for_each(|j| add_scaled(&mut total[top..], T::ONE, &others.view().column(j - 1)[top..]));
    total
}

/// Reduces the rows and columns in `range`, outside which `a` is upper triangular already.
pub fn hessenberg<T: Scalar>(mut a: ViewMut<'_, T>, range: Range<usize>, taus: &mut [T]) {
    let (end, mut image, mut weights) = (range.end, Vec::new(), Vec::new());
    for (k, slot) in taus.iter_mut().enumerate().take(end.saturating_sub(1)).skip(range.start) {
        let [done, mut rest] = a.part(..end, ..).split(k + 1);
        let x = &mut done.into_column(k)[k + 1..];
        let (tau, v) = (generate(x), &x[1..]);
        if tau != T::ZERO {
            image.clear();
            image.extend(rest.view().column(0));
            add_columns(&mut image, rest.view().part(.., 1..1 + v.len()), v);
            weights.clear();
            weights.extend([T::ONE].iter().chain(v).map(|v| -(tau * v.conjugate())));
            add_outer(rest.part(.., ..weights.len()), &image, &weights);
            reflect_columns(rest, k + 1, v, tau.conjugate());
        }
        *slot = tau;
    }
}

/// Reduces a Hermitian matrix, of which only one triangle is touched, to real bands.
pub fn tridiagonal_in_place<T: Scalar>(
    threads: Threads<'_>,
    a: &mut Matrix<'_, T>,
    lower: bool,
    [diagonal, beside]: [&mut [f64]; 2],
    taus: &mut [T],
) {
    // With rows and columns in reverse order, the upper triangle is the lower.
    if !lower {
        a.data.reverse();
    }
    let (n, mut half) = (a.rows, lower_half(a.view()));
    tridiagonal(threads, half.view_mut(), [diagonal, beside], taus, 0.0);
    (0..n).for_each(|j| a.column_mut(j)[j..].copy_from_slice(&half.column(j)[j..n]));
    if !lower {
        a.data.reverse();
        diagonal.reverse();
        beside.reverse();
        taus.reverse();
    }
}

/// The Hermitian matrix with the lower triangle of `a`, as a [`HermitianStep`] needs it.
pub fn lower_half<T: Scalar>(a: View<'_, T>) -> Dense<T> {
    let n = a.rows();
    let mut dense = Dense::zeros(n.next_multiple_of(T::LINE), n);
    for (first, mut panel) in dense.view_mut().column_pieces(T::LINE) {
        let (width, mut panel) = (panel.columns(), panel.part(first..n, ..));
        copy(panel.reborrow(), a.part(first.., first..first + width));
        for j in 0..width {
            panel[(j, j)] = T::of(panel[(j, j)].re());
            (0..j).for_each(|i| panel[(i, j)] = panel[(j, i)].conjugate());
        }
    }
    dense
}

/// Reduces a [`lower_half`] to real bands, and leaves the reflectors below them.
/// What remains of a column counts as zero if it is shorter than `floor`.
pub fn tridiagonal<T: Scalar>(
    threads: Threads<'_>,
    mut a: ViewMut<'_, T>,
    [diagonal, beside]: [&mut [f64]; 2],
    taus: &mut [T],
    floor: f64,
) {
    let n = a.columns();
    let mut vectors = Dense::<T>::zeros(a.rows(), 3 + parts::<T>(n * n / 2));
    let [own, mut sums] = vectors.view_mut().split(3);
    let mut own = own.column_pieces(1).map(|(_, it)| it.into_column(0));
    // A reflection subtracts `v wᴴ + w vᴴ`. That waits for the product with the next vector, `u`.
    let [mut v, w, mut u] = [(); 3].map(|()| own.next().expect("there are three"));
    let mut is_pending = false;
    for k in 0..n {
        let [done, rest] = a.reborrow().split(k + 1);
        let column = &mut done.into_column(k)[k..n];
        if is_pending {
            add_two_scaled(column, (-w[k].conjugate(), &v[k..]), (-v[k].conjugate(), &w[k..]));
        }
        diagonal[k] = column[0].re();
        column[0] = T::of(diagonal[k]);
        let Some(tau) = taus.get_mut(k) else { return };
        *tau = generate_above(floor, &mut column[1..]);
        beside[k] = column[1].re();
        if !is_pending && *tau == T::ZERO {
            continue;
        }
        let (top, count) = ((k + 1) / T::LINE * T::LINE, parts::<T>((n - k) * (n - k) / 2));
        u[top..=k].fill(T::ZERO);
        u[k + 1..n].copy_from_slice(&column[1..]);
        u[k + 1] = T::ONE;
        let (step, mut rest) = (HermitianStep { v, w, u }, Some(rest));
        // Each part has about the same area of the triangle.
        let tasks = sums.part(.., ..count).column_pieces(1).filter_map(|(number, sum)| {
            let (all, share) = (rest.take()?, ((count - 1 - number) as f64 / count as f64).sqrt());
            let (first, left) = (n - all.columns(), ((n - k) as f64 * share) as usize);
            let [own, others] =
                all.split((n - left).next_multiple_of(T::LINE).clamp(first, n) - first);
            rest = Some(others);
            Some((own, first, sum.into_column(0)))
        });
        if count > 1 { threads } else { Threads::ONE }.for_each(tasks, |(own, first, sum)| {
            sum[top..].fill(T::ZERO);
            step.run(own, first, sum);
        });
        is_pending = *tau != T::ZERO;
        w[top..].fill(T::ZERO);
        if is_pending {
            let (image, w, u) =
                (&add_up(sums.reborrow(), count, top)[k + 1..n], &mut w[k + 1..n], &u[k + 1..n]);
            let overlap = -0.5 * tau.widen().norm_sqr() * dot(image, u).re();
            add_two_scaled(w, (*tau, image), (T::of(overlap), u));
        } else {
            u[top..].fill(T::ZERO);
        }
        (v, u) = (u, v);
    }
}

/// Reduces a finite matrix that is not wide, and whose columns are whole cache lines, to the real
/// upper bands of `Qᴴ A P`.
///
/// The reflectors of `Q` replace its columns. Those of `P`, which start in the second row, go to
/// the columns of `right` unless that has none.
pub fn bidiagonal<T: Scalar>(
    threads: Threads<'_>,
    [mut a, mut right]: [ViewMut<'_, T>; 2],
    [diagonal, above]: [&mut [f64]; 2],
    [left_taus, right_taus]: [&mut [T]; 2],
    floor: f64,
) {
    /// Products with a shorter row than this could underflow.
    const MIN_LENGTH: f64 = 1e-3;
    let (m, n) = (a.rows(), a.columns());
    let mut vectors = Dense::<T>::zeros(m, 2 + parts::<T>(m * n));
    let [mut own, mut sums] = vectors.view_mut().split(2);
    // A reflection from the right adds `image` times `weights` to the columns. That waits for the
    // next one from the left.
    let ([image, v], mut weights) = (own.two_columns(0, 1), vec![T::ZERO; n]);
    for k in 0..n {
        let [done, mut rest] = a.reborrow().split(k + 1);
        let column = &mut done.into_column(k)[k..];
        add_scaled(column, weights[k], &image[k..]);
        left_taus[k] = generate_above(floor, column);
        diagonal[k] = column[0].re();
        if k + 1 == n {
            return;
        }
        v[k..].copy_from_slice(column);
        (v[k.saturating_sub(1)], v[k]) = (T::ZERO, T::ONE);
        let (top, count) = (k / T::LINE * T::LINE, parts::<T>((m - k) * (n - k)));
        let (row, width) = (&mut weights[k + 1..], rest.columns().div_ceil(count));
        let (step, count) = (
            BidiagonalStep { image, v, tau: left_taus[k].conjugate(), row: k },
            row.len().div_ceil(width),
        );
        let tasks = zip(
            zip(rest.reborrow().column_pieces(width), row.chunks_mut(width)),
            sums.reborrow().column_pieces(1),
        );
        if count > 1 { threads } else { Threads::ONE }.for_each(
            tasks,
            |(((_, own), row), (_, sum))| {
                let sum = sum.into_column(0);
                sum[top..].fill(T::ZERO);
                step.run(own, row, sum);
            },
        );

        let (first, tau) = (row[0], generate_above(floor, row));
        let length = std::mem::replace(&mut row[0], T::ONE);
        (right_taus[k], above[k]) = (tau, length.re());
        if right.columns() > 0 {
            right.column_mut(k)[k + 1..].copy_from_slice(row);
        }
        image[k] = T::ZERO;
        let (image, below) = (&mut image[k + 1..], rest.view().part(k + 1.., ..));
        if tau == T::ZERO {
            image.fill(T::ZERO);
        } else if length.size() < MIN_LENGTH {
            image.fill(T::ZERO);
            add_columns(image, below, row);
        } else {
            // The reflector is the row that the step has multiplied by, less `length` at its start.
            image.copy_from_slice(&add_up(sums.reborrow(), count, top)[k + 1..]);
            add_scaled(image, -length, below.column(0));
            divide_by_reciprocal(image, first - length);
        }
        row.iter_mut().for_each(|weight| *weight = -(tau * weight.conjugate()));
    }
}
