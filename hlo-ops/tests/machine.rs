//! The memory that the system allows, read from stand-ins for `/proc` and the control groups.

#![cfg(target_os = "linux")]

#[path = "../src/limits/machine.rs"]
mod machine;

use std::fs;
use std::path::Path;

/// The limit of a process in `group`, where `mount` describes a file system with these `files`.
fn limit(name: &str, group: &str, mount: [&str; 2], files: &[(&str, &str)]) -> u64 {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let [root, kind] = mount;
    let mount = format!("30 20 0:26 {root} {}/groups rw - {kind} none rw", folder.display());
    for (path, text) in [("self/cgroup", group), ("self/mountinfo", &mount)].iter().chain(files) {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), format!("{text}\n")).unwrap();
    }
    machine::memory(&folder)
}

#[test]
fn the_tightest_enclosing_group_counts() {
    let files = [
        ("groups/a/memory.max", "3000"),
        ("groups/a/b/memory.max", "5000"),
        ("groups/a/b/c/memory.max", "max"),
        ("groups/other/memory.max", "1"),
    ];
    assert_eq!(limit("nested", "0::/a/b/c", ["/", "cgroup2"], &files), 3000);
}

#[test]
fn a_container_may_see_only_its_own_part_of_the_first_version() {
    let files = [
        ("groups/memory.limit_in_bytes", "7000"),
        ("groups/job/memory.limit_in_bytes", "6000"),
        ("groups/other/memory.limit_in_bytes", "1"),
    ];
    let groups = "5:cpu:/box/other\n4:memory:/box/job\n0::/";
    assert_eq!(limit("container", groups, ["/box", "cgroup"], &files), 6000);
}

#[test]
fn this_machine_tells_its_memory() {
    assert!((1 << 20..1 << 60).contains(&*machine::MEMORY));
}
