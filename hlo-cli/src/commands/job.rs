//! This process's part in a job that `mpirun` has started.

use anyhow::Result;
use hlo_backend::Caller;

/// Open MPI sets this for each rank.
const RANKS: &str = "OMPI_COMM_WORLD_SIZE";

#[cfg(feature = "mpi")]
pub(crate) struct Job(Option<hlo_backend::World>);

#[cfg(feature = "mpi")]
impl Job {
    pub(crate) fn join() -> Result<Self> {
        Ok(Self(std::env::var_os(RANKS).map(|_| hlo_backend::World::join()).transpose()?))
    }

    /// Whether this is the one process that prints and writes results.
    pub(super) fn reports(&self) -> bool {
        self.0.as_ref().is_none_or(|world| world.rank() == 0)
    }

    pub(super) fn spread<'a>(&'a self, caller: Caller<'a>) -> Caller<'a> {
        self.0.iter().fold(caller, Caller::with_world)
    }
}

#[cfg(not(feature = "mpi"))]
pub(crate) struct Job;

#[cfg(not(feature = "mpi"))]
impl Job {
    pub(crate) fn join() -> Result<Self> {
        anyhow::ensure!(
            std::env::var_os(RANKS).is_none_or(|ranks| ranks == "1"),
            "this build cannot run on several ranks: install it with `--features mpi`, \
             or unset {RANKS} to run independent copies"
        );
        Ok(Self)
    }

    pub(super) fn reports(&self) -> bool {
        true
    }

    pub(super) fn spread<'a>(&'a self, caller: Caller<'a>) -> Caller<'a> {
        caller
    }
}
