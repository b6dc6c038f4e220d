//! LU factorisation with partial pivoting, by halving the columns.
//!
//! Rounding decides whether a pivot is zero, so small matrices are rounded as in jaxlib's `getrf`.

use std::ops::Range;

use super::triangular::System;
use crate::factorization::matrix::Matrix;
use crate::factorization::product::add_product;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{add_fused, divide_by_reciprocal, largest, subtract_sum};

/// The steps of more columns than this are applied as matrix products.
const MAX_PLAIN: usize = 8;

/// Notes the row, counted from one, that each was swapped with. Returns the first row whose pivot
/// is zero, or 0; such a column is left as it is.
pub fn factor<T: Scalar>(a: &mut Matrix<'_, T>, pivots: &mut [f64]) -> usize {
    let steps = pivots.len();
    if steps == 0 {
        return 0;
    }
    let mut sums = vec![T::ZERO; 2 * a.rows];
    factor_columns(a, 0..steps, pivots, &mut sums);
    if steps < a.columns {
        eliminate(a, 0..steps, a.columns, &mut sums);
    }
    (0..steps).find(|&k| a[(k, k)] == T::ZERO).map_or(0, |k| k + 1)
}

fn factor_columns<T: Scalar>(
    a: &mut Matrix<'_, T>,
    columns: Range<usize>,
    pivots: &mut [f64],
    sums: &mut [T],
) {
    let Range { start: k, end } = columns;
    if columns.len() > 1 {
        let middle = k + columns.len() / 2;
        factor_columns(a, k..middle, pivots, sums);
        eliminate(a, k..middle, end, sums);
        return factor_columns(a, middle..end, pivots, sums);
    }
    let row = k + largest(a.column(k)[k..].iter().map(|x| x.size()));
    pivots[k] = (row + 1) as f64;
    a.swap_rows(k, row);
    let pivot = a[(k, k)];
    if pivot != T::ZERO {
        divide_by_reciprocal(&mut a.column_mut(k)[k + 1..], pivot);
    }
}

/// Applies the steps of the factored columns `done` to the following ones before `end`.
fn eliminate<T: Scalar>(a: &mut Matrix<'_, T>, done: Range<usize>, end: usize, sums: &mut [T]) {
    if done.len() <= MAX_PLAIN {
        let (l, mut rest) = a.split(done.end);
        for j in 0..end - done.end {
            let (u, below) = rest.column_mut(j).split_at_mut(done.end);
            for k in done.start..done.end - 1 {
                let weight = -u[k];
                add_fused(&mut u[k + 1..], weight, &l.column(k)[k + 1..done.end]);
            }
            subtract_sum(below, done.clone().map(|k| (u[k], &l.column(k)[done.end..])), sums);
        }
        return;
    }
    let (count, mut all) = (done.len(), a.view_mut());
    let mut part = all.part(done.start.., done.start..end);
    let [l, mut rest] = part.split(count);
    let (matrix, below) = (l.view().part(..count, ..), l.view().part(count.., ..));
    System { matrix, lower: true, unit: true }.solve_columns(rest.part(..count, ..));
    if below.rows > 0 {
        let u = rest.view().part(..count, ..).to_dense();
        add_product(rest.part(count.., ..), -1.0, below, u.view());
    }
}
