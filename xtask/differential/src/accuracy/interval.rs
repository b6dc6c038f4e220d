//! Interval arithmetic on what a correct run may give for one real number.

use hlo_ops::ir::ElementType;

/// The largest relative error of one rounding to `f32`.
pub const UNIT: f64 = f32::EPSILON as f64 / 2.0;

/// A correct run gives a value from `low` to `high`, or NaN if both are NaN.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    /// What the program gives in `f64`. Rounding may move the ends to one side of it.
    pub exact: f64,
    pub high: f64,
}

impl Interval {
    pub fn point(value: f64) -> Self {
        Self { low: value, exact: value, high: value }
    }

    /// Anything, even NaN: what follows from a possible overflow or a possible division by zero.
    pub fn unknown(exact: f64) -> Self {
        Self { low: f64::NEG_INFINITY, exact, high: f64::INFINITY }
    }

    pub fn new(low: f64, exact: f64, high: f64) -> Self {
        let this = Self { low, exact, high };
        if this.is_point() || low.is_finite() && high.is_finite() {
            this
        } else {
            Self::unknown(exact)
        }
    }

    pub fn is_point(self) -> bool {
        self.low == self.high || self.low.is_nan() && self.high.is_nan()
    }

    pub fn is_unknown(self) -> bool {
        self.low == f64::NEG_INFINITY && self.high == f64::INFINITY
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    pub fn contains(self, value: f64) -> bool {
        self.is_unknown()
            || self.low <= value && value <= self.high
            || self.low.is_nan() && value.is_nan()
    }

    /// The result of `f`, which rises or falls throughout.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |x, _| f(x))
    }

    /// The result of `f`, which has its extremes at the ends of its operands.
    pub fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        let exact = f(self.exact, other.exact);
        if self.is_unknown() || other.is_unknown() {
            return Self::unknown(exact);
        }
        let (a, b) = (f(self.low, other.low), f(self.high, other.high));
        let (c, d) = (f(self.low, other.high), f(self.high, other.low));
        if a.is_nan() != b.is_nan() || a.is_nan() != c.is_nan() || a.is_nan() != d.is_nan() {
            return Self::unknown(exact);
        }
        Self::new(a.min(b).min(c).min(d), exact, a.max(b).max(c).max(d))
    }

    /// Allows an error of `units` roundings to `f32`, which keeps zeros, signs and infinities.
    pub fn widen(self, units: f64) -> Self {
        let least = f64::from(f32::from_bits(1));
        let slack = |x: f64| match x.is_finite() {
            true => (units * UNIT * x.abs() + least).min(x.abs()),
            false => 0.0,
        };
        Self::new(self.low - slack(self.low), self.exact, self.high + slack(self.high))
    }

    /// Stored as an `element`. Rounding keeps the order of numbers, so the ends are enough.
    pub fn round(self, element: &ElementType) -> Self {
        let round = |x: f64| match *element {
            ElementType::F32 | ElementType::C64 => f64::from(x as f32),
            ElementType::Float(format) | ElementType::Complex(format) => format.round(x),
            _ => {
                let range = element.stored_integer().expect("it is an integer").range();
                (x as i128).clamp(*range.start(), *range.end()) as f64
            }
        };
        if self.is_unknown() {
            self
        } else {
            Self::new(round(self.low), self.exact, round(self.high))
        }
    }

    /// Rounded or not, as a product is that may become part of a fused multiply-add.
    pub fn perhaps_round(self, element: &ElementType) -> Self {
        let rounded = self.round(element);
        Self::new(self.low.min(rounded.low), self.exact, self.high.max(rounded.high))
    }
}

#[test]
fn intervals_keep_zeros_signs_and_nan() {
    let [zero, tenth, huge] = [0.0, 0.1, 1e30].map(Interval::point);
    assert!(!zero.widen(256.0).contains(1e-45));
    assert!(!Interval::point(1e-50).widen(256.0).contains(-1e-45));
    assert!(tenth.round(&ElementType::F32).contains(0.1f32.into()));
    assert!(!tenth.round(&ElementType::F32).contains(0.1));
    assert!(!tenth.contains(f64::NAN));
    assert!(!zero.zip(zero, |a, b| a / b).contains(0.0));
    let overflow = huge.zip(huge, |a, b| a * b);
    assert!(!overflow.round(&ElementType::F32).contains(f32::MAX.into()));
    assert!(overflow.perhaps_round(&ElementType::F32).map(f64::tanh).contains(f64::NAN));
}
