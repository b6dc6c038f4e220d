//! The eigenproblem of a diagonal matrix plus `z zᵀ`, whose values `x` solve the secular equation
//! `1 + Σ z[j]² / (pole[j] - x) = 0`.

use std::iter::zip;

use super::{CYCLES, rounded};
use crate::factorization::dense::Dense;
use crate::factorization::dispatch::dispatch;
use crate::factorization::kernels::{COLUMN_UNIT, Update, multiply};
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::norm;
use crate::factorization::view::ViewMut;
use crate::simd::{Level, Vector, with_vectors};

/// After so many steps of interpolation, every other step is a bisection.
const PATIENCE: usize = 10;
/// Deflation has left no root as near to a pole as this.
const NEAREST: f64 = 1e-100;
/// So many vectors are formed at once, which repays packing the basis that they combine.
const VECTORS: usize = 128;

#[derive(Clone, Copy)]
pub struct Equation<'a> {
    /// They ascend strictly.
    pub poles: &'a [f64],
    /// The poles are the squares of those numbers.
    pub is_squared: bool,
}

/// A root, as its offset from the nearest pole. Only so are its distances from all poles accurate.
#[derive(Clone, Copy, Default)]
pub struct Root {
    pub pole: usize,
    pub offset: f64,
}

pub struct Solution<'a> {
    equation: Equation<'a>,
    pub roots: Vec<Root>,
    /// The roots as found are exact for this `z`, so vectors that are made from it are orthogonal.
    nearby: Vec<f64>,
}

/// The eigenvectors are the right singular vectors of a matrix with `z` in its first row.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl<'a> Equation<'a> {
    /// One pole less another, given as in `poles`.
    #[inline(always)]
    fn gap(self, a: f64, b: f64) -> f64 {
        (a - b) * if self.is_squared { a + b } else { 1.0 }
    }

    /// No `z` is zero. The roots are well within this relative `precision`.
    pub fn solve(self, threads: Threads<'_>, z: &[f64], precision: f64) -> Solution<'a> {
        let (n, weights) = (z.len(), Vec::from_iter(z.iter().map(|z| z * z)));
        let (threads, tolerance) =
            (threads.for_cycles(n * n * CYCLES / 8), (precision / 256.0).max(2.0 * f64::EPSILON));
        let (mut roots, mut nearby) = (vec![Root::default(); n], vec![1.0; n]);
        let each = threads.piece(n, f64::LINE, n.max(1));
        threads.for_each(roots.chunks_mut(each).enumerate(), |(number, roots)| {
            let terms = (&weights[..], tolerance);
            with_vectors!(Level::current(), f64, find_roots(self, number * each, roots, terms));
        });
        threads.for_each(nearby.chunks_mut(each).enumerate(), |(number, squares)| {
            let (first, roots) = (number * each, &roots);
            dispatch(
                #[inline(always)]
                || {
                    for (i, root) in roots.iter().enumerate() {
                        let (origin, own) = (self.poles[root.pole], self.poles[i]);
                        for (square, &pole) in zip(&mut *squares, &self.poles[first..]) {
                            let gap = if pole == own { 1.0 } else { self.gap(pole, own) };
                            *square *= (self.gap(pole, origin) - root.offset) / gap;
                        }
                    }
                },
            );
            zip(squares, &z[first..])
                .for_each(|(it, &z): (&mut f64, _)| *it = it.abs().sqrt().copysign(z));
        });
        Solution { equation: self, roots, nearby }
    }

    /// For the poles up to `i` and for the others, the sum of `weight / (pole - x)` and its slope.
    #[inline(always)]
    fn sums<V: Vector<Lane = f64>>(self, weights: &[f64], i: usize, x: Root) -> [(f64, f64); 2] {
        let (origin, offset, mut sides) =
            (V::splat(self.poles[x.pole]), V::splat(x.offset), [(0.0, 0.0); 2]);
        for (side, range) in zip(&mut sides, [0..i + 1, i + 1..weights.len()]) {
            let (mut sum, mut slope) = (V::zeroed(), V::zeroed());
            for (weights, poles) in
                zip(weights[range.clone()].chunks(V::LANES), self.poles[range].chunks(V::LANES))
            {
                let (weight, pole) = (V::load(weights), V::load(poles));
                let gap =
                    if self.is_squared { (pole - origin) * (pole + origin) } else { pole - origin };
                // A spare lane has no weight, but could lie on the root.
                let reciprocal =
                    V::splat(1.0) / V::zeroed().if_less(weight, gap - offset, V::splat(1.0));
                let term = weight * reciprocal;
                (sum, slope) = (sum + term, slope.add_product(term, reciprocal));
            }
            *side = (sum.sum(), slope.sum());
        }
        sides
    }
}

/// Finds the roots just above the poles from `first` on.
#[inline(always)]
fn find_roots<V: Vector<Lane = f64>>(
    equation: Equation<'_>,
    first: usize,
    roots: &mut [Root],
    (weights, tolerance): (&[f64], f64),
) {
    for (i, root) in (first..).zip(roots) {
        let width = equation.poles.get(i + 1).map(|&next| equation.gap(next, equation.poles[i]));
        let mut distance = width.map_or_else(|| weights.iter().sum(), |width| width / 2.0);
        let mut sides = equation.sums::<V>(weights, i, Root { pole: i, offset: distance });
        // From the upper pole the equation is seen in a mirror.
        let is_upper = width.is_some() && 1.0 + sides[0].0 + sides[1].0 < 0.0;
        let (pole, sign) = if is_upper { (i + 1, -1.0) } else { (i, 1.0) };
        let (mut low, mut high) = (NEAREST, distance);
        for step in 0.. {
            let [(below, below_slope), (above, above_slope)] = sides;
            let value = sign * (1.0 + below + above);
            *(if value < 0.0 { &mut low } else { &mut high }) = distance;
            let middle = f64::from_bits(low.to_bits().midpoint(high.to_bits()));
            if value.abs() <= tolerance * (1.0 - below + above) || middle <= low {
                break;
            }
            let slopes =
                if is_upper { [above_slope, below_slope] } else { [below_slope, above_slope] };
            let guess = interpolate(distance, width, value, slopes);
            let is_trusted = low < guess && guess < high && (step < PATIENCE || step % 2 == 0);
            distance = if is_trusted { guess } else { middle };
            sides = equation.sums::<V>(weights, i, Root { pole, offset: sign * distance });
        }
        *root = Root { pole, offset: sign * distance };
    }
}

/// The root of a model with one pole at zero and one at `width`. Each stands for all the poles on
/// its side, with their slope at `x`, where the model has the given `value`.
#[inline(always)]
fn interpolate(x: f64, width: Option<f64>, value: f64, [near, far]: [f64; 2]) -> f64 {
    let near_weight = near * x * x;
    let Some(width) = width else { return near_weight / (value + near * x) };
    let (far_weight, constant) = (far * (width - x).powi(2), value + near * x - far * (width - x));
    let sum = constant * width + near_weight + far_weight;
    let root = ((sum - 2.0 * near_weight).powi(2) + 4.0 * near_weight * far_weight).sqrt();
    if sum > 0.0 {
        2.0 * near_weight * width / (sum + root)
    } else {
        (sum - root) / (2.0 * constant)
    }
}

impl Solution<'_> {
    /// Replaces the `kept` columns of `basis` by their combinations in the vectors of one `side`.
    ///
    /// Most of those columns are zero either above row `seam` or from it on, which halves the work.
    pub fn combine<R: Scalar>(
        &self,
        threads: Threads<'_>,
        basis: ViewMut<'_, R>,
        seam: usize,
        kept: &[usize],
        side: Side,
    ) {
        let (rows, count) = (basis.rows(), kept.len());
        let mut all = Vec::from_iter(basis.column_pieces(1).map(|(_, it)| it.into_column(0)));
        let mut columns = Vec::from_iter(kept.iter().map(|&j| std::mem::take(&mut all[j])));
        // Those that reach only the upper rows come first, and then those that reach both.
        let mut kinds: [Vec<usize>; 3] = Default::default();
        for (k, column) in columns.iter().enumerate() {
            let [is_upper, is_lower] =
                [&column[..seam], &column[seam..]].map(|half| half.iter().any(|&x| x != R::ZERO));
            kinds[usize::from(is_lower) + usize::from(!is_upper)].push(k);
        }
        let (order, used) = (kinds.concat(), [0..count - kinds[2].len(), kinds[0].len()..count]);
        let halves = [(0..seam, &used[0]), (seam..rows, &used[1])].map(|(rows, used)| {
            let mut half = Dense::zeros(rows.len(), used.len());
            order[used.clone()]
                .iter()
                .enumerate()
                .for_each(|(j, &k)| half.column_mut(j).copy_from_slice(&columns[k][rows.clone()]));
            (rows, used, half)
        });
        let poles = Vec::from_iter(order.iter().map(|&k| self.equation.poles[k]));
        let factor = |k: usize| if side == Side::Left { self.equation.poles[k] } else { 1.0 };
        let z = Vec::from_iter(order.iter().map(|&k| self.nearby[k] * factor(k)));
        let first = order.iter().position(|&k| k == 0).filter(|_| side == Side::Left);

        let threads = threads.for_cycles(rows * count * CYCLES / 16);
        let each = threads.piece(count, COLUMN_UNIT, VECTORS);
        threads.for_each(
            zip(columns.chunks_mut(each), self.roots.chunks(each)),
            |(columns, roots)| {
                let (mut vectors, mut exact) =
                    (Dense::<R>::zeros(count, roots.len()), vec![0.0; count]);
                for (j, root) in roots.iter().enumerate() {
                    let (equation, vector, exact) =
                        (self.equation, vectors.column_mut(j), &mut exact[..]);
                    let (origin, offset, z, poles) =
                        (equation.poles[root.pole], root.offset, &z[..], &poles[..]);
                    dispatch(
                        #[inline(always)]
                        move || {
                            for (x, (z, &pole)) in zip(&mut *exact, zip(z, poles)) {
                                *x = z / (equation.gap(pole, origin) - offset);
                            }
                            first.inspect(|&first| exact[first] = -1.0);
                            let factor = norm(exact).recip();
                            for (x, exact) in zip(vector, exact) {
                                *x = rounded(*exact * factor);
                            }
                        },
                    );
                }
                let mut product = Dense::zeros(seam.max(rows - seam), roots.len());
                for (rows, used, half) in &halves {
                    let rhs = vectors.view().part((*used).clone(), ..);
                    multiply(
                        product.view_mut().part(..rows.len(), ..),
                        Update::Replace,
                        half.view(),
                        rhs,
                    );
                    for (j, column) in columns.iter_mut().enumerate() {
                        column[rows.clone()].copy_from_slice(&product.column(j)[..rows.len()]);
                    }
                }
            },
        );
    }
}
