//! Small triangular systems, one in each lane.

use bytemuck::cast_slice_mut;

use super::arithmetic::Weight;
use crate::factorization::scalar::Scalar;
use crate::factorization::view::{View, ViewMut, pieces};
use crate::simd::{Level, Vector, with_vectors};

pub const MAX_UNKNOWNS: usize = 32;
/// So many vectors of systems hide the latency of each other's sums.
const VECTORS: usize = 4;

/// Turns each row of `b` into the `x` with `a x = b`. The `reciprocals` stand for the diagonal of
/// `a`, which is ones without them.
pub fn substitute<T: Scalar>(
    b: ViewMut<'_, T>,
    a: View<'_, T>,
    lower: bool,
    reciprocals: Option<&[T]>,
) {
    assert!(a.rows() <= MAX_UNKNOWNS && [a.columns(), b.columns()] == [a.rows(); 2]);
    with_vectors!(Level::current(), T::Part, run::<T>(b, a, lower, reciprocals));
}

#[inline(always)]
fn run<T: Scalar, V: Vector<Lane = T::Part>>(
    mut b: ViewMut<'_, T>,
    a: View<'_, T>,
    lower: bool,
    reciprocals: Option<&[T]>,
) {
    let (n, [down, across]) = (a.rows(), a.strides());
    // The negated unknowns, in the order in which they are found.
    let mut known = [[V::zeroed(); VECTORS]; MAX_UNKNOWNS];
    let (first, forward) =
        if lower { (0, across as isize) } else { (n.saturating_sub(1), -(across as isize)) };
    for systems in pieces(b.rows(), VECTORS * V::LANES / T::PARTS) {
        for step in 0..n {
            let i = if lower { step } else { n - 1 - step };
            let column = cast_slice_mut::<_, T::Part>(&mut b.column_mut(i)[systems.clone()]);
            let mut x = [V::zeroed(); VECTORS];
            for (k, x) in x.iter_mut().enumerate() {
                if k * V::LANES < column.len() {
                    *x = V::load(&column[k * V::LANES..]);
                }
            }
            let mut entry = a.start().cast::<T>().wrapping_add(i * down + first * across);
            for known in &known[..step] {
                // SAFETY: that is in row `i` of `a`, in the column of an earlier unknown.
                let stored = unsafe { *entry };
                let weight =
                    Weight::<T, V>::new(if a.is_conjugated { stored.conjugate() } else { stored });
                for k in 0..VECTORS {
                    x[k] = weight.add(x[k], known[k]);
                }
                entry = entry.wrapping_offset(forward);
            }
            for (k, mut x) in x.into_iter().enumerate() {
                if let Some(reciprocals) = reciprocals {
                    x = Weight::new(reciprocals[i]).times(x);
                }
                known[step][k] = x * V::of(-1.0);
                if k * V::LANES < column.len() {
                    x.store(&mut column[k * V::LANES..]);
                }
            }
        }
    }
}
