//! The Hermitian eigenproblem and the SVD.

use faer::diag::DiagMut;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self as singular, ComputeSvdVectors};
use faer::{ColMut, Par};

use super::Failure;
use crate::matrix::{Matrix, Scratch};
use crate::scalar::{Scalar, normalize};

/// Lets `find` fill in a diagonal, and stores that as real numbers, multiplied by `factor`.
fn real_diagonal<T: Scalar>(
    values: &mut [f64],
    factor: f64,
    find: impl FnOnce(DiagMut<'_, T>) -> bool,
) -> Result<(), Failure> {
    let mut found = vec![T::ZERO; values.len()];
    let has_converged =
        found.is_empty() || find(ColMut::from_slice_mut(&mut found).as_diagonal_mut());
    values.iter_mut().zip(found).for_each(|(value, found)| *value = found.re() * factor);
    if has_converged { Ok(()) } else { Err(Failure) }
}

/// Finds the eigenvalues in ascending order, and with `vectors` replaces `a` by those.
pub fn eigen<T: Scalar>(
    mut a: Matrix<'_, T>,
    lower: bool,
    values: &mut [f64],
    vectors: bool,
    scratch: &mut Scratch,
) -> Result<(), Failure> {
    let (n, mut memory) = (a.rows, vec![T::ZERO; a.data.len()]);
    let mut half = Matrix::new(&mut memory, n, n);
    for j in 0..n {
        half[(j, j)] = a[(j, j)].re().into();
        (j + 1..n)
            .for_each(|i| half[(i, j)] = if lower { a[(i, j)] } else { a[(j, i)].conjugate() });
    }
    let factor = normalize(half.data).ok_or(Failure)?;
    real_diagonal(values, factor, |values| {
        let wanted = if vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
        let stack = scratch
            .stack(|| evd::self_adjoint_evd_scratch::<T>(n, wanted, Par::Seq, Default::default()));
        let vectors = vectors.then(|| a.view_mut());
        evd::self_adjoint_evd(half.view(), values, vectors, Par::Seq, stack, Default::default())
            .is_ok()
    })
}

/// Finds the singular values in descending order, and `U` and `Vᴴ` if there is room for them.
pub fn svd<T: Scalar>(
    a: Matrix<'_, T>,
    values: &mut [f64],
    mut vectors: Option<[Matrix<'_, T>; 2]>,
    scratch: &mut Scratch,
) -> Result<(), Failure> {
    let factor = normalize(a.data).ok_or(Failure)?;
    let wanted = match &vectors {
        None => ComputeSvdVectors::No,
        Some([u, vh]) if u.columns == vh.rows => ComputeSvdVectors::Thin,
        Some(_) => ComputeSvdVectors::Full,
    };
    vectors.iter_mut().flatten().for_each(Matrix::set_identity);
    real_diagonal(values, factor, |values| {
        let (m, n, par) = (a.rows, a.columns, Par::Seq);
        let stack = scratch
            .stack(|| singular::svd_scratch::<T>(m, n, wanted, wanted, par, Default::default()));
        let Some([u, vh]) = &mut vectors else {
            return singular::svd(a.view(), values, None, None, par, stack, Default::default())
                .is_ok();
        };
        let mut memory = vec![T::ZERO; vh.data.len()];
        let mut v = Matrix::new(&mut memory, vh.columns, vh.rows);
        let sides = (Some(u.view_mut()), Some(v.view_mut()));
        let outcome =
            singular::svd(a.view(), values, sides.0, sides.1, par, stack, Default::default());
        v.adjoint_into(vh);
        outcome.is_ok()
    })
}
