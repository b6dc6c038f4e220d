//! Moves long reduction loops out of a nest, into nests that run before it.

use super::tasks::MAX_REPEATED_STEPS;
use super::{LaneChooser, Nest};
use crate::lower::codegen::graph::{
    Access, Combiner, Graph, Id, Node, ReductionLoop, Variable, bit, mask_of,
};
use crate::lower::codegen::places::{DimOrder, TensorId};
use crate::scalar::Element;

/// About how many elements make one partial result of a long reduction loop.
const PIECE_LEN: i64 = 1 << 14;
/// If its elements take more instructions than this, a piece has so many times fewer, down to a limit.
const CHEAP_COST: u32 = 4;
const MIN_PIECE_LEN: i64 = 1 << 10;
/// Windows overlap, so their partial results could otherwise take far more memory than their operand.
const MAX_PARTIAL_RESULTS: i64 = 1 << 20;
/// Fewer pieces do not repay the nest that combines them.
const MIN_PIECES: i64 = 4;
/// A reduction loop of more steps is cut however many results there are, since one result is too
/// long a task.
const MAX_UNCUT_STEPS: i64 = 16 * PIECE_LEN;
/// With this many results there is enough to share out without cutting the reduction loops.
const ENOUGH_RESULTS: i64 = 16;
/// The fewest rows that a piece of a reduction loop down columns adds up.
const MIN_PIECE_ROWS: i64 = 32;
/// A reduction loop of more steps is not computed again by an outer loop that it does not depend
/// on.
const MAX_RECOMPUTED_STEPS: i64 = 16;

/// Makes a buffer of so many bytes, which lives from one nest to the next.
pub(super) type Allocate<'a> = &'a mut dyn FnMut(usize) -> TensorId;

/// Returns the nests that have to run before `nest`, in order.
pub(crate) fn split_reductions(graph: &mut Graph, nest: &Nest, allocate: Allocate) -> Vec<Nest> {
    let mut earlier = Vec::new();
    if graph.reductions.is_empty() {
        return earlier;
    }
    let lane = LaneChooser::new(graph).nest(nest).lane;
    let mut scope = graph.scope(&nest.roots());
    scope.sort_unstable();
    for id in scope {
        let Node::Reduction(number) = graph[id] else { continue };
        let (mask, mut reduction) = (graph.mask(id), graph.reductions[number].clone());
        let outer: Vec<Variable> =
            nest.variables.iter().copied().filter(|&it| mask & bit(it) != 0).collect();
        let is_down_columns = lane.is_some_and(|lane| mask & bit(lane) != 0);
        if let Some(length) = piece_length(graph, &reduction, graph.count(mask), is_down_columns) {
            let pieces;
            (pieces, reduction) = cut(graph, reduction, length, &outer, allocate);
            earlier.push(pieces);
            graph.reductions[number] = reduction.clone();
        }
        let is_repeated = match graph.count(mask_of(&reduction.variables)) {
            _ if nest.variables.is_empty() => false,
            steps if outer.is_empty() => steps > MAX_REPEATED_STEPS,
            steps => steps > MAX_RECOMPUTED_STEPS && !nest.variables.starts_with(&outer),
        };
        // A search reads nothing that the nest writes, so by itself it may have lanes.
        let is_held_back = matches!(reduction.combiner, Combiner::Selection(_))
            && lane.is_none()
            && mask_of(&nest.variables) & mask_of(&reduction.variables) == 0;
        if is_repeated || is_held_back {
            let (once, loads) = materialise(graph, reduction, outer, allocate);
            earlier.push(once);
            graph.replace(id, Node::Tuple(loads));
        }
    }
    earlier
}

/// The steps of its first variable that each piece of a reduction loop should take, if it is worth
/// cutting.
fn piece_length(
    graph: &Graph,
    reduction: &ReductionLoop,
    results: i64,
    is_down_columns: bool,
) -> Option<i64> {
    reduction.monoid().filter(|_| graph.has_spare_variable())?;
    let (steps, first) =
        (graph.count(mask_of(&reduction.variables)), graph.size(*reduction.variables.first()?));
    let cost =
        |id: Id| if let Node::Apply(operation, _) = graph[id] { operation.cost() } else { 0 };
    let cost = graph.scope(&reduction.inputs).into_iter().map(cost).sum::<u32>() / CHEAP_COST;
    let piece_len = (PIECE_LEN >> cost.max(1).ilog2()).max(MIN_PIECE_LEN);
    let wanted = match is_down_columns {
        true => (piece_len / results).max(MIN_PIECE_ROWS),
        false if results < ENOUGH_RESULTS || steps > MAX_UNCUT_STEPS => piece_len,
        false => return None,
    };
    let wanted = wanted.max(steps / (MAX_PARTIAL_RESULTS / results).max(1));
    let length = (wanted / (steps / first)).max(1);
    (steps >= MIN_PIECES * wanted && length < first).then_some(length)
}

/// The nest that stores the result of each piece of `reduction`, and the reduction loop that
/// combines those.
fn cut<'m>(
    graph: &mut Graph<'m>,
    reduction: ReductionLoop<'m>,
    length: i64,
    outer: &[Variable],
    allocate: Allocate,
) -> (Nest, ReductionLoop<'m>) {
    let pieces = graph.variable((graph.size(reduction.variables[0]) - 1) / length + 1, !0);
    let identity =
        graph.constant(reduction.elements[0], reduction.monoid().map_or(0, |(_, bits)| bits));
    let part = ReductionLoop {
        initial: vec![identity],
        piece: Some((pieces, length)),
        ..reduction.clone()
    };
    // Results are in the order of the elements that they come from.
    let mut variables = outer.to_vec();
    variables.insert(outer.len().saturating_sub(1), pieces);
    let (mut nest, inputs) = materialise(graph, part, variables, allocate);
    // The lanes of one loop cannot each have their own bounds.
    nest.ordered = bit(pieces);
    (nest, ReductionLoop { variables: vec![pieces], inputs, ..reduction })
}

/// The nest that stores the results of `reduction` for all of `variables`, and the loads of those.
fn materialise<'m>(
    graph: &mut Graph<'m>,
    reduction: ReductionLoop<'m>,
    variables: Vec<Variable>,
    allocate: Allocate,
) -> (Nest, Vec<Id>) {
    let shape: Vec<usize> = variables.iter().map(|&it| graph.size(it) as usize).collect();
    let index: Vec<_> = variables.iter().map(|&it| graph.term(it).into()).collect();
    let address = graph.flatten(&index, &shape, DimOrder::ROW_MAJOR);
    let (elements, mut nest) = (reduction.elements.clone(), Nest { variables, ..Nest::default() });
    let id = graph.add_reduction(reduction);
    let store = |(k, element): (usize, Element)| {
        let tensor = allocate(shape.iter().product::<usize>() * element.bytes());
        let access = Access { tensor, element, address: address.clone(), guard: None };
        nest.store(access.clone(), graph.add(Node::Result(id, k)));
        graph.add(Node::Load(access))
    };
    let loads = elements.into_iter().enumerate().map(store).collect();
    (nest, loads)
}
