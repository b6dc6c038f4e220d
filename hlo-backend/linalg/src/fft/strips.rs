//! Moves lines of an array into the lanes of vectors and back, for several threads at once.

use std::marker::PhantomData;

use hlo_cpu::Cpu;

use super::pass::{Axis, Tasks};
use crate::simd::{MAX_LANES, Vector};

/// The operand and the result of a pass, which may be one array.
pub struct Arrays<'a, R> {
    input: *const R,
    output: *mut R,
    axis: Axis,
    lanes: usize,
    borrow: PhantomData<&'a mut [R]>,
}

// SAFETY: threads reach the arrays only through strips, no two of which share an element.
unsafe impl<R: Send + Sync> Sync for Arrays<'_, R> {}

/// Neighbouring lines, of which there are no more than lanes.
pub struct Strip<'a, R> {
    arrays: &'a Arrays<'a, R>,
    /// Where the first line starts in the operand and in the result.
    starts: [usize; 2],
    lines: usize,
}

type Task<'a, R> = dyn Fn(&mut dyn Iterator<Item = Strip<'_, R>>, &mut [u8]) + Sync + 'a;

impl<'a, R: Send + Sync> Arrays<'a, R> {
    /// Without an `input`, the `output` is transformed in place.
    pub fn new(axis: Axis, lanes: usize, input: Option<&'a [R]>, output: &'a mut [R]) -> Self {
        let lens = [input.map_or(output.len(), <[R]>::len), output.len()];
        assert_eq!(lens, axis.parts().map(|parts| axis.before * parts * axis.after));
        assert!(axis.after == 1 || !axis.kind.is_real());
        let output = output.as_mut_ptr();
        let input = input.map_or(output.cast_const(), <[R]>::as_ptr);
        Self { input, output, axis, lanes, borrow: PhantomData }
    }

    /// Gives each of the first `strips` to one of the `tasks`, with memory to work in.
    pub fn share(
        self,
        cpu: &Cpu,
        tasks: Tasks,
        strips: usize,
        scratch: &mut [u8],
        task: &Task<'_, R>,
    ) {
        tasks.run(cpu, scratch, &|index, work| {
            let [start, end] = [index, index + 1].map(|index| strips * index / tasks.count);
            task(&mut (start..end).map(|number| self.strip(number)), work);
        });
    }

    fn strip(&self, number: usize) -> Strip<'_, R> {
        let (Axis { before, after, len, .. }, lanes) = (self.axis, self.lanes);
        if after == 1 {
            let first = number * lanes;
            assert!(first < before);
            let starts = self.axis.parts().map(|parts| first * parts);
            return Strip { arrays: self, starts, lines: lanes.min(before - first) };
        }
        let each = after.div_ceil(lanes);
        let (plane, first) = (number / each, number % each * lanes);
        assert!(plane < before);
        let starts = [2 * (plane * len * after + first); 2];
        Strip { arrays: self, starts, lines: lanes.min(after - first) }
    }
}

impl<R> Strip<'_, R> {
    /// Puts each real number of the lines into a vector. The next few vectors may be overwritten.
    #[inline(always)]
    pub fn read<V: Vector<Lane = R>>(&self, vectors: &mut [V]) {
        let Arrays { input, axis, .. } = *self.arrays;
        let (parts, start) = (axis.parts()[0], input.wrapping_add(self.starts[0]));
        if axis.after > 1 {
            let [low, high] = self.halves::<V>();
            for (k, point) in vectors[..parts].as_chunks_mut().0.iter_mut().enumerate() {
                let from = start.wrapping_add(2 * k * axis.after);
                // SAFETY: these are element `k` of the strip's lines.
                let (a, b) = unsafe {
                    (V::read_first(from, low), V::read_first(from.wrapping_add(V::LANES), high))
                };
                *point = a.deinterleave(b);
            }
            return;
        }
        for at in (0..parts).step_by(V::LANES) {
            let (mut square, count) = ([V::zeroed(); MAX_LANES], V::LANES.min(parts - at));
            let mut from = start.wrapping_add(at);
            for (line, vector) in square[..V::LANES].iter_mut().enumerate() {
                // SAFETY: these are within a line of the strip. Spare lanes repeat the last.
                *vector = unsafe { V::read_first(from, count) };
                from = from.wrapping_add(if line + 1 < self.lines { parts } else { 0 });
            }
            V::transpose(&mut square);
            vectors[at..][..V::LANES].copy_from_slice(&square[..V::LANES]);
        }
    }

    /// Makes the vectors that `order` lists, times `scale`, the lines of the result.
    #[inline(always)]
    pub fn write<V: Vector<Lane = R>>(&mut self, vectors: &[V], order: &[u32], scale: V) {
        let Arrays { output, axis, .. } = *self.arrays;
        let (parts, start) = (axis.parts()[1], output.wrapping_add(self.starts[1]));
        let order = &order[..parts];
        if axis.after > 1 {
            let [low, high] = self.halves::<V>();
            for (k, &[re, im]) in order.as_chunks().0.iter().enumerate() {
                let [a, b] =
                    (vectors[re as usize] * scale).interleave(vectors[im as usize] * scale);
                let to = start.wrapping_add(2 * k * axis.after);
                // SAFETY: these are element `k` of the strip's lines.
                unsafe {
                    a.write_first(to, low);
                    b.write_first(to.wrapping_add(V::LANES), high);
                }
            }
            return;
        }
        for (number, sources) in order.chunks(V::LANES).enumerate() {
            let mut square = [V::zeroed(); MAX_LANES];
            for (k, vector) in square[..V::LANES].iter_mut().enumerate() {
                *vector = vectors[sources[k.min(sources.len() - 1)] as usize] * scale;
            }
            V::transpose(&mut square);
            for (line, vector) in square[..V::LANES].iter().enumerate() {
                if line < self.lines {
                    // SAFETY: these are within a line of the strip.
                    unsafe {
                        vector
                            .write_first(start.add(line * parts + number * V::LANES), sources.len())
                    }
                }
            }
        }
    }

    /// How many lanes of two vectors one complex element of each line fills.
    #[inline(always)]
    fn halves<V: Vector>(&self) -> [usize; 2] {
        let low = V::LANES.min(2 * self.lines);
        [low, V::LANES.min(2 * self.lines - low)]
    }
}
