//! Tensors that are made from little data, and so are better made where they are read.

use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::ir::{InsertPoint, Module, OpId, Value, ValueMap};

use super::grouping;
use crate::analysis::shape::len_of;
use crate::analysis::structure::{captures, entry_blocks, op_ids};
use crate::edit::replace_uses_within;

/// Copies the constants, iotas and broadcasts that `op` captures into its regions, where kernels
/// can make them on the fly instead of reading them from memory.
pub(super) fn sink_fills(module: &mut Module, op: OpId) {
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
