//! The error function, its complement and its inverse.

use std::f64::consts::LOG2_E;

use super::coefficients::{
    ERF_FAR_F32, ERF_INV_CENTRE_F32, ERF_INV_CENTRE_F64, ERF_INV_FAR_TAIL_F64, ERF_INV_TAIL_F32,
    ERF_INV_TAIL_F64, ERF_NEAR_F32, ERF_NEAR_F64, ERFC_F32, ERFC_F64,
};
use super::exponential::{exp_in_range, exp_near_zero, ln_2};
use super::logarithm::log_of_normal;
use super::underflow::scale_then;
use crate::{Builder, Type, Unary, Value};

pub fn erf(b: &mut Builder, x: Value) -> Value {
    let square = b.mul(x, x);
    let series = b.polynomial(square, b.by_precision(x, ERF_NEAR_F32, ERF_NEAR_F64));
    let near = b.fma(series, x, x);

    let magnitude = b.abs(x);
    let complement = if b.ty(x) == Type::F64 {
        let limited = b.at_most(magnitude, 6.0);
        erfc(b, limited)
    } else {
        let beyond_one = b.at_most(magnitude, 4.0);
        let beyond_one = b.plus(beyond_one, -1.0);
        let exponent = b.polynomial(beyond_one, ERF_FAR_F32);
        exp_in_range(b, exponent)
    };
    let far = b.subtracted_from(complement, 1.0);
    let far = b.times_sign_of(far, x);

    let is_near = b.is_below(magnitude, 1.0);
    b.select(is_near, near, far)
}

/// For positive `a`, `exp(g - a²) / (1 + 2a)`, where `g` is small and smooth.
pub fn erfc(b: &mut Builder, x: Value) -> Value {
    let a = b.abs(x);
    let a = b.at_most(a, b.by_precision(x, 10.5, 27.5));
    let shifted = b.plus(a, 1.5);
    let mapped = b.div(a, shifted);
    let centred = b.plus(mapped, -0.5);
    let series = b.polynomial(centred, b.by_precision(x, ERFC_F32, ERFC_F64));
    let g = b.mul(series, mapped);

    // The exponent is reduced before it is rounded: it may be 100, and its error is the result's.
    let exponent = b.subtract_product(g, a, a);
    let (n, _) = b.nearest_multiple(exponent, LOG2_E);
    let short = 0.693359375;
    let (multiple, [high, low]) = (b.times(n, -short), ln_2(b, x));
    let large_part = b.subtract_product(multiple, a, a);
    let small_part = b.reduce_argument(g, n, &[high - short + low]);
    let r = b.add(large_part, small_part);

    let (fraction, divisor) = (exp_near_zero(b, r), b.polynomial(a, &[1.0, 2.0]));
    let fraction = b.div(fraction, divisor);
    let is_negative = b.is_below(x, 0.0);
    let reflect = |b: &mut Builder, tail| {
        let reflected = b.subtracted_from(tail, 2.0);
        b.select(is_negative, reflected, tail)
    };
    scale_then(b, (fraction, n), reflect, |b, tail| b.except(tail, is_negative, 2.0))
}

/// `x` times a polynomial in `w = -log(1 - x²)` or, in the tails, its root, after Mike Giles.
pub fn erf_inv(b: &mut Builder, x: Value) -> Value {
    let around = |b: &mut Builder, variable, middle: f64, coefficients| {
        let centred = b.plus(variable, -middle);
        b.polynomial(centred, coefficients)
    };
    let one = b.like(x, 1.0);
    let gap = b.subtract_product(one, x, x);
    let logarithm = log_of_normal(b, gap);
    let w = b.unary(Unary::Neg, logarithm);
    let centre = around(b, w, 3.125, b.by_precision(x, ERF_INV_CENTRE_F32, ERF_INV_CENTRE_F64));
    let is_tail = b.is_below(gap, (-6.25f64).exp());
    let ratio = b.if_any(is_tail, &[centre], |b| {
        let root = b.unary(Unary::Sqrt, w);
        let mut ratio =
            around(b, root, 3.25, b.by_precision(x, ERF_INV_TAIL_F32, ERF_INV_TAIL_F64));
        if b.ty(x) == Type::F64 {
            let (is_far, far) =
                (b.is_above(root, 4.0), around(b, root, 5.0625, ERF_INV_FAR_TAIL_F64));
            ratio = b.select(is_far, far, ratio);
        }
        let (is_pole, is_outside) = (b.equals(gap, 0.0), b.is_below(gap, 0.0));
        let ratio = b.except(ratio, is_pole, f64::INFINITY);
        vec![b.except(ratio, is_outside, f64::NAN)]
    });
    b.mul(ratio[0], x)
}
