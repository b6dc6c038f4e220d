//! Drops the instructions that selection turned out not to need.

use super::emitter::Emitter;
use super::instruction::{Code, Inst, Item};

pub(crate) struct Usage {
    /// By register index, how many live items read it.
    pub uses: Vec<u32>,
    /// By position among the items.
    pub is_dead: Vec<bool>,
}

impl Usage {
    pub(super) fn new<E: Emitter>(code: &Code<E>) -> Self {
        let mut uses = vec![0u32; code.registers.len()];
        let mut is_dead = vec![false; code.items.len()];
        // Every use follows its definition, so one backward pass sees all of a register's uses first.
        for (item, is_dead) in code.items.iter().zip(&mut is_dead).rev() {
            *is_dead =
                matches!(item, Item::Inst(Inst { dst: Some(dst), .. }) if uses[dst.index()] == 0);
            if !*is_dead {
                item.for_each_source(|source| uses[source.index()] += 1);
            }
        }
        Usage { uses, is_dead }
    }

    pub(super) fn remove_dead<E: Emitter>(self, code: &mut Code<E>) {
        let mut is_dead = self.is_dead.into_iter();
        code.items.retain(|_| is_dead.next() == Some(false));
    }
}
