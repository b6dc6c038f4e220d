//! Copying between two arrangements of one array.

use smallvec::SmallVec;

/// So many elements span few enough cache lines on both sides, however they are strided.
const BLOCK: usize = 1024;

#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    /// In bytes, in the source and in the destination.
    strides: [isize; 2],
}

/// Copies elements of `width` bytes. The first lies at `origin` in `from`, and at the start of `to`.
pub(crate) fn copy(
    (shape, width): (&[usize], usize),
    (from, origin, from_strides): (&[u8], usize, &[isize]),
    (to, to_strides): (&mut [u8], &[isize]),
) {
    if shape.contains(&0) {
        return;
    }
    let strides = from_strides.iter().zip(to_strides);
    let axes = shape.iter().zip(strides).map(|(&size, (&f, &t))| Axis { size, strides: [f, t] });
    let mut axes: SmallVec<[Axis; 4]> = axes.filter(|axis| axis.size > 1).collect();
    axes.sort_by_key(|axis| std::cmp::Reverse(axis.strides[1]));
    // Axes that are contiguous on both sides make one wider element.
    let mut width = width;
    while let Some(inner) = axes.last().filter(|inner| inner.strides == [width as isize; 2]) {
        width *= inner.size;
        axes.pop();
    }
    Copier { from, to, width }.halves(&mut axes, [origin as isize, 0]);
}

struct Copier<'a> {
    from: &'a [u8],
    to: &'a mut [u8],
    width: usize,
}

impl Copier<'_> {
    /// Halves the longest axis until what is left fits in the cache.
    fn halves(&mut self, axes: &mut [Axis], at: [isize; 2]) {
        let longest = (0..axes.len()).max_by_key(|&axis| axes[axis].size);
        let elements: usize = axes.iter().map(|axis| axis.size).product();
        let Some(longest) = longest.filter(|_| elements > BLOCK) else {
            return self.block(axes, at);
        };
        let whole = axes[longest];
        let half = whole.size / 2;
        for (start, size) in [(0, half), (half, whole.size - half)] {
            axes[longest].size = size;
            self.halves(axes, whole.step(at, start));
        }
        axes[longest] = whole;
    }

    fn block(&mut self, axes: &[Axis], at: [isize; 2]) {
        match (axes, self.width) {
            ([], width) => self.row(Axis { size: 1, strides: [0; 2] }, at, width),
            // With a constant width, each element is one move rather than a call.
            (&[axis], 1) => self.row(axis, at, 1),
            (&[axis], 2) => self.row(axis, at, 2),
            (&[axis], 4) => self.row(axis, at, 4),
            (&[axis], 8) => self.row(axis, at, 8),
            (&[axis], width) => self.row(axis, at, width),
            ([outer, inner @ ..], _) => {
                (0..outer.size).for_each(|index| self.block(inner, outer.step(at, index)));
            }
        }
    }

    #[inline(always)]
    fn row(&mut self, axis: Axis, at: [isize; 2], width: usize) {
        for index in 0..axis.size {
            let [from, to] = axis.step(at, index).map(|offset| offset as usize);
            self.to[to..to + width].copy_from_slice(&self.from[from..from + width]);
        }
    }
}

impl Axis {
    fn step(self, at: [isize; 2], steps: usize) -> [isize; 2] {
        [0, 1].map(|side| at[side] + steps as isize * self.strides[side])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposed_reversed_repeated_and_contiguous_axes_are_copied() {
        let (rows, columns) = (70, 45);
        let from: Vec<u16> = (0..4000).collect();
        for (origin, strides) in [(0, [1, 70]), (3999, [-50, -1]), (7, [0, 2]), (3, [50, 1])] {
            let mut to = vec![0u16; rows * columns];
            let source = (bytemuck::cast_slice(&from), 2 * origin, &strides.map(|it| 2 * it)[..]);
            copy((&[rows, columns], 2), source, (bytemuck::cast_slice_mut(&mut to), &[90, 2]));
            for (index, &value) in to.iter().enumerate() {
                let (row, column) = ((index / columns) as isize, (index % columns) as isize);
                assert_eq!(
                    value as isize,
                    origin as isize + row * strides[0] + column * strides[1]
                );
            }
        }
    }
}
