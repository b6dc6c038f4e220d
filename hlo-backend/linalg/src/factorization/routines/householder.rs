//! Reflectors `I - tau v vᴴ` as LAPACK stores them: `v` starts with a one, which is left out.

use std::ops::Range;

use crate::factorization::dense::Dense;
use crate::factorization::kernels::{COLUMN_UNIT, Update, add_columns, multiply, reflect_columns};
use crate::factorization::scalar::{Scalar, hypot};
use crate::factorization::threads::Threads;
use crate::factorization::vector::{
    divide_by_reciprocal, is_in_range, norm, normalize, square_sum,
};
use crate::factorization::view::{View, ViewMut, pieces};

/// So many reflectors are applied together.
pub const BLOCK: usize = 32;
/// A block is applied as matrix products to at least so many rows and columns, either way round.
const MIN_PRODUCT: [usize; 2] = [BLOCK, 128];
/// The columns that go through both products of a block while they are in cache.
const PIECE: usize = 4 * COLUMN_UNIT;

/// Finds the reflector whose adjoint takes `x` to a real multiple of the first unit vector, of the
/// opposite sign to `x[0]`. Leaves that multiple and then the rest of `v` in `x`, and returns `tau`.
#[inline]
pub fn generate<T: Scalar>(x: &mut [T]) -> T {
    let (first, rest) = (x[0], square_sum(&x[1..]));
    let square = first.widen().norm_sqr() + rest;
    if is_in_range::<T>(rest) && is_in_range::<T>(square) {
        return generate_of_length(x, square.sqrt());
    }
    generate_at_any_scale(x)
}

/// As [`generate`], in registers.
#[inline(always)]
pub fn generate_short<T: Scalar>(x: &mut [T; 3]) -> T {
    let [first, p, q] = *x;
    let rest = p.widen().norm_sqr() + q.widen().norm_sqr();
    let square = first.widen().norm_sqr() + rest;
    if !(is_in_range::<T>(rest) && is_in_range::<T>(square)) {
        let mut copy = *x;
        let tau = generate_at_any_scale(&mut copy);
        *x = copy;
        return tau;
    }
    let length = T::of(-square.sqrt().copysign(first.re()));
    let reciprocal = (first - length).reciprocal();
    *x = [length, p * reciprocal, q * reciprocal];
    (length - first).over(length)
}

fn generate_at_any_scale<T: Scalar>(x: &mut [T]) -> T {
    let (first, rest) = (x[0], norm(&x[1..]));
    if rest == 0.0 && first.widen().im == 0.0 {
        return T::ZERO;
    }
    let length = hypot(first.magnitude(), rest);
    // At either end of the range, the reflector would lose its digits and not be unitary.
    if !(T::MIN_NORMAL / T::EPSILON..T::MAX * T::EPSILON).contains(&length)
        && let Some(factor) = normalize(x)
    {
        let tau = generate(x);
        x[0] = x[0].times(factor);
        return tau;
    }
    generate_of_length(x, length)
}

#[inline]
fn generate_of_length<T: Scalar>(x: &mut [T], length: f64) -> T {
    let (first, length) = (x[0], T::of(-length.copysign(x[0].re())));
    divide_by_reciprocal(&mut x[1..], first - length);
    x[0] = length;
    (length - first).over(length)
}

/// As [`generate`], but takes `x` for zero if it is shorter than `floor`.
///
/// What is left of a matrix of low rank shrinks with each step, down into slow subnormal numbers.
pub fn generate_above<T: Scalar>(floor: f64, x: &mut [T]) -> T {
    if x[0].size() < floor && x[1..].iter().any(|&x| x != T::ZERO) && norm(x) < floor {
        x.fill(T::ZERO);
    }
    generate(x)
}

/// The product `Q` of the reflectors in consecutive columns, each starting a row below the last.
#[derive(Clone, Copy)]
pub struct Reflectors<'a, T> {
    pub columns: View<'a, T>,
    /// The row of the one that the first leaves out.
    pub top: usize,
    pub taus: &'a [T],
}

impl<'a, T: Scalar> Reflectors<'a, T> {
    fn reflect(self, k: usize, c: ViewMut<'_, T>, adjoint: bool) {
        let tau = if adjoint { self.taus[k].conjugate() } else { self.taus[k] };
        reflect_columns(c, self.top + k, &self.columns.column(k)[self.top + k + 1..], tau);
    }

    fn part(self, range: Range<usize>) -> Self {
        let columns = self.columns.part(.., range.clone());
        Self { columns, top: self.top + range.start, taus: &self.taus[range] }
    }

    /// As [`apply`](Self::apply), one reflector at a time.
    pub fn apply_plainly(self, c: ViewMut<'_, T>, adjoint: bool) {
        let (count, width) = (self.taus.len(), c.cached_columns());
        for (_, mut c) in c.column_pieces(width) {
            for k in (0..count).map(|step| if adjoint { step } else { count - 1 - step }) {
                self.reflect(k, c.reborrow(), adjoint);
            }
        }
    }

    /// Multiplies `c` by `Q` or its adjoint from the left.
    pub fn apply(self, threads: Threads<'_>, mut c: ViewMut<'_, T>, adjoint: bool) {
        let (mut ranges, columns) = (pieces(self.taus.len(), BLOCK), c.columns());
        let mut prepare = || {
            let range = if adjoint { ranges.next() } else { ranges.next_back() };
            range.map(|range| Block::new(self.part(range), columns))
        };
        let mut next = prepare();
        while let Some(block) = next.take() {
            block.apply_beside(threads, c.reborrow(), adjoint, &mut || next = prepare());
        }
    }

    /// Writes the first columns of `Q`.
    pub fn form(self, threads: Threads<'_>, mut q: ViewMut<'_, T>) {
        q.set_identity();
        let (mut ranges, columns) = (pieces(self.taus.len(), BLOCK), q.columns());
        let mut prepare = || {
            let range = ranges.next_back()?;
            Some(Block::new(self.part(range.clone()), columns - self.top - range.end))
        };
        let mut next = prepare();
        // A reflector leaves alone the columns before its own, even if it is not finite.
        while let Some(block) = next.take() {
            let own = block.reflectors;
            let [mut square, rest] = q.part(.., own.top..).split(own.taus.len());
            if rest.columns() == 0 {
                own.form_own(threads, square);
                next = prepare();
                continue;
            }
            block.apply_beside(threads, rest, false, &mut || {
                own.form_own(Threads::ONE, square.reborrow());
                next = prepare();
            });
        }
    }

    /// Reflects each column of the identity in `q` by its own reflector and those before.
    fn form_own(self, threads: Threads<'_>, q: ViewMut<'_, T>) {
        let (threads, width) = (
            threads.for_product::<T>([q.rows(), q.columns(), 2 * q.columns()]),
            q.cached_columns(),
        );
        threads.for_each(q.column_pieces(width), |(first, mut q)| {
            for k in (0..first + q.columns()).rev() {
                self.reflect(k, q.part(.., k.saturating_sub(first)..), false);
            }
        });
    }
}

/// At most [`BLOCK`] reflectors, ready to be applied.
pub struct Block<'a, T> {
    reflectors: Reflectors<'a, T>,
    /// Together they are `I - V T Vᴴ`, for an upper triangular `T`. These are `V`, `T` and `Vᴴ`.
    factors: Option<[Dense<T>; 3]>,
}

impl<'a, T: Scalar> Block<'a, T> {
    /// Prepares for so many `columns` in all.
    pub fn new(reflectors: Reflectors<'a, T>, columns: usize) -> Self {
        let Reflectors { columns: stored, top, taus } = reflectors;
        let (count, height) = (taus.len(), stored.rows() - top);
        if count < BLOCK / 4
            || height.min(columns) < MIN_PRODUCT[0]
            || height.max(columns) < MIN_PRODUCT[1]
        {
            return Self { reflectors, factors: None };
        }
        let mut v = Dense::copy_of(stored.part(top.., ..));
        for k in 0..count {
            v.column_mut(k)[..k].fill(T::ZERO);
            v.column_mut(k)[k] = T::ONE;
        }
        let (vh, mut t) = (Dense::copy_of(v.view().adjoint()), Dense::zeros(count, count));
        let (mut overlaps, mut weights) = (Dense::zeros(count, count), [T::ZERO; BLOCK]);
        multiply(overlaps.view_mut(), Update::Replace, vh.view(), v.view());
        for (k, &tau) in taus.iter().enumerate() {
            (0..k).for_each(|j| weights[j] = -(tau * overlaps.column(k)[j]));
            let [done, rest] = t.view_mut().split(k);
            let column = rest.into_column(0);
            add_columns(column, done.view(), &weights[..k]);
            column[k..].fill(T::ZERO);
            column[k] = tau;
        }
        Self { reflectors, factors: Some([v, t, vh]) }
    }

    /// Applies the block while one thread starts with `other`, which prepares the next.
    pub fn apply_beside(
        &self,
        threads: Threads<'_>,
        c: ViewMut<'_, T>,
        adjoint: bool,
        other: &mut (dyn FnMut() + Send),
    ) {
        let Reflectors { top, taus, .. } = self.reflectors;
        let threads = threads.for_product::<T>([c.rows() - top, c.columns(), 2 * taus.len()]);
        let width = match (&self.factors, threads.count()) {
            (Some(_), _) => PIECE * (c.columns() / (8 * PIECE * threads.count())).clamp(1, 4),
            (None, 1) => usize::MAX,
            (None, _) => 4,
        };
        threads.for_each_beside(other, c.column_pieces(width), |(_, c)| self.apply(c, adjoint));
    }

    pub fn apply(&self, mut c: ViewMut<'_, T>, adjoint: bool) {
        let count = self.reflectors.taus.len();
        let Some([v, t, vh]) = &self.factors else {
            return self.reflectors.apply_plainly(c, adjoint);
        };
        let c = c.part(self.reflectors.top.., ..);
        let mut both = Dense::zeros(count, 2 * c.columns());
        let [mut parts, mut weights] = both.view_mut().split(c.columns());
        multiply(parts.reborrow(), Update::Replace, vh.view(), c.view());
        let t = if adjoint { t.view().adjoint() } else { t.view() };
        multiply(weights.reborrow(), Update::Replace, t, parts.view());
        multiply(c, Update::Subtract, v.view(), weights.view());
    }
}
