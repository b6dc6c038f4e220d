//! Eigenvalues and eigenvectors of a general matrix, from its Schur form.

use num_complex::Complex64;

use super::Failure;
use super::balance::Balance;
use super::schur::{self, Form};
use crate::factorization::kernels::{Update, copy, multiply};
use crate::factorization::matrix::Matrix;
use crate::factorization::scalar::{Double, Scalar};
use crate::factorization::vector::{add_scaled, divide, largest, norm, normalize, scale};

/// Returns the eigenvalues, and writes the left and the right eigenvectors where they are wanted.
/// Those end with unit length and a real largest element.
pub fn decompose<T: Double>(
    a: &mut Matrix<'_, T>,
    sides: [Option<Matrix<'_, Complex64>>; 2],
) -> Result<Vec<Complex64>, Failure> {
    let (n, has_vectors) = (a.rows, sides.iter().any(Option::is_some));
    let before = normalize(a.data).ok_or(Failure)?;
    let mut balance = Balance::permute(a);
    balance.equalize(a);
    let after = normalize(a.data).ok_or(Failure)?;
    let mut z = vec![T::ZERO; if has_vectors { n * n } else { 0 }];
    let basis = has_vectors.then(|| Matrix::new(&mut z, n, n));
    Form { t: Matrix::new(a.data, n, n), z: basis }.triangularize(has_vectors)?;
    let mut values = schur::eigenvalues(a);
    if has_vectors {
        let is_real = size_of::<T>() == size_of::<f64>();
        let [mut t, mut z] =
            [&*a.data, &z].map(|all| Vec::from_iter(all.iter().map(|x| x.widen())));
        find_vectors(&mut t, &mut z, &balance, is_real.then_some(&values), sides);
    }
    scale(&mut values, after);
    scale(&mut values, before);
    Ok(values)
}

/// `pairs` has the eigenvalues if the matrix is real, so that its vectors are real or conjugate.
fn find_vectors(
    t: &mut [Complex64],
    z: &mut [Complex64],
    balance: &Balance,
    pairs: Option<&Vec<Complex64>>,
    sides: [Option<Matrix<'_, Complex64>>; 2],
) {
    let n = t.len().isqrt();
    let mut form = Form { t: Matrix::new(t, n, n), z: Some(Matrix::new(z, n, n)) };
    (1..n).for_each(|k| form.standardize(k - 1));
    let (t, z) = (form.t, Matrix::new(z, n, n));
    for (left, vectors) in [true, false].into_iter().zip(sides) {
        let Some(mut vectors) = vectors else { continue };
        let mut x = if left { of_adjoint(&t) } else { of_triangle(&t) };
        let x = Matrix::new(&mut x, n, n);
        multiply(vectors.view_mut(), Update::Replace, z.view(), x.view());
        balance.restore(&mut vectors, left);
        for k in 0..n {
            let (earlier, mut rest) = vectors.split(k);
            let vector = rest.column_mut(0);
            match pairs.map(|values| values[k].im) {
                Some(0.0) => {
                    vector.iter_mut().for_each(|x| x.im = 0.0);
                    divide(vector, norm(vector).into());
                }
                Some(..0.0) => {
                    vector.iter_mut().zip(earlier.column(k - 1)).for_each(|(x, it)| *x = it.conj());
                }
                im => {
                    if im.is_some() && t[(k, k)].im < 0.0 {
                        vector.iter_mut().for_each(|x| *x = x.conj());
                    }
                    let top = largest(vector.iter().map(|x| x.norm()));
                    divide(vector, vector[top] * (norm(vector) / vector[top].norm()));
                    vector[top].im = 0.0;
                }
            }
        }
    }
}

/// The right eigenvectors of an upper triangular matrix, by back substitution.
fn of_triangle(t: &Matrix<'_, Complex64>) -> Vec<Complex64> {
    // An element up to `HUGE` can be divided by a gap down to `1 / HUGE`.
    const HUGE: f64 = 1e120;
    let mut vectors = vec![Scalar::ZERO; t.data.len()];
    for k in 0..t.rows {
        let (x, value) = (&mut vectors[k * t.rows..][..=k], t[(k, k)]);
        let least = (f64::EPSILON * value.size()).max(HUGE.recip());
        x[k] = Complex64::ONE;
        for j in (0..=k).rev() {
            if j < k {
                let gap = t[(j, j)] - value;
                x[j] = x[j].over(if gap.size() < least { least.into() } else { gap });
            }
            if x[j].size() > HUGE {
                scale(x, x[j].size().recip());
            }
            let weight = -x[j];
            add_scaled(&mut x[..j], weight, t.column(j));
        }
    }
    vectors
}

/// The left eigenvectors. With rows and columns in reverse order the adjoint is upper triangular.
fn of_adjoint(t: &Matrix<'_, Complex64>) -> Vec<Complex64> {
    let mut memory = vec![Scalar::ZERO; t.data.len()];
    let mut turned = Matrix::new(&mut memory, t.rows, t.rows);
    copy(turned.view_mut(), t.view().adjoint());
    turned.data.reverse();
    let mut vectors = of_triangle(&turned);
    vectors.reverse();
    vectors
}
