//! Ops that read or write at positions, which are clamped or dropped by the real sizes.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{
    Add, ComparisonDirection, DynamicGather, DynamicSlice, DynamicUpdateSlice, Gather, Minimum,
    Multiply, Scatter, Select,
};
use hlo_ops::ir::{ElementType, OpState, ValueId};

use super::padded::{Axis, Padded, extents, values};
use super::{Outcome, Padder, Result, Size};
use crate::analysis::shape::unsigned;
use crate::edit::dims;
use crate::import::specialize::slice_spans;

const TOO_LONG: &str = "a slice of size {0} does not fit a dimension of size {1}";

/// The dimensions below `rank` that are not among `taken`.
fn others(rank: usize, taken: &[usize]) -> Vec<usize> {
    (0..rank).filter(|d| !taken.contains(d)).collect()
}

impl Padder<'_> {
    pub(super) fn slice(&mut self, operands: Vec<Padded>) -> Outcome {
        let Padded { mut value, axes: whole, .. } = operands[0].clone();
        let [starts, limits, strides] = match &operands[1..] {
            [starts, limits, strides] => [starts, limits, strides].map(|it| self.items(it.value)),
            _ => ["start_indices", "limit_indices", "strides"]
                .map(|name| self.list(name, 0).into_iter().map(Size::from).collect()),
        };
        let (spans, mut sizes) = (slice_spans(self.emit.op()), Vec::new());
        for (d, axis) in whole.iter().enumerate() {
            self.require_at_most(0, starts[d], "the start {1} is negative")?;
            self.require_at_most(1, strides[d], "the stride {1} is not positive")?;
            let fault = "the limit {0} is beyond a dimension of size {1}";
            self.require_at_most(limits[d], axis.size, fault)?;
            let known = spans.as_ref().map(|spans| spans[d]);
            // A sum that has wrapped is below its start.
            let is_sum =
                |span| starts[d].max.checked_add(span).is_some_and(|it| it <= limits[d].max);
            if !known.is_some_and(|span| span >= 0 && is_sum(span)) {
                self.require_at_most(starts[d], limits[d], "the start {0} is after the limit {1}")?;
            }
            let span = match known {
                Some(span) => span.into(),
                None => self.subtract(limits[d], starts[d])?,
            };
            sizes.push(self.strided(span.within(0, axis.size.max), strides[d])?);
        }
        let (axes, mut corner) = (self.result_axes(&sizes)?, Vec::new());
        for (d, axis) in axes.iter().enumerate() {
            // `dynamic_slice` would move a box whose padding reaches beyond the operand.
            let is_box = strides[d].is(1) && (starts[d].is(0) || !axis.is_padded());
            if is_box && axis.extent <= whole[d].extent {
                corner.push(self.scalar(starts[d])?);
            } else {
                let steps = self.coordinates(axis.extent)?;
                let offsets = self.with_size(Multiply::def(), steps, strides[d])?;
                let coordinates = self.with_size(Add::def(), offsets, starts[d])?;
                value = self.take(value, d, coordinates)?;
                corner.push(self.scalar(0)?);
            }
        }
        self.finish(DynamicSlice::build(value, &corner, &dims(extents(&axes))), axes)
    }

    /// Moves `start` so that `length` elements from it lie within `size`.
    pub(super) fn clamp_start(&mut self, start: Size, size: Size, length: Size) -> Result<Size> {
        let last = self.subtract(size, length)?;
        let start = self.min(start, last)?;
        self.max(start, 0)
    }

    /// Where a box of `part` that is asked for at `starts` lies in `whole`.
    fn corner(&mut self, starts: &[Padded], whole: &[Axis], part: &[Axis]) -> Result<Vec<ValueId>> {
        let clamp = |(start, (whole, part)): (&Padded, (&Axis, &Axis))| {
            self.require_at_most(part.size, whole.size, TOO_LONG)?;
            let start = self.clamp_start(self.item(start.value), whole.size, part.size)?;
            self.scalar(start)
        };
        zip(starts, zip(whole, part)).map(clamp).collect()
    }

    pub(super) fn dynamic_slice(&mut self, operands: Vec<Padded>) -> Outcome {
        let axes: Vec<Axis> = self.dimensions("slice_sizes").into_iter().map(Axis::full).collect();
        let corner = self.corner(&operands[1..], &operands[0].axes, &axes)?;
        self.rebuild([vec![operands[0].value], corner].concat(), axes)
    }

    pub(super) fn update_slice(&mut self, operands: Vec<Padded>) -> Outcome {
        let (operand, update) = (&operands[0], &operands[1]);
        let corner = self.corner(&operands[2..], &operand.axes, &update.axes)?;
        let room = zip(&operand.axes, &update.axes).map(|(whole, part)| room_for(*whole, *part));
        let (whole, mut part) = (self.resize(operand.value, &Vec::from_iter(room))?, update.value);
        if let Some(mask) = self.mask(&update.axes, update.dimensions())? {
            let old = DynamicSlice::build(whole, &corner, &dims(extents(&update.axes)));
            let old = self.emit.value(old)?;
            part = self.emit.apply(Select::def(), [mask, part, old])?;
        }
        let whole = self.emit.value(DynamicUpdateSlice::build(whole, part, &corner))?;
        Ok(vec![Padded::new(self.resize(whole, &extents(&operand.axes))?, operand.axes.clone())])
    }

    /// Makes the dimension of `indices` that holds each vector `length` long, if there is one.
    fn fix_index_vector(&mut self, indices: &mut Padded, d: usize, length: usize) -> Result<()> {
        let Some(axis) = indices.axes.get(d) else { return Ok(()) };
        self.require_equal(axis.size, Size::of(length), "an index has {0} items, and not {1}")?;
        self.set_axis(indices, d, Axis::full(length))
    }

    /// A tensor of the shape of `indices` with `sizes` as each of its vectors, which lie along `d`.
    fn as_each_index(&mut self, sizes: &[Size], indices: &Padded, d: usize) -> Result<ValueId> {
        let (vector, shape) = (self.vector(sizes)?, extents(&indices.axes));
        if d < shape.len() {
            return self.emit.broadcast(vector, &shape, &[d]);
        }
        let scalar = self.emit.reshape(vector, &[])?;
        self.emit.broadcast(scalar, &shape, &[])
    }

    pub(super) fn gather(&mut self, operands: Vec<Padded>) -> Outcome {
        let (mut operand, mut indices) = (operands[0].clone(), operands[1].clone());
        let (numbers, lengths) = match operands.get(2) {
            Some(it) => {
                (self.emit.view::<DynamicGather>().dimension_numbers(), self.items(it.value))
            }
            None => (
                self.emit.view::<Gather>().dimension_numbers(),
                self.list("slice_sizes", 0).into_iter().map(Size::from).collect(),
            ),
        };
        let [offsets, collapsed, batching, indices_batching, index_map] = [
            numbers.offset_dims(),
            numbers.collapsed_slice_dims(),
            numbers.operand_batching_dims(),
            numbers.start_indices_batching_dims(),
            numbers.start_index_map(),
        ]
        .map(unsigned);
        let (along, single) =
            (numbers.index_vector_dim() as usize, [&collapsed[..], &batching].concat());
        self.fix_index_vector(&mut indices, along, index_map.len())?;
        for (&i, &j) in zip(&batching, &indices_batching) {
            self.pair(&mut operand, i, &mut indices, j)?;
        }
        for (d, (&length, axis)) in zip(&lengths, &operand.axes).enumerate() {
            self.require_at_most(0, length, "the slice size {1} is negative")?;
            self.require_at_most(length, axis.size, TOO_LONG)?;
            if single.contains(&d) {
                self.require_at_most(length, 1, "a collapsed dimension has the slice size {0}")?;
            }
        }

        let (grid, windows) =
            (others(indices.axes.len(), &[along]), others(lengths.len(), &single));
        let batch = others(grid.len() + offsets.len(), &offsets);
        let mut sizes = vec![Size::of(0); grid.len() + offsets.len()];
        zip(&batch, &grid).for_each(|(&at, &d)| sizes[at] = indices.axes[d].size);
        for (&at, &d) in zip(&offsets, &windows) {
            sizes[at] = lengths[d].within(0, operand.axes[d].size.max);
        }
        let mut axes = self.result_axes(&sizes)?;
        zip(&batch, &grid).for_each(|(&at, &d)| axes[at] = indices.axes[d]);
        let count = self.product(axes.iter().map(|axis| axis.size))?;
        let any = self.min(count, 1)?;
        let mut slice: Vec<Axis> =
            operand.axes.iter().map(|it| Axis::full(it.extent.min(1))).collect();
        for &d in &collapsed {
            self.require_at_most(
                any,
                operand.axes[d].size,
                "it takes elements of an empty tensor",
            )?;
            slice[d] = Axis::full(1);
        }
        zip(&offsets, &windows).for_each(|(&at, &d)| slice[d] = axes[at]);

        if index_map.iter().any(|&d| operand.axes[d].is_padded() || slice[d].is_padded()) {
            let last = |&d: &usize| self.subtract(operand.axes[d].size, slice[d].size);
            let last = index_map.iter().map(last).collect::<Result<Vec<_>>>()?;
            let (last, wide) =
                (self.as_each_index(&last, &indices, along)?, self.as_indices(indices.value)?);
            indices.value = self.emit.apply(Minimum::def(), [wide, last])?;
        }
        let room = |d: usize| match index_map.contains(&d) {
            true => room_for(operand.axes[d], slice[d]),
            false => operand.axes[d].extent.max(slice[d].extent),
        };
        let whole = self.resize(operand.value, &Vec::from_iter(operand.dimensions().map(room)))?;
        self.finish(Gather::build(whole, indices.value, numbers, &dims(extents(&slice))), axes)
    }

    pub(super) fn scatter(&mut self, mut operands: Vec<Padded>) -> Outcome {
        let numbers = self.emit.view::<Scatter>().scatter_dimension_numbers();
        let [windows, inserted, batching, indices_batching, index_map] = [
            numbers.update_window_dims(),
            numbers.inserted_window_dims(),
            numbers.input_batching_dims(),
            numbers.scatter_indices_batching_dims(),
            numbers.scatter_dims_to_operand_dims(),
        ]
        .map(unsigned);
        let (along, count) = (numbers.index_vector_dim() as usize, operands.len() / 2);
        let (mut updates, mut indices) = (operands.split_off(count + 1), operands.remove(count));
        let (mut axes, mut update_axes) = (self.unify(&mut operands)?, self.unify(&mut updates)?);
        self.fix_index_vector(&mut indices, along, index_map.len())?;
        let (grid, batch) =
            (others(indices.axes.len(), &[along]), others(update_axes.len(), &windows));
        for (&d, &at) in zip(&grid, &batch) {
            update_axes[at] = self.meet(indices.axes[d], update_axes[at])?;
            if let Some(pair) = indices_batching.iter().position(|&it| it == d) {
                update_axes[at] = self.meet(update_axes[at], axes[batching[pair]])?;
                axes[batching[pair]] = update_axes[at];
            }
            self.set_axis(&mut indices, d, update_axes[at])?;
        }

        let (mut window, mut room) = (vec![Axis::full(1); axes.len()], extents(&axes));
        // Padding in a window is harmless only if it lands on padding.
        let mut needs_guard = index_map.is_empty();
        for (d, &at) in zip(others(axes.len(), &[inserted, batching].concat()), &windows) {
            window[d] = update_axes[at];
            self.require_at_most(window[d].size, axes[d].size, TOO_LONG)?;
            needs_guard |= window[d].is_padded() && !window[d].size.is(axes[d].size);
            room[d] = match index_map.contains(&d) {
                true => room_for(axes[d], window[d]),
                false => room[d].max(window[d].extent),
            };
        }

        // An index that is padding, or whose window leaves the real elements, is moved out of range.
        let last = |&d: &usize| self.subtract(axes[d].size, window[d].size);
        let last = index_map.iter().map(last).collect::<Result<Vec<_>>>()?;
        let outside = Vec::from_iter(index_map.iter().map(|&d| Size::of(room[d])));
        let last = self.as_each_index(&last, &indices, along)?;
        let outside = self.as_each_index(&outside, &indices, along)?;
        let mut starts = self.as_indices(indices.value)?;
        let fits = self.emit.compare(starts, ComparisonDirection::Le, last)?;
        for is_kept in [Some(fits), self.mask(&indices.axes, grid)?].into_iter().flatten() {
            starts = self.emit.apply(Select::def(), [is_kept, starts, outside])?;
        }

        let inputs = operands.iter().map(|input| self.resize(input.value, &room));
        let mut inputs = inputs.collect::<Result<Vec<_>>>()?;
        let updates = updates.into_iter().map(|update| self.with_axes(update, update_axes.clone()));
        let mut updates = values(&updates.collect::<Result<Vec<_>>>()?);
        let body = self.copy_region(0);
        if needs_guard && let Some(mask) = self.mask(&update_axes, 0..update_axes.len())? {
            self.guard(body)?;
            inputs.push(self.emit.integer(ElementType::I1, &room, 1)?);
            updates.push(mask);
        }
        let state = OpState::new(Scatter::def())
            .operands(inputs.into_iter().chain([starts]).chain(updates))
            .attribute("scatter_dimension_numbers", numbers)
            .regions([body]);
        let results = self.emit.builder.values(state)?.into_iter().take(count);
        results.map(|it| Ok(Padded::new(self.resize(it, &extents(&axes))?, axes.clone()))).collect()
    }
}

/// The extent within which `part` lies, padding and all, wherever its real elements fit `whole`.
fn room_for(whole: Axis, part: Axis) -> usize {
    let padding = part.extent.saturating_sub(part.size.min as usize);
    part.extent.max(whole.extent + if part.size.is(whole.size) { 0 } else { padding })
}
