//! Indices into tensors, and making a tensor one index at a time.

use hlo_ops::ir::ElementType;

use super::room;
use crate::host::{Fault, Result};
use crate::tensor::{Number, Tensor, index_of};

/// Every index of `shape`, in row-major order.
pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<'_> {
    let count = shape.iter().fold(1usize, |count, &size| count.saturating_mul(size));
    (0..count).map(|position| index_of(shape, position))
}

/// The row-major position of `index`.
pub fn position(shape: &[usize], index: &[usize]) -> usize {
    shape.iter().zip(index).fold(0, |position, (size, coordinate)| position * size + coordinate)
}

/// The element of `tensor` at `index`.
pub fn at(tensor: &Tensor, index: &[usize]) -> Number {
    tensor.get(position(tensor.shape(), index))
}

/// The items of `list` at `dimensions`.
pub fn pick<T: Copy>(list: &[T], dimensions: &[usize]) -> Vec<T> {
    dimensions.iter().map(|&dimension| list[dimension]).collect()
}

/// Sets the items of `index` at `dimensions`.
pub fn place(index: &mut [usize], dimensions: &[usize], coordinates: &[usize]) {
    for (&dimension, &coordinate) in dimensions.iter().zip(coordinates) {
        index[dimension] = coordinate;
    }
}

/// The dimensions below `rank` that are in none of `lists`.
pub fn others(rank: usize, lists: &[&[usize]]) -> Vec<usize> {
    (0..rank).filter(|dimension| !lists.iter().any(|list| list.contains(dimension))).collect()
}

/// Sizes or dimension numbers, none of which may be negative.
pub fn naturals(values: &[i64]) -> Result<Vec<usize>> {
    values.iter().map(|&value| natural(value.into())).collect()
}

pub fn natural(value: i128) -> Result<usize> {
    value.try_into().map_err(|_| format!("cannot use {value} as a size or position").into())
}

/// The elements of an integer tensor. Those beyond `i64` count as its largest value.
pub fn integers(tensor: &Tensor) -> Vec<i64> {
    (0..tensor.len()).map(|i| tensor.get(i).integer().try_into().unwrap_or(i64::MAX)).collect()
}

pub fn zeros(element: &ElementType, shape: &[usize]) -> Result<Tensor> {
    room::check(shape.iter().copied().fold(element.byte_size(), usize::saturating_mul))?;
    Tensor::zeros(element.clone(), shape).map_err(Fault::unplaced)
}

/// The tensor that has `value(index)` at each index.
pub fn tabulate(
    element: &ElementType,
    shape: &[usize],
    value: &mut dyn FnMut(&[usize]) -> Number,
) -> Result<Tensor> {
    let mut result = zeros(element, shape)?;
    for (position, index) in indices(shape).enumerate() {
        result.set(position, value(&index));
    }
    Ok(result)
}

/// The bytes of the element at `index`.
pub fn bytes_at<'t>(tensor: &'t Tensor, index: &[usize]) -> &'t [u8] {
    let width = tensor.element().byte_size();
    &tensor.as_bytes()[position(tensor.shape(), index) * width..][..width]
}

pub fn set_bytes_at(tensor: &mut Tensor, index: &[usize], bytes: &[u8]) {
    let start = position(tensor.shape(), index) * bytes.len();
    tensor.as_bytes_mut()[start..][..bytes.len()].copy_from_slice(bytes);
}

/// The tensor that has a copy of `source(index)` at each index, so that every bit is kept.
pub fn assemble<'t>(
    element: &ElementType,
    shape: &[usize],
    source: &mut dyn FnMut(&[usize]) -> &'t [u8],
) -> Result<Tensor> {
    let mut result = zeros(element, shape)?;
    for index in indices(shape) {
        set_bytes_at(&mut result, &index, source(&index));
    }
    Ok(result)
}

/// The tensor that has the element of `operand` at `source(index)` at each index.
pub fn rearrange(
    operand: &Tensor,
    shape: &[usize],
    source: &dyn Fn(&[usize]) -> Vec<usize>,
) -> Result<Tensor> {
    assemble(operand.element(), shape, &mut |index| bytes_at(operand, &source(index)))
}

/// The element at `index`, as a tensor of rank zero.
pub fn scalar_at(tensor: &Tensor, index: &[usize]) -> Result<Tensor> {
    Tensor::from_bytes(tensor.element().clone(), &[], bytes_at(tensor, index))
        .map_err(Fault::unplaced)
}
