//! Copies pieces of the operands into the format that the microkernel reads.

use std::ops::Range;

use super::ContractionKernel;
use crate::simd::MatrixCopy;

impl ContractionKernel {
    /// The bytes of a packed row of the left operand, or of a column of the right, for this `depth`.
    pub(super) fn packed_depth_bytes(&self, depth: usize) -> usize {
        self.routines.microkernel.lanes_for(depth).saturating_mul(self.routines.working.bytes())
    }

    /// Packs some rows of the left operand, one after the other.
    ///
    /// # Safety
    /// The rectangle lies within `matrix`, which is one of the left operand.
    pub(super) unsafe fn pack_chunk(
        &self,
        matrix: *const u8,
        [rows, depth]: [&Range<usize>; 2],
        packed: &mut [u8],
    ) {
        let (width, row_bytes) =
            (self.routines.working.bytes(), self.packed_depth_bytes(depth.len()));
        let packed = &mut packed[..rows.len() * row_bytes];
        if !depth.len().is_multiple_of(self.routines.microkernel.depth_multiple) {
            packed.fill(0);
        }
        // SAFETY: passed on to the caller; `packed` was just cut to fit.
        unsafe { self.pack(0, matrix, [depth, rows], (packed.as_mut_ptr(), [width, row_bytes])) };
    }

    /// Packs a panel of the right operand, whose rows have `row_bytes`.
    ///
    /// # Safety
    /// The rectangle lies within `matrix`, which is one of the right operand, and its columns fit.
    pub(super) unsafe fn pack_panel(
        &self,
        matrix: *const u8,
        [depth, columns]: [&Range<usize>; 2],
        row_bytes: usize,
        packed: &mut [u8],
    ) {
        let (microkernel, width) = (&self.routines.microkernel, self.routines.working.bytes());
        let packed = &mut packed[..microkernel.lanes_for(depth.len()) * row_bytes];
        // The spare lanes are never stored, but a subnormal in one would be slow.
        let has_spare_lanes = columns.len() * width < row_bytes;
        let whole_rows = if has_spare_lanes { 0 } else { depth.len() / microkernel.group };
        packed[whole_rows * row_bytes..].fill(0);
        // SAFETY: passed on to the caller; `packed` was just cut to fit.
        unsafe {
            self.pack(1, matrix, [depth, columns], (packed.as_mut_ptr(), [row_bytes, width]))
        };
    }

    /// The `lines` are the rows of operand 0 or the columns of operand 1. The `steps` are those
    /// between the lanes of a line and between lines.
    unsafe fn pack(
        &self,
        side: usize,
        matrix: *const u8,
        [depth, lines]: [&Range<usize>; 2],
        (packed, steps): (*mut u8, [usize; 2]),
    ) {
        let (microkernel, arrays) = (&self.routines.microkernel, &self.arrays);
        let (depth_walk, line_walk) = match side {
            0 => (&arrays.lhs.columns, &arrays.lhs.rows),
            _ => (&arrays.rhs.rows, &arrays.rhs.columns),
        };
        for line in line_walk.runs(lines.clone()) {
            for run in depth_walk.runs(depth.clone()) {
                let lane = run.skipped >> microkernel.group.trailing_zeros();
                let copy = MatrixCopy {
                    sizes: [run.length, line.length],
                    from: matrix.wrapping_offset(run.offset + line.offset),
                    from_steps: [depth_walk.step(), line_walk.step()],
                    to: packed.wrapping_add(lane * steps[0] + line.skipped * steps[1]),
                    to_steps: steps.map(|step| step as isize),
                };
                // SAFETY: passed on to the caller.
                unsafe {
                    match &microkernel.packers {
                        Some(it) => it[side].pack(&copy, run.skipped - lane * microkernel.group),
                        None => (self.routines.read[side].copy)(&copy),
                    }
                }
            }
        }
    }
}
