//! Unitary similarities that clear a matrix below its first subdiagonal.

use std::ops::Range;

use super::householder::{generate, reflect, reflect_rows};
use crate::matrix::Matrix;
use crate::scalar::{Scalar, add_scaled, dot};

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
pub fn tridiagonal<T: Scalar>(
    a: &mut Matrix<'_, T>,
    lower: bool,
    [diagonal, beside]: [&mut [f64]; 2],
    taus: &mut [T],
) {
    // With rows and columns in reverse order, the upper triangle is the lower.
    if !lower {
        a.data.reverse();
    }
    let (mut v, mut w) = (Vec::new(), Vec::new());
    for k in 0..a.rows {
        diagonal[k] = a[(k, k)].re();
        a[(k, k)] = diagonal[k].into();
        if k < taus.len() {
            taus[k] = generate(&mut a.column_mut(k)[k + 1..]);
            v.clear();
            v.extend(&a.column(k)[k + 1..]);
            beside[k] = std::mem::replace(&mut v[0], T::ONE).re();
            reflect_both_sides(a, &v, taus[k], &mut w);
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
        add_scaled(column, -w[j].conjugate(), &v[j..]);
        add_scaled(column, -v[j].conjugate(), &w[j..]);
    }
}
