//! LU factorisation with partial pivoting, by halving the columns.
//!
//! Rounding decides whether a pivot is zero, so small matrices are rounded as in jaxlib's `getrf`.

use std::ops::Range;

use super::triangular::System;
use crate::factorization::kernels::{
    COLUMN_UNIT, Update, add_outer, largest_size, multiply_shared,
};
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{add_fused, divide_by_reciprocal, subtract_sum};
use crate::factorization::view::{View, ViewMut};

/// The most rows of a matrix that is rounded as in jaxlib.
const MAX_SMALL: usize = 8;
/// The most columns that are factored one at a time.
const LEAF: usize = 16;
/// With fewer columns than this for each thread, they share the rows instead.
const MIN_COLUMNS: usize = 24;
/// About what it takes to exchange two elements.
const SWAP_CYCLES: usize = 3;

/// Notes the row, counted from one, that each was swapped with. Returns the first row whose pivot
/// is zero, or 0; such a column is left as it is.
pub fn factor<T: Scalar>(threads: Threads<'_>, mut a: ViewMut<'_, T>, pivots: &mut [f64]) -> usize {
    let (steps, columns) = (pivots.len(), a.columns());
    if steps == 0 {
        return 0;
    }
    if a.rows() <= MAX_SMALL {
        factor_small(&mut a, 0..steps, pivots);
        eliminate_small(&mut a, 0..steps, columns);
    } else {
        let (mut swaps, [mut panel, rest]) = (vec![0; steps], a.reborrow().split(steps));
        halve(threads, panel.reborrow(), &mut swaps);
        eliminate(threads, panel.view(), &swaps, rest);
        pivots
            .iter_mut()
            .zip(swaps)
            .enumerate()
            .for_each(|(k, (it, down))| *it = (k + down + 1) as f64);
    }
    (0..steps).find(|&k| a[(k, k)] == T::ZERO).map_or(0, |k| k + 1)
}

/// Brings up the pivot of column `k`, divides by it, and returns how far down it was.
fn pivot<T: Scalar>(a: &mut ViewMut<'_, T>, k: usize) -> usize {
    let down = largest_size(&a.column_mut(k)[k..]);
    if down > 0 {
        (0..a.columns()).for_each(|j| a.column_mut(j).swap(k, k + down));
    }
    let pivot = a[(k, k)];
    if pivot != T::ZERO {
        divide_by_reciprocal(&mut a.column_mut(k)[k + 1..], pivot);
    }
    down
}

/// Factors columns that are no more than their rows. `swaps` get how far down each pivot was.
fn halve<T: Scalar>(threads: Threads<'_>, mut a: ViewMut<'_, T>, swaps: &mut [usize]) {
    let n = swaps.len();
    let leaf = a.cached_columns().min(LEAF);
    if n <= leaf {
        let mut weights = [T::ZERO; LEAF];
        for (k, swap) in swaps.iter_mut().enumerate() {
            *swap = pivot(&mut a, k);
            (k + 1..n).for_each(|j| weights[j] = -a[(k, j)]);
            let [done, rest] = a.part(k + 1.., ..).split(k + 1);
            add_outer(rest, done.view().column(k), &weights[k + 1..n]);
        }
        return;
    }
    let half = (n / 2).next_multiple_of(leaf);
    let ([mut left, mut right], (early, late)) = (a.split(half), swaps.split_at_mut(half));
    halve(threads, left.reborrow(), early);
    eliminate(threads, left.view(), early, right.reborrow());
    halve(threads, right.part(half.., ..), late);
    let (threads, late) = (threads.for_cycles(half * late.len() * SWAP_CYCLES), &*late);
    let pieces = left.part(half.., ..).column_pieces(threads.piece(half, 1, half));
    threads.for_each(pieces, |(_, mut piece)| swap_rows(&mut piece, late));
}

fn swap_rows<T: Scalar>(a: &mut ViewMut<'_, T>, swaps: &[usize]) {
    // A matrix that is nearly in order has few.
    let pairs = Vec::from_iter(
        swaps.iter().enumerate().filter(|it| *it.1 > 0).map(|(k, down)| (k, k + down)),
    );
    for j in 0..a.columns() {
        let column = a.column_mut(j);
        pairs.iter().for_each(|&(k, row)| column.swap(k, row));
    }
}

/// Applies the steps of the factored columns `l` to the `rest`.
fn eliminate<T: Scalar>(
    threads: Threads<'_>,
    l: View<'_, T>,
    swaps: &[usize],
    rest: ViewMut<'_, T>,
) {
    let (count, columns) = (swaps.len(), rest.columns());
    let threads = threads.for_product::<T>([l.rows(), columns, count]);
    let is_wide = columns >= MIN_COLUMNS * threads.count();
    let [outer, inner] = if is_wide { [threads, Threads::ONE] } else { [Threads::ONE, threads] };
    let system = System { matrix: l.part(..count, ..), lower: true, unit: true, in_columns: true };
    outer.for_each(
        rest.column_pieces(outer.piece(columns, COLUMN_UNIT, columns.max(1))),
        |(_, mut piece)| {
            swap_rows(&mut piece, swaps);
            let [mut u, below] = piece.split_rows(count);
            system.solve_many(Threads::ONE, u.reborrow());
            multiply_shared(inner, below, Update::Subtract, l.part(count.., ..), u.view());
        },
    );
}

fn factor_small<T: Scalar>(a: &mut ViewMut<'_, T>, columns: Range<usize>, pivots: &mut [f64]) {
    let (Range { start: k, end }, middle) = (columns.clone(), columns.start + columns.len() / 2);
    if columns.len() == 1 {
        pivots[k] = (k + pivot(a, k) + 1) as f64;
        return;
    }
    factor_small(a, k..middle, pivots);
    eliminate_small(a, k..middle, end);
    factor_small(a, middle..end, pivots);
}

/// Applies the steps of the factored columns `done` to the following ones before `end`.
fn eliminate_small<T: Scalar>(a: &mut ViewMut<'_, T>, done: Range<usize>, end: usize) {
    let ([l, mut rest], mut sums) = (a.part(.., ..end).split(done.end), [T::ZERO; 2 * MAX_SMALL]);
    let l = l.view();
    for j in 0..rest.columns() {
        let (u, below) = rest.column_mut(j).split_at_mut(done.end);
        for k in done.start..done.end - 1 {
            let weight = -u[k];
            add_fused(&mut u[k + 1..], weight, &l.column(k)[k + 1..done.end]);
        }
        subtract_sum(below, done.clone().map(|k| (u[k], &l.column(k)[done.end..])), &mut sums);
    }
}
