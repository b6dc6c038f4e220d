//! The memory of spilled values, reused where their lives do not overlap.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::liveness::Liveness;
use crate::ALIGNMENT;
use crate::machine::emitter::Emitter;
use crate::machine::instruction::{Address, Base, Code};
use crate::machine::register::Reg;

#[derive(Clone, Copy, Default)]
struct Slot {
    is_spilled: bool,
    /// The register whose slot this one uses.
    owner: Option<Reg>,
    /// The slot is written to until here, even if the value is dead.
    kept_until: u32,
    /// From the frame pointer.
    offset: i32,
}

pub(in crate::machine) struct Slots {
    slots: Vec<Slot>,
    bytes: usize,
}

impl Slots {
    pub(super) fn new(registers: usize) -> Self {
        Slots { slots: vec![Slot::default(); registers], bytes: 0 }
    }

    fn owner(&self, reg: Reg) -> Reg {
        self.slots[reg.index()].owner.unwrap_or(reg)
    }

    /// Has `reg` stored where it is defined, and returns where.
    pub(super) fn spill(&mut self, reg: Reg) -> Address {
        self.slots[reg.index()].is_spilled = true;
        Address::new(Base::Slot(self.owner(reg)), 0)
    }

    /// Spills `reg` to the slot of `owner`, unless it has that of another.
    pub(super) fn share(&mut self, reg: Reg, owner: Reg) {
        self.slots[reg.index()].owner.get_or_insert(owner);
        self.spill(reg);
        self.spill(owner);
    }

    pub(super) fn is_shared(&self, reg: Reg, owner: Reg) -> bool {
        self.owner(reg) == owner
    }

    pub(super) fn keep_until(&mut self, reg: Reg, position: u32) {
        let kept_until = &mut self.slots[reg.index()].kept_until;
        *kept_until = position.max(*kept_until);
    }

    /// Places small slots nearest to the frame pointer, where addresses are shortest.
    pub(super) fn lay_out(&mut self, code: &Code<impl Emitter>, liveness: &Liveness) {
        let mut owners = Vec::new();
        for reg in (0..self.slots.len()).map(Reg::new) {
            if self.slots[reg.index()].is_spilled {
                self.keep_until(self.owner(reg), liveness.end[reg.index()]);
                if self.owner(reg) == reg {
                    let bytes = usize::from(code.registers[reg.index()].kind.bytes);
                    owners.push((bytes, liveness.start[reg.index()], reg.index()));
                }
            }
        }
        owners.sort_unstable();
        for same_size in owners.chunk_by(|a, b| a.0 == b.0) {
            let mut in_use = BinaryHeap::new();
            for &(bytes, start, index) in same_size {
                let offset = match in_use.peek() {
                    Some(&(Reverse(end), offset)) if end < start => {
                        in_use.pop();
                        offset
                    }
                    _ => {
                        self.bytes = self.bytes.next_multiple_of(bytes) + bytes;
                        -(self.bytes as i32)
                    }
                };
                self.slots[index].offset = offset;
                in_use.push((Reverse(self.slots[index].kept_until), offset));
            }
        }
    }

    /// Where `reg` is kept, if it is spilled.
    pub fn address(&self, reg: Reg) -> Option<Address> {
        let offset = self.slots[self.owner(reg).index()].offset;
        self.slots[reg.index()].is_spilled.then(|| Address::frame(0).plus(offset))
    }

    pub fn bytes(&self) -> usize {
        self.bytes.next_multiple_of(ALIGNMENT)
    }
}
