//! The circular functions. All write `x = n π/2 + r`; the sine and cosine of one value share the work.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::coefficients::{ATAN_F32, ATAN_F64, COS_F32, COS_F64, SIN_F32, SIN_F64};
use crate::ir::Libm;
use crate::{Binary, Builder, Comparison, Memory, Type, Unary, Value};

/// `π/2` in three parts. They are positive so that a zero keeps its sign.
const QUARTER_TURN_F32: [f64; 3] = [1.570796251296997, 7.549789415861596e-8, 5.390302953474238e-15];
const QUARTER_TURN_F64: [f64; 3] = [FRAC_PI_2, 6.123233995736765e-17, 1.082856673921914e-32];

/// The bits of `2/π`, from 32 before the point.
const TWO_OVER_PI: [u32; 8] =
    [0, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab];

/// An angle `n π/2 + r`. Only the two low bits of the integer `n` count.
#[derive(Clone, Copy)]
struct Reduced {
    n: Value,
    r: Value,
}

/// Reduces a moderate `x` by three parts of `π/2`.
fn reduce(b: &mut Builder, x: Value) -> Reduced {
    let (n, shifted) = b.nearest_multiple(x, FRAC_2_PI);
    let r = b.reduce_argument(x, n, &b.by_precision(x, QUARTER_TURN_F32, QUARTER_TURN_F64));
    Reduced { n: b.bits(shifted), r }
}

/// Reduces a huge `F32` after Payne and Hanek: its mantissa times the 96 bits of `2/π` that its
/// exponent selects is the number of quarter turns modulo 4, with 62 bits after the point.
fn reduce_huge(b: &mut Builder, x: Value) -> Reduced {
    use Binary::*;
    let magnitude = b.abs(x);
    let bits = b.bits(magnitude);
    let (exponent, fraction) = (b.binary_int(ShrU, bits, 23), b.binary_int(And, bits, 0x7f_ffff));
    let (start, mantissa) = (b.binary_int(Sub, exponent, 120), b.binary_int(Or, fraction, 1 << 23));
    // The limit matters only in the lanes that are not huge.
    let (table, first) = (b.table(bytemuck::bytes_of(&TWO_OVER_PI)), b.binary_int(ShrU, start, 5));
    let first = b.binary_int(MinU, first, 4);
    let words = [0, 1, 2, 3].map(|word| {
        let index = b.binary_int(Add, first, word);
        b.load(table, Memory::I32, index)
    });
    let (up, width) = (b.binary_int(And, start, 31), b.int(Type::I32, 32));
    let down = b.sub(width, up);
    let [top, middle, bottom] = [0, 1, 2].map(|word| {
        let (own, next) = (b.binary(Shl, words[word], up), b.binary(ShrU, words[word + 1], down));
        b.or(own, next)
    });
    let [high, high_rest, low, low_rest] =
        [(Mul, top), (MulHighU, middle), (Mul, middle), (MulHighU, bottom)]
            .map(|(op, word)| b.binary(op, mantissa, word));
    let (high, low) = (b.add(high, high_rest), b.add(low, low_rest));
    let carries = b.compare(Comparison::LtU, low, low_rest);
    let carry = b.convert(carries, Type::I32);
    let high = b.add(high, carry);
    let rounded = b.binary_int(Add, high, 1 << 29);
    let (n, whole) = (b.binary_int(ShrU, rounded, 30), b.binary_int(And, rounded, -1 << 30));
    let high = b.sub(high, whole);

    // Three pieces that are exact as floats, in units of `high`.
    let (upper, joint) = (b.binary_int(And, high, !0xff), b.binary_int(And, high, 0xff));
    let (joint, next) = (b.binary_int(Shl, joint, 16), b.binary_int(ShrU, low, 16));
    let pieces = [(upper, 0), (b.or(joint, next), -16), (b.binary_int(And, low, 0xffff), -32)];
    let [first, second, third] = pieces.map(|(piece, scale)| {
        let piece = b.convert(piece, Type::F32);
        b.times(piece, 2f64.powi(scale))
    });
    let (sum, lost) = b.exact_sum(first, second);
    let lost = b.add(lost, third);
    let [unit, unit_rest] = [0, 1].map(|it| b.like(x, QUARTER_TURN_F32[it] / f64::from(1 << 30)));
    // This is NaN for an infinity.
    let small = b.sub(x, x);
    let terms = [(lost, unit), (sum, unit_rest), (sum, unit)];
    let r = terms.into_iter().fold(small, |r, (term, unit)| b.fma(term, unit, r));
    let (is_negative, opposite) = (b.is_below(x, 0.0), b.unary(Unary::Neg, n));
    Reduced { n: b.select(is_negative, opposite, n), r: b.times_sign_of(r, x) }
}

/// The sine of an angle that is turned further by `quarter_turns`.
fn turned_sine(b: &mut Builder, Reduced { n, r }: Reduced, quarter_turns: i64) -> Value {
    let (one, square) = (b.like(r, 1.0), b.mul(r, r));
    let [ratio, cosine] = b.by_precision(r, [SIN_F32, COS_F32], [SIN_F64, COS_F64]).map(|series| {
        let series = b.polynomial(square, series);
        b.fma(series, square, one)
    });
    let sine = b.mul(ratio, r);

    let quadrant = b.binary_int(Binary::Add, n, quarter_turns);
    let (odd, zero) = (b.binary_int(Binary::And, quadrant, 1), b.int(b.ty(quadrant), 0));
    let is_even = b.eq(odd, zero);
    let result = b.select(is_even, sine, cosine);
    let sign = b.binary_int(Binary::Shl, quadrant, (b.ty(r).bits() - 2).into());
    let sign = b.bitcast(sign, b.ty(r));
    b.times_sign_of(result, sign)
}

/// `function` of the reduced `x`. An `F64` that is too large to reduce is left to `libm`.
fn circular(
    b: &mut Builder,
    x: Value,
    libm: Libm,
    function: fn(&mut Builder, Reduced) -> Value,
) -> Value {
    let angle = reduce(b, x);
    let (usual, magnitude) = (function(b, angle), b.abs(x));
    let is_huge = b.is_above(magnitude, b.by_precision(x, 1e5, 1e13));
    b.if_any(is_huge, &[usual], |b| match b.ty(x) {
        Type::F32 => {
            let angle = reduce_huge(b, x);
            vec![function(b, angle)]
        }
        _ => vec![b.call(libm, x, x)],
    })[0]
}

pub fn sin(b: &mut Builder, x: Value) -> Value {
    circular(b, x, Libm::Sin, |b, angle| turned_sine(b, angle, 0))
}

pub fn cos(b: &mut Builder, x: Value) -> Value {
    circular(b, x, Libm::Cos, |b, angle| turned_sine(b, angle, 1))
}

pub fn tan(b: &mut Builder, x: Value) -> Value {
    let quotient = |b: &mut Builder, x| {
        circular(b, x, Libm::Tan, |b, angle| {
            let (sine, cosine) = (turned_sine(b, angle, 0), turned_sine(b, angle, 1));
            b.div(sine, cosine)
        })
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
