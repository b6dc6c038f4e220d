//! Lists the blocks of each unit of a contraction.

use std::ops::Range;

use super::ContractionKernel;
use super::blocking::Blocking;
use crate::layout::share;

/// One block of one unit.
pub(super) struct Work {
    /// Several only if their matrices are small enough to be one block and one chunk each.
    pub batches: Range<usize>,
    /// Which part of the depth the unit sums.
    pub part: usize,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub depth: Range<usize>,
    pub is_first: bool,
    pub is_last: bool,
}

impl ContractionKernel {
    /// The columns of each panel of a block, and the bytes of one of its rows when packed.
    pub(super) fn panels_of(
        &self,
        work: &Work,
    ) -> impl ExactSizeIterator<Item = (Range<usize>, usize)> {
        let (routines, Range { start, end }) = (&self.routines, work.columns.clone());
        let (lanes, vectors) = (routines.lanes, routines.vectors(end - start));
        let panels = if vectors <= routines.microkernel.panel_vectors {
            1
        } else {
            vectors.div_ceil(routines.microkernel.panel_vectors)
        };
        (0..panels).map(move |index| {
            let vectors = share(vectors, panels, index);
            let columns = start + vectors.start * lanes..end.min(start + vectors.end * lanes);
            (columns, vectors.len() * lanes * routines.working.bytes())
        })
    }

    pub(super) fn blocks_of(&self, mut unit: usize) -> impl Iterator<Item = Work> {
        let Blocking { cuts, depth_parts, block_depth, unit_batches, .. } = self.blocking;
        let [batches, rows, columns, depth] = self.sizes;
        let mut digit = |base: usize| {
            let digit = unit % base;
            unit /= base;
            digit
        };
        let mut cut = |size: usize, grain: usize, cuts: usize| {
            let grains = share(size.div_ceil(grain), cuts, digit(cuts));
            grains.start * grain..size.min(grains.end * grain)
        };
        let columns = cut(columns, self.routines.lanes, cuts[1]);
        let rows = cut(rows, Blocking::row_grain(&self.routines), cuts[0]);
        let part = digit(depth_parts);
        let multiple = self.routines.microkernel.depth_multiple;
        let whole = share(depth.div_ceil(multiple), depth_parts, part);
        let whole = whole.start * multiple..depth.min(whole.end * multiple);
        // An empty depth still takes one block, which writes zeros.
        let count = whole.len().div_ceil(block_depth).max(1);
        (0..count).map(move |index| {
            let start = whole.start + index * block_depth;
            Work {
                batches: unit * unit_batches..batches.min((unit + 1) * unit_batches),
                part,
                rows: rows.clone(),
                columns: columns.clone(),
                depth: start..whole.end.min(start + block_depth),
                is_first: index == 0,
                is_last: index + 1 == count,
            }
        })
    }
}
