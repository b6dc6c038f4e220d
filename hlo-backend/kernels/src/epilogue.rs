//! Work that the caller does on each block of a result while the block is still in cache.

use std::ops::Range;

use super::layout::{pieces, share};
use super::memory::{SharedBytes, Tasks};
use hlo_cpu::Cpu;

/// Called, from any thread, on blocks that together cover a kernel's output exactly once.
///
/// The kernel never touches a block again, so the epilogue may overwrite it.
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
    const BLOCK_ELEMENTS: usize = 8192;
    if columns == 0 {
        return;
    }
    let output = SharedBytes::new(output);
    let tasks = Tasks::balanced(cpu, rows, columns.div_ceil(2), 0);
    tasks.run(cpu, &mut [], &|task, worker, _| {
        for rows in pieces(share(rows, tasks.count(), task), BLOCK_ELEMENTS.div_ceil(columns)) {
            epilogue(OutputTile { rows, columns: 0..columns, worker, output: output.start() });
        }
    });
}
