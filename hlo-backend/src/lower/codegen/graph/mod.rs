//! The element graph: how one element of a result is computed from loop variables.
//!
//! Indexing ops leave nothing in it but the addresses of loads, so the order, nesting and merging
//! of the loops can be chosen afterwards, from how those addresses move.

mod affine;
mod contraction;
mod indexing;
mod position;
mod reduction;
mod trace;

use hlo_ops::ir::Region;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use self::affine::Affine;
pub(crate) use self::indexing::StartIndices;
pub(crate) use self::trace::{Stored, Tracer};
use crate::lower::codegen::places::TensorId;
use crate::scalar::{Element, Operation};

/// A node of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(u32);

impl Id {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// The number of a loop variable.
pub(crate) type Variable = usize;

/// A set of variables, one bit for each.
pub(crate) type Mask = u128;

pub(crate) fn bit(variable: Variable) -> Mask {
    1 << variable
}

pub(crate) fn mask_of(variables: &[Variable]) -> Mask {
    variables.iter().fold(0, |mask, &variable| mask | bit(variable))
}

pub(crate) fn members(mut mask: Mask) -> impl Iterator<Item = Variable> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as Variable)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    Variable(Variable),
    /// Of a position that is never negative.
    Quotient(Affine, i64),
    Remainder(Affine, i64),
    /// An integer element as a position, brought into `low..=high`. If `low` is negative, both
    /// ends stand for all that is out of bounds, and a guard keeps them from being accessed.
    Clamped {
        value: Id,
        is_signed: bool,
        low: i64,
        high: i64,
    },
    /// A position as an `i64` element.
    Position(Affine),
    /// Whether a position is in `low..=high`.
    Within {
        position: Affine,
        low: i64,
        high: i64,
    },
    Constant(Element, SmallVec<[u8; 16]>),
    Load(Access),
    Apply(Operation, SmallVec<[Id; 3]>),
    /// The value of the case in whose span `position` lies.
    Choose {
        position: Affine,
        cases: Vec<Case>,
    },
    /// The results of one of the graph's regions.
    Call(usize, Vec<Id>),
    /// The results of one of the graph's reduction loops.
    Reduction(usize),
    Tuple(Vec<Id>),
    Result(Id, usize),
    /// Computes `value` for all of `variable`, and keeps it for the loops that follow.
    Row {
        value: Id,
        variable: Variable,
        element: Element,
    },
    /// The element of a `Row` that its variable selects.
    Kept(Id),
}

/// An element in memory, which may be touched only if `guard` holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub tensor: TensorId,
    pub element: Element,
    pub address: Affine,
    pub guard: Option<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Case {
    pub start: i64,
    pub guard: Id,
    pub value: Id,
    pub element: Element,
}

/// A loop that combines `inputs`, for every value of `variables`, with a running state.
#[derive(Clone)]
pub(crate) struct ReductionLoop<'m> {
    pub variables: Vec<Variable>,
    pub initial: Vec<Id>,
    pub inputs: Vec<Id>,
    /// The types of the state.
    pub elements: Vec<Element>,
    pub combiner: Combiner<'m>,
    /// Limits the first variable to the piece of this length that an outer variable numbers.
    pub piece: Option<(Variable, i64)>,
    /// Whether the input, if it is a product, may be added without being rounded first.
    pub contracts: bool,
    /// Where a scan stores each part of its state.
    pub outputs: Vec<TensorId>,
}

impl<'m> ReductionLoop<'m> {
    pub(crate) fn new(
        variables: Vec<Variable>,
        initial: Vec<Id>,
        inputs: Vec<Id>,
        elements: Vec<Element>,
        combiner: Combiner<'m>,
    ) -> Self {
        let (piece, contracts, outputs) = (None, false, Vec::new());
        ReductionLoop { variables, initial, inputs, elements, combiner, piece, contracts, outputs }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Combiner<'m> {
    Operation(Operation),
    /// Also stores each state in the outputs, at the position that the last input gives.
    Scan {
        body: Region<'m>,
        is_reversed: bool,
    },
    Region(Region<'m>),
    /// The state is an element and its offset, negative while there is none; an input adds whether
    /// it exists. The region says whether the state stays.
    Selection(Region<'m>),
}

#[derive(Default)]
pub(crate) struct Graph<'m> {
    nodes: Vec<Node>,
    /// The variables that each node depends on.
    masks: Vec<Mask>,
    existing: FxHashMap<Node, Id>,
    /// The node and the size of each variable.
    variables: Vec<(Id, i64)>,
    pub reductions: Vec<ReductionLoop<'m>>,
    pub regions: Vec<Region<'m>>,
    /// Set by a region that cannot run in a lane loop.
    pub forbids_lanes: bool,
    /// Set when a mask has too few bits, after which the graph means nothing.
    pub is_overfull: bool,
}

impl std::ops::Index<Id> for Graph<'_> {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }
}

impl Access {
    pub(crate) fn operands(&self) -> impl Iterator<Item = Id> {
        self.address.terms.iter().map(|&(term, _)| term).chain(self.guard)
    }
}

impl Node {
    /// The position that the node computes with, if it has one.
    pub(crate) fn position(&self) -> Option<&Affine> {
        match self {
            Node::Quotient(position, _)
            | Node::Remainder(position, _)
            | Node::Position(position)
            | Node::Within { position, .. }
            | Node::Choose { position, .. }
            | Node::Load(Access { address: position, .. }) => Some(position),
            _ => None,
        }
    }
}

impl<'m> Graph<'m> {
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn mask(&self, id: Id) -> Mask {
        self.masks[id.index()]
    }

    /// Adds a node, unless an equal one exists.
    pub(crate) fn add(&mut self, node: Node) -> Id {
        if let Some(&id) = self.existing.get(&node) {
            return id;
        }
        let id = self.add_unique(node.clone(), 0);
        self.existing.insert(node, id);
        id
    }

    /// Adds a node that also depends on the variables in `mask`.
    pub(crate) fn add_unique(&mut self, node: Node, mut mask: Mask) -> Id {
        self.for_each_operand(&node, |operand, bound| mask |= self.mask(operand) & !bound);
        self.nodes.push(node);
        self.masks.push(mask);
        Id(self.nodes.len() as u32 - 1)
    }

    /// Gives `id` another way to compute the same value.
    pub(crate) fn replace(&mut self, id: Id, node: Node) {
        self.existing.remove(&std::mem::replace(&mut self.nodes[id.index()], node));
    }

    /// The element each of whose parts has these bits.
    pub(crate) fn constant(&mut self, element: Element, bits: u64) -> Id {
        let part = bits.to_le_bytes().into_iter().take(element.real().bytes());
        self.add(Node::Constant(element, part.cycle().take(element.bytes()).collect()))
    }

    pub(crate) fn apply(&mut self, operation: Operation, operands: &[Id]) -> Id {
        self.add(Node::Apply(operation, operands.into()))
    }

    pub(crate) fn convert(&mut self, value: Id, from: Element, to: Element) -> Id {
        if from == to { value } else { self.apply(Operation::convert(from, to), &[value]) }
    }

    pub(crate) fn add_reduction(&mut self, reduction: ReductionLoop<'m>) -> Id {
        self.reductions.push(reduction);
        self.add(Node::Reduction(self.reductions.len() - 1))
    }

    /// A variable of this size that is not in `taken`. Loops over the same dimension thus tend to
    /// get the same variable, and share nodes.
    pub(crate) fn variable(&mut self, size: i64, taken: Mask) -> Variable {
        let fits = |&variable: &Variable| self.size(variable) == size && taken & bit(variable) == 0;
        if let Some(variable) = (0..self.variables.len()).find(fits) {
            return variable;
        }
        let variable = self.variables.len();
        if !self.has_spare_variable() {
            self.is_overfull = true;
            return 0;
        }
        let id = self.add_unique(Node::Variable(variable), bit(variable));
        self.variables.push((id, size));
        variable
    }

    /// Whether [`Self::variable`] can make one more.
    pub(crate) fn has_spare_variable(&self) -> bool {
        self.variables.len() < Mask::BITS as usize
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.variables.len()
    }

    pub(crate) fn term(&self, variable: Variable) -> Id {
        self.variables[variable].0
    }

    pub(crate) fn size(&self, variable: Variable) -> i64 {
        self.variables[variable].1
    }

    /// How many values the variables of `mask` take together.
    pub(crate) fn count(&self, mask: Mask) -> i64 {
        members(mask).fold(1, |count, variable| count.saturating_mul(self.size(variable)))
    }

    /// Lets `inner` run through the values of both, while `outer` stays zero. Every position must
    /// move with `outer` as it does with a whole run of `inner`.
    pub(crate) fn merge(&mut self, outer: Variable, inner: Variable) {
        self.variables[inner].1 *= std::mem::replace(&mut self.variables[outer].1, 1);
        self.masks.iter_mut().for_each(|mask| *mask &= !bit(outer));
        self.reductions
            .iter_mut()
            .for_each(|reduction| reduction.variables.retain(|&it| it != outer));
    }

    /// Visits the operands of `node`, each with the variables that the node binds for it.
    pub(crate) fn for_each_operand(&self, node: &Node, mut visit: impl FnMut(Id, Mask)) {
        node.position().into_iter().flat_map(|it| &it.terms).for_each(|&(term, _)| visit(term, 0));
        let mut visit_all = |ids: &[Id], bound| ids.iter().for_each(|&id| visit(id, bound));
        match node {
            Node::Clamped { value, .. } | Node::Result(value, _) => visit_all(&[*value], 0),
            Node::Load(access) => visit_all(access.guard.as_slice(), 0),
            Node::Apply(_, operands) => visit_all(operands, 0),
            Node::Call(_, operands) | Node::Tuple(operands) => visit_all(operands, 0),
            Node::Choose { cases, .. } => {
                cases.iter().for_each(|case| visit_all(&[case.guard, case.value], 0));
            }
            Node::Reduction(reduction) => {
                let reduction = &self.reductions[*reduction];
                visit_all(&reduction.initial, 0);
                visit_all(reduction.piece.map(|(variable, _)| self.term(variable)).as_slice(), 0);
                visit_all(&reduction.inputs, mask_of(&reduction.variables));
            }
            Node::Row { value, variable, .. } => visit_all(&[*value], bit(*variable)),
            Node::Kept(row) => visit_all(&[*row], 0),
            Node::Variable(_) | Node::Constant(..) | Node::Position(_) | Node::Within { .. } => {}
            Node::Quotient(..) | Node::Remainder(..) => {}
        }
    }

    /// The accesses of the loads among `nodes`.
    pub(crate) fn loads(&self, nodes: &[Id]) -> impl Iterator<Item = &Access> {
        nodes.iter().filter_map(|&id| if let Node::Load(it) = &self[id] { Some(it) } else { None })
    }

    /// All that `roots` need, in no particular order.
    pub(crate) fn reachable(&self, roots: &[Id]) -> Vec<Id> {
        let (mut seen, mut found) = (vec![false; self.len()], Vec::new());
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut seen[id.index()], true) {
                found.push(id);
                self.for_each_operand(&self[id], |operand, _| pending.push(operand));
            }
        }
        found
    }

    /// What `roots` need, less the nodes that change within a reduction loop or a row.
    pub(crate) fn scope(&self, roots: &[Id]) -> Vec<Id> {
        if self.reductions.is_empty() {
            return self.reachable(roots);
        }
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<(Id, Mask)> = roots.iter().map(|&root| (root, 0)).collect();
        while let Some((id, bound)) = pending.pop() {
            let bound = bound & self.mask(id);
            if seen.insert((id, bound)) {
                found.extend((bound == 0).then_some(id));
                self.for_each_operand(&self[id], |operand, own| {
                    pending.push((operand, bound | own))
                });
            }
        }
        found
    }
}
