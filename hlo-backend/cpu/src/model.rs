//! Estimates how long work would take if each of a pool's threads had a core.
//!
//! The caller runs and times every task itself. A job then counts for as long as its busiest thread
//! would take, and all else for as long as it took. Memory bandwidth and the moving of data between
//! caches are left out, so the estimate is on the hopeful side.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::{Duration, Instant};

use super::pool::Task;

/// What it is taken to cost to call the workers and to wait for the last.
const JOB_NANOSECONDS: i64 = 2000;

thread_local! {
    /// While the model is on, the nanoseconds that more cores would have saved so far.
    static SAVED: Cell<Option<i64>> = const { Cell::new(None) };
}

/// Runs `work` with all the jobs that this thread starts modelled, and gives the estimated time.
pub fn modelled_time<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    struct Restore(Option<i64>);
    impl Drop for Restore {
        fn drop(&mut self) {
            SAVED.set(self.0);
        }
    }
    let _restore = Restore(SAVED.replace(Some(0)));
    let start = Instant::now();
    let outcome = work();
    (outcome, Duration::from_nanos((since(start) - saved()).max(0) as u64))
}

pub(super) fn is_on() -> bool {
    SAVED.get().is_some()
}

pub(super) fn run(threads: usize, tasks: usize, task: &Task<'_>) {
    let (start, saved_before, shares) = (Instant::now(), saved(), threads.min(tasks));
    let (mut loads, mut total) = (BinaryHeap::from(vec![Reverse(0); shares]), 0);
    for index in 0..tasks {
        let (task_start, saved_outside) = (Instant::now(), saved());
        task(index, index * shares / tasks);
        let time = since(task_start);
        total += time;
        // Stealing gives each task to about the first thread that is free.
        if let Some(mut least) = loads.peek_mut() {
            least.0 += time - (saved() - saved_outside);
        }
    }
    // The jobs inside the tasks have each counted on all the threads.
    let longest = loads.into_iter().fold(total / threads as i64, |most, load| most.max(load.0));
    SAVED.set(Some(saved_before + since(start) - longest - JOB_NANOSECONDS));
}

fn saved() -> i64 {
    SAVED.get().unwrap_or(0)
}

fn since(start: Instant) -> i64 {
    start.elapsed().as_nanos() as i64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ThreadPool;

    #[test]
    fn a_job_counts_for_its_longest_task_and_the_rest_in_full() {
        let (pool, pause) = (ThreadPool::on_cores(8, 1), Duration::from_millis(2));
        let start = Instant::now();
        let ((), modelled) = modelled_time(|| {
            std::thread::sleep(pause);
            pool.run(8, &|_, _| std::thread::sleep(pause));
        });
        assert!(2 * pause <= modelled && modelled + 6 * pause <= start.elapsed());
        assert!(!is_on());
    }
}
