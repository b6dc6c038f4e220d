//! Cuts a lane loop into pieces, within each of which some conditions on its variable are constant.

use super::loops::{Body, Loop, Work};
use crate::lower::codegen::graph::{Access, Graph, Id, Node, bit};
use crate::scalar::Element;

/// The most pieces that concatenations cut a lane loop into. Each has a copy of the arithmetic, so a
/// loop that only moves elements may have more.
const MAX_PIECES: usize = 64;
const MAX_MOVING_PIECES: usize = 1024;
/// Pieces that are shorter on average cost more to enter than choosing in each lane does.
const MIN_PIECE_LEN: i64 = 4;
/// A shorter loop has too few vectors between its edges to repay peeling those.
const MIN_PEELED_LEN: i64 = 64;

/// The start of each piece, and the end of the last.
pub(super) fn bounds(graph: &Graph, body: &Body, lanes: Loop) -> Vec<i64> {
    let mut cuts = concatenation_cuts(graph, body, lanes);
    let computes = |&id: &Id| matches!(graph[id], Node::Apply(it, _) if it.to != Element::Bool);
    let most = if body.scope.iter().any(computes) { MAX_PIECES } else { MAX_MOVING_PIECES };
    if cuts.len() >= most || lanes.size < MIN_PIECE_LEN * (cuts.len() as i64 + 1) {
        cuts.clear();
    } else if cuts.is_empty() {
        let ends = interior(graph, body, lanes).into_iter().flatten();
        cuts.extend(ends.filter(|end| (1..lanes.size).contains(end)));
    }
    [&[0], &cuts[..], &[lanes.size]].concat()
}

/// Where a concatenation changes from one input to the next.
fn concatenation_cuts(graph: &Graph, body: &Body, lanes: Loop) -> Vec<i64> {
    let mut cuts = Vec::new();
    for &id in body.scope {
        if let Node::Choose { position, cases } = &graph[id]
            && let [(term, factor @ 1..)] = position.terms[..]
            && term == graph.term(lanes.variable)
        {
            let starts =
                cases.iter().map(|case| (case.start - position.constant + factor - 1) / factor);
            cuts.extend(starts.filter(|start| (1..lanes.size).contains(start)));
        }
    }
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}

/// The lanes that meet no padding, if a mask would make some access much slower than it is without.
fn interior(graph: &Graph, body: &Body, lanes: Loop) -> Option<[i64; 2]> {
    let stores = if let Work::Stores(stores) = body.work { stores } else { &[] };
    let is_hindered = |access: &Access| {
        let stride = graph.stride(&access.address, lanes.variable);
        access.guard.is_some_and(|guard| graph.mask(guard) & bit(lanes.variable) != 0)
            && stride.is_some_and(|it| it != 1 || !(4..=8).contains(&access.element.bytes()))
    };
    let mut accesses = graph.loads(body.scope).chain(stores.iter().map(|store| &store.access));
    (lanes.size >= MIN_PEELED_LEN && accesses.any(is_hindered)).then_some(())?;

    let (term, mut start, mut end) = (graph.term(lanes.variable), 0, lanes.size);
    for &id in body.scope {
        if let Node::Within { ref position, low, high } = graph[id]
            && let Some(factor @ 1..) = graph.stride(position, lanes.variable)
        {
            let (least, most) =
                position.range(|it| if it == term { (0, 0) } else { graph.term_range(it) });
            start = start.max(least.saturating_sub(low).div_euclid(factor).saturating_neg());
            end = end.min(high.saturating_sub(most).div_euclid(factor).saturating_add(1));
        }
    }
    (end.saturating_sub(start) > lanes.size / 2).then_some([start, end])
}
