//! Cholesky factors, by halving the columns.

use std::iter::zip;
use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use crate::matrix::{Matrix, subtract_outer_product, triangle};
use crate::scalar::Scalar;
use crate::vector::{add_fused, scale};

/// The steps of more columns than this are applied as matrix products.
const MAX_PLAIN: usize = 8;
/// Up to this size, all of a product is computed where only its lower triangle is needed.
const MAX_SQUARE: usize = 32;

/// Replaces one triangle by its factor. Returns the size of the first leading minor that is not
/// positive definite, or 0.
pub fn factor<T: Scalar>(a: &mut Matrix<'_, T>, lower: bool) -> usize {
    // The transpose of `Uᴴ U` is `Uᵀ (Uᵀ)ᴴ`, so the upper factor is the lower one of the transpose.
    if !lower {
        a.transpose();
    }
    let outcome = factor_columns(a, 0..a.columns, &mut vec![T::ZERO; a.rows]);
    if !lower {
        a.transpose();
    }
    outcome.err().unwrap_or(0)
}

pub fn factor_or_nan<T: Scalar>(a: &mut Matrix<'_, T>, lower: bool) {
    let has_failed = factor(a, lower) != 0;
    for j in 0..a.columns {
        let (own, column) = (triangle(lower, j, a.rows), a.column_mut(j));
        column[..own.start].fill(T::ZERO);
        column[own.end..].fill(T::ZERO);
        if has_failed {
            column[own].fill(T::NAN);
        }
    }
}

fn factor_columns<T: Scalar>(
    a: &mut Matrix<'_, T>,
    columns: Range<usize>,
    sums: &mut [T],
) -> Result<(), usize> {
    let Range { start, end } = columns;
    if columns.len() <= 1 {
        return columns
            .into_iter()
            .try_for_each(|k| take_root(&mut a.column_mut(k)[k..]).ok_or(k + 1));
    }
    let (middle, rows) = (start + columns.len() / 2, a.rows);
    factor_columns(a, start..middle, sums)?;
    if middle - start > MAX_PLAIN {
        let part = a.view_mut().submatrix_mut(middle, start, rows - middle, end - start);
        let (done, rest) = part.split_at_col_mut(middle - start);
        update_lower(rest, done.as_ref());
    } else {
        for k in middle..end {
            let sums = &mut sums[k..];
            sums.fill(T::ZERO);
            (start..middle).for_each(|j| add_fused(sums, a[(k, j)].conjugate(), &a.column(j)[k..]));
            zip(&mut a.column_mut(k)[k..], sums).for_each(|(x, sum)| *x -= *sum);
        }
    }
    factor_columns(a, middle..end, sums)
}

/// Divides a column by the root of its first element, if that is positive.
fn take_root<T: Scalar>(column: &mut [T]) -> Option<()> {
    let root = T::of(Some(column[0].re()).filter(|&square| square > 0.0)?.sqrt());
    scale(column, T::of(root.re().recip()).re());
    column[0] = root;
    Some(())
}

/// Subtracts the first columns of `l lᴴ` from `target`, on and below its diagonal.
fn update_lower<T: Scalar>(target: MatMut<'_, T>, l: MatRef<'_, T>) {
    let n = target.ncols();
    let ((mut square, below), (top, bottom)) = (target.split_at_row_mut(n), l.split_at_row(n));
    subtract_outer_product(below, bottom, top);
    if n > MAX_SQUARE {
        let (left, right) = square.split_at_col_mut(n / 2);
        update_lower(left, top);
        return update_lower(right.get_mut(n / 2.., ..), top.get(n / 2.., ..));
    }
    let mut change = Mat::<T>::zeros(n, n);
    subtract_outer_product(change.as_mut(), top, top);
    (0..n).for_each(|j| (j..n).for_each(|i| square[(i, j)] += change[(i, j)]));
}
