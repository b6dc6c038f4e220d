//! Loop nests: the loops around an element graph, and their translation to the loop IR.

mod arms;
mod emit;
mod lanes;
mod loops;
mod pieces;
mod reduction;
mod rows;
mod shape;
mod split;
mod tasks;
mod transpose;

use hlo_ops::ir::Value;

pub(crate) use self::emit::NestEmitter;
pub(crate) use self::lanes::LaneChooser;
pub(crate) use self::loops::piece;
pub(crate) use self::shape::{Destination, merge_loops, trace_stores};
pub(crate) use self::split::split_reductions;
pub(crate) use self::tasks::{Tasks, trips_per_task};
pub(crate) use self::transpose::transpose_operands;
use crate::analysis::shape::{element_of, shape_of};
use crate::lower::codegen::graph::{Access, Affine, Graph, Id, Mask, Variable, mask_of};

/// Loops whose body is a list of stores.
#[derive(Default)]
pub(crate) struct Nest {
    /// Outermost first.
    pub variables: Vec<Variable>,
    pub stores: Vec<Store>,
    /// Variables that one thread runs through.
    pub unshared: Mask,
    /// Variables that are not to be lanes, usually because their steps may meet in memory.
    pub ordered: Mask,
    /// Ordered variables that belong inside the lane loop.
    pub innermost: Mask,
}

pub(crate) struct Store {
    pub access: Access,
    pub value: Id,
    /// The store happens once for each value of these variables.
    pub mask: Mask,
}

impl Nest {
    /// Adds a loop for each dimension of `shape`, and returns the index that they run through.
    pub(crate) fn cover(&mut self, graph: &mut Graph, shape: &[usize]) -> Vec<Affine> {
        shape.iter().map(|&size| graph.run(size, 0, &mut self.variables)).collect()
    }

    /// Stores `value` at every step of the loops that the nest has so far.
    pub(crate) fn store(&mut self, access: Access, value: Id) {
        self.stores.push(Store { access, value, mask: mask_of(&self.variables) });
    }

    /// The nodes that the stores use.
    pub(crate) fn roots(&self) -> Vec<Id> {
        self.stores.iter().flat_map(|store| store.access.operands().chain([store.value])).collect()
    }
}

impl Destination {
    /// The element at `index` of this destination, which has the type of `value`.
    pub(crate) fn access(
        self,
        graph: &Graph,
        value: Value,
        index: &[Affine],
        guard: Option<Id>,
    ) -> Access {
        let address = graph.flatten(index, shape_of(value), self.layout);
        Access { tensor: self.tensor, element: element_of(value), address, guard }
    }
}
