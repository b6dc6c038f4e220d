//! The eigenproblem of a diagonal matrix plus `z zᵀ`, whose values `x` solve the secular equation
//! `1 + Σ z[j]² / (pole[j] - x) = 0`.

use std::iter::zip;

use crate::factorization::product::product;
use crate::factorization::vector::{norm, scale, vectorized};
use crate::factorization::view::{Dense, ViewMut};

/// After so many steps of interpolation, every other step is a bisection.
const PATIENCE: usize = 10;
/// Deflation has left no root as near to a pole as this.
const NEAREST: f64 = 1e-100;

/// A root, as its offset from the nearest pole. Only so are its distances from all poles accurate.
#[derive(Clone, Copy)]
pub struct Root {
    pub pole: usize,
    pub offset: f64,
}

/// The roots, and their eigenvectors, which are not normalised.
///
/// The poles ascend strictly, and `gap(a, b)` is pole `a` less pole `b`. No `z` is zero.
pub fn solve(z: &[f64], gap: impl Fn(usize, usize) -> f64) -> (Vec<Root>, Dense<f64>) {
    let (n, weights) = (z.len(), Vec::from_iter(z.iter().map(|z| z * z)));
    let mut vectors = Dense::zeros(n, n);
    // The roots as found are exact for a nearby `z`. Vectors made from that one are orthogonal.
    let mut squares = vec![1.0; n];
    let roots = Vec::from_iter((0..n).map(|i| {
        let distances = vectors.column_mut(i);
        let root = find_root(i, &weights, &gap, distances);
        for (j, (square, distance)) in zip(&mut squares, distances).enumerate() {
            *distance -= root.offset;
            *square *= if j == i { *distance } else { *distance / gap(j, i) };
        }
        root
    }));
    let nearby = Vec::from_iter(zip(squares, z).map(|(it, &z)| it.abs().sqrt().copysign(z)));
    for i in 0..n {
        zip(vectors.column_mut(i), &nearby).for_each(|(x, z)| *x = z / *x);
    }
    (roots, vectors)
}

/// The root just above pole `i`. Leaves in `poles` their offsets from the one that is nearest to it.
fn find_root(
    i: usize,
    weights: &[f64],
    gap: &impl Fn(usize, usize) -> f64,
    poles: &mut [f64],
) -> Root {
    let centre = |poles: &mut [f64], origin| {
        poles.iter_mut().enumerate().for_each(|(j, pole)| *pole = gap(j, origin));
    };
    let sums = |poles: &[f64], x| {
        [terms(&weights[..=i], &poles[..=i], x), terms(&weights[i + 1..], &poles[i + 1..], x)]
    };
    centre(poles, i);
    let width = poles.get(i + 1).copied();
    let mut distance = width.map_or_else(|| weights.iter().sum(), |width| width / 2.0);
    let mut sides = sums(poles, distance);
    // From the upper pole the equation is seen in a mirror.
    let is_upper = width.is_some() && 1.0 + sides[0].0 + sides[1].0 < 0.0;
    let (pole, sign) = if is_upper { (i + 1, -1.0) } else { (i, 1.0) };
    if is_upper {
        centre(poles, pole);
    }
    let (mut low, mut high) = (NEAREST, distance);
    for step in 0.. {
        let [(below, below_slope), (above, above_slope)] = sides;
        let value = sign * (1.0 + below + above);
        *(if value < 0.0 { &mut low } else { &mut high }) = distance;
        let middle = f64::from_bits(low.to_bits().midpoint(high.to_bits()));
        if value.abs() <= 2.0 * f64::EPSILON * (1.0 - below + above) || middle <= low {
            break;
        }
        let slopes = if is_upper { [above_slope, below_slope] } else { [below_slope, above_slope] };
        let guess = interpolate(distance, width, value, slopes);
        let is_trusted = low < guess && guess < high && (step < PATIENCE || step % 2 == 0);
        distance = if is_trusted { guess } else { middle };
        sides = sums(poles, sign * distance);
    }
    Root { pole, offset: sign * distance }
}

/// The root of a model with one pole at zero and one at `width`. Each stands for all the poles on
/// its side, with their slope at `x`, where the model has the given `value`.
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

/// The sum of `weight / (pole - x)`, and its slope.
fn terms(weights: &[f64], poles: &[f64], x: f64) -> (f64, f64) {
    const LANES: usize = 4;
    vectorized(
        weights.len(),
        #[inline(always)]
        move || {
            let (mut sums, mut slopes) = ([0.0; LANES], [0.0; LANES]);
            let (weights, poles) = (weights.as_chunks::<LANES>(), poles.as_chunks::<LANES>());
            let mut add = |lane: usize, weight: f64, pole: f64| {
                let reciprocal = (pole - x).recip();
                sums[lane] += weight * reciprocal;
                slopes[lane] += weight * reciprocal * reciprocal;
            };
            for (weights, poles) in zip(weights.0, poles.0) {
                (0..LANES).for_each(|lane| add(lane, weights[lane], poles[lane]));
            }
            zip(weights.1, poles.1).for_each(|(&weight, &pole)| add(0, weight, pole));
            (sums.iter().sum(), slopes.iter().sum())
        },
    )
}

/// Replaces the `kept` columns of `basis` by their combinations in `vectors`, normalised.
///
/// Most of those columns are zero either above row `seam` or from it on, which halves the work.
pub fn combine(mut basis: ViewMut<'_, f64>, seam: usize, kept: &[usize], vectors: &mut Dense<f64>) {
    for vector in 0..kept.len() {
        let vector = vectors.column_mut(vector);
        scale(vector, norm(vector).recip());
    }
    for rows in [0..seam, seam..basis.rows] {
        let mut half = basis.part(rows, ..);
        let is_used = |&k: &usize| half.column_mut(kept[k]).iter().any(|&x| x != 0.0);
        let used = Vec::from_iter((0..kept.len()).filter(is_used));
        let lhs = Dense::from_fn(half.rows, used.len(), |i, k| half[(i, kept[used[k]])]);
        let rhs = Dense::from_fn(used.len(), kept.len(), |k, j| vectors[(used[k], j)]);
        let product = product(lhs.view(), rhs.view());
        for (j, &column) in kept.iter().enumerate() {
            half.column_mut(column).copy_from_slice(product.column(j));
        }
    }
}
