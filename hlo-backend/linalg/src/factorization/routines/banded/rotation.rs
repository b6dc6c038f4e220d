//! Plane rotations.

use std::iter::zip;

use crate::factorization::scalar::{Scalar, hypot};
use crate::factorization::view::ViewMut;

#[derive(Clone, Copy)]
pub struct Rotation {
    pub cos: f64,
    pub sin: f64,
}

impl Rotation {
    /// The rotation that takes `(a, b)` to `(length, 0)`, and that length.
    pub fn clearing(a: f64, b: f64) -> (Self, f64) {
        if b == 0.0 {
            return (Self { cos: 1.0, sin: 0.0 }, a);
        }
        let length = hypot(a, b);
        if length < f64::MIN_POSITIVE {
            // A subnormal length has too few digits to divide by.
            return (Self::clearing(a / f64::EPSILON, b / f64::EPSILON).0, length);
        }
        (Self { cos: a / length, sin: b / length }, length)
    }

    pub fn turn(self, a: f64, b: f64) -> (f64, f64) {
        (self.cos * a + self.sin * b, self.cos * b - self.sin * a)
    }

    /// Turns each pair of elements in the columns `a` and `b`.
    pub fn turn_columns<R: Scalar>(self, matrix: &mut ViewMut<'_, R>, a: usize, b: usize) {
        if matrix.rows() > 0 {
            let [a, b] = matrix.two_columns(a, b);
            for (a, b) in zip(a, b) {
                let turned = self.turn(a.re(), b.re());
                (*a, *b) = (R::of(turned.0), R::of(turned.1));
            }
        }
    }
}
