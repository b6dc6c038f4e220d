//! Packs a right operand that never changes once, instead of in every run.
//!
//! The copy has the panels of each block of depth one after the other, in the order of their
//! columns, so that a unit reads each of its blocks as one stretch of memory.

use std::ops::Range;

use super::ContractionKernel;
use super::matrices::Matrices;
use super::schedule::Work;
use super::summation::Method;
use crate::layout::product;
use crate::simd::PrefetchList;
use crate::{PackedLayout, Packing};

/// A copy may have this many times the elements of its operand, for the sake of whole vectors. That
/// of a broadcast operand would hold all its repeats.
const MAX_GROWTH: usize = 4;

/// How an operand is cut into panels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Panels {
    source: Matrices,
    column_cuts: usize,
    depth_parts: usize,
    block_depth: usize,
    lanes: usize,
    panel_vectors: usize,
}

impl ContractionKernel {
    /// From now on takes a packed copy of an operand that `is_fixed`, if runs would pack it.
    pub(crate) fn prepack(&mut self, is_fixed: [bool; 2]) -> Option<Packing> {
        let (side, bytes) = (usize::from(!self.swapped), self.packed_bytes());
        let (blocking, rhs, routines) = (&self.blocking, &self.arrays.rhs, &self.routines);
        let is_compact =
            bytes / routines.working.bytes() / MAX_GROWTH <= rhs.extent / routines.operand.bytes();
        if !(is_fixed[side] && blocking.method == Method::PackedTiles && bytes > 0 && is_compact) {
            return None;
        }
        let panels = Panels {
            source: rhs.clone(),
            column_cuts: blocking.cuts[1],
            depth_parts: blocking.depth_parts,
            block_depth: blocking.block_depth,
            lanes: routines.lanes,
            panel_vectors: routines.panel_vectors,
        };
        let layout = PackedLayout::panels(panels, [routines.operand, routines.working]);
        self.is_prepacked = self.results() > 0;
        self.is_prepacked.then_some(Packing { side, bytes, layout })
    }

    /// The bytes of one step of depth in the copy.
    fn packed_line(&self) -> usize {
        self.sizes[2].next_multiple_of(self.routines.lanes) * self.routines.working.bytes()
    }

    pub(super) fn packed_bytes(&self) -> usize {
        product([self.sizes[0], self.sizes[3], self.packed_line()])
    }

    /// Where the panel of a block of `depth` that starts at `column` lies in the copy.
    pub(super) fn packed_offset(&self, batch: usize, depth: &Range<usize>, column: usize) -> usize {
        (batch * self.sizes[3] + depth.start) * self.packed_line()
            + column * depth.len() * self.routines.working.bytes()
    }

    /// Lists the cache lines of the part `share` out of `0..whole` of a block of the copy.
    pub(super) fn list_packed(
        &self,
        packed: &[u8],
        work: &Work,
        (share, whole): (Range<usize>, usize),
        list: &mut PrefetchList<'_>,
    ) {
        let [start, end] = [work.columns.start, work.columns.end]
            .map(|column| self.packed_offset(work.batches.start, &work.depth, column));
        let [from, to] =
            [share.start, share.end].map(|bound| start + bound * (end - start) / whole);
        if from < to {
            list.add(packed[from..].as_ptr(), to - from, 1, 0);
        }
    }

    /// Fills `packed`, which starts as zeros, from `operand`.
    ///
    /// # Panics
    /// If a slice is too short.
    pub(crate) fn pack_operand(&self, operand: &[u8], packed: &mut [u8]) {
        let (rhs, width) = (&self.arrays.rhs, self.routines.working.bytes());
        let operand = &operand[..rhs.extent];
        let blocks = (0..self.blocking.units).flat_map(|unit| self.blocks_of(unit));
        for work in blocks.filter(|work| work.rows.start == 0) {
            for batch in work.batches.clone() {
                for (columns, row_bytes) in self.panels_of(&work) {
                    let start = self.packed_offset(batch, &work.depth, columns.start);
                    let panel = &mut packed[start..][..row_bytes * work.depth.len()];
                    let (matrix, to) = (rhs.matrix(operand.as_ptr(), batch), panel.as_mut_ptr());
                    rhs.for_each_copy(
                        matrix,
                        [&work.depth, &columns],
                        (to, [row_bytes, width]),
                        |copy| {
                            // SAFETY: the rectangle lies within the operand's extent, and fits the panel.
                            unsafe { (self.routines.read.copy)(&copy) }
                        },
                    );
                }
            }
        }
    }
}
