//! Steps of the reductions to bands. Each finishes the last reflection and prepares the next in one
//! pass over the matrix, whose columns are whole cache lines.

use super::arithmetic::{Dot, Weight};
use crate::factorization::scalar::Scalar;
use crate::factorization::view::ViewMut;
use crate::simd::{Level, Vector, with_vectors};

/// Subtracts `v wᴴ + w vᴴ` from a Hermitian matrix, and multiplies the outcome by `u`.
///
/// It has the lower triangle, and all of the square blocks on the diagonal that are a line high.
#[derive(Clone, Copy)]
pub struct HermitianStep<'a, T> {
    pub v: &'a [T],
    pub w: &'a [T],
    pub u: &'a [T],
}

impl<T: Scalar> HermitianStep<'_, T> {
    /// Does the columns from `first` on that `a` has, and adds their share of the product to `image`.
    pub fn run(self, a: ViewMut<'_, T>, first: usize, image: &mut [T]) {
        #[inline(always)]
        fn run<T: Scalar, V: Vector<Lane = T::Part>>(
            step: HermitianStep<'_, T>,
            mut a: ViewMut<'_, T>,
            first: usize,
            image: &mut [T],
        ) {
            let mut j = 0;
            while j < a.columns() {
                let width = 4 / T::PARTS;
                let is_whole = (first + j).is_multiple_of(width) && j + width <= a.columns();
                let (columns, first) = (a.part(.., j..), first + j);
                j += match (is_whole, T::PARTS) {
                    (true, 1) => step.group::<V, 4>(columns, first, image),
                    (true, _) => step.group::<V, 2>(columns, first, image),
                    _ => step.group::<V, 1>(columns, first, image),
                };
            }
        }
        let lens = [self.v.len(), self.w.len(), self.u.len(), image.len()];
        assert!(lens == [a.rows(); 4] && a.rows().is_multiple_of(T::LINE));
        with_vectors!(Level::current(), T::Part, run::<T>(self, a, first, image));
    }

    #[inline(always)]
    fn group<V: Vector<Lane = T::Part>, const N: usize>(
        self,
        mut a: ViewMut<'_, T>,
        first: usize,
        image: &mut [T],
    ) -> usize {
        let (start, stride, len) =
            (a.part(.., ..N).start(), a.stride() * T::PARTS, a.rows() * T::PARTS);
        let (mut weights, mut sums) =
            ([[Weight::<T, V>::new(T::ZERO); 3]; N], [Dot::<T, V>::zero(); N]);
        for (j, weights) in (first..).zip(&mut weights) {
            let (of_v, of_w) = (-self.w[j].conjugate(), -self.v[j].conjugate());
            *weights = [Weight::new(of_v), Weight::new(of_w), Weight::new(self.u[j])];
        }
        let top = first / T::LINE * T::LINE * T::PARTS;
        let (mut at, below, sum) =
            (top, top + T::LINE * T::PARTS, image.as_mut_ptr().cast::<T::Part>());
        while at < len {
            // SAFETY: the columns and all four vectors are `len` long, which is whole vectors.
            unsafe {
                let (v, w, u) =
                    (read::<T, V>(self.v, at), read::<T, V>(self.w, at), read::<T, V>(self.u, at));
                let (mut x, mut y) = ([V::zeroed(); N], V::read(sum.add(at)));
                for j in 0..N {
                    x[j] = weights[j][1]
                        .add(weights[j][0].add(V::read(start.add(j * stride + at)), v), w);
                }
                for j in 0..N {
                    x[j].write(start.add(j * stride + at));
                    sums[j].add(x[j], u);
                    y = weights[j][2].add(y, x[j]);
                }
                if at >= below {
                    y.write(sum.add(at));
                }
            }
            at += V::LANES;
        }
        for j in 0..N {
            image[first + j] += sums[j].total(true);
        }
        N
    }
}

/// Adds `image` to each column, times its weight, and then multiplies by `I - tau v vᴴ`.
#[derive(Clone, Copy)]
pub struct BidiagonalStep<'a, T> {
    pub image: &'a [T],
    /// It is zero before the one in `row`.
    pub v: &'a [T],
    pub tau: T,
    pub row: usize,
}

impl<T: Scalar> BidiagonalStep<'_, T> {
    /// Replaces the `weights` by the conjugates of `row`, and adds the product with those to `next`.
    pub fn run(self, a: ViewMut<'_, T>, weights: &mut [T], next: &mut [T]) {
        #[inline(always)]
        fn run<T: Scalar, V: Vector<Lane = T::Part>>(
            step: BidiagonalStep<'_, T>,
            mut a: ViewMut<'_, T>,
            weights: &mut [T],
            next: &mut [T],
        ) {
            let mut j = 0;
            while j < a.columns() {
                let (columns, weights) = (a.part(.., j..), &mut weights[j..]);
                j += match columns.columns() {
                    4.. => step.group::<V, 4>(columns, weights, next),
                    _ => step.group::<V, 1>(columns, weights, next),
                };
            }
        }
        let lens = [self.image.len(), self.v.len(), next.len()];
        assert!(lens == [a.rows(); 3] && a.rows().is_multiple_of(T::LINE));
        with_vectors!(Level::current(), T::Part, run::<T>(self, a, weights, next));
    }

    #[inline(always)]
    fn group<V: Vector<Lane = T::Part>, const N: usize>(
        self,
        mut a: ViewMut<'_, T>,
        weights: &mut [T],
        next: &mut [T],
    ) -> usize {
        let (mut factors, mut sums) =
            ([[Weight::<T, V>::new(T::ZERO); 3]; N], [Dot::<T, V>::zero(); N]);
        for j in 0..N {
            factors[j][0] = Weight::new(weights[j]);
            weights[j] = a[(self.row, j)] + self.image[self.row] * weights[j];
        }
        let (start, stride, len) =
            (a.part(.., ..N).start(), a.stride() * T::PARTS, a.rows() * T::PARTS);
        let (top, next) =
            (self.row * T::PARTS / V::LANES * V::LANES, next.as_mut_ptr().cast::<T::Part>());
        for at in (top..len).step_by(V::LANES) {
            // SAFETY: the columns and all three vectors are `len` long, which is whole vectors.
            unsafe {
                let (image, v) = (read::<T, V>(self.image, at), read::<T, V>(self.v, at));
                for j in 0..N {
                    sums[j].add(factors[j][0].add(V::read(start.add(j * stride + at)), image), v);
                }
            }
        }
        for j in 0..N {
            let of_v = -(self.tau * sums[j].total(true).conjugate());
            weights[j] = (weights[j] + of_v).conjugate();
            (factors[j][1], factors[j][2]) = (Weight::new(of_v), Weight::new(weights[j]));
        }
        for at in (top..len).step_by(V::LANES) {
            // SAFETY: as above.
            unsafe {
                let (image, v) = (read::<T, V>(self.image, at), read::<T, V>(self.v, at));
                let (mut x, mut y) = ([V::zeroed(); N], V::read(next.add(at)));
                for j in 0..N {
                    x[j] = factors[j][1]
                        .add(factors[j][0].add(V::read(start.add(j * stride + at)), image), v);
                }
                for j in 0..N {
                    x[j].write(start.add(j * stride + at));
                    y = factors[j][2].add(y, x[j]);
                }
                y.write(next.add(at));
            }
        }
        N
    }
}

/// # Safety
/// `x` has a whole vector from its real number `at` on.
#[inline(always)]
unsafe fn read<T: Scalar, V: Vector<Lane = T::Part>>(x: &[T], at: usize) -> V {
    // SAFETY: passed on to the caller.
    unsafe { V::read(x.as_ptr().cast::<T::Part>().add(at)) }
}
