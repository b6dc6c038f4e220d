//! Cholesky factors.

use std::iter::zip;
use std::ops::Range;

use faer::{Mat, MatMut, MatRef};

use crate::matrix::{Matrix, subtract_outer_product, triangle};
use crate::scalar::Scalar;
use crate::vector::add_scaled;

/// More columns than this are halved, so that most of the work is in matrix products.
const PANEL: usize = 16;

/// Replaces one triangle by its factor. Returns the size of the first leading minor that is not
/// positive definite, or 0.
pub fn factor<T: Scalar>(a: &mut Matrix<'_, T>, lower: bool) -> usize {
    // The transpose of `Uᴴ U` is `Uᵀ (Uᵀ)ᴴ`, so the upper factor is the lower one of the transpose.
    if !lower {
        a.transpose();
    }
    let outcome = factor_columns(a, 0..a.columns);
    if !lower {
        a.transpose();
    }
    outcome.err().unwrap_or(0)
}

pub fn factor_or_nan<T: Scalar>(a: &mut Matrix<'_, T>, lower: bool) {
    let has_failed = factor(a, lower) != 0 || (0..a.rows).any(|k| a[(k, k)].re().is_nan());
    for j in 0..a.columns {
        let (own, column) = (triangle(lower, j, a.rows), a.column_mut(j));
        column[..own.start].fill(T::ZERO);
        column[own.end..].fill(T::ZERO);
        if has_failed {
            column[own].fill(T::NAN);
        }
    }
}

fn factor_columns<T: Scalar>(a: &mut Matrix<'_, T>, columns: Range<usize>) -> Result<(), usize> {
    let Range { start, end } = columns;
    if columns.len() > PANEL {
        let (middle, rows) = (start + columns.len() / 2, a.rows);
        factor_columns(a, start..middle)?;
        let part = a.view_mut().submatrix_mut(middle, start, rows - middle, end - start);
        let (done, rest) = part.split_at_col_mut(middle - start);
        update_lower(rest, done.as_ref());
        return factor_columns(a, middle..end);
    }
    let mut sums = vec![T::ZERO; a.rows];
    for k in columns {
        let (done, mut rest) = a.split(k);
        let (column, sums) = (&mut rest.column_mut(0)[k..], &mut sums[k..]);
        sums.fill(T::ZERO);
        (start..k).for_each(|j| add_scaled(sums, done[(k, j)].conjugate(), &done.column(j)[k..]));
        let square = (column[0] - sums[0]).re();
        if square <= 0.0 {
            return Err(k + 1);
        }
        let root = T::of(square.sqrt());
        let reciprocal = T::of(root.re().recip()).re();
        zip(&mut *column, sums).for_each(|(x, sum)| *x = (*x - *sum).times(reciprocal));
        column[0] = root;
    }
    Ok(())
}

/// Subtracts the first columns of `l lᴴ` from `target`, on and below its diagonal.
fn update_lower<T: Scalar>(target: MatMut<'_, T>, l: MatRef<'_, T>) {
    let n = target.ncols();
    let ((mut square, below), (top, bottom)) = (target.split_at_row_mut(n), l.split_at_row(n));
    subtract_outer_product(below, bottom, top);
    if n > 2 * PANEL {
        let (left, right) = square.split_at_col_mut(n / 2);
        update_lower(left, top);
        return update_lower(right.get_mut(n / 2.., ..), top.get(n / 2.., ..));
    }
    let mut change = Mat::<T>::zeros(n, n);
    subtract_outer_product(change.as_mut(), top, top);
    (0..n).for_each(|j| (j..n).for_each(|i| square[(i, j)] += change[(i, j)]));
}
