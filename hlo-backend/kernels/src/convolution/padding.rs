//! A dense copy of an array with zeros around it.

use std::cmp::Reverse;

use crate::Strided;
use crate::layout::{Walk, extent, pieces, product, share};
use crate::memory::{SharedBytes, Tasks, l1_elements};
use crate::simd::{MatrixCopy, Mover};
use hlo_cpu::Cpu;

/// About what clearing and then copying gets through.
const ELEMENTS_PER_CYCLE: usize = 2;

#[derive(Debug)]
pub(super) struct Padding {
    mover: Mover,
    /// The elements in the order of the copy, in the source and from `start` in the copy.
    from: Walk,
    to: Walk,
    start: usize,
    extents: [usize; 2],
    /// How many elements are cleared and then overwritten while they are in the L1 cache.
    piece: usize,
    tasks: Tasks,
}

impl Padding {
    /// Also gives the layout of the copy, which keeps the order that the source has in memory.
    pub(super) fn new(
        from: &Strided,
        margins: &[[usize; 2]],
        width: usize,
        cpu: &Cpu,
    ) -> (Self, Strided) {
        let mut order: Vec<_> = (0..from.sizes.len()).collect();
        order.sort_by_key(|&dim| Reverse(from.strides[dim]));
        let sizes: Vec<_> =
            from.sizes.iter().zip(margins).map(|(size, [low, high])| size + low + high).collect();
        let padded = Strided::dense(&sizes, &order);
        let dims = |array: &Strided| -> Vec<_> {
            order.iter().map(|&dim| (from.sizes[dim], array.step(dim, width))).collect()
        };
        let low_bytes = |dim: usize| product([margins[dim][0], padded.strides[dim], width]);
        let padding = Self {
            mover: Mover::of_width(cpu, width),
            from: Walk::new(dims(from).into_iter()),
            to: Walk::new(dims(&padded).into_iter()),
            start: (0..sizes.len()).map(low_bytes).fold(0, usize::saturating_add),
            extents: [extent(0, dims(from), width), product([padded.count(), width])],
            // A piece is there twice, in the source and in the copy, and both take half of the cache.
            piece: l1_elements(cpu.target()) / 4,
            tasks: Tasks::balanced(cpu.target(), from.count().div_ceil(ELEMENTS_PER_CYCLE), 1, 0),
        };
        (padding, padded)
    }

    pub(super) fn bytes(&self) -> usize {
        self.extents[1]
    }

    pub(super) fn run(&self, cpu: &Cpu, from: &[u8], to: &mut [u8]) {
        let (from, to, count) =
            (&from[..self.extents[0]], &mut to[..self.bytes()], self.from.count());
        if count == 0 {
            return to.fill(0);
        }
        let to = SharedBytes::new(to);
        // An element answers for the zeros after it, and the first for those before it too.
        let boundary = |index: usize| match index {
            0 => 0,
            _ if index == count => self.bytes(),
            _ => self.start + self.to.offset(index) as usize,
        };
        self.tasks.run(cpu, &mut [], &|task, _, _| {
            for piece in pieces(share(count, self.tasks.count(), task), self.piece) {
                let span = boundary(piece.start)..boundary(piece.end);
                // SAFETY: offsets in the copy rise with the index, so spans are apart and within it.
                unsafe { to.start().add(span.start).write_bytes(0, span.len()) };
                for line in self.to.runs(piece.clone()) {
                    let first = piece.start + line.skipped;
                    for run in self.from.runs(first..first + line.length) {
                        let offset = line.offset + run.skipped as isize * self.to.step();
                        let copy = MatrixCopy {
                            sizes: [1, run.length],
                            from: from.as_ptr().wrapping_offset(run.offset),
                            from_steps: [0, self.from.step()],
                            to: to.start().wrapping_add(self.start).wrapping_offset(offset),
                            to_steps: [0, self.to.step()],
                        };
                        // SAFETY: the run lies within the source's extent and within the span.
                        unsafe { (self.mover.copy)(&copy) };
                    }
                }
            }
        });
    }
}
