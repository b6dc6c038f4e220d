use std::sync::atomic::AtomicBool;

use hlo_cpu::ALIGNMENT;

/// Bytes that start on a cache line.
///
/// They lie inside a slightly larger plain allocation, because only that gets its zeros lazily
/// from the operating system.
pub(super) struct AlignedBytes {
    allocation: Box<[u8]>,
    start: usize,
    /// Whether the bytes have been found to be valid elements since they were last written.
    pub is_checked: AtomicBool,
}

impl AlignedBytes {
    pub fn zeroed(len: usize) -> Option<Self> {
        bytemuck::try_zeroed_slice_box(len.checked_add(ALIGNMENT)?).ok().map(Self::inside)
    }

    fn inside(mut allocation: Box<[u8]>) -> Self {
        hlo_cpu::prefer_huge_pages(&mut allocation);
        let start = allocation.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        Self { allocation, start, is_checked: AtomicBool::new(false) }
    }

    fn range(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.allocation.len() - ALIGNMENT
    }

    pub fn as_slice(&self) -> &[u8] {
        &self.allocation[self.range()]
    }

    pub fn as_mut_slice(&mut self) -> &mut [u8] {
        *self.is_checked.get_mut() = false;
        let range = self.range();
        &mut self.allocation[range]
    }
}

impl Clone for AlignedBytes {
    fn clone(&self) -> Self {
        let mut copy = Self::inside(vec![0; self.allocation.len()].into());
        copy.as_mut_slice().copy_from_slice(self.as_slice());
        copy
    }
}

impl AsRef<[u8]> for AlignedBytes {
    fn as_ref(&self) -> &[u8] {
        self.as_slice()
    }
}
