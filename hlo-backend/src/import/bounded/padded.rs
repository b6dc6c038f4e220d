//! A tensor with padding, and the steps that most rules are made of.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{
    And, ComparisonDirection, Gather, GatherDimensionNumbers, Pad, Select, Slice,
};
use hlo_ops::ir::{Attribute, Dim, ElementType, OpState, RegionId, Type, ValueId, ValueMap};

use super::{Outcome, Padder, Result, Size, is_open};
use crate::analysis::shape::unsigned;
use crate::edit::dims;

/// No machine holds more elements, and sums of such counts do not overflow.
const MAX_ELEMENTS: usize = isize::MAX as usize >> 8;

/// Beyond this, the range of a size comes from its integer type and is no use as a bound.
const MAX_IMPLIED_BOUND: usize = 1 << 24;

/// One dimension: the first `size` of its `extent` coordinates are real.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub size: Size,
    pub extent: usize,
}

impl Axis {
    pub fn full(extent: usize) -> Self {
        Self { size: Size::of(extent), extent }
    }

    /// With just the room that `size` can need.
    pub fn holding(size: Size) -> Self {
        Self { size: size.within(0, i64::MAX), extent: size.max.max(0) as usize }
    }

    pub fn is_padded(self) -> bool {
        !self.size.is(Size::of(self.extent))
    }
}

pub(super) fn extents(axes: &[Axis]) -> Vec<usize> {
    axes.iter().map(|axis| axis.extent).collect()
}

#[derive(Clone)]
pub(super) struct Padded {
    /// A static tensor whose shape is the extents of `axes`.
    pub value: ValueId,
    pub axes: Vec<Axis>,
    /// Whether the padding holds what a larger size would uncover, rather than anything at all.
    pub is_defined: bool,
}

impl Padded {
    pub fn new(value: ValueId, axes: Vec<Axis>) -> Self {
        Self { value, axes, is_defined: false }
    }

    pub fn dimensions(&self) -> std::ops::Range<usize> {
        0..self.axes.len()
    }
}

pub(super) fn values(tensors: &[Padded]) -> Vec<ValueId> {
    tensors.iter().map(|tensor| tensor.value).collect()
}

impl Padder<'_> {
    /// What stands for a value of the original program.
    pub(super) fn padded(&self, value: ValueId) -> Result<Padded> {
        let ty = self.emit.builder.ty(value);
        match (self.function.values.get(&value), ty.static_shape()) {
            (Some(padded), _) => Ok(padded.clone()),
            (None, Some(shape)) => {
                Ok(Padded::new(value, shape.iter().copied().map(Axis::full).collect()))
            }
            (None, None) if is_open(ty) => Err(self.unbounded(ty)),
            (None, None) => Err(self.unsupported()),
        }
    }

    /// Lets `new` stand for `old`.
    pub(super) fn bind(&mut self, old: ValueId, new: Padded) -> Result<()> {
        let ty = self.emit.builder.ty(old).clone();
        let new = self.conform(new, &ty)?;
        if is_open(&ty) {
            self.function.values.insert(old, new);
        } else {
            self.emit.builder.module_mut().replace_all_uses(old, new.value);
        }
        Ok(())
    }

    /// Checks that `tensor` has the type `ty`, and gives it that type's extents.
    pub(super) fn conform(&mut self, tensor: Padded, ty: &Type) -> Result<Padded> {
        let sizes: Vec<_> = tensor.axes.iter().map(|axis| axis.size).collect();
        let room = tensor.axes.iter().map(|axis| axis.extent).max().unwrap_or(0);
        let axes = self.fit(&sizes, ty, room)?;
        self.with_axes(tensor, axes)
    }

    /// The axes of the op's first result, whose sizes are `sizes`.
    pub(super) fn result_axes(&mut self, sizes: &[Size]) -> Result<Vec<Axis>> {
        let ty = self.emit.builder.ty(self.emit.result(0)).clone();
        let operands = self.emit.operands().into_iter().flat_map(|operand| self.padded(operand));
        let room = operands.map(|operand| extents(&operand.axes).iter().product()).max();
        self.fit(sizes, &ty, room.unwrap_or(0))
    }

    /// Checks `sizes` against `ty`. Where that has no bound, a size needs a range within `room`.
    pub(super) fn fit(&mut self, sizes: &[Size], ty: &Type, room: usize) -> Result<Vec<Axis>> {
        let mut axes = Vec::new();
        for (d, &size) in sizes.iter().enumerate() {
            let extent = match ty.dims().and_then(|dims| dims.get(d)) {
                Some(&Dim::Static(declared)) => {
                    let fault = format!("dimension {d} has size {{0}} where a {ty} is declared");
                    self.require_equal(size, Size::of(declared), &fault)?;
                    axes.push(Axis::full(declared));
                    continue;
                }
                Some(&Dim::Bounded(bound)) => bound,
                _ if size.max <= Size::of(room.max(MAX_IMPLIED_BOUND)).max => {
                    Axis::holding(size).extent
                }
                _ => return Err(self.unbounded(ty)),
            };
            let bound = Size::of(extent);
            self.require_at_most(0, size, &format!("dimension {d} has the negative size {{1}}"))?;
            let fault = format!("dimension {d} has size {{0}}, which is over its bound of {{1}}");
            self.require_at_most(size, bound, &fault)?;
            axes.push(Axis { size: size.within(0, bound.max), extent });
        }
        if axes.iter().map(|axis| axis.extent.max(1)).fold(1, usize::saturating_mul) > MAX_ELEMENTS
        {
            let fault = format!("has a {ty}, whose bounds are too large for any memory");
            return Err(self.emit.op().error(fault));
        }
        Ok(axes)
    }

    /// The axis that two operands share. Their sizes must be equal.
    pub(super) fn meet(&mut self, a: Axis, b: Axis) -> Result<Axis> {
        self.require_equal(
            a.size,
            b.size,
            "its operands have the sizes {0} and {1}, which differ",
        )?;
        let size = a.size.within(b.size.min, b.size.max);
        Ok(Axis { size, extent: a.extent.min(b.extent) })
    }

    /// Makes dimension `i` of `a` and `j` of `b` one axis.
    pub(super) fn pair(
        &mut self,
        a: &mut Padded,
        i: usize,
        b: &mut Padded,
        j: usize,
    ) -> Result<()> {
        let axis = self.meet(a.axes[i], b.axes[j])?;
        self.set_axis(a, i, axis)?;
        self.set_axis(b, j, axis)
    }

    /// Gives one shape to those of `tensors` that are not scalars, and returns it.
    pub(super) fn unify(&mut self, tensors: &mut [Padded]) -> Result<Vec<Axis>> {
        let mut shaped = tensors.iter().filter(|tensor| !tensor.axes.is_empty());
        let mut axes = shaped.next().map_or_else(Vec::new, |first| first.axes.clone());
        for tensor in shaped {
            axes = zip(axes, &tensor.axes).map(|(a, &b)| self.meet(a, b)).collect::<Result<_>>()?;
        }
        for tensor in tensors.iter_mut().filter(|tensor| !tensor.axes.is_empty()) {
            *tensor = self.with_axes(tensor.clone(), axes.clone())?;
        }
        Ok(axes)
    }

    pub(super) fn set_axis(&mut self, tensor: &mut Padded, d: usize, axis: Axis) -> Result<()> {
        tensor.axes[d] = axis;
        tensor.value = self.resize(tensor.value, &extents(&tensor.axes))?;
        Ok(())
    }

    pub(super) fn with_axes(&mut self, tensor: Padded, axes: Vec<Axis>) -> Result<Padded> {
        Ok(Padded { value: self.resize(tensor.value, &extents(&axes))?, axes, ..tensor })
    }

    /// Cuts the end off each dimension, or extends it with zeros.
    pub(super) fn resize(&mut self, value: ValueId, shape: &[usize]) -> Result<ValueId> {
        let (before, after) = (dims(self.emit.shape(value)?), dims(shape.iter().copied()));
        let (none, ones) = (vec![0; shape.len()], vec![1; shape.len()]);
        let growth: Vec<i64> = zip(&before, &after).map(|(before, after)| after - before).collect();
        if growth == none {
            Ok(value)
        } else if growth.iter().all(|&amount| amount <= 0) {
            self.emit.value(Slice::build(value, &none, &after, &ones))
        } else {
            let zero = self.zero_like(value)?;
            self.emit.value(Pad::build(value, zero, &none, &growth, &none))
        }
    }

    /// A scalar of the element type of `value`, with no bit set.
    pub(super) fn zero_like(&mut self, value: ValueId) -> Result<ValueId> {
        self.emit.integer(self.emit.element(value), &[], 0)
    }

    /// True where the coordinates along `dimensions` are real; `None` if all are.
    pub(super) fn mask(
        &mut self,
        axes: &[Axis],
        dimensions: impl IntoIterator<Item = usize>,
    ) -> Result<Option<ValueId>> {
        let (shape, mut mask) = (extents(axes), None);
        for d in dimensions.into_iter().filter(|&d| axes[d].is_padded()) {
            // Narrow lanes keep pace with the elements that they choose.
            let is_short = i32::try_from(shape[d]).is_ok();
            let element = if is_short { ElementType::I32 } else { ElementType::I64 };
            let size = self.scalar(axes[d].size)?;
            let size = self.emit.convert(size, &element)?;
            let size = self.emit.broadcast(size, &shape, &[])?;
            let coordinates = self.emit.iota(element, &shape, d)?;
            let is_real = self.emit.compare(coordinates, ComparisonDirection::Lt, size)?;
            mask = Some(match mask {
                Some(mask) => self.emit.apply(And::def(), [mask, is_real])?,
                None => is_real,
            });
        }
        Ok(mask)
    }

    /// `tensor` with the scalar `filler` in the padding of `dimensions`.
    pub(super) fn fill(
        &mut self,
        tensor: &Padded,
        dimensions: impl IntoIterator<Item = usize>,
        filler: ValueId,
    ) -> Result<ValueId> {
        let Some(mask) = self.mask(&tensor.axes, dimensions)? else { return Ok(tensor.value) };
        let filler = self.emit.broadcast(filler, &extents(&tensor.axes), &[])?;
        self.emit.apply(Select::def(), [mask, tensor.value, filler])
    }

    /// Clears padding that could hold anything, if a later op might uncover it.
    pub(super) fn define(&mut self, mut tensor: Padded) -> Result<Padded> {
        if self.function.regrows && !tensor.is_defined {
            if tensor.axes.iter().any(|axis| axis.is_padded()) {
                let zero = self.zero_like(tensor.value)?;
                tensor.value = self.fill(&tensor, tensor.dimensions(), zero)?;
            }
            tensor.is_defined = true;
        }
        Ok(tensor)
    }

    /// The coordinates of a dimension of `extent`.
    pub(super) fn coordinates(&mut self, extent: usize) -> Result<ValueId> {
        self.emit.iota(ElementType::I64, &[extent], 0)
    }

    /// Replaces `dimension` by the dimensions of `coordinates`, which are clamped to it.
    pub(super) fn take(
        &mut self,
        mut value: ValueId,
        dimension: usize,
        coordinates: ValueId,
    ) -> Result<ValueId> {
        let (mut sizes, added) = (self.emit.shape(value)?, self.emit.shape(coordinates)?.len());
        if std::mem::replace(&mut sizes[dimension], 1) == 0 {
            value = self.resize(value, &sizes)?;
        }
        let numbers = GatherDimensionNumbers::new()
            .with_offset_dims(&dims(
                (0..dimension).chain(dimension + added..sizes.len() + added - 1),
            ))
            .with_collapsed_slice_dims(&dims([dimension]))
            .with_start_index_map(&dims([dimension]))
            .with_index_vector_dim(added as i64);
        self.emit.value(Gather::build(value, coordinates, numbers, &dims(sizes)))
    }

    /// A list that the op has as an attribute; `count` ones if it has none.
    pub(super) fn list(&self, name: &str, count: usize) -> Vec<i64> {
        match self.emit.op().attribute(name) {
            Some(Attribute::Dims(list)) => list.to_vec(),
            _ => vec![1; count],
        }
    }

    /// The dimension numbers in an attribute of the op.
    pub(super) fn dimensions(&self, name: &str) -> Vec<usize> {
        unsigned(&self.list(name, 0))
    }

    /// An integer attribute that the op's spec requires.
    pub(super) fn number(&self, name: &str) -> usize {
        self.emit.op().attribute(name).and_then(Attribute::as_i64).unwrap_or(0) as usize
    }

    /// A copy of one of the op's regions.
    pub(super) fn copy_region(&mut self, position: usize) -> RegionId {
        let region = self.emit.op().regions().nth(position).expect("the op was verified").id();
        self.emit.builder.module_mut().clone_region(region, &mut ValueMap::new())
    }

    /// The same op on static `operands`, with results that all have `axes`.
    pub(super) fn rebuild(&mut self, operands: Vec<ValueId>, axes: Vec<Axis>) -> Outcome {
        let count = self.emit.op().regions().len();
        let regions: Vec<_> = (0..count).map(|at| self.copy_region(at)).collect();
        self.finish(self.emit.op().to_state().operands(operands).regions(regions), axes)
    }

    /// Inserts an op whose results have `axes`, and the element types of those that they replace.
    pub(super) fn finish(&mut self, state: impl Into<OpState>, axes: Vec<Axis>) -> Outcome {
        let types = self.result_types(&axes);
        let results = self.emit.builder.values(state.into().result_types(types))?;
        Ok(results.into_iter().map(|value| Padded::new(value, axes.clone())).collect())
    }

    pub(super) fn result_types(&self, axes: &[Axis]) -> Vec<Type> {
        let ty = |&result| Type::tensor(&extents(axes), self.emit.element(result));
        self.emit.op().results().ids().iter().map(ty).collect()
    }
}
