//! Intervals and linear forms, over the integers: nothing here wraps.

use smallvec::{SmallVec, smallvec};

use crate::ir::Type;

/// With these limits, the value of a form over 64-bit atoms is far from overflowing an `i128`.
const MAX_TERMS: usize = 32;
const MAX_FACTOR: u64 = 1 << 56;

/// Inclusive bounds. It is empty if `low > high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Interval { low: low.into(), high: high.into() }
    }

    /// The values of an integer type, read as signed.
    pub fn full(ty: Type) -> Self {
        let sign = i128::from(ty.sign_bit());
        Interval::new(-sign, sign - 1)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low as i64)
    }

    pub fn is_within(self, outer: Interval) -> bool {
        outer.low <= self.low && self.high <= outer.high
    }

    pub fn intersection(self, other: Interval) -> Self {
        Interval::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn union(self, other: Interval) -> Self {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn offset(self, by: i128) -> Self {
        Interval::new(self.low + by, self.high + by)
    }

    /// `self + other * factor`.
    pub fn plus(self, other: Interval, factor: i64) -> Self {
        let other = other.times(factor);
        Interval::new(self.low + other.low, self.high + other.high)
    }

    pub fn times(self, factor: i64) -> Self {
        let (a, b) = (self.low * i128::from(factor), self.high * i128::from(factor));
        if factor < 0 { Interval::new(b, a) } else { Interval::new(a, b) }
    }

    /// The quotients by a positive number, rounded down.
    pub fn quotients(self, divisor: i64) -> Self {
        Interval::new(self.low.div_euclid(divisor.into()), self.high.div_euclid(divisor.into()))
    }

    /// The integers whose product with `factor`, which is not zero, lies in the interval.
    pub fn cofactors(self, factor: i64) -> Self {
        let (it, factor) = (self.times(factor.signum()), i128::from(factor).abs());
        if factor == 1 {
            return it;
        }
        Interval::new(-(-it.low).div_euclid(factor), it.high.div_euclid(factor))
    }
}

/// An unknown 64-bit integer, which may differ from lane to lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Atom(pub usize);

type Terms = SmallVec<[(Atom, i64); 4]>;

/// `constant + Σ atom * factor`. The atoms are sorted, and no factor is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Form {
    pub terms: Terms,
    pub constant: i64,
}

impl From<i64> for Form {
    fn from(constant: i64) -> Self {
        Form { terms: SmallVec::new(), constant }
    }
}

impl From<Atom> for Form {
    fn from(atom: Atom) -> Self {
        Form { terms: smallvec![(atom, 1)], constant: 0 }
    }
}

impl Form {
    /// `self + other * factor`, unless that is beyond the limits.
    pub fn plus(&self, other: &Form, factor: i64) -> Option<Form> {
        let constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        let mut terms = Terms::from_slice(&self.terms);
        for &(atom, own) in &other.terms {
            let sum = own.checked_mul(factor)?.checked_add(self.factor(atom))?;
            match terms.binary_search_by_key(&atom, |term| term.0) {
                _ if sum.unsigned_abs() > MAX_FACTOR => return None,
                Ok(at) if sum == 0 => drop(terms.remove(at)),
                Ok(at) => terms[at].1 = sum,
                Err(_) if sum == 0 => {}
                Err(at) => terms.insert(at, (atom, sum)),
            }
        }
        (terms.len() <= MAX_TERMS).then_some(Form { terms, constant })
    }

    pub fn factor(&self, atom: Atom) -> i64 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    /// Writes the form as `whole * divisor + rest`, where `whole` takes all the terms that it can.
    pub fn split(&self, divisor: i64) -> (Form, Form) {
        let (mut whole, mut rest) = (Form::default(), Form::from(self.constant));
        for &(atom, factor) in &self.terms {
            match factor % divisor {
                0 => whole.terms.push((atom, factor / divisor)),
                _ => rest.terms.push((atom, factor)),
            }
        }
        (whole, rest)
    }

    /// The form's values, given those of each atom.
    pub fn range(&self, atoms: &[Interval]) -> Interval {
        let constant = Interval::new(self.constant, self.constant);
        self.terms.iter().fold(constant, |sum, &(atom, factor)| sum.plus(atoms[atom.0], factor))
    }
}
