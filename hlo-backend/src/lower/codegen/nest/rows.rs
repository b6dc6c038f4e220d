//! Keeps in a buffer the costly elements that several loops over one row need.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Nest;
use crate::lower::codegen::graph::{Graph, Id, Node, Variable, bit};

/// An element that costs this much is cheaper to reload than to compute again.
const KEPT_COST: u32 = 16;
/// A longer row would have left the cache before it is read again.
const MAX_KEPT_LEN: i64 = 1 << 16;

/// A set of the loops over a row, with a bit for each.
type Passes = u128;

impl Nest {
    /// The loops over a row are the stores' and the reduction loops over `lane`.
    pub(crate) fn keep_rows(&self, graph: &mut Graph, lane: Variable) {
        if graph.reductions.is_empty() || graph.size(lane) > MAX_KEPT_LEN {
            return;
        }
        let inputs = |id: Id| {
            let Node::Reduction(reduction) = graph[id] else { return None };
            let reduction = &graph.reductions[reduction];
            (reduction.variables == [lane]).then(|| reduction.inputs.clone())
        };
        let mut roots = vec![self.roots()];
        roots.extend(graph.scope(&roots[0]).into_iter().filter_map(inputs));
        let (mut nodes, forks) = find_forks(graph, lane, &roots);
        nodes.sort_unstable();

        let inner = self.variables.iter().skip_while(|&&it| it != lane).skip(1);
        let inner = inner.fold(0, |mask, &it| mask | bit(it));
        // What each node costs from the loads and the kept rows before it.
        let mut costs = FxHashMap::<Id, u32>::default();
        for id in nodes {
            let Node::Apply(operation, ref operands) = graph[id] else { continue };
            let earlier = operands.iter().filter_map(|operand| costs.get(operand));
            let cost = earlier.fold(operation.cost(), |sum, &cost| sum.saturating_add(cost));
            if cost >= KEPT_COST && forks.contains(&id) && graph.mask(id) & inner == 0 {
                let value = graph.add_unique(graph[id].clone(), 0);
                let row = graph.add(Node::Row { value, variable: lane, element: operation.to });
                graph.replace(id, Node::Kept(row));
            } else {
                costs.insert(id, cost);
            }
        }
    }
}

/// The nodes that the passes with these `roots` compute for each element, and those among them after
/// which the passes part.
fn find_forks(graph: &Graph, lane: Variable, roots: &[Vec<Id>]) -> (Vec<Id>, FxHashSet<Id>) {
    let operands =
        |id: Id| if let Node::Apply(_, operands) = &graph[id] { &operands[..] } else { &[] };
    let numbered = || (0..Passes::BITS).map(|number| 1 << number).zip(roots);
    let mut readers = FxHashMap::<Id, Passes>::default();
    for (pass, roots) in numbered() {
        let mut pending = roots.clone();
        while let Some(id) = pending.pop() {
            if graph.mask(id) & bit(lane) != 0 && readers.get(&id).is_none_or(|it| it & pass == 0) {
                *readers.entry(id).or_default() |= pass;
                pending.extend(operands(id));
            }
        }
    }
    let uses = readers.iter().map(|(&user, &passes)| (passes, operands(user)));
    let uses = uses.chain(numbered().map(|(pass, roots)| (pass, &roots[..])));
    let mut forks = FxHashSet::default();
    for (passes, used) in uses {
        forks.extend(used.iter().filter(|id| readers.get(id).is_some_and(|&all| all != passes)));
    }
    (readers.into_keys().collect(), forks)
}
