//! The spectra of real tridiagonal and bidiagonal matrices, in double precision.
//!
//! Small matrices take the QR iteration. Larger ones are torn in two, and the halves joined through a
//! secular equation (Gu and Eisenstat's divide and conquer). Their vectors are kept in the precision
//! `R` of the caller.

mod bidiagonal;
mod bisection;
mod rotation;
mod secular;
mod symmetric;

use self::rotation::Rotation;
use super::Failure;
use crate::factorization::dense::Dense;
use crate::factorization::scalar::{Scalar, power_of_two};
use crate::factorization::threads::Threads;
use crate::factorization::vector::scale;
use crate::factorization::view::ViewMut;

/// A matrix with more rows than this is torn in two, as in LAPACK.
const MAX_WHOLE: usize = 25;
/// Its parts are then torn down to this size.
const LEAF: usize = 12;
/// About what each element of the vectors costs beside matrix products.
const CYCLES: usize = 64;
/// In a matrix whose largest element is near one, a change of this size is lost in rounding.
const DEFLATION: f64 = 4.0 * f64::EPSILON;
/// In such a matrix, an element beside the diagonal that is smaller than this counts as zero.
const TINY: f64 = 1e-150;

/// Vectors, and which of their columns belongs to each value.
type Ordered<V> = (V, Vec<usize>);

/// Replaces `diagonal` by the eigenvalues in ascending order, and returns their `vectors`.
pub(super) fn eigen<R: Scalar>(
    threads: Threads<'_>,
    diagonal: &mut [f64],
    beside: &mut [f64],
    vectors: bool,
) -> Result<Option<Ordered<Dense<R>>>, Failure> {
    let (n, unit) = (diagonal.len(), normalize(diagonal, beside));
    let mut z = vectors.then(|| Dense::identity(n));
    match &mut z {
        Some(z) if n <= MAX_WHOLE => symmetric::leaf(diagonal, beside, z.view_mut())?,
        Some(z) => symmetric::divide(threads, diagonal, beside, z.view_mut())?,
        None => symmetric::iterate(diagonal, beside, no_vectors(n))?,
    }
    let order = sort(diagonal, unit);
    Ok(z.map(|z| (z, order)))
}

/// Replaces `diagonal` by the singular values in descending order, and returns `U` and `V`.
pub(super) fn svd<R: Scalar>(
    threads: Threads<'_>,
    diagonal: &mut [f64],
    above: &mut [f64],
) -> Result<Ordered<[Dense<R>; 2]>, Failure> {
    let (n, unit) = (diagonal.len(), normalize(diagonal, above));
    let [mut u, mut v] = [Dense::identity(n), Dense::identity(n)];
    match [u.view_mut(), v.view_mut()] {
        sides if n <= MAX_WHOLE => bidiagonal::leaf(diagonal, above, sides)?,
        sides => bidiagonal::divide(threads, diagonal, above, sides)?,
    }
    let order = sort(diagonal, -unit);
    scale(diagonal, -1.0);
    Ok(([u, v], order))
}

/// Replaces `diagonal` by the singular values in descending order, to this relative `precision`.
pub(super) fn singular_values(
    threads: Threads<'_>,
    diagonal: &mut [f64],
    above: &mut [f64],
    precision: f64,
) -> Result<(), Failure> {
    let (n, unit) = (diagonal.len(), normalize(diagonal, above));
    if n <= MAX_WHOLE || !bisection::find(threads, diagonal, above, precision) {
        bidiagonal::iterate(diagonal, above, no_vectors(n), no_vectors(n))?;
    }
    sort(diagonal, -unit);
    scale(diagonal, -1.0);
    Ok(())
}

/// Multiplies `values` by `factor`, sorts them, and returns where each was.
fn sort(values: &mut [f64], factor: f64) -> Vec<usize> {
    scale(values, factor);
    let order = ascending(values);
    values.sort_by(f64::total_cmp);
    order
}

/// Calls `solve` on two halves of a matrix of `n` rows, with the threads that each may use.
fn for_halves<H: Send>(
    threads: Threads<'_>,
    n: usize,
    halves: [H; 2],
    solve: impl Fn(Threads<'_>, H) -> Result<(), Failure> + Sync,
) -> Result<(), Failure> {
    /// Halves of more rows than this keep many threads busy by themselves.
    const MAX_APART: usize = 256;
    if threads.count() > 2 && n > 2 * MAX_APART {
        return halves.into_iter().try_for_each(|half| solve(threads, half));
    }
    let mut outcomes = [Ok(()), Ok(())];
    let tasks = halves.into_iter().zip(&mut outcomes);
    threads
        .for_cycles(n * n * CYCLES)
        .for_each(tasks, |(half, outcome)| *outcome = solve(Threads::ONE, half));
    outcomes.into_iter().collect()
}

/// Rounds the vectors of a leaf.
fn round_into<R: Scalar>(target: &mut ViewMut<'_, R>, vectors: &Dense<f64>) {
    for j in 0..target.columns() {
        target
            .column_mut(j)
            .iter_mut()
            .zip(vectors.column(j))
            .for_each(|(x, &it)| *x = rounded(it));
    }
}

/// An element of a unit vector. It is zero where its products would be slow subnormal numbers.
#[inline(always)]
fn rounded<R: Scalar>(x: f64) -> R {
    R::of(if x.abs() < R::MIN_NORMAL.sqrt() { 0.0 } else { x })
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
        let last = self.columns.columns() - 1;
        let (a, b) = if self.is_upward { (last - k, last - k - 1) } else { (k, k + 1) };
        rotation.turn_columns(&mut self.columns, a, b);
    }
}
