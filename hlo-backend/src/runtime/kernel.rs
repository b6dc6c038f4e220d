//! A kernel of a plan, fitted to a device.

use std::sync::Arc;

use hlo_cpu::Cpu;
use hlo_kernels::{CopyKernel, Strided};
use hlo_linalg::FftKernel;
use hlo_loops::{Callee, Compiled};
use hlo_ops::ir::Diagnostic;

use super::buffers::Buffers;
use super::contraction::LinkedContraction;
use super::host::{LinkedCallees, LinkedHost};
use super::loops::LinkedLoops;
use super::sort::LinkedSort;
use crate::host::Process;
use crate::plan::{Input, Kernel, Work};
use crate::tensor::Weight;

pub(super) struct Linked {
    routine: Routine,
    /// Why one of its programs is interpreted, though machine code was asked for.
    fallback: Option<&'static str>,
}

#[allow(clippy::large_enum_variant, reason = "made once for a kernel and never moved afterwards")]
enum Routine {
    Loops(LinkedLoops),
    Contraction(LinkedContraction),
    Sort(LinkedSort),
    Copy(CopyKernel, Input),
    Fft(FftKernel),
    Host(LinkedHost),
}

impl Linked {
    /// `code` has each of the kernel's programs. An error is a predicate of the kernel.
    pub(super) fn new(
        kernel: &Kernel,
        mut code: Vec<Arc<Compiled>>,
        callees: &Arc<LinkedCallees>,
        cpu: &Cpu,
    ) -> Result<Self, String> {
        // A host op answers for all the subroutines of its plan.
        let called = callees.subroutines.iter().filter(|_| matches!(kernel.work, Work::Host(_)));
        let nested = called.flat_map(|callable| &callable.kernels).find_map(Self::fallback);
        let fallback = code.iter().find_map(|compiled| compiled.fallback()).or(nested);
        let routine = match &kernel.work {
            Work::Loops(loops) => Routine::Loops(LinkedLoops::new(loops, code, cpu)),
            Work::Contraction(it) => Routine::Contraction(LinkedContraction::new(
                it,
                kernel.sizes.len(),
                code.pop(),
                cpu,
            )),
            Work::Sort(sorting) => Routine::Sort(LinkedSort::new(sorting, code.pop(), cpu)),
            Work::Copy => {
                let bytes = Strided::row_major(&kernel.sizes[..1]);
                Routine::Copy(CopyKernel::new(&bytes, 1, cpu), Input::whole(0))
            }
            Work::Transpose { source, layout, width } => {
                Routine::Copy(CopyKernel::new(layout, *width, cpu), source.clone())
            }
            Work::Fft(fft) => Routine::Fft(FftKernel::new(fft, cpu)?),
            Work::Host(host) => Routine::Host(
                LinkedHost::new(host, callees.clone())
                    .map_err(|error| format!("cannot be linked: {}", error.message()))?,
            ),
        };
        Ok(Self { routine, fallback })
    }

    pub(super) fn fallback(&self) -> Option<&'static str> {
        self.fallback
    }

    /// The buffer that it reads a packed copy of instead.
    pub(super) fn prepacked(&self) -> Option<usize> {
        let Routine::Contraction(contraction) = &self.routine else { return None };
        contraction.prepacked()
    }

    /// The packed copy that it reads from one more buffer, if any, given the weight in each buffer.
    pub(super) fn packed<'w>(
        &self,
        weight: &dyn Fn(usize) -> Option<&'w Weight>,
        cpu: &Cpu,
    ) -> Option<Result<Weight, Diagnostic>> {
        let Routine::Contraction(contraction) = &self.routine else { return None };
        contraction.packed(weight, cpu)
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        match &self.routine {
            Routine::Loops(loops) => loops.scratch_bytes(),
            Routine::Contraction(contraction) => contraction.scratch_bytes(),
            Routine::Sort(sort) => sort.scratch_bytes(),
            Routine::Fft(fft) => fft.scratch_bytes(),
            Routine::Copy(..) | Routine::Host(_) => 0,
        }
    }

    /// The generated code, if that is all there is.
    pub(super) fn dump(&self) -> Option<String> {
        if let Routine::Loops(loops) = &self.routine { Some(loops.dump()) } else { None }
    }

    /// `spare` is room for tables of pointers, and `callee` serves the kernel's calls.
    ///
    /// # Safety
    /// `buffers` are those of a checked launch of `kernel`, which this was linked from for `cpu`.
    pub(super) unsafe fn run(
        &self,
        kernel: &Kernel,
        cpu: &Cpu,
        process: Process<'_>,
        buffers: Buffers<'_>,
        (scratch, spare): (&mut [u8], &mut Vec<*mut u8>),
        callee: &mut Callee<'_>,
    ) -> Result<(), Diagnostic> {
        // SAFETY: the checker has shown that the buffers have the sizes that these take, and that
        // only loops and whole copies share an output with an input.
        let outcome = unsafe {
            match &self.routine {
                Routine::Loops(loops) => loops.run(
                    cpu,
                    buffers.starts(),
                    (scratch, spare),
                    (process.stop_flag(), callee),
                ),
                Routine::Contraction(it) => it.run(cpu, buffers, (scratch, spare)),
                Routine::Sort(sort) => sort.run(cpu, buffers, scratch),
                // A donated argument is in its result already.
                Routine::Copy(..) if buffers.starts()[0] == buffers.starts()[kernel.inputs] => {
                    Ok(())
                }
                Routine::Copy(copy, source) => {
                    copy.run(cpu, buffers.read_from(source), buffers.write(kernel.inputs));
                    Ok(())
                }
                Routine::Fft(fft) => {
                    fft.run(cpu, buffers.read(0), buffers.write(1), scratch);
                    Ok(())
                }
                Routine::Host(it) => return it.run(cpu, kernel, process, buffers),
            }
        };
        outcome.map_err(|fault| Diagnostic::unlocated(fault.to_string()))
    }
}
