//! Descriptions of arrays in memory, and ways to walk and divide them.

use std::ops::Range;

/// An element type that the arithmetic kernels read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    F32,
    F64,
    Bf16,
    F16,
    I8,
    U8,
    I16,
    I32,
}

impl Element {
    pub fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::Bf16 | Self::F16 | Self::I16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 => 8,
        }
    }
}

/// What a product multiplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operands {
    pub types: [Element; 2],
    /// Whether instructions that take subnormal numbers for zeros may be used.
    pub may_flush: bool,
}

/// Two operands of one type, whose subnormal numbers count.
impl From<Element> for Operands {
    fn from(element: Element) -> Self {
        Self { types: [element; 2], may_flush: false }
    }
}

/// The sizes of an array, and for each dimension the elements between neighbours.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strided {
    pub sizes: Vec<usize>,
    pub strides: Vec<usize>,
}

impl Strided {
    pub fn row_major(sizes: &[usize]) -> Self {
        Self::dense(sizes, &Vec::from_iter(0..sizes.len()))
    }

    /// An array without gaps whose dimensions lie in memory in `order`, outermost first.
    pub(super) fn dense(sizes: &[usize], order: &[usize]) -> Self {
        let (mut strides, mut stride) = (vec![0; sizes.len()], 1_usize);
        for &dim in order.iter().rev() {
            strides[dim] = stride;
            // Only the strides of an empty array can overflow, and they are never followed.
            stride = stride.saturating_mul(sizes[dim]);
        }
        Self { sizes: sizes.to_vec(), strides }
    }

    /// The same memory, with dimension `order[i]` as dimension `i`.
    pub fn permuted(&self, order: &[usize]) -> Self {
        let pick = |values: &[usize]| order.iter().map(|&dim| values[dim]).collect();
        Self { sizes: pick(&self.sizes), strides: pick(&self.strides) }
    }

    /// The bytes up to the end of the last element, for elements of `width` bytes. Saturates.
    pub fn extent(&self, width: usize) -> usize {
        let dims = self.sizes.iter().enumerate().map(|(dim, &size)| (size, self.step(dim, width)));
        extent(0, dims, width)
    }

    pub(super) fn count(&self) -> usize {
        product(self.sizes.iter().copied())
    }

    /// The stride of `dim` in bytes, for elements of `width` bytes.
    pub(super) fn step(&self, dim: usize, width: usize) -> isize {
        isize::try_from(self.strides[dim].saturating_mul(width)).unwrap_or(isize::MAX)
    }
}

/// A product in which a zero wins over an overflow.
pub(super) fn product(sizes: impl IntoIterator<Item = usize>) -> usize {
    sizes.into_iter().fold(1, usize::saturating_mul)
}

/// Part `index` of `0..total` cut into `parts` ranges whose lengths differ by at most one.
pub(super) fn share(total: usize, parts: usize, index: usize) -> Range<usize> {
    if parts == 1 {
        return 0..total;
    }
    let bound = |index: usize| total / parts * index + index.min(total % parts);
    bound(index)..bound(index + 1)
}

/// `range` cut into pieces of `length`, the last of which may be shorter.
pub(super) fn pieces(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let piece = start..range.end.min(start + length);
        start = piece.end;
        (!piece.is_empty()).then_some(piece)
    })
}

/// Several dimensions seen as one: maps a row-major index to an offset in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Walk {
    /// Sizes and steps, innermost first; never empty.
    dims: Vec<(usize, isize)>,
}

/// Consecutive indices of a [`Walk`] whose offsets are [`Walk::step`] apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    /// How many indices of the requested range came before this run.
    pub(super) skipped: usize,
    pub(super) length: usize,
    pub(super) offset: isize,
}

impl Walk {
    /// Takes sizes and steps, outermost first, and merges the dimensions that are adjacent in memory.
    pub(super) fn new(outermost_first: impl DoubleEndedIterator<Item = (usize, isize)>) -> Self {
        let mut dims: Vec<(usize, isize)> = Vec::new();
        for (size, step) in outermost_first.rev().filter(|&(size, _)| size != 1) {
            match dims.last_mut() {
                Some(inner) if inner.1.checked_mul(inner.0 as isize) == Some(step) => {
                    inner.0 = inner.0.saturating_mul(size);
                }
                _ => dims.push((size, step)),
            }
        }
        if dims.is_empty() {
            dims.push((1, 0));
        } else if dims.iter().any(|dim| dim.0 == 0) {
            dims = vec![(0, 0)];
        }
        Self { dims }
    }

    pub(super) fn count(&self) -> usize {
        product(self.dims.iter().map(|dim| dim.0))
    }

    /// The step of the innermost dimension.
    pub(super) fn step(&self) -> isize {
        self.dims[0].1
    }

    /// The size of the innermost dimension.
    pub(super) fn run_length(&self) -> usize {
        self.dims[0].0
    }

    /// Whether all neighbouring indices are [`step`](Self::step) apart.
    pub(super) fn is_even(&self) -> bool {
        self.dims.len() == 1
    }

    /// Whether all neighbouring indices are `step` bytes apart.
    pub(super) fn has_step(&self, step: usize) -> bool {
        self.is_even() && (self.step() == step as isize || self.run_length() == 1)
    }

    /// The walk over every `group`-th index, for runs that are whole groups.
    pub(super) fn in_groups(&self, group: usize) -> Self {
        let mut dims = self.dims.clone();
        dims[0] = (dims[0].0 / group, dims[0].1.wrapping_mul(group as isize));
        Self { dims }
    }

    pub(super) fn offset(&self, index: usize) -> isize {
        offset_in(&self.dims, index)
    }

    pub(super) fn runs(&self, range: Range<usize>) -> impl Iterator<Item = Run> {
        let ((size, step), outer) = (self.dims[0], &self.dims[1..]);
        let (mut line, mut within) = if outer.is_empty() {
            (0, range.start)
        } else {
            (range.start / size, range.start % size)
        };
        let (mut skipped, mut line_offset, mut lines_before_carry) = (0, 0, 0);
        std::iter::from_fn(move || {
            let length = (size - within).min(range.len() - skipped);
            if length == 0 {
                return None;
            }
            // Division is slow, so find a line's offset afresh only after a carry.
            if let Some(&(lines, line_step)) = outer.first() {
                if lines_before_carry == 0 {
                    line_offset = offset_in(outer, line);
                    lines_before_carry = lines - line % lines;
                } else {
                    line_offset += line_step;
                }
                lines_before_carry -= 1;
            }
            let run = Run { skipped, length, offset: line_offset + within as isize * step };
            (line, within, skipped) = (line + 1, 0, skipped + length);
            Some(run)
        })
    }

    /// Writes the offsets of `range` to the front of `table` and returns them.
    pub(super) fn tabulate<'t>(&self, range: Range<usize>, table: &'t mut [isize]) -> &'t [isize] {
        let table = &mut table[..range.len()];
        for run in self.runs(range) {
            fill_steps(&mut table[run.skipped..][..run.length], run.offset, self.step());
        }
        table
    }
}

/// Fills `table` with `first`, `first + step`, and so on.
pub(super) fn fill_steps(table: &mut [isize], first: isize, step: isize) -> &[isize] {
    let mut offset = first;
    for entry in &mut *table {
        *entry = offset;
        offset = offset.wrapping_add(step);
    }
    table
}

fn offset_in(innermost_first: &[(usize, isize)], mut index: usize) -> isize {
    let mut offset = 0;
    for &(size, step) in innermost_first {
        if index < size.max(1) {
            return offset + index as isize * step;
        }
        offset += (index % size) as isize * step;
        index /= size;
    }
    offset
}

/// The bytes that a buffer needs for elements of `width` at `start` plus any index of `dims`.
///
/// Gives `usize::MAX`, which no buffer has, if an element lies before the buffer or out of reach.
pub(super) fn extent(
    start: isize,
    dims: impl IntoIterator<Item = (usize, isize)>,
    width: usize,
) -> usize {
    let (mut low, mut high) = (start as i128, start as i128 + width as i128);
    for (size, step) in dims {
        let Some(last) = size.checked_sub(1) else { return 0 };
        let reach = last as i128 * step as i128;
        low = low.saturating_add(reach.min(0));
        high = high.saturating_add(reach.max(0));
    }
    usize::try_from(high).ok().filter(|_| low >= 0).unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walk_tabulates_any_range() {
        let walk = Walk::new([(2, 1000), (3, -100), (1, 7), (2, 8), (2, 4)].into_iter());
        let expected: Vec<isize> =
            (0..24).map(|i| i / 12 * 1000 - i / 4 % 3 * 100 + i % 4 * 4).collect();
        assert_eq!(walk.run_length(), 4);
        for start in 0..24 {
            assert_eq!(walk.offset(start), expected[start]);
            for end in start..=24 {
                assert_eq!(walk.tabulate(start..end, &mut [0; 24]), &expected[start..end]);
            }
        }
    }

    #[test]
    fn extents_cover_every_element() {
        assert_eq!(extent(40, [(3, -20), (2, 4)], 4), 48);
        assert_eq!(extent(36, [(3, -20), (2, 4)], 4), usize::MAX);
        assert_eq!(extent(0, [(usize::MAX, isize::MAX), (0, 4)], 4), 0);
    }
}
