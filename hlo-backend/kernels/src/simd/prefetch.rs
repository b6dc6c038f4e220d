//! Fetching memory ahead of its use.

/// What one prefetch instruction fetches. Few processors have shorter cache lines, and the inner
/// loops need a constant to unroll by.
pub(crate) const PREFETCH_BYTES: usize = 64;

/// Collects the addresses of pairs of cache lines, as far as its table has room.
pub(crate) struct PrefetchList<'a> {
    table: &'a mut [usize],
    listed: usize,
}

impl<'a> PrefetchList<'a> {
    pub(crate) fn new(table: &'a mut [usize]) -> Self {
        Self { table, listed: 0 }
    }

    /// Adds `count` stretches of `bytes`, which start at `first` and are `step` bytes apart.
    pub(crate) fn add(
        &mut self,
        first: *const u8,
        mut bytes: usize,
        mut count: usize,
        step: isize,
    ) {
        if (0..=bytes as isize).contains(&step) {
            (count, bytes) = (1, (count - 1) * step as usize + bytes);
        }
        let (mut start, pairs) =
            (first.addr(), (first.addr() % PREFETCH_BYTES + bytes).div_ceil(2 * PREFETCH_BYTES));
        for entries in self.table[self.listed..].chunks_mut(pairs).take(count) {
            for (pair, entry) in entries.iter_mut().enumerate() {
                *entry = start + pair * 2 * PREFETCH_BYTES;
            }
            start = start.wrapping_add_signed(step);
            self.listed += entries.len();
        }
    }

    pub(crate) fn addresses(&self) -> &[usize] {
        &self.table[..self.listed]
    }
}

/// Asks for the cache line at `address`, which need not be valid, to be brought to the cache of
/// this `LEVEL`, 1 or 2.
#[inline(always)]
pub(super) fn prefetch<const LEVEL: u8>(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it never faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match LEVEL {
            1 => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            _ => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: every AArch64 CPU has the instruction, and it never faults.
    unsafe {
        std::arch::asm!(
            "prfm pldl{level}keep, [{address}]",
            level = const LEVEL,
            address = in(reg) address.addr(),
            options(nomem, nostack, preserves_flags),
        );
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = address;
}

#[inline(always)]
pub(super) fn prefetch_lines<const LEVEL: u8>(first: *const u8, bytes: usize) {
    for line in 0..bytes.div_ceil(PREFETCH_BYTES) {
        prefetch::<LEVEL>(first.wrapping_add(line * PREFETCH_BYTES));
    }
}
