//! A host op as plain data.

use std::fmt;

use hlo_ops::Diagnostic;
use hlo_ops::dialects::{self, stablehlo};
use hlo_ops::ir::{Location, Op, TensorType};

use super::callback::Callback;
use super::channels::Channel;
use super::check::Check;
use super::collectives::{Collective, Permute};
use super::lapack::LapackCall;
use super::parallel::Parallel;
use super::random::Random;
use super::{CalleeTable, Result, UserKernelId, custom_call, tensor_types};

/// All that running an op needs to know of it. It outlives the module.
#[derive(Clone, Debug)]
pub(crate) struct HostOp {
    pub(super) name: String,
    pub(super) location: Location,
    /// Tuples are flattened and tokens left out.
    pub(super) results: Vec<TensorType>,
    pub(super) action: Action,
}

/// What an op does with its operands.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Nothing,
    /// An error that counts only if the op is reached.
    Fail(String),
    Callback(Callback),
    Check(Check),
    Infeed,
    Outfeed,
    Send(Channel),
    Recv(Channel),
    ReplicaId,
    PartitionId,
    Random(Random),
    Collective(Collective),
    Permute(Permute),
    Parallel(Parallel),
    SparseProduct,
    Lapack(LapackCall),
    User(UserKernelId),
}

/// Reads one op. It is put off so that [`handles`] can share the list of ops.
type Reader<'m> = Box<dyn FnOnce(&mut dyn CalleeTable) -> Result<Action> + 'm>;

fn reader(op: Op<'_>) -> Option<Reader<'_>> {
    use stablehlo::AnyOp as Any;

    if let Some(op) = op.cast::<dialects::check::EveryOp>() {
        return Some(Box::new(move |_| Ok(Action::Check(Check::of(op)))));
    }
    if let Some(dialects::interpreter::EveryOp::RunParallel(op)) = op.cast() {
        return Some(Box::new(move |table| Parallel::of(op, table).map(Action::Parallel)));
    }
    let Some(op) = op.cast() else {
        return Some(Box::new(move |table| {
            let kernel = table.extensions().kernel_for_op(op)?;
            Ok(Action::User(table.add_kernel(kernel)))
        }));
    };
    Some(match op {
        Any::CustomCall(op) => Box::new(move |table| custom_call::describe(op, table)),
        Any::Rng(op) => Box::new(move |_| Ok(Action::Random(Random::of(op)))),
        Any::ReplicaId(_) => Box::new(|_| Ok(Action::ReplicaId)),
        Any::PartitionId(_) => Box::new(|_| Ok(Action::PartitionId)),
        Any::Infeed(_) => Box::new(|_| Ok(Action::Infeed)),
        Any::Outfeed(_) => Box::new(|_| Ok(Action::Outfeed)),
        Any::Send(op) => Box::new(move |_| Ok(Action::Send(Channel::of_send(op)))),
        Any::Recv(op) => Box::new(move |_| Ok(Action::Recv(Channel::of_recv(op)))),
        Any::CollectivePermute(op) => Box::new(move |_| Ok(Action::Permute(Permute::of(op)))),
        Any::AllGather(op) => collective(move |_| Collective::all_gather(op)),
        Any::AllToAll(op) => collective(move |_| Collective::all_to_all(op)),
        Any::CollectiveBroadcast(op) => collective(move |_| Collective::broadcast(op)),
        Any::CrossReplicaSum(op) => collective(move |_| Collective::sum(op)),
        Any::AllReduce(op) => collective(move |table| Collective::all_reduce(op, table)),
        Any::CollectiveReduce(op) => collective(move |table| Collective::reduce(op, table)),
        Any::ReduceScatter(op) => collective(move |table| Collective::reduce_scatter(op, table)),
        _ => return None,
    })
}

fn collective<'m>(
    read: impl FnOnce(&mut dyn CalleeTable) -> Result<Collective> + 'm,
) -> Reader<'m> {
    Box::new(move |table| read(table).map(Action::Collective))
}

/// Whether both engines leave `op` to the host, as they do all ops outside StableHLO.
pub(crate) fn handles(op: Op<'_>) -> bool {
    reader(op).is_some()
}

impl HostOp {
    /// Whether it only computes its results, with code of ours.
    pub fn is_library_call(&self) -> bool {
        matches!(self.action, Action::Lapack(_))
    }

    /// Describes an op that the host [`handles`], or a `cholesky` or `triangular_solve` with static
    /// shapes, on 32- or 64-bit floats or complex numbers. `None` for any other op.
    ///
    /// The operands of a reducing collective must have its region's element type.
    pub fn describe(op: Op<'_>, table: &mut dyn CalleeTable) -> Result<Option<Self>, Diagnostic> {
        let action = match reader(op) {
            Some(read) => read(table).map(Some),
            None => LapackCall::of_op(op).map(|call| call.map(Action::Lapack)),
        };
        Ok(action.map_err(|fault| fault.at(op))?.map(|action| Self {
            name: op.name().to_owned(),
            location: op.location().clone(),
            results: tensor_types(op.results().types()),
            action,
        }))
    }
}

/// An op reports failures at its own place, so two that differ only in that are not the same.
impl PartialEq for HostOp {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, &self.results, &self.action) == (&other.name, &other.results, &other.action)
            && self.location.position() == other.location.position()
            && self.location.debug() == other.location.debug()
    }
}

impl fmt::Display for HostOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        match &self.action {
            Action::Infeed | Action::Outfeed | Action::ReplicaId | Action::PartitionId => Ok(()),
            Action::Permute(_) => Ok(()),
            Action::Nothing => f.write_str(" that does nothing"),
            Action::Fail(_) | Action::Callback(_) => f.write_str(" that fails"),
            Action::Check(check) => write!(f, " that {check}"),
            Action::Send(channel) | Action::Recv(channel) => write!(f, " on {channel}"),
            Action::Random(random) => write!(f, ", {random}"),
            Action::Collective(collective) => write!(f, " {collective}"),
            Action::Parallel(parallel) => write!(f, " of {parallel}"),
            Action::SparseProduct => f.write_str(" as a sparse product"),
            Action::Lapack(call) => write!(f, " as {:?}", call.routine),
            Action::User(kernel) => write!(f, " by user kernel {}", kernel.0),
        }
    }
}
