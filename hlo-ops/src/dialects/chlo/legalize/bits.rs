//! Functions of the bits of numbers.

use super::formula::Term;
use crate::dialects::stablehlo::extent::Number::Integer;
use crate::float::FloatFormat;
use crate::ir::{ElementType, IntegerType};

/// Floats of one sign are ordered like their bits, so a step is an increment or a decrement.
pub(super) fn next_after<'f>(x: Term<'f>, y: Term<'f>, format: FloatFormat) -> Term<'f> {
    let unsigned = ElementType::unsigned(format.bit_width());
    let sign_bit = Integer(1 << (format.bit_width() - 1));
    let bits = x.bitcast(unsigned.clone());
    // A format without a sign may have no zero to compare with.
    let is_outward = if format.is_signed() { x.lt(y).eq(x.gt(0.0)) } else { x.lt(y) };
    let stepped = is_outward.select(bits + Integer(1), bits - Integer(1));
    let smallest = y.bitcast(unsigned) & sign_bit | Integer(1);
    let mut next = if format.is_signed() { x.eq(0.0).select(smallest, stepped) } else { stepped };
    if format.is_signed() && !format.has_negative_zero() {
        next = next.eq(sign_bit).select(Integer(0), next);
    }
    let next = x.eq(y).select(y, next.bitcast(ElementType::Float(format)));
    x.ne(x).select(x, y.ne(y).select(y, next))
}

pub(super) fn mulhi<'f>(a: Term<'f>, b: Term<'f>, ty: IntegerType) -> Term<'f> {
    if ty.width() < 64 {
        let wide = ElementType::Integer(IntegerType::new(2 * ty.width(), ty.signedness()));
        let product = a.convert(wide.clone()) * b.convert(wide);
        return product.shift_right(Integer(ty.width().into())).convert(ElementType::Integer(ty));
    }
    // Long multiplication with digits of 32 bits.
    let high = |x: Term<'f>| x.shift_right(Integer(32));
    let low = |x: Term<'f>| x & Integer(u32::MAX.into());
    let first = high(a) * low(b) + high(low(a) * low(b));
    let second = low(a) * high(b) + low(first);
    let unsigned = high(a) * high(b) + high(first) + high(second);
    if !ty.is_signed() {
        return unsigned;
    }
    // Read as unsigned, a negative factor is too large by 2^64.
    let surplus = |x: Term<'f>, other| x.ge(Integer(0)).select(Integer(0), other);
    unsigned - surplus(a, b) - surplus(b, a)
}
