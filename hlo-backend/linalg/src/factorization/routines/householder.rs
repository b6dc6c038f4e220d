//! Reflectors `I - tau v vᴴ` as LAPACK stores them: `v` starts with a one, which is left out.

use crate::factorization::matrix::Matrix;
use crate::factorization::product::{add_product, product};
use crate::factorization::scalar::{Scalar, hypot};
use crate::factorization::vector::{add_scaled, divide_by_reciprocal, dot, norm, normalize};
use crate::factorization::view::Dense;

/// So many reflectors are applied together, as matrix products.
pub const BLOCK: usize = 32;

/// Finds the reflector whose adjoint takes `x` to a real multiple of the first unit vector, of the
/// opposite sign to `x[0]`. Leaves that multiple and then the rest of `v` in `x`, and returns `tau`.
pub fn generate<T: Scalar>(x: &mut [T]) -> T {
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
    let length = T::of(-length.copysign(first.re()));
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

/// Reflects the start of the column `x`.
pub fn reflect<T: Scalar>(v: &[T], tau: T, x: &mut [T]) {
    if tau != T::ZERO {
        let (first, rest) = x[..=v.len()].split_at_mut(1);
        let weight = tau * (first[0] + dot(v, rest));
        first[0] -= weight;
        add_scaled(rest, -weight, v);
    }
}

/// Multiplies the columns from `first` on by a reflector from the right, in as many rows as `work`
/// is long.
pub fn reflect_rows<T: Scalar>(
    v: &[T],
    tau: T,
    a: &mut Matrix<'_, T>,
    first: usize,
    work: &mut [T],
) {
    if tau != T::ZERO {
        work.copy_from_slice(&a.column(first)[..work.len()]);
        (first + 1..).zip(v).for_each(|(j, &v)| add_scaled(work, v, a.column(j)));
        for (j, v) in (first..).zip([T::ONE].iter().chain(v)) {
            add_scaled(a.column_mut(j), -(tau * v.conjugate()), work);
        }
    }
}

/// The product `Q` of the reflectors in consecutive columns, each starting a row below the last.
#[derive(Clone, Copy)]
pub struct Reflectors<'a, T> {
    pub columns: &'a [T],
    pub rows: usize,
    /// The row of the one that the first leaves out.
    pub top: usize,
    pub taus: &'a [T],
}

impl<'a, T: Scalar> Reflectors<'a, T> {
    fn stored(self, k: usize) -> &'a [T] {
        &self.columns[k * self.rows..][self.top + k + 1..self.rows]
    }

    fn blocks(self) -> impl DoubleEndedIterator<Item = Self> {
        self.taus.chunks(BLOCK).enumerate().map(move |(number, taus)| {
            let first = number * BLOCK;
            Self {
                columns: &self.columns[first * self.rows..],
                top: self.top + first,
                taus,
                ..self
            }
        })
    }

    /// Multiplies `c` by `Q` or its adjoint from the left.
    pub fn apply(self, c: &mut Matrix<'_, T>, adjoint: bool) {
        match adjoint {
            true => self.blocks().for_each(|block| block.apply_block(c, true)),
            false => self.blocks().rev().for_each(|block| block.apply_block(c, false)),
        }
    }

    /// Writes the first columns of `Q`.
    pub fn form(self, q: &mut Matrix<'_, T>) {
        q.set_identity();
        // A reflector leaves alone the columns before its own, even if it is not finite.
        for block in self.blocks().rev() {
            let (top, count) = (block.top, block.taus.len());
            block.apply_block(&mut q.split(top + count).1, false);
            for (j, k) in (0..count).flat_map(|j| (0..=j).rev().map(move |k| (j, k))) {
                reflect(block.stored(k), block.taus[k], &mut q.column_mut(top + j)[top + k..]);
            }
        }
    }

    fn apply_block(self, c: &mut Matrix<'_, T>, adjoint: bool) {
        let (count, height) = (self.taus.len(), self.rows - self.top);
        if count.min(c.columns) < BLOCK / 2 || height < 2 * BLOCK {
            for j in 0..c.columns {
                for k in (0..count).map(|step| if adjoint { step } else { count - 1 - step }) {
                    let tau = if adjoint { self.taus[k].conjugate() } else { self.taus[k] };
                    reflect(self.stored(k), tau, &mut c.column_mut(j)[self.top + k..]);
                }
            }
            return;
        }
        // Together the reflectors are `I - V T Vᴴ`, for an upper triangular `T`.
        let mut v = Dense::<T>::zeros(height, count);
        for k in 0..count {
            v[(k, k)] = T::ONE;
            v.column_mut(k)[k + 1..].copy_from_slice(self.stored(k));
        }
        let overlaps = product(v.view().adjoint(), v.view());
        let mut t = Dense::<T>::zeros(count, count);
        for (k, &tau) in self.taus.iter().enumerate() {
            for i in 0..k {
                t[(i, k)] = (i..k).fold(T::ZERO, |sum, j| sum - t[(i, j)] * overlaps[(j, k)]) * tau;
            }
            t[(k, k)] = tau;
        }
        let t = if adjoint { t.view().adjoint() } else { t.view() };
        let parts = product(v.view().adjoint(), c.view().part(self.top.., ..));
        let weights = product(t, parts.view());
        add_product(c.view_mut().part(self.top.., ..), -1.0, v.view(), weights.view());
    }
}
