//! Cutting tensors into equal parts, and joining them.

use super::Result;

/// Where one of several equal parts lies in the bytes of a row-major tensor.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// So many of its bytes lie together, before those of the other parts have their turn.
    run: usize,
    which: usize,
    count: usize,
}

impl Part {
    pub const WHOLE: Self = Self { run: usize::MAX, which: 0, count: 1 };

    /// Part `which` of `count` along `dimension`. Each has `shape` and elements of `width` bytes.
    pub fn new(
        shape: &[usize],
        width: usize,
        dimension: usize,
        which: usize,
        count: usize,
    ) -> Self {
        Self { run: (shape[dimension..].iter().product::<usize>() * width).max(1), which, count }
    }

    /// Where the part's byte number `own` lies in the tensor.
    fn offset(self, own: usize) -> usize {
        (own / self.run * self.count + self.which) * self.run + own % self.run
    }
}

/// The shape of each of `count` parts along `dimension`.
pub(super) fn part_shape(whole: &[usize], dimension: usize, count: usize) -> Result<Vec<usize>> {
    let (mut shape, size) = (whole.to_vec(), whole[dimension]);
    if !size.is_multiple_of(count) {
        return Err(
            format!("cannot share a dimension of size {size} among {count} processes").into()
        );
    }
    shape[dimension] /= count;
    Ok(shape)
}

/// The shape of `count` parts that are joined along `dimension`.
pub(super) fn joined_shape(part: &[usize], dimension: usize, count: usize) -> Vec<usize> {
    let mut shape = part.to_vec();
    shape[dimension] = shape[dimension].saturating_mul(count);
    shape
}

/// Copies a part of `from` to a part of `to` that has the same shape. At most one is `WHOLE`.
pub(super) fn copy_part(from: &[u8], source: Part, to: &mut [u8], destination: Part) {
    // Both runs span the last dimensions of one shape, so the shorter divides the longer.
    let run = source.run.min(destination.run);
    for own in (0..from.len() / source.count).step_by(run) {
        to[destination.offset(own)..][..run].copy_from_slice(&from[source.offset(own)..][..run]);
    }
}
