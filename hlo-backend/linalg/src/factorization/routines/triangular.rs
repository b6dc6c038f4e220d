//! Triangular solves.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place_with_conj, solve_unit_lower_triangular_in_place_with_conj,
};
use faer::{Conj, MatMut, MatRef, Par};

use crate::factorization::matrix::add_product;
use crate::factorization::scalar::Scalar;

/// Up to this size, plain substitution beats a blocked one.
const MAX_PLAIN: usize = 8;

/// The left side of `A x = b`.
pub struct System<'a, T> {
    pub matrix: MatRef<'a, T>,
    pub lower: bool,
    pub conjugate: bool,
    /// The diagonal is taken to be ones.
    pub unit: bool,
}

impl<T: Scalar> System<'_, T> {
    /// Turns `b` into `x`.
    pub fn solve(&self, b: MatMut<'_, T>) {
        let (a, mut b) = match self.lower {
            true => (self.matrix, b),
            false => (self.matrix.reverse_rows_and_cols(), b.reverse_rows_mut()),
        };
        let n = a.nrows();
        if n > MAX_PLAIN {
            let conj = if self.conjugate { Conj::Yes } else { Conj::No };
            // `faer` multiplies whole rows by reciprocals, which turns a zero pivot's infinities to NaN.
            if !self.unit && (0..n).any(|k| a[(k, k)].size() < T::MIN_NORMAL) {
                let (first, _, below, second) = a.split_at(n / 2, n / 2);
                let (mut top, mut bottom) = b.split_at_row_mut(n / 2);
                System { matrix: first, lower: true, ..*self }.solve(top.as_mut());
                add_product(bottom.as_mut(), -T::ONE, (below, conj), top.as_ref());
                return System { matrix: second, lower: true, ..*self }.solve(bottom);
            }
            return match self.unit {
                true => solve_unit_lower_triangular_in_place_with_conj(a, conj, b, Par::Seq),
                false => solve_lower_triangular_in_place_with_conj(a, conj, b, Par::Seq),
            };
        }
        let entry = |i, j| if self.conjugate { a[(i, j)].conjugate() } else { a[(i, j)] };
        for i in 0..a.nrows() {
            for column in 0..b.ncols() {
                let rest = (0..i).fold(b[(i, column)], |x, j| x - entry(i, j) * b[(j, column)]);
                b[(i, column)] = if self.unit { rest } else { rest.over(entry(i, i)) };
            }
        }
    }
}
