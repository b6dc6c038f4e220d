//! What one trip of a stage's loops computes, and what it only reads.

use hlo_ops::dialects::stablehlo::{BroadcastInDim, DotGeneral, Iota, Reduce, Transpose};
use hlo_ops::ir::{Block, Module, Op, OpId, Value, ValueId};
use rustc_hash::FxHashMap;

use super::chain::{Chain, Labels, is_mapped, map_of};
use crate::analysis::shape::unsigned;

/// The longest series of ops that is computed again in each block, to make a mask or a bias.
const MAX_CHEAP_DEPTH: usize = 8;

/// A value with labels. One that a program uses along both rows and columns is two nodes.
pub(super) struct Node {
    pub value: ValueId,
    pub labels: Labels,
    /// The nodes of its operands, or `None` if it is sliced from the whole value.
    pub operands: Option<Vec<usize>>,
    pub is_member: bool,
}

pub(super) struct Graph {
    /// Each comes after its operands.
    pub nodes: Vec<Node>,
    pub outputs: Vec<usize>,
}

struct Search<'a> {
    chain: &'a Chain,
    nodes: Vec<Node>,
    known: FxHashMap<(ValueId, Labels), usize>,
}

impl Graph {
    pub fn new(module: &Module, chain: &Chain, outputs: &[OpId]) -> Self {
        let mut search = Search { chain, nodes: Vec::new(), known: FxHashMap::default() };
        let outputs = outputs.iter().map(|&output| search.output(module.op(output))).collect();
        Self { nodes: search.nodes, outputs }
    }
}

impl Search<'_> {
    fn output(&mut self, op: Op<'_>) -> usize {
        let result = op.results().at(0);
        let labels = self.chain.labels[&result.id()].clone();
        if self.chain.is_member(result) {
            return self.visit(result, labels, false);
        }
        let product = self.compute(op, labels.clone());
        // The kernel of a product can transpose it on the way out.
        let user = result.uses().next().filter(|_| result.uses().len() == 1).map(|it| it.user);
        let user = user.filter(|user| user.block().map(Block::id) == op.block().map(Block::id));
        let Some(transpose) = user.and_then(Op::cast::<Transpose>) else { return product };
        let labels = unsigned(transpose.permutation()).into_iter().map(|dim| labels[dim]).collect();
        self.add(transpose.result(), labels, Some(vec![product]))
    }

    /// `is_factor` says that a product reads the value, which is better made once than for each block.
    fn visit(&mut self, value: Value<'_>, labels: Labels, is_factor: bool) -> usize {
        let is_member = self.chain.is_member(value);
        let labels = if is_member { self.chain.labels[&value.id()].clone() } else { labels };
        let key = (value.id(), labels.clone());
        if let Some(&node) = self.known.get(&key) {
            return node;
        }
        let is_remade = |&op: &Op<'_>| {
            !op.operands().iter().any(|it| self.chain.is_member(it))
                && is_cheap(value, MAX_CHEAP_DEPTH)
                && keeps_axes(op, &labels)
                && (!is_factor || op.is::<BroadcastInDim>())
        };
        let node = match value.defining_op().filter(|op| is_member || is_remade(op)) {
            Some(op) => self.compute(op, labels),
            None => self.add(value, labels, None),
        };
        self.known.insert(key, node);
        node
    }

    fn compute(&mut self, op: Op<'_>, labels: Labels) -> usize {
        let operands = op.operands().iter().enumerate().map(|(position, operand)| {
            let labels = self.chain.operand_labels(op, position, &labels);
            self.visit(operand, labels, op.is::<DotGeneral>())
        });
        let operands = operands.collect();
        self.add(op.results().at(0), labels, Some(operands))
    }

    fn add(&mut self, value: Value<'_>, labels: Labels, operands: Option<Vec<usize>>) -> usize {
        self.nodes.push(Node {
            value: value.id(),
            labels,
            operands,
            is_member: self.chain.is_member(value),
        });
        self.nodes.len() - 1
    }
}

/// Whether a few elementwise ops and views make `value` from counters, broadcasts and arguments.
fn is_cheap(value: Value<'_>, depth: usize) -> bool {
    let Some(op) = value.defining_op() else { return true };
    if let Some(constant) = value.as_constant() {
        return constant.is_splat();
    }
    op.is::<Iota>()
        || is_mapped(op)
            && !op.is::<DotGeneral>()
            && !op.is::<Reduce>()
            && (op.is::<BroadcastInDim>()
                || depth > 0 && op.operands().iter().all(|it| is_cheap(it, depth - 1)))
}

/// False for a reshape that has made one of the labelled dimensions out of others.
fn keeps_axes(op: Op<'_>, labels: &Labels) -> bool {
    (0..op.operands().len()).map(|position| map_of(op, position)).all(|map| {
        map.coordinates().is_some()
            || (0..labels.len()).all(|dim| labels[dim].is_none() || map.operand_dim(dim).is_some())
    })
}
