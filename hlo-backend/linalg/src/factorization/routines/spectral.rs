//! The Hermitian eigenproblem and the SVD: a reduction to real bands, their decomposition, and the
//! way back.

use std::iter::zip;

use super::householder::Reflectors;
use super::{Failure, banded, qr, reduction};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{normalize_to, scale};
use crate::factorization::view::Dense;

/// The largest element is brought near this, which leaves more room below it than one would.
const LEVEL: f64 = (1u64 << 32) as f64;

/// A column this short is far beneath the rounding of the rest, but its products are still normal.
fn floor<T: Scalar>() -> f64 {
    T::MIN_NORMAL / T::EPSILON.powi(2)
}

/// Writes `corner` over the top left of the identity.
fn embed<T: Scalar>(corner: &Dense<f64>, target: &mut Matrix<'_, T>) {
    target.set_identity();
    for j in 0..corner.columns {
        zip(target.column_mut(j), corner.column(j)).for_each(|(x, &real)| *x = T::of(real));
    }
}

/// Finds the eigenvalues in ascending order, and with `vectors` replaces `a` by those.
pub fn eigen<T: Scalar>(
    mut a: Matrix<'_, T>,
    lower: bool,
    values: &mut [f64],
    vectors: bool,
) -> Result<(), Failure> {
    let (n, mut memory) = (a.rows, vec![T::ZERO; a.data.len()]);
    let Some(last) = n.checked_sub(1) else { return Ok(()) };
    let mut half = Matrix::new(&mut memory, n, n);
    for j in 0..n {
        half[(j, j)] = T::of(a[(j, j)].re());
        (j + 1..n)
            .for_each(|i| half[(i, j)] = if lower { a[(i, j)] } else { a[(j, i)].conjugate() });
    }
    let factor = normalize_to(LEVEL, half.data).ok_or(Failure)?;
    let (mut beside, mut taus) = (vec![0.0; last], vec![T::ZERO; last]);
    reduction::tridiagonal(&mut half, true, [values, &mut beside], &mut taus, floor::<T>());
    if let Some(z) = banded::eigen(values, &mut beside, vectors)? {
        embed(&z, &mut a);
        Reflectors { columns: half.data, rows: n, top: 1, taus: &taus }.apply(&mut a, false);
    }
    scale(values, factor);
    Ok(())
}

/// Finds the singular values in descending order, and `U` and `Vᴴ` if there is room for them.
pub fn svd<T: Scalar>(
    a: Matrix<'_, T>,
    values: &mut [f64],
    vectors: Option<[Matrix<'_, T>; 2]>,
) -> Result<(), Failure> {
    if values.is_empty() {
        vectors.into_iter().flatten().for_each(|mut side| side.set_identity());
        return Ok(());
    }
    let factor = normalize_to(LEVEL, a.data).ok_or(Failure)?;
    let (is_wide, mut adjoint) = (a.rows < a.columns, Vec::new());
    let mut tall = if is_wide {
        adjoint.resize(a.data.len(), T::ZERO);
        let mut tall = Matrix::new(&mut adjoint, a.columns, a.rows);
        a.adjoint_into(&mut tall);
        tall
    } else {
        Matrix::new(a.data, a.rows, a.columns)
    };
    match vectors {
        None => svd_of_tall(&mut tall, values, None)?,
        Some([u, mut vh]) => {
            let mut memory = vec![T::ZERO; vh.data.len()];
            let mut v = Matrix::new(&mut memory, vh.columns, vh.rows);
            let u = &mut Matrix::new(u.data, u.rows, u.columns);
            svd_of_tall(&mut tall, values, Some(if is_wide { (&mut v, u) } else { (u, &mut v) }))?;
            v.adjoint_into(&mut vh);
        }
    }
    scale(values, factor);
    Ok(())
}

/// `U` and `V`.
type Sides<'s, 'a, T> = Option<(&'s mut Matrix<'a, T>, &'s mut Matrix<'a, T>)>;

/// Takes a much taller matrix to its triangular factor first, which is done in matrix products.
fn svd_of_tall<T: Scalar>(
    a: &mut Matrix<'_, T>,
    values: &mut [f64],
    sides: Sides<'_, '_, T>,
) -> Result<(), Failure> {
    let (m, n) = (a.rows, a.columns);
    if m < 2 * n {
        return svd_by_bands(a, values, sides);
    }
    let (mut taus, mut memory) = (vec![T::ZERO; n], vec![T::ZERO; n * n]);
    qr::factor(a, &mut taus, floor::<T>());
    let mut r = Matrix::new(&mut memory, n, n);
    (0..n).for_each(|j| r.column_mut(j)[..=j].copy_from_slice(&a.column(j)[..=j]));
    let Some((u, v)) = sides else { return svd_by_bands(&mut r, values, None) };
    let mut corner = vec![T::ZERO; n * n];
    let (mut corner, mut v) = (Matrix::new(&mut corner, n, n), Matrix::new(v.data, n, n));
    svd_by_bands(&mut r, values, Some((&mut corner, &mut v)))?;
    u.set_identity();
    (0..n).for_each(|j| u.column_mut(j)[..n].copy_from_slice(corner.column(j)));
    Reflectors { columns: a.data, rows: m, top: 0, taus: &taus }.apply(u, false);
    Ok(())
}

fn svd_by_bands<T: Scalar>(
    a: &mut Matrix<'_, T>,
    values: &mut [f64],
    sides: Sides<'_, '_, T>,
) -> Result<(), Failure> {
    let (n, kept) = (a.columns, if sides.is_some() { a.columns } else { 0 });
    let (mut above, mut right) = (vec![0.0; n - 1], vec![T::ZERO; n * kept]);
    let (mut left_taus, mut right_taus) = (vec![T::ZERO; n], vec![T::ZERO; n - 1]);
    reduction::bidiagonal(
        a,
        &mut Matrix::new(&mut right, n, kept),
        [values, &mut above],
        [&mut left_taus, &mut right_taus],
        floor::<T>(),
    );
    let corners = banded::svd(values, &mut above, sides.is_some())?;
    if let Some(((u, v), corners)) = sides.zip(corners) {
        embed(&corners[0], u);
        Reflectors { columns: a.data, rows: a.rows, top: 0, taus: &left_taus }.apply(u, false);
        embed(&corners[1], v);
        Reflectors { columns: &right, rows: n, top: 1, taus: &right_taus }.apply(v, false);
    }
    Ok(())
}
