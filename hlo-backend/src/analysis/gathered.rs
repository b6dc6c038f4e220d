//! Views that a loop would gather from element by element, and that had better be copied before it.

use hlo_ops::dialects::stablehlo::{BroadcastInDim, DynamicSlice, Reshape, While};
use hlo_ops::ir::{Op, Value};

use super::loops::Counter;
use super::role::{Role, role};
use super::shape::{SHORT, len_of, shape_of};
use super::view::View;

/// Lanes that are closer together come from a few whole vectors, so one pass over them needs no copy.
const MIN_GATHERED_STRIDE: usize = 5;

/// Whether the lanes of `value` lie apart, and a loop is sure to read most of it in vectors. The
/// transposed inputs of a batch of scans are such, and so is a column of parameters.
pub(crate) fn is_gathered_view(value: Value<'_>) -> bool {
    let Some(view) = value.defining_op().map(|op| View::of(value, op)) else { return false };
    let Some(dim) = view.spread_dim() else { return false };
    let is_scanned = |user: Op<'_>| {
        let counter = enclosing_loop(user).and_then(Counter::of);
        let (Some(slice), Some(counter)) = (user.cast::<DynamicSlice>(), counter) else {
            return false;
        };
        shape_of(slice.result())[dim] >= SHORT
            && view.layout.strides[dim] >= MIN_GATHERED_STRIDE
            && counter.trips.saturating_mul(len_of(slice.result())) >= len_of(value) / 2
    };
    value.uses().any(|it| is_scanned(it.user) || reads_all_on_each_trip(it.user))
}

fn enclosing_loop(op: Op<'_>) -> Option<While<'_>> {
    op.parent()?.cast()
}

fn reads_all_on_each_trip(user: Op<'_>) -> bool {
    let computes = |op: Op<'_>| {
        enclosing_loop(op).is_some()
            && (op.is::<BroadcastInDim>() || matches!(role(op), Some(Role::Elementwise { .. })))
    };
    computes(user)
        || user.cast::<Reshape>().is_some_and(|it| it.result().uses().any(|it| computes(it.user)))
}
