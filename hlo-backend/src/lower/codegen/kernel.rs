//! A compiled fusion, and running its phases on the thread pool.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU8;

use hlo_cpu::{Cpu, Subnormals};
use hlo_loops::{Compiled, Fault};
use hlo_ops::ir::Diagnostic;
use smallvec::SmallVec;

use crate::analysis::Fusion;
use crate::lower::codegen::phases::{Phase, Phases};

const CACHE_LINE: usize = 64;
/// The bytes that one task of a copy moves.
const COPY_CHUNK: usize = 1 << 17;

/// A compiled fusion.
pub(crate) struct Kernel {
    phases: Vec<Phase<Compiled>>,
    /// The number of inputs and outputs.
    buffers: usize,
    /// The bytes of each buffer that only the phases see, in whole cache lines.
    temporaries: Vec<usize>,
    /// The temporary that stands for the caller's stop flag, if the kernel has a `while`.
    stop: Option<usize>,
    scratch_bytes: usize,
}

/// Pointers whose targets the tasks of one phase divide among themselves.
struct Shared<'a> {
    buffers: &'a [*mut u8],
    scratch: *mut u8,
}

// SAFETY: no task writes what another one accesses, and each worker has its own part of `scratch`.
unsafe impl Sync for Shared<'_> {}

impl Kernel {
    pub(crate) fn compile(
        fusion: &Fusion,
        cpu: &Cpu,
        subnormals: Subnormals,
    ) -> Result<Self, Diagnostic> {
        let mut plan = Phases::new(fusion, subnormals)?;
        let stop = plan.watch_stop_flag();
        plan.write_outputs()?;
        let mut private = 0;
        let compile = |phase| match phase {
            Phase::Copy { from, to, bytes } => Phase::Copy { from, to, bytes },
            Phase::Loops { program, buffers, tasks } => {
                let program = hlo_loops::compile(program, cpu.level());
                private = private.max(workers(tasks, cpu) * worker_bytes(&program));
                Phase::Loops { program, buffers, tasks }
            }
        };
        let phases = plan.phases.into_iter().map(compile).collect();
        let buffers = fusion.inputs.len() + fusion.outputs.len();
        let temporaries: Vec<usize> =
            plan.sizes[buffers..].iter().map(|bytes| bytes.next_multiple_of(CACHE_LINE)).collect();
        let scratch_bytes = temporaries.iter().sum::<usize>() + private;
        Ok(Kernel { phases, buffers, temporaries, stop, scratch_bytes })
    }

    /// The scratch memory that a run needs, for all threads together.
    pub(crate) fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// Runs on the `cpu` that the kernel was compiled for. Once `stop` is not zero, every `while`
    /// ends early and the outputs mean nothing.
    ///
    /// # Safety
    /// `buffers` are the inputs and then the outputs, each valid for its tensor. An output overlaps
    /// nothing, unless it starts where one of the inputs does that [`Fusion::in_place`] allows it.
    pub(crate) unsafe fn run(
        &self,
        cpu: &Cpu,
        buffers: &[*mut u8],
        mut scratch: &mut [u8],
        stop: &AtomicU8,
    ) -> Result<(), String> {
        if buffers.len() != self.buffers || scratch.len() < self.scratch_bytes {
            return Err(Fault::Signature.to_string());
        }
        let mut extended: SmallVec<[*mut u8; 32]> = SmallVec::new();
        if !self.temporaries.is_empty() {
            extended.extend_from_slice(buffers);
            for &bytes in &self.temporaries {
                let temporary;
                (temporary, scratch) = scratch.split_at_mut(bytes);
                extended.push(temporary.as_mut_ptr());
            }
        }
        if let Some(entry) = self.stop {
            extended[entry] = stop.as_ptr();
        }
        let table = if extended.is_empty() { buffers } else { &extended };
        for phase in &self.phases {
            match *phase {
                // SAFETY: both hold `bytes`, and do not overlap unless they are the same.
                Phase::Copy { from, to, bytes } => unsafe {
                    copy(cpu, table[from], table[to], bytes)
                },
                Phase::Loops { ref program, buffers, tasks } => {
                    // SAFETY: the caller vouches for its buffers, and the temporaries are ours.
                    let outcome =
                        unsafe { run_tasks(cpu, program, &table[..buffers], tasks, scratch) };
                    outcome.map_err(|fault| fault.to_string())?;
                }
            }
        }
        Ok(())
    }

    /// The loop programs as text.
    pub(crate) fn dump(&self) -> String {
        let describe = |phase: &Phase<Compiled>| match phase {
            Phase::Copy { from, to, bytes } => {
                format!("copy {bytes} bytes from b{from} to b{to}\n")
            }
            Phase::Loops { program, tasks, .. } => format!("tasks: {tasks}\n{}", program.dump()),
        };
        self.phases.iter().map(describe).collect()
    }
}

fn workers(tasks: usize, cpu: &Cpu) -> usize {
    if tasks == 1 { 1 } else { cpu.threads() }
}

fn worker_bytes(program: &Compiled) -> usize {
    program.scratch_bytes().next_multiple_of(CACHE_LINE)
}

/// # Safety
/// As for [`Compiled::run`], for all tasks together.
unsafe fn run_tasks(
    cpu: &Cpu,
    program: &Compiled,
    buffers: &[*mut u8],
    tasks: usize,
    scratch: &mut [u8],
) -> Result<(), Fault> {
    if tasks == 1 {
        // SAFETY: passed on from the caller.
        return unsafe { program.run(buffers, &[0], scratch) };
    }
    let (bytes, fault) = (worker_bytes(program), OnceLock::new());
    let scratch = scratch.get_mut(..bytes * cpu.threads()).ok_or(Fault::Signature)?.as_mut_ptr();
    let shared = &Shared { buffers, scratch };
    cpu.pool().run(tasks, &|task, worker| {
        // SAFETY: the pool runs one task at a time for each worker, whose number is below `threads`.
        let scratch =
            unsafe { std::slice::from_raw_parts_mut(shared.scratch.add(worker * bytes), bytes) };
        // SAFETY: tasks are cut so that none writes what another accesses.
        if let Err(error) = unsafe { program.run(shared.buffers, &[task as i64], scratch) } {
            fault.get_or_init(|| error);
        }
    });
    fault.into_inner().map_or(Ok(()), Err)
}

/// # Safety
/// Both are valid for `bytes`, and do not overlap unless they are equal.
unsafe fn copy(cpu: &Cpu, from: *mut u8, to: *mut u8, bytes: usize) {
    if from == to {
        return;
    }
    let shared = &Shared { buffers: &[from, to], scratch: std::ptr::null_mut() };
    cpu.pool().run(bytes.div_ceil(COPY_CHUNK), &|task, _| {
        let (start, buffers) = (task * COPY_CHUNK, shared.buffers);
        // SAFETY: each task moves its own chunk, which lies within `bytes`.
        unsafe {
            buffers[0]
                .add(start)
                .copy_to_nonoverlapping(buffers[1].add(start), COPY_CHUNK.min(bytes - start))
        }
    });
}
