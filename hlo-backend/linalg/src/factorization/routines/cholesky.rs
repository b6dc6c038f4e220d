//! Lower Cholesky factors, by halving the matrix.
//!
//! Rounding decides whether a pivot is positive, so small matrices are rounded as in jaxlib's `potrf`.

use std::ops::Range;

use super::triangular::System;
use crate::factorization::kernels::{Update, add_columns, multiply, row_unit};
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{add_fused, scale, subtract_sum};
use crate::factorization::view::ViewMut;

/// The most rows of a matrix that is rounded as in jaxlib.
const MAX_SMALL: usize = 8;
/// The most rows of a block that is factored one column at a time.
const LEAF: usize = 32;

/// Replaces the lower triangle by its factor. Returns the size of the first leading minor that is
/// not positive definite, or 0.
pub fn factor<T: Scalar>(threads: Threads<'_>, mut a: ViewMut<'_, T>) -> usize {
    let n = a.rows();
    let outcome = if n <= MAX_SMALL { factor_small(&mut a, 0..n) } else { halve(threads, a) };
    outcome.err().unwrap_or(0)
}

pub fn factor_or_nan<T: Scalar>(threads: Threads<'_>, mut a: ViewMut<'_, T>) {
    let has_failed = factor(threads, a.reborrow()) != 0;
    for j in 0..a.columns() {
        let (above, own) = a.column_mut(j).split_at_mut(j);
        above.fill(T::ZERO);
        if has_failed {
            own.fill(T::NAN);
        }
    }
}

/// Replaces diagonal element `k` by its square root.
fn take_root<T: Scalar>(a: &mut ViewMut<'_, T>, k: usize) -> Result<(), usize> {
    let square = Some(a[(k, k)].re()).filter(|&square| square > 0.0).ok_or(k + 1)?;
    a[(k, k)] = T::of(square.sqrt());
    Ok(())
}

fn halve<T: Scalar>(threads: Threads<'_>, a: ViewMut<'_, T>) -> Result<(), usize> {
    if a.rows() <= LEAF {
        return factor_by_columns(a);
    }
    let half = (a.rows() / 2).next_multiple_of(LEAF);
    let [left, right] = a.split(half);
    let ([mut corner, mut below], [_, mut rest]) = (left.split_rows(half), right.split_rows(half));
    halve(threads, corner.reborrow())?;
    let matrix = corner.view().conjugated();
    System { matrix, lower: true, unit: false, in_columns: false }
        .solve_many(threads, below.reborrow());

    let (l, n) = (below.view(), rest.rows());
    let sharing = threads.for_product::<T>([n, n / 2, half]);
    // The bands differ in length, so each thread gets several, and the longest go first.
    let most = if sharing.count() == 1 { n } else { n.div_ceil(3 * sharing.count()) };
    let bands = Vec::from_iter(rest.reborrow().row_pieces(most.next_multiple_of(row_unit::<T>())));
    sharing.for_each(bands.into_iter().rev(), |(first, mut band)| {
        let end = first + band.rows();
        let (lhs, rhs) = (l.part(first..end, ..), l.part(..end, ..).adjoint());
        multiply(band.part(.., ..end), Update::SubtractBelow(first), lhs, rhs);
    });
    halve(threads, rest).map_err(|size| half + size)
}

fn factor_by_columns<T: Scalar>(mut a: ViewMut<'_, T>) -> Result<(), usize> {
    let mut weights = [T::ZERO; LEAF];
    for k in 0..a.rows() {
        let [done, rest] = a.part(k.., ..).split(k);
        (0..k).for_each(|j| weights[j] = -done[(0, j)].conjugate());
        add_columns(rest.into_column(0), done.view(), &weights[..k]);
        take_root(&mut a, k)?;
        let root = a[(k, k)].re();
        scale(&mut a.column_mut(k)[k + 1..], T::of(root.recip()).re());
    }
    Ok(())
}

/// Factors the square block with these `rows` and columns.
fn factor_small<T: Scalar>(a: &mut ViewMut<'_, T>, rows: Range<usize>) -> Result<(), usize> {
    let (Range { start, end }, middle) = (rows.clone(), rows.start + rows.len() / 2);
    if rows.len() <= 1 {
        return rows.into_iter().try_for_each(|k| take_root(a, k));
    }
    factor_small(a, start..middle)?;
    for k in start..middle {
        let [l, rest] = a.part(..end, ..).split(k);
        let (root, column) = (rest[(k, 0)].re(), &mut rest.into_column(0)[middle..]);
        for j in start..k {
            add_fused(column, -l[(k, j)].conjugate(), &l.view().column(j)[middle..]);
        }
        scale(column, T::of(root.recip()).re());
    }
    let mut sums = [T::ZERO; MAX_SMALL];
    for k in middle..end {
        let [l, rest] = a.part(k..end, ..).split(k);
        let terms = (start..middle).map(|j| (l[(0, j)].conjugate(), l.view().column(j)));
        subtract_sum(rest.into_column(0), terms, &mut sums);
    }
    factor_small(a, middle..end)
}
