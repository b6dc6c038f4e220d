//! Triangular solves, by halving the matrix.

use crate::factorization::product::add_product;
use crate::factorization::scalar::Scalar;
use crate::factorization::vector::{add_fused, divide_by_reciprocal};
use crate::factorization::view::{View, ViewMut, pieces};

/// Up to this size, plain substitution beats a blocked one.
const MAX_PLAIN: usize = 8;
/// So many systems are solved together, which keeps a few unknowns of each in the L1 cache.
pub const SYSTEMS: usize = 256;
/// Fewer systems than this do not fill a vector.
const FEW_SYSTEMS: usize = 4;

/// The left side of `A x = b`.
#[derive(Clone, Copy)]
pub struct System<'a, T> {
    pub matrix: View<'a, T>,
    pub lower: bool,
    /// The diagonal is taken to be ones.
    pub unit: bool,
}

impl<T: Scalar> System<'_, T> {
    /// Turns each column of `b` into its `x`.
    pub fn solve_columns(self, mut b: ViewMut<'_, T>) {
        if self.matrix.rows <= MAX_PLAIN {
            return self.substitute(b.columns, b, |system, unknown| (unknown, system));
        }
        for systems in pieces(b.columns, SYSTEMS) {
            let mut columns = b.part(.., systems);
            let mut rows = columns.view().transposed().to_dense();
            self.halve(rows.view_mut());
            columns.copy_from(rows.view().transposed());
        }
    }

    /// Turns each row of `b` into its `x`.
    pub fn solve_rows(self, mut b: ViewMut<'_, T>) {
        if self.matrix.rows <= MAX_PLAIN {
            return self.substitute(b.rows, b, |system, unknown| (system, unknown));
        }
        pieces(b.rows, SYSTEMS).for_each(|systems| self.halve(b.part(systems, ..)));
    }

    /// The unknown that is found in this `step`.
    fn unknown(self, step: usize) -> usize {
        if self.lower { step } else { self.matrix.rows - 1 - step }
    }

    fn substitute(
        self,
        systems: usize,
        mut b: ViewMut<'_, T>,
        place: impl Fn(usize, usize) -> (usize, usize),
    ) {
        let a = self.matrix;
        for (step, i) in (0..a.rows).map(|step| (step, self.unknown(step))) {
            for system in 0..systems {
                let known = (0..step).map(|step| self.unknown(step));
                let rest =
                    known.fold(b[place(system, i)], |x, j| x - a.at(i, j) * b[place(system, j)]);
                b[place(system, i)] = if self.unit { rest } else { rest.over(a.at(i, i)) };
            }
        }
    }

    /// Solves for each row of `b`, in which one unknown of all the systems is a contiguous column.
    fn halve(self, mut b: ViewMut<'_, T>) {
        let (a, n) = (self.matrix, self.matrix.rows);
        if n <= MAX_PLAIN && b.rows < FEW_SYSTEMS {
            return self.solve_rows(b);
        }
        if n <= MAX_PLAIN {
            for (step, i) in (0..n).map(|step| (step, self.unknown(step))) {
                for j in (0..step).map(|step| self.unknown(step)) {
                    let [rest, known] = b.two_columns(i, j);
                    add_fused(rest, -a.at(i, j), known);
                }
                if !self.unit {
                    divide_by_reciprocal(b.column_mut(i), a.at(i, i));
                }
            }
            return;
        }
        let middle = (n / 2).next_multiple_of(MAX_PLAIN);
        let [left, right] = b.split(middle);
        let mut halves = [(0..middle, left), (middle..n, right)];
        if !self.lower {
            halves.reverse();
        }
        let [(first, mut known), (second, mut rest)] = halves;
        Self { matrix: a.part(first.clone(), first.clone()), ..self }.halve(known.reborrow());
        add_product(
            rest.reborrow(),
            -1.0,
            known.view(),
            a.part(second.clone(), first).transposed(),
        );
        Self { matrix: a.part(second.clone(), second), ..self }.halve(rest);
    }
}
