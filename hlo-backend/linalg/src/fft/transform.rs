//! Fourier transforms on `rustfft`, with the lines of each dimension shared among threads.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use hlo_cpu::Cpu;
use hlo_kernels::{CopyKernel, Strided};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{FftDirection, FftNum, FftPlanner};

use super::{Fft, FftKind, Runner};

/// About how many elements one task transforms: enough to repay handing it to a thread.
const TASK_ELEMENTS: usize = 8192;
const LENGTHS_FIT: &str = "lines have the lengths that were planned";

/// The transform of the last dimension.
enum Last<T> {
    Complex(Arc<dyn rustfft::Fft<T>>),
    OfReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

struct Transform<T> {
    /// The most tasks that run at once.
    threads: usize,
    /// For each dimension but the last, with the copies that make it the last and put it back.
    outer: Vec<(Arc<dyn rustfft::Fft<T>>, [CopyKernel; 2])>,
    last: Last<T>,
    /// What an inverse transform is multiplied by.
    scale: T,
}

/// Transforms a run of whole lines, given the number of the first and memory to work in.
type Task<'a, E, T> = dyn Fn(usize, &mut [E], &mut [Complex<T>]) + Sync + 'a;

impl<T: FftNum> Last<T> {
    /// The length of a line of the result, and how many complex numbers a task works in. A real
    /// transform destroys its input, so those start with a copy of one line.
    fn line_and_work(&self) -> (usize, usize) {
        match self {
            Self::Complex(fft) => (fft.len(), fft.get_inplace_scratch_len()),
            Self::OfReal(fft) => (fft.complex_len(), fft.complex_len() + fft.get_scratch_len()),
            Self::ToReal(fft) => (fft.len(), fft.complex_len() + fft.get_scratch_len()),
        }
    }
}

impl<T: FftNum + Pod> Transform<T> {
    /// The length of a task's run of lines, and how many tasks on `len` elements run at once.
    fn tasks(&self, len: usize, line: usize) -> (usize, usize) {
        let run = TASK_ELEMENTS.next_multiple_of(line);
        (run, len.div_ceil(run).min(self.threads))
    }

    /// How many complex numbers all tasks work in, for a result and a spectrum of these sizes.
    fn work_len(&self, result: usize, spectrum: usize) -> usize {
        let outer = self
            .outer
            .iter()
            .map(|(fft, _)| (spectrum, (fft.len(), fft.get_inplace_scratch_len())));
        let passes = outer.chain([(result, self.last.line_and_work())]);
        passes.map(|(len, (line, each))| self.tasks(len, line).1 * each).fold(0, usize::max)
    }

    fn share<E: Send>(
        &self,
        cpu: &Cpu,
        data: &mut [E],
        (line, each): (usize, usize),
        mut work: &mut [Complex<T>],
        task: &Task<'_, E, T>,
    ) {
        let (run, at_once) = self.tasks(data.len(), line);
        let idle =
            Mutex::new(Vec::from_iter((0..at_once).filter_map(|_| work.split_off_mut(..each))));
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let runs: Vec<_> = data.chunks_mut(run).map(Mutex::new).collect();
        cpu.pool().run(runs.len(), &|index, _| {
            let work = idle().pop().expect("each running task has memory to work in");
            let mut lines = runs[index].lock().unwrap_or_else(PoisonError::into_inner);
            task(index * (run / line), &mut lines, work);
            idle().push(work);
        });
    }

    fn along_outer(
        &self,
        cpu: &Cpu,
        data: &mut [Complex<T>],
        scratch: &mut [u8],
        work: &mut [Complex<T>],
    ) {
        for (fft, [there, back]) in &self.outer {
            let lines = &mut scratch[..size_of_val(data)];
            there.run(cpu, cast_slice(data), lines);
            let sizes = (fft.len(), fft.get_inplace_scratch_len());
            self.share(cpu, cast_slice_mut(lines), sizes, work, &|_, run, work| {
                fft.process_with_scratch(run, work);
            });
            back.run(cpu, lines, cast_slice_mut(data));
        }
    }

    fn complex(
        &self,
        cpu: &Cpu,
        fft: &dyn rustfft::Fft<T>,
        input: &[Complex<T>],
        output: &mut [Complex<T>],
        work: &mut [Complex<T>],
    ) {
        self.share(cpu, output, self.last.line_and_work(), work, &|first, run, work| {
            run.copy_from_slice(&input[first * fft.len()..][..run.len()]);
            fft.process_with_scratch(run, work);
            if fft.fft_direction() == FftDirection::Inverse {
                run.iter_mut().for_each(|value| *value = value.scale(self.scale));
            }
        });
    }

    fn of_real(
        &self,
        cpu: &Cpu,
        fft: &dyn RealToComplex<T>,
        input: &[T],
        output: &mut [Complex<T>],
        work: &mut [Complex<T>],
    ) {
        self.share(cpu, output, self.last.line_and_work(), work, &|first, run, work| {
            let (line, work) = work.split_at_mut(fft.complex_len());
            let line = &mut cast_slice_mut(line)[..fft.len()];
            let signals = input.chunks_exact(fft.len()).skip(first);
            for (spectrum, signal) in run.chunks_exact_mut(fft.complex_len()).zip(signals) {
                line.copy_from_slice(signal);
                fft.process_with_scratch(line, spectrum, work).expect(LENGTHS_FIT);
            }
        });
    }

    fn to_real(
        &self,
        cpu: &Cpu,
        fft: &dyn ComplexToReal<T>,
        input: &[Complex<T>],
        output: &mut [T],
        work: &mut [Complex<T>],
    ) {
        self.share(cpu, output, self.last.line_and_work(), work, &|first, run, work| {
            let (line, work) = work.split_at_mut(fft.complex_len());
            let spectra = input.chunks_exact(fft.complex_len()).skip(first);
            for (signal, spectrum) in run.chunks_exact_mut(fft.len()).zip(spectra) {
                line.copy_from_slice(spectrum);
                // These frequencies are their own mirror images, so a real signal has no such parts.
                line[0].im = T::zero();
                if fft.len().is_multiple_of(2) {
                    line[fft.len() / 2].im = T::zero();
                }
                fft.process_with_scratch(line, signal, work).expect(LENGTHS_FIT);
                signal.iter_mut().for_each(|value| *value = *value * self.scale);
            }
        });
    }

    fn run<'a>(
        &self,
        cpu: &Cpu,
        mut input: &'a [u8],
        output: &mut [u8],
        scratch: &'a mut [u8],
        work: &mut [Complex<T>],
    ) {
        match &self.last {
            Last::Complex(fft) => {
                self.complex(cpu, &**fft, cast_slice(input), cast_slice_mut(output), work)
            }
            Last::OfReal(fft) => {
                self.of_real(cpu, &**fft, cast_slice(input), cast_slice_mut(output), work)
            }
            Last::ToReal(fft) => {
                if !self.outer.is_empty() {
                    let (spectra, scratch) = scratch.split_at_mut(input.len());
                    spectra.copy_from_slice(input);
                    self.along_outer(cpu, cast_slice_mut(spectra), scratch, work);
                    input = spectra;
                }
                return self.to_real(cpu, &**fft, cast_slice(input), cast_slice_mut(output), work);
            }
        }
        self.along_outer(cpu, cast_slice_mut(output), scratch, work);
    }
}

/// Makes the tables for a signal that is not empty. Also returns the bytes that the tasks take at
/// the start of the scratch memory.
pub fn prepare<T: FftNum + Pod>(fft: &Fft, cpu: &Cpu) -> (Runner, usize) {
    let (signal, spectrum) = (&fft.shape, fft.spectrum_shape());
    let (first, last) = (signal.len() - fft.dimensions, signal[signal.len() - 1]);
    let direction = match fft.kind {
        FftKind::Forward | FftKind::OfReal => FftDirection::Forward,
        FftKind::Inverse | FftKind::ToReal => FftDirection::Inverse,
    };

    let mut planner = FftPlanner::new();
    let outer = (first..signal.len() - 1).map(|dim| {
        let [before, after] =
            [&spectrum[..dim], &spectrum[dim + 1..]].map(|it| it.iter().product());
        let copies = [[before, signal[dim], after], [before, after, signal[dim]]].map(|sizes| {
            let transposed = Strided::row_major(&sizes).permuted(&[0, 2, 1]);
            CopyKernel::new(&transposed, size_of::<Complex<T>>(), cpu)
        });
        (planner.plan_fft(signal[dim], direction), copies)
    });
    let points: usize = signal[first..].iter().product();
    let transform = Transform {
        threads: cpu.threads(),
        outer: outer.collect(),
        last: match fft.kind {
            FftKind::OfReal => Last::OfReal(RealFftPlanner::new().plan_fft_forward(last)),
            FftKind::ToReal => Last::ToReal(RealFftPlanner::new().plan_fft_inverse(last)),
            _ => Last::Complex(planner.plan_fft(last, direction)),
        },
        scale: T::from_f64(1.0 / points as f64).expect("floats convert to floats"),
    };
    let result = if fft.kind == FftKind::ToReal { signal } else { &spectrum };
    let work_len = transform.work_len(result.iter().product(), spectrum.iter().product());
    let work_bytes =
        (work_len * size_of::<Complex<T>>()).next_multiple_of(cpu.target().caches.line);
    let runner = move |cpu: &Cpu, input: &[u8], output: &mut [u8], scratch: &mut [u8]| {
        let (work, scratch) = scratch.split_at_mut(work_bytes);
        transform.run(cpu, input, output, scratch, cast_slice_mut(work));
    };
    (Box::new(runner), work_bytes)
}
