//! Cholesky factors, by halving the matrix.
//!
//! Rounding decides whether a pivot is positive, so small matrices are rounded as in jaxlib's `potrf`.

use std::ops::Range;

use super::triangular::System;
use crate::factorization::matrix::{Matrix, triangle};
use crate::factorization::product::{add_product, product};
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{add_fused, scale, subtract_sum};
use crate::factorization::view::{View, ViewMut};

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
    let outcome = factor_block(a, 0..a.rows);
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

/// Factors the square block with these `rows` and columns.
fn factor_block<T: Scalar>(a: &mut Matrix<'_, T>, rows: Range<usize>) -> Result<(), usize> {
    let Range { start, end } = rows;
    if rows.len() == 1 {
        let square = Some(a[(start, start)].re()).filter(|&square| square > 0.0).ok_or(end)?;
        a[(start, start)] = T::of(square.sqrt());
    }
    if rows.len() <= 1 {
        return Ok(());
    }
    let half = rows.len() / 2;
    factor_block(a, start..start + half)?;
    if half > MAX_PLAIN {
        let (done, rest) = (start..start + half, start + half..end);
        let mut below = a.view().part(rest.clone(), done.clone()).to_dense();
        let matrix = a.view().part(done.clone(), done.clone()).conjugated();
        System { matrix, lower: true, unit: false }.solve_rows(below.view_mut());
        a.view_mut().part(rest.clone(), done).copy_from(below.view());
        update_lower(a.view_mut().part(rest.clone(), rest), below.view());
    } else {
        eliminate(a, start..start + half, end);
    }
    factor_block(a, start + half..end)
}

/// Finishes the few columns that are `done` down to row `end`, and subtracts them from the next.
fn eliminate<T: Scalar>(a: &mut Matrix<'_, T>, done: Range<usize>, end: usize) {
    let below = done.end..end;
    for k in done.clone() {
        let (l, mut rest) = a.split(k);
        let (root, column) = (rest[(k, 0)].re(), &mut rest.column_mut(0)[below.clone()]);
        for j in done.start..k {
            add_fused(column, -l[(k, j)].conjugate(), &l.column(j)[below.clone()]);
        }
        scale(column, T::of(root.recip()).re());
    }
    let mut sums = [T::ZERO; 2 * (MAX_PLAIN + 1)];
    for k in below {
        let (l, mut rest) = a.split(k);
        let terms = done.clone().map(|j| (l[(k, j)].conjugate(), &l.column(j)[k..end]));
        subtract_sum(&mut rest.column_mut(0)[k..end], terms, &mut sums);
    }
}

/// Subtracts `l lᴴ` from `target`, on and below its diagonal.
fn update_lower<T: Scalar>(mut target: ViewMut<'_, T>, l: View<'_, T>) {
    let (n, half) = (target.rows, target.rows / 2);
    if n > MAX_SQUARE {
        let (top, bottom) = (l.part(..half, ..), l.part(half.., ..));
        update_lower(target.part(..half, ..half), top);
        add_product(target.part(half.., ..half), -1.0, bottom, top.adjoint());
        return update_lower(target.part(half.., half..), bottom);
    }
    let change = product(l, l.adjoint());
    (0..n).for_each(|j| (j..n).for_each(|i| target[(i, j)] -= change[(i, j)]));
}
