//! Runs a contraction.
//!
//! `execute` checks each slice against the extent of its axes, and `new` has checked that no two
//! results overlap. Every address below is that of an index within the sizes, or lies in a buffer
//! sized by `Blocking::buffers`; and units, which are what threads divide, share no result.

use std::ops::Range;

use super::ContractionKernel;
use super::blanks::Blanks;
use super::matrices::Rectangle;
use super::schedule::Work;
use super::summation::Method;
use crate::layout::{fill_steps, pieces, share};
use crate::memory::SharedBytes;
use crate::simd::{Panel, PrefetchList, VectorMatrix};
use crate::{Companion, Element, Epilogue, Job, OutputTile};
use hlo_cpu::Cpu;

/// What every thread of one run shares.
struct Call<'a> {
    kernel: &'a ContractionKernel,
    lhs: &'a [u8],
    rhs: &'a [u8],
    blanks: Option<&'a Blanks>,
    out: SharedBytes<'a>,
    partial: SharedBytes<'a>,
    epilogue: Option<&'a Epilogue<'a>>,
    companions: &'a [Companion],
}

/// One thread's scratch memory.
struct Workspace<'a> {
    worker: usize,
    rhs: &'a mut [u8],
    lhs: &'a mut [u8],
    out: &'a mut [u8],
    depth_offsets: &'a mut [isize],
    lhs_rows: &'a mut [isize],
    out_rows: &'a mut [isize],
    prefetches: &'a mut [usize],
}

impl ContractionKernel {
    pub(super) fn execute(&self, cpu: &Cpu, job: Job<'_>) {
        let Job { operands: [lhs, rhs], out, mut scratch, epilogue, companions } = job;
        let (mut rhs, shared) = (rhs, scratch.take(self.shared_bytes()));
        let is_packed = self.blocking.reads_whole_copy;
        if !shared.is_empty() {
            self.pack_operand(Some(cpu), rhs, shared);
            rhs = shared;
        }
        let call = Call {
            kernel: self,
            // Zero times a weight that is not finite is NaN.
            blanks: self
                .blanks
                .as_ref()
                .filter(|_| self.is_prepacked && rhs[self.packed_bytes()] != 0),
            lhs: &lhs[..self.arrays.lhs.extent],
            rhs: &rhs[..if is_packed { self.packed_bytes() } else { self.arrays.rhs.extent }],
            out: SharedBytes::new(&mut out[..self.arrays.out.extent]),
            partial: SharedBytes::new(scratch.take(self.partial_bytes())),
            epilogue,
            companions,
        };
        let (buffers, all_units) = (self.blocking.buffers(&self.routines), self.blocking.units);
        self.tasks.run(cpu, scratch.rest(), &|task, worker, mut scratch| {
            let mut space = Workspace {
                worker,
                rhs: scratch.take(buffers.rhs_bytes),
                lhs: scratch.take(buffers.lhs_bytes),
                out: scratch.take(buffers.out_bytes),
                depth_offsets: scratch.take(buffers.depth_offsets),
                lhs_rows: scratch.take(buffers.row_offsets),
                out_rows: scratch.take(buffers.row_offsets),
                prefetches: scratch.take(buffers.prefetches),
            };
            let units = share(all_units, self.tasks.count(), task);
            // The same thread will probably take the next task too, so look ahead into it.
            let mut blocks = (units.start..all_units).flat_map(|unit| self.blocks_of(unit));
            let (mut next, mut units_left) = (blocks.next(), units.len());
            while let Some(work) = next.take().filter(|_| units_left > 0) {
                next = blocks.next();
                units_left -= usize::from(work.is_last);
                call.run_block(&work, next.as_ref(), &mut space);
            }
        });
        if self.blocking.depth_parts > 1 {
            call.add_up_parts();
        }
    }
}

impl Call<'_> {
    fn run_block(&self, work: &Work, next: Option<&Work>, space: &mut Workspace<'_>) {
        let ContractionKernel { blocking, arrays, routines, .. } = self.kernel;
        let (width, uses_tiles) = (routines.working.bytes(), blocking.method.uses_tiles());
        let microkernel = &routines.microkernel;
        let packed_row_step = self.kernel.packed_depth_bytes(work.depth.len()) as isize;
        // The other methods have a contiguous depth, and need only its start.
        let lanes = if uses_tiles { microkernel.lanes_for(work.depth.len()) } else { 1 };
        let lhs_depth = if blocking.packs_lhs {
            fill_steps(&mut space.depth_offsets[..lanes], 0, width as isize)
        } else {
            let first = microkernel.lanes_for(work.depth.start);
            self.kernel.lhs_lanes.tabulate(first..first + lanes, space.depth_offsets)
        };
        // A pair must not straddle two runs of the left operand.
        let pairs_steps = blocking.pairs_steps
            && (blocking.packs_lhs
                || arrays.lhs.columns.is_even()
                || work.depth.start.is_multiple_of(2));

        for rows in pieces(work.rows.clone(), blocking.chunk_rows) {
            if blocking.packs_lhs {
                fill_steps(&mut space.lhs_rows[..rows.len()], 0, packed_row_step);
            } else {
                arrays.lhs.rows.tabulate(rows.clone(), space.lhs_rows);
            }
            let (buffer, out_rows) = self.place_sums(work, &rows, space.out, space.out_rows);
            let first_row = out_rows[0];
            // The first block has to write every sum.
            let count = self.blanks.filter(|_| !work.is_first).map_or(rows.len(), |blanks| {
                blanks.drop_rows(&work.depth, &rows, [space.lhs_rows, space.out_rows])
            });
            let (lhs_rows, out_rows) = (&space.lhs_rows[..count], &space.out_rows[..count]);
            let mut prefetches = PrefetchList::new(space.prefetches);
            self.list_prefetches(work, &rows, next, &mut prefetches);
            for batch in work.batches.clone() {
                let mut lhs = arrays.lhs.matrix(self.lhs.as_ptr(), batch);
                if blocking.packs_lhs {
                    // SAFETY: the chunk lies within the matrix.
                    unsafe { self.kernel.pack_chunk(lhs, [&rows, &work.depth], space.lhs) };
                    lhs = space.lhs.as_ptr();
                }
                let in_place = || {
                    arrays
                        .out
                        .matrix(self.out.start(), batch)
                        .cast_mut()
                        .wrapping_add(work.columns.start * width)
                };
                let chunk = Panel {
                    lhs,
                    lhs_rows,
                    lhs_depth,
                    pairs_steps,
                    rhs: arrays.rhs.matrix(self.rhs.as_ptr(), batch),
                    rhs_step: arrays.rhs.rows.step(),
                    out: buffer.unwrap_or_else(in_place),
                    out_rows,
                    columns: work.columns.len(),
                    accumulate: !work.is_first,
                    streams: blocking.streams_panels(),
                    prefetches: prefetches.addresses(),
                };
                // SAFETY: the chunk describes rows of this unit; see the module's comment.
                unsafe {
                    if uses_tiles {
                        self.multiply_tiles(
                            work,
                            batch,
                            &chunk,
                            rows.start == work.rows.start,
                            space.rhs,
                        );
                    } else {
                        self.multiply_lines(work, &chunk);
                    }
                    if work.is_last && blocking.buffers_out {
                        let first = chunk.out.wrapping_offset(first_row);
                        self.write_out(batch, [&rows, &work.columns], first, blocking.unit[1]);
                    }
                }
            }
            if let Some(epilogue) = self.epilogue.filter(|_| work.is_last) {
                epilogue(self.output_tile(work, rows, space.worker));
            }
        }
    }

    /// Lists what to fetch while the chunk with these `rows` is computed, the most urgent first.
    fn list_prefetches(
        &self,
        work: &Work,
        rows: &Range<usize>,
        next: Option<&Work>,
        list: &mut PrefetchList<'_>,
    ) {
        let ContractionKernel { blocking, arrays, epilogue_columns, .. } = self.kernel;
        let (batch, whole) = (work.batches.start, || (0..1, 1));
        if blocking.prefetches_out && work.is_last && self.epilogue.is_some() {
            let OutputTile { rows, columns, .. } = self.output_tile(work, rows.clone(), 0);
            for &Companion { address, width } in self.companions {
                let first = address + (rows.start * epilogue_columns + columns.start) * width;
                let (bytes, step) = (columns.len() * width, (epilogue_columns * width) as isize);
                list.add(std::ptr::without_provenance(first), bytes, rows.len(), step);
            }
        }
        let following = rows.end..work.rows.end.min(rows.end + blocking.chunk_rows);
        if blocking.prefetches_lhs && !following.is_empty() {
            let matrix = arrays.lhs.matrix(self.lhs.as_ptr(), batch);
            arrays.lhs.list_share(matrix, [&following, &work.depth], whole(), list);
        }
        if blocking.prefetches_next_results() && !following.is_empty() {
            let matrix = arrays.out.matrix(self.out.start(), batch);
            arrays.out.list_share(matrix, [&following, &work.columns], whole(), list);
        }
        if let Some(next) = next.filter(|_| blocking.prefetches_rhs) {
            let share = (rows.start - work.rows.start..rows.end - work.rows.start, work.rows.len());
            if blocking.reads_whole_copy {
                self.kernel.list_packed(self.rhs, next, share, list);
            } else {
                let matrix = arrays.rhs.matrix(self.rhs.as_ptr(), next.batches.start);
                arrays.rhs.list_share(matrix, [&next.depth, &next.columns], share, list);
            }
        }
    }

    /// The buffer for a chunk's sums, unless they go straight to the output, and their rows' offsets.
    fn place_sums<'t>(
        &self,
        work: &Work,
        rows: &Range<usize>,
        buffer: &mut [u8],
        table: &'t mut [isize],
    ) -> (Option<*mut u8>, &'t [isize]) {
        let ContractionKernel { blocking, arrays, routines, sizes, .. } = self.kernel;
        let width = routines.working.bytes();
        let (start, first_row, columns) = if blocking.depth_parts > 1 {
            let start = self.partial.start().wrapping_add(work.columns.start * width);
            (start, (work.part * sizes[0] + work.batches.start) * sizes[1] + rows.start, sizes[2])
        } else if blocking.buffers_out {
            let first_row = if blocking.buffers_unit { rows.start - work.rows.start } else { 0 };
            (buffer.as_mut_ptr(), first_row, blocking.unit[1])
        } else {
            return (None, arrays.out.rows.tabulate(rows.clone(), table));
        };
        let step = (columns * width) as isize;
        (Some(start), fill_steps(&mut table[..rows.len()], first_row as isize * step, step))
    }

    /// Cuts `chunk`, whose `rhs` is the whole matrix, into panels and multiplies each.
    ///
    /// # Safety
    /// `chunk` describes rows of `work` in this call's arrays, whose sums no other thread touches.
    unsafe fn multiply_tiles(
        &self,
        work: &Work,
        batch: usize,
        chunk: &Panel<'_>,
        is_first_chunk: bool,
        packed: &mut [u8],
    ) {
        let ContractionKernel { blocking, routines, .. } = self.kernel;
        let (width, each_panel) = (routines.working.bytes(), self.kernel.panels_of(work));
        let (panels, lanes) = (each_panel.len(), chunk.lhs_depth.len());
        for (index, (columns, row_bytes)) in each_panel.enumerate() {
            let (first, skipped) = (columns.start, columns.start - work.columns.start);
            let mut panel = Panel {
                out: chunk.out.wrapping_add(skipped * width),
                columns: columns.len(),
                prefetches: &chunk.prefetches[share(chunk.prefetches.len(), panels, index)],
                ..*chunk
            };
            // Whole vectors may run past the end of a row, but not past the end of the operand.
            let row = |depth: usize| {
                chunk
                    .rhs
                    .wrapping_offset(depth as isize * chunk.rhs_step)
                    .wrapping_add(first * width)
            };
            let fits =
                |depth: usize| row(depth).wrapping_add(row_bytes) <= self.rhs.as_ptr_range().end;
            if blocking.reads_whole_copy {
                let start = self.kernel.packed_offset(batch, &work.depth, first);
                let packed = &self.rhs[start..][..row_bytes * lanes];
                (panel.rhs, panel.rhs_step) = (packed.as_ptr(), row_bytes as isize);
            } else if blocking.method == Method::TilesInPlace
                && fits(work.depth.start)
                && fits(work.depth.end - 1)
            {
                panel.rhs = row(work.depth.start);
            } else {
                let place = if blocking.keeps_panels() { skipped * width * lanes } else { 0 };
                let packed = &mut packed[place..][..row_bytes * lanes];
                if is_first_chunk || !blocking.keeps_panels() {
                    let rectangle = [&work.depth, &columns];
                    // SAFETY: the panel lies within the matrix.
                    unsafe { self.kernel.pack_panel(chunk.rhs, rectangle, row_bytes, packed) };
                }
                (panel.rhs, panel.rhs_step) = (packed.as_ptr(), row_bytes as isize);
            }
            // SAFETY: the panel is a part of the chunk, with whole vectors of the right operand.
            unsafe { (routines.microkernel.multiply)(&panel) };
        }
    }

    /// # Safety
    /// As for [`multiply_tiles`](Self::multiply_tiles).
    unsafe fn multiply_lines(&self, work: &Work, chunk: &Panel<'_>) {
        let ContractionKernel { blocking, arrays, routines, .. } = self.kernel;
        let (rhs, width) = (&arrays.rhs, routines.working.bytes());
        let (routine, line_step) = match blocking.method {
            Method::CombineLines => (routines.combine_lines, rhs.rows.step()),
            _ => (routines.dot_lines, rhs.columns.step()),
        };
        for depth in rhs.rows.runs(work.depth.clone()) {
            for columns in rhs.columns.runs(work.columns.clone()) {
                let job = VectorMatrix {
                    lhs: chunk
                        .lhs
                        .wrapping_offset(chunk.lhs_depth[0])
                        .wrapping_add(depth.skipped * width),
                    lhs_rows: chunk.lhs_rows,
                    matrix: chunk.rhs.wrapping_offset(depth.offset + columns.offset),
                    line_step,
                    depth: depth.length,
                    columns: columns.length,
                    out: chunk.out.wrapping_add(columns.skipped * width),
                    out_rows: chunk.out_rows,
                    accumulate: chunk.accumulate || depth.skipped > 0,
                };
                // SAFETY: passed on to the caller; the method was chosen for these strides.
                unsafe { routine(&job) };
            }
        }
    }

    /// Converts and scatters a rectangle of sums whose rows have room for `row_length`.
    ///
    /// # Safety
    /// `sums` holds the rectangle, which lies within the output and which no other thread touches.
    unsafe fn write_out(
        &self,
        batch: usize,
        rectangle: Rectangle<'_>,
        sums: *mut u8,
        row_length: usize,
    ) {
        let ContractionKernel { arrays, routines, .. } = self.kernel;
        let width = routines.working.bytes();
        let out = arrays.out.matrix(self.out.start(), batch);
        arrays.out.for_each_copy(out, rectangle, (sums, [row_length * width, width]), |copy| {
            // SAFETY: passed on to the caller.
            unsafe { (routines.write.copy)(&copy.reversed()) }
        });
    }

    /// Sums the parts of the depth, a group at a time, until the first holds the total.
    fn add_up_parts(&self) {
        /// As many as `combine_lines` reads side by side, so that a group takes one pass.
        const GROUP: usize = 8;
        let ContractionKernel { blocking, routines, .. } = self.kernel;
        let [batches, rows, columns, _] = self.kernel.sizes;
        let matrix_bytes = rows * columns * routines.working.bytes();
        let part =
            |number: usize| self.partial.start().wrapping_add(number * batches * matrix_bytes);
        let (singles, doubles, integers) = ([1_f32; GROUP], [1_f64; GROUP], [1_i32; GROUP]);
        let ones = match routines.working {
            Element::F32 => singles.as_ptr().cast(),
            Element::I32 => integers.as_ptr().cast(),
            _ => doubles.as_ptr().cast(),
        };
        let mut parts = blocking.depth_parts;
        while parts > 1 {
            for (number, group) in pieces(0..parts, GROUP).enumerate() {
                let job = VectorMatrix {
                    lhs: ones,
                    lhs_rows: &[0],
                    matrix: part(group.start),
                    line_step: (batches * matrix_bytes) as isize,
                    depth: group.len(),
                    columns: batches * rows * columns,
                    out: part(number),
                    out_rows: &[0],
                    accumulate: false,
                };
                // SAFETY: the buffer holds these parts, and all the tasks have ended. The sum goes to
                // a part that is used up, or to the group's first, whose elements are read first.
                unsafe { (routines.combine_working_lines)(&job) };
            }
            parts = parts.div_ceil(GROUP);
        }
        for batch in 0..batches {
            let sums = part(0).wrapping_add(batch * matrix_bytes);
            // SAFETY: the first part holds every matrix, and all the tasks have ended.
            unsafe { self.write_out(batch, [&(0..rows), &(0..columns)], sums, columns) };
        }
    }

    fn output_tile(&self, work: &Work, rows: Range<usize>, worker: usize) -> OutputTile {
        let (rows, columns, batch_rows) = if self.kernel.transposes {
            (work.columns.clone(), rows, self.kernel.sizes[2])
        } else {
            (rows, work.columns.clone(), self.kernel.sizes[1])
        };
        let [first, last] =
            [work.batches.start, work.batches.end - 1].map(|batch| batch * batch_rows);
        OutputTile {
            rows: first + rows.start..last + rows.end,
            columns,
            worker,
            output: self.out.start(),
        }
    }
}
