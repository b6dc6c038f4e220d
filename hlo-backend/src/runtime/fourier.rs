//! Fourier transforms on `rustfft`, with the lines of each dimension shared among threads.

use std::iter::successors;
use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use hlo_cpu::Cpu;
use hlo_kernels::{CopyPlan, Strided};
use hlo_ops::dialects::stablehlo::{self, FftType};
use hlo_ops::ir::{ElementType, Op, Value};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::work::Input;
use crate::analysis::Fusion;
use crate::analysis::graph::{bytes, size};
use crate::analysis::view::View;

/// About how many elements one task transforms.
const TASK_ELEMENTS: usize = 8192;
const LENGTHS_FIT: &str = "lines have the lengths that were planned";

/// Reads the operand and writes the result, with scratch memory.
type Routine = Box<dyn Fn(&[u8], &mut [u8], &mut [u8]) + Send + Sync>;

/// An `fft`, ready to run.
pub(super) struct Fourier {
    pub source: Input,
    pub result_bytes: usize,
    pub scratch_bytes: usize,
    pub routine: Routine,
}

impl Fourier {
    /// `None` unless `op` is an `fft` of 32- or 64-bit floats.
    pub(super) fn plan(op: Op<'_>, fusion: &Fusion<'_>, cpu: &Arc<Cpu>) -> Option<Self> {
        let op = op.cast::<stablehlo::Fft>()?;
        let (routine, work_bytes) = match *op.result().ty().element()? {
            ElementType::F32 | ElementType::C64 => plan::<f32>(op, cpu)?,
            ElementType::F64 | ElementType::C128 => plan::<f64>(op, cpu)?,
            _ => return None,
        };
        // The outer dimensions take a transposed copy, and an operand that is not ours takes another.
        let spectra = match op.fft_type() {
            _ if op.fft_length().len() == 1 => 0,
            FftType::Irfft => bytes(op.operand()).saturating_mul(2),
            _ => bytes(op.result()),
        };
        let source = Input::of(&View::whole(op.operand()), fusion)?;
        let scratch_bytes = spectra.saturating_add(work_bytes);
        Some(Self { source, result_bytes: bytes(op.result()), scratch_bytes, routine })
    }
}

/// A bound on the memory that planning `op` takes, if it is an `fft`. A length with a large prime
/// factor is computed through a transform several times as long.
pub(super) fn table_bytes(op: Op<'_>) -> usize {
    let Some(op) = op.cast::<stablehlo::Fft>().filter(|op| bytes(op.result()) > 0) else {
        return 0;
    };
    let width = |side: Value<'_>| side.ty().element().map_or(0, ElementType::byte_size);
    let complex = width(op.operand()).max(width(op.result()));
    let table = |&length: &i64| {
        let without = |rest: i64, prime| {
            successors(Some(rest), |it| (*it > 0 && it % prime == 0).then(|| it / prime)).last()
        };
        let is_smooth = [2, 3, 5, 7, 11].into_iter().try_fold(length, without) == Some(1);
        (length as usize).saturating_mul(complex * if is_smooth { 3 } else { 16 })
    };
    op.fft_length().iter().map(table).fold(0, usize::saturating_add)
}

/// Fails unless the tables of `op` can be allocated now. The planner would abort the process.
pub(super) fn check_tables(op: Op<'_>) -> Result<(), hlo_ops::Diagnostic> {
    let (bytes, mut trial) = (table_bytes(op), Vec::<u8>::new());
    let refusal = |_| op.error(format_args!("cannot allocate {bytes} bytes for its tables"));
    trial.try_reserve_exact(bytes).map_err(refusal)?;
    std::hint::black_box(trial);
    Ok(())
}

/// The transform of the last dimension.
enum Last<T> {
    Complex(Arc<dyn Fft<T>>),
    OfReal(Arc<dyn RealToComplex<T>>),
    ToReal(Arc<dyn ComplexToReal<T>>),
}

struct Transform<T> {
    cpu: Arc<Cpu>,
    /// For each dimension but the last, with the copies that make it the last and put it back.
    outer: Vec<(Arc<dyn Fft<T>>, [CopyPlan; 2])>,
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
        (run, len.div_ceil(run).min(self.cpu.threads()))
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
        self.cpu.pool().run(runs.len(), &|index, _| {
            let work = idle().pop().expect("each running task has memory to work in");
            let mut lines = runs[index].lock().unwrap_or_else(PoisonError::into_inner);
            task(index * (run / line), &mut lines, work);
            idle().push(work);
        });
    }

    fn along_outer(&self, data: &mut [Complex<T>], scratch: &mut [u8], work: &mut [Complex<T>]) {
        for (fft, [there, back]) in &self.outer {
            let lines = &mut scratch[..size_of_val(data)];
            there.run(&self.cpu, cast_slice(data), lines);
            let sizes = (fft.len(), fft.get_inplace_scratch_len());
            self.share(cast_slice_mut(lines), sizes, work, &|_, run, work| {
                fft.process_with_scratch(run, work);
            });
            back.run(&self.cpu, lines, cast_slice_mut(data));
        }
    }

    fn complex(
        &self,
        fft: &dyn Fft<T>,
        input: &[Complex<T>],
        output: &mut [Complex<T>],
        work: &mut [Complex<T>],
    ) {
        self.share(output, self.last.line_and_work(), work, &|first, run, work| {
            run.copy_from_slice(&input[first * fft.len()..][..run.len()]);
            fft.process_with_scratch(run, work);
            if fft.fft_direction() == FftDirection::Inverse {
                run.iter_mut().for_each(|value| *value = value.scale(self.scale));
            }
        });
    }

    fn of_real(
        &self,
        fft: &dyn RealToComplex<T>,
        input: &[T],
        output: &mut [Complex<T>],
        work: &mut [Complex<T>],
    ) {
        self.share(output, self.last.line_and_work(), work, &|first, run, work| {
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
        fft: &dyn ComplexToReal<T>,
        input: &[Complex<T>],
        output: &mut [T],
        work: &mut [Complex<T>],
    ) {
        self.share(output, self.last.line_and_work(), work, &|first, run, work| {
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
        mut input: &'a [u8],
        output: &mut [u8],
        scratch: &'a mut [u8],
        work: &mut [Complex<T>],
    ) {
        match &self.last {
            Last::Complex(fft) => {
                self.complex(&**fft, cast_slice(input), cast_slice_mut(output), work)
            }
            Last::OfReal(fft) => {
                self.of_real(&**fft, cast_slice(input), cast_slice_mut(output), work)
            }
            Last::ToReal(fft) => {
                if !self.outer.is_empty() {
                    let (spectra, scratch) = scratch.split_at_mut(input.len());
                    spectra.copy_from_slice(input);
                    self.along_outer(cast_slice_mut(spectra), scratch, work);
                    input = spectra;
                }
                return self.to_real(&**fft, cast_slice(input), cast_slice_mut(output), work);
            }
        }
        self.along_outer(cast_slice_mut(output), scratch, work);
    }
}

/// The routine, and the bytes that its tasks take at the start of the scratch memory.
fn plan<T: FftNum + Pod>(op: stablehlo::Fft<'_>, cpu: &Arc<Cpu>) -> Option<(Routine, usize)> {
    let (kind, sides) = (op.fft_type(), [op.operand(), op.result()]);
    let is_to_real = usize::from(kind == FftType::Irfft);
    let (signal, spectrum) =
        (sides[is_to_real].ty().static_shape()?, sides[1 - is_to_real].ty().static_shape()?);
    if signal.contains(&0) {
        return Some((Box::new(|_, _, _| {}), 0));
    }
    let (first, &last) = (signal.len() - op.fft_length().len(), signal.last()?);
    let inverse = matches!(kind, FftType::Ifft | FftType::Irfft);
    let direction = if inverse { FftDirection::Inverse } else { FftDirection::Forward };

    let mut planner = FftPlanner::new();
    let outer = (first..signal.len() - 1).map(|dim| {
        let [before, after] =
            [&spectrum[..dim], &spectrum[dim + 1..]].map(|it| it.iter().product());
        let copies = [[before, signal[dim], after], [before, after, signal[dim]]].map(|sizes| {
            let transposed = Strided::row_major(&sizes).permuted(&[0, 2, 1]);
            CopyPlan::new(&transposed, size_of::<Complex<T>>(), cpu)
        });
        (planner.plan_fft(signal[dim], direction), copies)
    });
    let transform = Transform {
        cpu: cpu.clone(),
        outer: outer.collect(),
        last: match kind {
            FftType::Rfft => Last::OfReal(RealFftPlanner::new().plan_fft_forward(last)),
            FftType::Irfft => Last::ToReal(RealFftPlanner::new().plan_fft_inverse(last)),
            _ => Last::Complex(planner.plan_fft(last, direction)),
        },
        scale: T::from_f64(1.0 / signal[first..].iter().product::<usize>() as f64)?,
    };
    let work_len = transform.work_len(size(op.result()), spectrum.iter().product());
    let work_bytes = (work_len * size_of::<Complex<T>>()).next_multiple_of(64);
    let routine = move |input: &[u8], output: &mut [u8], scratch: &mut [u8]| {
        let (work, scratch) = scratch.split_at_mut(work_bytes);
        transform.run(input, output, scratch, cast_slice_mut(work));
    };
    Some((Box::new(routine), work_bytes))
}
