//! Sums of products over strided axes: the engine behind both `dot_general` and convolution.
//!
//! The output is cut into *units* of one batch, some rows, some columns and one part of the
//! depth. A unit goes through its depth in *blocks*, each a piece of the right operand that fits
//! the L2 cache, and through its rows in *chunks*, which it hands to the epilogue as they finish.

mod blanks;
mod blocking;
mod cost;
#[allow(unsafe_code)]
mod execute;
mod matrices;
#[allow(unsafe_code)]
mod pack;
#[allow(unsafe_code)]
mod prepack;
mod schedule;
mod summation;

use std::cmp::Reverse;

use blanks::Blanks;
use blocking::Blocking;
use matrices::Matrices;
pub(super) use prepack::Panels;
use summation::Method;

use super::layout::{Walk, product};
use super::memory::{Scratch, Tasks};
use super::simd::Routines;
use super::{Element, Job, epilogue};
use hlo_cpu::{Cpu, Target};

/// A loop of a contraction, with the bytes that each step moves through each array.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axis {
    pub size: usize,
    pub lhs: isize,
    pub rhs: isize,
    pub out: isize,
}

/// `out[batch, row, column] = sum over depth of lhs[batch, row, depth] * rhs[batch, depth, column]`.
///
/// Each index stands for any number of axes, outermost first.
#[derive(Clone, Debug, Default)]
pub(super) struct Contraction {
    pub batch: Vec<Axis>,
    pub rows: Vec<Axis>,
    pub columns: Vec<Axis>,
    pub depth: Vec<Axis>,
    /// The offsets of index zero in `lhs`, `rhs` and `out`.
    pub starts: [isize; 3],
}

impl Contraction {
    /// The same sums, with the operands' roles exchanged.
    fn swapped(&self) -> Self {
        let swap = |axes: &[Axis]| {
            axes.iter().map(|&axis| Axis { lhs: axis.rhs, rhs: axis.lhs, ..axis }).collect()
        };
        let [lhs, rhs, out] = self.starts;
        Self {
            batch: swap(&self.batch),
            rows: swap(&self.columns),
            columns: swap(&self.rows),
            depth: swap(&self.depth),
            starts: [rhs, lhs, out],
        }
    }

    fn output_axes(&self) -> impl DoubleEndedIterator<Item = &Axis> {
        self.batch.iter().chain(&self.rows).chain(&self.columns)
    }

    /// Whether no two results share a byte, so that threads may write them independently.
    fn writes_apart(&self, width: usize) -> bool {
        let mut axes: Vec<_> = self.output_axes().filter(|axis| axis.size > 1).collect();
        axes.sort_by_key(|axis| axis.out.unsigned_abs());
        let mut reach = width;
        axes.iter().all(|axis| {
            let (step, inner) = (axis.out.unsigned_abs(), reach);
            reach = reach.saturating_add(step.saturating_mul(axis.size - 1));
            step >= inner
        })
    }
}

/// The three arrays of a contraction.
#[derive(Debug)]
struct Arrays {
    lhs: Matrices,
    rhs: Matrices,
    out: Matrices,
}

impl Arrays {
    fn new(problem: &Contraction, routines: &Routines) -> Self {
        let Contraction { batch, rows, columns, starts: [lhs, rhs, out], .. } = problem;
        // The order of the depth is free; follow the right operand through memory.
        let mut depth = problem.depth.clone();
        depth.sort_by_key(|axis| Reverse(axis.rhs.unsigned_abs()));
        let widths = routines.operands.map(Element::bytes);
        Self {
            lhs: Matrices::new(*lhs, [batch, rows, &depth], |axis| axis.lhs, widths[0]),
            rhs: Matrices::new(*rhs, [batch, &depth, columns], |axis| axis.rhs, widths[1]),
            out: Matrices::new(
                *out,
                [batch, rows, columns],
                |axis| axis.out,
                routines.result.bytes(),
            ),
        }
    }

    /// The numbers of batches, rows, columns and steps of depth.
    fn sizes(&self) -> [usize; 4] {
        [&self.out.batch, &self.out.rows, &self.out.columns, &self.lhs.columns].map(Walk::count)
    }
}

/// A [`Contraction`], ready to run.
#[derive(Debug)]
pub(super) struct ContractionKernel {
    target: Target,
    routines: Routines,
    arrays: Arrays,
    /// The numbers of batches, rows, columns and steps of depth.
    sizes: [usize; 4],
    /// The depth of a left operand that is read in place, in the steps that a lane holds.
    lhs_lanes: Walk,
    blocking: Blocking,
    tasks: Tasks,
    /// Whether `arrays` has the operands in each other's roles.
    swapped: bool,
    /// Whether the rows of `arrays` are the columns of the epilogue's matrix.
    transposes: bool,
    /// Whether chunks are rectangles of the epilogue's matrix; if not, it takes a pass of its own.
    chunks_are_tiles: bool,
    epilogue_columns: usize,
    /// Whether runs are given a packed copy in place of the right operand of `arrays`.
    is_prepacked: bool,
    /// What a run leaves out, if that copy has only finite numbers.
    blanks: Option<Blanks>,
}

impl ContractionKernel {
    /// An epilogue will see the output as a dense matrix with `epilogue_columns` columns.
    pub(super) fn new(
        problem: Contraction,
        routines: Routines,
        epilogue_columns: usize,
        cpu: &Cpu,
    ) -> Self {
        let width = routines.result.bytes();
        let is_empty = problem.output_axes().any(|axis| axis.size == 0);
        assert!(is_empty || problem.writes_apart(width), "the results of a contraction overlap");
        let mut problems = [(problem.swapped(), true), (problem, false)];
        // A transposed result is the epilogue's matrix if the operands are exchanged.
        let is_epilogue_matrix = |problem: &Contraction| {
            product(problem.columns.iter().map(|axis| axis.size)) == epilogue_columns
                && Walk::new(problem.output_axes().map(|axis| (axis.size, axis.out)))
                    .has_step(width)
        };
        if is_epilogue_matrix(&problems[0].0) && !is_epilogue_matrix(&problems[1].0) {
            problems.reverse();
        }
        let has_tiles = is_epilogue_matrix(&problems[1].0);
        let [other, natural] = problems.map(|(problem, swapped)| {
            let mut routines = if swapped { routines.swapped(cpu) } else { routines };
            let arrays = Arrays::new(&problem, &routines);
            if !Method::choose(&arrays, &routines).uses_tiles() {
                routines = routines.widened(cpu);
            }
            (cost::cycles(&arrays, &routines), arrays, routines, swapped)
        });
        let transposes = cost::is_clearly_faster(other.0, natural.0);
        let (_, arrays, routines, swapped) = if transposes { other } else { natural };
        let (blocking, tasks) = Blocking::new(&arrays, &routines, None, cpu.target());
        let chunks_are_tiles = has_tiles && blocking.depth_parts == 1;
        Self {
            lhs_lanes: arrays.lhs.columns.in_groups(routines.microkernel.group),
            target: *cpu.target(),
            routines,
            sizes: arrays.sizes(),
            arrays,
            blocking,
            tasks,
            swapped,
            transposes,
            chunks_are_tiles,
            epilogue_columns,
            is_prepacked: false,
            blanks: None,
        }
    }

    fn results(&self) -> usize {
        product(self.sizes[..3].iter().copied())
    }

    /// The bytes of the parts' sums, when the depth is cut into parts.
    fn partial_bytes(&self) -> usize {
        match self.blocking.depth_parts {
            1 => 0,
            parts => product([parts, self.results(), self.routines.working.bytes()]),
        }
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        Scratch::bytes_for([self.partial_bytes(), self.shared_bytes(), self.tasks.scratch_bytes()])
    }

    pub(super) fn run(&self, cpu: &Cpu, mut job: Job<'_>) {
        if self.results() == 0 {
            return;
        }
        if self.swapped {
            job.operands.reverse();
        }
        let afterwards = job.epilogue.take_if(|_| !self.chunks_are_tiles);
        self.execute(cpu, job.reborrow());
        if let Some(epilogue) = afterwards {
            let shape = [self.results() / self.epilogue_columns, self.epilogue_columns];
            epilogue::run_afterwards(cpu, job.out, shape, epilogue);
        }
    }
}

#[cfg(test)]
impl ContractionKernel {
    pub(super) fn skips_padding(&self) -> bool {
        self.is_prepacked && self.blanks.is_some()
    }

    /// Each way in which a run can differ, and whether this one takes it.
    pub(super) fn paths(&self) -> [(&'static str, bool); 20] {
        let Self { blocking, routines, sizes, .. } = self;
        [
            ("packed tiles", blocking.method == Method::PackedTiles),
            ("tiles in place", blocking.method == Method::TilesInPlace),
            ("combined lines", blocking.method == Method::CombineLines),
            ("dot lines", blocking.method == Method::DotLines),
            ("exchanged operands", self.swapped),
            ("packed lhs", blocking.packs_lhs),
            ("paired steps", blocking.pairs_steps),
            ("prepacked rhs", self.is_prepacked),
            ("shared panels", self.shared_bytes() > 0),
            ("kept panels", blocking.keeps_panels() && blocking.unit[1] > routines.panel_columns()),
            ("buffered sums", blocking.buffers_out),
            ("parts", blocking.depth_parts > 1),
            ("blocks", blocking.block_depth * blocking.depth_parts < sizes[3]),
            ("chunks", blocking.chunk_rows < blocking.unit[0]),
            ("cut rows", blocking.cuts[0] > 1),
            ("cut columns", blocking.cuts[1] > 1),
            ("prefetched lhs", blocking.prefetches_lhs),
            ("prefetched rhs", blocking.prefetches_rhs),
            ("prefetched results", blocking.prefetches_next_results()),
            ("threads", self.tasks.count() > 1),
        ]
    }
}
