//! One array of a contraction, seen as a batch of matrices.

use std::ops::Range;

use super::Axis;
use crate::layout::{Walk, extent};
use crate::simd::{MatrixCopy, PrefetchList};

/// Some rows and some columns.
pub(super) type Rectangle<'a> = [&'a Range<usize>; 2];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Matrices {
    start: isize,
    width: usize,
    pub batch: Walk,
    pub rows: Walk,
    pub columns: Walk,
    /// The bytes that the array must have.
    pub extent: usize,
}

impl Matrices {
    pub(super) fn new(
        start: isize,
        groups: [&[Axis]; 3],
        step: fn(&Axis) -> isize,
        width: usize,
    ) -> Self {
        let dim = |axis: &Axis| (axis.size, step(axis));
        let [batch, rows, columns] = groups.map(|axes| Walk::new(axes.iter().map(dim)));
        let extent = extent(start, groups.into_iter().flatten().map(dim), width);
        Self { start, width, batch, rows, columns, extent }
    }

    pub(super) fn matrix(&self, array: *const u8, batch: usize) -> *const u8 {
        array.wrapping_offset(self.offset(batch))
    }

    pub(super) fn offset(&self, batch: usize) -> isize {
        self.start.wrapping_add(self.batch.offset(batch))
    }

    /// Describes the copies that take a rectangle of `matrix` to `dense`, which has `dense_steps`.
    pub(super) fn for_each_copy(
        &self,
        matrix: *const u8,
        [rows, columns]: Rectangle<'_>,
        (dense, dense_steps): (*mut u8, [usize; 2]),
        mut copy: impl FnMut(MatrixCopy),
    ) {
        for row in self.rows.runs(rows.clone()) {
            for column in self.columns.runs(columns.clone()) {
                let offset = row.skipped * dense_steps[0] + column.skipped * dense_steps[1];
                copy(MatrixCopy {
                    sizes: [row.length, column.length],
                    from: matrix.wrapping_offset(row.offset + column.offset),
                    from_steps: [self.rows.step(), self.columns.step()],
                    to: dense.wrapping_add(offset),
                    to_steps: dense_steps.map(|step| step as isize),
                });
            }
        }
    }

    /// Lists the cache lines of the part `share` out of `0..whole` of a rectangle of `matrix`.
    pub(super) fn list_share(
        &self,
        matrix: *const u8,
        [rows, columns]: Rectangle<'_>,
        (share, whole): (Range<usize>, usize),
        list: &mut PrefetchList<'_>,
    ) {
        let (outer, lines, inner, within) = match self.width as isize {
            width if self.columns.step() == width => (&self.rows, rows, &self.columns, columns),
            width if self.rows.step() == width => (&self.columns, columns, &self.rows, rows),
            _ => return,
        };
        let scale = |bound: usize| lines.start + bound * lines.len() / whole;
        for lines in outer.runs(scale(share.start)..scale(share.end)) {
            for run in inner.runs(within.clone()) {
                let first = matrix.wrapping_offset(lines.offset + run.offset);
                list.add(first, run.length * self.width, lines.length, outer.step());
            }
        }
    }
}
