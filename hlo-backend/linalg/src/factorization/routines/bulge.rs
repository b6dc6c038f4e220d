//! One sweep of Francis's QR iteration, which chases a bulge down a Hessenberg matrix.

use std::ops::Range;

use super::householder::generate_short;
use crate::factorization::dense::Dense;
use crate::factorization::kernels::{copy, reflect_triples};
use crate::factorization::scalar::Double;
use crate::factorization::view::ViewMut;

/// So many steps change only a window around the bulge, and are then applied to the rest at once.
const STEPS: usize = 6;
/// The rows and columns that they reflect.
const SIDE: usize = STEPS + 2;

/// Multiplies a row from the right by a reflector, which is its `tau` and the rest of its `v`.
#[inline(always)]
fn reflect<T: Double>([tau, p, q]: [T; 3], [a, b, c]: [T; 3]) -> [T; 3] {
    let sum = a + (p * b + q * c);
    [a - sum * tau, b - sum * (tau * p.conjugate()), c - sum * (tau * q.conjugate())]
}

/// What does to rows of the transpose what the adjoint of a reflector does to columns.
#[inline(always)]
fn conjugated<T: Double>([tau, p, q]: [T; 3]) -> [T; 3] {
    [tau.conjugate(), p.conjugate(), q.conjugate()]
}

/// A copy of a length that is not known would be a call.
#[inline(always)]
fn copy_window<T: Double>(to: &mut [T], from: &[T]) {
    match (to.first_chunk_mut::<{ SIDE + 1 }>(), from.first_chunk()) {
        (Some(to), Some(from)) => *to = *from,
        _ => to.copy_from_slice(&from[..to.len()]),
    }
}

pub struct Chase<T: Double> {
    /// Otherwise only the block that is swept is kept up to date.
    is_whole: bool,
    /// Room for the transpose of a few rows, which are then reflected in vectors.
    turned: Dense<T>,
}

impl<T: Double> Chase<T> {
    pub fn new(n: usize, is_whole: bool) -> Self {
        Self { is_whole, turned: Dense::zeros(n, SIDE) }
    }

    /// Makes the `bulge` at the top of `rows`, and chases it out at their bottom.
    pub fn run(
        &mut self,
        mut t: ViewMut<'_, T>,
        mut z: Option<ViewMut<'_, T>>,
        rows: Range<usize>,
        mut bulge: [T; 3],
    ) {
        let Range { start, end } = rows;
        let (top, right) = if self.is_whole { (0, t.columns()) } else { (start, end) };
        for first in (start..end - 1).step_by(STEPS) {
            let (count, near) = (STEPS.min(end - 1 - first), end.min(first + SIDE));
            // Zeros stand for what lies beyond the block.
            let (mut window, height) = ([[T::ZERO; SIDE + 1]; SIDE], (end - first).min(SIDE + 1));
            let mut steps = [[T::ZERO; 3]; STEPS];
            for j in first..near {
                copy_window(&mut window[j - first][..height], &t.column_mut(j)[first..]);
            }
            for (k, step) in steps.iter_mut().enumerate().take(count) {
                let tau = generate_short(&mut bulge);
                *step = [tau, bulge[1], bulge[2]];
                let cleared = [bulge[0], T::ZERO, T::ZERO];
                if k > 0 {
                    window[k - 1][k..k + 3].copy_from_slice(&cleared);
                } else if first > start {
                    t.column_mut(first - 1)[first..end]
                        .iter_mut()
                        .zip(cleared)
                        .for_each(|(x, new)| *x = new);
                }
                for x in &mut window[k..] {
                    [x[k], x[k + 1], x[k + 2]] =
                        reflect(conjugated(*step), [x[k], x[k + 1], x[k + 2]]);
                }
                let [a, b, c] = window[k..].first_chunk_mut().expect("a step has three columns");
                for i in (0..k + 4).rev() {
                    [a[i], b[i], c[i]] = reflect(*step, [a[i], b[i], c[i]]);
                }
                bulge = [a[k + 1], a[k + 2], a[k + 3]];
            }
            for j in first..near {
                copy_window(&mut t.column_mut(j)[first..][..height], &window[j - first]);
            }

            reflect_triples(t.part(top..first, first..near), &steps[..count]);
            if let Some(z) = &mut z {
                reflect_triples(z.part(.., first..near), &steps[..count]);
            }
            if near < right {
                let (mut turned, far) = (self.turned.view_mut(), t.part(first..near, near..right));
                let mut turned = turned.part(..far.columns(), ..far.rows());
                copy(turned.reborrow(), far.view().transposed());
                steps.iter_mut().for_each(|step| *step = conjugated(*step));
                reflect_triples(turned.reborrow(), &steps[..count]);
                copy(far, turned.view().transposed());
            }
        }
    }
}
