//! A compiled function as plain data: buffers, kernels, and the steps that launch them.
//!
//! A plan holds no code, thread or address, and is the same on every machine. [`Plan::check`]
//! proves that running it stays within its memory, and the runtime links nothing else.

mod check;
mod description;
mod host;
mod kernel;
mod overlap;
mod print;

use hlo_cpu::Subnormals;
use hlo_ops::ir::{Diagnostic, Location, TensorType};

pub(crate) use self::description::Description;
pub(crate) use self::host::Host;
pub(crate) use self::kernel::{
    CallSite, Contraction, Epilogue, Input, Kernel, Loops, Order, Phase, Shift, Sorting, Work,
};
pub(crate) use self::overlap::{Overlap, Strand};
use crate::tensor::Weight;

/// Each buffer in the arena starts at a multiple of this.
pub(crate) use hlo_cpu::ALIGNMENT;

pub(crate) struct Plan {
    /// The function's name and place in the source.
    pub name: String,
    pub location: Location,
    pub subnormals: Subnormals,
    /// What each call passes, and for each the result whose memory it may be in.
    pub arguments: Vec<TensorType>,
    pub donations: Vec<Option<usize>>,
    pub results: Vec<TensorType>,
    pub constants: Vec<Weight>,
    pub weights: Vec<Weight>,
    pub arena_bytes: usize,
    pub loops: usize,
    pub buffers: Vec<Buffer>,
    pub kernels: Vec<Kernel>,
    pub launches: Vec<Launch>,
    pub steps: Vec<Step>,
    /// The functions and combiners that its host ops name by position.
    pub subroutines: Vec<Plan>,
}

/// A position in [`Plan::buffers`].
pub(crate) type BufferId = usize;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub place: Place,
    pub bytes: usize,
}

/// Where a buffer lies during a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    Argument(usize),
    Result(usize),
    Constant(usize),
    Weight(usize),
    Arena {
        offset: usize,
    },
    /// The byte in which the condition of the loop with this number leaves its result.
    Verdict(usize),
}

pub(crate) enum Step {
    /// A position in [`Plan::launches`].
    Launch(usize),
    Overlap(Overlap),
    While {
        condition: Vec<Step>,
        verdict: BufferId,
        body: Vec<Step>,
    },
    /// An index that is out of range takes the last branch.
    Case {
        index: BufferId,
        branches: Vec<Vec<Step>>,
    },
}

/// A kernel and the buffers that it runs on: its inputs, then its outputs.
pub(crate) struct Launch {
    /// A position in [`Plan::kernels`]. Models repeat their layers, so launches share kernels.
    pub kernel: usize,
    pub buffers: Vec<BufferId>,
    pub description: Description,
}

impl Plan {
    /// An error about the whole function, of which `predicate` is said.
    pub fn error(&self, predicate: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(self.location.clone(), format!("@{} {predicate}", self.name))
    }

    /// The bytes of all results together. Saturates.
    pub fn result_bytes(&self) -> usize {
        let bytes = self.results.iter().map(|ty| tensor_bytes(ty).unwrap_or(usize::MAX));
        bytes.fold(0, usize::saturating_add)
    }
}

/// `None` unless the shape is static and the size fits.
pub(crate) fn tensor_bytes(ty: &TensorType) -> Option<usize> {
    ty.element_count()?.checked_mul(ty.element().byte_size())
}
