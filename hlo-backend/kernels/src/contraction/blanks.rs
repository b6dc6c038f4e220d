//! The parts of a left operand that are known to be zero: the windows' taps that meet the padding.
//!
//! On a small image they are a good share of the work, such as 18% for 3 x 3 taps on 7 x 7 pixels.

use std::ops::Range;

use super::ContractionKernel;
use super::summation::FEW_ROWS;

/// With a block for each tap, fewer features would visit the sums too often.
const MIN_TAP_DEPTH: usize = 128;

#[derive(Debug)]
pub(super) struct Blanks {
    /// The steps of depth in each tap.
    pub tap_depth: usize,
    rows: usize,
    /// For each tap and then each row.
    is_blank: Vec<bool>,
}

impl ContractionKernel {
    /// Says that the left operand consists of contiguous pixels of `tap_depth` elements, and which of
    /// them, by their offset, are padding. Only a product with a prepacked operand makes use of it.
    pub(crate) fn declare_padding(&mut self, tap_depth: usize, is_padding: &dyn Fn(isize) -> bool) {
        let ([batches, rows, _, depth], lhs) = (self.sizes, &self.arrays.lhs);
        let suits = !self.swapped
            && batches == 1
            && rows <= FEW_ROWS
            && tap_depth >= MIN_TAP_DEPTH
            && !self.blocking.packs_lhs
            && self.blocking.depth_parts == 1
            && lhs.columns.step() == self.routines.operands[0].bytes() as isize
            && lhs.columns.run_length().is_multiple_of(tap_depth);
        if !suits {
            return;
        }
        let start = lhs.offset(0);
        let taps = (0..depth).step_by(tap_depth).map(|step| start + lhs.columns.offset(step));
        let pixels = taps.flat_map(|tap| (0..rows).map(move |row| tap + lhs.rows.offset(row)));
        self.blanks = Some(Blanks { tap_depth, rows, is_blank: pixels.map(is_padding).collect() });
    }
}

impl Blanks {
    /// Drops from both tables those of `rows` that are zero throughout `depth`, which lies within
    /// one tap. Returns how many are left.
    pub(super) fn drop_rows(
        &self,
        depth: &Range<usize>,
        rows: &Range<usize>,
        mut tables: [&mut [isize]; 2],
    ) -> usize {
        let is_blank = &self.is_blank[depth.start / self.tap_depth * self.rows..][rows.clone()];
        let mut kept = 0;
        for (row, &is_blank) in is_blank.iter().enumerate() {
            tables.iter_mut().for_each(|table| table[kept] = table[row]);
            kept += usize::from(!is_blank);
        }
        kept
    }
}
