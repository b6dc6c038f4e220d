//! Conversion between element types.

use hlo_ops::ir::{ElementType, FloatFormat, QuantizedType};
use num_complex::Complex64;

use crate::tensor::Number::{self, Complex, Float, Integer};

/// The value of type `target` that `value` becomes. Floats saturate at the ends of an integer type.
pub fn convert(value: Number, target: &ElementType) -> Number {
    let real = |format| match value {
        Integer(integer) => round_integer(integer, format),
        _ => format.round(value.real()),
    };
    match (target, target.stored_integer(), value) {
        (&ElementType::I1, ..) => (value.real() != 0.0).into(),
        (&ElementType::Float(format), ..) => Float(real(format)),
        (&ElementType::Complex(part), ..) => {
            Complex(Complex64::new(real(part), part.round(value.complex().im)))
        }
        (_, Some(integer), Integer(value)) => Integer(integer.wrap(value)),
        (_, Some(integer), _) => {
            Integer(value.integer().clamp(*integer.range().start(), *integer.range().end()))
        }
        (_, None, _) => value,
    }
}

fn round_integer(value: i128, format: FloatFormat) -> f64 {
    if format == FloatFormat::F64 || value.unsigned_abs() < 1 << 53 {
        return format.round(value as f64);
    }
    // Folding the bits that `f64` would lose into one keeps the second rounding from seeing a tie.
    const LOST: i128 = (1 << 12) - 1;
    let sticky = if value & LOST == 0 { 0 } else { LOST + 1 };
    format.round((value & !LOST | sticky) as f64)
}

pub fn dequantize(stored: Number, ty: &QuantizedType, (scale, zero_point): (f64, i64)) -> Number {
    let format = ty.expressed();
    Float(round_integer(stored.integer() - i128::from(zero_point), format) * format.round(scale))
}

pub fn quantize(value: Number, ty: &QuantizedType, (scale, zero_point): (f64, i64)) -> Number {
    let round = |x| ty.expressed().round(x);
    let shifted = round(round(value.real() / round(scale)) + round(zero_point as f64));
    let (min, max) = ty.storage_range();
    Integer((round(shifted.round_ties_even()) as i128).min(max.into()).max(min.into()))
}
