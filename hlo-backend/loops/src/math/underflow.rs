//! Results that may be subnormal.
//!
//! An instruction that makes or takes a subnormal costs many processors a hundred cycles or more,
//! so these results are rounded at a larger scale and put together from their bits.

use crate::{Binary, Builder, Comparison, Type, Value};
use hlo_cpu::Subnormals;

/// The power of two by which a small result is enlarged while it is rounded.
pub(super) const HEADROOM: i32 = 64;

fn least_normal_exponent(ty: Type) -> i32 {
    1 - ty.exponent_bias() as i32
}

/// Whether `x` is in a range of negative numbers, with one comparison.
pub(super) fn is_within(b: &mut Builder, x: Value, [lowest, highest]: [f64; 2]) -> Value {
    let [first, last] = [highest, lowest].map(|limit| b.ty(x).float_bits(limit) as i64);
    let bits = b.bits(x);
    let (offset, width) = (b.binary_int(Binary::Sub, bits, first), b.int(b.ty(bits), last - first));
    b.compare(Comparison::LeU, offset, width)
}

/// `usual(fraction * 2^n)`, or `tiny` of it where it is subnormal or nearly so. `tiny` must do no
/// arithmetic.
///
/// `fraction` and `n` are as [`Binary::Scale`] wants them, and `fraction` is at least `2^-5`.
pub(super) fn scale_then(
    b: &mut Builder,
    (fraction, n): (Value, Value),
    usual: impl FnOnce(&mut Builder, Value) -> Value,
    tiny: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let ty = b.ty(n);
    // Below this range of `n`, `Scale` gives zero at no cost.
    let is_tiny = is_within(b, n, [ty.least_exponent(), f64::from(least_normal_exponent(ty) + 5)]);
    let harmless = b.except(n, is_tiny, 0.0);
    let scaled = b.binary(Binary::Scale, fraction, harmless);
    let usual = usual(b, scaled);
    b.if_any(is_tiny, &[usual], |b| {
        let (raised, zero) = (b.plus(n, HEADROOM.into()), b.like(n, 0.0));
        let raised = b.select(is_tiny, raised, zero);
        let enlarged = b.binary(Binary::Scale, fraction, raised);
        let result = shrink(b, enlarged);
        vec![tiny(b, result)]
    })[0]
}

/// `fraction * 2^n`.
pub(super) fn scale(b: &mut Builder, fraction: Value, n: Value) -> Value {
    scale_then(b, (fraction, n), |_, it| it, |_, it| it)
}

/// A positive `x` times `2^-HEADROOM`.
pub(super) fn shrink(b: &mut Builder, x: Value) -> Value {
    let ty = b.ty(x);
    // The last place of this number is that of the subnormals, enlarged.
    let least_normal = 2f64.powi(least_normal_exponent(ty) + HEADROOM);
    let (is_subnormal, rounded) = (b.is_below(x, least_normal), b.plus(x, least_normal));
    let [bits, rounded] = [x, rounded].map(|it| b.bits(it));
    let subnormal = match b.subnormals {
        Subnormals::Keep => b.binary_int(Binary::Sub, rounded, ty.float_bits(least_normal) as i64),
        Subnormals::Flush => b.int(b.ty(bits), 0),
    };
    let normal = b.binary_int(Binary::Sub, bits, i64::from(HEADROOM) << ty.mantissa_bits());
    let bits = b.select(is_subnormal, subnormal, normal);
    b.bitcast(bits, ty)
}

/// The `F32` nearest to an `F64` that is NaN, or positive and normal.
pub(super) fn to_single(b: &mut Builder, x: Value) -> Value {
    let is_tiny = b.is_below(x, f32::MIN_POSITIVE.into());
    let harmless = b.except(x, is_tiny, 0.0);
    let usual = b.convert(harmless, Type::F32);
    if b.subnormals == Subnormals::Flush {
        return usual;
    }
    b.if_any(is_tiny, &[usual], |b| {
        // The last place of this number is that of `F32`'s subnormals.
        let rounded = b.plus(x, 2f64.powi(52 - 149));
        let bits = b.bits(rounded);
        let bits = b.convert(bits, Type::I32);
        vec![b.bitcast(bits, Type::F32)]
    })[0]
}
