//! How much memory buffers may spend on the gaps between them.

use hlo_cpu::ALIGNMENT;

/// So many lines can share a set of any first-level cache.
const CACHE_WAYS: usize = 8;

/// The bytes to leave free after a buffer that is one of `count` results of an op. A loop that fills
/// many of them side by side must not find them all in the same few sets of a cache.
pub(crate) fn stagger(bytes: usize, count: usize) -> usize {
    let lines = bytes.div_ceil(ALIGNMENT);
    if count > CACHE_WAYS && lines.is_multiple_of(4) { ALIGNMENT } else { 0 }
}

/// What may be added to so many `bytes` of a call's memory, for the sake of launches that run at once.
pub(crate) fn overlap_allowance(bytes: usize) -> usize {
    (bytes / 32).max(16 << 10)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_results_of_one_size_start_in_many_sets_of_a_cache() {
        for bytes in [256, 2000, 4096, 5000, 1 << 16] {
            let lines = (bytes + stagger(bytes, 32)).div_ceil(ALIGNMENT);
            let sets = std::collections::BTreeSet::from_iter((0..32).map(|it| it * lines % 64));
            assert_eq!((sets.len(), stagger(bytes, 2)), (32, 0));
        }
    }
}
