//! Drops the instructions that selection turned out not to need, and folds loads into their users.

use super::instruction::{Code, Inst, Item, Operand, Reg};

pub(super) fn clean_up(code: &mut Code) {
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
    fold_loads(&mut code.items, &uses, &mut is_dead);
    let mut is_dead = is_dead.into_iter();
    code.items.retain(|_| is_dead.next() == Some(false));
}

/// A load moves into its only user, unless a store or control flow lies between them.
fn fold_loads(items: &mut [Item], uses: &[u32], is_dead: &mut [bool]) {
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
