//! Stopping a call from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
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
    /// Dropping the last of these ends the thread that waits for the deadline.
    _timer: Option<mpsc::Sender<()>>,
}

impl Cancellation {
    /// One that waits for [`cancel`](Self::cancel).
    pub fn new() -> Self {
        Self::default()
    }

    /// One that also cancels itself after `timeout`.
    ///
    /// # Errors
    /// If no thread can be started to wait.
    pub fn with_timeout(timeout: Duration) -> io::Result<Self> {
        if timeout.is_zero() {
            return Ok(Self { state: Arc::new(OVERDUE.into()), _timer: None });
        }
        let (state, (timer, dropped)) = (Arc::<AtomicU8>::default(), mpsc::channel());
        let shared = state.clone();
        thread::Builder::new().name("hlo-deadline".into()).spawn(move || {
            if dropped.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                stop(&shared, OVERDUE);
            }
        })?;
        Ok(Self { state, _timer: Some(timer) })
    }

    /// One that also cancels itself at `deadline`.
    ///
    /// # Errors
    /// If no thread can be started to wait.
    pub fn with_deadline(deadline: Instant) -> io::Result<Self> {
        Self::with_timeout(deadline.saturating_duration_since(Instant::now()))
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
