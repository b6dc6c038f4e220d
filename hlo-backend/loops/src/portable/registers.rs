//! The memory that holds a run's values.

use std::marker::PhantomData;

use bytemuck::Pod;

/// Lanes that are computed together, whether or not the loop has that many left.
pub(super) const CHUNK: usize = 16;

/// Where a value is: a word if it is uniform, and otherwise a run of chunks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub offset: usize,
    /// The bytes from one chunk to the next; zero if a single chunk stands for all lanes.
    pub step: usize,
}

impl Place {
    pub(super) fn chunk(self, number: usize) -> usize {
        self.offset + number * self.step
    }

    pub(super) fn lane<T>(self, lane: usize) -> usize {
        self.chunk(lane / CHUNK) + lane % CHUNK * size_of::<T>()
    }
}

/// The values of one run. Offsets come from the
/// [`Allocation`](super::allocation::Allocation) that sized it.
#[derive(Clone, Copy)]
pub(super) struct Registers<'a> {
    start: *mut u8,
    borrowed: PhantomData<&'a mut [u8]>,
}

impl<'a> Registers<'a> {
    /// # Safety
    /// Every later access lies within `bytes`.
    pub(super) unsafe fn new(bytes: &'a mut [u8]) -> Self {
        Registers { start: bytes.as_mut_ptr(), borrowed: PhantomData }
    }

    pub(super) fn address(self, offset: usize) -> *mut u8 {
        self.start.wrapping_add(offset)
    }

    #[inline(always)]
    pub(super) fn get<T: Pod>(self, offset: usize) -> T {
        // SAFETY: in bounds by the promise made to `new`, and any bits are a `T`.
        unsafe { self.start.add(offset).cast::<T>().read_unaligned() }
    }

    #[inline(always)]
    pub(super) fn set<T: Pod>(self, offset: usize, value: T) {
        // SAFETY: in bounds by the promise made to `new`, and no reference to the bytes exists.
        unsafe { self.start.add(offset).cast::<T>().write_unaligned(value) }
    }
}
