//! Shorthand for building arithmetic on sizes, each a `tensor<i64>`.

use rustc_hash::FxHashMap;

use super::Result;
use crate::dialect::OpDef;
use crate::dialects::stablehlo::{
    And, Compare, ComparisonDirection, Concatenate, Constant, Convert, CustomCall, DynamicSlice,
    GetDimensionSize, Reshape, Slice,
};
use crate::ir::{
    Builder, DenseElements, Diagnostic, ElementType, Op, OpId, OpState, TensorType, Type, Value,
    ValueId,
};
use crate::{Limits, traits};

pub(super) struct Emitter<'m> {
    pub builder: Builder<'m>,
    /// The op being replaced.
    pub op: OpId,
    /// The sizes in each shape that has been built.
    pub extents: &'m mut FxHashMap<ValueId, Vec<ValueId>>,
}

impl Emitter<'_> {
    pub fn op(&self) -> Op<'_> {
        self.builder.module().op(self.op)
    }

    pub fn operands(&self) -> Vec<ValueId> {
        self.op().operands().ids().to_vec()
    }

    pub fn refusal(&self, reason: impl std::fmt::Display) -> Diagnostic {
        self.op().error(format_args!("cannot be converted or run: {reason}"))
    }

    pub fn value(&mut self, op: impl Into<OpState>) -> Result<ValueId> {
        self.builder.value(op).map_err(|error| self.refusal(error.message()))
    }

    pub fn apply(&mut self, def: &'static OpDef, operands: &[ValueId]) -> Result<ValueId> {
        self.value(OpState::new(def).operands(operands.iter().copied()))
    }

    /// Combines `values` from left to right, starting from `first`.
    pub fn fold(
        &mut self,
        def: &'static OpDef,
        first: ValueId,
        values: &[ValueId],
    ) -> Result<ValueId> {
        values.iter().try_fold(first, |total, &value| self.apply(def, &[total, value]))
    }

    pub fn compare(
        &mut self,
        lhs: ValueId,
        by: ComparisonDirection,
        rhs: ValueId,
    ) -> Result<ValueId> {
        self.value(Compare::build(lhs, rhs, by))
    }

    pub fn scalar(&mut self, element: ElementType, number: i128) -> Result<ValueId> {
        let constant = DenseElements::from_integers(TensorType::new(&[], element), [number])?;
        self.value(Constant::build(constant))
    }

    pub fn size(&mut self, number: i128) -> Result<ValueId> {
        self.scalar(ElementType::I64, number)
    }

    pub fn truth(&mut self, holds: bool) -> Result<ValueId> {
        self.scalar(ElementType::I1, holds.into())
    }

    pub fn all(&mut self, conditions: &[ValueId]) -> Result<ValueId> {
        match conditions.split_first() {
            Some((&first, others)) => self.fold(And::def(), first, others),
            None => self.truth(true),
        }
    }

    /// The number in a scalar constant.
    pub fn known(&self, value: ValueId) -> Option<i128> {
        self.builder.module().value(value).as_constant()?.integers()?.next()
    }

    /// Fails the program unless `condition` holds. In `message`, `{0}` is the first of `sizes`.
    pub fn require(&mut self, condition: ValueId, message: &str, sizes: &[ValueId]) -> Result<()> {
        if self.known(condition).is_some_and(|holds| holds != 0) {
            return Ok(());
        }
        let call = CustomCall::build(&[&[condition], sizes].concat(), "shape_assertion");
        let call = call.has_side_effect(true).result_types([]).attribute("error_message", message);
        self.builder.insert(call).map(drop)
    }

    pub fn require_index(&mut self, index: ValueId, size: ValueId) -> Result<()> {
        if self.known(index).zip(self.known(size)).is_some_and(|(at, end)| (0..end).contains(&at)) {
            return Ok(());
        }
        let zero = self.size(0)?;
        let ends = [
            self.compare(index, ComparisonDirection::Ge, zero)?,
            self.compare(index, ComparisonDirection::Lt, size)?,
        ];
        let is_within = self.all(&ends)?;
        self.require(is_within, "the index {0} is outside a range of {1}", &[index, size])
    }

    pub fn reshape(&mut self, value: ValueId, shape: &[usize]) -> Result<ValueId> {
        self.value(Reshape::build(value).result_shape(shape))
    }

    pub fn convert(&mut self, value: ValueId, ty: Type) -> Result<ValueId> {
        if *self.builder.ty(value) == ty {
            return Ok(value);
        }
        self.value(Convert::build(value).result_types([ty]))
    }

    pub fn rank(&self, tensor: ValueId) -> Result<usize> {
        let ty = self.builder.ty(tensor);
        ty.dims()
            .map(<[_]>::len)
            .ok_or_else(|| self.refusal(format_args!("{ty} has no known rank")))
    }

    pub fn dimension(&mut self, tensor: ValueId, dimension: usize) -> Result<ValueId> {
        if let Some(size) = self.builder.ty(tensor).dims().and_then(|it| it[dimension].as_static())
        {
            return self.size(size as i128);
        }
        let size = self.value(GetDimensionSize::build(tensor, dimension as i64))?;
        self.convert(size, Type::tensor(&[], ElementType::I64))
    }

    pub fn dimensions(&mut self, tensor: ValueId) -> Result<Vec<ValueId>> {
        (0..self.rank(tensor)?).map(|dimension| self.dimension(tensor, dimension)).collect()
    }

    /// The vector of `scalars`, which have this `element` type.
    pub fn vector(&mut self, scalars: &[ValueId], element: &ElementType) -> Result<ValueId> {
        let ty = TensorType::new(&[scalars.len()], element.clone());
        let known: Option<Vec<_>> = scalars.iter().map(|&scalar| self.known(scalar)).collect();
        let vector = match known {
            Some(numbers) => {
                self.value(Constant::build(DenseElements::from_integers(ty, numbers)?))?
            }
            None => {
                let items = scalars.iter().map(|&scalar| self.reshape(scalar, &[1]));
                let items = items.collect::<Result<Vec<_>>>()?;
                self.value(Concatenate::build(&items, 0))?
            }
        };
        if *element == ElementType::I64 {
            self.extents.insert(vector, scalars.to_vec());
        }
        Ok(vector)
    }

    pub fn shape(&mut self, sizes: &[ValueId]) -> Result<ValueId> {
        self.vector(sizes, &ElementType::I64)
    }

    /// The sizes in a vector of integers.
    pub fn extents(&mut self, shape: ValueId) -> Result<Vec<ValueId>> {
        if let Some(sizes) = self.extents.get(&shape) {
            return Ok(sizes.clone());
        }
        let length = length(self.builder.module().value(shape));
        let length = length.filter(|&length| length <= Limits::default().rank);
        let length =
            length.ok_or_else(|| self.refusal("the rank that a shape stands for is not known"))?;
        let shape = self.convert(shape, Type::tensor(&[length], ElementType::I64))?;
        let item = |at| {
            let item = self.value(Slice::build(shape, &[at], &[at + 1], &[1]))?;
            self.reshape(item, &[])
        };
        (0..length as i64).map(item).collect()
    }

    /// The one of `sizes` at `position`.
    pub fn choose(&mut self, sizes: &[ValueId], position: ValueId) -> Result<ValueId> {
        let known = self.known(position).and_then(|at| sizes.get(usize::try_from(at).ok()?));
        if let Some(&size) = known {
            return Ok(size);
        }
        let count = self.size(sizes.len() as i128)?;
        self.require_index(position, count)?;
        let shape = self.shape(sizes)?;
        let item = self.value(DynamicSlice::build(shape, &[position], &[1]))?;
        self.reshape(item, &[])
    }

    /// Gives `values` the types of the op's results, which may say more or less about their sizes.
    pub fn as_declared(&mut self, mut values: Vec<ValueId>) -> Result<Vec<ValueId>> {
        for (position, value) in values.iter_mut().enumerate() {
            let result = self.op().results().at(position);
            // No StableHLO op takes a tensor of unknown rank, but those that are still to come here do.
            if result.ty().dims().is_none() && result.uses().all(|it| super::handles(it.user)) {
                continue;
            }
            let (ty, sizes) = (result.ty().clone(), self.extents.get(value).cloned());
            *value = self.convert(*value, ty)?;
            self.extents.extend(sizes.map(|sizes| (*value, sizes)));
        }
        Ok(values)
    }
}

/// The length of a vector, from its type or from those that it is computed from element by element.
fn length(mut vector: Value<'_>) -> Option<usize> {
    loop {
        if let Some(shape) = vector.ty().static_shape() {
            return shape.first().copied();
        }
        let op = vector.defining_op().filter(|op| op.has_trait(traits::ELEMENTWISE))?;
        let vectors =
            op.operands().iter().filter(|it| it.ty().dims().is_some_and(|it| it.len() == 1));
        vector = vectors.max_by_key(|it| it.ty().static_shape().is_some())?;
    }
}
