//! The circular functions. All write `x = n π/2 + r`; the sine and cosine of one value share the work.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::coefficients::{ATAN_F32, ATAN_F64, COS_F32, COS_F64, SIN_F32, SIN_F64};
use crate::ir::Libm;
use crate::{Binary, Builder, Type, Value};

/// `π/2` in three parts. They are positive so that a zero keeps its sign.
const QUARTER_TURN_F32: [f64; 3] = [1.570796251296997, 7.549789415861596e-8, 5.390302953474238e-15];
const QUARTER_TURN_F64: [f64; 3] = [FRAC_PI_2, 6.123233995736765e-17, 1.082856673921914e-32];

/// `sin(x + quarter_turns * π/2)` for moderate `x`.
fn turned_sine(b: &mut Builder, x: Value, quarter_turns: i64) -> Value {
    let (n, shifted) = b.nearest_multiple(x, FRAC_2_PI);
    let r = b.reduce_argument(x, n, &b.by_precision(x, QUARTER_TURN_F32, QUARTER_TURN_F64));
    let (one, square) = (b.like(x, 1.0), b.mul(r, r));
    let [ratio, cosine] = b.by_precision(x, [SIN_F32, COS_F32], [SIN_F64, COS_F64]).map(|series| {
        let series = b.polynomial(square, series);
        b.fma(series, square, one)
    });
    let sine = b.mul(ratio, r);

    let quadrant = b.bits(shifted);
    let quadrant = b.binary_int(Binary::Add, quadrant, quarter_turns);
    let (odd, zero) = (b.binary_int(Binary::And, quadrant, 1), b.int(b.ty(quadrant), 0));
    let is_even = b.eq(odd, zero);
    let result = b.select(is_even, sine, cosine);
    let sign = b.binary_int(Binary::Shl, quadrant, (b.ty(x).bits() - 2).into());
    let sign = b.bitcast(sign, b.ty(x));
    b.times_sign_of(result, sign)
}

/// Replaces `usual` where `x` is too large for three parts of `π/2` to reduce it.
fn with_huge_arguments(b: &mut Builder, usual: Value, x: Value, function: Libm) -> Value {
    let magnitude = b.abs(x);
    let is_huge = b.is_above(magnitude, b.by_precision(x, 1e5, 1e9));
    b.if_any(is_huge, &[usual], |b| vec![b.call(function, x, x)])[0]
}

pub fn sin(b: &mut Builder, x: Value) -> Value {
    let usual = turned_sine(b, x, 0);
    with_huge_arguments(b, usual, x, Libm::Sin)
}

pub fn cos(b: &mut Builder, x: Value) -> Value {
    let usual = turned_sine(b, x, 1);
    with_huge_arguments(b, usual, x, Libm::Cos)
}

pub fn tan(b: &mut Builder, x: Value) -> Value {
    let quotient = |b: &mut Builder, x| {
        let (sine, cosine) = (turned_sine(b, x, 0), turned_sine(b, x, 1));
        let usual = b.div(sine, cosine);
        with_huge_arguments(b, usual, x, Libm::Tan)
    };
    if b.ty(x) == Type::F64 { quotient(b, x) } else { b.in_double(x, quotient) }
}

/// The angle of the point `(x, y)`.
pub fn atan2(b: &mut Builder, y: Value, x: Value) -> Value {
    let (across, up) = (b.abs(x), b.abs(y));
    let is_steep = b.lt(across, up);
    let (shorter, longer) = (b.select(is_steep, across, up), b.select(is_steep, up, across));
    let slope = b.div(shorter, longer);
    // Two zeros or two infinities have no quotient.
    let (is_diagonal, diagonal) = (b.eq(across, up), b.is_above(up, 0.0));
    let diagonal = b.convert(diagonal, b.ty(x));
    let slope = b.select(is_diagonal, diagonal, slope);

    let square = b.mul(slope, slope);
    let (cube, series) =
        (b.mul(square, slope), b.polynomial(square, b.by_precision(x, ATAN_F32, ATAN_F64)));
    let angle = b.fma(series, cube, slope);
    let complement = b.subtracted_from(angle, FRAC_PI_2);
    let angle = b.select(is_steep, complement, angle);
    let bits = b.bits(x);
    let zero = b.int(b.ty(bits), 0);
    let (is_leftward, supplement) = (b.lt(bits, zero), b.subtracted_from(angle, PI));
    let angle = b.select(is_leftward, supplement, angle);
    b.times_sign_of(angle, y)
}
