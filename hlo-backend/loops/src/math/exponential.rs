//! The exponential and the functions made from it. All write `x = n log 2 + r` with `|r| < 0.35`.

use std::f64::consts::{LN_2, LOG2_E};

use super::coefficients::{EXP_F32, EXP_F64};
use super::underflow::{HEADROOM, is_within, scale, shrink};
use crate::{Binary, Builder, Type, Unary, Value};

/// `log 2` as the sum of two floats of the type of `x`.
pub(super) fn ln_2(b: &Builder, x: Value) -> [f64; 2] {
    let single = f64::from(LN_2 as f32);
    b.by_precision(x, [single, LN_2 - single], [LN_2, 2.3190468138462996e-17])
}

/// `x`, or a smaller value whose exponential is infinite too.
pub(super) fn limited(b: &mut Builder, x: Value) -> Value {
    b.at_most(x, b.by_precision(x, 89.0, 710.0))
}

/// `n` and `r`, and a float whose low bits hold `n`.
fn reduce(b: &mut Builder, x: Value) -> (Value, Value, Value) {
    let (n, shifted) = b.nearest_multiple(x, LOG2_E);
    (n, b.reduce_argument(x, n, &ln_2(b, x)), shifted)
}

/// `(exp(r) - 1 - r) / r²`.
pub(super) fn curvature(b: &mut Builder, r: Value) -> Value {
    b.polynomial(r, b.by_precision(r, EXP_F32, EXP_F64))
}

pub(super) fn exp_near_zero(b: &mut Builder, r: Value) -> Value {
    if b.ty(r) == Type::F64 {
        // More accurate at no extra cost: the polynomial needs the square anyway.
        let excess = expm1_near_zero(b, r);
        return b.plus(excess, 1.0);
    }
    let (one, curvature) = (b.like(r, 1.0), curvature(b, r));
    let slope = b.fma(curvature, r, one);
    b.fma(slope, r, one)
}

fn expm1_near_zero(b: &mut Builder, r: Value) -> Value {
    let (square, curvature) = (b.mul(r, r), curvature(b, r));
    b.fma(curvature, square, r)
}

/// `exp(x)` for `x` from -87.3 (-708.4 for `F64`) to [`limited`]. It is zero, though, where `n` is
/// the least exponent of a normal number, so that it is never subnormal.
pub(super) fn exp_in_range(b: &mut Builder, x: Value) -> Value {
    // As `2 exp(r)` times `2^(n - 1)`, whose exponent field the rounding leaves in the low bits.
    let ty = b.ty(x);
    let shift = ty.rounding_shift() + (ty.exponent_bias() - 1) as f64;
    let [factor, addend, two] = [LOG2_E, shift, 2.0].map(|it| b.like(x, it));
    let shifted = b.fma(x, factor, addend);
    let n = b.plus(shifted, -shift);
    let r = b.reduce_argument(x, n, &ln_2(b, x));
    let doubled = if ty == Type::F64 {
        let excess = expm1_near_zero(b, r);
        b.fma(excess, two, two)
    } else {
        let series = [1.0, 1.0].iter().chain(EXP_F32).map(|it| 2.0 * it);
        b.polynomial(r, &Vec::from_iter(series))
    };
    let bits = b.bits(shifted);
    let power = b.binary_int(Binary::Shl, bits, ty.mantissa_bits().into());
    let power = b.bitcast(power, ty);
    b.mul(doubled, power)
}

/// `usual(exp(x))`, or `tiny` of it where it is subnormal or nearly so, for a [`limited`] `x`.
/// A result of zero takes the usual way, as the masks in a softmax need.
fn exp_then(
    b: &mut Builder,
    x: Value,
    usual: impl FnOnce(&mut Builder, Value) -> Value,
    tiny: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let window = b.by_precision(x, [-104.0, -86.9], [-745.2, -707.9]);
    let (is_tiny, floor) = (is_within(b, x, window), b.by_precision(x, -87.3, -708.4));
    let raised = b.at_least(x, floor);
    let result = exp_in_range(b, raised);
    let usual = usual(b, result);
    b.if_any(is_tiny, &[usual], |b| {
        let floor = b.like(x, floor);
        let x = b.select(is_tiny, x, floor);
        let (_, r, shifted) = reduce(b, x);
        let (fraction, power) = (exp_near_zero(b, r), power_of_two(b, shifted, HEADROOM.into()));
        let enlarged = b.mul(fraction, power);
        let result = shrink(b, enlarged);
        vec![tiny(b, result)]
    })[0]
}

pub fn exp(b: &mut Builder, x: Value) -> Value {
    let x = limited(b, x);
    exp_then(b, x, |_, it| it, |_, it| it)
}

pub fn exp2(b: &mut Builder, x: Value) -> Value {
    let x = b.at_most(x, b.by_precision(x, 128.0, 1024.0));
    let n = b.unary(Unary::RoundEven, x);
    let rest = b.sub(x, n);
    let r = b.times(rest, LN_2);
    let fraction = exp_near_zero(b, r);
    scale(b, fraction, n)
}

/// `2^(n + offset)`, which must be normal, from a float whose low bits hold `n`.
fn power_of_two(b: &mut Builder, shifted: Value, offset: i64) -> Value {
    let ty = b.ty(shifted);
    let bits = b.bits(shifted);
    let biased = b.binary_int(Binary::Add, bits, ty.exponent_bias() + offset);
    let power = b.binary_int(Binary::Shl, biased, ty.mantissa_bits().into());
    b.bitcast(power, ty)
}

/// `expm1(x) * 2^offset`, for `x` small enough that `2^(n + offset)` is finite.
fn scaled_expm1(b: &mut Builder, x: Value, offset: i32) -> Value {
    let (_, r, shifted) = reduce(b, x);
    let (fraction, power) = (expm1_near_zero(b, r), power_of_two(b, shifted, offset.into()));
    let whole = b.plus(power, -2f64.powi(offset));
    b.fma(fraction, power, whole)
}

pub fn expm1(b: &mut Builder, x: Value) -> Value {
    let clamped = limited(b, x);
    let clamped = b.at_least(clamped, -40.0);
    let half = scaled_expm1(b, clamped, -1);
    let (result, magnitude) = (b.add(half, half), b.abs(x));
    // Halving would lose a subnormal's last bit, and the sum a zero's sign.
    let is_tiny = b.is_below(magnitude, 1e-20);
    b.select(is_tiny, x, result)
}

pub fn tanh(b: &mut Builder, x: Value) -> Value {
    let magnitude = b.abs(x);
    let magnitude = b.at_most(magnitude, 20.0);
    let double = b.add(magnitude, magnitude);
    let numerator = scaled_expm1(b, double, 0);
    let denominator = b.plus(numerator, 2.0);
    let result = b.div(numerator, denominator);
    b.times_sign_of(result, x)
}

pub fn logistic(b: &mut Builder, x: Value) -> Value {
    // Only the exponential of a negative number keeps the lower tail from overflowing.
    let sign_bit = b.like(x, -0.0);
    let negative = b.or(x, sign_bit);
    let is_positive = b.is_above(x, 0.0);
    let numerator = |b: &mut Builder, small| b.except(small, is_positive, 1.0);
    let quotient = |b: &mut Builder, small| {
        let (numerator, denominator) = (numerator(b, small), b.plus(small, 1.0));
        b.div(numerator, denominator)
    };
    exp_then(b, negative, quotient, numerator)
}
