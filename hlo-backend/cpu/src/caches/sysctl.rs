//! The caches as macOS lists them for the performance cores of Apple silicon.

use sysctl::{Ctl, Sysctl};

use super::Report;

pub(super) fn reports() -> Vec<Report> {
    let read = |name| Ctl::new(name).ok()?.value_string().ok()?.parse::<usize>().ok();
    let l2 = || read("hw.perflevel0.l2cachesize")?.checked_div(read("hw.perflevel0.cpusperl2")?);
    let sizes = [(1, read("hw.perflevel0.l1dcachesize")), (2, l2())];
    let report = |(level, bytes): (_, Option<_>)| {
        Some(Report { level, line: read("hw.cachelinesize")?, bytes: bytes? })
    };
    sizes.into_iter().filter_map(report).collect()
}
