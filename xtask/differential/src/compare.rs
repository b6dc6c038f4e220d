//! Whether two runs agree as closely as they must.

use std::f64::consts::PI;

use hlo_backend::{Tensor, stored_as};
use hlo_ops::ir::{ElementType, FloatFormat};

use crate::program::{Fidelity, Program};

/// Says where `actual` first differs from `expected`.
pub fn results(program: &Program, actual: &[Tensor], expected: &[Tensor]) -> Result<(), String> {
    if actual.len() != expected.len() {
        return Err(format!("{} results in place of {}", actual.len(), expected.len()));
    }
    for (position, value) in program.results().into_iter().enumerate() {
        tensors(&actual[position], &expected[position], program.fidelity[&value])
            .map_err(|fault| format!("result {position} {fault}"))?;
    }
    Ok(())
}

pub fn tensors(actual: &Tensor, expected: &Tensor, fidelity: Fidelity) -> Result<(), String> {
    let stored = |tensor: &Tensor| tensor.ty().with_element(stored_as(tensor.element()));
    if stored(actual) != stored(expected) {
        return Err(format!("is a {} and not a {}", actual.ty(), expected.ty()));
    }
    let size = expected.element().byte_size();
    let pairs = actual.as_bytes().chunks(size).zip(expected.as_bytes().chunks(size));
    let differs = |(_, (a, b)): &(usize, (&[u8], &[u8]))| {
        a != b && !elements_agree(a, b, expected.element(), fidelity)
    };
    let Some((index, (a, b))) = pairs.enumerate().find(differs) else { return Ok(()) };
    let [a, b] = [a, b].map(|bytes| Tensor::from_bytes(expected.element().clone(), &[], bytes));
    let [a, b] = [a, b].map(|one| one.expect("it is one element"));
    Err(format!("has {a} at element {index}, and not {b} ({fidelity:?})"))
}

fn elements_agree(a: &[u8], b: &[u8], element: &ElementType, fidelity: Fidelity) -> bool {
    let (&ElementType::Float(format) | &ElementType::Complex(format)) = element else {
        return false;
    };
    let [a, b] = [a, b].map(|bytes| parts(bytes, format));
    let magnitude = b.iter().fold(0f64, |sum, part| sum.hypot(*part));
    // At a pole or on overflow, formulas differ in which part of a complex number is NaN.
    let is_singular = |parts: &[f64]| parts.len() == 2 && parts.iter().any(|x| !x.is_finite());
    if fidelity == Fidelity::Rounded && is_singular(&a) && is_singular(&b) {
        return true;
    }
    let tolerance = match format.bit_width() {
        64 => 1e-9,
        32 => 1e-4,
        _ => 2f64.powi(1 - format.mantissa_bits() as i32),
    };
    // Where complex `atan2` lands on its cut, a rounding error decides between the two sides.
    let is_on_cut = |z: &[f64]| z.len() == 2 && (z[0].abs() - PI).abs() <= tolerance;
    if fidelity == Fidelity::Rounded && is_on_cut(&a) && is_on_cut(&b) {
        return (a[1] - b[1]).abs() <= tolerance * (magnitude + 1.0);
    }
    a.iter().zip(&b).all(|(&a, &b)| match fidelity {
        Fidelity::Bits => false,
        _ if a.is_nan() || b.is_nan() => a.is_nan() && b.is_nan(),
        Fidelity::Identical => a.to_bits() == b.to_bits(),
        Fidelity::Equal => a == b,
        Fidelity::Rounded => {
            a == b || magnitude.is_finite() && (a - b).abs() <= tolerance * (magnitude + 1.0)
        }
    })
}

/// The floats in `bytes`, with the parts of a complex number side by side.
pub fn parts(bytes: &[u8], format: FloatFormat) -> Vec<f64> {
    let bits = |part: &[u8]| part.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks(format.byte_size()).map(|part| format.decode(bits(part))).collect()
}

#[test]
fn each_fidelity_allows_its_own_differences() {
    let allowed = |a: f32, b: f32| {
        let [a, b] = [a, b].map(|x| Tensor::from_slice(&[], &[x]).unwrap());
        [Fidelity::Rounded, Fidelity::Equal, Fidelity::Identical, Fidelity::Bits]
            .map(|fidelity| tensors(&a, &b, fidelity).is_ok())
    };
    assert_eq!(allowed(f32::NAN, -f32::NAN), [true, true, true, false]);
    assert_eq!(allowed(0.0, -0.0), [true, true, false, false]);
    assert_eq!(allowed(1.0, 1.000_01), [true, false, false, false]);
    assert_eq!(allowed(1.0, 1.01), [false; 4]);
    assert_eq!(allowed(1.0, f32::INFINITY), [false; 4]);
}
