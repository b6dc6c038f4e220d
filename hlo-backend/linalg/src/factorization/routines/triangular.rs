//! Triangular solves: many systems by halving the matrix, and few one at a time.

use std::iter::zip;

use crate::factorization::dense::Dense;
use crate::factorization::kernels::{
    COLUMN_UNIT, MAX_UNKNOWNS, Update, add_columns, copy, dots, multiply, row_unit, substitute,
};
use crate::factorization::scalar::Scalar;
use crate::factorization::threads::Threads;
use crate::factorization::vector::{add_fused, conjugate, divide_by_reciprocal, has_reciprocal};
use crate::factorization::view::{View, ViewMut, pieces};

/// Up to so many unknowns and systems, plain substitution beats a blocked one.
const MAX_PLAIN: usize = 8;
/// Fewer systems than this do not fill a vector.
const FEW_SYSTEMS: usize = 4;
/// So many bytes of each unknown are solved together, which keeps the known ones near in cache.
const SYSTEM_BYTES: usize = 2048;

/// The left side of `A x = b`.
#[derive(Clone, Copy)]
pub struct System<'a, T> {
    pub matrix: View<'a, T>,
    pub lower: bool,
    /// The diagonal is taken to be ones.
    pub unit: bool,
    /// Each `b` is a column of its matrix rather than a row.
    pub in_columns: bool,
}

impl<T: Scalar> System<'_, T> {
    /// Turns each `b` into its `x`.
    pub fn solve(self, threads: Threads<'_>, mut b: ViewMut<'_, T>) {
        let (n, systems) =
            (self.matrix.rows(), if self.in_columns { b.columns() } else { b.rows() });
        if n <= MAX_PLAIN && systems <= MAX_PLAIN {
            let place = |system, i| if self.in_columns { (i, system) } else { (system, i) };
            return self.substitute_plainly(systems, &mut b, place);
        }
        if systems >= FEW_SYSTEMS {
            return self.solve_many(threads, b);
        }
        for system in 0..systems {
            if self.in_columns {
                self.solve_one(b.column_mut(system));
                continue;
            }
            let mut x = Vec::from_iter((0..n).map(|i| b[(system, i)]));
            self.solve_one(&mut x);
            (0..n).for_each(|i| b[(system, i)] = x[i]);
        }
    }

    /// As [`solve`](Self::solve), with a rounding that does not depend on the number of systems.
    pub fn solve_many(self, threads: Threads<'_>, b: ViewMut<'_, T>) {
        let (n, systems) =
            (self.matrix.rows(), if self.in_columns { b.columns() } else { b.rows() });
        let (threads, most) =
            (threads.for_product::<T>([systems, n, n / 2]), SYSTEM_BYTES / size_of::<T>());
        if !self.in_columns {
            let each = threads.piece(systems, row_unit::<T>(), most);
            return threads
                .for_each(b.row_pieces(each), |(_, b)| self.halve(b, &mut Dense::zeros(0, 0)));
        }
        // Each piece packs the matrix again, so there are fewer.
        threads.for_each(
            b.column_pieces(threads.piece(systems, COLUMN_UNIT, 2 * most)),
            |(_, b)| {
                let turned =
                    &mut Dense::zeros(b.columns().min(row_unit::<T>()), n.min(MAX_UNKNOWNS));
                self.halve(b, turned);
            },
        );
    }

    /// The unknown that is found in this `step`.
    fn unknown(self, step: usize) -> usize {
        if self.lower { step } else { self.matrix.rows() - 1 - step }
    }

    fn corner(self, unknowns: std::ops::Range<usize>) -> Self {
        Self { matrix: self.matrix.part(unknowns.clone(), unknowns), ..self }
    }

    fn substitute_plainly(
        self,
        systems: usize,
        b: &mut ViewMut<'_, T>,
        place: impl Fn(usize, usize) -> (usize, usize),
    ) {
        let a = self.matrix;
        for (step, i) in (0..a.rows()).map(|step| (step, self.unknown(step))) {
            for system in 0..systems {
                let known = (0..step).map(|step| self.unknown(step));
                let rest =
                    known.fold(b[place(system, i)], |x, j| x - a.at(i, j) * b[place(system, j)]);
                b[place(system, i)] = if self.unit { rest } else { rest.over(a.at(i, i)) };
            }
        }
    }

    /// Reads the matrix once, along whichever of its rows and columns are contiguous.
    fn solve_one(self, x: &mut [T]) {
        let (a, n) = (self.matrix, x.len());
        if a.is_conjugated {
            conjugate(x);
            Self { matrix: a.conjugated(), ..self }.solve_one(x);
            return conjugate(x);
        }
        for steps in pieces(n, MAX_PLAIN) {
            let [known, own, rest] = match self.lower {
                true => [0..steps.start, steps.clone(), steps.end..n],
                false => [n - steps.start..n, n - steps.end..n - steps.start, 0..n - steps.end],
            };
            let (terms, by_columns) = (&mut [T::ZERO; MAX_PLAIN][..own.len()], a.strides()[0] == 1);
            if !by_columns {
                dots(terms, a.part(own.clone(), known.clone()).transposed(), &x[known]);
                zip(&mut x[own.clone()], &*terms).for_each(|(x, &term)| *x -= term);
            }
            let unknowns = &mut ViewMut::new(&mut x[own.clone()], own.len(), 1);
            self.corner(own.clone()).substitute_plainly(1, unknowns, |_, i| (i, 0));
            if by_columns {
                zip(&mut *terms, &x[own.clone()]).for_each(|(term, &x)| *term = -x);
                add_columns(&mut x[rest.clone()], a.part(rest, own), terms);
            }
        }
    }

    /// `turned` has room for the transpose of a few systems that are in columns.
    fn halve(self, mut b: ViewMut<'_, T>, turned: &mut Dense<T>) {
        let (a, n) = (self.matrix, self.matrix.rows());
        if n <= MAX_UNKNOWNS {
            let mut reciprocals = [T::ZERO; MAX_UNKNOWNS];
            let is_regular = self.unit || (0..n).all(|i| has_reciprocal(a.at(i, i)));
            (0..n).filter(|_| !self.unit).for_each(|i| reciprocals[i] = a.at(i, i).reciprocal());
            let solve_rows = |b: ViewMut<'_, T>| match is_regular {
                true => substitute(b, a, self.lower, (!self.unit).then_some(&reciprocals)),
                false => self.substitute_dividing(b),
            };
            if !self.in_columns {
                return solve_rows(b);
            }
            let mut turned = turned.view_mut();
            for systems in pieces(b.columns(), turned.rows()) {
                let (mut rows, columns) = (turned.part(..systems.len(), ..n), b.part(.., systems));
                copy(rows.reborrow(), columns.view().transposed());
                solve_rows(rows.reborrow());
                copy(columns, rows.view().transposed());
            }
            return;
        }
        let middle =
            (n / 2).next_multiple_of(if self.in_columns { MAX_UNKNOWNS } else { COLUMN_UNIT });
        let [early, late] = if self.in_columns { b.split_rows(middle) } else { b.split(middle) };
        let mut halves = [(0..middle, early), (middle..n, late)];
        if !self.lower {
            halves.reverse();
        }
        let [(first, mut known), (second, mut rest)] = halves;
        self.corner(first.clone()).halve(known.reborrow(), turned);
        match (a.part(second.clone(), first), self.in_columns) {
            (link, true) => multiply(rest.reborrow(), Update::Subtract, link, known.view()),
            (link, false) => {
                multiply(rest.reborrow(), Update::Subtract, known.view(), link.transposed())
            }
        }
        self.corner(second).halve(rest, turned);
    }

    /// Solves for the rows of `b`, where the reciprocal of some pivot is out of range.
    fn substitute_dividing(self, mut b: ViewMut<'_, T>) {
        for (step, i) in (0..b.columns()).map(|step| (step, self.unknown(step))) {
            for j in (0..step).map(|step| self.unknown(step)) {
                let [rest, known] = b.two_columns(i, j);
                add_fused(rest, -self.matrix.at(i, j), known);
            }
            divide_by_reciprocal(b.column_mut(i), self.matrix.at(i, i));
        }
    }
}
