//! Ops that reach outside the computation: checks, custom calls, feeds, random state and
//! communication between processes. Both engines run them through [`HostCall`].

mod cancellation;
mod channels;
mod check;
mod collectives;
mod custom_call;
mod extensions;
mod fault;
mod feeds;
mod groups;
mod lapack;
mod memory;
#[cfg(feature = "mpi")]
mod mpi;
mod parallel;
mod parts;
mod process;
mod random;
mod sparse;
mod transport;

use hlo_ops::Diagnostic;
use hlo_ops::dialects::{self, stablehlo};
use hlo_ops::ir::{Location, Module, Op, Region, TensorType, Type};

pub use cancellation::Cancellation;
pub(crate) use check::SIZE_CHECK;
pub(crate) use custom_call::{backend_option, shape_assertion_failure};
pub use extensions::KernelError;
pub(crate) use extensions::{Extensions, Target};
pub(crate) use fault::{Fault, Result};
pub use feeds::Feeds;
pub(crate) use lapack::plan_routine;
pub(crate) use memory::check_memory;
#[cfg(feature = "mpi")]
pub use mpi::World;
pub(crate) use parallel::{Cluster, Processes};
pub(crate) use process::Process;
pub(crate) use random::SHARDS;

use crate::tensor::{Tensor, TensorView};

/// Code from the program, ready to run. Tuples are flattened and tokens left out.
pub(crate) type Subroutine<'a> = Box<
    dyn Fn(Process<'_>, &[TensorView<'_>]) -> Result<Vec<Tensor>, Diagnostic> + Send + Sync + 'a,
>;

/// How an engine runs the code that a host op refers to.
pub(crate) trait Subroutines<'a> {
    /// The module as it was given, with all its functions.
    fn source(&self) -> &Module;

    /// The kernels that the user has registered.
    fn extensions(&self) -> &Extensions;

    /// The function called `name`.
    fn function(&self, name: &str) -> Result<Subroutine<'a>, Diagnostic>;

    /// Applies `region` to each pair of elements of two tensors of type `ty`.
    fn combiner(&self, region: Region<'_>, ty: &TensorType) -> Result<Subroutine<'a>, Diagnostic>;
}

/// What an op does with its operands.
pub(crate) type Action<'a> =
    Box<dyn Fn(Process<'_>, &[TensorView<'_>]) -> Result<Vec<Tensor>> + Send + Sync + 'a>;

/// Plans one op, given the engine that it belongs to.
type Planner<'m, 'a> = Box<dyn FnOnce(&dyn Subroutines<'a>) -> Result<Action<'a>> + 'm>;

fn planner<'m, 'a: 'm>(op: Op<'m>) -> Option<Planner<'m, 'a>> {
    use stablehlo::AnyOp as Any;

    if let Some(op) = op.cast::<dialects::check::EveryOp>() {
        return Some(Box::new(move |_| check::plan(op)));
    }
    if let Some(dialects::interpreter::EveryOp::RunParallel(op)) = op.cast() {
        return Some(Box::new(move |engine| parallel::plan(op, engine)));
    }
    let Some(op) = op.cast() else {
        return Some(Box::new(move |engine| engine.extensions().plan_op(op)));
    };
    Some(match op {
        Any::CustomCall(op) => Box::new(move |engine| {
            let registered = engine.extensions().plan_custom_call(op);
            registered.unwrap_or_else(|| custom_call::plan(op, engine.source()))
        }),
        Any::Rng(op) => Box::new(move |_| Ok(random::plan(op))),
        Any::ReplicaId(_) => Box::new(|_| Ok(process::identify(|process| process.replica()))),
        Any::PartitionId(_) => Box::new(|_| Ok(process::identify(|process| process.partition()))),
        Any::Infeed(_) => Box::new(|_| Ok(channels::infeed())),
        Any::Outfeed(_) => Box::new(|_| Ok(channels::outfeed())),
        Any::Send(op) => Box::new(move |_| Ok(channels::send(op))),
        Any::Recv(op) => Box::new(move |_| Ok(channels::recv(op))),
        Any::AllGather(op) => Box::new(move |_| collectives::all_gather(op)),
        Any::AllToAll(op) => Box::new(move |_| collectives::all_to_all(op)),
        Any::CollectiveBroadcast(op) => Box::new(move |_| collectives::broadcast(op)),
        Any::CollectivePermute(op) => Box::new(move |_| Ok(collectives::permute(op))),
        Any::CrossReplicaSum(op) => Box::new(move |_| collectives::sum(op)),
        Any::AllReduce(op) => Box::new(move |engine| collectives::all_reduce(op, engine)),
        Any::CollectiveReduce(op) => Box::new(move |engine| collectives::reduce(op, engine)),
        Any::ReduceScatter(op) => Box::new(move |engine| collectives::reduce_scatter(op, engine)),
        _ => return None,
    })
}

/// Whether `op` is left to a [`HostCall`], as all ops outside StableHLO are.
pub(crate) fn handles(op: Op<'_>) -> bool {
    planner(op).is_some()
}

/// One op, ready to run any number of times.
pub(crate) struct HostCall<'a> {
    name: String,
    location: Location,
    results: Vec<TensorType>,
    action: Action<'a>,
}

impl<'a> HostCall<'a> {
    /// Prepares `op`. The operands of a reducing collective must have its region's element type.
    pub fn plan(op: Op<'_>, engine: &dyn Subroutines<'a>) -> Result<Self, Diagnostic> {
        let planner = planner(op).ok_or_else(|| op.error("does not run on the host"))?;
        Ok(Self::new(op, planner(engine).map_err(|fault| fault.at(op))?))
    }

    /// The call that does `action` for `op`.
    pub fn new(op: Op<'_>, action: Action<'a>) -> Self {
        let results = tensor_types(op.results().types());
        Self { name: op.name().to_owned(), location: op.location().clone(), results, action }
    }

    /// Runs the op. Tuples are flattened and tokens left out; the results fit their declared types.
    pub fn run(
        &self,
        process: Process<'_>,
        operands: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        (self.action)(process, operands)
            .and_then(|results| expect_types(results, &self.results))
            .map_err(|fault| fault.locate(&self.name, &self.location))
    }
}

/// The tensors among `types`, those inside tuples included.
pub(crate) fn tensor_types<'t>(types: impl IntoIterator<Item = &'t Type>) -> Vec<TensorType> {
    let leaves = |ty: &Type| match ty {
        Type::Tuple(members) | Type::Future(members) => tensor_types(members.iter()),
        _ => ty.as_tensor().into_iter().cloned().collect(),
    };
    types.into_iter().flat_map(leaves).collect()
}

fn expect_types(tensors: Vec<Tensor>, wanted: &[TensorType]) -> Result<Vec<Tensor>> {
    let fits = |(tensor, ty): (&Tensor, &TensorType)| {
        (ty.static_shape() == Some(tensor.shape()) && ty.element() == tensor.element())
            || Type::from(tensor.ty()).is_compatible_with(&ty.clone().into())
    };
    if tensors.len() == wanted.len() && tensors.iter().zip(wanted).all(fits) {
        return Ok(tensors);
    }
    let (given, wanted) =
        (type_list(tensors.iter().map(Tensor::ty)), type_list(wanted.iter().cloned()));
    Err(format!("yields {given} where its type says {wanted}").into())
}

fn type_list(types: impl Iterator<Item = TensorType>) -> String {
    format!("({})", types.map(|ty| ty.to_string()).collect::<Vec<_>>().join(", "))
}

fn copies(views: &[TensorView<'_>]) -> Result<Vec<Tensor>> {
    views.iter().map(|view| view.to_tensor().map_err(Fault::unplaced)).collect()
}
