//! Runs a planned Winograd convolution.
//!
//! Addresses are those of indices within the arrays, whose extents `run` checks, or within buffers
//! that `new` sizes; and threads divide lines and units, which share nothing that is written.

use std::ops::Range;

use super::{Winograd, padded_inputs};
use crate::cpu::Cpu;
use crate::kernels::layout::{fill_steps, pieces, product, share};
use crate::kernels::memory::{LINE, Scratch, SharedBytes};
use crate::kernels::simd::{MAX_INPUTS, Mix, Panel, Upcoming, VectorMatrix};
use crate::kernels::{Block, Job};

/// Stands for a pixel of padding, in any working type.
static ZEROS: [u64; 64] = [0; 64];

impl Winograd {
    /// Takes an epilogue only for a result in the order `[batch, spatial.., feature]`.
    pub(in crate::kernels::convolution) fn run(&self, cpu: &Cpu, job: Job<'_>) {
        let Job { operands: [lhs, rhs], out, mut scratch, epilogue, .. } = job;
        let [lhs_bytes, rhs_bytes, out_bytes] = self.geometry.extents;
        let call = Call {
            plan: self,
            lhs: &lhs[..lhs_bytes],
            rhs: &rhs[..rhs_bytes],
            out: SharedBytes::new(&mut out[..out_bytes]),
            input: SharedBytes::new(scratch.take(self.points * self.point_bytes)),
        };
        self.transform_tasks.run(cpu, scratch.rest(), &|task, _, mut scratch| {
            let zeros =
                scratch.take(self.geometry.in_features.size * self.routines.working.bytes());
            zeros.fill(0);
            share(self.input_lines, self.transform_tasks.count(), task)
                .for_each(|line| call.transform_line(line, zeros));
        });
        self.multiply_tasks.run(cpu, scratch.rest(), &|task, worker, mut scratch| {
            let [weights, sums, tables] = self.unit_buffers().map(|bytes| scratch.take(bytes));
            let (features, lanes) = (self.geometry.out_features.size, self.routines.lanes);
            for unit in share(product(self.cuts), self.multiply_tasks.count(), task) {
                let rows = share(self.out_rows.count(), self.cuts[0], unit / self.cuts[1]);
                let vectors = share(features.div_ceil(lanes), self.cuts[1], unit % self.cuts[1]);
                let columns = vectors.start * lanes..features.min(vectors.end * lanes);
                call.multiply(&rows, &columns, weights, sums, Scratch::new(tables));
                call.transform_sums(&rows, &columns, sums);
                if let Some(epilogue) = epilogue {
                    let outputs = self.geometry.split().0.outputs;
                    let pixel =
                        |row: usize| row / self.tiles * outputs + row % self.tiles * self.tile;
                    epilogue(Block {
                        rows: pixel(rows.start)..pixel(rows.end),
                        columns,
                        worker,
                        output: call.out.start(),
                    });
                }
            }
        });
    }
}

/// What every thread of one run shares.
struct Call<'a> {
    plan: &'a Winograd,
    lhs: &'a [u8],
    rhs: &'a [u8],
    out: SharedBytes<'a>,
    input: SharedBytes<'a>,
}

impl Call<'_> {
    /// The offset in `lhs` of a line of the transformed input, unless it is all padding.
    fn line_offset(&self, mut line: usize) -> Option<isize> {
        let mut offset = 0;
        for dim in self.plan.geometry.split().1.iter().rev() {
            let count = padded_inputs(dim);
            let input = dim.phases[0].first_input + (line % count) as isize;
            offset += (0..dim.inputs as isize).contains(&input).then(|| input * dim.lhs_step)?;
            line /= count;
        }
        Some(offset + line as isize * self.plan.geometry.batch.lhs)
    }

    /// The input at `index` of the line at `offset`, unless it is padding.
    fn pixel(&self, offset: Option<isize>, index: usize) -> Option<*const u8> {
        let dim = self.plan.geometry.split().0;
        let input = dim.phases[0].first_input + index as isize;
        let offset = offset.filter(|_| (0..dim.inputs as isize).contains(&input))?;
        Some(self.lhs.as_ptr().wrapping_offset(offset + input * dim.lhs_step))
    }

    fn transform_line(&self, line: usize, zeros: &[u8]) {
        let (plan, offset) = (self.plan, self.line_offset(line));
        for tile in 0..plan.tiles {
            let input =
                |index| self.pixel(offset, tile * plan.tile + index).unwrap_or(zeros.as_ptr());
            let inputs: [_; MAX_INPUTS] = std::array::from_fn(input);
            let job = Mix {
                inputs: &inputs[..plan.points],
                weights: plan.transforms[0].as_ptr(),
                outputs: plan.points,
                out: self.input.start().wrapping_add((line * plan.tiles + tile) * zeros.len()),
                out_step: plan.point_bytes as isize,
                lines: 1,
                line_steps: [0; 2],
                columns: plan.geometry.in_features.size,
            };
            // SAFETY: see the module's comment.
            unsafe { (plan.routines.mix)(&job) };
        }
    }

    /// The bytes between the rows of a unit's sums, and between its points.
    fn sum_steps(&self, rows: &Range<usize>, columns: &Range<usize>) -> [usize; 2] {
        let row = columns.len().next_multiple_of(self.plan.routines.lanes)
            * self.plan.routines.working.bytes();
        [row, rows.len() * row + LINE]
    }

    fn multiply(
        &self,
        rows: &Range<usize>,
        columns: &Range<usize>,
        weights: &mut [u8],
        sums: &mut [u8],
        mut tables: Scratch<'_>,
    ) {
        let plan @ Winograd { geometry, routines, .. } = self.plan;
        let (inner, width) = (geometry.split().0, routines.working.bytes());
        let ([row_bytes, point_bytes], taps) =
            (self.sum_steps(rows, columns), inner.phases[0].taps);
        let lhs_rows = plan.input_rows.tabulate(rows.clone(), tables.take(rows.len()));
        let out_rows = fill_steps(tables.take(rows.len()), 0, row_bytes as isize);
        let lhs_depth = fill_steps(tables.take(plan.block_depth), 0, width as isize);
        let pairs = row_bytes / (2 * LINE) + 1;
        let list: &mut [usize] = tables.take(taps * plan.block_depth * pairs);
        // Lanes beyond the columns are never stored, but a subnormal in one would be slow.
        if !columns.len().is_multiple_of(routines.lanes) {
            weights.fill(0);
        }

        let blocks = plan.outer_taps.iter().flat_map(|&[input, rhs]| {
            pieces(0..geometry.in_features.size, plan.block_depth).map(move |depth| {
                let rhs = rhs
                    + depth.start as isize * geometry.in_features.rhs
                    + (columns.start * width) as isize;
                let filter: [_; MAX_INPUTS] = std::array::from_fn(|tap| {
                    self.rhs.as_ptr().wrapping_offset(rhs + tap as isize * inner.tap_step)
                });
                (
                    self.input.start().wrapping_offset(input).wrapping_add(depth.start * width),
                    filter,
                    depth.len(),
                )
            })
        });
        let (mut blocks, mut accumulate) = (blocks.peekable(), false);
        while let Some((input, filter, depth)) = blocks.next() {
            let mut upcoming = Upcoming::new(list);
            if let Some(&(_, next, depth)) = blocks.peek() {
                next[..taps]
                    .iter()
                    .for_each(|&tap| upcoming.add(tap, row_bytes, depth, geometry.in_features.rhs));
            }
            let upcoming = upcoming.addresses();
            let transform = Mix {
                inputs: &filter[..taps],
                weights: plan.transforms[1].as_ptr(),
                outputs: plan.points,
                out: weights.as_mut_ptr(),
                out_step: (depth * row_bytes + LINE) as isize,
                lines: depth,
                line_steps: [geometry.in_features.rhs, row_bytes as isize],
                columns: columns.len(),
            };
            // SAFETY: see the module's comment.
            unsafe { (routines.mix)(&transform) };
            for point in 0..plan.points {
                let panel = Panel {
                    lhs: input.wrapping_add(point * plan.point_bytes),
                    lhs_rows,
                    lhs_depth: &lhs_depth[..depth],
                    rhs: transform.out.wrapping_offset(point as isize * transform.out_step),
                    rhs_step: row_bytes as isize,
                    out: sums[point * point_bytes..][..point_bytes].as_mut_ptr(),
                    out_rows,
                    columns: columns.len(),
                    accumulate,
                    upcoming: &upcoming[share(upcoming.len(), plan.points, point)],
                    streams: false,
                };
                // SAFETY: see the module's comment.
                unsafe { (routines.multiply_panel)(&panel) };
            }
            accumulate = true;
        }
    }

    fn transform_sums(&self, rows: &Range<usize>, columns: &Range<usize>, sums: &[u8]) {
        let (plan, [row_bytes, point_bytes]) = (self.plan, self.sum_steps(rows, columns));
        let inner = plan.geometry.split().0;
        let out = self.out.start().wrapping_add(columns.start * plan.routines.working.bytes());
        for (index, row) in rows.clone().enumerate() {
            let inputs: [_; MAX_INPUTS] = std::array::from_fn(|point| {
                sums.as_ptr().wrapping_add(point * point_bytes + index * row_bytes)
            });
            let job = Mix {
                inputs: &inputs[..plan.points],
                weights: plan.transforms[2].as_ptr(),
                outputs: plan.tile.min(inner.outputs - row % plan.tiles * plan.tile),
                out: out.wrapping_offset(plan.out_rows.offset(row)),
                out_step: inner.out_step,
                lines: 1,
                line_steps: [0; 2],
                columns: columns.len(),
            };
            // SAFETY: see the module's comment.
            if !unsafe { (plan.routines.mix)(&job) } {
                for output in 0..job.outputs {
                    self.sum_directly(
                        row,
                        output,
                        columns,
                        job.out.wrapping_offset(output as isize * job.out_step),
                    );
                }
            }
        }
    }

    /// Computes one output of a tile by the definition. The transforms turn an infinity into NaN
    /// and spread it over the tile, so tiles that are not finite are done again this way.
    fn sum_directly(&self, row: usize, output: usize, columns: &Range<usize>, out: *mut u8) {
        let plan @ Winograd { geometry, routines, .. } = self.plan;
        let (inner, width) = (geometry.split().0, routines.working.bytes());
        let line_bytes = (plan.tiles * geometry.in_features.size * width) as isize;
        // SAFETY: see the module's comment.
        unsafe { out.write_bytes(0, columns.len() * width) };
        for [input, rhs] in &plan.outer_taps {
            let offset =
                self.line_offset(((plan.input_rows.offset(row) + input) / line_bytes) as usize);
            for tap in 0..inner.phases[0].taps {
                let pixel = self.pixel(offset, row % plan.tiles * plan.tile + output + tap);
                let matrix = rhs + tap as isize * inner.tap_step + (columns.start * width) as isize;
                for depth in pieces(0..geometry.in_features.size, ZEROS.len()) {
                    let first_line = depth.start as isize * geometry.in_features.rhs;
                    let job = VectorMatrix {
                        lhs: pixel.map_or(ZEROS.as_ptr().cast(), |it| {
                            it.wrapping_add(depth.start * width)
                        }),
                        lhs_rows: &[0],
                        matrix: self.rhs.as_ptr().wrapping_offset(matrix + first_line),
                        line_step: geometry.in_features.rhs,
                        depth: depth.len(),
                        columns: columns.len(),
                        out,
                        out_rows: &[0],
                        accumulate: true,
                    };
                    // SAFETY: see the module's comment.
                    unsafe { (routines.combine_working_lines)(&job) };
                }
            }
        }
    }
}
