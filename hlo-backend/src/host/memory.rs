//! How much memory a call may hold.

use hlo_ops::Limits;

use crate::error::MEMORY_LIMIT;

/// Less than any machine has, so that small programs never ask.
const SURELY_AVAILABLE: u64 = 1 << 26;

/// The error continues a sentence about what needs `bytes`.
pub(crate) fn check_memory(limits: &Limits, bytes: usize) -> Result<(), String> {
    let is_small = limits.memory.is_none() && bytes as u64 <= SURELY_AVAILABLE;
    if is_small || bytes as u64 <= limits.memory_bytes() {
        return Ok(());
    }
    let limit = limits.memory_bytes();
    Err(format!("needs {bytes} bytes, and may have {limit} {MEMORY_LIMIT}"))
}
