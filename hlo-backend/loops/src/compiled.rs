//! Picks a consumer for a program, and runs it.

use std::fmt;

use fearless_simd::Level;

use super::ALIGNMENT;
use super::ir::Program;
use super::portable::Portable;
#[cfg(target_arch = "x86_64")]
use super::x86::Native;
use hlo_cpu::{Isa, SimdLevel};

/// A loop program that is ready to run, from any number of threads.
pub struct Compiled {
    program: Program,
    consumer: Consumer,
}

enum Consumer {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Native(Native),
}

/// A broken promise of the code that built or called a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Only the portable consumer notices this.
    OutOfBounds { buffer: u32, size: usize, address: i64, bytes: usize },
    /// The buffers, arguments or scratch memory are not those that the program declared.
    Signature,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::OutOfBounds { buffer, size, address, bytes } => write!(
                f,
                "a loop program accessed {bytes} bytes at {address} in b{buffer}, which has {size}"
            ),
            Fault::Signature => f.write_str("a loop program was called with the wrong arguments"),
        }
    }
}

impl std::error::Error for Fault {}

/// A consumer, with the instructions that it may use.
#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Portable(Level),
    /// Emitted code, or else the portable consumer.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    Native(Isa),
}

pub fn compile(program: Program, level: SimdLevel) -> Compiled {
    let target = match level {
        SimdLevel::Portable => Target::Portable(Level::new()),
        SimdLevel::Baseline => Target::Portable(Level::baseline()),
        _ => Target::Native(level.isa()),
    };
    Compiled::new(program, target)
}

impl Compiled {
    pub(super) fn new(program: Program, target: Target) -> Self {
        let portable = |level| Consumer::Portable(Portable::new(&program, level));
        let consumer = match target {
            Target::Portable(level) => portable(level),
            #[cfg(target_arch = "x86_64")]
            Target::Native(isa) => {
                Native::new(&program, isa).map_or_else(|| portable(Level::new()), Consumer::Native)
            }
            #[cfg(not(target_arch = "x86_64"))]
            Target::Native(_) => portable(Level::new()),
        };
        Compiled { program, consumer }
    }

    /// How much memory a run needs to itself, at any alignment.
    pub fn scratch_bytes(&self) -> usize {
        self.aligned_scratch_bytes() + ALIGNMENT
    }

    fn aligned_scratch_bytes(&self) -> usize {
        match &self.consumer {
            Consumer::Portable(portable) => portable.scratch_bytes(&self.program),
            #[cfg(target_arch = "x86_64")]
            Consumer::Native(native) => native.scratch_bytes(&self.program),
        }
    }

    /// Runs the program. It allocates nothing.
    ///
    /// # Safety
    /// Each of `buffers` is valid for as many bytes as the program declared, and for writes if it
    /// is an output. No other thread writes what this run accesses, or reads what it writes. The
    /// program stays within its buffers.
    pub unsafe fn run(
        &self,
        buffers: &[*mut u8],
        arguments: &[i64],
        scratch: &mut [u8],
    ) -> Result<(), Fault> {
        let start = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let scratch = scratch.get_mut(start..start + self.aligned_scratch_bytes());
        let program = &self.program;
        let is_declared = buffers.len() == program.parameters
            && arguments.len() == program.arguments.len()
            && program.arguments.iter().zip(arguments).all(|(range, it)| range.contains(it));
        let scratch = scratch.filter(|_| is_declared).ok_or(Fault::Signature)?;
        match &self.consumer {
            // SAFETY: passed on from the caller.
            Consumer::Portable(portable) => unsafe {
                portable.run(program, buffers, arguments, scratch)
            },
            #[cfg(target_arch = "x86_64")]
            Consumer::Native(native) => {
                // SAFETY: passed on from the caller; the scratch memory was cut to measure above.
                unsafe { native.run(program, buffers, arguments, scratch) };
                Ok(())
            }
        }
    }

    #[cfg(test)]
    pub(super) fn is_native(&self) -> bool {
        !matches!(self.consumer, Consumer::Portable(_))
    }

    /// The program's text, and its machine code if it has any.
    pub fn dump(&self) -> String {
        match &self.consumer {
            Consumer::Portable(_) => self.program.to_string(),
            #[cfg(target_arch = "x86_64")]
            Consumer::Native(native) => format!("{}{}", self.program, native.dump()),
        }
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.dump())
    }
}
