//! The routines, each on one column-major matrix.

mod balance;
mod banded;
mod bulge;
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
use crate::factorization::threads::Threads;

pub use triangular::System;

/// An iteration did not converge, or could not because an element is not finite.
struct Failure;

/// Runs `routine` on its arguments, which are as its signature lists them. A Cholesky factor
/// is the lower one, and a triangular solve is a [`System`] instead.
pub fn run<T: Scalar>(threads: Threads<'_>, routine: Routine, slots: &mut [Slot]) {
    let info = |slot: &mut Slot, code: usize| slot.fill(code as f64);
    match (routine, slots) {
        (Routine::Lu, [a, pivots, status]) => {
            info(status, lu::factor::<T>(threads, a.view_mut(), pivots.vector()));
        }
        (Routine::Cholesky { lower: true }, [a, status]) => {
            info(status, cholesky::factor::<T>(threads, a.view_mut()));
        }
        (Routine::CholeskyOrNan { lower: true }, [a]) => {
            cholesky::factor_or_nan::<T>(threads, a.view_mut());
        }
        (Routine::TridiagonalSolve, [below, diagonal, above, b, status]) => {
            let bands = [below, diagonal, above].map(Slot::vector);
            info(status, tridiagonal::solve::<T>(bands, &mut b.matrix()));
        }
        (Routine::PerturbedTridiagonalSolve, [b, below, diagonal, above]) => {
            let bands = [below, diagonal, above].map(Slot::vector);
            tridiagonal::solve_perturbed::<T>(bands, &mut b.matrix());
        }
        (Routine::Qr, [a, taus]) => qr::factor::<T>(threads, a.view_mut(), taus.vector(), 0.0),
        (Routine::PivotedQr, [a, columns, taus]) => {
            qr::factor_pivoted::<T>(&mut a.matrix(), columns.vector(), taus.vector());
        }
        (Routine::FormQ, [a, taus]) => qr::form::<T>(threads, a.view_mut(), taus.vector()),
        (Routine::ApplyQ { left, adjoint }, [c, a, taus]) => {
            qr::apply::<T>(
                threads,
                (a.view_mut().view(), taus.vector()),
                c.view_mut(),
                left,
                adjoint,
            );
        }
        (Routine::Hessenberg { low, high }, [a, taus, _]) => {
            reduction::hessenberg::<T>(a.view_mut(), low - 1..high, taus.vector());
        }
        (Routine::Tridiagonal { lower }, [a, diagonal, beside, taus, _]) => {
            let bands = [diagonal, beside].map(Slot::vector);
            reduction::tridiagonal_in_place::<T>(
                threads,
                &mut a.matrix(),
                lower,
                bands,
                taus.vector(),
            );
        }
        (Routine::HermitianEigen { lower, vectors }, [a, values, status]) => {
            let outcome =
                spectral::eigen::<T>(threads, a.view_mut(), lower, values.vector(), vectors);
            conclude(outcome, [a, values], status);
        }
        (Routine::Svd { vectors }, [a, values, u, vh, status]) => {
            let vectors = vectors.then(|| [u.view_mut(), vh.view_mut()]);
            let outcome = spectral::svd::<T>(threads, a.view_mut(), values.vector(), vectors);
            conclude(outcome, [values, u, vh], status);
        }
        _ => unreachable!("the slots are made from the routine's signature"),
    }
}

/// As [`run`], with the routines that exist only in double precision.
pub fn run_in_double<T: Double>(threads: Threads<'_>, routine: Routine, slots: &mut [Slot]) {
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
        (_, slots) => run::<T>(threads, routine, slots),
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
