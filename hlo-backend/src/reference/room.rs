//! The memory left to the op that this thread is evaluating.
//!
//! Sizes that depend on elements are known only deep inside an op, where no scope is at hand.

use std::cell::Cell;

use hlo_ops::Limits;

use crate::host::{Result, check_memory};

thread_local! {
    static LIMITS_AND_HELD: Cell<(Limits, usize)> = Cell::default();
}

/// Notes how many bytes are in use as an op starts.
pub fn set(limits: Limits, held: usize) {
    LIMITS_AND_HELD.set((limits, held));
}

/// Fails unless `bytes` more fit.
pub fn check(bytes: usize) -> Result<()> {
    let (limits, held) = LIMITS_AND_HELD.get();
    Ok(check_memory(&limits, held.saturating_add(bytes))?)
}
