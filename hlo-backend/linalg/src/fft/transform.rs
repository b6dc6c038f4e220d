//! A transform of several dimensions, as one pass for each.

use hlo_cpu::Cpu;
use rustfft::FftNum;

use super::lanes::InLanes;
use super::lines::ByLines;
use super::pass::{Axis, Pass};
use super::{Fft, FftKind, Runner};
use crate::simd::Real;

fn pass<R: Real + FftNum>(axis: Axis, cpu: &Cpu) -> Box<dyn Pass> {
    match InLanes::<R>::new(axis, cpu) {
        Some(pass) => Box::new(pass),
        None => Box::new(ByLines::<R>::new(axis, cpu)),
    }
}

/// Makes the tables for a signal that is not empty. Also returns the bytes of its scratch memory.
pub fn prepare(fft: &Fft, cpu: &Cpu) -> (Runner, usize) {
    let (signal, spectrum, kind) = (&fft.shape, fft.spectrum_shape(), fft.kind);
    let (first, last) = (signal.len() - fft.dimensions, signal.len() - 1);
    let is_inverse = matches!(kind, FftKind::Inverse | FftKind::ToReal);
    let along = |dim: usize, kind, scale| {
        let [before, after] =
            [&spectrum[..dim], &spectrum[dim + 1..]].map(|it| it.iter().product());
        let axis = Axis { kind, before, len: signal[dim], after, scale };
        if fft.is_double { pass::<f64>(axis, cpu) } else { pass::<f32>(axis, cpu) }
    };
    let complex = if is_inverse { FftKind::Inverse } else { FftKind::Forward };
    let outer = (first..last).rev().filter(|&dim| signal[dim] > 1);
    let outer = Vec::from_iter(outer.map(|dim| along(dim, complex, 1.0)));
    let points: usize = signal[first..].iter().product();
    let last = along(last, kind, if is_inverse { 1.0 / points as f64 } else { 1.0 });

    let work = outer.iter().chain([&last]).map(|pass| pass.scratch_bytes()).fold(0, usize::max);
    if kind != FftKind::ToReal || outer.is_empty() {
        let runner = move |cpu: &Cpu, input: &[u8], output: &mut [u8], scratch: &mut [u8]| {
            last.run(cpu, Some(input), output, scratch);
            outer.iter().for_each(|pass| pass.run(cpu, None, output, scratch));
        };
        return (Box::new(runner), work);
    }
    // The real dimension comes last, and the result has no room for the spectra before it.
    let runner = move |cpu: &Cpu, input: &[u8], output: &mut [u8], scratch: &mut [u8]| {
        let ((spectra, scratch), mut input) = (scratch.split_at_mut(input.len()), Some(input));
        outer.iter().for_each(|pass| pass.run(cpu, input.take(), spectra, scratch));
        last.run(cpu, Some(spectra), output, scratch);
    };
    (Box::new(runner), work.saturating_add(fft.extents()[0]))
}
