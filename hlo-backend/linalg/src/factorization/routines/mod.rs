//! The routines, each on one column-major matrix.

mod balance;
mod banded;
mod cholesky;
mod eigenvectors;
mod householder;
mod lu;
mod qr;
mod reduction;
mod schur;
mod spectral;
mod triangular;
mod tridiagonal;

use crate::Routine;
use crate::factorization::scalar::{Double, Scalar};
use crate::factorization::slot::Slot;

pub use triangular::SYSTEMS;

/// An iteration did not converge, or could not because an element is not finite.
struct Failure;

/// Runs `routine` on its arguments, which are as its signature lists them.
pub fn run<T: Scalar>(routine: Routine, slots: &mut [Slot]) {
    let info = |slot: &mut Slot, code: usize| slot.fill(code as f64);
    match (routine, slots) {
        (Routine::Lu, [a, pivots, status]) => {
            info(status, lu::factor::<T>(&mut a.matrix(), pivots.vector()));
        }
        (Routine::Cholesky { lower }, [a, status]) => {
            info(status, cholesky::factor::<T>(&mut a.matrix(), lower));
        }
        (Routine::CholeskyOrNan { lower }, [a]) => {
            cholesky::factor_or_nan::<T>(&mut a.matrix(), lower);
        }
        (Routine::TriangularSolve { left, lower, transpose, conjugate, unit }, [b, a]) => {
            let (a, mut b) = (a.matrix::<T>(), b.matrix());
            // A solve from the right is one from the left with everything transposed.
            let flip = transpose == left;
            let a = if flip { a.view().transposed() } else { a.view() };
            let matrix = if conjugate { a.conjugated() } else { a };
            let system = triangular::System { matrix, lower: lower != flip, unit };
            if left { system.solve_columns(b.view_mut()) } else { system.solve_rows(b.view_mut()) }
        }
        (Routine::TridiagonalSolve, [below, diagonal, above, b, status]) => {
            let bands = [below, diagonal, above].map(Slot::vector);
            info(status, tridiagonal::solve::<T>(bands, &mut b.matrix()));
        }
        (Routine::PerturbedTridiagonalSolve, [b, below, diagonal, above]) => {
            let bands = [below, diagonal, above].map(Slot::vector);
            tridiagonal::solve_perturbed::<T>(bands, &mut b.matrix());
        }
        (Routine::Qr, [a, taus]) => qr::factor::<T>(&mut a.matrix(), taus.vector(), 0.0),
        (Routine::PivotedQr, [a, columns, taus]) => {
            qr::factor_pivoted::<T>(&mut a.matrix(), columns.vector(), taus.vector());
        }
        (Routine::FormQ, [a, taus]) => qr::form::<T>(&mut a.matrix(), taus.vector()),
        (Routine::ApplyQ { left, adjoint }, [c, a, taus]) => {
            qr::apply::<T>(&a.matrix(), taus.vector(), &mut c.matrix(), left, adjoint);
        }
        (Routine::Hessenberg { low, high }, [a, taus, _]) => {
            reduction::hessenberg::<T>(&mut a.matrix(), low - 1..high, taus.vector());
        }
        (Routine::Tridiagonal { lower }, [a, diagonal, beside, taus, _]) => {
            let bands = [diagonal, beside].map(Slot::vector);
            reduction::tridiagonal::<T>(&mut a.matrix(), lower, bands, taus.vector(), 0.0);
        }
        (Routine::HermitianEigen { lower, vectors }, [a, values, status]) => {
            let outcome = spectral::eigen::<T>(a.matrix(), lower, values.vector(), vectors);
            conclude(outcome, [a, values], status);
        }
        (Routine::Svd { vectors }, [a, values, u, vh, status]) => {
            let vectors = vectors.then(|| [u.matrix(), vh.matrix()]);
            let outcome = spectral::svd::<T>(a.matrix(), values.vector(), vectors);
            conclude(outcome, [values, u, vh], status);
        }
        _ => unreachable!("the slots are made from the routine's signature"),
    }
}

/// As [`run`], with the routines that exist only in double precision.
pub fn run_in_double<T: Double>(routine: Routine, slots: &mut [Slot]) {
    match (routine, slots) {
        (Routine::Schur { vectors }, [a, z, values @ .., _, status]) => {
            let outcome = schur::decompose::<T>(&mut a.matrix(), vectors.then(|| z.matrix()));
            store_eigenvalues(&schur::eigenvalues(&a.matrix::<T>()), values);
            conclude(outcome, [a, z].into_iter().chain(values), status);
        }
        (Routine::Eigen { left, right }, [values @ .., of_left, of_right, status, a]) => {
            let vectors = [left.then(|| of_left.matrix()), right.then(|| of_right.matrix())];
            let outcome = eigenvectors::decompose::<T>(&mut a.matrix(), vectors);
            let outcome = outcome.map(|found| store_eigenvalues(&found, values));
            conclude(outcome, [of_left, of_right].into_iter().chain(values), status);
        }
        (_, slots) => run::<T>(routine, slots),
    }
}

/// Stores complex numbers whole, or as their real and their imaginary parts.
fn store_eigenvalues(values: &[num_complex::Complex64], slots: &mut [Slot]) {
    if let [re, im] = slots {
        for (k, value) in values.iter().enumerate() {
            (re.vector()[k], im.vector()[k]) = (value.re, value.im);
        }
    } else {
        slots[0].vector().copy_from_slice(values);
    }
}

fn conclude<'s>(
    outcome: Result<(), Failure>,
    results: impl IntoIterator<Item = &'s mut Slot>,
    info: &mut Slot,
) {
    if outcome.is_err() {
        results.into_iter().for_each(|result| result.fill(f64::NAN));
        info.fill(1.0);
    }
}
