//! The sizes of the data caches, as the processor reports them.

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
        static DETECTED: LazyLock<Caches> = LazyLock::new(|| Caches::from_reports(&reports()));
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

/// What the processor says of one cache that holds data.
struct Report {
    level: usize,
    line: usize,
    bytes: usize,
}

#[cfg(target_arch = "x86_64")]
fn reports() -> Vec<Report> {
    /// The `cpuid` leaves that list caches, Intel's and then AMD's. Both have the same format.
    const LEAVES: [u32; 2] = [4, 0x8000_001d];
    /// The leaf that tells the highest leaf of a range has only this bit of theirs.
    const RANGE: u32 = 0x8000_0000;
    /// Ends a list that the processor does not end.
    const MAX_CACHES: u32 = 8;
    const END: usize = 0;
    const INSTRUCTIONS: usize = 2;

    #[allow(unused_unsafe, reason = "the function is safe in later versions of Rust")]
    // SAFETY: every x86-64 processor has the instruction.
    let cpuid = |leaf, index| unsafe { std::arch::x86_64::__cpuid_count(leaf, index) };
    let field = |word: u32, first: u32, bits: u32| (word >> first & ((1 << bits) - 1)) as usize;
    let mut reports = Vec::new();
    for leaf in LEAVES.into_iter().filter(|&leaf| leaf <= cpuid(leaf & RANGE, 0).eax) {
        for cache in (0..MAX_CACHES).map(|index| cpuid(leaf, index)) {
            match field(cache.eax, 0, 5) {
                END => break,
                INSTRUCTIONS => continue,
                _ => {}
            }
            let [line, partitions, ways] =
                [(0, 12), (12, 10), (22, 10)].map(|(at, bits)| field(cache.ebx, at, bits) + 1);
            let bytes = (line * partitions * ways).saturating_mul(cache.ecx as usize + 1);
            reports.push(Report { level: field(cache.eax, 5, 3), line, bytes });
        }
    }
    reports
}

/// Other processors tell only the operating system.
#[cfg(not(target_arch = "x86_64"))]
fn reports() -> Vec<Report> {
    Vec::new()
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
