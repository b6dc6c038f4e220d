//! Work that the caller does on each tile of a result while the tile is still in cache.

use std::ops::Range;

use super::layout::{pieces, share};
use super::memory::{SharedBytes, Tasks, l1_elements};
use hlo_cpu::Cpu;

/// About what an epilogue of a few operations gets through.
const ELEMENTS_PER_CYCLE: usize = 2;

/// Called, from any thread, on tiles that together cover a kernel's output exactly once.
///
/// The kernel never touches a tile again, so the epilogue may overwrite it.
pub type Epilogue<'a> = dyn Fn(OutputTile) + Sync + 'a;

/// A finished part of an output that is seen as a row-major matrix.
#[derive(Clone, Debug)]
pub struct OutputTile {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    /// The pool's number for the calling thread.
    pub worker: usize,
    /// The start of the whole output.
    pub output: *mut u8,
}

/// Runs `epilogue` over all of `output`, for kernels that do not finish it in rectangles.
pub(super) fn run_afterwards(
    cpu: &Cpu,
    output: &mut [u8],
    [rows, columns]: [usize; 2],
    epilogue: &Epilogue<'_>,
) {
    if columns == 0 {
        return;
    }
    let output = SharedBytes::new(output);
    let tasks = Tasks::balanced(cpu.target(), rows, columns.div_ceil(ELEMENTS_PER_CYCLE), 0);
    let tile_rows = l1_elements(cpu.target()).div_ceil(columns);
    tasks.run(cpu, &mut [], &|task, worker, _| {
        for rows in pieces(share(rows, tasks.count(), task), tile_rows) {
            epilogue(OutputTile { rows, columns: 0..columns, worker, output: output.start() });
        }
    });
}
