//! The shapes and element types of the tensors and buffers that the stages work on.

use hlo_cpu::ALIGNMENT;
use hlo_ops::dialects::stablehlo::{DynamicUpdateSlice, Scatter, While};
use hlo_ops::ir::{Op, Value};

use crate::scalar::Element;

/// Dimensions shorter than this are not worth a vector.
pub(crate) const SHORT: usize = 8;
/// With more elements, a register for each would mostly be spilled, and make long code.
const MAX_TINY_LEN: usize = 64;
/// Rows of this length fill enough of a vector that a matrix of more than so many elements is faster
/// in lanes than in registers, of which there are too few for it.
const MIN_LANE_ROW: usize = 6;
const MAX_TINY_LEN_WITH_ROWS: usize = 32;
/// So few elements are stored and loaded again in little time.
const MAX_INDEXED_TINY_LEN: usize = 4;
/// So many lines can share a set of any first-level cache.
const CACHE_WAYS: usize = 8;
/// The size of the widest element, `complex<f64>`.
const MAX_ELEMENT_BYTES: usize = 16;

/// Whether `value` is a static tensor whose bytes can be addressed.
pub(crate) fn is_compilable(value: Value) -> bool {
    let Some(tensor) = value.ty().as_tensor() else { return false };
    let extent = |shape: &[usize]| {
        shape.iter().try_fold(MAX_ELEMENT_BYTES, |n: usize, &it| n.checked_mul(it.max(1)))
    };
    tensor.static_shape().and_then(extent).is_some_and(|bytes| i64::try_from(bytes).is_ok())
        && Element::new(tensor.element()).is_some()
}

/// The sizes of a tensor or buffer. After `prepare`, only tuples and tokens have none.
pub(crate) fn shape_of(value: Value<'_>) -> &[usize] {
    value.ty().static_shape().unwrap_or_default()
}

pub(crate) fn element_of(value: Value) -> Element {
    value.ty().element().and_then(Element::new).expect("only known element types are compiled")
}

/// The number of elements.
pub(crate) fn len_of(value: Value) -> usize {
    shape_of(value).iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// The bytes that the elements take.
pub(crate) fn bytes_of(value: Value) -> usize {
    len_of(value).saturating_mul(value.ty().element().map_or(0, |element| element.byte_size()))
}

/// The bytes to leave free after a buffer that is one of `count` results of an op. A loop that fills
/// many of them side by side must not find them all in the same few sets of a cache.
pub(crate) fn stagger(bytes: usize, count: usize) -> usize {
    let lines = bytes.div_ceil(ALIGNMENT);
    if count > CACHE_WAYS && lines.is_multiple_of(4) { ALIGNMENT } else { 0 }
}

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
    let is_update = |op: &Op<'_>| op.is::<DynamicUpdateSlice>() || op.is::<Scatter>();
    let update = value.defining_op().filter(is_update);
    let carried = update.map_or(value, |op| op.operands().at(0));
    let owner = carried.defining_op().or_else(|| carried.block()?.region().parent());
    let Some(body) = owner.and_then(Op::cast::<While>).map(|op| op.body()) else { return false };
    let (old, new) =
        (body.arguments().at(carried.position()), body.yielded().at(carried.position()));
    let is_in_place = |op: Op<'_>| op.results().len() == 1 && op.operands().at(0) == old;
    (update.is_none() || new == value)
        && new.defining_op().filter(is_update).is_some_and(is_in_place)
}

/// Dimension numbers or sizes that the verifier knows not to be negative.
pub(crate) fn unsigned(numbers: &[i64]) -> Vec<usize> {
    numbers.iter().map(|&number| number as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_results_of_one_size_start_in_many_sets_of_a_cache() {
        for bytes in [256, 2000, 4096, 5000, 1 << 16] {
            let lines = (bytes + stagger(bytes, 32)).div_ceil(ALIGNMENT);
            let sets = std::collections::BTreeSet::from_iter((0..32).map(|it| it * lines % 64));
            assert_eq!((sets.len(), stagger(bytes, 2)), (32, 0));
        }
    }
}
