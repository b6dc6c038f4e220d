//! Floats of fewer than 32 bits: rounding to them, and their bit patterns.

use std::cell::RefCell;

use hlo_loops::{Binary, Builder, Type, Unary, Value};
use hlo_ops::ir::FloatFormat;

use super::float::{bits_type, with_sign};
use super::formula::Term;
use super::twofold::two_sum;

const F32_MANTISSA_BITS: u32 = 23;
const F32_BIAS: i32 = 127;

/// Whether the bits of `format` are the leading bits of the equal `F32`.
fn is_truncated_f32(format: FloatFormat) -> bool {
    format.exponent_bits() == 8 && format.is_signed()
}

fn magnitude_mask(format: FloatFormat) -> i64 {
    (1 << (format.exponent_bits() + format.mantissa_bits())) - 1
}

fn smallest_normal(format: FloatFormat) -> f64 {
    2f64.powi(i32::from(format.has_zero()) - format.bias())
}

fn largest(format: FloatFormat) -> f64 {
    let mantissa_bits = format.mantissa_bits() as i32;
    if format.has_infinity() {
        return (2.0 - 2f64.powi(-mantissa_bits)) * 2f64.powi(format.bias());
    }
    let mask = magnitude_mask(format) as u64;
    // `max` passes over the pattern that is NaN.
    format.decode(mask).max(format.decode(mask - 1))
}

/// The value of `format` that is nearest to an `F32` or `F64`, as [`FloatFormat::round`] has it.
pub(super) fn round(b: &mut Builder, x: Value, format: FloatFormat) -> Value {
    match (format, b.ty(x)) {
        (FloatFormat::F64, _) => b.convert(x, Type::F64),
        (FloatFormat::F32, _) => b.convert(x, Type::F32),
        (FloatFormat::F16, Type::F32) => {
            let bits = b.f32_to_half(x);
            b.half_to_f32(bits)
        }
        (_, Type::F32) if is_truncated_f32(format) => {
            let rounded = round_significand(b, x, format);
            let (is_nan, nan) = (b.ne(x, x), b.float(Type::F32, f64::NAN));
            let nan = with_sign(b, nan, x);
            b.select(is_nan, nan, rounded)
        }
        _ => {
            let x = if format.exponent_bits() == 8 { b.convert(x, Type::F64) } else { x };
            let rounded = round_by_addition(b, x, format);
            b.convert(rounded, Type::F32)
        }
    }
}

/// As [`round`], for one instruction's result from values of `format`. If that is NaN, it has the
/// payload of an operand or none, and so is left as it is by the rounding of any other value.
pub(super) fn round_result(b: &mut Builder, x: Value, format: FloatFormat) -> Value {
    let is_plain = format.bit_width() < 32 && is_truncated_f32(format);
    if is_plain { round_significand(b, x, format) } else { round(b, x, format) }
}

/// `x * y + addend` for values of any `format`, rounded once.
pub(super) fn fma(b: &mut Builder, operands: [Value; 3], format: FloatFormat) -> Value {
    if format.bit_width() >= 32 {
        return b.fma(operands[0], operands[1], operands[2]);
    }
    // The product is exact in this type.
    let ty = if format.exponent_bits() < 8 { Type::F32 } else { Type::F64 };
    let builder = RefCell::new(b);
    let [x, y, addend] =
        operands.map(|value| Term { builder: &builder, value }.map(|b, it| b.convert(it, ty)));
    let (sum, error) = two_sum(x * y, addend);
    // An inexact sum goes to its odd neighbour, which the narrow format never takes for a tie.
    let odd = sum.zip(error, |b, sum, error| {
        let ty = b.ty(sum);
        let [sum, error] = [sum, error].map(|it| b.bitcast(it, bits_type(ty)));
        let signs = b.xor(sum, error);
        let overshoot = b.binary_int(Binary::ShrU, signs, (ty.bits() - 1).into());
        let truncated = b.sub(sum, overshoot);
        let odd = b.binary_int(Binary::Or, truncated, 1);
        b.bitcast(odd, ty)
    });
    sum.unless(error.abs().is_above(0.0), odd).map(|b, it| round(b, it, format)).value
}

fn round_significand(b: &mut Builder, x: Value, format: FloatFormat) -> Value {
    let bits = b.bitcast(x, Type::I32);
    let rounded = round_off(b, bits, F32_MANTISSA_BITS - format.mantissa_bits());
    b.bitcast(rounded, Type::F32)
}

/// Rounds away the low `count` bits of an integer, ties to even.
fn round_off(b: &mut Builder, bits: Value, count: u32) -> Value {
    let kept = b.binary_int(Binary::ShrU, bits, count.into());
    let odd = b.binary_int(Binary::And, kept, 1);
    let biased = b.binary_int(Binary::Add, bits, (1 << (count - 1)) - 1);
    let sum = b.add(biased, odd);
    b.binary_int(Binary::And, sum, -1 << count)
}

/// Adds and takes away a power of two whose last place is that of `x` in `format`.
fn round_by_addition(b: &mut Builder, x: Value, format: FloatFormat) -> Value {
    let (ty, largest) = (b.ty(x), largest(format));
    let precision = if ty == Type::F64 { 52 } else { F32_MANTISSA_BITS };
    let spare = 2f64.powi((precision - format.mantissa_bits()) as i32);
    let [zero, infinity, nan, floor, ceiling, spare, limit, overflow] = [
        0.0,
        f64::INFINITY,
        format.round(f64::NAN),
        smallest_normal(format),
        2.0 * largest,
        spare,
        largest,
        format.round(f64::INFINITY).abs(),
    ]
    .map(|value| b.float(ty, value));
    let magnitude = b.unary(Unary::Abs, x);
    let (low, high) = (b.max(magnitude, floor), ceiling);
    let bounded = b.min(low, high);
    let binade = b.and(bounded, infinity);
    let shifter = b.mul(binade, spare);
    let shifted = b.add(magnitude, shifter);
    let rounded = b.sub(shifted, shifter);
    let overflows = b.lt(limit, rounded);
    let rounded = b.select(overflows, overflow, rounded);
    if !format.has_zero() {
        let (is_positive, rounded) = (b.lt(zero, x), b.max(rounded, floor));
        return b.select(is_positive, rounded, nan);
    }
    if !format.is_signed() {
        let is_natural = b.le(zero, x);
        return b.select(is_natural, rounded, nan);
    }
    let is_nan = b.ne(x, x);
    if !format.has_nan() {
        let signed = with_sign(b, rounded, x);
        return b.select(is_nan, nan, signed);
    }
    let nan = b.unary(Unary::Abs, nan);
    let rounded = b.select(is_nan, nan, rounded);
    let signed = with_sign(b, rounded, x);
    // Adding zero turns only negative zero into something else.
    if format.has_negative_zero() { signed } else { b.add(signed, zero) }
}

/// The float whose bits are the low ones of an integer, the others being zero.
pub(super) fn decode(b: &mut Builder, bits: Value, format: FloatFormat) -> Value {
    if format == FloatFormat::F16 {
        return b.half_to_f32(bits);
    }
    if format == FloatFormat::F64 {
        return b.bitcast(bits, Type::F64);
    }
    let shift = i64::from(F32_MANTISSA_BITS - format.mantissa_bits());
    if is_truncated_f32(format) {
        let bits = b.binary_int(Binary::Shl, bits, shift);
        return b.bitcast(bits, Type::F32);
    }
    let values = (0..=u8::MAX).map(|bits| format.decode(bits.into()) as f32);
    let mask = magnitude_mask(format);
    let magnitude = b.binary_int(Binary::And, bits, mask);
    let fields = b.binary_int(Binary::Shl, magnitude, shift);
    let normal = b.binary_int(Binary::Add, fields, i64::from(F32_BIAS - format.bias()) << 23);
    let normal = b.bitcast(normal, Type::F32);
    let first_normal = b.int(Type::I32, 1 << format.mantissa_bits());
    let is_subnormal = b.lt(magnitude, first_normal);
    let subnormal = if format.has_zero() {
        let (units, unit) = (b.convert(magnitude, Type::F32), b.float(Type::F32, format.decode(1)));
        b.mul(units, unit)
    } else {
        b.float(Type::F32, format.decode(0))
    };
    let mut value = b.select(is_subnormal, subnormal, normal);
    let first_special = values.take(mask as usize + 2).position(|value| !value.is_finite());
    if let Some(first) = first_special.map(|first| first as i64) {
        let first_bits = b.int(Type::I32, first);
        let is_special =
            if first > mask { b.eq(bits, first_bits) } else { b.le(first_bits, magnitude) };
        let exponent = if format.has_infinity() { 0x7f80_0000 } else { 0x7fc0_0000 };
        let special = b.binary_int(Binary::Or, fields, exponent);
        let special = b.bitcast(special, Type::F32);
        value = b.select(is_special, special, value);
    }
    if !format.is_signed() {
        return value;
    }
    let sign = b.binary_int(Binary::Shl, bits, (32 - format.bit_width()).into());
    let sign = b.bitcast(sign, Type::F32);
    with_sign(b, value, sign)
}

/// The bits of `x`, which `format` holds exactly, as the low ones of an integer.
pub(super) fn encode(b: &mut Builder, x: Value, format: FloatFormat) -> Value {
    if format == FloatFormat::F16 {
        return b.f32_to_half(x);
    }
    let bits = b.bitcast(x, bits_type(b.ty(x)));
    if format == FloatFormat::F64 {
        return bits;
    }
    let shift = i64::from(F32_MANTISSA_BITS - format.mantissa_bits());
    if is_truncated_f32(format) {
        return b.binary_int(Binary::ShrU, bits, shift);
    }
    let mask = magnitude_mask(format);
    let magnitude = b.unary(Unary::Abs, x);
    let fields = b.binary_int(Binary::And, bits, i32::MAX.into());
    let fields = b.binary_int(Binary::ShrU, fields, shift);
    if !format.has_zero() {
        return fields;
    }
    let rebias = i64::from(F32_BIAS - format.bias()) << format.mantissa_bits();
    let normal = b.binary_int(Binary::Sub, fields, rebias);
    let [floor, per_unit, infinity] =
        [smallest_normal(format), format.decode(1).recip(), f64::INFINITY]
            .map(|value| b.float(Type::F32, value));
    let (is_subnormal, units) = (b.lt(magnitude, floor), b.mul(magnitude, per_unit));
    let subnormal = b.convert(units, Type::I32);
    let finite = b.select(is_subnormal, subnormal, normal);
    let special = match format.has_infinity() {
        true => b.binary_int(Binary::And, fields, mask),
        false => b.int(Type::I32, format.encode(f64::NAN.abs()) as i64),
    };
    let is_finite = b.lt(magnitude, infinity);
    let unsigned = b.select(is_finite, finite, special);
    let sign = b.binary_int(Binary::ShrU, bits, (32 - format.bit_width()).into());
    let sign = b.binary_int(Binary::And, sign, mask + 1);
    b.or(unsigned, sign)
}

/// Rounds `x` as if `format` had at most these many bits, and no subnormals if its range shrinks.
pub(super) fn reduce_precision(
    b: &mut Builder,
    x: Value,
    format: FloatFormat,
    exponent_bits: u32,
    mantissa_bits: u32,
) -> Value {
    let mut result = b.unary(Unary::Abs, x);
    let [zero, one, overflow] =
        [0.0, 1.0, format.round(f64::INFINITY)].map(|value| b.float(b.ty(x), value));
    if mantissa_bits < format.mantissa_bits() {
        let bits = encode(b, result, format);
        let rounded = round_off(b, bits, format.mantissa_bits() - mantissa_bits);
        let rounded = decode(b, rounded, format);
        result = if format.has_infinity() {
            rounded
        } else {
            // The largest numbers carry into the sign, and so come out as zero or NaN.
            let (was_small, is_large) = (b.lt(result, one), b.le(one, rounded));
            let large = b.select(is_large, rounded, overflow);
            b.select(was_small, rounded, large)
        };
    }
    if exponent_bits < format.exponent_bits() {
        let bias = (1 << exponent_bits.saturating_sub(1)) - 1;
        let [floor, ceiling] =
            [1 - bias, 1 + bias].map(|exponent| b.float(b.ty(x), 2f64.powi(exponent)));
        let (underflows, overflows) = (b.lt(result, floor), b.le(ceiling, result));
        let bounded = b.select(overflows, overflow, result);
        result = b.select(underflows, zero, bounded);
    }
    result = with_sign(b, result, x);
    if !format.has_negative_zero() {
        result = round(b, result, format);
    }
    let is_nan = b.ne(x, x);
    // A format without mantissa bits has no NaN.
    let for_nan =
        if mantissa_bits == 0 { b.float(b.ty(x), format.round(f64::INFINITY)) } else { x };
    b.select(is_nan, for_nan, result)
}
