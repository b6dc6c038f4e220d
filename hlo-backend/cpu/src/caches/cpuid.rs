//! The caches as an x86-64 processor lists them.

use super::Report;

pub(super) fn reports() -> Vec<Report> {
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
