//! Finds the sides of selects that are costly enough to be skipped while no lane chooses them.
//!
//! `where(x > 0, f(x), g(x))` asks for both functions at every element, yet the elements of a vector
//! often all take one side, as when the other only serves a special case.

use rustc_hash::FxHashSet;

use crate::lower::codegen::graph::{Graph, Id, Node};
use crate::scalar::Function;

/// The [cost](crate::scalar::Operation::cost) beside which a branch that is always taken hardly shows.
const MIN_SKIPPED_COST: u32 = 200;
/// Arms further inside than this get no branches of their own, which keeps the search linear.
const MAX_DEPTH: usize = 8;

/// One side of a select, with the nodes that nothing else needs.
#[derive(Clone, Copy)]
struct Arm {
    parent: usize,
    depth: usize,
    /// Of its own nodes and of those of the arms inside it.
    cost: u32,
}

/// The arm with this number stands for all that is always computed.
const ALWAYS: usize = 0;

#[derive(Default)]
pub(super) struct Arms {
    arms: Vec<Arm>,
    /// For each node, the innermost arm that all its users are in.
    owners: Vec<Option<usize>>,
    /// For each select, the number of its first arm, which the second follows.
    firsts: Vec<Option<usize>>,
}

impl Arms {
    pub(super) fn find(graph: &Graph, roots: &[Id]) -> Self {
        let cost = |id: Id| if let Node::Apply(it, _) = &graph[id] { it.cost() } else { 0 };
        let mut nodes = graph.reachable(roots);
        let is_select =
            |id: Id| matches!(&graph[id], Node::Apply(it, _) if it.function == Function::Select);
        if !nodes.iter().copied().any(is_select)
            || nodes.iter().map(|&id| cost(id)).sum::<u32>() < MIN_SKIPPED_COST
        {
            return Self::default();
        }
        let always = Arm { parent: ALWAYS, depth: 0, cost: 0 };
        let (owners, firsts) = (vec![None; graph.len()], vec![None; graph.len()]);
        let mut this = Self { arms: vec![always], owners, firsts };
        roots.iter().for_each(|&root| this.use_in(root, ALWAYS));
        // Users come after their operands.
        nodes.sort_unstable();
        for &id in nodes.iter().rev() {
            let Node::Apply(operation, operands) = &graph[id] else {
                this.owners[id.index()] = Some(ALWAYS);
                graph.for_each_operand(&graph[id], |operand, _| this.use_in(operand, ALWAYS));
                continue;
            };
            let owner = this.owners[id.index()].unwrap_or(ALWAYS);
            this.arms[owner].cost += operation.cost();
            let depth = this.arms[owner].depth + 1;
            let has_arms = operation.function == Function::Select && depth <= MAX_DEPTH;
            this.firsts[id.index()] = has_arms.then_some(this.arms.len());
            for (position, &operand) in operands.iter().enumerate() {
                let mut arm = owner;
                if has_arms && position > 0 {
                    arm = this.arms.len();
                    this.arms.push(Arm { parent: owner, depth, cost: 0 });
                }
                // What depends on fewer variables leaves their loops, which it could not in a branch.
                let stays = graph.mask(operand) == graph.mask(id);
                this.use_in(operand, if stays { arm } else { ALWAYS });
            }
        }
        for number in (1..this.arms.len()).rev() {
            let Arm { parent, cost, .. } = this.arms[number];
            this.arms[parent].cost += cost;
        }
        this
    }

    fn use_in(&mut self, id: Id, mut arm: usize) {
        let mut other = self.owners[id.index()].unwrap_or(arm);
        // An arm has a greater number than its parent.
        while arm != other {
            let later = if arm > other { &mut arm } else { &mut other };
            *later = self.arms[*later].parent;
        }
        self.owners[id.index()] = Some(arm);
    }

    /// If `value`, which `select` chooses when its condition is `side`, is worth a branch, the nodes that
    /// it shares with the rest, which have to be computed before that.
    pub(super) fn shared_by_costly(
        &self,
        graph: &Graph,
        select: Id,
        side: bool,
        value: Id,
    ) -> Option<Vec<Id>> {
        let number = (*self.firsts.get(select.index())?)? + usize::from(!side);
        if self.arms[number].cost < MIN_SKIPPED_COST {
            return None;
        }
        let is_inside = |id: Id| {
            let outwards = |&arm: &usize| (arm > number).then(|| self.arms[arm].parent);
            std::iter::successors(self.owners[id.index()], outwards).any(|it| it == number)
        };
        let (mut pending, mut seen, mut shared) = (vec![value], FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            match seen.insert(id) {
                true if is_inside(id) => {
                    graph.for_each_operand(&graph[id], |it, _| pending.push(it))
                }
                true => shared.push(id),
                false => {}
            }
        }
        Some(shared)
    }
}
