//! Copies small operands so that their elements lie along the lanes, where that repays the copy.

use super::split::Allocate;
use super::{LaneChooser, Nest};
use crate::lower::codegen::graph::{Access, Graph, Id, Node, Variable, bit, mask_of, members};
use crate::lower::codegen::places::{DimOrder, TensorId};

/// A copy has to stay in cache,
const MAX_COPIED: i64 = 1 << 16;
/// and each of its elements has to be read this often.
const MIN_READS: i64 = 8;
/// A shorter loop does not fill a vector of `f32`.
const MIN_LANES: i64 = 16;
/// The part of the estimated cycles that may be left, for the copies to be made.
const MAX_COST_LEFT: f64 = 0.75;
/// A nest of fewer estimated cycles is left as it is.
const MIN_COST: f64 = 4000.0;

/// Makes `nest` read copies in place of the operands whose rows its innermost long loop crosses, as
/// distances between all pairs of points do. Returns the nests that write the copies.
pub(crate) fn transpose_operands(graph: &mut Graph, nest: &Nest, allocate: Allocate) -> Vec<Nest> {
    let is_long = |&&it: &&Variable| nest.ordered & bit(it) == 0 && graph.size(it) >= MIN_LANES;
    let Some(&lane) = nest.variables.iter().rfind(is_long) else { return Vec::new() };
    let crossed = |id: Id| {
        let (Node::Load(access), mask) = (&graph[id], graph.mask(id)) else { return None };
        let is_plain = |&(term, _): &(Id, i64)| matches!(graph[term], Node::Variable(_));
        let suits = matches!(access.tensor, TensorId::Value(_))
            && access.guard.is_none()
            && access.address.terms.iter().all(is_plain)
            && graph.stride(&access.address, lane)?.abs() > 1
            && graph.count(mask) <= MAX_COPIED
            && graph.count(mask_of(&nest.variables) & !mask) >= MIN_READS;
        suits.then(|| (id, access.clone()))
    };
    let loads: Vec<_> = graph.reachable(&nest.roots()).into_iter().filter_map(crossed).collect();
    let cost = |graph: &Graph| LaneChooser::new(graph).nest(nest).cost;
    let before = if loads.is_empty() { 0.0 } else { cost(graph) };
    if before < MIN_COST {
        return Vec::new();
    }

    let mut copies = Vec::new();
    for (id, access) in &loads {
        let others = members(graph.mask(*id) & !bit(lane));
        let variables: Vec<Variable> = others.chain([lane]).collect();
        let shape: Vec<usize> = variables.iter().map(|&it| graph.size(it) as usize).collect();
        let index: Vec<_> = variables.iter().map(|&it| graph.term(it).into()).collect();
        let address = graph.flatten(&index, &shape, DimOrder::ROW_MAJOR);
        let copy = Access { address, ..access.clone() };
        graph.replace(*id, Node::Load(copy.clone()));
        copies.push((variables, copy));
    }
    let pays = cost(graph) <= MAX_COST_LEFT * before;
    let finish = |((id, access), (variables, copy)): ((Id, Access), (Vec<Variable>, Access))| {
        if !pays {
            graph.replace(id, Node::Load(access));
            return None;
        }
        let bytes = graph.count(graph.mask(id)) as usize * access.element.bytes();
        let copy = Access { tensor: allocate(bytes), ..copy };
        graph.replace(id, Node::Load(copy.clone()));
        let mut nest = Nest { variables, ..Nest::default() };
        nest.store(copy, graph.add_unique(Node::Load(access), 0));
        Some(nest)
    };
    loads.into_iter().zip(copies).filter_map(finish).collect()
}
