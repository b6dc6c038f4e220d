//! Arithmetic on `F32` and `F64`.

use hlo_loops::{Binary, Builder, Type, Unary, Value, math};

use super::Arithmetic::{self, *};
use super::gamma;

pub(super) fn function(op: Arithmetic) -> Option<fn(&mut Builder, Value, Value) -> Value> {
    Some(match op {
        Add => Builder::add,
        Subtract => Builder::sub,
        Multiply => Builder::mul,
        Divide => Builder::div,
        Minimum => Builder::min,
        Maximum => Builder::max,
        Atan2 => math::atan2,
        Power => math::pow,
        Remainder => math::rem,
        Abs => |b, x, _| b.unary(Unary::Abs, x),
        Negate => |b, x, _| b.unary(Unary::Neg, x),
        Ceil => |b, x, _| b.unary(Unary::Ceil, x),
        Floor => |b, x, _| b.unary(Unary::Floor, x),
        RoundNearestEven => |b, x, _| b.unary(Unary::RoundEven, x),
        RoundNearestAfz => |b, x, _| math::round_away(b, x),
        Sqrt => |b, x, _| b.unary(Unary::Sqrt, x),
        Rsqrt => |b, x, _| math::rsqrt(b, x),
        Cbrt => |b, x, _| math::cbrt(b, x),
        Sine => |b, x, _| math::sin(b, x),
        Cosine => |b, x, _| math::cos(b, x),
        Tan => |b, x, _| math::tan(b, x),
        Tanh => |b, x, _| math::tanh(b, x),
        Erf => |b, x, _| math::erf(b, x),
        Erfc => |b, x, _| math::erfc(b, x),
        ErfInv => |b, x, _| math::erf_inv(b, x),
        Lgamma => |b, x, _| gamma::lgamma(b, x),
        Digamma => |b, x, _| gamma::digamma(b, x),
        Exp2 => |b, x, _| math::exp2(b, x),
        Exponential => |b, x, _| math::exp(b, x),
        ExponentialMinusOne => |b, x, _| math::expm1(b, x),
        Log => |b, x, _| math::log(b, x),
        Log2 => |b, x, _| math::log2(b, x),
        LogPlusOne => |b, x, _| math::log1p(b, x),
        Logistic => |b, x, _| math::logistic(b, x),
        Sign => |b, x, _| sign(b, x),
        And | Or | Xor | Not | Popcnt | CountLeadingZeros => return None,
        ShiftLeft | ShiftRightSigned | ShiftRightLogical => return None,
    })
}

/// Whether the result is an operand, but for its sign, and so needs no rounding.
pub(super) fn is_exact(op: Arithmetic) -> bool {
    matches!(op, Abs | Negate | Minimum | Maximum)
}

/// The integer type of the same width.
pub(super) fn bits_type(ty: Type) -> Type {
    if ty.bits() == 64 { Type::I64 } else { Type::I32 }
}

/// `magnitude`, whose sign bit is clear, with the sign of `sign`.
pub(super) fn with_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let sign_bit = b.float(b.ty(sign), -0.0);
    let sign = b.and(sign, sign_bit);
    b.or(magnitude, sign)
}

fn sign(b: &mut Builder, x: Value) -> Value {
    let (zero, one) = (b.float(b.ty(x), 0.0), b.float(b.ty(x), 1.0));
    let magnitude = b.unary(Unary::Abs, x);
    let (has_sign, unit) = (b.lt(zero, magnitude), with_sign(b, one, x));
    b.select(has_sign, unit, x)
}

pub(super) fn is_finite(b: &mut Builder, x: Value) -> Value {
    let (magnitude, infinity) = (b.unary(Unary::Abs, x), b.float(b.ty(x), f64::INFINITY));
    b.lt(magnitude, infinity)
}

/// `x`, but one positive value for both zeros and one for all NaNs.
pub(super) fn canonical(b: &mut Builder, x: Value) -> Value {
    let [zero, nan] = [0.0, f64::NAN.abs()].map(|it| b.float(b.ty(x), it));
    let (is_zero, is_nan) = (b.eq(x, zero), b.ne(x, x));
    let number = b.select(is_zero, zero, x);
    b.select(is_nan, nan, number)
}

/// A signed integer that is ordered as IEEE 754's `totalOrder` orders `x`.
pub(super) fn total_order_key(b: &mut Builder, x: Value) -> Value {
    let bits = b.bitcast(x, bits_type(b.ty(x)));
    let sign = b.binary_int(Binary::Shr, bits, 63);
    let flip = b.binary_int(Binary::ShrU, sign, 1);
    b.xor(bits, flip)
}
