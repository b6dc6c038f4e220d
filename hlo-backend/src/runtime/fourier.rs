//! Fourier transforms on `rustfft`, with the lines of each dimension shared among threads.

use std::sync::{Arc, Mutex, PoisonError};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use hlo_ops::dialects::stablehlo::{self, FftType};
use hlo_ops::ir::{ElementType, Op};
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::work::Input;
use crate::codegen::Fusion;
use crate::cpu::Cpu;
use crate::kernels::{CopyPlan, Strided};
use crate::passes::graph::bytes;
use crate::passes::view::View;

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
        let routine = match *op.result().ty().element()? {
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
        Some(Self { source, result_bytes: bytes(op.result()), scratch_bytes: spectra, routine })
    }
}

/// About how much memory the plan of `op` takes, if it is an `fft`. A length with a large prime
/// factor is computed through a transform several times as long.
pub(super) fn table_bytes(op: Op<'_>) -> usize {
    let Some(op) = op.cast::<stablehlo::Fft>() else { return 0 };
    let element = op.result().ty().element().map_or(0, ElementType::byte_size);
    let table = |&length: &i64| {
        let tables = if length.count_ones() == 1 { 2 } else { 8 };
        (length as usize).saturating_mul(tables * element)
    };
    op.fft_length().iter().map(table).fold(0, usize::saturating_add)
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

impl<T: FftNum + Pod> Transform<T> {
    /// Calls `task` on runs of whole lines of `data`, with the number of the first.
    fn share<E: Send>(&self, data: &mut [E], line: usize, task: &(dyn Fn(usize, &mut [E]) + Sync)) {
        let lines = TASK_ELEMENTS.div_ceil(line);
        let runs: Vec<_> = data.chunks_mut(lines * line).map(Mutex::new).collect();
        self.cpu.pool().run(runs.len(), &|index, _| {
            task(index * lines, &mut runs[index].lock().unwrap_or_else(PoisonError::into_inner));
        });
    }

    fn along_outer(&self, data: &mut [Complex<T>], scratch: &mut [u8]) {
        for (fft, [there, back]) in &self.outer {
            let lines = &mut scratch[..size_of_val(data)];
            there.run(&self.cpu, cast_slice(data), lines);
            self.share(cast_slice_mut(lines), fft.len(), &|_, run| fft.process(run));
            back.run(&self.cpu, lines, cast_slice_mut(data));
        }
    }

    fn complex(&self, fft: &dyn Fft<T>, input: &[Complex<T>], output: &mut [Complex<T>]) {
        self.share(output, fft.len(), &|first, run| {
            run.copy_from_slice(&input[first * fft.len()..][..run.len()]);
            fft.process(run);
            if fft.fft_direction() == FftDirection::Inverse {
                run.iter_mut().for_each(|value| *value = value.scale(self.scale));
            }
        });
    }

    fn of_real(&self, fft: &dyn RealToComplex<T>, input: &[T], output: &mut [Complex<T>]) {
        self.share(output, fft.complex_len(), &|first, run| {
            let (mut line, mut scratch) = (fft.make_input_vec(), fft.make_scratch_vec());
            let signals = input.chunks_exact(fft.len()).skip(first);
            for (spectrum, signal) in run.chunks_exact_mut(fft.complex_len()).zip(signals) {
                line.copy_from_slice(signal);
                fft.process_with_scratch(&mut line, spectrum, &mut scratch).expect(LENGTHS_FIT);
            }
        });
    }

    fn to_real(&self, fft: &dyn ComplexToReal<T>, input: &[Complex<T>], output: &mut [T]) {
        self.share(output, fft.len(), &|first, run| {
            let (mut line, mut scratch) = (fft.make_input_vec(), fft.make_scratch_vec());
            let spectra = input.chunks_exact(fft.complex_len()).skip(first);
            for (signal, spectrum) in run.chunks_exact_mut(fft.len()).zip(spectra) {
                line.copy_from_slice(spectrum);
                // These frequencies are their own mirror images, so a real signal has no such parts.
                line[0].im = T::zero();
                if fft.len().is_multiple_of(2) {
                    line[fft.len() / 2].im = T::zero();
                }
                fft.process_with_scratch(&mut line, signal, &mut scratch).expect(LENGTHS_FIT);
                signal.iter_mut().for_each(|value| *value = *value * self.scale);
            }
        });
    }

    fn run<'a>(&self, mut input: &'a [u8], output: &mut [u8], scratch: &'a mut [u8]) {
        match &self.last {
            Last::Complex(fft) => self.complex(&**fft, cast_slice(input), cast_slice_mut(output)),
            Last::OfReal(fft) => self.of_real(&**fft, cast_slice(input), cast_slice_mut(output)),
            Last::ToReal(fft) => {
                if !self.outer.is_empty() {
                    let (spectra, scratch) = scratch.split_at_mut(input.len());
                    spectra.copy_from_slice(input);
                    self.along_outer(cast_slice_mut(spectra), scratch);
                    input = spectra;
                }
                return self.to_real(&**fft, cast_slice(input), cast_slice_mut(output));
            }
        }
        self.along_outer(cast_slice_mut(output), scratch);
    }
}

fn plan<T: FftNum + Pod>(op: stablehlo::Fft<'_>, cpu: &Arc<Cpu>) -> Option<Routine> {
    let (kind, sides) = (op.fft_type(), [op.operand(), op.result()]);
    let is_to_real = usize::from(kind == FftType::Irfft);
    let (signal, spectrum) =
        (sides[is_to_real].ty().static_shape()?, sides[1 - is_to_real].ty().static_shape()?);
    if signal.contains(&0) {
        return Some(Box::new(|_, _, _| {}));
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
    Some(Box::new(move |input, output, scratch| transform.run(input, output, scratch)))
}
