//! Fourier transforms of the last dimensions of a row-major array.

#[cfg(feature = "fft")]
mod butterflies;
#[cfg(feature = "fft")]
mod lanes;
#[cfg(feature = "fft")]
mod lines;
#[cfg(feature = "fft")]
mod pass;
#[cfg(feature = "fft")]
#[allow(unsafe_code)]
mod strips;
#[cfg(feature = "fft")]
mod transform;

use std::fmt;
use std::iter::successors;

use hlo_cpu::Cpu;

/// The primes for which `rustfft` has a direct step.
const SMALL_PRIMES: [usize; 5] = [2, 3, 5, 7, 11];
/// A bound on the complex numbers in the tables for each point of a length made of those primes.
const SMOOTH_TABLES: usize = 3;
/// The same for other lengths, which are computed through a transform several times as long.
const ROUGH_TABLES: usize = 16;

/// Which way a transform goes, and whether its signal is real.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FftKind {
    /// A complex signal to its spectrum.
    Forward,
    /// A spectrum to its complex signal.
    Inverse,
    /// A real signal to the first half of its spectrum.
    OfReal,
    /// The first half of a spectrum to its real signal.
    ToReal,
}

impl FftKind {
    fn is_real(self) -> bool {
        matches!(self, Self::OfReal | Self::ToReal)
    }
}

/// A batch of Fourier transforms, as plain data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fft {
    /// Which way it goes.
    pub kind: FftKind,
    /// The numbers are made of `f64` rather than `f32`.
    pub is_double: bool,
    /// The shape of the signal.
    pub shape: Vec<usize>,
    /// How many of the last dimensions are transformed.
    pub dimensions: usize,
}

impl Fft {
    /// The bytes of the operand and of the result, or `usize::MAX` where there are more.
    pub fn extents(&self) -> [usize; 2] {
        let bytes =
            |shape: &[usize], width| shape.iter().copied().fold(width, usize::saturating_mul);
        let signal =
            bytes(&self.shape, self.complex_bytes() / if self.kind.is_real() { 2 } else { 1 });
        let spectrum = bytes(&self.spectrum_shape(), self.complex_bytes());
        match self.kind {
            FftKind::Forward | FftKind::OfReal => [signal, spectrum],
            FftKind::Inverse | FftKind::ToReal => [spectrum, signal],
        }
    }

    /// A bound on the memory that an [`FftKernel`] for it takes.
    pub fn table_bytes(&self) -> usize {
        if self.shape.contains(&0) {
            return 0;
        }
        let without = |rest: usize, prime| {
            successors(Some(rest), |it| it.is_multiple_of(prime).then(|| it / prime)).last()
        };
        let table = |&length: &usize| {
            let is_smooth = SMALL_PRIMES.into_iter().try_fold(length, without) == Some(1);
            let numbers = if is_smooth { SMOOTH_TABLES } else { ROUGH_TABLES };
            length.saturating_mul(numbers * self.complex_bytes())
        };
        self.shape.iter().rev().take(self.dimensions).map(table).fold(0, usize::saturating_add)
    }

    fn complex_bytes(&self) -> usize {
        2 * if self.is_double { size_of::<f64>() } else { size_of::<f32>() }
    }

    fn spectrum_shape(&self) -> Vec<usize> {
        let mut shape = self.shape.clone();
        if let Some(last) = shape.last_mut().filter(|last| self.kind.is_real() && **last > 0) {
            *last = *last / 2 + 1;
        }
        shape
    }
}

/// Reads the operand and writes the result, with scratch memory.
type Runner = Box<dyn Fn(&Cpu, &[u8], &mut [u8], &mut [u8]) + Send + Sync>;

/// An [`Fft`] with its tables, to be run any number of times and from any thread.
pub struct FftKernel {
    runner: Runner,
    scratch_bytes: usize,
}

impl FftKernel {
    /// Fails if the tables cannot be allocated now, or without the feature `fft`.
    pub fn new(fft: &Fft, cpu: &Cpu) -> Result<Self, String> {
        if !(1..=fft.shape.len()).contains(&fft.dimensions) {
            let (count, rank) = (fft.dimensions, fft.shape.len());
            return Err(format!("cannot transform {count} of {rank} dimensions"));
        }
        if fft.shape.contains(&0) {
            return Ok(Self { runner: Box::new(|_, _, _, _| {}), scratch_bytes: 0 });
        }
        let (runner, scratch_bytes) = prepare(fft, cpu)?;
        Ok(Self { runner, scratch_bytes })
    }

    /// The memory that a run works in.
    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// Overwrites `output`, on the `cpu` that the kernel was made for.
    ///
    /// # Panics
    /// Unless `input` and `output` have exactly the [extents](Fft::extents), `scratch` is long
    /// enough, and all are aligned for the numbers.
    pub fn run(&self, cpu: &Cpu, input: &[u8], output: &mut [u8], scratch: &mut [u8]) {
        (self.runner)(cpu, input, output, scratch);
    }
}

impl fmt::Debug for FftKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FftKernel").finish_non_exhaustive()
    }
}

#[cfg(feature = "fft")]
fn prepare(fft: &Fft, cpu: &Cpu) -> Result<(Runner, usize), String> {
    let bytes = fft.table_bytes();
    if !crate::can_allocate(bytes) {
        return Err(format!("cannot allocate {bytes} bytes for its tables"));
    }
    Ok(transform::prepare(fft, cpu))
}

#[cfg(not(feature = "fft"))]
fn prepare(_: &Fft, _: &Cpu) -> Result<(Runner, usize), String> {
    Err("needs the cargo feature `fft`, which this build lacks".into())
}
