//! LU factorisation with partial pivoting.

use std::iter::zip;
use std::ops::Range;

use faer::Conj;
use faer::reborrow::{Reborrow, ReborrowMut};

use super::triangular::System;
use crate::matrix::{Matrix, add_product};
use crate::scalar::Scalar;
use crate::vector::{add_scaled, divide_by_reciprocal, largest};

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
    // Rounding decides whether a pivot is zero. So this takes the steps of OpenBLAS, which JAX
    // calls: it sums the products before it subtracts them, and multiplies by the reciprocal.
    let mut sums = vec![T::ZERO; a.rows];
    for k in columns.clone() {
        let (done, mut rest) = a.split(k);
        let column = rest.column_mut(0);
        sums[columns.start..].fill(T::ZERO);
        for j in columns.start..k {
            column[j] -= sums[j];
            add_scaled(&mut sums[j + 1..], column[j], &done.column(j)[j + 1..]);
        }
        zip(&mut column[k..], &sums[k..]).for_each(|(x, &sum)| *x -= sum);
        let row = k + largest(column[k..].iter().map(|x| x.size()));
        pivots[k] = (row + 1) as f64;
        a.swap_rows(k, row);
        let pivot = a[(k, k)];
        if pivot != T::ZERO {
            divide_by_reciprocal(&mut a.column_mut(k)[k + 1..], pivot);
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
