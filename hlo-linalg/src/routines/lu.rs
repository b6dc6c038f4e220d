//! LU factorisation with partial pivoting.

use std::ops::Range;

use faer::Conj;
use faer::reborrow::{Reborrow, ReborrowMut};

use super::triangular::System;
use crate::matrix::{Matrix, add_product};
use crate::scalar::{Scalar, add_scaled, divide, largest};

/// More columns than this are halved, so that most of the work is in matrix products.
const PANEL: usize = 16;

/// Notes the row, counted from one, that each was swapped with. Returns the first row whose pivot
/// is zero, or 0; such a column is left as it is.
pub fn factor<T: Scalar>(a: &mut Matrix<'_, T>, pivots: &mut [f64]) -> usize {
    let steps = pivots.len();
    factor_columns(a, 0..steps, pivots);
    if 0 < steps && steps < a.columns {
        eliminate(a, 0..steps, a.columns);
    }
    (0..steps).find(|&k| a[(k, k)] == T::ZERO).map_or(0, |k| k + 1)
}

fn factor_columns<T: Scalar>(a: &mut Matrix<'_, T>, columns: Range<usize>, pivots: &mut [f64]) {
    if columns.len() > PANEL {
        let middle = columns.start + columns.len() / 2;
        factor_columns(a, columns.start..middle, pivots);
        eliminate(a, columns.start..middle, columns.end);
        return factor_columns(a, middle..columns.end, pivots);
    }
    for k in columns.clone() {
        let row = k + largest(a.column(k)[k..].iter().map(|x| x.size()));
        pivots[k] = (row + 1) as f64;
        a.swap_rows(k, row);
        let (mut done, mut rest) = a.split(k + 1);
        let (pivot, multipliers) = (done[(k, k)], &mut done.column_mut(k)[k + 1..]);
        if pivot != T::ZERO {
            divide(multipliers, pivot);
        }
        for j in 0..columns.end - k - 1 {
            let weight = -rest[(k, j)];
            add_scaled(&mut rest.column_mut(j)[k + 1..], weight, multipliers);
        }
    }
}

/// Applies the steps of the factored columns `done` to the following ones before `end`.
fn eliminate<T: Scalar>(a: &mut Matrix<'_, T>, done: Range<usize>, end: usize) {
    let (first, rows) = (done.start, a.rows);
    let part = a.view_mut().submatrix_mut(first, first, rows - first, end - first);
    let (l, mut u, below, rest) = part.split_at_mut(done.len(), done.len());
    System { matrix: l.rb(), lower: true, conjugate: false, unit: true }.solve(u.rb_mut());
    add_product(rest, -T::ONE, (below.rb(), Conj::No), u.rb());
}
