//! Which tensors sequential code keeps in registers.

use hlo_ops::dialects::stablehlo::While;
use hlo_ops::ir::{Op, Value};

use super::shape::{SHORT, len_of, shape_of};
use super::structure::is_indexed_update;

/// With more elements, a register for each would mostly be spilled, and make long code.
const MAX_TINY_LEN: usize = 64;
/// Rows of this length fill enough of a vector that a matrix of more than so many elements is faster
/// in lanes than in registers, of which there are too few for it.
const MIN_LANE_ROW: usize = 6;
const MAX_TINY_LEN_WITH_ROWS: usize = 32;
/// So few elements are stored and loaded again in little time.
const MAX_INDEXED_TINY_LEN: usize = 4;

/// Whether sequential code keeps each element of `value` in a register of its own. That is not a
/// matter of its type alone, so what a loop yields may be in memory and yet be wanted in registers.
pub(crate) fn is_tiny(value: Value) -> bool {
    let (len, shape) = (len_of(value), shape_of(value));
    let has_rows = shape.last().is_some_and(|&size| size >= MIN_LANE_ROW);
    let limit = if has_rows { MAX_TINY_LEN_WITH_ROWS } else { MAX_TINY_LEN };
    let fits = len <= limit && shape.iter().all(|&size| size < SHORT);
    len == 0 || fits && (len <= MAX_INDEXED_TINY_LEN || !is_updated_carry(value))
}

/// Whether `value` is one of the names of a tensor that a loop carries, and yields after one update.
/// Only memory can be indexed by a variable, so it would go there and back on every trip.
fn is_updated_carry(value: Value<'_>) -> bool {
    let update = value.defining_op().filter(|&op| is_indexed_update(op));
    let carried = update.map_or(value, |op| op.operands().at(0));
    let owner = carried.defining_op().or_else(|| carried.block()?.region().parent());
    let Some(body) = owner.and_then(Op::cast::<While>).map(|op| op.body()) else { return false };
    let (old, new) =
        (body.arguments().at(carried.position()), body.yielded().at(carried.position()));
    let is_in_place = |op: Op<'_>| op.results().len() == 1 && op.operands().at(0) == old;
    (update.is_none() || new == value)
        && new.defining_op().is_some_and(|op| is_indexed_update(op) && is_in_place(op))
}
