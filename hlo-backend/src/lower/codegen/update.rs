//! The nests of the ops that update a buffer, each of which reads what it has written.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Op, Region, Value};

use super::graph::{
    Affine, Combiner, Graph, Id, Mask, Node, ReductionLoop, StartIndices, Stored, Tracer, Variable,
    bit, mask_of, members,
};
use super::nest::{Destination, Nest};
use super::places::DimOrder;
use crate::analysis::shape::{element_of, len_of, shape_of};
use crate::analysis::structure::computations;
use crate::analysis::update::{Cumulative, Update, takes_single_elements};
use crate::analysis::window::window_axes;
use crate::scalar::{Element, Function, Operation};

const INTERLEAVED_ROWS: i64 = 4;
/// A window with fewer rows is left to one task.
const MIN_SHARED_ROWS: i64 = 16;
/// The update of a larger window goes straight to the selected element, in place of a loop over all.
const MAX_SEARCHED_WINDOW: i64 = 16;

impl<'m> Update<'m> {
    /// The nests that finish `targets`, which hold what [`Self::initial`] says.
    pub(crate) fn nests(self, targets: &[Destination], stored: Stored) -> Vec<(Graph<'m>, Nest)> {
        let build = |covered: Value, body: &dyn Fn(&mut Tracer<'_, 'm>, &mut Nest, Vec<Affine>)| {
            let (mut tracer, mut nest) = (Tracer::new(stored), Nest::default());
            let index = nest.cover(&mut tracer.graph, shape_of(covered));
            (len_of(covered) > 0).then(|| {
                body(&mut tracer, &mut nest, index);
                (tracer.graph, nest)
            })
        };
        let target = targets[0];
        let nests = match self {
            Update::Slice(op) => [
                None,
                build(op.operands().at(1), &|t, nest, index| slice(t, nest, index, op, target)),
            ],
            Update::Scatter(op) => {
                let promote = |tracer: &mut Tracer<'_, 'm>, nest: &mut Nest, index: Vec<Affine>| {
                    for (k, result) in
                        op.results().iter().enumerate().filter(|&(k, _)| self.initial(k).is_none())
                    {
                        let input = op.inputs().at(k);
                        let value = tracer.element(input, index.clone(), None);
                        let value =
                            tracer.graph.convert(value, element_of(input), element_of(result));
                        nest.store(targets[k].access(&tracer.graph, result, &index, None), value);
                    }
                };
                [
                    build(op.inputs().at(0), &promote),
                    build(op.updates().at(0), &|t, nest, index| {
                        scatter(t, nest, index, op, targets)
                    }),
                ]
            }
            Update::SelectAndScatter(op) => [
                build(op.result(), &|tracer, nest, index| {
                    let (init, result) = (op.init_value(), op.result());
                    let value = tracer.scalar(init);
                    let value = tracer.graph.convert(value, element_of(init), element_of(result));
                    nest.store(target.access(&tracer.graph, result, &index, None), value);
                }),
                build(op.source(), &|t, nest, index| {
                    select_and_scatter(t, nest, index, op, target)
                }),
            ],
            Update::Cumulative(it) => [
                None,
                build(it.op.inputs().at(0), &|t, nest, index| it.scan(t, nest, index, targets)),
            ],
        };
        nests.into_iter().flatten().filter(|(_, nest)| !nest.stores.is_empty()).collect()
    }
}

impl<'m> Cumulative<'m> {
    /// A reduction loop along `dim` leaves every state behind it, and the nest stores the last one.
    fn scan(
        self,
        tracer: &mut Tracer<'_, 'm>,
        nest: &mut Nest,
        mut index: Vec<Affine>,
        targets: &[Destination],
    ) {
        let Cumulative { op, dim, is_reversed } = self;
        let (body, elements) = (op.body(), Vec::from_iter(op.results().iter().map(element_of)));
        tracer.admit(body);
        let (input, along) = (op.inputs().at(0), tracer.graph.position_mask(&index[dim]));
        let last = shape_of(input)[dim] as i64 - 1;
        nest.variables.retain(|&variable| bit(variable) != along);
        // Lanes that each walk along a row of their own would gather and scatter every element.
        let is_cheap = computations(body).count() == 1;
        if is_cheap && shape_of(input)[dim + 1..].iter().all(|&size| size == 1) {
            nest.ordered = mask_of(&nest.variables);
        }
        if is_reversed {
            index[dim] = Affine::from(last).plus(&index[dim], -1);
        }
        // The targets have one shape, and so one layout.
        let position = targets[0].access(&tracer.graph, input, &index, None).address;
        let initial = op.init_values().iter().map(|it| tracer.scalar(it)).collect();
        let mut inputs: Vec<Id> =
            op.inputs().iter().map(|it| tracer.element(it, index.clone(), None)).collect();
        inputs.push(tracer.graph.add(Node::Position(position)));
        let (variables, scan) = (members(along).collect(), Combiner::Scan { body, is_reversed });
        let reduction = ReductionLoop {
            outputs: targets.iter().map(|target| target.tensor).collect(),
            ..ReductionLoop::new(variables, initial, inputs, elements.clone(), scan)
        };
        let totals = tracer.reduction_loop(reduction, &elements);
        index[dim] = Affine::from(if is_reversed { 0 } else { last });
        for ((target, result), total) in targets.iter().zip(op.results().iter()).zip(totals) {
            nest.store(target.access(&tracer.graph, result, &index, None), total);
        }
    }
}

fn slice<'m>(
    tracer: &mut Tracer<'_, 'm>,
    nest: &mut Nest,
    index: Vec<Affine>,
    op: Op<'m>,
    target: Destination,
) {
    let (operands, result) = (op.operands(), op.results().at(0));
    let starts = operands.slice(2..operands.len());
    let starts = tracer.clamped_starts(starts, shape_of(result), shape_of(operands.at(1)));
    let place: Vec<Affine> =
        starts.into_iter().zip(&index).map(|(start, at)| start.plus(at, 1)).collect();
    let value = tracer.element(operands.at(1), index, None);
    nest.store(target.access(&tracer.graph, result, &place, None), value);
}

fn scatter<'m>(
    tracer: &mut Tracer<'_, 'm>,
    nest: &mut Nest,
    mut index: Vec<Affine>,
    op: stablehlo::Scatter<'m>,
    targets: &[Destination],
) {
    let (numbers, shape) = (op.scatter_dimension_numbers(), shape_of(op.inputs().at(0)));
    let starts = StartIndices {
        indices: op.scatter_indices(),
        vector_dim: numbers.index_vector_dim(),
        operand_dims: numbers.scatter_dims_to_operand_dims(),
        operand_batching_dims: numbers.input_batching_dims(),
        indices_batching_dims: numbers.scatter_indices_batching_dims(),
        window_dims: numbers.update_window_dims(),
        collapsed_dims: numbers.inserted_window_dims(),
    };
    // Different index vectors may name the same element, unless they are of different batches.
    let outside = (0..).zip(&index).filter(|(dim, _)| !starts.window_dims.contains(dim));
    let mut batches = 0;
    for (number, (_, position)) in outside.enumerate() {
        let is_batch =
            starts.indices_batching_dims.iter().any(|&dim| starts.batch_number(dim) == number);
        *(if is_batch { &mut batches } else { &mut nest.ordered }) |=
            tracer.graph.position_mask(position);
    }
    nest.unshared = nest.ordered;
    for (&window_dim, dim) in starts.window_dims.iter().zip(starts.spanned_dims()) {
        if starts.operand_dims.contains(&dim) && nest.ordered != 0 {
            nest.unshared |= tracer.graph.position_mask(&index[window_dim as usize]);
        }
    }
    // Windows that overlap are applied one after the other.
    nest.variables.sort_by_key(|&it| (nest.unshared & !nest.ordered) >> it & 1);
    if nest.ordered != 0 && takes_single_elements(op) {
        let windows = mask_of(&nest.variables) & !nest.ordered & !batches;
        // Tasks would each read all the indices, and might write to the same cache lines.
        let short = members(windows).filter(|&it| tracer.graph.size(it) < MIN_SHARED_ROWS);
        nest.unshared |= mask_of(&Vec::from_iter(short));
        interleave_rows(&mut tracer.graph, nest, &mut index, windows);
        nest.ordered = mask_of(&nest.variables);
    }

    // A window that is partly out of range is dropped whole, which JAX relies on.
    let (mut corners, mut first) = (shape.to_vec(), index.clone());
    for (&window_dim, dim) in starts.window_dims.iter().zip(starts.spanned_dims()) {
        let size = shape_of(op.updates().at(0))[window_dim as usize];
        corners[dim as usize] = (shape[dim as usize] + 1).saturating_sub(size);
        first[window_dim as usize] = Affine::default();
    }
    let limits = |dim: usize| (-1, corners[dim] as i64);
    let corner = tracer.windowed_index(&starts, shape.len(), &first, None, &limits);
    let guard = tracer.is_inside(&corner, &corners);
    let place = tracer.windowed_index(&starts, shape.len(), &index, None, &limits);
    let updates =
        op.updates().iter().map(|it| (tracer.element(it, index.clone(), None), element_of(it)));
    let updates: Vec<_> = updates.collect();
    accumulate(tracer, nest, op.update_computation(), targets, &place, guard, &updates);
}

/// Has each step of the ordered loops update several rows of its window, which the variables
/// `windows` run through. They share an index, and fill the time that updates of one element wait
/// for each other.
fn interleave_rows(graph: &mut Graph, nest: &mut Nest, index: &mut [Affine], windows: Mask) {
    let is_last_ordered = nest.variables.last().is_some_and(|&it| nest.ordered & bit(it) != 0);
    let free = windows & !nest.unshared;
    let suits = |&it: &Variable| free & bit(it) != 0 && graph.size(it) % INTERLEAVED_ROWS == 0;
    let Some(at) = nest.variables.iter().rposition(suits).filter(|_| is_last_ordered) else {
        return;
    };
    let (whole, size) = (graph.term(nest.variables[at]), graph.size(nest.variables[at]));
    let [outer, inner] =
        [size / INTERLEAVED_ROWS, INTERLEAVED_ROWS].map(|it| graph.variable(it, !0));
    nest.variables[at] = outer;
    nest.variables.push(inner);
    nest.unshared |= bit(inner);
    for position in index.iter_mut().filter(|position| position.factor(whole) != 0) {
        *position = Affine::from(graph.term(inner)).with_term(graph.term(outer), INTERLEAVED_ROWS);
    }
}

fn select_and_scatter<'m>(
    tracer: &mut Tracer<'_, 'm>,
    nest: &mut Nest,
    index: Vec<Affine>,
    op: stablehlo::SelectAndScatter<'m>,
    target: Destination,
) {
    let (shape, element) = (shape_of(op.operand()), element_of(op.operand()));
    let size =
        |dim: usize| op.window_dimensions().and_then(|it| it.get(dim)).map_or(1, |&it| it as usize);
    let sizes: Vec<usize> = (0..shape.len()).map(size).collect();
    let windows =
        window_axes(sizes.iter().copied(), [op.window_strides(), None, None], op.padding());
    for (window, number) in windows.iter().zip(&index) {
        if window.size as i64 > window.stride {
            nest.ordered |= tracer.graph.position_mask(number);
        }
    }
    let depth = nest.variables.len();
    let offsets = nest.cover(&mut tracer.graph, &sizes);
    let variables = nest.variables[depth..].to_vec();
    nest.innermost = mask_of(&variables);
    nest.ordered |= nest.innermost;
    nest.unshared = nest.ordered;

    // One loop over the window finds the offset to update, and a second goes to it.
    let place_of = |offsets: &[Affine]| {
        Vec::from_iter(
            (0..shape.len()).map(|dim| windows[dim].position(&index[dim], &offsets[dim])),
        )
    };
    let place = place_of(&offsets);
    let exists = tracer.is_inside(&place, shape);
    let candidate = tracer.element(op.operand(), place.clone(), exists);
    tracer.admit(op.select());
    let graph = &mut tracer.graph;
    let is_small = graph.count(nest.innermost) <= i32::MAX.into();
    let counter = if is_small { Element::I32 } else { Element::INDEX };
    let offset = graph.add(Node::Position(graph.flatten(&offsets, &sizes, DimOrder::ROW_MAJOR)));
    let offset = graph.convert(offset, Element::INDEX, counter);
    let initial = vec![graph.constant(element, 0), graph.constant(counter, u64::MAX)];
    let inputs =
        vec![candidate, offset, exists.unwrap_or_else(|| graph.constant(Element::Bool, 1))];
    let select = Combiner::Selection(op.select());
    let reduction = ReductionLoop::new(variables, initial, inputs, vec![element, counter], select);
    let selected = tracer.reduction_loop(reduction, &[element, counter])[1];
    let graph = &mut tracer.graph;
    let (place, guard) = match graph.count(nest.innermost) {
        count if count > MAX_SEARCHED_WINDOW => {
            // If nothing is selected, all of the window is padding.
            let selected = graph.clamp(selected, counter, 0, count - 1);
            let place = place_of(&graph.unflatten(selected, &sizes));
            nest.variables.truncate(depth);
            let exists = tracer.is_inside(&place, shape);
            (place, exists)
        }
        _ => {
            let direction = stablehlo::ComparisonDirection::Eq;
            let function = Function::Compare { direction, total_order: false };
            let equals = Operation { function, from: counter, to: Element::Bool };
            let is_selected = graph.apply(equals, &[selected, offset]);
            (place, graph.both(Some(is_selected), exists))
        }
    };
    let source = (tracer.element(op.source(), index, None), element);
    accumulate(tracer, nest, op.scatter(), &[target], &place, guard, &[source]);
}

/// Combines the elements at `place` of the targets with `updates`, where `guard` holds.
fn accumulate<'m>(
    tracer: &mut Tracer<'_, 'm>,
    nest: &mut Nest,
    region: Region<'m>,
    targets: &[Destination],
    place: &[Affine],
    guard: Option<Id>,
    updates: &[(Id, Element)],
) {
    let (graph, results) =
        (&mut tracer.graph, region.parent().into_iter().flat_map(|op| op.results().iter()));
    let access =
        |(target, result): (&Destination, Value)| target.access(graph, result, place, guard);
    let accesses: Vec<_> = targets.iter().zip(results).map(access).collect();
    // The old element changes with every step, even where its address does not.
    let every = mask_of(&nest.variables);
    let mut arguments: Vec<Id> =
        accesses.iter().map(|access| graph.add_unique(Node::Load(access.clone()), every)).collect();
    for (&(update, element), access) in updates.iter().zip(&accesses) {
        arguments.push(graph.convert(update, element, access.element));
    }
    for (access, value) in accesses.into_iter().zip(tracer.call(region, arguments)) {
        nest.store(access, value);
    }
}
