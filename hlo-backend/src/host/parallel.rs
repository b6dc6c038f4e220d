//! Running a grid of processes, on threads or on a cluster.

use std::sync::OnceLock;
use std::{fmt, thread};

use hlo_ops::Diagnostic;
use hlo_ops::dialects::interpreter::RunParallel;
use hlo_ops::dialects::sdy::ManualComputation;
use hlo_ops::dialects::stablehlo::{CustomCall, While};
use hlo_ops::ir::Op;
use rustc_hash::FxHashMap;

use super::process::Grid;
use super::random::Seeds;
use super::transport::Mailboxes;
use super::{CalleeTable, Callees, Feeds, Process, Result, SubroutineId, tensor_types};
use crate::tensor::{Tensor, TensorView};

/// The ops of a process may touch so many elements in less time than its thread takes to start.
const BRIEF_ELEMENTS: usize = 1 << 15;

/// What one process does.
pub(crate) type Job<'a> = dyn Fn(Process<'_>) -> Result<Vec<Tensor>, Diagnostic> + Sync + 'a;

/// What one replica does with its arguments.
type Replica<'a> =
    dyn Fn(Process<'_>, &[TensorView<'_>]) -> Result<Vec<Tensor>, Diagnostic> + Sync + 'a;

/// Whose results a call needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    OfAll,
    /// Those of any one process, since all give the same.
    OfAny,
}

/// Programs that all make the same calls, and each run one process of them.
pub(crate) trait Cluster: Sync + fmt::Debug {
    /// Runs `job` for this program's process of `grid`. Fails if any process does.
    fn run(
        &self,
        grid: Grid,
        host: Process<'_>,
        job: &Job<'_>,
        wanted: Wanted,
    ) -> Result<Vec<Vec<Tensor>>, Diagnostic>;
}

/// The processes that one call runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Processes {
    One,
    Replicas(usize),
    Partitions(usize),
}

impl Processes {
    /// Whether the call is just the caller's own process.
    pub fn is_alone(self, host: Process<'_>) -> bool {
        self == Self::One && host.cluster.is_none()
    }

    /// How many of them share this program's memory.
    pub fn local_count(self, host: Process<'_>) -> usize {
        match self {
            Self::Replicas(count) | Self::Partitions(count) if host.cluster.is_none() => count,
            _ => 1,
        }
    }

    /// Gives each process its arguments, and puts their results together.
    pub fn run(
        self,
        host: Process<'_>,
        arguments: &[TensorView<'_>],
        each: &Replica<'_>,
    ) -> Result<Vec<Tensor>, Diagnostic> {
        match self {
            Self::One if self.is_alone(host) => each(host, arguments),
            Self::One => run_partitions(1, host, arguments, each),
            Self::Replicas(count) => run_replicas(count, host, arguments, each),
            Self::Partitions(count) => run_partitions(count, host, arguments, each),
        }
    }
}

/// Tells the others that a process has ended, even if it panicked or never started.
struct Departure<'a>(&'a Mailboxes);

impl Drop for Departure<'_> {
    fn drop(&mut self) {
        self.0.finish();
    }
}

/// The results of each process, or else the earliest error, of which the others may be echoes.
fn run_grid(
    grid: Grid,
    host: Process<'_>,
    wanted: Wanted,
    job: &Job<'_>,
) -> Result<Vec<Vec<Tensor>>, Diagnostic> {
    if let Some(cluster) = host.cluster {
        return cluster.run(grid, host, job, wanted);
    }
    let (mailboxes, failure) = (&Mailboxes::new(grid.len()), &OnceLock::new());
    let seed = host.seeds.next();
    let results = thread::scope(|scope| {
        let start = |id| {
            let process = Process { id, grid, transport: Some(mailboxes), ..host };
            let departure = Departure(mailboxes);
            let place =
                format!("in replica {}, partition {}", process.replica(), process.partition());
            let thread = thread::Builder::new().spawn_scoped(scope, move || {
                let _departure = departure;
                let seeds = &Seeds::in_grid(seed, process);
                let results = job(Process { seeds, ..process });
                results.map_err(|error| failure.set(error.with_note(place))).ok()
            });
            let refuse =
                |error| Diagnostic::unlocated(format!("cannot start process {id}: {error}"));
            thread.map_err(|error| failure.set(refuse(error))).ok()
        };
        let threads: Vec<_> = (0..grid.len()).filter_map(start).collect();
        let joined = threads.into_iter().map(thread::ScopedJoinHandle::join);
        joined
            .filter_map(|ended| ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    failure.get().cloned().map_or(Ok(results), Err)
}

/// Runs `count` replicas. Each argument and result has a leading axis with an entry for each.
fn run_replicas(
    count: usize,
    host: Process<'_>,
    arguments: &[TensorView<'_>],
    replica: &Replica<'_>,
) -> Result<Vec<Tensor>, Diagnostic> {
    if let Some(odd) = arguments.iter().find(|argument| argument.shape().first() != Some(&count)) {
        return Err(Diagnostic::unlocated(format!(
            "a {} has no leading axis for {count} replicas",
            odd.ty()
        )));
    }
    let results =
        run_grid(Grid { replicas: count, partitions: 1 }, host, Wanted::OfAll, &|process| {
            let own = arguments.iter().map(|all| {
                let length = all.as_bytes().len() / count;
                let bytes = &all.as_bytes()[process.id * length..][..length];
                TensorView::from_bytes(all.element().clone(), &all.shape()[1..], bytes)
            });
            replica(process, &own.collect::<Result<Vec<_>, _>>()?)
        })?;
    let stack = |(position, first): (usize, &Tensor)| {
        let shape = [&[count], first.shape()].concat();
        let mut all = Tensor::zeros(first.element().clone(), &shape)?;
        for (replica, own) in results.iter().map(|own| own.get(position)).enumerate() {
            let own =
                own.ok_or_else(|| Diagnostic::unlocated("the replicas run different programs"))?;
            if own.ty() != first.ty() {
                return Err(Diagnostic::unlocated(format!(
                    "the replicas return both {} and {}",
                    first.ty(),
                    own.ty()
                )));
            }
            let bytes = own.as_bytes();
            all.as_bytes_mut()[replica * bytes.len()..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(all)
    };
    results.iter().take(1).flatten().enumerate().map(stack).collect()
}

/// Runs `count` partitions on the same arguments. Each gives the whole results.
fn run_partitions(
    count: usize,
    host: Process<'_>,
    arguments: &[TensorView<'_>],
    partition: &Replica<'_>,
) -> Result<Vec<Tensor>, Diagnostic> {
    let grid = Grid { replicas: 1, partitions: count };
    let results = run_grid(grid, host, Wanted::OfAny, &|process| partition(process, arguments))?;
    Ok(results.into_iter().next().unwrap_or_default())
}

/// An `interpreter.run_parallel`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Parallel {
    grid: Grid,
    /// The function that each process runs.
    functions: Vec<SubroutineId>,
    /// Where the arguments of each process start among the operands, and where the last ones end.
    starts: Vec<usize>,
    /// The functions whose results fill the infeed.
    infeed: Vec<SubroutineId>,
    /// Whether the caller's thread had better run the processes one after another.
    is_brief: bool,
}

/// Whether `function` soon ends, and never waits for another process.
fn is_brief(function: Op<'_>) -> bool {
    let mut elements = 0usize;
    function.walk().skip(1).all(|op| {
        let touched = tensor_types(op.operands().types().chain(op.results().types()));
        let counts = touched.iter().map(|ty| ty.element_count().unwrap_or(usize::MAX));
        elements = counts.fold(elements, usize::saturating_add);
        // A manual computation is yet to get its collectives.
        let may_last = op.is::<While>() || op.is::<CustomCall>() || op.is::<ManualComputation>();
        elements <= BRIEF_ELEMENTS && op.is_pure() && !may_last
    })
}

impl Parallel {
    pub fn of(op: RunParallel<'_>, table: &mut dyn CalleeTable) -> Result<Self> {
        let rows = op.programs();
        let grid = Grid { replicas: rows.len(), partitions: rows[0].len() };
        let (names, sources) = (rows.concat(), op.infeed().unwrap_or_default());
        let mut added = FxHashMap::default();
        for &name in names.iter().chain(&sources) {
            if !added.contains_key(name) {
                added.insert(name, table.add_function(name)?);
            }
        }
        let [functions, infeed] =
            [&names, &sources].map(|names| names.iter().map(|name| added[name]).collect());
        let symbols = table.source().symbols();
        let mut starts = vec![0];
        for name in names {
            let function =
                symbols.get(name).ok_or_else(|| format!("cannot find function `@{name}`"))?;
            let parameters = function.regions().flat_map(|body| body.arguments().types());
            starts.push(starts[starts.len() - 1] + tensor_types(parameters).len());
        }
        let is_brief = added.keys().all(|name| symbols.get(name).is_some_and(is_brief));
        Ok(Self { grid, functions, starts, infeed, is_brief })
    }

    /// The results that the processes send back, one after another.
    pub fn run(
        &self,
        host: Process<'_>,
        callees: &dyn Callees,
        operands: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>> {
        if host.simulation.is_some() {
            return Err("cannot run inside another".into());
        }
        let infeed = Feeds::new();
        let host = Process { simulation: Some(&infeed), ..host };
        for &source in &self.infeed {
            infeed.push_infeed(0, callees.call(source, host, &[])?);
        }
        if self.starts[self.grid.len()] != operands.len() {
            return Err("has other operands than its functions take".into());
        }
        let job = |process: Process<'_>| {
            let arguments = &operands[self.starts[process.id]..self.starts[process.id + 1]];
            callees.call(self.functions[process.id], process, arguments)
        };
        let results = if self.is_brief && host.cluster.is_none() {
            let process = |id| Process { id, grid: self.grid, transport: None, ..host };
            (0..self.grid.len()).map(|id| job(process(id))).collect()
        } else {
            run_grid(self.grid, host, Wanted::OfAll, &job)
        };
        Ok(results?.into_iter().flatten().collect())
    }
}

impl fmt::Display for Parallel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = Vec::from_iter(self.functions.iter().map(|function| function.0));
        write!(f, "subroutines {:?}", Vec::from_iter(numbers.chunks(self.grid.partitions.max(1))))
    }
}
