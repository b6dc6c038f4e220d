//! How much memory the system lets this process have.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use procfs_core::process::{LimitValue, Limits, MountInfo, MountInfos};
use procfs_core::{FromRead, Meminfo, ProcessCGroup, ProcessCGroups};

/// Linux and macOS grant more than they have, and then kill the process that uses it. Windows refuses.
pub(super) static MEMORY: LazyLock<u64> = LazyLock::new(|| {
    #[cfg(target_os = "macos")]
    if let Some(bytes) = physical_memory() {
        // Its swap space has no fixed size, and is taken to be as much again.
        return bytes.saturating_mul(2);
    }
    memory(Path::new("/proc"))
});

#[cfg(target_os = "macos")]
fn physical_memory() -> Option<u64> {
    use sysctl::{Ctl, Sysctl};
    Ctl::new("hw.memsize").ok()?.value_string().ok()?.parse().ok()
}

/// The least of the bounds that the files under `proc` tell of.
pub(super) fn memory(proc: &Path) -> u64 {
    let machine = Meminfo::from_file(proc.join("meminfo")).ok();
    let machine = machine.map(|info| info.mem_total.saturating_add(info.swap_total));
    [machine, control_groups(proc), ulimit(proc)].into_iter().flatten().min().unwrap_or(u64::MAX)
}

/// What `ulimit -v` and `ulimit -d` allow.
fn ulimit(proc: &Path) -> Option<u64> {
    let limits = Limits::from_file(proc.join("self/limits")).ok()?;
    let bounds = [limits.max_address_space, limits.max_data_size].map(|it| match it.soft_limit {
        LimitValue::Value(bytes) => bytes,
        LimitValue::Unlimited => u64::MAX,
    });
    bounds.into_iter().min()
}

fn control_groups(proc: &Path) -> Option<u64> {
    let groups = ProcessCGroups::from_file(proc.join("self/cgroup")).ok()?.0;
    let mounts = MountInfos::from_file(proc.join("self/mountinfo")).ok()?.0;
    let pairs = groups.iter().flat_map(|group| mounts.iter().map(move |mount| (group, mount)));
    pairs.filter_map(|(group, mount)| control_group(group, mount)).min()
}

/// The least limit of `group` and the groups around it, if `mount` shows their memory controller.
fn control_group(group: &ProcessCGroup, mount: &MountInfo) -> Option<u64> {
    let file = match &*mount.fs_type {
        "cgroup2" if group.hierarchy == 0 => "memory.max",
        "cgroup" if group.controllers.iter().any(|it| it == "memory") => "memory.limit_in_bytes",
        _ => return None,
    };
    // A container may be shown only its own part of the hierarchy.
    let own = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
    let read = |path: &Path| fs::read_to_string(mount.mount_point.join(path).join(file)).ok();
    own.ancestors().filter_map(|path| read(path)?.trim().parse().ok()).min()
}
