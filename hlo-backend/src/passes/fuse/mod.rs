//! Fusion: puts every op that computes something into a `fusion.group`, which becomes one kernel.
//!
//! What stays outside is what needs no kernel: constants, reshapes, barriers, and the loops and
//! branches that the runtime steps through.

mod access;
mod cost;
mod grouping;
mod multiply_add;
mod updates;

use hlo_ops::dialects::fusion::{Group, Kind};
use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::ir::{BlockId, Diagnostic, InsertPoint, Module, OpId, Value, ValueMap};
use hlo_ops::rewrite;

use crate::analysis::contraction::Root;
use crate::analysis::shape::len_of;
use crate::analysis::structure::{captures, entry_blocks, find_ops, is_control_flow, op_ids};
use crate::edit::{outline_all, replace_uses_within, sweep};

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    if sweep(module, multiply_add::rule)? {
        rewrite::eliminate_dead_code(module)?;
    }
    let mut blocks: Vec<BlockId> = module.body().ops().flat_map(entry_blocks).collect();
    while let Some(block) = blocks.pop() {
        for op in op_ids(module, block) {
            if grouping::is_stepped(module.op(op)) {
                sink_fills(module, op);
            }
        }
        let grouping = grouping::group(module, block);
        outline_all(module, grouping)?;
        let stepped = module.block(block).ops().filter(|&op| is_control_flow(op));
        blocks.extend(stepped.flat_map(entry_blocks));
    }
    choose_kernels(module)
}

/// Leaves the kind `contraction` on just those groups that the hand-written kernels take. Lowering
/// obeys the kind.
fn choose_kernels(module: &mut Module) -> Result<(), Diagnostic> {
    let is_declined =
        |group: Group<'_>| group.kind() == Kind::Contraction && Root::of(group.body()).is_none();
    for group in find_ops(module, |op| op.cast().is_some_and(is_declined)) {
        module.set_attribute(group, "kind", Kind::Loops)?;
    }
    Ok(())
}

/// Copies the constants, iotas and broadcasts that `op` captures into its regions, where kernels
/// can make them on the fly instead of reading them from memory.
fn sink_fills(module: &mut Module, op: OpId) {
    let fills: Vec<Vec<OpId>> = captures(module.op(op)).into_iter().map(fill_chain).collect();
    for block in entry_blocks(module.op(op)) {
        let users = op_ids(module, block);
        let Some(&first) = users.first() else { continue };
        let mut copies = ValueMap::new();
        for &fill in fills.iter().flat_map(|chain| chain.iter().rev()) {
            module.clone_op(fill, InsertPoint::Before(first), &mut copies);
        }
        for user in users {
            for (position, old) in module.op(user).operands().ids().to_vec().into_iter().enumerate()
            {
                module.set_operand(user, position, copies.get(old));
            }
            replace_uses_within(module, user, |value| copies.get(value));
        }
    }
}

/// The ops that make `value` out of less data, last first.
fn fill_chain(value: Value<'_>) -> Vec<OpId> {
    /// Enough for a constant that is converted and then broadcast twice.
    const MAX_CHAIN: usize = 4;
    let is_fill = |op: &hlo_ops::ir::Op<'_>| {
        matches!(op.cast(), Some(AnyOp::BroadcastInDim(_) | AnyOp::Iota(_)))
            || op
                .cast::<stablehlo::Convert>()
                .is_some_and(|it| it.operand().as_constant().is_some() && len_of(it.operand()) == 1)
            || op.cast::<stablehlo::Constant>().is_some_and(grouping::is_embedded)
    };
    let first = value.defining_op().filter(is_fill);
    std::iter::successors(first, |op| op.operands().get(0)?.defining_op().filter(is_fill))
        .take(MAX_CHAIN)
        .map(|op| op.id())
        .collect()
}
