//! Elementary functions of `F32` and `F64` values, written in the loop IR.
//!
//! Special values follow C. The tests hold each function to its error bound.

mod coefficients;
mod error_function;
mod exponential;
mod gamma;
mod logarithm;
#[cfg(test)]
mod tests;
mod trigonometric;
mod underflow;

pub use error_function::{erf, erf_inv, erfc};
pub use exponential::{exp, exp2, expm1, logistic, tanh};
pub use gamma::{digamma_of_positive, lgamma_of_positive};
pub use logarithm::{cbrt, log, log1p, log2, pow};
pub use trigonometric::{atan2, cos, sin, tan};

use super::ir::Libm;
use super::{Builder, Type, Unary, Value};

pub fn rsqrt(b: &mut Builder, x: Value) -> Value {
    let (one, root) = (b.like(x, 1.0), b.unary(Unary::Sqrt, x));
    b.div(one, root)
}

/// Rounds to the nearest integer, ties away from zero.
pub fn round_away(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    let almost_half = b.constant(ty, ty.float_bits(0.5) - 1);
    let nudge = b.times_sign_of(almost_half, x);
    let nudged = b.add(x, nudge);
    b.unary(Unary::Trunc, nudged)
}

/// The exact remainder of truncated division, as C's `fmod`.
pub fn rem(b: &mut Builder, x: Value, y: Value) -> Value {
    let (dividend, divisor) = (b.abs(x), b.abs(y));
    let quotient = b.div(dividend, divisor);
    let whole = b.unary(Unary::Trunc, quotient);
    let rest = b.subtract_product(dividend, whole, divisor);
    // The quotient may have been rounded up to the next integer.
    let (overshot, corrected) = (b.is_below(rest, 0.0), b.add(rest, divisor));
    let rest = b.select(overshot, corrected, rest);
    let usual = b.times_sign_of(rest, x);
    let is_exact = b.is_below(quotient, (1u64 << b.ty(x).mantissa_bits()) as f64);
    let is_finite = b.is_below(divisor, f64::INFINITY);
    let is_usual = b.and(is_exact, is_finite);
    let is_rare = b.not(is_usual);
    b.if_any(is_rare, &[usual], |b| vec![b.call(Libm::Fmod, x, y)])[0]
}

/// Shorthands for the formulas.
impl Builder {
    /// A constant of the type of `x`.
    fn like(&mut self, x: Value, constant: f64) -> Value {
        self.float(self.ty(x), constant)
    }

    /// Picks by the precision of `x`.
    fn by_precision<T>(&self, x: Value, single: T, double: T) -> T {
        if self.ty(x) == Type::F32 { single } else { double }
    }

    fn abs(&mut self, x: Value) -> Value {
        self.unary(Unary::Abs, x)
    }

    fn plus(&mut self, x: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.add(x, constant)
    }

    fn subtracted_from(&mut self, x: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.sub(constant, x)
    }

    fn times(&mut self, x: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.mul(x, constant)
    }

    fn at_most(&mut self, x: Value, limit: f64) -> Value {
        let limit = self.like(x, limit);
        self.min(x, limit)
    }

    fn at_least(&mut self, x: Value, limit: f64) -> Value {
        let limit = self.like(x, limit);
        self.max(x, limit)
    }

    fn is_below(&mut self, x: Value, limit: f64) -> Value {
        let limit = self.like(x, limit);
        self.lt(x, limit)
    }

    fn is_above(&mut self, x: Value, limit: f64) -> Value {
        let limit = self.like(x, limit);
        self.lt(limit, x)
    }

    fn equals(&mut self, x: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.eq(x, constant)
    }

    /// `constant` where `condition` holds, and `x` elsewhere.
    fn except(&mut self, x: Value, condition: Value, constant: f64) -> Value {
        let constant = self.like(x, constant);
        self.select(condition, constant, x)
    }

    /// `x`, negated where the sign bit of `sign` is set.
    fn times_sign_of(&mut self, x: Value, sign: Value) -> Value {
        let sign_bit = self.like(x, -0.0);
        let sign = self.and(sign, sign_bit);
        self.xor(x, sign)
    }

    fn bits(&mut self, x: Value) -> Value {
        self.bitcast(x, self.by_precision(x, Type::I32, Type::I64))
    }

    /// `x - a * b` with one rounding.
    fn subtract_product(&mut self, x: Value, a: Value, b: Value) -> Value {
        let negated = self.unary(Unary::Neg, a);
        self.fma(negated, b, x)
    }

    /// The rounded sum and what it lacks, where `x` is zero or not the smaller.
    fn exact_sum(&mut self, x: Value, y: Value) -> (Value, Value) {
        let sum = self.add(x, y);
        let kept = self.sub(sum, x);
        (sum, self.sub(y, kept))
    }

    /// The integer nearest to `x * factor`, and a float whose low bits hold that integer.
    fn nearest_multiple(&mut self, x: Value, factor: f64) -> (Value, Value) {
        let shift = self.ty(x).rounding_shift();
        let (factor, addend) = (self.like(x, factor), self.like(x, shift));
        let shifted = self.fma(x, factor, addend);
        (self.plus(shifted, -shift), shifted)
    }

    /// `x - n * period`, where the period is a sum of ever smaller parts.
    fn reduce_argument(&mut self, x: Value, n: Value, period: &[f64]) -> Value {
        period.iter().fold(x, |rest, &part| {
            let part = self.like(x, part);
            self.subtract_product(rest, n, part)
        })
    }

    /// Horner's scheme has the fewest operations; Estrin's, for the longer `F64` polynomials, the
    /// shortest chain.
    fn polynomial(&mut self, mut x: Value, coefficients: &[f64]) -> Value {
        let mut terms: Vec<_> = coefficients.iter().map(|&it| self.like(x, it)).collect();
        while self.ty(x) == Type::F64 && terms.len() > 3 {
            let combine = |pair: &[Value]| match *pair {
                [low, high] => self.fma(high, x, low),
                _ => pair[0],
            };
            terms = terms.chunks(2).map(combine).collect();
            x = self.mul(x, x);
        }
        terms.into_iter().rev().reduce(|sum, term| self.fma(sum, x, term)).expect("a coefficient")
    }

    /// Evaluates an `F32` function in double precision.
    fn in_double(&mut self, x: Value, function: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let wide = self.convert(x, Type::F64);
        let result = function(self, wide);
        self.convert(result, Type::F32)
    }
}
