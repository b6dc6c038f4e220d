//! Shorthand for the ops that cut tensors and put them together.

use std::iter::zip;

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::sdy::Reduction;
use hlo_ops::dialects::stablehlo::{
    Add, BroadcastInDim, Concatenate, Constant, DynamicSlice, Maximum, Minimum, PartitionId,
    Reshape, Select, Slice,
};
use hlo_ops::ir::{
    Builder, DenseElements, Diagnostic, ElementType, InsertPoint, Module, OpId, OpState,
    TensorType, Type, ValueId, ValueMap,
};

use super::Result;
use crate::sharding::cut::Cut;

pub(super) struct Emit<'m>(pub Builder<'m>);

impl<'m> Emit<'m> {
    pub fn before(module: &'m mut Module, op: OpId) -> Self {
        Self(Builder::before(module, op))
    }

    /// The shape and the element type of a value that is to be cut.
    fn tensor(&self, value: ValueId) -> Result<(Vec<usize>, ElementType)> {
        let (ty, location) = (self.0.ty(value), self.0.module().value(value).location());
        let tensor = ty.static_shape().map(<[_]>::to_vec).zip(ty.element().cloned());
        tensor.ok_or_else(|| {
            Diagnostic::new(location.clone(), format!("a {ty} cannot be shared among devices"))
        })
    }

    /// A copy of `op` with other operands.
    pub fn copy(&mut self, op: OpId, operands: &[ValueId]) -> Result<Vec<ValueId>> {
        let (point, module) = (self.0.point(), self.0.module_mut());
        debug_assert!(matches!(point, InsertPoint::Before(_)), "ops must stay in order");
        let copy = module.clone_op(op, point, &mut ValueMap::new());
        module.set_operands(copy, operands)?;
        Ok(module.op(copy).results().ids().to_vec())
    }

    fn constant(
        &mut self,
        shape: &[usize],
        element: ElementType,
        numbers: Vec<i128>,
    ) -> Result<ValueId> {
        self.0.value(Constant::build(DenseElements::from_integers(
            TensorType::new(shape, element),
            numbers,
        )?))
    }

    pub fn zeros_like(&mut self, value: ValueId) -> Result<ValueId> {
        let (shape, element) = self.tensor(value)?;
        self.constant(&shape, element, vec![0])
    }

    fn reshape(&mut self, value: ValueId, shape: &[usize]) -> Result<ValueId> {
        let ty = Type::tensor(shape, self.tensor(value)?.1);
        self.0.value(Reshape::build(value).result_types([ty]))
    }

    /// The tile that `device` holds.
    pub fn tile(&mut self, whole: ValueId, cuts: &[Cut], device: usize) -> Result<ValueId> {
        if cuts.iter().all(Cut::is_whole) {
            return Ok(whole);
        }
        let sizes = self.tile_sizes(whole, cuts)?;
        let corner = |past| {
            Vec::from_iter(
                zip(&sizes, cuts).map(|(size, cut)| size * (cut.tile(device) as i64 + past)),
            )
        };
        self.0.value(Slice::build(whole, &corner(0), &corner(1), &vec![1; sizes.len()]))
    }

    /// The tile of the one among `devices` that runs the op.
    pub fn own_tile(&mut self, whole: ValueId, cuts: &[Cut], devices: usize) -> Result<ValueId> {
        if cuts.iter().all(Cut::is_whole) {
            return Ok(whole);
        }
        let (sizes, id_type) = (self.tile_sizes(whole, cuts)?, Type::tensor(&[], ElementType::U32));
        let device = self.0.value(OpState::new(PartitionId::def()).result_types([id_type]))?;
        let start = |(&size, cut): (&i64, &Cut)| {
            if cut.is_whole() {
                return self.constant(&[], ElementType::I64, vec![0]);
            }
            let starts = (0..devices).map(|device| i128::from(size) * cut.tile(device) as i128);
            let starts = self.constant(&[devices], ElementType::I64, starts.collect())?;
            let own = self.0.value(DynamicSlice::build(starts, &[device], &[1]))?;
            self.reshape(own, &[])
        };
        let starts = zip(&sizes, cuts).map(start).collect::<Result<Vec<_>>>()?;
        self.0.value(DynamicSlice::build(whole, &starts, &sizes))
    }

    fn tile_sizes(&self, whole: ValueId, cuts: &[Cut]) -> Result<Vec<i64>> {
        Ok(zip(self.tensor(whole)?.0, cuts)
            .map(|(size, cut)| (size / cut.count()) as i64)
            .collect())
    }

    /// The tensor whose `tiles` are given in row-major order.
    pub fn join(&mut self, mut tiles: Vec<ValueId>, cuts: &[Cut]) -> Result<ValueId> {
        for (dimension, cut) in cuts.iter().enumerate().rev().filter(|it| !it.1.is_whole()) {
            let rows = tiles
                .chunks(cut.count())
                .map(|row| self.0.value(Concatenate::build(row, dimension as i64)));
            tiles = rows.collect::<Result<_>>()?;
        }
        Ok(tiles[0])
    }

    /// `whole` with zeros in the tiles that are not `kept`.
    pub fn mask(&mut self, whole: ValueId, cuts: &[Cut], kept: &[bool]) -> Result<ValueId> {
        let (shape, counts) = (self.tensor(whole)?.0, Vec::from_iter(cuts.iter().map(Cut::count)));
        let table =
            self.constant(&counts, ElementType::I1, kept.iter().map(|&it| it.into()).collect())?;
        let split =
            Vec::from_iter(zip(&shape, counts).flat_map(|(size, count)| [count, size / count]));
        let majors = Vec::from_iter((0..shape.len() as i64).map(|dimension| 2 * dimension));
        let spread = BroadcastInDim::build(table, &majors)
            .result_types([Type::tensor(&split, ElementType::I1)]);
        let spread = self.0.value(spread)?;
        let operands = [self.reshape(spread, &shape)?, whole, self.zeros_like(whole)?];
        self.0.value(OpState::new(Select::def()).operands(operands))
    }

    /// Combines one or more `terms` from left to right.
    pub fn reduce(&mut self, terms: &[ValueId], reduction: Reduction) -> Result<ValueId> {
        let step =
            |total, &term| self.0.value(OpState::new(combiner(reduction)).operands([total, term]));
        terms[1..].iter().try_fold(terms[0], step)
    }

    /// Joins `layers` along a new leading axis.
    pub fn stack(&mut self, layers: &[ValueId]) -> Result<ValueId> {
        let shape = [&[1], &self.tensor(layers[0])?.0[..]].concat();
        let layers =
            layers.iter().map(|&layer| self.reshape(layer, &shape)).collect::<Result<Vec<_>>>()?;
        self.0.value(Concatenate::build(&layers, 0))
    }

    pub fn unstack(&mut self, stacked: ValueId) -> Result<Vec<ValueId>> {
        let shape = self.tensor(stacked)?.0;
        let mut cuts = vec![Cut::WHOLE; shape.len()];
        cuts[0] = Cut::new(shape[0], 0..shape[0]);
        let layer = |number| {
            let layer = self.tile(stacked, &cuts, number)?;
            self.reshape(layer, &shape[1..])
        };
        (0..shape[0]).map(layer).collect()
    }
}

pub(super) fn combiner(reduction: Reduction) -> &'static OpDef {
    match reduction {
        Reduction::Max => Maximum::def(),
        Reduction::Min => Minimum::def(),
        _ => Add::def(),
    }
}
