//! How much memory the machine has.

use std::fs;
use std::sync::LazyLock;

/// Linux grants more than it has, and then kills the process that uses it. Other systems refuse.
pub(super) static MEMORY: LazyLock<u64> = LazyLock::new(|| {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let kibibytes = |line: &str| line.split_whitespace().nth(1)?.parse::<u64>().ok();
    let info = read("/proc/meminfo");
    let totals =
        info.lines().filter(|line| line.starts_with("MemTotal:") || line.starts_with("SwapTotal:"));
    let machine = totals
        .filter_map(kibibytes)
        .reduce(u64::saturating_add)
        .map(|total| total.saturating_mul(1024));
    let container = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .map(|path| read(path).trim().parse().ok());
    container.into_iter().chain([machine]).flatten().min().unwrap_or(u64::MAX)
});
