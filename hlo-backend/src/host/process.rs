use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use hlo_ops::ir::{Diagnostic, Location};

use super::outputs::type_list;
use super::random::Seeds;
use super::transport::{Message, Route, Transport};
use super::{CallState, Cancellation, Cluster, Feeds, Result, copies};
use crate::tensor::TensorView;

/// The processes that run together. They are numbered replica by replica.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grid {
    pub replicas: usize,
    pub partitions: usize,
}

impl Grid {
    pub fn len(self) -> usize {
        self.replicas * self.partitions
    }
}

/// One of the processes that run a program, with its ways to the outside.
#[derive(Clone, Copy)]
pub(crate) struct Process<'a> {
    pub(super) id: usize,
    pub(super) grid: Grid,
    /// `None` for a process without peers.
    pub(super) transport: Option<&'a dyn Transport>,
    /// Where the processes of a call run, if not on threads.
    pub(super) cluster: Option<&'a dyn Cluster>,
    pub(super) feeds: &'a Feeds,
    pub(super) cancellation: Option<&'a Cancellation>,
    /// `None` while weights are prepared, which no caller has asked for.
    pub(super) state: Option<&'a CallState<'a>>,
    pub(super) seeds: &'a Seeds,
    /// Under `interpreter.run_parallel`, the infeed that all share. There the other processes also
    /// stand in for the host.
    pub(super) simulation: Option<&'a Feeds>,
}

impl<'a> Process<'a> {
    /// The only process.
    pub fn alone(feeds: &'a Feeds) -> Self {
        Self {
            id: 0,
            grid: Grid { replicas: 1, partitions: 1 },
            transport: None,
            cluster: None,
            feeds,
            cancellation: None,
            state: None,
            seeds: Seeds::of_caller(),
            simulation: None,
        }
    }

    pub fn stopped_by(self, cancellation: Option<&'a Cancellation>) -> Self {
        Self { cancellation, ..self }
    }

    pub fn in_call(self, state: &'a CallState<'a>) -> Self {
        Self { state: Some(state), ..self }
    }

    pub fn within(self, cluster: Option<&'a dyn Cluster>) -> Self {
        Self { cluster, ..self }
    }

    /// Fails, at `location`, once the call has been cancelled.
    pub fn go_on(self, location: &Location) -> Result<(), Diagnostic> {
        let reason = self.cancellation.and_then(Cancellation::reason);
        reason.map_or(Ok(()), |reason| Err(Diagnostic::new(location.clone(), reason)))
    }

    /// The byte that is not zero once the call has been cancelled, for compiled loops to watch.
    pub fn stop_flag(self) -> &'a AtomicU8 {
        static NEVER: AtomicU8 = AtomicU8::new(0);
        self.cancellation.map_or(&NEVER, Cancellation::flag)
    }

    pub fn replica(self) -> usize {
        self.id / self.grid.partitions
    }

    pub fn partition(self) -> usize {
        self.id % self.grid.partitions
    }

    /// Gives `operands` to each of `peers`, and returns theirs in that order.
    ///
    /// Each peer must do the same, with an equal `purpose` and operands of the same types.
    pub(super) fn exchange(
        self,
        peers: &[usize],
        purpose: &str,
        operands: &[TensorView<'_>],
    ) -> Result<Vec<Arc<Message>>> {
        let types = Vec::from_iter(operands.iter().map(TensorView::ty));
        let purpose = format!("{purpose} of {}", type_list(&types));
        let own = Arc::new(Message { purpose, tensors: copies(operands)? });
        let Some(transport) = self.transport else { return Ok(vec![own; peers.len()]) };
        for &to in peers {
            transport.send(Route::Collective { from: self.id, to }, own.clone())?;
        }
        let receive =
            |&from: &usize| match transport.receive(Route::Collective { from, to: self.id }) {
                Some(theirs) if theirs.purpose == own.purpose => Ok(theirs),
                Some(theirs) => {
                    let (id, ours, theirs) = (self.id, &own.purpose, &theirs.purpose);
                    Err(format!(
                        "is mismatched: process {id} runs {ours}, but process {from} runs {theirs}"
                    )
                    .into())
                }
                None => Err(format!("waits for process {from}, which never joins it").into()),
            };
        peers.iter().map(receive).collect()
    }
}
