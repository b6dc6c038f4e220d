//! A fork-join pool for jobs as short as a few microseconds.
//!
//! Workers spin briefly after a job, because the next kernel is usually moments away, and then
//! park. Each thread starts on its own contiguous share of the tasks, so successive kernels find
//! their rows in the same core's cache, and steals from the end of the others' shares when done.
//! Several jobs may be open at once, each in a slot of its own.

use std::any::Any;
use std::cell::UnsafeCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};
use std::{fmt, hint, mem};

use super::{Subnormals, model};

/// How long a waiting thread keeps its core before it starts offering it to other threads.
const SPIN: Duration = Duration::from_micros(50);
/// How long a worker stays awake without a job.
const STAY_AWAKE: Duration = Duration::from_millis(1);
/// How many sleepers a thread wakes as it enters a job. Each of those wakes as many more, so no
/// thread spends long in the system.
const WAKES: usize = 2;
/// A caller that finds this many jobs open runs its own alone.
const MAX_SLOTS: usize = 16;

// The state word: a job counter, whether workers may still join the job, and how many are in it.
const JOB: u64 = 1 << 32;
const OPEN: u64 = 1 << 31;
const JOINED: u64 = OPEN - 1;

pub(super) type Task<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// A fixed set of threads, of which each caller of [`run`](Self::run) is one.
pub struct ThreadPool {
    shared: Arc<Shared>,
    /// Started by the first job that is shared, which a small program never has.
    workers: OnceLock<Vec<JoinHandle<()>>>,
    threads: usize,
}

struct Shared {
    slots: Box<[Slot]>,
    /// Workers look at only this many slots, which is the most that have been taken at once.
    used_slots: AtomicUsize,
    /// The workers, of which the first has the number 1, and whether each is parked.
    workers: OnceLock<Box<[Thread]>>,
    asleep: Box<[AtomicBool]>,
    stop: AtomicBool,
}

struct Slot {
    notice: Notice,
    is_taken: AtomicBool,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// All that a worker reads to join a job, in one cache line.
#[repr(align(128))]
struct Notice {
    state: AtomicU64,
    shares: Box<[Share]>,
    /// How many of those the job has, and the number below which workers are invited.
    used_shares: AtomicUsize,
    invited: AtomicUsize,
    /// Written only while the job is closed and empty; read only by threads that joined it open.
    job: UnsafeCell<(&'static Task<'static>, Subnormals)>,
}

// SAFETY: `state` orders every access to `job`, as its comment says; the other fields are `Sync`.
unsafe impl Sync for Notice {}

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
    /// A pool of `threads` threads. The others do the work of any that the system refuses to start.
    pub fn new(threads: usize) -> Self {
        Self::on_cores(threads, threads)
    }

    /// A pool for work that is cut for `threads` threads, which starts no more than `cores`. The rest
    /// could only take turns with those, and hold up each job that they are in.
    pub(super) fn on_cores(threads: usize, cores: usize) -> Self {
        let started = threads.min(cores).max(1);
        let shared = Arc::new(Shared {
            slots: (0..started.min(MAX_SLOTS)).map(|_| Slot::new(started)).collect(),
            used_slots: AtomicUsize::new(1),
            workers: OnceLock::new(),
            asleep: (1..started).map(|_| AtomicBool::new(true)).collect(),
            stop: AtomicBool::new(false),
        });
        Self { shared, workers: OnceLock::new(), threads: threads.max(1) }
    }

    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Calls `task(index, worker)` once for each index below `tasks`, and waits for them all.
    ///
    /// `worker` is below [`threads`](Self::threads), and no two tasks of this call run at once with
    /// the same one. Tasks may call this too, and the caller may have to run every task itself. A
    /// panic in a task is resumed here once no task is running. Tasks treat subnormals as the caller
    /// does.
    pub fn run(&self, tasks: usize, task: &Task<'_>) {
        let alone = || (0..tasks).for_each(|index| task(index, 0));
        if self.threads == 1 || !(2..=u32::MAX as usize).contains(&tasks) {
            return alone();
        }
        if model::is_on() {
            return model::run(self.threads, tasks, task);
        }
        let workers = self.workers.get_or_init(|| self.shared.start_workers());
        let (shared, started) = (&*self.shared, workers.len() + 1);
        let take = |slot: &Slot| started > 1 && !slot.is_taken.swap(true, Acquire);
        let Some(number) = shared.slots.iter().position(take) else { return alone() };
        if number >= shared.used_slots.load(Relaxed) {
            shared.used_slots.fetch_max(number + 1, SeqCst);
        }
        let (slot, shares) = (&shared.slots[number], tasks.min(started));
        let bound = |share: u64| (tasks as u64 * share).div_ceil(shares as u64);
        for (number, share) in (0..).zip(&slot.notice.shares[..shares]) {
            share.0.store(bound(number) | bound(number + 1) << 32, Relaxed);
        }
        // The owners of the shares may be in another job.
        let others = &shared.slots[1..shared.used_slots.load(Relaxed)];
        let is_crowded = others.iter().any(|slot| slot.is_taken.load(Relaxed));
        let notice = &slot.notice;
        notice.used_shares.store(shares, Relaxed);
        notice.invited.store(if is_crowded { started } else { shares }, Relaxed);
        // SAFETY: we hold the slot and its last job is closed and empty, so nobody reads the cell.
        // The borrow is used only by threads in this job, which all leave before we return.
        unsafe {
            let task = mem::transmute::<&Task<'_>, &'static Task<'static>>(task);
            *notice.job.get() = (task, Subnormals::current());
        }
        notice.state.fetch_add(JOB | OPEN, SeqCst);
        shared.wake(if is_crowded { started } else { shares });

        slot.work(task, 0, shares);
        notice.state.fetch_and(!OPEN, AcqRel);
        wait_until(|| notice.state.load(Acquire) & JOINED == 0, thread::yield_now);

        let panic = slot.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        slot.is_taken.store(false, Release);
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
    }
}

impl Shared {
    fn start_workers(self: &Arc<Self>) -> Vec<JoinHandle<()>> {
        let spawn = |worker| {
            let shared = Arc::clone(self);
            thread::Builder::new().name(format!("hlo-{worker}")).spawn(move || shared.serve(worker))
        };
        let workers: Vec<_> =
            (1..=self.asleep.len()).map_while(|worker| spawn(worker).ok()).collect();
        self.workers.get_or_init(|| workers.iter().map(|it| it.thread().clone()).collect());
        workers
    }

    fn serve(&self, worker: usize) {
        let asleep = &self.asleep[worker - 1];
        let sleep = || {
            while asleep.load(SeqCst) && !self.stop.load(Acquire) {
                thread::park();
            }
        };
        // The first job may not need this worker.
        sleep();
        let mut last_jobs = [0; MAX_SLOTS];
        while !self.stop.load(Acquire) {
            let wanting = || {
                let mut slots = self.slots[..self.used_slots.load(SeqCst)].iter().zip(&last_jobs);
                slots.position(|(slot, &last_job)| slot.notice.wants(worker, last_job))
            };
            let rest = || {
                // A caller either sees this flag, or has opened its job before we look again.
                asleep.store(true, SeqCst);
                if wanting().is_some() { asleep.store(false, SeqCst) } else { sleep() }
            };
            wait_until(|| wanting().is_some() || self.stop.load(Acquire), rest);
            let Some(number) = wanting() else { continue };
            let slot @ Slot { notice, .. } = &self.slots[number];
            // An addition cannot fail, as an exchange would for all but one of many workers.
            let state = notice.state.fetch_add(1, Acquire);
            if state & OPEN != 0 {
                last_jobs[number] = state / JOB;
                let shares = notice.used_shares.load(Relaxed);
                if (state & JOINED) as usize + 2 < shares {
                    self.wake(notice.invited.load(Relaxed));
                }
                // SAFETY: we are counted in an open job, so `run` keeps the task alive and unchanged.
                let (task, subnormals) = unsafe { *notice.job.get() };
                subnormals.during(|| slot.work(task, worker, shares));
            }
            notice.state.fetch_sub(1, Release);
        }
    }

    /// Wakes a few of the workers whose numbers are below `invited`.
    fn wake(&self, invited: usize) {
        let workers =
            self.asleep[..invited - 1].iter().zip(self.workers.get().into_iter().flatten());
        let sleepers = workers.filter(|it| it.0.load(SeqCst) && it.0.swap(false, SeqCst));
        sleepers.take(WAKES).for_each(|(_, thread)| thread.unpark());
    }
}

impl Notice {
    fn wants(&self, worker: usize, last_job: u64) -> bool {
        let state = self.state.load(SeqCst);
        state & OPEN != 0
            && state / JOB != last_job
            && worker < self.invited.load(Relaxed)
            && (state & JOINED) as usize + 1 < self.used_shares.load(Relaxed)
    }
}

impl Slot {
    fn new(threads: usize) -> Self {
        let notice = Notice {
            state: AtomicU64::new(0),
            shares: (0..threads).map(|_| Share::default()).collect(),
            used_shares: AtomicUsize::new(0),
            invited: AtomicUsize::new(0),
            job: UnsafeCell::new((&|_, _| {}, Subnormals::Keep)),
        };
        Self { notice, is_taken: AtomicBool::new(false), panic: Mutex::new(None) }
    }

    fn work(&self, task: &Task<'_>, worker: usize, shares: usize) {
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            for owner in (worker..shares).chain(0..worker.min(shares)) {
                while let Some(index) = self.notice.shares[owner].claim(owner == worker) {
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
fn wait_until(ready: impl Fn() -> bool, rest: impl Fn()) {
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
        let workers = self.workers.take().unwrap_or_default();
        workers.iter().for_each(|worker| worker.thread().unpark());
        // Windows drops thread-local values under a lock that a thread needs in order to end.
        if cfg!(windows) {
            return;
        }
        for worker in workers {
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

    /// A barrier would hang unless all those tasks ran at once.
    #[test]
    fn sleepers_wake_each_other() {
        let pool = ThreadPool::new(9);
        for _ in 0..2 {
            let all_running = Barrier::new(9);
            pool.run(9, &|_, _| _ = all_running.wait());
            thread::sleep(STAY_AWAKE * 20);
        }
    }

    #[test]
    fn a_second_caller_gets_the_idle_workers() {
        let (pool, all_running) = (ThreadPool::new(3), Barrier::new(4));
        let first_running = Barrier::new(3);
        thread::scope(|scope| {
            scope.spawn(|| pool.run(2, &|_, _| _ = (first_running.wait(), all_running.wait())));
            first_running.wait();
            pool.run(2, &|_, _| _ = all_running.wait());
        });
    }

    #[test]
    fn a_thread_that_keeps_a_pool_can_end() {
        thread_local!(static POOL: ThreadPool = ThreadPool::new(2));
        thread::spawn(|| POOL.with(|pool| assert_each_task_runs_once(pool, 4))).join().unwrap();
    }

    #[test]
    fn no_more_threads_start_than_there_are_cores() {
        let pool = ThreadPool::on_cores(16, 2);
        assert!(pool.workers.get().is_none());
        assert_each_task_runs_once(&pool, 40);
        assert_eq!((pool.threads(), pool.workers.get().map(Vec::len)), (16, Some(1)));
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
