//! What is better computed before a tensor is updated than in the kernel that updates it.

use hlo_ops::dialects::stablehlo::{AnyOp, While};
use hlo_ops::ir::{Op, Value};

use super::grouping::MAX_EMBEDDED;
use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::{self, Role};

/// A slice is a sliver if its operand has this many times its elements.
const SLIVERS: usize = 16;

/// Whether a short search finds `source` among what a kernel for `value` alone could read.
pub(super) fn is_fused_from(value: Value<'_>, source: Value<'_>) -> bool {
    /// Keeps the pass linear; a miss costs only speed.
    const MAX_VISITS: usize = 64;
    let mut pending = vec![value];
    for _ in 0..MAX_VISITS {
        let Some(next) = pending.pop() else { break };
        if next == source {
            return source.defining_op().and_then(analysis::role) != Some(Role::Index);
        }
        let fuses = |&op: &Op<'_>| {
            matches!(
                analysis::role(op),
                Some(Role::Index | Role::Choice | Role::Elementwise { .. })
            )
        };
        let producer = next.defining_op().filter(|_| next.uses().len() == 1).filter(fuses);
        pending.extend(producer.iter().flat_map(|op| op.operands().iter()));
    }
    false
}

/// Whether `op` takes a row or so from a tensor that its loop then replaces element by element.
/// Fused, it would keep that from happening in place.
pub(super) fn is_sliver_of_carried(op: Op<'_>) -> bool {
    let Some(AnyOp::Slice(_) | AnyOp::DynamicSlice(_)) = op.cast() else { return false };
    let operand = op.operands().at(0);
    let owner = operand.block().and_then(|block| block.region().parent());
    let is_pointwise = |user| matches!(analysis::role(user), Some(Role::Elementwise { .. }));
    operand.defining_op().is_none()
        && owner.is_some_and(|owner| owner.is::<While>())
        && len_of(operand) > MAX_EMBEDDED.max(len_of(op.results().at(0)).saturating_mul(SLIVERS))
        && operand.uses().take(SLIVERS).any(|used| is_pointwise(used.user))
}

/// Whether the steps of an op that updates its result come one at a time, without vectors.
pub(super) fn is_scalar_update(op: Op<'_>) -> bool {
    match op.cast() {
        Some(AnyOp::Scatter(op)) => analysis::update::takes_single_elements(op),
        Some(AnyOp::ReduceWindow(op)) => {
            let dims = std::iter::zip(shape_of(op.inputs().at(0)), op.window_dimensions());
            dims.rev().find(|(size, _)| **size > 1).is_some_and(|(_, &window)| window > 1)
        }
        _ => false,
    }
}
