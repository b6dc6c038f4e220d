//! Where the elements of a buffer lie in its allocation.

use std::ops::Range;

use hlo_ops::ir::StridedLayout;

/// A strided walk over a flat array. Its number of elements fits an `i64`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub offset: i64,
    pub sizes: Vec<usize>,
    pub strides: Vec<i64>,
}

/// A layout as a box in an allocation that has been given a shape to suit it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tile {
    pub shape: Vec<usize>,
    pub starts: Vec<usize>,
    pub sizes: Vec<usize>,
    /// The dimension of the layout that runs along each one of the box but the last, of size 1.
    pub dimensions: Vec<usize>,
}

impl Layout {
    /// Row-major from position 0, or `None` if there would be too many elements.
    pub fn dense(sizes: &[usize]) -> Option<Self> {
        let (mut strides, mut stride) = (vec![0; sizes.len()], 1i64);
        for (dimension, &size) in sizes.iter().enumerate().rev() {
            strides[dimension] = stride;
            stride = stride.checked_mul(size.max(1).try_into().ok()?)?;
        }
        Some(Self { offset: 0, sizes: sizes.to_vec(), strides })
    }

    /// This layout, with all that `stated` knows in place of its own.
    pub fn overridden_by(mut self, stated: Option<&StridedLayout>) -> Self {
        let Some(stated) = stated else { return self };
        self.offset = stated.offset().unwrap_or(self.offset);
        for (own, stated) in self.strides.iter_mut().zip(stated.strides()) {
            *own = stated.unwrap_or(*own);
        }
        self
    }

    pub fn len(&self) -> usize {
        self.sizes.iter().product()
    }

    /// The dimensions along which there is more than one element, with their sizes and strides.
    fn steps(&self) -> impl DoubleEndedIterator<Item = (usize, usize, i64)> {
        let all = self.sizes.iter().zip(&self.strides).enumerate();
        all.map(|(dimension, (&size, &stride))| (dimension, size, stride)).filter(|step| step.1 > 1)
    }

    /// From the lowest position to past the highest.
    pub fn span(&self) -> Range<i128> {
        if self.len() == 0 {
            return 0..0;
        }
        let start = i128::from(self.offset);
        self.steps().fold(start..start + 1, |span, (_, size, stride)| {
            let reach = (size as i128 - 1) * i128::from(stride);
            span.start + reach.min(0)..span.end + reach.max(0)
        })
    }

    /// Whether the elements follow each other in row-major order.
    pub fn is_contiguous(&self) -> bool {
        let mut due = 1;
        self.len() == 0
            || self.steps().rev().all(|(_, size, stride)| {
                due *= size as i64;
                stride == due / size as i64
            })
    }

    /// The position of each element, in row-major order. The layout must be within its allocation.
    pub fn positions(&self) -> Vec<usize> {
        let first = Vec::from_iter((self.len() > 0).then_some(self.offset));
        let all = self.steps().fold(first, |outer, (_, size, stride)| {
            let row = |start: i64| (0..size as i64).map(move |index| start + index * stride);
            outer.into_iter().flat_map(row).collect()
        });
        all.into_iter().map(|position| position as usize).collect()
    }

    /// The same elements, with the dimensions ordered from the longest stride to the shortest.
    pub fn in_memory_order(&self) -> Self {
        let mut steps: Vec<_> =
            self.sizes.iter().copied().zip(self.strides.iter().copied()).collect();
        steps.sort_by_key(|&(_, stride)| std::cmp::Reverse(stride.unsigned_abs()));
        let (sizes, strides) = steps.into_iter().unzip();
        Self { offset: self.offset, sizes, strides }
    }

    /// The box that holds the elements in an allocation of `length`, if they form one. A dimension
    /// of stride 0 has no place in it.
    pub fn as_tile(&self, length: usize) -> Option<Tile> {
        let mut steps: Vec<_> = self.steps().filter(|&(_, _, stride)| stride != 0).collect();
        steps.sort_by_key(|&(_, _, stride)| std::cmp::Reverse(stride));
        let (mut outer, mut rest) = (length, usize::try_from(self.offset).ok()?);
        let (mut shape, mut starts, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (size, stride) in steps.iter().map(|&(_, size, stride)| (size, stride)).chain([(1, 1)])
        {
            let stride = usize::try_from(stride).ok().filter(|stride| outer % stride == 0)?;
            (rest / stride + size <= outer / stride).then_some(())?;
            shape.push(outer / stride);
            starts.push(rest / stride);
            sizes.push(size);
            (outer, rest) = (stride, rest % stride);
        }
        Some(Tile { shape, starts, sizes, dimensions: steps.iter().map(|step| step.0).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn layout(offset: i64, sizes: &[usize], strides: &[i64]) -> Layout {
        Layout { offset, sizes: sizes.to_vec(), strides: strides.to_vec() }
    }

    #[test]
    fn a_transposed_block_is_a_tile_unless_it_crosses_a_row() {
        let tile = layout(5, &[3, 2], &[1, 4]).as_tile(12).unwrap();
        assert_eq!([tile.shape, tile.starts, tile.sizes], [[3, 4, 1], [1, 1, 0], [2, 3, 1]]);
        assert_eq!(tile.dimensions, [1, 0]);
        assert_eq!(layout(2, &[3, 2], &[1, 4]).as_tile(12), None);
        assert_eq!(layout(3, &[2], &[-1]).as_tile(4), None);
    }

    #[test]
    fn negative_strides_reach_below_the_offset() {
        let backwards = layout(4, &[2, 3], &[3, -2]);
        assert_eq!((backwards.span(), backwards.positions()), (0..8, vec![4, 2, 0, 7, 5, 3]));
    }
}
