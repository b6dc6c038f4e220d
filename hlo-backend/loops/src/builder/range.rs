//! Bounds on integer values.

use super::Builder;
use crate::ir::{Binary, Cast, Memory, Node, Op, Type, Unary, Value};

/// Inclusive bounds on an integer read as signed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Range {
    pub low: i64,
    pub high: i64,
}

impl Range {
    pub(super) fn new(low: i64, high: i64) -> Self {
        Range { low, high: high.max(low) }
    }

    pub(super) fn full(ty: Type) -> Self {
        match ty {
            Type::I32 => Range::new(i32::MIN.into(), i32::MAX.into()),
            _ => Range::new(i64::MIN, i64::MAX),
        }
    }

    pub(super) fn single(self) -> Option<i64> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn within(self, low: i64, high: i64) -> bool {
        low <= self.low && self.high <= high
    }

    pub(super) fn fits(self, ty: Type) -> bool {
        let full = Range::full(ty);
        self.within(full.low, full.high)
    }

    pub(super) fn add(self, other: Range) -> Option<Range> {
        Some(Range::new(self.low.checked_add(other.low)?, self.high.checked_add(other.high)?))
    }

    pub(super) fn scale(self, factor: i64) -> Option<Range> {
        let (a, b) = (self.low.checked_mul(factor)?, self.high.checked_mul(factor)?);
        Some(Range::new(a.min(b), a.max(b)))
    }

    fn union(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The range of `a op b`, if it is known without wrapping.
    pub(super) fn binary(op: Binary, a: Range, b: Range, ty: Type) -> Option<Range> {
        let natural = a.low >= 0 && b.low >= 0;
        let shift = b.single().filter(|amount| (0..ty.bits().into()).contains(amount));
        let range = match op {
            Binary::Add => a.add(b)?,
            Binary::Sub => a.add(b.scale(-1)?)?,
            Binary::Mul => a.scale(b.low)?.union(a.scale(b.high)?),
            Binary::Min => Range::new(a.low.min(b.low), a.high.min(b.high)),
            Binary::Max => Range::new(a.low.max(b.low), a.high.max(b.high)),
            Binary::And | Binary::MinU => {
                Range::new(0, [a, b].iter().filter(|it| it.low >= 0).map(|it| it.high).min()?)
            }
            Binary::Or | Binary::Xor if natural => {
                Range::new(0, i64::MAX >> ((a.high | b.high).leading_zeros() - 1))
            }
            Binary::Shl => a.scale(2i64.checked_pow(shift? as u32)?)?,
            Binary::Shr => Range::new(a.low >> shift?, a.high >> shift?),
            Binary::ShrU if shift? > 0 => Range::new(0, (ty.ones() >> shift?) as i64),
            _ => return None,
        };
        range.fits(ty).then_some(range)
    }
}

impl Builder {
    pub(super) fn range(&self, value: Value) -> Range {
        self.facts[value.index()].range
    }

    /// Records bounds that follow from how `value` was computed.
    pub(super) fn refine(&mut self, value: Value, low: i64, high: i64) {
        let facts = &mut self.facts[value.index()];
        let refined = Range::new(facts.range.low.max(low), facts.range.high.min(high));
        facts.indivisible |= refined != facts.range;
        facts.range = refined;
    }

    pub(super) fn range_of(&self, node: &Node) -> Range {
        let known = if node.ty.is_integer() { self.derive_range(node) } else { None };
        known.filter(|range| range.fits(node.ty)).unwrap_or(Range::full(node.ty))
    }

    fn derive_range(&self, node: &Node) -> Option<Range> {
        Some(match node.op {
            Op::Constant(bits) => Range::new(node.ty.signed(bits), node.ty.signed(bits)),
            Op::Splat(a) => self.range(a),
            Op::Unary(Unary::Neg, a) => self.range(a).scale(-1)?,
            Op::Unary(Unary::Popcount | Unary::LeadingZeros, _) => Range::new(0, 64),
            Op::Cast(Cast::Signed, a) if self.ty(a).is_integer() => self.range(a),
            Op::Cast(Cast::Unsigned, a) if self.ty(a) == Type::I32 => {
                Range::new(0, u32::MAX.into())
            }
            Op::Cast(Cast::ToHalf, _) => Range::new(0, u16::MAX.into()),
            Op::Binary(op, a, b) => Range::binary(op, self.range(a), self.range(b), node.ty)?,
            Op::Select(_, a, b) => self.range(a).union(self.range(b)),
            Op::Load(access) => match access.memory {
                Memory::I8 => Range::new(i8::MIN.into(), i8::MAX.into()),
                Memory::U8 => Range::new(0, u8::MAX.into()),
                Memory::I16 => Range::new(i16::MIN.into(), i16::MAX.into()),
                Memory::U16 => Range::new(0, u16::MAX.into()),
                _ => return None,
            },
            _ => return None,
        })
    }
}
