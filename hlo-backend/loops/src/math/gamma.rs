//! The logarithm of the gamma function and its derivative, for a positive `F64`.
//!
//! A large argument takes Stirling's series. A small one is brought between 1 and 3 by whole steps,
//! where a polynomial stands for the function without its zeros.

use super::coefficients::{DIGAMMA_F64, DIGAMMA_TAIL_F64, LGAMMA_F64, LGAMMA_TAIL_F64};
use super::logarithm::log;
use crate::{Builder, Unary, Value};

const LARGE: u32 = 10;
/// `log(2π) / 2 - 1/2`.
const STIRLING_CONSTANT: f64 = 0.4189385332046727;
/// The zero of the digamma function, less 1, in two parts.
const DIGAMMA_ZERO: [f64; 2] = [0.46163214496836236, -1.5522348162858677e-17];

/// How an `x` below [`LARGE`] is brought to the `y` between 1 and 3.
struct Steps {
    /// Where this holds, `y` is `x + 1`.
    is_raised: Value,
    /// `y - 1` and `y - 2`.
    from_one: Value,
    from_two: Value,
    /// `y (y + 1) ... (x - 1)`, and its derivative.
    product: Value,
    slope: Value,
}

impl Steps {
    fn of(b: &mut Builder, x: Value) -> Self {
        let (is_raised, whole) = (b.is_below(x, 1.0), b.unary(Unary::Floor, x));
        let down = b.plus(whole, -1.0);
        let down = b.at_least(down, 1.0);
        let down = b.except(down, is_raised, 0.0);
        let from_one = b.sub(x, down);
        let (mut product, mut slope) = (b.like(x, 1.0), b.like(x, 0.0));
        for step in 1..LARGE - 2 {
            let factor = b.plus(x, -f64::from(step));
            let is_done = b.is_below(factor, 2.0);
            let (next, next_slope) = (b.mul(product, factor), b.fma(slope, factor, product));
            (product, slope) =
                (b.select(is_done, product, next), b.select(is_done, slope, next_slope));
        }
        Steps { is_raised, from_one, from_two: b.plus(from_one, -1.0), product, slope }
    }
}

/// `1 / x`, and a polynomial in its square.
fn tail(b: &mut Builder, x: Value, coefficients: &[f64]) -> (Value, Value) {
    let one = b.like(x, 1.0);
    let inverse = b.div(one, x);
    let square = b.mul(inverse, inverse);
    (inverse, b.polynomial(square, coefficients))
}

pub fn lgamma_of_positive(b: &mut Builder, x: Value) -> Value {
    let Steps { is_raised, from_one, from_two, product, .. } = Steps::of(b, x);
    let is_small = b.is_below(x, LARGE.into());
    let argument = b.select(is_raised, x, product);
    let argument = b.select(is_small, argument, x);
    let log = log(b, argument);

    let (zeros, ratio) = (b.mul(from_one, from_two), b.polynomial(from_two, LGAMMA_F64));
    let opposite = b.unary(Unary::Neg, log);
    let steps = b.select(is_raised, opposite, log);
    let small = b.fma(zeros, ratio, steps);

    let ((inverse, series), constant) = (tail(b, x, LGAMMA_TAIL_F64), b.like(x, STIRLING_CONSTANT));
    let rest = b.fma(inverse, series, constant);
    let (factor, log) = (b.plus(x, -0.5), b.plus(log, -1.0));
    let large = b.fma(factor, log, rest);
    b.select(is_small, small, large)
}

pub fn digamma_of_positive(b: &mut Builder, x: Value) -> Value {
    let Steps { is_raised, from_one, from_two, product, slope } = Steps::of(b, x);
    let (inverse, series) = tail(b, x, DIGAMMA_TAIL_F64);
    let from_zero = DIGAMMA_ZERO.iter().fold(from_one, |rest, part| b.plus(rest, -part));
    let (lowered, raised) = (b.div(slope, product), b.unary(Unary::Neg, inverse));
    let (steps, ratio) =
        (b.select(is_raised, raised, lowered), b.polynomial(from_two, DIGAMMA_F64));
    let small = b.fma(from_zero, ratio, steps);

    let (half, log) = (b.like(x, 0.5), log(b, x));
    let rest = b.fma(inverse, series, half);
    let large = b.subtract_product(log, inverse, rest);
    let is_small = b.is_below(x, LARGE.into());
    b.select(is_small, small, large)
}
