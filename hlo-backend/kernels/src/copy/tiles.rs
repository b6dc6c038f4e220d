//! Any copy, as a series of small matrices.

use hlo_cpu::Cpu;

use super::Dim;
use crate::layout::{Walk, product, share};
use crate::memory::{SharedBytes, Tasks, l1_elements};
use crate::simd::{MatrixCopy, Mover};

/// The sides of a tile are multiples of the widest square that is transposed in registers.
const SIDE_MULTIPLE: usize = 16;
/// About what a copy gets through. An element counts as at least `MIN_ELEMENT_BYTES`, since narrower
/// ones are not moved in vectors.
const BYTES_PER_CYCLE: usize = 8;
const MIN_ELEMENT_BYTES: usize = 4;
/// Finding a tile in both arrays takes a few divisions.
const START_TILE_CYCLES: usize = 20;

/// A copy, cut into tiles that are read and written in whole cache lines where the strides allow.
#[derive(Debug)]
pub(super) struct Tiles {
    mover: Mover,
    /// The two dimensions of a tile, and how much of each it covers.
    inner: [Dim; 2],
    tile: [usize; 2],
    /// The offsets of the tiles' planes in the source and in the destination.
    planes: [Walk; 2],
    tasks: Tasks,
}

impl Tiles {
    pub(super) fn new(mut dims: Vec<Dim>, mover: Mover, cpu: &Cpu) -> Self {
        let [from_width, to_width] = mover.widths;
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
        Self { mover, inner: [rows, columns], tile, planes, tasks }
    }

    /// # Safety
    /// The arrays have the extents of the copy.
    pub(super) unsafe fn run(&self, cpu: &Cpu, from: &[u8], to: SharedBytes<'_>) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::CPUS;

    #[test]
    fn a_shrunk_target_cuts_and_shares_a_small_transpose() {
        let dims = vec![Dim { size: 35, from: 4, to: 80 }, Dim { size: 20, from: 140, to: 4 }];
        let [_, _, shrunk] = &CPUS[0];
        let tiles = Tiles::new(dims, Mover::of_width(shrunk, 4), shrunk);
        assert!(tiles.tile[0] < 35 && tiles.tile[1] < 20 && tiles.tasks.count() > 1);
    }
}
