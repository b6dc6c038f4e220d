//! Prefetching.

use super::Selector;
use crate::ALIGNMENT;
use crate::machine::Stream;
use crate::x86::instruction::Inst;
use crate::x86::opcodes::PREFETCHT0;

impl Selector<'_> {
    /// Fetches as many cache lines as the current group of lanes uses.
    pub(super) fn prefetch(&mut self) {
        for Stream { ahead, .. } in self.streams.clone() {
            let (pointer, bytes) =
                (self.pointer(ahead.pointer).plus(ahead.offset), ahead.memory.bytes());
            let address = self.strided_address(pointer, bytes as i64, 0);
            for line in (0..self.group.parts * self.group.lanes * bytes).step_by(ALIGNMENT) {
                self.emit(Inst::scalar(PREFETCHT0).rm(address.plus(line as i32)));
            }
        }
    }
}
