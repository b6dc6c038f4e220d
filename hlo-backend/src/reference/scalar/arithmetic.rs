//! Arithmetic and comparison, on every kind of element that has them.

use std::cmp::Ordering;

use hlo_ops::ir::ElementType;
use num_complex::Complex64;

use super::complex;
use crate::tensor::Number::{self, Complex, Float, Integer};

pub fn add(element: &ElementType, lhs: Number, rhs: Number) -> Number {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) if *element == ElementType::I1 => Integer(a | b),
        (Integer(a), Integer(b)) => Integer(a.wrapping_add(b)),
        (Float(a), Float(b)) => Float(a + b),
        _ => Complex(lhs.complex() + rhs.complex()),
    }
}

pub fn subtract(_: &ElementType, lhs: Number, rhs: Number) -> Number {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) => Integer(a - b),
        (Float(a), Float(b)) => Float(a - b),
        _ => Complex(lhs.complex() - rhs.complex()),
    }
}

pub fn multiply(element: &ElementType, lhs: Number, rhs: Number) -> Number {
    match (element, lhs, rhs) {
        (_, Integer(a), Integer(b)) => Integer(a.wrapping_mul(b)),
        (ElementType::Complex(part), Complex(a), Complex(b)) => {
            let product = |x: f64, y: f64| part.round(x * y);
            let re = product(a.re, b.re) - product(a.im, b.im);
            Complex(Complex64::new(re, product(a.re, b.im) + product(a.im, b.re)))
        }
        _ => Float(lhs.real() * rhs.real()),
    }
}

/// `a * b + c`, as a number that rounds to `element` as the exact one does.
pub fn fma(element: &ElementType, operands: [Number; 3]) -> Number {
    let [a, b, c] = operands.map(Number::real);
    let sum = libm::fma(a, b, c);
    if *element == ElementType::F64 || !sum.is_finite() {
        return Float(sum);
    }
    // The product of narrower floats is exact. A sum that was rounded must not pass for a tie,
    // which no odd number is.
    let (larger, smaller) = if (a * b).abs() > c.abs() { (a * b, c) } else { (c, a * b) };
    Float(match smaller - (sum - larger) {
        lost if lost == 0.0 || sum.to_bits() % 2 == 1 => sum,
        lost if lost > 0.0 => sum.next_up(),
        _ => sum.next_down(),
    })
}

pub fn divide(_: &ElementType, lhs: Number, rhs: Number) -> Number {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) => Integer(a.checked_div(b).unwrap_or(-1)),
        (Float(a), Float(b)) => Float(a / b),
        _ => Complex(complex::divide(lhs.complex(), rhs.complex())),
    }
}

pub fn remainder(_: &ElementType, lhs: Number, rhs: Number) -> Number {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) => Integer(a.checked_rem(b).unwrap_or(a)),
        _ => Float(lhs.real() % rhs.real()),
    }
}

pub fn power(_: &ElementType, base: Number, exponent: Number) -> Number {
    match (base, exponent) {
        (Integer(base), Integer(exponent)) if exponent < 0 && base.abs() != 1 => Integer(0),
        (Integer(base), Integer(exponent)) => Integer((0..64).rev().fold(1i128, |power, bit| {
            let factor = if exponent.abs() >> bit & 1 == 1 { base } else { 1 };
            power.wrapping_mul(power).wrapping_mul(factor)
        })),
        (Float(base), Float(exponent)) => Float(libm::pow(base, exponent)),
        _ => Complex(complex::power(base.complex(), exponent.complex())),
    }
}

pub fn atan2(_: &ElementType, y: Number, x: Number) -> Number {
    match (y, x) {
        (Float(y), Float(x)) => Float(libm::atan2(y, x)),
        _ => Complex(complex::atan2(y.complex(), x.complex())),
    }
}

pub fn negate(_: &ElementType, value: Number) -> Number {
    match value {
        Integer(x) => Integer(-x),
        Float(x) => Float(-x),
        Complex(z) => Complex(-z),
    }
}

pub fn abs(_: &ElementType, value: Number) -> Number {
    match value {
        Integer(x) => Integer(x.abs()),
        Float(x) => Float(x.abs()),
        Complex(z) => Float(libm::hypot(z.re, z.im)),
    }
}

pub fn sign(_: &ElementType, value: Number) -> Number {
    match value {
        Integer(x) => Integer(x.signum()),
        Float(0.0) => value,
        Float(x) => Float(x.signum()),
        Complex(z) if z == Complex64::ZERO => value,
        Complex(z) => Complex(z / libm::hypot(z.re, z.im)),
    }
}

pub fn square(_: &ElementType, value: Number) -> Number {
    match value {
        Integer(x) => Integer(x.wrapping_mul(x)),
        Float(x) => Float(x * x),
        Complex(z) => Complex(complex::square(z)),
    }
}

pub fn conjugate(_: &ElementType, value: Number) -> Number {
    if let Complex(z) = value { Complex(z.conj()) } else { value }
}

pub fn make_complex(_: &ElementType, re: Number, im: Number) -> Number {
    Complex(Complex64::new(re.real(), im.real()))
}

/// `None` if either is NaN. Complex numbers are ordered by real, then imaginary part.
pub fn partial_order(lhs: Number, rhs: Number) -> Option<Ordering> {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) => Some(a.cmp(&b)),
        _ => {
            let (a, b) = (lhs.complex(), rhs.complex());
            (a.re, a.im).partial_cmp(&(b.re, b.im))
        }
    }
}

/// As [`partial_order`], but floats that are NaN are equal, and greater than all others.
pub fn weak_order(lhs: Number, rhs: Number) -> Option<Ordering> {
    match (lhs, rhs) {
        (Float(a), Float(b)) if a.is_nan() || b.is_nan() => Some(a.is_nan().cmp(&b.is_nan())),
        _ => partial_order(lhs, rhs),
    }
}

/// The order `-NaN < -inf < ... < -0 < 0 < ... < inf < NaN`.
pub fn total_order(lhs: Number, rhs: Number) -> Ordering {
    match (lhs, rhs) {
        (Integer(a), Integer(b)) => a.cmp(&b),
        _ => {
            let (a, b) = (lhs.complex(), rhs.complex());
            a.re.total_cmp(&b.re).then(a.im.total_cmp(&b.im))
        }
    }
}

fn extreme(lhs: Number, rhs: Number, wanted: Ordering) -> Number {
    let order = match (lhs, rhs) {
        (Float(a), _) if a.is_nan() => return lhs,
        (_, Float(b)) if b.is_nan() => return rhs,
        (Float(_), Float(_)) => Some(total_order(lhs, rhs)),
        _ => partial_order(lhs, rhs),
    };
    if order == Some(wanted) { lhs } else { rhs }
}

pub fn maximum(_: &ElementType, lhs: Number, rhs: Number) -> Number {
    extreme(lhs, rhs, Ordering::Greater)
}

pub fn minimum(_: &ElementType, lhs: Number, rhs: Number) -> Number {
    extreme(lhs, rhs, Ordering::Less)
}
