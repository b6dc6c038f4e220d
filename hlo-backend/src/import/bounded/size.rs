//! Arithmetic on sizes. Each has a range, so that constants fold and most checks need not be made.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::{
    Add, AnyOp, ComparisonDirection, Concatenate, CustomCall, Divide, Maximum, Minimum, Multiply,
    Subtract,
};
use hlo_ops::ir::{Dim, ElementType, OpState, Value, ValueId};

use super::{Padder, Result};
use crate::analysis::shape::{len_of, shape_of};
use crate::host::SIZE_CHECK;

/// How far back an integer is traced: an op that moves it takes one step, and arithmetic three.
const MAX_TRACE_STEPS: usize = 18;

/// An integer from `min` to `max`.
#[derive(Clone, Copy)]
pub(super) struct Size {
    /// A tensor and the position in it; none for a constant.
    source: Option<(ValueId, usize)>,
    pub min: i64,
    pub max: i64,
}

impl From<i64> for Size {
    fn from(number: i64) -> Self {
        Self { source: None, min: number, max: number }
    }
}

impl Size {
    pub fn of(count: usize) -> Self {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }

    pub fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    /// Whether the two are equal in every run.
    pub fn is(self, other: impl Into<Self>) -> bool {
        let other = other.into();
        (self.source.is_some() && self.source == other.source)
            || (self.constant().is_some() && self.constant() == other.constant())
    }

    /// The same integer, once it is known to be from `min` to `max`.
    pub fn within(self, min: i64, max: i64) -> Self {
        let narrow = |end: i64| end.min(max).max(min);
        Self { min: narrow(self.min), max: narrow(self.max), ..self }
    }

    /// Any integer of its type, at `position` of `value`. A `ui64` saturates.
    fn opaque(value: Value<'_>, position: usize) -> Self {
        let (min, max) = match value.ty().element().and_then(ElementType::stored_integer) {
            Some(ty) if ty.is_bool() => (0, 1),
            Some(ty) if ty.width() < 64 && ty.is_signed() => {
                (-1 << (ty.width() - 1), (1 << (ty.width() - 1)) - 1)
            }
            Some(ty) if !ty.is_signed() => (0, i64::MAX >> 63u32.saturating_sub(ty.width())),
            _ => (i64::MIN, i64::MAX),
        };
        Self { source: Some((value.id(), position)), min, max }
    }

    /// Narrows the range to that of `function` at the ends of `a` and `b`, unless that overflows.
    fn between(self, a: Self, b: Self, function: fn(i64, i64) -> Option<i64>) -> Self {
        let corners = [(a.min, b.min), (a.min, b.max), (a.max, b.min), (a.max, b.max)];
        let fits = |end: &i64| (self.min..=self.max).contains(end);
        let ends: Option<Vec<i64>> =
            corners.into_iter().map(|(a, b)| function(a, b).filter(fits)).collect();
        ends.map_or(self, |ends| {
            let (min, max) = (ends.iter().min(), ends.iter().max());
            Self { min: *min.unwrap_or(&self.min), max: *max.unwrap_or(&self.max), ..self }
        })
    }
}

impl Padder<'_> {
    /// The integers in a static tensor.
    pub(super) fn items(&self, list: ValueId) -> Vec<Size> {
        let list = self.emit.builder.module().value(list);
        (0..len_of(list)).map(|position| self.trace(list, position, MAX_TRACE_STEPS)).collect()
    }

    /// The integer in a scalar.
    pub(super) fn item(&self, scalar: ValueId) -> Size {
        self.items(scalar)[0]
    }

    /// What the ops before it tell of the integer at `position` of `value`.
    fn trace(&self, value: Value<'_>, position: usize, steps: usize) -> Size {
        if let Some(&known) = self.function.sizes.get(&value.id()) {
            return known;
        }
        if let Some(number) = value.as_constant().and_then(|it| it.integers()?.nth(position)) {
            return i64::try_from(number).unwrap_or(i64::MAX).into();
        }
        let opaque = Size::opaque(value, position);
        let Some(op) = value.defining_op().filter(|_| steps >= 3) else { return opaque };
        let operand = |index: usize| {
            let operand = op.operands().at(index);
            self.trace(operand, position % len_of(operand).max(1), steps - 3)
        };
        let moved = |position| self.trace(op.operands().at(0), position, steps - 1);
        let [larger, smaller]: [fn(i64, i64) -> _; 2] =
            [|a, b| Some(a.max(b)), |a, b| Some(a.min(b))];
        let is_signed = opaque.min < 0;
        match op.cast() {
            Some(AnyOp::GetDimensionSize(get)) => {
                match get.operand().ty().dims().map(|dims| dims[get.dimension() as usize]) {
                    Some(Dim::Static(size)) => Size::of(size),
                    Some(Dim::Bounded(bound)) => opaque.within(0, Size::of(bound).max),
                    _ => opaque.within(0, i64::MAX),
                }
            }
            Some(AnyOp::Reshape(_)) => moved(position),
            Some(AnyOp::BroadcastInDim(it)) if len_of(it.operand()) == 1 => moved(0),
            Some(AnyOp::Slice(it)) if shape_of(value).len() == 1 => {
                moved(it.start_indices()[0] as usize + position * it.strides()[0] as usize)
            }
            Some(AnyOp::Concatenate(it)) if it.dimension() == 0 => {
                let mut rest = position;
                for input in op.operands().iter() {
                    match rest.checked_sub(len_of(input)) {
                        Some(beyond) => rest = beyond,
                        None => return self.trace(input, rest, steps - 1),
                    }
                }
                opaque
            }
            Some(AnyOp::Convert(it))
                if it.operand().ty().element().and_then(ElementType::stored_integer).is_some() =>
            {
                let before = moved(position);
                let fits = opaque.min <= before.min && before.max <= opaque.max.min(i64::MAX - 1);
                if fits { before } else { opaque }
            }
            Some(AnyOp::Add(_)) if is_signed => {
                opaque.between(operand(0), operand(1), i64::checked_add)
            }
            Some(AnyOp::Subtract(_)) if is_signed => {
                opaque.between(operand(0), operand(1), i64::checked_sub)
            }
            Some(AnyOp::Multiply(_)) if is_signed => {
                opaque.between(operand(0), operand(1), i64::checked_mul)
            }
            Some(AnyOp::Maximum(_)) => opaque.between(operand(0), operand(1), larger),
            Some(AnyOp::Minimum(_)) => opaque.between(operand(0), operand(1), smaller),
            Some(AnyOp::Clamp(_)) => {
                opaque.between(opaque.between(operand(0), operand(1), larger), operand(2), smaller)
            }
            Some(AnyOp::Select(_)) => {
                let (a, b) = (operand(1), operand(2));
                opaque.within(a.min.min(b.min), a.max.max(b.max))
            }
            _ => opaque,
        }
    }

    /// Integers of any type as `i64`. Those that are too large for it saturate.
    pub(super) fn as_indices(&mut self, mut value: ValueId) -> Result<ValueId> {
        if self.emit.element(value) == ElementType::U64 {
            value = self.emit.with_integer(Minimum::def(), value, i64::MAX.into())?;
        }
        self.emit.convert(value, &ElementType::I64)
    }

    /// A scalar of type `i64`.
    pub(super) fn scalar(&mut self, size: impl Into<Size>) -> Result<ValueId> {
        let size = size.into();
        let Some((mut value, position)) = size.source.filter(|_| size.constant().is_none()) else {
            return self.emit.integer(ElementType::I64, &[], size.min.into());
        };
        if !self.emit.shape(value)?.is_empty() {
            value = self.emit.item(value, position)?;
        }
        self.as_indices(value)
    }

    /// A vector of type `i64`.
    pub(super) fn vector(&mut self, sizes: &[Size]) -> Result<ValueId> {
        let mut items = Vec::new();
        for &size in sizes {
            let scalar = self.scalar(size)?;
            items.push(self.emit.reshape(scalar, &[1])?);
        }
        if items.is_empty() {
            return self.emit.integer(ElementType::I64, &[0], 0);
        }
        self.emit.value(Concatenate::build(&items, 0))
    }

    /// Applies a binary op to a tensor of `i64` and `size`.
    pub(super) fn with_size(
        &mut self,
        op: &'static OpDef,
        lhs: ValueId,
        size: impl Into<Size>,
    ) -> Result<ValueId> {
        let rhs = self.scalar(size)?;
        self.emit.with_spread(op, lhs, rhs, &[])
    }

    fn compute(
        &mut self,
        op: &'static OpDef,
        [a, b]: [Size; 2],
        function: fn(i64, i64) -> Option<i64>,
    ) -> Result<Size> {
        let range = Size { source: None, min: i64::MIN, max: i64::MAX }.between(a, b, function);
        if range.constant().is_some() {
            return Ok(range);
        }
        let operands = [self.scalar(a)?, self.scalar(b)?];
        Ok(Size { source: Some((self.emit.apply(op, operands)?, 0)), ..range })
    }

    pub(super) fn add(&mut self, a: Size, b: impl Into<Size>) -> Result<Size> {
        match b.into() {
            b if b.is(0) => Ok(a),
            b if a.is(0) => Ok(b),
            b => self.compute(Add::def(), [a, b], i64::checked_add),
        }
    }

    pub(super) fn subtract(&mut self, a: Size, b: impl Into<Size>) -> Result<Size> {
        match b.into() {
            b if b.is(0) => Ok(a),
            b if b.is(a) => Ok(0.into()),
            b => self.compute(Subtract::def(), [a, b], i64::checked_sub),
        }
    }

    pub(super) fn multiply(&mut self, a: Size, b: impl Into<Size>) -> Result<Size> {
        match b.into() {
            b if b.is(1) => Ok(a),
            b if a.is(1) => Ok(b),
            b => self.compute(Multiply::def(), [a, b], i64::checked_mul),
        }
    }

    pub(super) fn product(&mut self, sizes: impl IntoIterator<Item = Size>) -> Result<Size> {
        sizes.into_iter().try_fold(1.into(), |product, size| self.multiply(product, size))
    }

    /// Divides by a positive number, rounding toward zero.
    pub(super) fn divide(&mut self, a: Size, b: Size) -> Result<Size> {
        match b.within(1, i64::MAX) {
            b if b.is(1) => Ok(a),
            b => self.compute(Divide::def(), [a, b], i64::checked_div),
        }
    }

    pub(super) fn min(&mut self, a: Size, b: impl Into<Size>) -> Result<Size> {
        match b.into() {
            b if a.max <= b.min || a.is(b) => Ok(a),
            b if b.max <= a.min => Ok(b),
            b => self.compute(Minimum::def(), [a, b], |a, b| Some(a.min(b))),
        }
    }

    pub(super) fn max(&mut self, a: Size, b: impl Into<Size>) -> Result<Size> {
        match b.into() {
            b if a.min >= b.max || a.is(b) => Ok(a),
            b if b.min >= a.max => Ok(b),
            b => self.compute(Maximum::def(), [a, b], |a, b| Some(a.max(b))),
        }
    }

    /// How many of every `stride`-th of `length` elements there are.
    pub(super) fn strided(&mut self, length: Size, stride: Size) -> Result<Size> {
        if stride.is(1) {
            return Ok(length);
        }
        let last = self.subtract(length, 1)?;
        let steps = self.divide(last, stride)?;
        let count = self.add(steps, 1)?;
        Ok(self.min(count, length)?.within(0, i64::MAX))
    }

    /// The length of `size` elements that are `step` apart, with `edges` before and after them.
    pub(super) fn dilated(&mut self, size: Size, step: Size, edges: [Size; 2]) -> Result<Size> {
        let mut length = size;
        if !step.is(1) {
            let gaps = self.subtract(size, 1)?;
            let last = self.multiply(gaps, step)?;
            let end = self.add(last, 1)?;
            length = self.max(end, 0)?;
        }
        let edges = self.add(edges[0], edges[1])?;
        self.add(length, edges)
    }

    /// Fails the run unless `a == b`. `fault` may name them as `{0}` and `{1}`.
    pub(super) fn require_equal(&mut self, a: Size, b: impl Into<Size>, fault: &str) -> Result<()> {
        let b = b.into();
        if a.is(b) { Ok(()) } else { self.require([a, b], ComparisonDirection::Eq, fault, &[a, b]) }
    }

    /// Fails the run unless `a <= b`. `fault` may name them as `{0}` and `{1}`.
    pub(super) fn require_at_most(
        &mut self,
        a: impl Into<Size>,
        b: impl Into<Size>,
        fault: &str,
    ) -> Result<()> {
        let (a, b) = (a.into(), b.into());
        if a.max <= b.min || a.is(b) {
            return Ok(());
        }
        self.require([a, b], ComparisonDirection::Le, fault, &[a, b])
    }

    /// Fails the run unless the comparison holds. `fault` names `details` as `{0}`, `{1}` and so on.
    pub(super) fn require(
        &mut self,
        [a, b]: [Size; 2],
        direction: ComparisonDirection,
        fault: &str,
        details: &[Size],
    ) -> Result<()> {
        let (a, b) = (self.scalar(a)?, self.scalar(b)?);
        let mut operands = vec![self.emit.compare(a, direction, b)?];
        for &detail in details {
            operands.push(self.scalar(detail)?);
        }
        let call = OpState::new(CustomCall::def())
            .operands(operands)
            .attribute("call_target_name", SIZE_CHECK)
            .attribute("has_side_effect", true)
            .attribute("checked_op", self.emit.op().name())
            .attribute("error_message", fault);
        self.emit.builder.insert(call.result_types([])).map(drop)
    }
}
