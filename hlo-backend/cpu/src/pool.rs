//! A fork-join pool for jobs as short as a few microseconds.
//!
//! Workers spin briefly after a job, because the next kernel is usually moments away, and then
//! park. Each thread starts on its own contiguous share of the tasks, so successive kernels find
//! their rows in the same core's cache, and steals from the end of the others' shares when done.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, hint, mem};

use super::Subnormals;

/// How long a waiting thread keeps its core before it starts offering it to other threads.
const SPIN: Duration = Duration::from_micros(50);
/// How long a worker stays awake without a job.
const STAY_AWAKE: Duration = Duration::from_millis(1);

// The state word: a job counter, whether workers may still join the job, and how many are in it.
const JOB: u64 = 1 << 32;
const OPEN: u64 = 1 << 31;
const JOINED: u64 = OPEN - 1;

type Task<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// A fixed set of threads, of which the caller of [`run`](Self::run) is one.
pub struct ThreadPool {
    shared: Arc<Shared>,
    workers: Vec<JoinHandle<()>>,
    busy: AtomicBool,
}

struct Shared {
    state: AtomicU64,
    /// Written only while the job is closed and empty; read only by threads that joined it.
    job: UnsafeCell<(&'static Task<'static>, Subnormals)>,
    shares: Box<[Share]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
    stop: AtomicBool,
}

// SAFETY: `state` orders every access to `job`, as its comment says; the other fields are `Sync`.
unsafe impl Sync for Shared {}

/// The unclaimed tasks of one thread: `start` in the low half, `end` in the high half.
#[derive(Default)]
#[repr(align(128))]
struct Share(AtomicU64);

impl Share {
    fn claim(&self, from_start: bool) -> Option<usize> {
        let unpack = |word: u64| (word & u64::from(u32::MAX), word >> 32);
        let claimed = self.0.fetch_update(Relaxed, Relaxed, |word| {
            let (start, end) = unpack(word);
            (start < end).then(|| if from_start { word + 1 } else { word - (1 << 32) })
        });
        let (start, end) = unpack(claimed.ok()?);
        Some(if from_start { start } else { end - 1 } as usize)
    }
}

impl ThreadPool {
    /// A pool of `threads` threads, or fewer if the system refuses to start that many.
    pub fn new(threads: usize) -> Self {
        let shared = Arc::new(Shared {
            state: AtomicU64::new(0),
            job: UnsafeCell::new((&|_, _| {}, Subnormals::Keep)),
            shares: (0..threads.max(1)).map(|_| Share::default()).collect(),
            panic: Mutex::new(None),
            stop: AtomicBool::new(false),
        });
        let spawn = |worker| {
            let shared = Arc::clone(&shared);
            thread::Builder::new().name(format!("hlo-{worker}")).spawn(move || shared.serve(worker))
        };
        let workers = (1..threads).map_while(|worker| spawn(worker).ok()).collect();
        Self { shared, workers, busy: AtomicBool::new(false) }
    }

    pub fn threads(&self) -> usize {
        self.workers.len() + 1
    }

    /// Calls `task(index, worker)` once for each index below `tasks`, and waits for them all.
    ///
    /// `worker` is below [`threads`](Self::threads), and no two tasks of this call run at once with
    /// the same one. If the pool is busy, the caller runs every task itself. A panic in a task is
    /// resumed here once no task is running. Tasks treat subnormals as the caller does.
    pub fn run(&self, tasks: usize, task: &Task<'_>) {
        let worth_sharing = !self.workers.is_empty() && (2..=u32::MAX as usize).contains(&tasks);
        if !worth_sharing || self.busy.swap(true, Acquire) {
            return (0..tasks).for_each(|index| task(index, 0));
        }
        let shared = &*self.shared;
        let bound = |thread: u64| (tasks as u64 * thread).div_ceil(self.threads() as u64);
        for (thread, share) in (0..).zip(&shared.shares[..self.threads()]) {
            share.0.store(bound(thread) | bound(thread + 1) << 32, Relaxed);
        }
        // SAFETY: we hold `busy` and the last job is closed and empty, so nobody reads the cell.
        // The borrow is used only by threads in this job, which all leave before we return.
        unsafe {
            let task = mem::transmute::<&Task<'_>, &'static Task<'static>>(task);
            *shared.job.get() = (task, Subnormals::current());
        }
        shared.state.fetch_add(JOB | OPEN, SeqCst);
        // Unparking a thread that is awake costs one atomic swap.
        self.workers.iter().take(tasks - 1).for_each(|worker| worker.thread().unpark());

        shared.work(task, 0);
        shared.state.fetch_and(!OPEN, AcqRel);
        wait_until(|| shared.state.load(Acquire) & JOINED == 0, thread::yield_now);

        let panic = shared.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        self.busy.store(false, Release);
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
    }
}

impl Shared {
    fn serve(&self, worker: usize) {
        // Spinning before there has been a job would only slow the thread that is still compiling.
        thread::park();
        let mut last_job = 0;
        let is_new = |state: u64, last_job: u64| state & OPEN != 0 && state / JOB != last_job;
        while !self.stop.load(Acquire) {
            let called = || is_new(self.state.load(Acquire), last_job) || self.stop.load(Acquire);
            wait_until(called, thread::park);
            let join = |state| is_new(state, last_job).then_some(state + 1);
            if let Ok(state) = self.state.fetch_update(Acquire, Relaxed, join) {
                last_job = state / JOB;
                // SAFETY: we are counted in an open job, so `run` keeps the task alive and unchanged.
                let (task, subnormals) = unsafe { *self.job.get() };
                subnormals.during(|| self.work(task, worker));
                self.state.fetch_sub(1, Release);
            }
        }
    }

    fn work(&self, task: &Task<'_>, worker: usize) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            for owner in (worker..self.shares.len()).chain(0..worker) {
                while let Some(index) = self.shares[owner].claim(owner == worker) {
                    task(index, worker);
                }
            }
        }));
        if let Err(payload) = outcome {
            self.panic.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(payload);
        }
    }
}

/// Spins, then yields, then calls `rest` between looks, until `ready`.
fn wait_until(ready: impl Fn() -> bool, rest: fn()) {
    let mut since = None;
    loop {
        for _ in 0..32 {
            if ready() {
                return;
            }
            hint::spin_loop();
        }
        let waited = since.get_or_insert_with(Instant::now).elapsed();
        if waited > STAY_AWAKE {
            rest();
            since = None;
        } else if waited > SPIN {
            thread::yield_now();
        }
    }
}

impl Drop for ThreadPool {
    fn drop(&mut self) {
        self.shared.stop.store(true, Release);
        self.workers.iter().for_each(|worker| worker.thread().unpark());
        for worker in self.workers.drain(..) {
            // Workers catch the panics of tasks, so there is no error to pass on.
            let _ = worker.join();
        }
    }
}

impl fmt::Debug for ThreadPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadPool").field("threads", &self.threads()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;

    use super::*;

    fn assert_each_task_runs_once(pool: &ThreadPool, tasks: usize) {
        let runs: Vec<_> = (0..tasks).map(|_| AtomicUsize::new(0)).collect();
        let workers: Vec<_> = (0..pool.threads()).map(|_| Mutex::new(())).collect();
        pool.run(tasks, &|task, worker| {
            let _only_user = workers[worker].try_lock().unwrap();
            runs[task].fetch_add(1, Relaxed);
        });
        assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
    }

    #[test]
    fn each_task_runs_once() {
        for threads in [0, 1, 2, 5] {
            let pool = ThreadPool::new(threads);
            (0..50).for_each(|tasks| assert_each_task_runs_once(&pool, tasks));
        }
    }

    #[test]
    fn callers_share_a_pool_and_tasks_may_nest() {
        let pool = ThreadPool::new(3);
        thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| pool.run(20, &|_, _| assert_each_task_runs_once(&pool, 9)));
            }
        });
    }

    #[test]
    fn a_panic_on_any_thread_reaches_the_caller_and_leaves_the_pool_usable() {
        let pool = ThreadPool::new(2);
        for culprit in 0..2 {
            // Long enough for the worker to park, so that waking it is tested too.
            thread::sleep(STAY_AWAKE * 5);
            let both_running = Barrier::new(2);
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
                pool.run(2, &|_, worker| {
                    both_running.wait();
                    assert_ne!(worker, culprit);
                })
            }));
            assert!(outcome.is_err());
            assert_each_task_runs_once(&pool, 10);
        }
    }
}
