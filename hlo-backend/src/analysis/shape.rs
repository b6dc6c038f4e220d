//! The shapes and element types of the tensors and buffers that the stages work on.

use hlo_ops::ir::Value;

use crate::scalar::Element;

/// Dimensions shorter than this are not worth a vector.
pub(crate) const SHORT: usize = 8;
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

/// Dimension numbers or sizes that the verifier knows not to be negative.
pub(crate) fn unsigned(numbers: &[i64]) -> Vec<usize> {
    numbers.iter().map(|&number| number as usize).collect()
}
