//! The singular values of a bidiagonal matrix by bisection, one in each lane.
//!
//! This takes more steps than the QR iteration, but none of them waits for another. The stationary
//! qd transform counts the values below a bound, and keeps the digits of small ones.

use std::iter::zip;

use crate::factorization::threads::Threads;
use crate::simd::{Level, Vector, with_vectors};

/// So many vectors hide the latency of each other's divisions.
const VECTORS: usize = 4;
/// So many values fill those on any processor.
const GROUP: usize = VECTORS * 8;
/// Bounds on the squares of the values, in a matrix whose elements are less than two.
const SQUARES: [f64; 2] = [1e-200, 32.0];
/// A smaller pivot counts as negative, and could make the next overflow.
const MIN_PIVOT: f64 = 1e-280;

/// Replaces `d` by the values, well within this relative `precision`. Leaves it alone and returns
/// `false` if a value is too near zero.
pub fn find(threads: Threads<'_>, d: &mut [f64], e: &[f64], precision: f64) -> bool {
    let squares = Vec::from_iter(zip(&*d, e.iter().chain([&0.0])).map(|(d, e)| [d * d, e * e]));
    if d.iter().chain(e).any(|x| x.abs() >= 2.0) || count(&squares, &[SQUARES[0]; GROUP])[0] > 0.0 {
        return false;
    }
    let width = ((precision / f64::EPSILON) as u64 / 32).max(1);
    let threads = threads.for_cycles(d.len() * d.len() * 32);
    threads.for_each(d.chunks_mut(GROUP).enumerate(), |(number, values)| {
        // Halving the bits of a float finds its exponent first.
        let mut bounds = [SQUARES.map(f64::to_bits); GROUP];
        while bounds.iter().any(|[low, high]| high - low > width) {
            let middles = bounds.map(|[low, high]| f64::from_bits(low.midpoint(high)));
            for (k, count) in count(&squares, &middles).into_iter().enumerate() {
                bounds[k][usize::from(count > (number * GROUP + k) as f64)] = middles[k].to_bits();
            }
        }
        zip(values, bounds).for_each(|(value, [_, high])| *value = f64::from_bits(high).sqrt());
    });
    true
}

/// How many squares of singular values are at most each bound.
fn count(squares: &[[f64; 2]], bounds: &[f64; GROUP]) -> [f64; GROUP] {
    #[inline(always)]
    fn run<V: Vector<Lane = f64>>(squares: &[[f64; 2]], bounds: &[f64; GROUP]) -> [f64; GROUP] {
        let (mut counts, least) = ([0.0; GROUP], V::splat(MIN_PIVOT));
        for first in (0..GROUP).step_by(VECTORS * V::LANES) {
            let (mut shifts, mut below) = ([V::zeroed(); VECTORS], [V::zeroed(); VECTORS]);
            for (k, shift) in shifts.iter_mut().enumerate() {
                *shift = V::zeroed() - V::load(&bounds[first + k * V::LANES..]);
            }
            let mut carried = shifts;
            for &[d, e] in squares {
                for k in 0..VECTORS {
                    let pivot = V::splat(d) + carried[k];
                    below[k] = pivot.if_less(least, below[k] + V::splat(1.0), below[k]);
                    let pivot = pivot.abs().if_less(least, V::splat(-MIN_PIVOT), pivot);
                    carried[k] = shifts[k].add_product(carried[k] / pivot, V::splat(e));
                }
            }
            for (k, below) in below.into_iter().enumerate() {
                below.store(&mut counts[first + k * V::LANES..]);
            }
        }
        counts
    }
    with_vectors!(Level::current(), f64, run(squares, bounds))
}
