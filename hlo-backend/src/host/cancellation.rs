//! Stopping a call from outside.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

const RUNNING: u8 = 0;
const CANCELLED: u8 = 1;
const OVERDUE: u8 = 2;

/// Stops the calls that are [given it](crate::Executable::with_cancellation), on request or at a
/// deadline. Clones share their state, and once it is cancelled it stays so.
///
/// A call looks at it after each kernel and on each trip of a `while` loop.
///
/// ```
/// use std::time::Duration;
/// use hlo_backend::{Cancellation, Executable, Options};
///
/// let text = "func.func @main(%i: tensor<i32>) -> tensor<i32> {
///     %last = stablehlo.while(%j = %i) : tensor<i32> cond {
///         %always = stablehlo.compare GE, %j, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
///         stablehlo.return %always : tensor<i1>
///     } do {
///         %same = stablehlo.abs %j : tensor<i32>
///         stablehlo.return %same : tensor<i32>
///     }
///     return %last : tensor<i32>
/// }";
/// let endless = Executable::compile(&hlo_ops::text::parse("spin.mlir", text)?, &Options::new())?;
/// let limit = Cancellation::with_timeout(Duration::from_millis(10))?;
/// let start = hlo_backend::TensorView::new(&[], &[1])?;
/// assert!(endless.with_cancellation(&limit).call(&[start]).unwrap_err().is_cancelled());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation {
    state: Arc<AtomicU8>,
    _deadline: Option<Arc<Deadline>>,
}

impl Cancellation {
    /// One that waits for [`cancel`](Self::cancel).
    pub fn new() -> Self {
        Self::default()
    }

    /// One that also cancels itself after `timeout`.
    ///
    /// # Errors
    /// As [`with_deadline`](Self::with_deadline).
    pub fn with_timeout(timeout: Duration) -> io::Result<Self> {
        Instant::now().checked_add(timeout).map_or_else(|| Ok(Self::new()), Self::with_deadline)
    }

    /// One that also cancels itself at `deadline`.
    ///
    /// # Errors
    /// If the one thread that waits for all deadlines is not running and cannot be started.
    pub fn with_deadline(deadline: Instant) -> io::Result<Self> {
        if deadline <= Instant::now() {
            return Ok(Self { state: Arc::new(OVERDUE.into()), _deadline: None });
        }
        let state = Arc::default();
        Ok(Self { _deadline: Some(Arc::new(Deadline::set(deadline, &state)?)), state })
    }

    /// Stops the calls that are running, and refuses later ones.
    pub fn cancel(&self) {
        stop(&self.state, CANCELLED);
    }

    /// Whether it has been cancelled or its deadline has passed.
    pub fn is_cancelled(&self) -> bool {
        self.state.load(Relaxed) != RUNNING
    }

    /// The byte that is not zero once calls must stop.
    pub(super) fn flag(&self) -> &AtomicU8 {
        &self.state
    }

    /// Why calls must stop, if they must.
    pub(super) fn reason(&self) -> Option<&'static str> {
        match self.state.load(Relaxed) {
            RUNNING => None,
            OVERDUE => Some("the call ran out of time"),
            _ => Some("the call was cancelled"),
        }
    }
}

/// The first reason stands.
fn stop(state: &AtomicU8, reason: u8) {
    let _ = state.compare_exchange(RUNNING, reason, Relaxed, Relaxed);
}

/// An entry of the timer, which is withdrawn when this is dropped. The number tells apart those
/// that have the same time.
#[derive(Debug)]
struct Deadline(Instant, u64);

impl Deadline {
    fn set(time: Instant, state: &Arc<AtomicU8>) -> io::Result<Self> {
        let mut timer = Timer::lock();
        if !timer.is_running {
            thread::Builder::new().name("hlo-deadlines".into()).spawn(Timer::run)?;
            timer.is_running = true;
        }
        timer.count += 1;
        let key = (time, timer.count);
        timer.pending.insert(key, state.clone());
        if timer.pending.keys().next() == Some(&key) {
            EARLIEST_CHANGED.notify_one();
        }
        Ok(Self(key.0, key.1))
    }
}

impl Drop for Deadline {
    fn drop(&mut self) {
        let mut timer = Timer::lock();
        if timer.pending.remove(&(self.0, self.1)).is_some() && timer.pending.is_empty() {
            EARLIEST_CHANGED.notify_one();
        }
    }
}

/// The deadlines of the whole process, for which one thread waits.
struct Timer {
    pending: BTreeMap<(Instant, u64), Arc<AtomicU8>>,
    count: u64,
    is_running: bool,
}

static EARLIEST_CHANGED: Condvar = Condvar::new();

impl Timer {
    fn lock() -> MutexGuard<'static, Self> {
        static TIMER: Mutex<Timer> =
            Mutex::new(Timer { pending: BTreeMap::new(), count: 0, is_running: false });
        TIMER.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run() {
        /// The thread outlasts the last deadline by this, so that calls in a row share it.
        const IDLE: Duration = Duration::from_secs(1);
        let mut timer = Self::lock();
        loop {
            let now = Instant::now();
            while let Some(due) = timer.pending.first_entry().filter(|it| it.key().0 <= now) {
                stop(&due.remove(), OVERDUE);
            }
            let next = timer.pending.keys().next().map(|&(time, _)| time - now);
            let woken = EARLIEST_CHANGED.wait_timeout(timer, next.unwrap_or(IDLE));
            let wait;
            (timer, wait) = woken.unwrap_or_else(PoisonError::into_inner);
            if next.is_none() && wait.timed_out() && timer.pending.is_empty() {
                timer.is_running = false;
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deadlines_share_a_thread_and_pass_each_in_its_time() {
        let after = |time| Cancellation::with_timeout(time).unwrap();
        let distant = Vec::from_iter((0..1000).map(|_| after(Duration::from_secs(100_000))));
        if let Ok(threads) = std::fs::read_dir("/proc/self/task") {
            assert!(threads.count() < distant.len());
        }
        let (near, never) = (after(Duration::from_millis(1)).clone(), after(Duration::MAX));
        while !near.is_cancelled() {
            thread::yield_now();
        }
        assert_eq!(near.reason(), Some("the call ran out of time"));
        assert!(!distant.iter().chain([&never]).any(Cancellation::is_cancelled));

        let state = Arc::downgrade(&distant[0].state);
        drop(distant);
        assert!(state.upgrade().is_none(), "the timer keeps a deadline that was dropped");
    }
}
