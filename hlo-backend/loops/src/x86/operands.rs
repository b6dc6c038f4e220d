//! Makes the most of operands that may be in memory, and of those that are overwritten.

use super::instruction::Inst;
use super::opcodes::{FMA_TO_132, FMA_TO_213};
use crate::machine::{Operand, Reg, Residence};

/// A load of its own takes an instruction and a register, which a memory operand does not.
const SEPARATE_LOAD_COST: u32 = 3;

/// Orders the operands so that one in memory is `rm`, and one that dies here is tied.
pub(super) fn arrange(inst: &mut Inst, residence: &impl Residence) {
    let Operand::Reg(second) = inst.rm else { return arrange_fma(inst, residence) };
    let prefers_swap = match (inst.a, inst.tied) {
        (Some(first), _) => !residence.is_in_register(first),
        (None, Some(tied)) => !residence.is_reusable(tied) && residence.is_reusable(second),
        (None, None) => false,
    };
    if prefers_swap {
        inst.commute();
    }
    arrange_fma(inst, residence);
}

fn arrange_fma(inst: &mut Inst, residence: &impl Residence) {
    let Some(addend) = inst.tied.filter(|&it| inst.op.is_fma() && !residence.is_reusable(it))
    else {
        return;
    };
    if matches!(inst.rm, Operand::Reg(second) if residence.is_reusable(second)) {
        inst.commute();
    }
    let Some(factor) = inst.a.filter(|&factor| residence.is_reusable(factor)) else { return };
    *inst = match inst.rm {
        Operand::Reg(other) if !residence.is_in_register(addend) => {
            Inst { op: inst.op.plus(FMA_TO_213), ..inst.a(other).rm(addend) }
        }
        _ => Inst { op: inst.op.plus(FMA_TO_132), ..inst.a(addend) },
    }
    .tied(factor);
}

/// What it costs `inst` to find `source` in memory, where a memory operand costs 1.
pub(super) fn reload_cost(inst: &Inst, source: Reg) -> u32 {
    let can_be_memory =
        inst.rm == Operand::Reg(source) || inst.op.commutes || inst.tied == Some(source);
    if can_be_memory && !inst.address_registers().contains(&Some(source)) {
        1
    } else {
        SEPARATE_LOAD_COST
    }
}
