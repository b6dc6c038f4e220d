//! The ops that move elements: each maps an index of its result to one of an operand.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Op, Value, Values};

use super::trace::Site;
use super::{Affine, Case, Id, Node, Tracer};
use crate::analysis::index_map::{Coordinate, IndexMap};
use crate::analysis::shape::{element_of, shape_of};
use crate::lower::codegen::places::DimOrder;
use crate::scalar::Element;

/// How a gather or a scatter finds the start of a window in its operand.
pub(crate) struct StartIndices<'a, 'm> {
    pub indices: Value<'m>,
    pub vector_dim: i64,
    /// The operand's dimension for each component of an index vector.
    pub operand_dims: &'a [i64],
    pub operand_batching_dims: &'a [i64],
    pub indices_batching_dims: &'a [i64],
    /// The dimensions of the result, or of the updates, that run along a window.
    pub window_dims: &'a [i64],
    /// The operand's dimensions, other than batching ones, in which a window has no extent.
    pub collapsed_dims: &'a [i64],
}

impl StartIndices<'_, '_> {
    /// The operand's dimension for each of `window_dims`.
    pub fn spanned_dims(&self) -> impl Iterator<Item = i64> {
        (0..).filter(|dim| {
            !self.collapsed_dims.contains(dim) && !self.operand_batching_dims.contains(dim)
        })
    }

    /// Which of the dimensions outside `window_dims` runs along `dim` of the indices.
    pub fn batch_number(&self, dim: i64) -> usize {
        (dim - i64::from(dim > self.vector_dim)) as usize
    }
}

pub(super) fn index_map(op: Op<'_>, operand: usize) -> IndexMap<'_> {
    IndexMap::of(op, operand).expect("the other ops are traced in ways of their own")
}

impl<'m> Tracer<'_, 'm> {
    /// The element of operand number `operand` that goes into that of `op` at `site`, at the step
    /// of the op's reduction loops that `reduced` gives.
    pub(super) fn operand_element(
        &mut self,
        op: Op<'m>,
        operand: usize,
        site: &Site,
        reduced: &[Affine],
    ) -> Id {
        let index = self.operand_index(&index_map(op, operand), &site.index, reduced);
        self.element(op.operands().at(operand), index, site.guard)
    }

    fn operand_index(
        &mut self,
        map: &IndexMap<'m>,
        index: &[Affine],
        reduced: &[Affine],
    ) -> Vec<Affine> {
        let Some(coordinates) = map.coordinates() else {
            let flat = self.graph.flatten(index, map.result_shape, DimOrder::ROW_MAJOR);
            return self.graph.unflatten(flat, map.operand_shape);
        };
        let own = |&coordinate: &Coordinate<'m>| match coordinate {
            Coordinate::Same { dim } => index[dim].clone(),
            Coordinate::Repeated { .. } => Affine::default(),
            Coordinate::Strided { dim, start, step } => Affine::from(start).plus(&index[dim], step),
            Coordinate::Shifted { dim, start, limit } => {
                let value = self.scalar(start);
                self.graph.clamp(value, element_of(start), 0, limit as i64).plus(&index[dim], 1)
            }
            Coordinate::Reduced { number } => reduced[number].clone(),
            Coordinate::Padded { .. } | Coordinate::Concatenated { .. } => {
                unreachable!("an op that chooses among places is traced with guards")
            }
        };
        coordinates.iter().map(own).collect()
    }

    /// The corner of a dynamic slice, moved so that the slice lies within `outer`.
    pub fn clamped_starts(
        &mut self,
        starts: Values<'m>,
        outer: &[usize],
        inner: &[usize],
    ) -> Vec<Affine> {
        let clamp = |(dim, start)| {
            let value = self.scalar(start);
            self.graph.clamp(value, element_of(start), 0, outer[dim] as i64 - inner[dim] as i64)
        };
        starts.iter().enumerate().map(clamp).collect()
    }

    pub(super) fn gather(&mut self, gather: stablehlo::Gather<'m>, site: &Site) -> Id {
        let (numbers, shape) = (gather.dimension_numbers(), shape_of(gather.operand()));
        let starts = StartIndices {
            indices: gather.start_indices(),
            vector_dim: numbers.index_vector_dim(),
            operand_dims: numbers.start_index_map(),
            operand_batching_dims: numbers.operand_batching_dims(),
            indices_batching_dims: numbers.start_indices_batching_dims(),
            window_dims: numbers.offset_dims(),
            collapsed_dims: numbers.collapsed_slice_dims(),
        };
        let limits =
            |dim: usize| (0, (shape[dim] as i64 - gather.slice_sizes()[dim].max(1)).max(0));
        let index = self.windowed_index(&starts, shape.len(), &site.index, site.guard, &limits);
        self.element(gather.operand(), index, site.guard)
    }

    /// The operand's index for `index` of a gather's result or a scatter's updates. Each start is
    /// clamped to the `limits` of its dimension.
    pub fn windowed_index(
        &mut self,
        starts: &StartIndices<'_, 'm>,
        rank: usize,
        index: &[Affine],
        guard: Option<Id>,
        limits: &dyn Fn(usize) -> (i64, i64),
    ) -> Vec<Affine> {
        let outside = (0..).zip(index).filter(|(dim, _)| !starts.window_dims.contains(dim));
        let batch: Vec<Affine> = outside.map(|(_, position)| position.clone()).collect();
        let mut result = vec![Affine::default(); rank];
        for (&window_dim, dim) in starts.window_dims.iter().zip(starts.spanned_dims()) {
            result[dim as usize] = index[window_dim as usize].clone();
        }
        for (&dim, &own) in starts.operand_batching_dims.iter().zip(starts.indices_batching_dims) {
            result[dim as usize] = batch[starts.batch_number(own)].clone();
        }
        for (component, dim) in (0..).zip(starts.operand_dims.iter().map(|&dim| dim as usize)) {
            let mut at = batch.clone();
            if at.len() < shape_of(starts.indices).len() {
                at.insert(starts.vector_dim as usize, Affine::from(component));
            }
            let (start, (low, high)) = (self.element(starts.indices, at, guard), limits(dim));
            let start = self.graph.clamp(start, element_of(starts.indices), low, high);
            result[dim] = start.plus(&result[dim], 1);
        }
        result
    }

    pub(super) fn pad(&mut self, pad: stablehlo::Pad<'m>, site: &Site) -> Id {
        let shift = |(position, &low): (&Affine, &i64)| position.clone().offset(low.wrapping_neg());
        let index = site.index.iter().zip(pad.edge_padding_low()).map(shift).collect();
        let spacing = |dim: usize| pad.interior_padding()[dim].saturating_add(1);
        let padding = self.scalar(pad.padding_value());
        self.padded(pad.operand(), index, &spacing, site.guard, padding)
    }

    /// The element at `index` of `value` with `spacing` between neighbours, or else `padding`.
    pub(super) fn padded(
        &mut self,
        value: Value<'m>,
        mut index: Vec<Affine>,
        spacing: &dyn Fn(usize) -> i64,
        guard: Option<Id>,
        padding: Id,
    ) -> Id {
        let mut exists = None;
        for (dim, position) in index.iter_mut().enumerate() {
            let (quotient, remainder) = self.graph.divide(position, spacing(dim));
            let is_on_grid = self.graph.within(&remainder, 1);
            exists = self.graph.both(exists, is_on_grid);
            *position = quotient;
        }
        let is_inside = self.is_inside(&index, shape_of(value));
        let exists = self.graph.both(exists, is_inside);
        let guard = self.graph.both(guard, exists);
        let element = self.element(value, index, guard);
        self.graph.select(exists, element, padding, element_of(value))
    }

    /// Whether `index` lies in `shape`; `None` if it always does.
    pub fn is_inside(&mut self, index: &[Affine], shape: &[usize]) -> Option<Id> {
        index.iter().zip(shape).fold(None, |all, (position, &size)| {
            let within = self.graph.within(position, size);
            self.graph.both(all, within)
        })
    }

    /// An element of a `dynamic_update_slice`.
    pub(super) fn updated(&mut self, op: Op<'m>, site: &Site) -> Id {
        let (operands, rank) = (op.operands(), site.index.len());
        let (operand, update) = (operands.at(0), operands.at(1));
        let starts =
            self.clamped_starts(operands.slice(2..2 + rank), shape_of(operand), shape_of(update));
        let index = site.index.iter().zip(&starts).map(|(at, start)| at.clone().plus(start, -1));
        let old = self.element(operand, site.index.clone(), site.guard);
        self.padded(update, index.collect(), &|_| 1, site.guard, old)
    }

    pub(super) fn concatenate(&mut self, op: stablehlo::Concatenate<'m>, site: &Site) -> Id {
        let dim = op.dimension() as usize;
        let position = site.index[dim].clone();
        let (mut cases, mut start) = (Vec::new(), 0);
        for input in op.inputs().iter() {
            let (size, mut index) = (shape_of(input)[dim], site.index.clone());
            index[dim] = position.clone().offset(-start);
            let Some(guard) = self.graph.within(&index[dim], size) else {
                return self.element(input, index, site.guard);
            };
            if !matches!(self.graph[guard], Node::Constant(Element::Bool, _)) {
                // A thin input is read at the same place wherever it is read at all.
                if size == 1 {
                    index[dim] = Affine::default();
                }
                let both = self.graph.both(site.guard, Some(guard));
                let value = self.element(input, index, both);
                cases.push(Case { start, guard, value, element: element_of(input) });
            }
            start += size as i64;
        }
        match cases[..] {
            [] => self.graph.constant(element_of(op.result()), 0),
            [only] => only.value,
            _ => self.graph.add(Node::Choose { position, cases }),
        }
    }
}
