//! Arithmetic on booleans and on integers of any width.

use hlo_loops::{Binary, Builder, Type, Unary, Value};
use hlo_ops::ir::IntegerType;

use super::Arithmetic::{self, *};
use super::float::bits_type;

/// The instruction for `op` on booleans; `Not` is an exclusive or with true.
pub(super) fn boolean(op: Arithmetic) -> Option<Binary> {
    match op {
        Add | Or | Maximum => Some(Binary::Or),
        Multiply | And | Minimum => Some(Binary::And),
        Xor | Not => Some(Binary::Xor),
        _ => None,
    }
}

/// The one instruction that `op` is, but for wrapping.
fn instruction(op: Arithmetic, is_signed: bool) -> Option<Binary> {
    let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
    Some(match op {
        Add => Binary::Add,
        Subtract => Binary::Sub,
        Multiply => Binary::Mul,
        Divide => by_sign(Binary::Div, Binary::DivU),
        Remainder => by_sign(Binary::Rem, Binary::RemU),
        Minimum => by_sign(Binary::Min, Binary::MinU),
        Maximum => by_sign(Binary::Max, Binary::MaxU),
        And => Binary::And,
        Or => Binary::Or,
        Xor => Binary::Xor,
        ShiftLeft => Binary::Shl,
        ShiftRightSigned => Binary::Shr,
        ShiftRightLogical => Binary::ShrU,
        _ => return None,
    })
}

pub(super) fn is_defined(op: Arithmetic) -> bool {
    instruction(op, true).is_some()
        || matches!(op, Abs | Negate | Not | Sign | Popcnt | CountLeadingZeros | Power)
}

pub(super) fn apply(
    b: &mut Builder,
    op: Arithmetic,
    integer: IntegerType,
    x: Value,
    y: Value,
) -> Option<Value> {
    let (width, is_signed) = (integer.width(), integer.is_signed());
    let x = match op {
        ShiftRightSigned if !is_signed => extend(b, x, width, true),
        ShiftRightLogical | Popcnt | CountLeadingZeros if is_signed => extend(b, x, width, false),
        _ => x,
    };
    let result = match op {
        Abs if !is_signed => x,
        Abs => b.unary(Unary::Abs, x),
        Negate => b.unary(Unary::Neg, x),
        Not => b.not(x),
        Sign if !is_signed => b.binary_int(Binary::MinU, x, 1),
        Sign => {
            let at_most_one = b.binary_int(Binary::Min, x, 1);
            b.binary_int(Binary::Max, at_most_one, -1)
        }
        Popcnt => b.unary(Unary::Popcount, x),
        CountLeadingZeros => {
            let zeros = b.unary(Unary::LeadingZeros, x);
            b.binary_int(Binary::Sub, zeros, (b.ty(x).bits() - width).into())
        }
        Power => power(b, integer, x, y),
        Divide | Remainder if b.as_constant(y).is_none() => {
            divide(b, instruction(op, is_signed)?, width, x, y)
        }
        _ => b.binary(instruction(op, is_signed)?, x, y),
    };
    let stays_in_range = matches!(op, Minimum | Maximum | And | Or | Xor | Remainder);
    Some(if stays_in_range { result } else { extend(b, result, width, is_signed) })
}

/// A quotient or remainder by way of floats which, unlike integers, vectors can divide. Those of
/// 16-bit integers are exact in `F32`, and those of 32-bit ones in `F64`.
fn divide(b: &mut Builder, op: Binary, width: u32, x: Value, y: Value) -> Value {
    let (ty, is_signed) = (b.ty(x), matches!(op, Binary::Div | Binary::Rem));
    let (float, mantissa_bits) = if width <= 16 { (Type::F32, 23) } else { (Type::F64, 52) };
    let [dividend, divisor] = [x, y].map(|it| {
        let low = b.convert(it, Type::I32);
        if is_signed { b.convert(low, float) } else { b.convert_unsigned(low, float) }
    });
    let ratio = b.div(dividend, divisor);
    let whole = b.unary(Unary::Trunc, ratio);
    // Adding this leaves an integer's two's complement in the low bits.
    let shift = b.float(float, 1.5 * 2f64.powi(mantissa_bits));
    let shifted = b.add(whole, shift);
    let [shifted, shift] = [shifted, shift].map(|it| b.bitcast(it, bits_type(float)));
    let quotient = b.sub(shifted, shift);
    let quotient = b.convert(quotient, ty);
    let (zero, ones) = (b.int(ty, 0), b.int(ty, -1));
    let is_undefined = b.eq(y, zero);
    let mut result = b.select(is_undefined, ones, quotient);
    if matches!(op, Binary::Rem | Binary::RemU) {
        let multiple = b.mul(result, y);
        result = b.sub(x, multiple);
    }
    if ty == Type::I32 {
        return result;
    }
    let [x_high, y_high] = [x, y].map(|it| {
        let natural = b.binary_int(Binary::Add, it, i64::from(is_signed) << 31);
        b.binary_int(Binary::ShrU, natural, 32)
    });
    let high = b.or(x_high, y_high);
    let is_wide = b.ne(high, zero);
    b.if_any(is_wide, &[result], |b| vec![b.binary(op, x, y)])[0]
}

/// Fills the register from the low `width` bits of `x`.
pub(super) fn extend(b: &mut Builder, x: Value, width: u32, is_signed: bool) -> Value {
    let spare = i64::from(b.ty(x).bits() - width);
    if spare == 0 {
        return x;
    }
    if !is_signed {
        return b.binary_int(Binary::And, x, (u64::MAX >> (64 - width)) as i64);
    }
    let raised = b.binary_int(Binary::Shl, x, spare);
    b.binary_int(Binary::Shr, raised, spare)
}

/// By repeated squaring. A negative exponent gives zero, unless the base is 1 or -1.
fn power(b: &mut Builder, integer: IntegerType, base: Value, exponent: Value) -> Value {
    let ty = b.ty(base);
    let (zero, one) = (b.int(ty, 0), b.int(ty, 1));
    let step = |b: &mut Builder, state: &[Value]| {
        let (result, square, bits) = (state[0], state[1], state[2]);
        let lowest = b.and(bits, one);
        let (is_set, product) = (b.ne(lowest, zero), b.mul(result, square));
        let result = b.select(is_set, product, result);
        vec![result, b.mul(square, square), b.binary(Binary::ShrU, bits, one)]
    };
    let mut state = vec![one, base, exponent];
    if let Some(bits) = b.as_constant(exponent) {
        (0..u64::BITS - bits.leading_zeros()).for_each(|_| state = step(b, &state));
    } else {
        let has_bits = |b: &mut Builder, _: &mut (), state: &[Value]| b.ne(state[2], zero);
        state = b.while_loop(&mut (), &state, has_bits, |b, _, state| step(b, state));
    }
    if !integer.is_signed() {
        return state[0];
    }
    let magnitude = b.unary(Unary::Abs, base);
    let (is_negative, shrinks) = (b.lt(exponent, zero), b.ne(magnitude, one));
    let vanishes = b.and(is_negative, shrinks);
    b.select(vanishes, zero, state[0])
}
