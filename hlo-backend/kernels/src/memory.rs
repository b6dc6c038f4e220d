//! Memory that the threads of one kernel share: its output and its scratch space.

use std::marker::PhantomData;
use std::slice;

use hlo_cpu::ALIGNMENT;
use hlo_cpu::{Cpu, Target};

/// More tasks than this for each thread balance no better, and each has to be claimed.
const MAX_TASKS_PER_THREAD: usize = 16;

/// How many threads work of about `cycles` keeps usefully busy: two, if it is worth sharing at all,
/// and two more each time that it is worth it again.
pub(super) fn useful_threads(target: &Target, cycles: usize) -> usize {
    (cycles / target.sharing_cycles).saturating_mul(2).clamp(1, target.threads)
}

/// How many elements of four bytes, the usual width, fit the L1 cache, as a power of two.
pub(super) fn l1_elements(target: &Target) -> usize {
    1 << (target.caches.l1 / size_of::<f32>()).ilog2()
}

/// A buffer that several threads write to, each at its own places.
#[derive(Clone, Copy)]
pub(super) struct SharedBytes<'a> {
    start: *mut u8,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: it only hands out a raw pointer, whose users answer for keeping their writes apart.
unsafe impl Sync for SharedBytes<'_> {}

impl<'a> SharedBytes<'a> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), borrow: PhantomData }
    }

    pub(super) fn start(self) -> *mut u8 {
        self.start
    }
}

/// Scratch memory, from which a kernel takes aligned pieces.
pub(super) struct Scratch<'a>(&'a mut [u8]);

impl<'a> Scratch<'a> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self(bytes)
    }

    /// The bytes from which pieces of these sizes can be taken, whatever the alignment.
    pub(super) fn bytes_for(pieces: impl IntoIterator<Item = usize>) -> usize {
        let padded = |bytes: usize| if bytes == 0 { 0 } else { bytes.saturating_add(ALIGNMENT) };
        pieces.into_iter().map(padded).fold(0, usize::saturating_add)
    }

    pub(super) fn take<T: bytemuck::Pod>(&mut self, count: usize) -> &'a mut [T] {
        if count == 0 {
            return &mut [];
        }
        let bytes = std::mem::take(&mut self.0);
        let padding = bytes.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let (piece, rest) = bytes[padding..].split_at_mut(count * size_of::<T>());
        self.0 = rest;
        bytemuck::cast_slice_mut(piece)
    }

    pub(super) fn rest(&mut self) -> &mut [u8] {
        self.0
    }
}

/// Tasks that each need scratch memory of their own while they run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tasks {
    count: usize,
    /// One, if the caller runs every task itself.
    workers: usize,
    bytes_each: usize,
}

impl Tasks {
    /// Enough tasks to balance `items` of `cycles` each between threads, and no more than pay.
    pub(super) fn balanced(
        target: &Target,
        items: usize,
        cycles: usize,
        bytes_each: usize,
    ) -> Self {
        let total = items.saturating_mul(cycles);
        let threads = useful_threads(target, total);
        // A task is stolen only if it takes well over the time that sharing it does.
        let each = (total / threads / (2 * target.sharing_cycles)).clamp(1, MAX_TASKS_PER_THREAD);
        let count = items.min(if threads == 1 { 1 } else { threads * each });
        Self { count, workers: if count > 1 { target.threads } else { 1 }, bytes_each }
    }

    pub(super) fn count(self) -> usize {
        self.count
    }

    pub(super) fn scratch_bytes(self) -> usize {
        self.bytes_each.saturating_mul(self.workers.min(self.count))
    }

    /// Calls `task(index, worker, scratch)` for each task.
    pub(super) fn run(
        self,
        cpu: &Cpu,
        scratch: &mut [u8],
        task: &(dyn Fn(usize, usize, Scratch<'_>) + Sync),
    ) {
        let scratch = SharedBytes::new(&mut scratch[..self.scratch_bytes()]);
        let run = |index, worker| {
            let slot = if self.count < self.workers { index } else { worker };
            // SAFETY: the slot is below both `count` and `workers`, so it lies within the scratch,
            // and tasks that run at once differ in both index and worker.
            let own = unsafe {
                slice::from_raw_parts_mut(
                    scratch.start().add(slot * self.bytes_each),
                    self.bytes_each,
                )
            };
            task(index, worker, Scratch::new(own));
        };
        if self.workers == 1 {
            (0..self.count).for_each(|index| run(index, 0));
        } else {
            assert!(cpu.threads() <= self.workers, "a kernel runs on the CPU it was made for");
            cpu.pool().run(self.count, &run);
        }
    }
}
