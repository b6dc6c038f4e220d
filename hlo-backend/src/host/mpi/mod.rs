//! Running the processes of a call on the ranks of an MPI job.

#[allow(unsafe_code)]
mod library;
mod packet;
mod session;

use std::fmt;
use std::sync::{Mutex, PoisonError};

use hlo_ops::ir::Diagnostic;

use self::library::Mpi;
use self::packet::Packet;
use self::session::{Link, Session};
use super::Process;
use super::parallel::{Cluster, Job, Wanted};
use super::process::Grid;
use super::random::Seeds;
use crate::error::Error;
use crate::tensor::Tensor;

/// This process's place among the ranks that Open MPI's `mpirun` has started.
///
/// Calls that are [given it](crate::Executable::with_world) run one replica or partition on each
/// rank instead of each on a thread. Dropping it waits for the other ranks to drop theirs.
///
/// ```no_run
/// use hlo_backend::{Executable, Options, World};
///
/// let world = World::join()?;
/// let module = hlo_ops::text::parse("train.mlir", &std::fs::read_to_string("train.mlir")?)?;
/// let train = Executable::compile(&module, &Options::new().replicas(world.size()))?;
/// let results = train.with_world(&world).call(&[])?;
/// if world.rank() == 0 {
///     println!("{}", results[0]);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World {
    rank: usize,
    size: usize,
    link: Mutex<Link>,
    /// These advance in step on all ranks, whatever else each of them calls.
    seeds: Seeds,
}

impl World {
    /// Loads Open MPI and starts it.
    ///
    /// # Errors
    /// If the library cannot be loaded or started, or this process has started it before.
    pub fn join() -> Result<Self, Error> {
        let mpi = Mpi::start().map_err(Diagnostic::unlocated)?;
        let (rank, size) = (mpi.rank, mpi.size);
        let link = Mutex::new(Link { mpi, has_left: vec![false; size] });
        Ok(Self { rank, size, link, seeds: Seeds::new(0) })
    }

    /// This process's number, which is that of its replica or partition.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.size
    }
}

impl Cluster for World {
    fn run(
        &self,
        grid: Grid,
        host: Process<'_>,
        job: &Job<'_>,
        wanted: Wanted,
    ) -> Result<Vec<Vec<Tensor>>, Diagnostic> {
        if grid.len() != self.size {
            let (size, count) = (self.size, grid.len());
            return Err(Diagnostic::unlocated(format!(
                "the job needs a rank for each replica or partition: it has {size} for {count}"
            )));
        }
        let mut link = self.link.lock().unwrap_or_else(PoisonError::into_inner);
        let session = Session::new(&mut link, host.cancellation);
        let process =
            Process { id: self.rank, grid, transport: Some(&session), cluster: None, ..host };
        let seeds = &Seeds::in_grid(self.seeds.next(), process);
        let own = match job(Process { seeds, ..process }) {
            Ok(own) => own,
            Err(error) => {
                // After another rank's failure, this one's is only an echo.
                let error = session.failure().map_or(error, Diagnostic::unlocated);
                let _ = session.end(&Packet::Failed(error.message().to_owned()));
                return Err(error.with_note(format!("in rank {}", self.rank)));
            }
        };
        let shared = if wanted == Wanted::OfAll { &own[..] } else { &[] };
        let mut all = session.end(&Packet::Finished(shared)).map_err(Diagnostic::unlocated)?;
        if wanted == Wanted::OfAny {
            return Ok(vec![own]);
        }
        all[self.rank] = own;
        Ok(all)
    }
}

impl Drop for World {
    /// A rank that leaves early, as after an error, fails the calls that the others are in.
    fn drop(&mut self) {
        self.link.get_mut().unwrap_or_else(PoisonError::into_inner).leave();
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("rank", &self.rank).field("size", &self.size).finish()
    }
}
