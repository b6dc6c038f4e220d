//! Unitary reductions to Hessenberg, tridiagonal and bidiagonal form.

use std::ops::Range;

use super::householder::{generate, generate_above, reflect, reflect_rows};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{add_scaled, add_two_scaled, dot};

/// Reduces the rows and columns in `range`, outside which `a` is upper triangular already.
pub fn hessenberg<T: Scalar>(a: &mut Matrix<'_, T>, range: Range<usize>, taus: &mut [T]) {
    let mut work = vec![T::ZERO; range.end];
    for (k, slot) in taus.iter_mut().enumerate().take(range.end.saturating_sub(1)).skip(range.start)
    {
        let tau = generate(&mut a.column_mut(k)[k + 1..range.end]);
        let (done, mut rest) = a.split(k + 1);
        let v = &done.column(k)[k + 2..range.end];
        reflect_rows(v, tau, &mut rest, 0, &mut work);
        for j in 0..rest.columns {
            reflect(v, tau.conjugate(), &mut rest.column_mut(j)[k + 1..]);
        }
        *slot = tau;
    }
}

/// Reduces a Hermitian matrix, of which only one triangle is touched, to real bands.
/// What remains of a column counts as zero if it is shorter than `floor`.
pub fn tridiagonal<T: Scalar>(
    a: &mut Matrix<'_, T>,
    lower: bool,
    [diagonal, beside]: [&mut [f64]; 2],
    taus: &mut [T],
    floor: f64,
) {
    // With rows and columns in reverse order, the upper triangle is the lower.
    if !lower {
        a.data.reverse();
    }
    let (mut v, mut w) = (Vec::new(), Vec::new());
    for k in 0..a.rows {
        diagonal[k] = a[(k, k)].re();
        a[(k, k)] = T::of(diagonal[k]);
        if k < taus.len() {
            taus[k] = generate_above(floor, &mut a.column_mut(k)[k + 1..]);
            v.clear();
            v.extend(&a.column(k)[k + 1..]);
            beside[k] = std::mem::replace(&mut v[0], T::ONE).re();
            if taus[k] != T::ZERO {
                reflect_both_sides(a, &v, taus[k], &mut w);
            }
        }
    }
    if !lower {
        a.data.reverse();
        diagonal.reverse();
        beside.reverse();
        taus.reverse();
    }
}

/// Updates the lower triangle of the last `v.len()` rows and columns.
fn reflect_both_sides<T: Scalar>(a: &mut Matrix<'_, T>, v: &[T], tau: T, w: &mut Vec<T>) {
    let first = a.rows - v.len();
    w.clear();
    w.resize(v.len(), T::ZERO);
    for j in 0..v.len() {
        let (diagonal, below) = a.column(first + j)[first + j..].split_at(1);
        w[j] += tau * (v[j].times(diagonal[0].re()) + dot(below, &v[j + 1..]));
        add_scaled(&mut w[j + 1..], tau * v[j], below);
    }
    let overlap = (tau * dot(w, v)).times(-0.5);
    add_scaled(w, overlap, v);
    for j in 0..v.len() {
        let column = &mut a.column_mut(first + j)[first + j..];
        add_two_scaled(column, (-w[j].conjugate(), &v[j..]), (-v[j].conjugate(), &w[j..]));
    }
}

/// Reduces a matrix that is not wide to the real upper bands of `Qᴴ A P`.
///
/// The reflectors of `Q` replace its columns. Those of `P`, which start in the second row, go to
/// the columns of `right` unless that has none.
pub fn bidiagonal<T: Scalar>(
    a: &mut Matrix<'_, T>,
    right: &mut Matrix<'_, T>,
    [diagonal, above]: [&mut [f64]; 2],
    [left_taus, right_taus]: [&mut [T]; 2],
    floor: f64,
) {
    // A reflection from the right adds `image` times `weights` to the columns. That waits for the
    // next one from the left, which saves a pass over the matrix.
    let (mut image, mut weights) = (Vec::new(), Vec::<T>::new());
    for k in 0..a.columns {
        let (mut done, mut rest) = a.split(k + 1);
        let column = &mut done.column_mut(k)[k..];
        weights.first().inspect(|&&weight| add_scaled(column, weight, &image));
        left_taus[k] = generate_above(floor, column);
        diagonal[k] = column[0].re();
        for j in 0..rest.columns {
            let other = &mut rest.column_mut(j)[k..];
            weights.get(j + 1).inspect(|&&weight| add_scaled(other, weight, &image));
            reflect(&column[1..], left_taus[k].conjugate(), other);
        }
        if rest.columns == 0 {
            return;
        }
        weights.clear();
        weights.extend((0..rest.columns).map(|j| rest[(k, j)].conjugate()));
        let tau = generate_above(floor, &mut weights);
        (right_taus[k], above[k]) = (tau, std::mem::replace(&mut weights[0], T::ONE).re());
        if right.columns > 0 {
            right.column_mut(k)[k + 1..].copy_from_slice(&weights);
        }
        if tau == T::ZERO {
            weights.clear();
        }
        image.clear();
        image.resize(rest.rows - k - 1, T::ZERO);
        for (j, weight) in weights.iter_mut().enumerate() {
            add_scaled(&mut image, *weight, &rest.column(j)[k + 1..]);
            *weight = -(tau * weight.conjugate());
        }
    }
}
