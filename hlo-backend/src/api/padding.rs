//! Takes the padding off the results of a function that returns bounded tensors.

use std::iter::zip;

use hlo_ops::ir::Diagnostic;

use crate::tensor::Tensor;

/// The `count` real results. A [padded](crate::import::bounded::run) function gives their shapes
/// after them.
pub(super) fn remove(mut results: Vec<Tensor>, count: usize) -> Result<Vec<Tensor>, Diagnostic> {
    let shapes = results.split_off(count);
    for (result, shape) in zip(&mut results, shapes) {
        let shape: Vec<usize> = shape.as_slice::<i64>()?.iter().map(|&it| it as usize).collect();
        if shape != result.shape() {
            let mut real = Tensor::zeros(result.element().clone(), &shape)?;
            copy_corner(result.as_bytes(), result.shape(), real.as_bytes_mut(), &shape);
            *result = real;
        }
    }
    Ok(results)
}

/// Fills `part` with the first elements of `whole` along each dimension.
fn copy_corner(whole: &[u8], extents: &[usize], part: &mut [u8], sizes: &[usize]) {
    if part.is_empty() || extents.get(1..) == sizes.get(1..) {
        return part.copy_from_slice(&whole[..part.len()]);
    }
    let (from, to) = (whole.len() / extents[0], part.len() / sizes[0]);
    for (whole, part) in zip(whole.chunks(from), part.chunks_mut(to)) {
        copy_corner(whole, &extents[1..], part, &sizes[1..]);
    }
}
