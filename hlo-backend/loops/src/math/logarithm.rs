//! The logarithm and the powers made from it.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::coefficients::{ATANH_F64, ATANH_REST_F64, LOG_F32};
use super::exponential::{curvature, exp, exp_in_range, limited, ln_2};
use super::underflow::{scale, to_single};
use crate::{Binary, Builder, Comparison, Type, Unary, Value};

/// Writes a positive normal `x` as `2^n (1 + f)` with `1 + f` between `√½` and `√2`.
fn split(b: &mut Builder, x: Value) -> (Value, Value) {
    let ty = b.ty(x);
    let (one, lowest) = (ty.float_bits(1.0) as i64, ty.float_bits(FRAC_1_SQRT_2) as i64);
    let bits = b.bits(x);
    let bits = b.binary_int(Binary::Add, bits, one - lowest);
    let biased = b.binary_int(Binary::ShrU, bits, ty.mantissa_bits().into());
    let n = b.binary_int(Binary::Sub, biased, ty.exponent_bias());
    let mantissa = b.binary_int(Binary::And, bits, (1 << ty.mantissa_bits()) - 1);
    let mantissa = b.binary_int(Binary::Add, mantissa, lowest);
    let mantissa = b.bitcast(mantissa, ty);
    (b.convert(n, ty), b.plus(mantissa, -1.0))
}

/// Two factors of `log(1 + f) - f`.
fn bend(b: &mut Builder, f: Value) -> (Value, Value) {
    if b.ty(f) == Type::F32 {
        let square = b.mul(f, f);
        (b.polynomial(f, LOG_F32), square)
    } else {
        // log(1 + f) = 2 atanh(s), and 2s = f - sf.
        let denominator = b.plus(f, 2.0);
        let s = b.div(f, denominator);
        let square = b.mul(s, s);
        let series = b.polynomial(square, ATANH_F64);
        let excess = b.subtract_product(f, square, series);
        (b.unary(Unary::Neg, s), excess)
    }
}

/// `n log 2 + log(1 + f)`.
fn combine(b: &mut Builder, n: Value, f: Value) -> Value {
    let (first, second) = bend(b, f);
    let fraction = b.fma(first, second, f);
    let [high, low] = ln_2(b, f);
    b.reduce_argument(fraction, n, &[-low, -high])
}

/// `log(x)` for a positive normal `x`.
pub(super) fn log_of_normal(b: &mut Builder, x: Value) -> Value {
    let (n, f) = split(b, x);
    combine(b, n, f)
}

/// Corrects `result` where `x`, whose logarithm it is, is not positive and finite.
fn with_special_values(b: &mut Builder, result: Value, x: Value) -> Value {
    let is_finite = b.is_below(x, f64::INFINITY);
    let result = b.select(is_finite, result, x);
    let (is_zero, is_negative) = (b.equals(x, 0.0), b.is_below(x, 0.0));
    let result = b.except(result, is_zero, f64::NEG_INFINITY);
    b.except(result, is_negative, f64::NAN)
}

/// As [`split`], for subnormals too.
fn split_any(b: &mut Builder, x: Value) -> (Value, Value) {
    let smallest_normal = b.by_precision(x, f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE);
    let is_subnormal = b.is_below(x, smallest_normal);
    let enlarged = b.times(x, 2f64.powi(60));
    let normal = b.select(is_subnormal, enlarged, x);
    let (n, f) = split(b, normal);
    let lowered = b.plus(n, -60.0);
    (b.select(is_subnormal, lowered, n), f)
}

pub fn log(b: &mut Builder, x: Value) -> Value {
    let (usual, ty) = (log_of_normal(b, x), b.ty(x));
    let (least, bits) = (1 << ty.mantissa_bits(), b.bits(x));
    let above_least = b.binary_int(Binary::Sub, bits, least);
    let normals = b.int(b.ty(bits), ty.float_bits(f64::INFINITY) as i64 - least);
    let is_special = b.compare(Comparison::LeU, normals, above_least);
    b.if_any(is_special, &[usual], |b| {
        let (is_small, is_positive) = (b.is_below(x, 1.0), b.is_above(x, 0.0));
        let is_small = b.and(is_small, is_positive);
        let is_subnormal = b.and(is_small, is_special);
        let result = b.if_any(is_subnormal, &[usual], |b| {
            let (n, f) = split_any(b, x);
            vec![combine(b, n, f)]
        });
        vec![with_special_values(b, result[0], x)]
    })[0]
}

pub fn log2(b: &mut Builder, x: Value) -> Value {
    let (n, f) = split_any(b, x);
    let low = b.by_precision(x, LOG2_E - f64::from(LOG2_E as f32), 2.0355273740931033e-17);
    let (high, (first, second)) = (b.like(x, LOG2_E), bend(b, f));
    let (bend, low) = (b.mul(first, second), b.times(f, low));
    let small = b.fma(bend, high, low);
    let fraction = b.fma(f, high, small);
    let result = b.add(n, fraction);
    with_special_values(b, result, x)
}

pub fn log1p(b: &mut Builder, x: Value) -> Value {
    let sum = b.plus(x, 1.0);
    let (rough, kept) = (log_of_normal(b, sum), b.plus(sum, -1.0));
    let lost = b.sub(x, kept);
    let correction = b.div(lost, sum);
    let result = b.add(rough, correction);
    let is_tiny = b.equals(sum, 1.0);
    let result = b.select(is_tiny, x, result);
    with_special_values(b, result, sum)
}

/// `|x|^y` for an `F32` base and an `F64` exponent.
fn power_of_magnitude(b: &mut Builder, x: Value, y: Value) -> Value {
    let x = b.convert(x, Type::F64);
    let magnitude = b.abs(x);
    let logarithm = log_of_normal(b, magnitude);
    let logarithm = with_special_values(b, logarithm, magnitude);
    let exponent = b.mul(logarithm, y);
    let exponent = b.at_most(exponent, 89.0);
    let exponent = b.at_least(exponent, -105.0);
    let power = exp_in_range(b, exponent);
    to_single(b, power)
}

/// `log 2` in two parts, of which the first has an exact product with any exponent.
const SHORT_LN_2: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];

/// The rounded product and what it lacks.
fn exact_product(b: &mut Builder, x: Value, y: Value) -> (Value, Value) {
    let product = b.mul(x, y);
    let negated = b.unary(Unary::Neg, product);
    (product, b.fma(x, y, negated))
}

/// The logarithm of a positive `F64` to about 64 bits, as a sum: `2s + 2s³/3 + ...`, in which the
/// first two terms keep their rounding errors.
fn extended_log(b: &mut Builder, x: Value) -> (Value, Value) {
    const TWO_THIRDS_LOW: f64 = 3.700743415417188e-17;
    let (n, f) = split_any(b, x);
    let [one, two, two_thirds] = [1.0, 2.0, 2.0 / 3.0].map(|it| b.like(x, it));
    let (divisor, divisor_low) = b.exact_sum(two, f);
    let inverse = b.div(one, divisor);
    let s = b.mul(f, inverse);
    let rest = b.subtract_product(f, s, divisor);
    let rest = b.subtract_product(rest, s, divisor_low);
    let s_low = b.mul(rest, inverse);

    let (square, square_low) = exact_product(b, s, s);
    let (cube, cube_low) = exact_product(b, square, s);
    let cube_low = b.fma(square_low, s, cube_low);
    let (term, term_low) = exact_product(b, cube, two_thirds);
    let (whole, double) = (b.times(n, SHORT_LN_2[0]), b.add(s, s));
    let (sum, first_low) = b.exact_sum(whole, double);
    let (sum, second_low) = b.exact_sum(sum, term);

    let series = b.polynomial(square, ATANH_REST_F64);
    let [last_bits, ln_2_low] = [TWO_THIRDS_LOW, SHORT_LN_2[1]].map(|it| b.like(x, it));
    let (series, slope) = (b.fma(series, square, last_bits), b.polynomial(square, &[2.0; 3]));
    let low = b.add(first_low, second_low);
    let low = b.add(low, term_low);
    let products = [(cube_low, two_thirds), (s_low, slope), (n, ln_2_low), (cube, series)];
    let low = products.into_iter().fold(low, |low, (x, y)| b.fma(x, y, low));
    b.exact_sum(sum, low)
}

/// `|x|^y` for `F64` values. An error in the exponent's last place would be hundreds in the result's.
fn extended_power_of_magnitude(b: &mut Builder, x: Value, y: Value) -> Value {
    let magnitude = b.abs(x);
    let (logarithm, logarithm_low) = extended_log(b, magnitude);
    let logarithm = with_special_values(b, logarithm, magnitude);
    let (exponent, low) = exact_product(b, logarithm, y);
    let low = b.fma(logarithm_low, y, low);
    let (overflows, exponent) = (b.is_above(exponent, 710.0), limited(b, exponent));
    let low = b.except(low, overflows, 0.0);

    let (n, _) = b.nearest_multiple(exponent, LOG2_E);
    let [high, low] = [(exponent, SHORT_LN_2[0]), (low, SHORT_LN_2[1])]
        .map(|(it, part)| b.reduce_argument(it, n, &[part]));
    let (r, r_low) = b.exact_sum(high, low);
    let one = b.like(x, 1.0);
    let (line, line_low) = b.exact_sum(one, r);
    let low = b.fma(r_low, line, line_low);
    let (square, curvature) = (b.mul(r, r), curvature(b, r));
    let low = b.fma(square, curvature, low);
    let fraction = b.add(line, low);
    scale(b, fraction, n)
}

pub fn cbrt(b: &mut Builder, x: Value) -> Value {
    if b.ty(x) == Type::F64 {
        let magnitude = b.abs(x);
        let logarithm = log(b, magnitude);
        let exponent = b.times(logarithm, 1.0 / 3.0);
        let rough = exp(b, exponent);
        // One step of Newton's method, which makes NaN of zero and infinity.
        let square = b.mul(rough, rough);
        let other = b.div(magnitude, square);
        let (gap, third) = (b.sub(other, rough), b.like(x, 1.0 / 3.0));
        let root = b.fma(gap, third, rough);
        let is_number = b.eq(root, root);
        let root = b.select(is_number, root, rough);
        return b.times_sign_of(root, x);
    }
    let third = b.float(Type::F64, 1.0 / 3.0);
    let root = power_of_magnitude(b, x, third);
    b.times_sign_of(root, x)
}

pub fn pow(b: &mut Builder, x: Value, y: Value) -> Value {
    let one = b.like(x, 1.0);
    match b.as_constant(y).map(|bits| b.ty(y).float(bits)) {
        Some(-1.0) => return b.div(one, x),
        Some(1.0) => return x,
        Some(2.0) => return b.mul(x, x),
        Some(3.0) => {
            let square = b.mul(x, x);
            return b.mul(square, x);
        }

        _ => {}
    }
    let exponent = b.convert(y, Type::F64);
    let result = match b.ty(x) {
        Type::F64 => extended_power_of_magnitude(b, x, y),
        _ => power_of_magnitude(b, x, exponent),
    };
    // These would be zero times infinity, or ignore a NaN.
    let magnitude = b.abs(x);
    let (is_unit, is_zeroth) = (b.equals(magnitude, 1.0), b.equals(y, 0.0));
    let is_one = b.or(is_unit, is_zeroth);
    let result = b.select(is_one, one, result);

    let (whole, half) = (b.unary(Unary::Trunc, y), b.times(y, 0.5));
    let (is_fractional, whole_half) = (b.ne(whole, y), b.unary(Unary::Trunc, half));
    let parity = b.sub(half, whole_half);
    let parity = b.abs(parity);
    let (is_odd, signed) = (b.equals(parity, 0.5), b.times_sign_of(result, x));
    let result = b.select(is_odd, signed, result);

    let (is_negative, is_finite) = (b.is_below(x, 0.0), b.is_above(x, f64::NEG_INFINITY));
    let is_complex = b.and(is_negative, is_finite);
    let is_complex = b.and(is_complex, is_fractional);
    b.except(result, is_complex, f64::NAN)
}
