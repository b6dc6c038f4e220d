//! The two buffers of a sort that works in passes.

use std::mem;

/// Two buffers between which passes move the entries.
pub(super) struct Buffers<'a, W> {
    pub current: &'a mut [W],
    other: &'a mut [W],
    swapped: bool,
}

impl<'a, W: Copy> Buffers<'a, W> {
    pub(super) fn new(entries: &'a mut [W], spare: &'a mut [W]) -> Self {
        Self { other: &mut spare[..entries.len()], current: entries, swapped: false }
    }

    pub(super) fn pass(&mut self, pass: impl FnOnce(&[W], &mut [W])) {
        pass(self.current, self.other);
        mem::swap(&mut self.current, &mut self.other);
        self.swapped = !self.swapped;
    }

    /// Leaves the entries in the buffer that they came in.
    pub(super) fn finish(self) {
        if self.swapped {
            self.other.copy_from_slice(self.current);
        }
    }
}
