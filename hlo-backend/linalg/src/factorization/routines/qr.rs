//! QR factorisations, and products with their `Q`.

use super::householder::{BLOCK, Reflectors, generate_above, reflect};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{largest, norm};

/// Clears column `k` below the diagonal, reflects the following columns before `end` alike, and
/// returns `tau`.
fn step<T: Scalar>(a: &mut Matrix<'_, T>, k: usize, end: usize, floor: f64) -> T {
    let tau = generate_above(floor, &mut a.column_mut(k)[k..]);
    let (done, mut rest) = a.split(k + 1);
    for j in 0..end - k - 1 {
        reflect(&done.column(k)[k + 1..], tau.conjugate(), &mut rest.column_mut(j)[k..]);
    }
    tau
}

/// What remains of a column counts as zero if it is shorter than `floor`.
pub fn factor<T: Scalar>(a: &mut Matrix<'_, T>, taus: &mut [T], floor: f64) {
    let rows = a.rows;
    for (top, taus) in (0..).step_by(BLOCK).zip(taus.chunks_mut(BLOCK)) {
        let end = top + taus.len();
        (top..end).for_each(|k| taus[k - top] = step(a, k, end, floor));
        let (done, mut rest) = a.split(end);
        Reflectors { columns: &done.data[top * rows..], rows, top, taus }.apply(&mut rest, true);
    }
}

/// Takes first the columns whose entries in `order` are not zero, and then always the longest.
/// Leaves in `order` where each column came from, counted from one.
pub fn factor_pivoted<T: Scalar>(a: &mut Matrix<'_, T>, order: &mut [f64], taus: &mut [T]) {
    let mut fixed = 0;
    for j in 0..a.columns {
        if std::mem::replace(&mut order[j], (j + 1) as f64) != 0.0 {
            a.swap_columns(fixed, j);
            order.swap(fixed, j);
            fixed += 1;
        }
    }
    for (k, tau) in taus.iter_mut().enumerate() {
        if k >= fixed {
            let longest = k + largest((k..a.columns).map(|j| norm(&a.column(j)[k..])));
            a.swap_columns(k, longest);
            order.swap(k, longest);
        }
        *tau = step(a, k, a.columns, 0.0);
    }
}

/// Replaces the reflectors by the first columns of `Q`.
pub fn form<T: Scalar>(a: &mut Matrix<'_, T>, taus: &[T]) {
    let columns = a.data[..taus.len() * a.rows].to_vec();
    Reflectors { columns: &columns, rows: a.rows, top: 0, taus }.form(a);
}

pub fn apply<T: Scalar>(
    a: &Matrix<'_, T>,
    taus: &[T],
    c: &mut Matrix<'_, T>,
    left: bool,
    adjoint: bool,
) {
    let q = Reflectors { columns: a.data, rows: a.rows, top: 0, taus };
    if left {
        return q.apply(c, adjoint);
    }
    let mut memory = vec![T::ZERO; c.data.len()];
    let mut turned = Matrix::new(&mut memory, c.columns, c.rows);
    c.adjoint_into(&mut turned);
    q.apply(&mut turned, !adjoint);
    turned.adjoint_into(c);
}
