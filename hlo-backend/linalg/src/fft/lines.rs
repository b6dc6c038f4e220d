//! Transforms one line at a time, with `rustfft`.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::{ALIGNMENT, Cpu};
use hlo_kernels::{CopyKernel, Strided};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{FftNum, FftPlanner};

use super::FftKind;
use super::pass::{Axis, Pass, TASK_ELEMENTS, Tasks};
use crate::simd::Real;

const LENGTHS_FIT: &str = "lines have the lengths that were planned";

enum Line<R> {
    Complex(Arc<dyn rustfft::Fft<R>>),
    OfReal(Arc<dyn RealToComplex<R>>),
    ToReal(Arc<dyn ComplexToReal<R>>),
}

pub struct ByLines<R> {
    axis: Axis,
    line: Line<R>,
    /// For a dimension before the last, the copies that make it the last and put it back.
    copies: Option<[CopyKernel; 2]>,
    lines_per_task: usize,
    tasks: Tasks,
}

impl<R: Real + FftNum> ByLines<R> {
    pub fn new(axis: Axis, cpu: &Cpu) -> Self {
        let Axis { before, len, after, .. } = axis;
        let line = match axis.kind {
            FftKind::Forward => Line::Complex(FftPlanner::new().plan_fft_forward(len)),
            FftKind::Inverse => Line::Complex(FftPlanner::new().plan_fft_inverse(len)),
            FftKind::OfReal => Line::OfReal(RealFftPlanner::new().plan_fft_forward(len)),
            FftKind::ToReal => Line::ToReal(RealFftPlanner::new().plan_fft_inverse(len)),
        };
        // A real transform destroys its input, so it starts with a copy of one line.
        let work = match &line {
            Line::Complex(fft) => fft.get_inplace_scratch_len(),
            Line::OfReal(fft) => fft.complex_len() + fft.get_scratch_len(),
            Line::ToReal(fft) => fft.complex_len() + fft.get_scratch_len(),
        };
        let copy = |sizes: [usize; 3]| {
            let transposed = Strided::row_major(&sizes).permuted(&[0, 2, 1]);
            CopyKernel::new(&transposed, size_of::<Complex<R>>(), cpu)
        };
        let copies = (after > 1).then(|| [[before, len, after], [before, after, len]].map(copy));
        let lines_per_task = (2 * TASK_ELEMENTS).div_ceil(len);
        let bytes_each = (work * size_of::<Complex<R>>()).next_multiple_of(ALIGNMENT);
        let tasks = Tasks::new(cpu, (before * after).div_ceil(lines_per_task), bytes_each);
        Self { axis, line, copies, lines_per_task, tasks }
    }

    /// Transforms contiguous lines, in place if there is no `input`.
    fn share(&self, cpu: &Cpu, input: Option<&[R]>, output: &mut [R], scratch: &mut [u8]) {
        let [given, made] = self.axis.parts();
        let runs = Vec::from_iter(output.chunks_mut(self.lines_per_task * made).map(Mutex::new));
        self.tasks.run(cpu, scratch, &|index, work| {
            let mut run = runs[index].lock().unwrap_or_else(PoisonError::into_inner);
            let input = input.map(|all| &all[index * self.lines_per_task * given..]);
            self.transform(input, &mut run, cast_slice_mut(work));
            if self.axis.scale != 1.0 {
                let scale = R::nearest(self.axis.scale);
                run.iter_mut().for_each(|value| *value = *value * scale);
            }
        });
    }

    fn transform(&self, input: Option<&[R]>, run: &mut [R], work: &mut [Complex<R>]) {
        let [given, made] = self.axis.parts();
        let lines = input.unwrap_or_default().chunks_exact(given);
        match &self.line {
            Line::Complex(fft) => {
                input.inspect(|input| run.copy_from_slice(&input[..run.len()]));
                fft.process_with_scratch(cast_slice_mut(run), work);
            }
            Line::OfReal(fft) => {
                let (line, work) = work.split_at_mut(fft.complex_len());
                let line = &mut cast_slice_mut(line)[..given];
                for (spectrum, signal) in run.chunks_exact_mut(made).zip(lines) {
                    line.copy_from_slice(signal);
                    fft.process_with_scratch(line, cast_slice_mut(spectrum), work)
                        .expect(LENGTHS_FIT);
                }
            }
            Line::ToReal(fft) => {
                let (line, work) = work.split_at_mut(fft.complex_len());
                for (signal, spectrum) in run.chunks_exact_mut(made).zip(lines) {
                    line.copy_from_slice(cast_slice(spectrum));
                    // These frequencies are their own mirror images, so a real signal has no such parts.
                    line[0].im = R::zero();
                    if made.is_multiple_of(2) {
                        line[made / 2].im = R::zero();
                    }
                    fft.process_with_scratch(line, signal, work).expect(LENGTHS_FIT);
                }
            }
        }
    }
}

impl<R: Real + FftNum> Pass for ByLines<R> {
    fn scratch_bytes(&self) -> usize {
        let Axis { before, len, after, .. } = self.axis;
        let transposed = if self.copies.is_some() { before * len * after } else { 0 };
        transposed
            .saturating_mul(size_of::<Complex<R>>())
            .saturating_add(self.tasks.scratch_bytes())
    }

    fn run(&self, cpu: &Cpu, input: Option<&[u8]>, output: &mut [u8], scratch: &mut [u8]) {
        let Some([there, back]) = &self.copies else {
            return self.share(cpu, input.map(cast_slice), cast_slice_mut(output), scratch);
        };
        let (lines, scratch) = scratch.split_at_mut(output.len());
        there.run(cpu, input.unwrap_or(output), lines);
        self.share(cpu, None, cast_slice_mut(lines), scratch);
        back.run(cpu, lines, output);
    }
}
