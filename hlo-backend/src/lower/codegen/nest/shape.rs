//! Gives a nest the loops that suit its addresses: dimensions are split where a reshape would
//! divide by a factor of theirs, and merged where everything runs straight through them.

use hlo_ops::ir::Value;

use super::{Nest, Store};
use crate::analysis::shape::{len_of, shape_of};
use crate::lower::codegen::graph::{
    Affine, Graph, Id, Mask, Node, Stored, Tracer, Variable, bit, mask_of,
};
use crate::lower::codegen::places::{DimOrder, TensorId};

/// How often a nest is traced again with its dimensions split.
const MAX_REFINEMENTS: usize = 3;
/// A loop that a divisor does not divide is split even so, with a guard for its last steps, if the
/// divisor is at most the first number and the loop has at least the second.
const MAX_RAGGED_INNER: i64 = 8;
const MIN_RAGGED_SIZE: i64 = 128;

/// Where a nest writes a tensor.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub tensor: TensorId,
    pub layout: DimOrder,
}

/// The nest that writes each value, none of them empty, to its destination. Those after the first
/// have its shape, or else all are row-major and they are as long as it or as some of its leading
/// dimensions.
pub(crate) fn trace_stores<'m>(
    outputs: &[(Value<'m>, Destination)],
    stored: Stored,
) -> (Graph<'m>, Nest) {
    let (shape, layout) = (shape_of(outputs[0].0), outputs[0].1.layout);
    let dims = layout.order(shape.len()).filter(|&dim| shape[dim] > 1);
    let mut loops: Vec<(usize, usize)> = dims.map(|dim| (dim, shape[dim])).collect();
    let has_one_shape = outputs.iter().all(|&(value, _)| shape_of(value) == shape);
    for round in 0..MAX_REFINEMENTS {
        let (graph, nest) = trace_loops(outputs, &loops, stored);
        let splits = wanted_splits(&graph, &nest, round == 0 && has_one_shape);
        if splits.iter().all(Option::is_none) {
            return (graph, nest);
        }
        let split = |(&(dim, size), inner): (&(usize, usize), Option<usize>)| {
            [Some(size.div_ceil(inner.unwrap_or(1))), inner]
                .into_iter()
                .flatten()
                .map(move |it| (dim, it))
        };
        loops = loops.iter().zip(splits).flat_map(split).collect();
    }
    trace_loops(outputs, &loops, stored)
}

/// Each of `loops` is a dimension of the first output and a factor of its size.
fn trace_loops<'m>(
    outputs: &[(Value<'m>, Destination)],
    loops: &[(usize, usize)],
    stored: Stored,
) -> (Graph<'m>, Nest) {
    let (mut tracer, mut nest) = (Tracer::new(stored), Nest::default());
    let sizes: Vec<usize> = loops.iter().map(|&(_, size)| size).collect();
    let steps = nest.cover(&mut tracer.graph, &sizes);
    for &(value, destination) in outputs {
        let (mut depth, mut guard) = (sizes.len(), None);
        let mut index = vec![Affine::default(); shape_of(value).len()];
        if shape_of(value) == shape_of(outputs[0].0) {
            for (&(dim, size), step) in loops.iter().zip(&steps) {
                index[dim] = step.clone().plus(&index[dim], size as i64);
            }
            guard = tracer.is_inside(&index, shape_of(value));
        } else {
            let covers = |&depth: &usize| sizes[..depth].iter().product::<usize>() == len_of(value);
            depth = (0..depth).find(covers).unwrap_or(depth);
            let flat = tracer.graph.flatten(&steps, &sizes[..depth], DimOrder::ROW_MAJOR);
            index = tracer.graph.unflatten(flat, shape_of(value));
        }
        let access = destination.access(&tracer.graph, value, &index, guard);
        let value = tracer.element(value, index, guard);
        nest.stores.push(Store { access, value, mask: mask_of(&nest.variables[..depth]) });
    }
    (tracer.graph, nest)
}

/// For each variable of the nest, the size of an inner loop that would spare a division. Only a
/// loop over a whole dimension of all outputs may be ragged.
fn wanted_splits(graph: &Graph, nest: &Nest, may_be_ragged: bool) -> Vec<Option<usize>> {
    let mut splits = vec![None; nest.variables.len()];
    for id in graph.reachable(&nest.roots()) {
        let (Node::Quotient(dividend, divisor) | Node::Remainder(dividend, divisor)) = &graph[id]
        else {
            continue;
        };
        for (split, &variable) in splits.iter_mut().zip(&nest.variables) {
            let (factor, size) = (dividend.factor(graph.term(variable)), graph.size(variable));
            if let Some(inner) = divisor.checked_div(factor).map(i64::abs)
                && divisor % factor == 0
                && (2..size).contains(&inner)
                && (size % inner == 0
                    || may_be_ragged && inner <= MAX_RAGGED_INNER && size >= MIN_RAGGED_SIZE)
            {
                *split = Some(inner as usize);
            }
        }
    }
    splits
}

/// Merges neighbouring loops, of the nest and of its reduction loops, wherever no position can
/// tell.
pub(crate) fn merge_loops(graph: &mut Graph, nest: &mut Nest, more_roots: &[Id]) {
    if graph.variable_count() < 2 {
        return;
    }
    let live = graph.reachable(&[&nest.roots(), more_roots].concat());
    let lists =
        graph.reductions.iter().map(|reduction| &reduction.variables).chain([&nest.variables]);
    let pairs: Vec<[Variable; 2]> =
        lists.flat_map(|list| list.windows(2)).map(|pair| [pair[0], pair[1]]).collect();
    for [outer, inner] in pairs {
        let both = bit(outer) | bit(inner);
        let keeps_together = |mask: Mask| mask & both == 0 || mask & both == both;
        let is_pair = |list: &Vec<Variable>| {
            mask_of(list) & both == 0 || list.windows(2).any(|pair| pair == [outer, inner])
        };
        let runs_on = |position: &Affine| {
            let step = position.factor(graph.term(inner)).checked_mul(graph.size(inner));
            step == Some(position.factor(graph.term(outer)))
        };
        let can_merge = graph.size(outer).checked_mul(graph.size(inner)).is_some()
            && graph.reductions.iter().all(|reduction| is_pair(&reduction.variables))
            && is_pair(&nest.variables)
            && [nest.unshared, nest.ordered, nest.innermost].into_iter().all(keeps_together)
            && nest.stores.iter().all(|it| keeps_together(it.mask) && runs_on(&it.access.address))
            && live.iter().filter_map(|&id| graph[id].position()).all(runs_on);
        if can_merge {
            graph.merge(outer, inner);
            nest.variables.retain(|&variable| variable != outer);
            nest.stores.iter_mut().for_each(|store| store.mask &= !bit(outer));
        }
    }
}
