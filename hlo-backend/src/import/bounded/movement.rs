//! Ops that treat elements one by one, or only move them.

use std::iter::zip;

use hlo_ops::dialects::check::ExpectClose;
use hlo_ops::dialects::stablehlo::{
    Add, And, BroadcastInDim, ComparisonDirection, Concatenate, Divide, DynamicUpdateSlice, Iota,
    Maximum, Minimum, Multiply, Remainder, Reshape, Select, Subtract,
};
use hlo_ops::ir::{Attribute, Dim, ElementType, Type, ValueId};

use super::padded::{Axis, Padded, extents, values};
use super::{Outcome, Padder, Result, Size};
use crate::edit::dims;

fn sizes(axes: &[Axis]) -> Vec<Size> {
    axes.iter().map(|axis| axis.size).collect()
}

/// Whether the real elements come before all the padding, in row-major order.
fn is_dense(axes: &[Axis]) -> bool {
    let is_single = |axis: &&Axis| axis.extent == 1 && !axis.is_padded();
    axes.iter().skip_while(is_single).skip(1).all(|axis| !axis.is_padded())
}

/// For a shape with one padded dimension, the elements before it and those from it on.
fn halves(axes: &[Axis]) -> Option<[usize; 2]> {
    let (before, rest) = axes.split_at(axes.iter().position(|axis| axis.is_padded())?);
    is_dense(rest).then(|| [before, rest].map(|axes| extents(axes).iter().product()))
}

impl Padder<'_> {
    pub(super) fn elementwise(&mut self, mut operands: Vec<Padded>) -> Outcome {
        let axes = self.unify(&mut operands)?;
        self.rebuild(values(&operands), axes)
    }

    /// The padding of both sides is made equal.
    pub(super) fn check(&mut self, mut operands: Vec<Padded>) -> Outcome {
        let op = self.emit.op();
        if op.cast::<ExpectClose>().is_some_and(|it| it.min_ulp_difference() > 0) {
            return Err(self.unsupported());
        }
        if let Some(Attribute::Elements(expected)) = op.attribute("value") {
            let ty = Type::from(expected.ty().clone());
            operands[0] = self.conform(operands[0].clone(), &ty)?;
        }
        self.unify(&mut operands)?;
        let mut masked = Vec::new();
        for operand in &operands {
            let zero = self.zero_like(operand.value)?;
            masked.push(self.fill(operand, operand.dimensions(), zero)?);
        }
        self.rebuild(masked, Vec::new())
    }

    pub(super) fn bitcast(&mut self, mut operands: Vec<Padded>) -> Outcome {
        let operand = &mut operands[0];
        let [from, to] = [operand.value, self.emit.result(0)]
            .map(|value| self.emit.element(value).bit_width() as usize);
        let mut axes = operand.axes.clone();
        if from > to {
            axes.push(Axis::full(from / to));
        } else if from < to
            && let Some(last) = axes.pop()
        {
            let fault = "the last dimension has size {0}, and not {1}";
            self.require_equal(last.size, Size::of(to / from), fault)?;
            self.set_axis(operand, axes.len(), Axis::full(to / from))?;
        }
        self.rebuild(vec![operand.value], axes)
    }

    pub(super) fn get_size(&mut self, operands: Vec<Padded>) -> Outcome {
        let size = operands[0].axes[self.number("dimension")].size;
        self.require_at_most(size, i64::from(i32::MAX), "the size {0} does not fit an i32")?;
        let scalar = self.scalar(size)?;
        let scalar = self.emit.convert(scalar, &ElementType::I32)?;
        self.function.sizes.insert(scalar, size);
        Ok(vec![Padded::new(scalar, Vec::new())])
    }

    pub(super) fn set_size(&mut self, operands: Vec<Padded>) -> Outcome {
        let (d, size) = (self.number("dimension"), self.item(operands[1].value));
        let mut result = self.define(operands[0].clone())?;
        let bound = Size::of(result.axes[d].extent);
        self.require_at_most(0, size, "the size {1} is negative")?;
        self.require_at_most(size, bound, "the size {0} is over the bound of {1}")?;
        result.axes[d].size = size.within(0, bound.max);
        Ok(vec![result])
    }

    pub(super) fn iota(&mut self, operands: Vec<Padded>) -> Outcome {
        let axes = self.result_axes(&self.items(operands[0].value))?;
        self.finish(Iota::build(self.number("iota_dimension") as i64), axes)
    }

    pub(super) fn rng(&mut self, operands: Vec<Padded>) -> Outcome {
        let axes = self.result_axes(&self.items(operands[2].value))?;
        let shape = self.vector(&Vec::from_iter(extents(&axes).into_iter().map(Size::of)))?;
        self.rebuild(vec![operands[0].value, operands[1].value, shape], axes)
    }

    pub(super) fn transpose(&mut self, operands: Vec<Padded>) -> Outcome {
        let axes = self.dimensions("permutation").iter().map(|&d| operands[0].axes[d]).collect();
        self.rebuild(values(&operands), axes)
    }

    /// The axes of a result whose shape is the second operand, or else static.
    fn given_axes(&mut self, operands: &[Padded]) -> Result<Vec<Axis>> {
        match operands.get(1) {
            Some(shape) => self.result_axes(&self.items(shape.value)),
            None => Ok(self.emit.shape(self.emit.result(0))?.into_iter().map(Axis::full).collect()),
        }
    }

    pub(super) fn reshape(&mut self, operands: Vec<Padded>) -> Outcome {
        let operand = &operands[0];
        let count = self.product(sizes(&operand.axes))?;
        let axes = match operands.get(1) {
            Some(shape) => {
                let sizes = self.bounded_by_count(self.items(shape.value), count)?;
                self.result_axes(&sizes)?
            }
            None => self.given_axes(&operands)?,
        };
        let wanted = self.product(sizes(&axes))?;
        self.require_equal(count, wanted, "it has {0} elements for a shape of {1}")?;
        if halves(&operand.axes).is_some_and(|it| halves(&axes) == Some(it)) {
            return self.finish(Reshape::build(operand.value), axes);
        }
        let flat = self.emit.reshape(operand.value, &[extents(&operand.axes).iter().product()])?;
        let moved = if is_dense(&operand.axes) && is_dense(&axes) {
            self.resize(flat, &[extents(&axes).iter().product()])?
        } else {
            let positions = self.real_positions(&axes)?;
            let positions = self.padded_positions(positions, &operand.axes)?;
            self.take(flat, 0, positions)?
        };
        self.finish(Reshape::build(moved), axes)
    }

    /// Bounds the one unknown size of a reshape's result by the `count` of its elements.
    fn bounded_by_count(&mut self, mut sizes: Vec<Size>, count: Size) -> Result<Vec<Size>> {
        let declared = self.emit.builder.ty(self.emit.result(0)).dims().unwrap_or_default();
        let fixed: Vec<usize> = declared.iter().filter_map(|dim| dim.as_static()).collect();
        let others = fixed.iter().copied().fold(1, usize::saturating_mul);
        let open = declared.iter().position(|&dim| dim == Dim::Dynamic);
        if let Some(d) = open.filter(|_| fixed.len() + 1 == declared.len() && others > 0) {
            let bound = count.max / Size::of(others).max;
            self.require_at_most(sizes[d], bound, "it has too few elements for a size of {0}")?;
            sizes[d] = sizes[d].within(i64::MIN, bound);
        }
        Ok(sizes)
    }

    /// For each element, its row-major position among the real ones.
    fn real_positions(&mut self, axes: &[Axis]) -> Result<ValueId> {
        let shape = extents(axes);
        let mut positions = self.emit.integer(ElementType::I64, &shape, 0)?;
        for (d, axis) in axes.iter().enumerate() {
            let rows = self.with_size(Multiply::def(), positions, axis.size)?;
            let columns = self.emit.iota(ElementType::I64, &shape, d)?;
            positions = self.emit.apply(Add::def(), [rows, columns])?;
        }
        Ok(positions)
    }

    /// Where the real elements with these row-major positions lie among the padding of `axes`.
    fn padded_positions(&mut self, mut real: ValueId, axes: &[Axis]) -> Result<ValueId> {
        let (mut positions, mut stride) = (self.emit.integer_like(real, 0)?, 1);
        for (d, axis) in axes.iter().enumerate().rev() {
            let (mut coordinates, is_last) = (real, is_dense(&axes[..=d]));
            if !is_last {
                let size = self.max(axis.size, 1)?;
                coordinates = self.with_size(Remainder::def(), real, size)?;
                real = self.with_size(Divide::def(), real, size)?;
            }
            let offsets = self.with_size(Multiply::def(), coordinates, Size::of(stride))?;
            positions = self.emit.apply(Add::def(), [positions, offsets])?;
            stride *= axis.extent;
            if is_last {
                break;
            }
        }
        Ok(positions)
    }

    pub(super) fn broadcast(&mut self, operands: Vec<Padded>) -> Outcome {
        let mut operand = operands[0].clone();
        if self.emit.op().attribute("broadcast_sizes").is_some() {
            let added = self.dimensions("broadcast_sizes").into_iter().map(Axis::full);
            return self.rebuild(vec![operand.value], added.chain(operand.axes).collect());
        }
        let (axes, places) = (self.given_axes(&operands)?, self.dimensions("broadcast_dimensions"));
        for (d, &place) in places.iter().enumerate() {
            let (from, to) = (operand.axes[d].size, axes[place]);
            let fault = "it cannot stretch a dimension of size {0} to {1}";
            if from.is(1) {
                self.set_axis(&mut operand, d, Axis::full(1))?;
            } else if from.is(to.size) || from.min > 1 || from.max < 1 {
                self.require_equal(from, to.size, fault)?;
                self.set_axis(&mut operand, d, to)?;
            } else {
                let (last, gap) = (self.subtract(from, 1)?, self.subtract(from, to.size)?);
                let both = self.multiply(last, gap)?;
                self.require([both, 0.into()], ComparisonDirection::Eq, fault, &[from, to.size])?;
                let coordinates = self.coordinates(to.extent)?;
                let coordinates = self.with_size(Minimum::def(), coordinates, last)?;
                (operand.value, operand.axes[d]) = (self.take(operand.value, d, coordinates)?, to);
            }
        }
        self.finish(BroadcastInDim::build(operand.value, &dims(places)), axes)
    }

    pub(super) fn reverse(&mut self, operands: Vec<Padded>) -> Outcome {
        let Padded { mut value, axes, .. } = operands[0].clone();
        let (padded, full): (Vec<usize>, _) =
            self.dimensions("dimensions").into_iter().partition(|&d| axes[d].is_padded());
        for d in padded {
            let (last, steps) =
                (self.subtract(axes[d].size, 1)?, self.coordinates(axes[d].extent)?);
            let steps = self.with_size(Multiply::def(), steps, -1)?;
            let coordinates = self.with_size(Add::def(), steps, last)?;
            value = self.take(value, d, coordinates)?;
        }
        let state = self.emit.op().to_state().operands([value]);
        self.finish(state.attribute("dimensions", Attribute::Dims(dims(full).into())), axes)
    }

    /// Each input is written over the padding of the one before it.
    pub(super) fn concatenate(&mut self, mut inputs: Vec<Padded>) -> Outcome {
        let (along, mut axes) = (self.number("dimension"), inputs[0].axes.clone());
        for d in inputs[0].dimensions().filter(|&d| d != along) {
            axes[d] = inputs.iter().try_fold(axes[d], |axis, it| self.meet(axis, it.axes[d]))?;
            inputs.iter_mut().try_for_each(|input| self.set_axis(input, d, axes[d]))?;
        }
        axes[along].extent = inputs.iter().map(|input| input.axes[along].extent).sum();
        let mut whole = self.emit.value(Concatenate::build(&values(&inputs), along as i64))?;
        let (mut starts, mut end, mut is_moved) =
            (vec![self.scalar(0)?; axes.len()], 0.into(), false);
        for input in &inputs {
            if is_moved {
                starts[along] = self.scalar(end)?;
                whole = self.emit.value(DynamicUpdateSlice::build(whole, input.value, &starts))?;
            }
            is_moved |= input.axes[along].is_padded();
            end = self.add(end, input.axes[along].size)?;
        }
        axes[along].size = end;
        Ok(vec![Padded::new(whole, axes)])
    }

    pub(super) fn pad(&mut self, operands: Vec<Padded>) -> Outcome {
        let (operand, filler) = (&operands[0], operands[1].value);
        let [low, high, interior] = ["edge_padding_low", "edge_padding_high", "interior_padding"]
            .map(|name| self.list(name, 0));
        let mut axes = Vec::new();
        for (d, axis) in operand.axes.iter().enumerate() {
            let (step, edges) =
                (interior[d].saturating_add(1).into(), [low[d].into(), high[d].into()]);
            let size = self.dilated(axis.size, step, edges)?;
            self.require_at_most(0, size, "it removes more elements than there are")?;
            let extent = Axis::holding(self.dilated(Size::of(axis.extent), step, edges)?).extent;
            axes.push(Axis { size: size.within(0, i64::MAX), extent });
        }
        let filled = self.fill(operand, operand.dimensions().filter(|&d| high[d] > 0), filler)?;
        self.rebuild(vec![filled, filler], axes)
    }

    pub(super) fn dynamic_pad(&mut self, operands: Vec<Padded>) -> Outcome {
        let (mut operand, filler) = (operands[0].clone(), operands[1].value);
        let [low, high, interior] = [2, 3, 4].map(|position| self.items(operands[position].value));
        let (mut steps, mut sizes) = (Vec::new(), Vec::new());
        for (d, axis) in operand.axes.iter().enumerate() {
            self.require_at_most(0, interior[d], "the interior padding {1} is negative")?;
            steps.push(self.add(interior[d].within(0, i64::MAX), 1)?);
            sizes.push(self.dilated(axis.size, steps[d], [low[d], high[d]])?);
        }
        for (d, (axis, step)) in zip(self.result_axes(&sizes)?, steps).enumerate() {
            self.spread(&mut operand, filler, d, axis, [low[d], step])?;
        }
        Ok(vec![Padded::new(operand.value, operand.axes)])
    }

    /// Makes `axis` of dimension `d`: the elements start at `low`, `step` apart, with `filler` around.
    pub(super) fn spread(
        &mut self,
        tensor: &mut Padded,
        filler: ValueId,
        d: usize,
        axis: Axis,
        [low, step]: [Size; 2],
    ) -> Result<()> {
        let before = std::mem::replace(&mut tensor.axes[d], axis).size;
        let places = self.coordinates(axis.extent)?;
        let shifted = self.with_size(Subtract::def(), places, low)?;
        let coordinates = self.with_size(Divide::def(), shifted, step)?;
        // A place holds an element if the nearest coordinate leads back to it, and is real.
        let nearest = self.with_size(Maximum::def(), coordinates, 0)?;
        let reached = self.with_size(Multiply::def(), nearest, step)?;
        let is_reached = self.emit.compare(reached, ComparisonDirection::Eq, shifted)?;
        let end = self.scalar(before)?;
        let end = self.emit.broadcast(end, &[axis.extent], &[])?;
        let is_real = self.emit.compare(nearest, ComparisonDirection::Lt, end)?;
        let mask = self.emit.apply(And::def(), [is_reached, is_real])?;
        let shape = extents(&tensor.axes);
        let (mask, filler) =
            (self.emit.broadcast(mask, &shape, &[d])?, self.emit.broadcast(filler, &shape, &[])?);
        let elements = self.take(tensor.value, d, nearest)?;
        tensor.value = self.emit.apply(Select::def(), [mask, elements, filler])?;
        Ok(())
    }
}
