//! Index arithmetic: sums of scaled terms, and narrowing to 32 bits.

use smallvec::SmallVec;

use super::Builder;
use super::range::Range;
use crate::ir::{Binary, Cast, Node, Op, Type, Unary, Value};

/// How many operations one index is taken apart through, which keeps building linear.
const EXPANSION_BUDGET: u32 = 48;
const NARROWING_DEPTH: u32 = 24;

pub(super) type Terms = SmallVec<[(Value, i64); 8]>;

/// `constant + Σ value * factor`, wrapping in 64 bits.
#[derive(Default)]
pub(super) struct Linear {
    pub terms: Terms,
    pub constant: i64,
}

impl Builder {
    pub(super) fn linear(&mut self, index: Value) -> Linear {
        let mut linear = Linear::default();
        self.expand(index, 1, &mut linear, &mut { EXPANSION_BUDGET });
        linear.terms.retain(|&mut (_, factor)| factor != 0);
        linear
    }

    fn expand(&mut self, value: Value, factor: i64, into: &mut Linear, budget: &mut u32) {
        if let Some(constant) = self.as_int(value) {
            into.constant = into.constant.wrapping_add(constant.wrapping_mul(factor));
            return;
        }
        if *budget > 0
            && let Some(parts) = self.parts(value)
        {
            *budget -= 1;
            for (part, scale) in parts.into_iter().filter(|&(_, scale)| scale != 0) {
                self.expand(part, factor.wrapping_mul(scale), into, budget);
            }
            return;
        }
        let term = match self.op(value) {
            Op::Lane => self.lane(Type::I64),
            _ => self.convert(value, Type::I64),
        };
        match into.terms.iter_mut().find(|(other, _)| *other == term) {
            Some((_, sum)) => *sum = sum.wrapping_add(factor),
            None => into.terms.push((term, factor)),
        }
    }

    /// Two scaled values whose sum is `value`, all sign-extended.
    fn parts(&self, value: Value) -> Option<[(Value, i64); 2]> {
        let ty = self.ty(value);
        if self.facts[value.index()].indivisible {
            return None;
        }
        Some(match self.op(value) {
            Op::Cast(Cast::Signed, a) if self.ty(a).is_integer() && self.range(a).fits(ty) => {
                [(a, 1), (a, 0)]
            }
            Op::Unary(Unary::Neg, a) if ty == Type::I64 => [(a, -1), (a, 0)],
            Op::Binary(op, a, b) => {
                if ty == Type::I32 {
                    Range::binary(op, self.range(a), self.range(b), ty)?;
                }
                match op {
                    Binary::Add => [(a, 1), (b, 1)],
                    Binary::Sub => [(a, 1), (b, -1)],
                    Binary::Mul => [(a, self.as_int(b)?), (b, 0)],
                    Binary::Shl => [(a, 1 << self.as_int(b)?), (b, 0)],
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// Adds `terms` to `start`, outermost first, so that the partial sums leave the inner loops.
    pub(super) fn sum(&mut self, start: Value, mut terms: Terms) -> Value {
        terms.sort_by_key(|&(term, _)| (self.is_varying(term), self.depth(term), term));
        terms.into_iter().fold(start, |sum, (term, factor)| {
            let scaled = self.binary_int(Binary::Mul, term, factor);
            self.add(sum, scaled)
        })
    }

    /// Writes a natural number as `whole * divisor + rest`, where `rest` is natural too.
    pub(super) fn split_multiples(&mut self, a: Value, divisor: i64) -> (Value, Value) {
        let zero = self.int(self.ty(a), 0);
        if self.ty(a) != Type::I64 {
            return (zero, a);
        }
        let Linear { terms, constant } = self.linear(a);
        let (whole, rest): (Terms, Terms) =
            terms.iter().copied().partition(|term| term.1 % divisor == 0);
        let left_over = constant.rem_euclid(divisor);
        let rest_is_natural = self.sum_range(left_over, &rest).is_some_and(|range| range.low >= 0);
        if whole.is_empty() || !rest_is_natural || self.sum_range(constant, &terms).is_none() {
            return (zero, a);
        }
        let whole = whole.into_iter().map(|(term, factor)| (term, factor / divisor)).collect();
        let (carried, left_over) =
            (self.index(constant.div_euclid(divisor)), self.index(left_over));
        let (whole, rest) = (self.sum(carried, whole), self.sum(left_over, rest));
        self.refine(rest, 0, i64::MAX);
        (whole, rest)
    }

    /// The range of a sum, unless it may wrap.
    pub(super) fn sum_range(&self, constant: i64, terms: &Terms) -> Option<Range> {
        terms.iter().try_fold(Range::new(constant, constant), |sum, &(term, factor)| {
            sum.add(self.range(term).scale(factor)?)
        })
    }

    /// The number of the lane in the open lane loop.
    pub(super) fn lane(&mut self, ty: Type) -> Value {
        let prologue = self.lane_depth.expect("an open lane loop");
        self.intern(Node { op: Op::Lane, ty, varying: true }, prologue + 1)
    }

    /// The low 32 bits of an `I64`, computed without varying 64-bit values where possible.
    pub(super) fn narrow(&mut self, value: Value) -> Value {
        self.narrow_within(value, NARROWING_DEPTH)
    }

    fn narrow_within(&mut self, value: Value, depth: u32) -> Value {
        use Binary::*;
        if let Some(known) = self.facts[value.index()].narrowed.filter(|&it| self.is_visible(it)) {
            return known;
        }
        let range = self.range(value);
        let fits = |value| self.range(value).fits(Type::I32);
        let is_shift = |value| self.range(value).within(0, 31);
        let narrowed = match self.op(value) {
            Op::Lane => self.lane(Type::I32),
            Op::Cast(Cast::Signed | Cast::Unsigned, a) if self.ty(a) == Type::I32 => a,
            Op::Binary(op, a, b)
                if depth > 0
                    && self.is_varying(value)
                    && match op {
                        Add | Sub | Mul | And | Or | Xor => true,
                        Min | Max => fits(a) && fits(b),
                        Shl => is_shift(b),
                        Shr => is_shift(b) && fits(a),
                        ShrU => is_shift(b) && self.range(a).within(0, u32::MAX.into()),
                        _ => false,
                    } =>
            {
                let (a, b) = (self.narrow_within(a, depth - 1), self.narrow_within(b, depth - 1));
                self.binary(op, a, b)
            }
            Op::Select(test, a, b) if depth > 0 && self.is_varying(value) => {
                let (a, b) = (self.narrow_within(a, depth - 1), self.narrow_within(b, depth - 1));
                self.select(test, a, b)
            }
            _ => self.pure(Op::Cast(Cast::Signed, value), Type::I32),
        };
        if range.fits(Type::I32) {
            self.refine(narrowed, range.low, range.high);
        }
        self.facts[value.index()].narrowed = Some(narrowed);
        narrowed
    }
}
