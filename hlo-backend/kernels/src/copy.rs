//! Copies between any two strided layouts: transposes, slices, broadcasts and plain large copies.

use std::cmp::Reverse;

use super::Strided;
use super::layout::{Walk, extent, product, share};
use super::memory::{SharedBytes, Tasks, l1_elements};
use super::simd::{MatrixCopy, Mover};
use hlo_cpu::Cpu;

/// The sides of a tile are multiples of the widest square that is transposed in registers.
const SIDE_MULTIPLE: usize = 16;
/// The widest element that has a routine of its own.
const MAX_UNIT: usize = 16;
/// About what a copy gets through. An element counts as at least `MIN_ELEMENT_BYTES`, since narrower
/// ones are not moved in vectors.
const BYTES_PER_CYCLE: usize = 8;
const MIN_ELEMENT_BYTES: usize = 4;
/// Finding a tile in both arrays takes a few divisions.
const START_TILE_CYCLES: usize = 20;

/// A loop of a copy, with its steps in bytes.
#[derive(Clone, Copy, Debug)]
struct Dim {
    size: usize,
    from: isize,
    to: isize,
}

/// A copy, cut into tiles that are read and written in whole cache lines where the strides allow.
#[derive(Debug)]
pub struct CopyKernel {
    mover: Mover,
    /// The two dimensions of a tile, and how much of each it covers.
    inner: [Dim; 2],
    tile: [usize; 2],
    /// The offsets of the tiles' planes in the source and in the destination.
    planes: [Walk; 2],
    extents: [usize; 2],
    tasks: Tasks,
}

impl CopyKernel {
    /// Copies `from`, with elements of `width` bytes, to a row-major array of the same sizes.
    pub fn new(from: &Strided, width: usize, cpu: &Cpu) -> Self {
        let mut dims = merged(dims(from, &Strided::row_major(&from.sizes), [width; 2]));
        // Neighbours that stay together move as one larger element, or as several of a known width.
        let mut bytes = width;
        if let Some(inner) = dims.pop_if(|inner| inner.from == inner.to && inner.size > 0) {
            bytes = bytes.saturating_mul(inner.size);
        }
        let unit = 1 << bytes.trailing_zeros().min(MAX_UNIT.ilog2());
        dims.push(Dim { size: bytes / unit, from: unit as isize, to: unit as isize });
        Self::with_mover(dims, Mover::of_width(cpu, unit), cpu)
    }

    /// Copies `from` to `to`, which is dense in some order, converting each element.
    pub(super) fn converting(from: &Strided, to: &Strided, mover: Mover, cpu: &Cpu) -> Self {
        let dims = dims(from, to, mover.widths);
        let mut step = mover.widths[1] as isize;
        for dim in dims.iter().rev().filter(|dim| dim.size > 1 && from.count() > 0) {
            assert_eq!(dim.to, step, "the destination of a copy is not dense");
            step = step.saturating_mul(dim.size as isize);
        }
        Self::with_mover(dims, mover, cpu)
    }

    fn with_mover(dims: Vec<Dim>, mover: Mover, cpu: &Cpu) -> Self {
        let [from_width, to_width] = mover.widths;
        let extents = [
            extent(0, dims.iter().map(|dim| (dim.size, dim.from)), from_width),
            extent(0, dims.iter().map(|dim| (dim.size, dim.to)), to_width),
        ];
        let mut dims = merged(dims);
        let single = Dim { size: 1, from: 0, to: 0 };
        let columns = dims.pop().unwrap_or(single);
        // The rows of a tile run along whichever other dimension is closest in the source.
        let closest = (0..dims.len())
            .rev()
            .filter(|&dim| dims[dim].from != 0)
            .min_by_key(|&dim| dims[dim].from);
        let rows = closest.or(dims.len().checked_sub(1)).map_or(single, |dim| dims.remove(dim));

        // A square tile and its copy fit the L1 cache together.
        let side = ((l1_elements(cpu.target()) / 2).isqrt() / SIDE_MULTIPLE).max(1) * SIDE_MULTIPLE;
        let area = side * side;
        let streams = columns.from == from_width as isize
            && rows.to == columns.to.saturating_mul(columns.size as isize);
        let least_rows = if streams { 1 } else { rows.size.clamp(1, side) };
        let tile_columns = columns.size.clamp(1, area / least_rows / SIDE_MULTIPLE * SIDE_MULTIPLE);
        let tile = [
            rows.size.clamp(1, (area / tile_columns).next_multiple_of(SIDE_MULTIPLE)),
            tile_columns,
        ];
        let planes = [
            Walk::new(dims.iter().map(|dim| (dim.size, dim.from))),
            Walk::new(dims.iter().map(|dim| (dim.size, dim.to))),
        ];
        let tiles = product([
            planes[0].count(),
            rows.size.div_ceil(tile[0]),
            columns.size.div_ceil(tile[1]),
        ]);
        let cycles = tile[0] * tile[1] * to_width.max(MIN_ELEMENT_BYTES) / BYTES_PER_CYCLE;
        let tasks = Tasks::balanced(cpu.target(), tiles, cycles + START_TILE_CYCLES, 0);
        Self { mover, inner: [rows, columns], tile, planes, extents, tasks }
    }

    /// # Panics
    /// If a slice is too short.
    pub fn run(&self, cpu: &Cpu, from: &[u8], to: &mut [u8]) {
        let (from, to) = (&from[..self.extents[0]], SharedBytes::new(&mut to[..self.extents[1]]));
        let [rows, columns] = self.inner;
        let [down, across] = [0, 1].map(|side| self.inner[side].size.div_ceil(self.tile[side]));
        self.tasks.run(cpu, &mut [], &|task, _, _| {
            for tile in share(self.planes[0].count() * down * across, self.tasks.count(), task) {
                let plane = tile / across / down;
                let (row, column) =
                    (tile / across % down * self.tile[0], tile % across * self.tile[1]);
                let from_offset = self.planes[0].offset(plane)
                    + row as isize * rows.from
                    + column as isize * columns.from;
                let to_offset = self.planes[1].offset(plane)
                    + row as isize * rows.to
                    + column as isize * columns.to;
                let copy = MatrixCopy {
                    sizes: [
                        self.tile[0].min(rows.size - row),
                        self.tile[1].min(columns.size - column),
                    ],
                    from: from.as_ptr().wrapping_offset(from_offset),
                    from_steps: [rows.from, columns.from],
                    to: to.start().wrapping_offset(to_offset),
                    to_steps: [rows.to, columns.to],
                };
                // SAFETY: the tile lies within both extents, and tiles of a dense array are apart.
                unsafe { (self.mover.copy)(&copy) };
            }
        });
    }
}

/// The dimensions in the order of the destination, outermost first.
fn dims(from: &Strided, to: &Strided, [from_width, to_width]: [usize; 2]) -> Vec<Dim> {
    let dim =
        |(dim, &size)| Dim { size, from: from.step(dim, from_width), to: to.step(dim, to_width) };
    let mut dims: Vec<_> = from.sizes.iter().enumerate().map(dim).collect();
    dims.sort_by_key(|dim| Reverse(dim.to));
    dims
}

/// Drops dimensions of size one, and joins those that are adjacent in both arrays.
fn merged(mut dims: Vec<Dim>) -> Vec<Dim> {
    dims.retain(|dim| dim.size != 1);
    dims.dedup_by(|inner, outer| {
        let whole = |step: isize| step.checked_mul(inner.size as isize);
        let adjacent = whole(inner.from) == Some(outer.from) && whole(inner.to) == Some(outer.to);
        if adjacent {
            *outer = Dim { size: outer.size.saturating_mul(inner.size), ..*inner };
        }
        adjacent
    });
    dims
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{CPUS, Random, indices, position};

    fn check(from: &Strided, width: usize) {
        let positions: Vec<_> =
            indices(&from.sizes).iter().map(|index| position(from, index) * width).collect();
        let mut random = Random(3);
        let bytes = positions.iter().max().map_or(0, |last| last + width);
        let source: Vec<u8> = (0..=bytes).map(|_| random.bits() as u8).collect();
        let expected: Vec<u8> =
            positions.iter().flat_map(|&at| &source[1..][at..at + width]).copied().collect();
        for cpu in CPUS.iter().flatten() {
            let mut out = vec![7; expected.len() + 2];
            CopyKernel::new(from, width, cpu).run(cpu, &source[1..], &mut out[1..]);
            assert!(out == [&[7][..], &expected, &[7]].concat(), "{from:?} of width {width}");
        }
    }

    #[test]
    fn any_layout_and_width() {
        let mut random = Random(4);
        for _ in 0..200 {
            let sizes: Vec<_> =
                (0..random.below(4)).map(|_| random.pick(&[0, 1, 2, 3, 3, 8, 17, 17])).collect();
            let mut from = random.layout(&sizes);
            if !sizes.is_empty() && random.below(5) == 0 {
                from.strides[random.below(sizes.len())] = 0;
            }
            check(&from, random.pick(&[1, 2, 3, 4, 4, 8, 16, 24]));
        }
    }

    #[test]
    fn a_shrunk_target_cuts_and_shares_a_small_transpose() {
        let from = Strided::row_major(&[20, 35]).permuted(&[1, 0]);
        let [_, _, shrunk] = &CPUS[0];
        let kernel = CopyKernel::new(&from, 4, shrunk);
        assert!(kernel.tile[0] < 35 && kernel.tile[1] < 20 && kernel.tasks.count() > 1);
        check(&from, 4);
    }

    #[test]
    fn several_tiles_and_threads() {
        for width in [1, 4, 8] {
            check(&Strided::row_major(&[2, 131, 150]).permuted(&[0, 2, 1]), width);
            check(&Strided::row_major(&[70_001]), width);
        }
    }
}
