//! What passes between a caller and the user's kernels, on whichever thread they run.

use std::any::Any;
use std::fmt;
use std::sync::OnceLock;

use hlo_cpu::Subnormals;

use super::{KernelError, Process, Result};

/// Lasts for one call.
pub(crate) struct CallState<'a> {
    data: Option<&'a (dyn Any + Send + Sync)>,
    /// What the calling thread does with them.
    subnormals: Subnormals,
    failure: OnceLock<KernelError>,
}

impl<'a> CallState<'a> {
    pub fn new(data: Option<&'a (dyn Any + Send + Sync)>) -> Self {
        Self { data, subnormals: Subnormals::current(), failure: OnceLock::new() }
    }

    /// The first error that a kernel has returned.
    pub fn into_failure(self) -> Option<KernelError> {
        self.failure.into_inner()
    }
}

/// The call in which a kernel of [`custom_call_fallback`](crate::Options::custom_call_fallback)
/// runs, and its place among that call's replicas and partitions.
#[derive(Clone, Copy)]
pub struct KernelContext<'a>(Process<'a>);

impl<'a> KernelContext<'a> {
    /// What the caller has [given](crate::Caller::with_data), if that is a `T`.
    pub fn data<T: Any>(&self) -> Option<&'a T> {
        self.0.state?.data?.downcast_ref()
    }

    /// The number of this replica, and how many there are.
    pub fn replica(&self) -> (usize, usize) {
        (self.0.replica(), self.0.grid.replicas)
    }

    /// The number of this partition, and how many there are.
    pub fn partition(&self) -> (usize, usize) {
        (self.0.partition(), self.0.grid.partitions)
    }

    /// Runs the user's code, which treats subnormals as the caller does, and keeps its error.
    pub(super) fn enter(
        process: Process<'a>,
        kernel: impl FnOnce(Self) -> Result<(), KernelError>,
    ) -> Result<()> {
        let subnormals = process.state.map_or(Subnormals::Keep, |state| state.subnormals);
        subnormals.during(|| kernel(Self(process))).map_err(|error| {
            let fault = format!("failed: {error}").into();
            if let Some(state) = process.state {
                state.failure.get_or_init(|| error);
            }
            fault
        })
    }
}

impl fmt::Debug for KernelContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KernelContext")
            .field("replica", &self.replica())
            .field("partition", &self.partition())
            .finish_non_exhaustive()
    }
}
