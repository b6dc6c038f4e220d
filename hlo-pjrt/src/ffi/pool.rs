//! Runs the tasks that handlers schedule.
//!
//! The backend's pool cannot: its caller waits for a whole job, and these tasks outlive the call
//! that schedules them. Workers start when they are needed, and end when they are not.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// A worker outlasts its last task by this, so that calls in a row share it.
const IDLE: Duration = Duration::from_secs(1);

type Task = Box<dyn FnOnce() + Send>;

struct Pool {
    /// A forked child has none of its parent's workers.
    process: u32,
    tasks: VecDeque<Task>,
    workers: usize,
    idle: usize,
}

static SCHEDULED: Condvar = Condvar::new();

impl Pool {
    const NONE: Self = Self { process: 0, tasks: VecDeque::new(), workers: 0, idle: 0 };

    fn lock() -> MutexGuard<'static, Self> {
        static POOL: Mutex<Pool> = Mutex::new(Pool::NONE);
        POOL.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `task` on one of at most `threads` workers, or at once if none can be started.
pub(super) fn schedule(threads: usize, task: Task) {
    let (mut pool, process) = (Pool::lock(), std::process::id());
    if pool.process != process {
        *pool = Pool { process, ..Pool::NONE };
    }
    if pool.idle <= pool.tasks.len() && pool.workers < threads {
        let worker = thread::Builder::new().name("hlo-ffi".into()).spawn(work);
        pool.workers += usize::from(worker.is_ok());
    }
    if pool.workers == 0 {
        drop(pool);
        return task();
    }
    pool.tasks.push_back(task);
    SCHEDULED.notify_one();
}

fn work() {
    let mut pool = Pool::lock();
    loop {
        pool.idle += 1;
        let woken = SCHEDULED.wait_timeout_while(pool, IDLE, |pool| pool.tasks.is_empty());
        pool = woken.unwrap_or_else(PoisonError::into_inner).0;
        pool.idle -= 1;
        let Some(task) = pool.tasks.pop_front() else { break };
        drop(pool);
        task();
        pool = Pool::lock();
    }
    pool.workers -= 1;
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier, mpsc};

    use super::*;

    #[test]
    fn tasks_run_side_by_side_and_may_schedule_more() {
        let (all_running, (sender, receiver)) = (Arc::new(Barrier::new(3)), mpsc::channel());
        for number in 0..3 {
            let (all_running, sender) = (all_running.clone(), sender.clone());
            let task = move || {
                all_running.wait();
                schedule(3, Box::new(move || sender.send(number).unwrap()));
            };
            schedule(3, Box::new(task));
        }
        assert_eq!(receiver.iter().take(3).sum::<i32>(), 3);
    }
}
