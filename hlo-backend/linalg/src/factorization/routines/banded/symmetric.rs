//! The eigenproblem of a symmetric tridiagonal matrix, with `d` on its diagonal and `e` beside it.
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
use crate::factorization::vector::{norm, scale};
use crate::factorization::view::ViewMut;

/// The QR iteration, with Wilkinson's shift.
pub(super) fn iterate(
    d: &mut [f64],
    e: &mut [f64],
    mut q: ViewMut<'_, f64>,
) -> Result<(), Failure> {
    let mut sweeps = Sweeps::new(d.len());
    while sweeps.next((d, e), |d, e, start, is_upward| {
        if !split(d, e) {
            sweep(d, e, Swept::new(&mut q, start, d.len(), is_upward));
        }
    })? {}
    Ok(())
}

/// Clears each `e` that is lost beside its neighbours, and says whether there was one.
fn split(d: &[f64], e: &mut [f64]) -> bool {
    let mut has_split = false;
    for (e, d) in e.iter_mut().zip(d.windows(2)) {
        if *e * *e <= (0.5 * f64::EPSILON).powi(2) * (d[0] * d[1]).abs() + TINY * TINY {
            (*e, has_split) = (0.0, true);
        }
    }
    has_split
}

fn sweep(d: &mut [f64], e: &mut [f64], mut q: Swept<'_>) {
    let last = e.len();
    let (half, corner) = ((d[last - 1] - d[last]) / 2.0, e[last - 1]);
    let step = corner * (corner / (half + hypot(half, corner).copysign(half)));
    if last == 1 {
        // The shift is an eigenvalue, so that the other follows from the trace.
        q.turn(Rotation::clearing(corner, step).0, 0);
        (d[0], d[1], e[0]) = (d[0] + step, d[1] - step, 0.0);
        return;
    }
    let (mut lead, mut bulge) = (d[0] - (d[last] - step), e[0]);
    for k in 0..last {
        let (rotation @ Rotation { cos, sin }, length) = Rotation::clearing(lead, bulge);
        if k > 0 {
            e[k - 1] = length;
        }
        let mixed = sin * (d[k + 1] - d[k]) + 2.0 * cos * e[k];
        (d[k], d[k + 1], e[k]) = (d[k] + sin * mixed, d[k + 1] - sin * mixed, cos * mixed - e[k]);
        if k + 1 < last {
            (lead, (bulge, e[k + 1])) = (e[k], rotation.turn(0.0, e[k + 1]));
        }
        q.turn(rotation, k);
    }
}

pub(super) fn leaf<R: Scalar>(
    d: &mut [f64],
    e: &mut [f64],
    mut q: ViewMut<'_, R>,
) -> Result<(), Failure> {
    let mut vectors = Dense::identity(d.len());
    iterate(d, e, vectors.view_mut())?;
    round_into(&mut q, &vectors);
    Ok(())
}

/// Divide and conquer.
pub(super) fn divide<R: Scalar>(
    threads: Threads<'_>,
    d: &mut [f64],
    e: &mut [f64],
    mut q: ViewMut<'_, R>,
) -> Result<(), Failure> {
    let (n, seam) = (d.len(), d.len() / 2);
    if n <= LEAF {
        return leaf(d, e, q);
    }
    // The matrix is two blocks plus `z zᵀ`, where `z` is zero except on both sides of the seam.
    let link = e[seam - 1];
    d[seam - 1..=seam].iter_mut().for_each(|d| *d -= link.abs());
    let ((upper_d, lower_d), (upper_e, lower_e)) = (d.split_at_mut(seam), e.split_at_mut(seam));
    let [[upper, _], [_, lower]] = q.reborrow().split(seam).map(|it| it.split_rows(seam));
    let halves = [(upper_d, &mut upper_e[..seam - 1], upper), (lower_d, lower_e, lower)];
    for_halves(threads, n, halves, |threads, (d, e, q)| divide(threads, d, e, q))?;

    let mut link = [link];
    let unit = normalize(d, &mut link);
    let (root, sign) = (link[0].abs().sqrt(), link[0].signum());
    let mut z =
        Vec::from_iter((0..n).map(|j| root * (q[(seam - 1, j)].re() + sign * q[(seam, j)].re())));
    let kept = deflate(d, &mut z, &mut q);
    let [poles, z] = [&*d, &z].map(|all| Vec::from_iter(kept.iter().map(|&j| all[j])));
    let solution = Equation { poles: &poles, is_squared: false }.solve(threads, &z, R::EPSILON);
    kept.iter().zip(&solution.roots).for_each(|(&j, root)| d[j] = poles[root.pole] + root.offset);
    solution.combine(threads, q, seam, &kept, Side::Right);
    scale(d, unit);
    Ok(())
}

/// The columns that are not eigenvectors already, by ascending `d`. Of two whose values are nearly
/// equal, one is rotated to become one.
fn deflate<R: Scalar>(d: &mut [f64], z: &mut [f64], q: &mut ViewMut<'_, R>) -> Vec<usize> {
    let (mut kept, length) = (Vec::<usize>::new(), norm(z));
    for j in ascending(d) {
        if z[j].abs() * length <= DEFLATION {
            continue;
        }
        if let Some(&before) = kept.last() {
            let (rotation @ Rotation { cos, sin }, both) = Rotation::clearing(z[j], z[before]);
            let gap = d[j] - d[before];
            if (gap * cos * sin).abs() <= DEFLATION {
                rotation.turn_columns(q, j, before);
                (d[before], d[j], z[j]) =
                    (d[before] + sin * sin * gap, d[j] - sin * sin * gap, both);
                kept.pop();
            }
        }
        kept.push(j);
    }
    kept
}
