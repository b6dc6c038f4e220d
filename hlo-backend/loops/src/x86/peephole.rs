//! Turns loads into memory operands.

use super::instruction::Item;
use crate::machine::{Operand, Reg, Usage};

/// A load moves into its only user, unless a store or control flow lies between them.
pub(super) fn merge_loads(items: &mut [Item], Usage { uses, is_dead }: &mut Usage) {
    let mut loads = vec![None; uses.len()];
    let mut barrier = 0;
    for position in 0..items.len() {
        let (earlier, rest) = items.split_at_mut(position);
        let Item::Inst(inst) = &mut rest[0] else {
            barrier = position;
            continue;
        };
        if is_dead[position] {
            continue;
        }
        if let Operand::Memory(_) = inst.rm {
            match inst.dst {
                None => barrier = position,
                Some(dst) if inst.op.is_move && inst.mask.is_none() && uses[dst.index()] == 1 => {
                    loads[dst.index()] = Some(position as u32);
                }
                Some(_) => {}
            }
            continue;
        }
        let pending =
            |reg: Reg| loads[reg.index()].map(|at| at as usize).filter(|&at| at >= barrier);
        if inst.a.or(inst.tied).and_then(pending).is_some() {
            inst.commute();
        }
        if let Operand::Reg(source) = inst.rm
            && let Some(at) = pending(source)
            && let Item::Inst(load) = &earlier[at]
            && load.op.memory_bytes(load.width).is_some_and(|bytes| inst.can_read(bytes))
        {
            inst.rm = load.rm;
            is_dead[at] = true;
        }
    }
}
