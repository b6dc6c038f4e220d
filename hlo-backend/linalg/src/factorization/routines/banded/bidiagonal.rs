//! The SVD of an upper bidiagonal matrix, with `d` on its diagonal and `e` above it.
//!
//! The values replace `d`, in no order. The vectors start as the identity.

use super::rotation::Rotation;
use super::secular::{Equation, Side};
use super::{
    DEFLATION, Failure, LEAF, Sweeps, Swept, TINY, ascending, for_halves, normalize, round_into,
};
use crate::factorization::dense::Dense;
use crate::factorization::scalar::{Scalar, hypot};
use crate::factorization::threads::Threads;
use crate::factorization::vector::scale;
use crate::factorization::view::ViewMut;

/// Demmel and Kahan's QR iteration, which finds even the small values to full precision.
pub(super) fn iterate(
    d: &mut [f64],
    e: &mut [f64],
    mut u: ViewMut<'_, f64>,
    mut v: ViewMut<'_, f64>,
) -> Result<(), Failure> {
    let mut sweeps = Sweeps::new(d.len());
    while sweeps.next((d, e), |d, e, start, is_upward| {
        let Some(least) = least_or_split(d, e) else { return };
        let (u, v) = (
            Swept::new(&mut u, start, d.len(), is_upward),
            Swept::new(&mut v, start, d.len(), is_upward),
        );
        // Reversed, the bands are those of the transpose.
        let sides = if is_upward { [v, u] } else { [u, v] };
        let most = d.iter().chain(&*e).fold(0.0, |most, x| x.abs().max(most));
        // A shift leaves errors in proportion to the largest value.
        if least * 100.0 * d.len() as f64 > most {
            sweep(d, e, sides);
        } else {
            sweep_without_shift(d, e, sides);
        }
    })? {}
    (0..d.len()).for_each(|k| make_positive(d, k, &mut v));
    Ok(())
}

fn make_positive<R: Scalar>(d: &mut [f64], k: usize, v: &mut ViewMut<'_, R>) {
    if d[k] < 0.0 {
        v.column_mut(k).iter_mut().for_each(|x| *x = -*x);
    }
    d[k] = d[k].abs();
}

/// An estimate of the least singular value; or `None`, after clearing an `e` that changes no value.
fn least_or_split(d: &[f64], e: &mut [f64]) -> Option<f64> {
    let is_lost = |e: f64, beside: f64| e.abs() <= (DEFLATION * beside).max(TINY);
    let last = e.len() - 1;
    if is_lost(e[last], d[last + 1].abs()) {
        e[last] = 0.0;
        return None;
    }
    let (mut bound, mut least) = (d[0].abs(), d[0].abs());
    for (e, next) in e.iter_mut().zip(&d[1..]) {
        if is_lost(*e, bound) {
            *e = 0.0;
            return None;
        }
        bound = next.abs() * (bound / (bound + e.abs()));
        least = least.min(bound);
    }
    Some(least)
}

/// The shift is the lesser singular value of the last two rows.
fn sweep(d: &mut [f64], e: &mut [f64], [mut u, mut v]: [Swept<'_>; 2]) {
    let last = e.len();
    let (a, b, corner) = (d[last - 1].abs(), d[last].abs(), e[last - 1]);
    let shift = a * (2.0 * b / (hypot(a + b, corner) + hypot(a - b, corner)));
    let (mut lead, mut bulge) = ((d[0].abs() - shift) * (d[0].signum() + shift / d[0]), e[0]);
    for k in 0..last {
        let (right, length) = Rotation::clearing(lead, bulge);
        if k > 0 {
            e[k - 1] = length;
        }
        (lead, e[k]) = right.turn(d[k], e[k]);
        (bulge, d[k + 1]) = right.turn(0.0, d[k + 1]);
        let left;
        (left, d[k]) = Rotation::clearing(lead, bulge);
        (e[k], d[k + 1]) = left.turn(e[k], d[k + 1]);
        if k + 1 < last {
            (lead, (bulge, e[k + 1])) = (e[k], left.turn(0.0, e[k + 1]));
        }
        u.turn(left, k);
        v.turn(right, k);
    }
}

/// This subtracts nothing, so that each element keeps its relative accuracy.
fn sweep_without_shift(d: &mut [f64], e: &mut [f64], [mut u, mut v]: [Swept<'_>; 2]) {
    let [mut left, mut right] = [Rotation { cos: 1.0, sin: 0.0 }; 2];
    let last = e.len();
    for k in 0..last {
        let length;
        (right, length) = Rotation::clearing(d[k] * right.cos, e[k]);
        if k > 0 {
            e[k - 1] = left.sin * length;
        }
        (left, d[k]) = Rotation::clearing(left.cos * length, d[k + 1] * right.sin);
        u.turn(left, k);
        v.turn(right, k);
    }
    (e[last - 1], d[last]) = left.turn(0.0, d[last] * right.cos);
}

/// If `e` is as long as `d`, the matrix has one more column than rows, and the last column of `v`
/// becomes its null vector.
pub(super) fn leaf<R: Scalar>(
    d: &mut [f64],
    e: &mut [f64],
    mut sides: [ViewMut<'_, R>; 2],
) -> Result<(), Failure> {
    let (n, mut u, mut v) = (d.len(), Dense::identity(d.len()), Dense::identity(e.len() + 1));
    if e.len() == n {
        clear_last_column(d, e, &mut v.view_mut());
    }
    iterate(d, &mut e[..n - 1], u.view_mut(), v.view_mut())?;
    sides.iter_mut().zip([u, v]).for_each(|(side, vectors)| round_into(side, &vectors));
    Ok(())
}

/// Divide and conquer, for the same matrices.
pub(super) fn divide<R: Scalar>(
    threads: Threads<'_>,
    d: &mut [f64],
    e: &mut [f64],
    [mut u, mut v]: [ViewMut<'_, R>; 2],
) -> Result<(), Failure> {
    let (n, seam) = (d.len(), d.len() / 2);
    if n <= LEAF {
        return leaf(d, e, [u, v]);
    }
    // Row `seam` links two blocks. With their vectors the matrix is diagonal, but for `z` in that row.
    let after = seam + 1;
    let ((upper_d, lower_d), (upper_e, lower_e)) = (d.split_at_mut(after), e.split_at_mut(after));
    let [[mut upper_u, _], [_, lower_u]] = u.reborrow().split(after).map(|it| it.split_rows(after));
    let [[mut upper_v, _], [_, lower_v]] = v.reborrow().split(after).map(|it| it.split_rows(after));
    let upper = (
        &mut upper_d[..seam],
        &mut upper_e[..seam],
        [upper_u.part(..seam, ..seam), upper_v.reborrow()],
    );
    let halves = [upper, (lower_d, lower_e, [lower_u, lower_v])];
    for_halves(threads, n, halves, |threads, (d, e, sides)| divide(threads, d, e, sides))?;
    let (own, next) = (std::mem::take(&mut d[seam]), e[seam]);
    let mut z = Vec::from_iter(
        (0..v.columns()).map(|j| own * v[(seam, j)].re() + next * v[(after, j)].re()),
    );
    if let Some(&extra) = z.get(n) {
        let rotation;
        (rotation, z[seam]) = Rotation::clearing(z[seam], extra);
        rotation.turn_columns(&mut v, seam, n);
    }

    let unit = normalize(d, &mut z[..n]);
    let kept = deflate(d, &mut z, seam, [u.reborrow(), v.reborrow()]);
    if kept.len() == 1 {
        d[seam] = z[seam];
        make_positive(d, seam, &mut v);
    } else {
        z[seam] = z[seam].abs().max(DEFLATION).copysign(z[seam]);
        let [poles, z] = [&*d, &z].map(|all| Vec::from_iter(kept.iter().map(|&j| all[j])));
        let solution = Equation { poles: &poles, is_squared: true }.solve(threads, &z, R::EPSILON);
        for (&j, root) in kept.iter().zip(&solution.roots) {
            d[j] = (poles[root.pole].powi(2) + root.offset).sqrt();
        }
        solution.combine(threads, u, after, &kept, Side::Left);
        solution.combine(threads, v, after, &kept, Side::Right);
    }
    scale(d, unit);
    Ok(())
}

/// Chases the one element of the extra column up and out of the matrix.
fn clear_last_column(d: &mut [f64], e: &mut [f64], v: &mut ViewMut<'_, f64>) {
    let mut bulge = e[d.len() - 1];
    for k in (0..d.len()).rev() {
        let rotation;
        (rotation, d[k]) = Rotation::clearing(d[k], bulge);
        if k > 0 {
            (e[k - 1], bulge) = rotation.turn(e[k - 1], 0.0);
        }
        rotation.turn_columns(v, k, d.len());
    }
}

/// `seam`, and then the columns that are not singular vectors already, by ascending `d`. Of two
/// whose values are nearly equal, one is rotated to become one.
fn deflate<R: Scalar>(
    d: &mut [f64],
    z: &mut [f64],
    seam: usize,
    mut sides: [ViewMut<'_, R>; 2],
) -> Vec<usize> {
    let mut kept = vec![seam];
    for j in ascending(d) {
        if j == seam || z[j].abs() <= DEFLATION {
            continue;
        }
        let before = kept[kept.len() - 1];
        if before != seam && d[j] - d[before] <= DEFLATION {
            let rotation;
            (rotation, z[j]) = Rotation::clearing(z[j], z[before]);
            sides.iter_mut().for_each(|side| rotation.turn_columns(side, j, before));
            kept.pop();
        }
        kept.push(j);
    }
    // The pole of the seam is zero, and the next must differ from it.
    kept.get(1).inspect(|&&least| d[least] = d[least].max(DEFLATION / 2.0));
    kept
}
