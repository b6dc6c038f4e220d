//! Ops that reach outside the computation: checks, custom calls, feeds, random state and
//! communication between processes.
//!
//! Both engines describe such an op as a [`HostOp`], which is plain data, and link that into a
//! [`HostCall`], which runs it. Code that the op refers to stays with the engine: see [`Callees`].

mod call;
mod callback;
mod callees;
mod cancellation;
mod channels;
mod check;
mod collectives;
mod context;
mod custom_call;
mod extensions;
mod fault;
mod feeds;
mod groups;
mod lapack;
mod memory;
#[cfg(feature = "mpi")]
mod mpi;
mod op;
mod outputs;
mod parallel;
mod parts;
mod process;
mod random;
mod sparse;
mod transport;

use hlo_ops::ir::{TensorType, Type};

pub(crate) use call::HostCall;
pub(crate) use callees::{CalleeTable, Callees, SubroutineId, UserKernelId};
pub use cancellation::Cancellation;
pub(crate) use check::{SIZE_CHECK, shape_assertion_failure};
pub(crate) use context::CallState;
pub use context::KernelContext;
pub(crate) use custom_call::backend_option;
pub use extensions::KernelError;
pub(crate) use extensions::{Extensions, KernelKey, UserKernel};
pub(crate) use fault::{Fault, Result};
pub use feeds::Feeds;
pub(crate) use lapack::lapack_routine;
pub(crate) use memory::check_memory;
#[cfg(feature = "mpi")]
pub use mpi::World;
pub(crate) use op::{HostOp, handles};
pub(crate) use parallel::{Cluster, Processes};
pub(crate) use process::Process;
pub(crate) use random::SHARDS;

use crate::tensor::{Tensor, TensorView};

/// The tensors among `types`, those inside tuples included.
pub(crate) fn tensor_types<'t>(types: impl IntoIterator<Item = &'t Type>) -> Vec<TensorType> {
    let leaves = |ty: &Type| match ty {
        Type::Tuple(members) | Type::Future(members) => tensor_types(members.iter()),
        _ => ty.as_tensor().into_iter().cloned().collect(),
    };
    types.into_iter().flat_map(leaves).collect()
}

fn copies(views: &[TensorView<'_>]) -> Result<Vec<Tensor>> {
    views.iter().map(|view| view.to_tensor().map_err(Fault::unplaced)).collect()
}
