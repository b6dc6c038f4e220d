//! Bounds on the elements of a tensor.

use std::ops::{Add, Mul, Neg};

use hlo_ops::ir::ElementType;

/// More than the relative error of any op on floats, or of a long sum in a narrow type.
const SLACK: f64 = 1.0 / 32.0;

/// Both ends are NaN if nothing is known, not even that there is no NaN. Booleans are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const UNKNOWN: Self = Self::point(f64::NAN);
    pub const ZERO: Self = Self::point(0.0);
    pub const BOOLEAN: Self = Self { low: 0.0, high: 1.0 };

    pub const fn point(number: f64) -> Self {
        Self { low: number, high: number }
    }

    pub fn new(low: f64, high: f64) -> Self {
        if low <= high { Self { low, high } } else { Self::UNKNOWN }
    }

    pub fn is_known(self) -> bool {
        self.low <= self.high
    }

    pub fn is_finite(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    fn has_zero(self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    /// The image under a function that never falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::new(function(self.low), function(self.high))
    }

    /// Combines the low ends by one function and the high ends by another.
    pub fn zip(self, other: Self, low: fn(f64, f64) -> f64, high: fn(f64, f64) -> f64) -> Self {
        match self.is_known() && other.is_known() {
            true => Self::new(low(self.low, other.low), high(self.high, other.high)),
            false => Self::UNKNOWN,
        }
    }

    pub fn hull(self, other: Self) -> Self {
        self.zip(other, f64::min, f64::max)
    }

    pub fn reciprocal(self) -> Self {
        if self.has_zero() { Self::UNKNOWN } else { Self::new(1.0 / self.high, 1.0 / self.low) }
    }

    /// Any sum of up to `count` such numbers.
    pub fn summed(self, count: f64) -> Self {
        let total = self.hull(Self::ZERO) * Self::point(count);
        if total.is_finite() { total } else { Self::UNKNOWN }
    }

    /// What an op may give in the type `element`, if the exact result is within these bounds.
    pub fn computed(self, element: &ElementType) -> Self {
        let ElementType::Float(_) = element else { return self.stored(element) };
        let away = |end: f64, sign: f64| end * (1.0 + SLACK * sign * end.signum());
        Self::new(away(self.low, -1.0), away(self.high, 1.0)).stored(element)
    }

    /// The same after nothing but a conversion, which may flush a subnormal or keep it in a wider type.
    pub fn stored(self, element: &ElementType) -> Self {
        use ElementType as Type;
        match *element {
            Type::Float(format)
                if matches!(*element, Type::F16 | Type::BF16 | Type::F32 | Type::F64) =>
            {
                let normal = 2_f64.powi(1 - format.bias());
                let round = |end: f64, outward: f64| match end.abs() < normal {
                    true if end * outward > 0.0 => outward * normal,
                    true => 0.0,
                    false => format.round(end),
                };
                Self::new(round(self.low, -1.0), round(self.high, 1.0))
            }
            Type::I1 if self == Self::ZERO || self == Self::point(1.0) => self,
            Type::I1 => Self::BOOLEAN,
            _ => {
                // Beyond this, the ends themselves would be rounded.
                let is_exact = |end: f64| end.abs() <= f64::from(u32::MAX);
                let fits = |end| {
                    is_exact(end)
                        && element
                            .stored_integer()
                            .is_some_and(|it| it.range().contains(&(end as i128)))
                };
                if fits(self.low) && fits(self.high) { self } else { Self::UNKNOWN }
            }
        }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let may_cancel = (self.low + other.high).is_nan() || (self.high + other.low).is_nan();
        if may_cancel { Self::UNKNOWN } else { self.zip(other, f64::add, f64::add) }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        if self.has_zero() && !other.is_finite() || other.has_zero() && !self.is_finite() {
            return Self::UNKNOWN;
        }
        let corners = [self.low, self.high]
            .map(|end| Self::point(end * other.low).hull(Self::point(end * other.high)));
        corners[0].hull(corners[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_lie_within_the_bounds_or_those_are_unknown() {
        let numbers =
            [f32::NEG_INFINITY, f32::MIN, -3.0, -1e-40, 0.0, 1e-30, 0.1, f32::MAX, f32::INFINITY];
        let spans = (0..numbers.len()).flat_map(|end| (0..=end).map(move |start| start..=end));
        let spans = Vec::from_iter(spans.map(|span| &numbers[span]));
        let bounds = |it: &[f32]| Interval::new(it[0].into(), it[it.len() - 1].into());
        for (xs, ys) in spans.iter().flat_map(|xs| spans.iter().map(move |ys| (xs, ys))) {
            let (a, b) = (bounds(xs), bounds(ys));
            for (&x, &y) in xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))) {
                for (exact, result) in
                    [(a + b, x + y), (a + -b, x - y), (a * b, x * y), (a * b.reciprocal(), x / y)]
                {
                    let it = exact.computed(&ElementType::F32);
                    assert!(
                        !it.is_known() || (it.low..=it.high).contains(&result.into()),
                        "{x} {y} {it:?}"
                    );
                }
            }
        }
    }
}
