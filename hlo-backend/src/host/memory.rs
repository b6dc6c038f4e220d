//! How much memory a call may hold.

use std::fs;
use std::sync::LazyLock;

use hlo_ops::Limits;

/// Linux grants more than it has, and then kills the process that uses it. Other systems refuse.
static MACHINE: LazyLock<u64> = LazyLock::new(|| {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let kibibytes = |line: &str| line.split_whitespace().nth(1)?.parse::<u64>().ok();
    let info = read("/proc/meminfo");
    let totals =
        info.lines().filter(|line| line.starts_with("MemTotal:") || line.starts_with("SwapTotal:"));
    let machine = totals
        .filter_map(kibibytes)
        .reduce(u64::saturating_add)
        .map(|total| total.saturating_mul(1024));
    let container = read("/sys/fs/cgroup/memory.max").trim().parse().ok();
    machine.into_iter().chain(container).min().unwrap_or(u64::MAX)
});

/// Less than any machine has, so that small programs never ask.
const SURELY_AVAILABLE: u64 = 1 << 26;

/// The error continues a sentence about what needs `bytes`.
pub(crate) fn check_memory(limits: &Limits, bytes: usize) -> Result<(), String> {
    let limit = match limits.memory {
        None if bytes as u64 <= SURELY_AVAILABLE => return Ok(()),
        limit => limit.unwrap_or_else(|| *MACHINE),
    };
    if bytes as u64 <= limit {
        return Ok(());
    }
    Err(format!("needs {bytes} bytes, and may have {limit} (the limit `memory`)"))
}
