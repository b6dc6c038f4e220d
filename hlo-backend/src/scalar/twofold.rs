//! Arithmetic in twice the precision of a result: one `F64` for an `F32`, and the unevaluated sum
//! of two for an `F64`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::ops::{Add, Div, Mul, Neg, Sub};

use hlo_loops::{Binary, Type};

use super::formula::Term;

/// The rounded sum and what it lacks.
pub(super) fn two_sum<'a, 'b>(x: Term<'a, 'b>, y: Term<'a, 'b>) -> (Term<'a, 'b>, Term<'a, 'b>) {
    let sum = x + y;
    let from_y = sum - x;
    (sum, (x - (sum - from_y)) + (y - from_y))
}

/// A number to about 106 bits: the nearest `f64`, and the rest.
pub(super) type Constant = [f64; 2];

const EXACT_LN_2: Constant = [LN_2, 2.3190468138462996e-17];

pub(super) fn ratio(numerator: f64, denominator: f64) -> Constant {
    let high = numerator / denominator;
    [high, (-high).mul_add(denominator, numerator) / denominator]
}

/// In two parts, infinities turn into NaN.
#[derive(Clone, Copy)]
pub(super) struct Twofold<'a, 'b> {
    pub high: Term<'a, 'b>,
    pub low: Option<Term<'a, 'b>>,
}

impl<'a, 'b> Twofold<'a, 'b> {
    /// The value of an `F32` or `F64`.
    pub fn new(x: Term<'a, 'b>) -> Self {
        let is_double = x.builder.borrow().ty(x.value) == Type::F64;
        let high = x.map(|b, x| b.convert(x, Type::F64));
        Self { high, low: is_double.then(|| high.constant(0.0)) }
    }

    /// `high + low`, where `low` is the smaller.
    fn normalized(high: Term<'a, 'b>, low: Term<'a, 'b>) -> Self {
        let sum = high + low;
        Self { high: sum, low: Some(low - (sum - high)) }
    }

    /// Picks by the type of the result: `F32` or `F64`.
    pub fn by_precision<T>(self, single: T, double: T) -> T {
        if self.low.is_some() { double } else { single }
    }

    /// An `F64`, in the precision of this number.
    pub fn like(self, high: Term<'a, 'b>) -> Self {
        Self { high, low: self.low.map(|low| low.constant(0.0)) }
    }

    pub fn constant(self, [high, low]: Constant) -> Self {
        Self { high: self.high.constant(high), low: self.low.map(|it| it.constant(low)) }
    }

    pub fn unless(self, condition: Term<'a, 'b>, other: Self) -> Self {
        let low = self.low.zip(other.low).map(|(own, other)| own.unless(condition, other));
        Self { high: self.high.unless(condition, other.high), low }
    }

    /// The polynomial with these coefficients, lowest degree first. The terms after the first
    /// `leading` are so small that one part does for them.
    pub fn polynomial(self, coefficients: &[Constant], leading: usize) -> Self {
        let (leading, small) = coefficients.split_at(self.by_precision(0, leading));
        let small = small.iter().rev().map(|&[high, _]| self.high.constant(high));
        let small = small.reduce(|sum, next| sum.mul_add(self.high, next)).expect("a small term");
        leading.iter().rev().fold(self.like(small), |sum, &next| sum * self + self.constant(next))
    }

    /// The logarithm of a positive, normal number.
    pub fn log(self) -> Self {
        // `2^n m` with `m` between `√½` and `√2`, and `log m = 2 atanh(s)`.
        let bits = self.high.map(|b, x| b.bitcast(x, Type::I64));
        let n = bits.map(|b, bits| {
            let offset = b.binary_int(Binary::Sub, bits, FRAC_1_SQRT_2.to_bits() as i64);
            b.binary_int(Binary::Shr, offset, 52)
        });
        let m = bits - n.map(|b, n| b.binary_int(Binary::Shl, n, 52));
        let m = m.map(|b, bits| b.bitcast(bits, Type::F64));
        let n = n.map(|b, n| b.convert(n, Type::I32)).map(|b, n| b.convert(n, Type::F64));
        let s = self.like(m - 1.0) / (self.like(m) + 1.0);
        let series = (0..self.by_precision(10, 21)).map(|k| ratio(2.0, f64::from(2 * k + 1)));
        let log = s * (s * s).polynomial(&Vec::from_iter(series), 10);
        let log = self.like(n) * self.constant(EXACT_LN_2) + log;
        self.low.map_or(log, |low| log + self.like(low / self.high))
    }
}

impl Add for Twofold<'_, '_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Some((own, others)) = self.low.zip(other.low) else {
            return self.like(self.high + other.high);
        };
        let (sum, error) = two_sum(self.high, other.high);
        Self::normalized(sum, error + (own + others))
    }
}

impl Add<f64> for Twofold<'_, '_> {
    type Output = Self;

    fn add(self, other: f64) -> Self {
        self + self.constant([other, 0.0])
    }
}

impl Neg for Twofold<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: self.low.map(Neg::neg) }
    }
}

impl Sub for Twofold<'_, '_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Twofold<'_, '_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = self.high * other.high;
        let Some((own, others)) = self.low.zip(other.low) else { return self.like(product) };
        let error = self.high.mul_add(other.high, -product);
        Self::normalized(product, self.high.mul_add(others, own.mul_add(other.high, error)))
    }
}

impl Div for Twofold<'_, '_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let quotient = self.high / other.high;
        let Some((own, others)) = self.low.zip(other.low) else { return self.like(quotient) };
        let rest = (-quotient).mul_add(other.high, self.high) + (-quotient).mul_add(others, own);
        Self::normalized(quotient, rest / other.high)
    }
}
