//! The sizes of the data caches, as the processor or the system reports them.

#[cfg_attr(target_arch = "x86_64", path = "cpuid.rs", allow(unsafe_code))]
#[cfg_attr(all(not(target_arch = "x86_64"), target_os = "macos"), path = "sysctl.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_os = "macos")), path = "sysfs.rs")]
mod source;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

// Virtual machines sometimes report nonsense, so only sizes that real cores have are believed.
const PLAUSIBLE_LINE: RangeInclusive<usize> = 32..=256;
const PLAUSIBLE_L1: RangeInclusive<usize> = 16 << 10..=256 << 10;
const PLAUSIBLE_L2: RangeInclusive<usize> = 256 << 10..=4 << 20;

/// The data caches of one core, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caches {
    pub line: usize,
    pub l1: usize,
    pub l2: usize,
}

impl Caches {
    /// What is assumed of a processor that does not say. Few have less.
    pub const TYPICAL: Self = Self { line: 64, l1: 32 << 10, l2: 512 << 10 };

    /// The caches of this machine, which is asked once.
    pub fn detect() -> Self {
        static DETECTED: LazyLock<Caches> =
            LazyLock::new(|| Caches::from_reports(&source::reports()));
        *DETECTED
    }

    fn from_reports(reports: &[Report]) -> Self {
        let level = |level| reports.iter().find(|report| report.level == level);
        let believe = |size: Option<usize>, plausible: RangeInclusive<usize>, otherwise| {
            size.filter(|size| plausible.contains(size)).unwrap_or(otherwise)
        };
        let line = level(1).map(|report| report.line).filter(|line| line.is_power_of_two());
        Self {
            line: believe(line, PLAUSIBLE_LINE, Self::TYPICAL.line),
            l1: believe(level(1).map(|report| report.bytes), PLAUSIBLE_L1, Self::TYPICAL.l1),
            l2: believe(level(2).map(|report| report.bytes), PLAUSIBLE_L2, Self::TYPICAL.l2),
        }
    }
}

/// What is said of one cache that holds data. `bytes` is the share of one core.
struct Report {
    level: usize,
    line: usize,
    bytes: usize,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plausible_sizes_are_believed() {
        let caches = |line, l1, l2| {
            Caches::from_reports(&[(1, l1), (2, l2)].map(|(level, bytes)| Report {
                level,
                line,
                bytes,
            }))
        };
        assert_eq!(caches(128, 48 << 10, 2 << 20), Caches { line: 128, l1: 48 << 10, l2: 2 << 20 });
        assert_eq!(caches(65, 1, usize::MAX), Caches::TYPICAL);
        assert_eq!(Caches::from_reports(&[]), Caches::TYPICAL);
    }
}
