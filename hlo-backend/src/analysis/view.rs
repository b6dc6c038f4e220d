//! Chains of ops that only change how a buffer is walked.

use hlo_kernels::Strided;
use hlo_ops::ir::{Block, ElementType, Op, Value};

use crate::analysis::index_map::{Coordinate, IndexMap};
use crate::analysis::shape::{SHORT, len_of, shape_of};

/// Longer chains are cut, so that finding a view takes constant time.
const MAX_CHAIN: usize = 16;

/// A value as a strided walk over the elements of another.
pub(crate) struct View<'m> {
    /// The value whose row-major buffer is walked.
    pub base: Value<'m>,
    /// The position of the first element in `base`.
    pub offset: usize,
    /// What is added to `offset` at run time.
    pub shifts: Vec<Shift<'m>>,
    pub layout: Strided,
    /// The ops between `base` and the value.
    pub ops: Vec<Op<'m>>,
}

/// The start of a dynamic slice along one dimension.
pub(crate) struct Shift<'m> {
    /// An `i32` or `i64`, which is clamped to `0..=limit`.
    pub index: Value<'m>,
    pub limit: usize,
    pub stride: usize,
}

impl<'m> View<'m> {
    /// Looks through as many transposes, reshapes, slices and broadcasts as strides can express,
    /// as long as they are in the block of `user`.
    pub(crate) fn of(value: Value<'m>, user: Op<'m>) -> Self {
        let is_local = |op: Op<'m>| op.block().map(Block::id) == user.block().map(Block::id);
        let producer =
            |value: Value<'m>| value.defining_op().filter(|&op| is_view(op) && is_local(op));
        let chain: Vec<Op<'m>> =
            std::iter::successors(producer(value), |op| producer(op.operands().at(0)))
                .take(MAX_CHAIN)
                .collect();
        let mut view = Self::whole(chain.last().map_or(value, |op| op.operands().at(0)));
        for &op in chain.iter().rev() {
            if view.apply(op).is_none() {
                view = Self::whole(op.results().at(0));
            }
        }
        view
    }

    /// All of `base`, in its own order.
    pub(crate) fn whole(base: Value<'m>) -> Self {
        Self {
            base,
            offset: 0,
            shifts: Vec::new(),
            layout: Strided::row_major(shape_of(base)),
            ops: Vec::new(),
        }
    }

    /// The dimension that vectors would lie along, if their lanes are further apart here than in a
    /// copy, and that copy would repeat no element.
    pub(crate) fn spread_dim(&self) -> Option<usize> {
        let Strided { sizes, strides } = &self.layout;
        let dim = sizes.iter().rposition(|&size| size >= SHORT)?;
        let repeats = sizes.iter().zip(strides).any(|(&size, &stride)| size > 1 && stride == 0);
        (!repeats && strides[dim] > sizes[dim + 1..].iter().product()).then_some(dim)
    }

    fn apply(&mut self, op: Op<'m>) -> Option<()> {
        let map = IndexMap::of_view(op)?;
        let (old, sizes) = (&self.layout, map.result_shape);
        let mut strides = match map.coordinates() {
            Some(_) => vec![0; sizes.len()],
            None => reshaped_strides(old, sizes)?,
        };
        for (&coordinate, &stride) in map.coordinates().into_iter().flatten().zip(&old.strides) {
            match coordinate {
                Coordinate::Same { dim } => strides[dim] = stride,
                Coordinate::Repeated { .. } => {}
                Coordinate::Strided { dim, start, step } => {
                    strides[dim] = usize::try_from(step).ok()?.saturating_mul(stride);
                    self.offset += start as usize * stride;
                }
                Coordinate::Shifted { dim, start: index, limit } => {
                    let is_plain =
                        matches!(*index.ty().element()?, ElementType::I32 | ElementType::I64);
                    self.shifts.push(is_plain.then_some(Shift { index, limit, stride })?);
                    strides[dim] = stride;
                }
                _ => return None,
            }
        }
        self.layout = Strided { sizes: sizes.to_vec(), strides };
        self.ops.push(op);
        Some(())
    }
}

fn is_view(op: Op<'_>) -> bool {
    IndexMap::of_view(op).is_some() && len_of(op.results().at(0)) > 0
}

/// The strides that walk the elements of `old` in the same order under other sizes, if any do.
fn reshaped_strides(old: &Strided, sizes: &[usize]) -> Option<Vec<usize>> {
    let mut dims = old.sizes.iter().zip(&old.strides).filter(|(size, _)| **size != 1).rev();
    let mut strides = vec![0; sizes.len()];
    // What is left of a run of evenly spaced elements.
    let (mut left, mut stride) = (1, 1);
    for (dim, &size) in sizes.iter().enumerate().rev() {
        while left % size != 0 {
            let (&next_size, &next_stride) = dims.next()?;
            if left == 1 {
                stride = next_stride;
            } else if next_stride != stride * left {
                return None;
            }
            left *= next_size;
        }
        strides[dim] = stride;
        (left, stride) = (left / size, stride * size);
    }
    Some(strides)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reshape_splits_any_dimension_but_merges_only_adjacent_ones() {
        let transposed = Strided::row_major(&[4, 6]).permuted(&[1, 0]);
        assert_eq!(reshaped_strides(&transposed, &[2, 3, 2, 2]), Some(vec![3, 1, 12, 6]));
        assert_eq!(reshaped_strides(&transposed, &[24]), None);
        assert_eq!(reshaped_strides(&Strided::row_major(&[4, 6]), &[3, 8]), Some(vec![8, 1]));
    }
}
