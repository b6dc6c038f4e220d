//! Conversion by value between any two element types.

use hlo_loops::{Binary, Builder, Type, Value};

use super::integer::extend;
use super::{Element, Scalar, narrow};

/// Integers wrap; floats saturate to integers, NaN giving zero; an imaginary part may be dropped.
pub(super) fn convert(b: &mut Builder, x: Scalar, from: Element, to: Element) -> Scalar {
    to.assemble(|part| match x.parts().nth(part) {
        Some(value) => convert_real(b, value, from.real(), to.real()),
        None => b.constant(to.ty(), 0),
    })
}

fn convert_real(b: &mut Builder, x: Value, from: Element, to: Element) -> Value {
    let cast = |b: &mut Builder, by: Element, ty: Type| match by {
        Element::Integer(integer) if !integer.is_signed() => b.convert_unsigned(x, ty),
        _ => b.convert(x, ty),
    };
    match (from, to) {
        _ if from == to => x,
        (Element::Float(_), Element::Float(format)) => narrow::round(b, x, format),
        (_, Element::Float(format)) => {
            // An `F32` on the way would round a second time.
            let is_inexact = format.bit_width() < 32 && from.bits() > f32::MANTISSA_DIGITS;
            let wide = cast(b, from, if is_inexact { Type::F64 } else { to.ty() });
            narrow::round(b, wide, format)
        }
        (Element::Float(_), Element::Integer(integer)) if to != to.widened() => {
            let (wide, range) = (b.convert(x, to.ty()), integer.range());
            let raised = b.binary_int(Binary::Max, wide, *range.start() as i64);
            b.binary_int(Binary::Min, raised, *range.end() as i64)
        }
        (Element::Float(_), _) => cast(b, to, to.ty()),
        (_, Element::Integer(integer)) => {
            let wide = cast(b, from, to.ty());
            extend(b, wide, integer.width(), integer.is_signed())
        }
        _ => b.convert(x, to.ty()),
    }
}
