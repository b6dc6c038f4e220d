//! The spectra of real tridiagonal and bidiagonal matrices, in double precision.
//!
//! Values alone, and small matrices, are found by the QR iteration. Larger ones are torn in two, and
//! the halves joined through a secular equation (Gu and Eisenstat's divide and conquer).

mod bidiagonal;
mod rotation;
mod secular;
mod symmetric;

use self::rotation::Rotation;
use super::Failure;
use crate::factorization::scalar::power_of_two;
use crate::factorization::vector::scale;
use crate::factorization::view::{Dense, ViewMut};

/// A matrix with more rows than this is torn in two.
const LEAF: usize = 25;
/// In a matrix whose largest element is near one, a change of this size is lost in rounding.
const DEFLATION: f64 = 4.0 * f64::EPSILON;
/// In such a matrix, an element beside the diagonal that is smaller than this counts as zero.
const TINY: f64 = 1e-150;

/// Replaces `diagonal` by the eigenvalues in ascending order, and returns their `vectors`.
pub(super) fn eigen(
    diagonal: &mut [f64],
    beside: &mut [f64],
    vectors: bool,
) -> Result<Option<Dense<f64>>, Failure> {
    let (n, unit) = (diagonal.len(), normalize(diagonal, beside));
    let mut z = vectors.then(|| Dense::identity(n));
    match &mut z {
        Some(z) => symmetric::divide(diagonal, beside, z.view_mut())?,
        None => symmetric::iterate(diagonal, beside, no_vectors(n))?,
    }
    scale(diagonal, unit);
    let order = ascending(diagonal);
    diagonal.sort_by(f64::total_cmp);
    Ok(z.map(|z| reordered(&z, &order)))
}

/// Replaces `diagonal` by the singular values in descending order, and returns `U` and `V` if
/// `vectors` are wanted.
pub(super) fn svd(
    diagonal: &mut [f64],
    above: &mut [f64],
    vectors: bool,
) -> Result<Option<[Dense<f64>; 2]>, Failure> {
    let (n, unit) = (diagonal.len(), normalize(diagonal, above));
    let mut sides = vectors.then(|| [Dense::identity(n), Dense::identity(n)]);
    match &mut sides {
        Some([u, v]) => bidiagonal::divide(diagonal, above, u.view_mut(), v.view_mut())?,
        None => bidiagonal::iterate(diagonal, above, no_vectors(n), no_vectors(n))?,
    }
    scale(diagonal, -unit);
    let order = ascending(diagonal);
    diagonal.sort_by(f64::total_cmp);
    scale(diagonal, -1.0);
    Ok(sides.map(|sides| sides.map(|side| reordered(&side, &order))))
}

/// Columns without rows, which cost nothing to rotate.
fn no_vectors(count: usize) -> ViewMut<'static, f64> {
    ViewMut::new(&mut [], 0, count)
}

/// Brings the largest element of both near one, and returns the factor that undoes this.
fn normalize(first: &mut [f64], second: &mut [f64]) -> f64 {
    let unit = power_of_two(first.iter().chain(&*second).fold(0.0, |most, x| x.abs().max(most)));
    scale(first, unit.recip());
    scale(second, unit.recip());
    unit
}

/// The positions of `values`, from the least to the greatest.
fn ascending(values: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..values.len());
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order
}

fn reordered(columns: &Dense<f64>, order: &[usize]) -> Dense<f64> {
    Dense::from_fn(columns.rows, order.len(), |i, j| columns[(i, order[j])])
}

/// The state of a QR iteration, which sweeps the last block of the bands that has not split.
struct Sweeps {
    /// The rows of the block that was swept last.
    rows: std::ops::Range<usize>,
    is_upward: bool,
    left: usize,
}

impl Sweeps {
    fn new(rows: usize) -> Self {
        Self { rows: rows..rows, is_upward: false, left: 100 * (rows + 10) }
    }

    /// Calls `sweep` on the bands of the next block, with its first row and whether it is reversed.
    /// Returns `false` once the matrix is diagonal.
    ///
    /// A block is turned so that its larger end comes first, which keeps small values accurate.
    fn next(
        &mut self,
        (d, e): (&mut [f64], &mut [f64]),
        sweep: impl FnOnce(&mut [f64], &mut [f64], usize, bool),
    ) -> Result<bool, Failure> {
        let Some(last) = e[..self.rows.end - 1].iter().rposition(|&x| x != 0.0) else {
            return Ok(false);
        };
        let start = e[..last].iter().rposition(|&x| x == 0.0).map_or(0, |zero| zero + 1);
        if last + 2 <= self.rows.start || self.rows.is_empty() {
            self.is_upward = d[start].abs() < d[last + 1].abs();
        }
        (self.rows, self.left) = (start..last + 2, self.left.checked_sub(1).ok_or(Failure)?);
        let (d, e) = (&mut d[start..last + 2], &mut e[start..=last]);
        let turn = |d: &mut [f64], e: &mut [f64]| {
            if self.is_upward {
                d.reverse();
                e.reverse();
            }
        };
        turn(d, e);
        sweep(d, e, start, self.is_upward);
        turn(d, e);
        Ok(true)
    }
}

/// The columns that belong to a block, in the order in which it is swept.
struct Swept<'a> {
    columns: ViewMut<'a, f64>,
    is_upward: bool,
}

impl<'a> Swept<'a> {
    fn new(all: &'a mut ViewMut<'_, f64>, start: usize, len: usize, is_upward: bool) -> Self {
        Self { columns: all.part(.., start..start + len), is_upward }
    }

    /// Turns column `k` and the next.
    fn turn(&mut self, rotation: Rotation, k: usize) {
        let last = self.columns.columns - 1;
        let (a, b) = if self.is_upward { (last - k, last - k - 1) } else { (k, k + 1) };
        rotation.turn_columns(&mut self.columns, a, b);
    }
}
