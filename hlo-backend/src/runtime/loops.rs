//! Runs loop programs: the phases of a kernel on the thread pool, and callbacks where they are.

use std::cell::RefCell;
use std::sync::atomic::AtomicU8;
use std::sync::{Arc, OnceLock};

use hlo_cpu::{Cpu, ThreadPool};
use hlo_loops::{Callee, Compiled, Fault};

use crate::plan::{ALIGNMENT, Loops, Phase};

/// The bytes that one task of a copy moves: enough to repay waking a thread.
const COPY_CHUNK: usize = 1 << 17;

pub(super) struct LinkedLoops {
    phases: Vec<LinkedPhase>,
    stays_on_thread: bool,
    /// The bytes of each temporary, rounded up so that the next is aligned.
    temporaries: Vec<usize>,
    stop: Option<usize>,
    scratch_bytes: usize,
}

enum LinkedPhase {
    Copy {
        from: usize,
        to: usize,
        bytes: usize,
    },
    /// The program takes the first `buffers` buffers.
    Loops {
        program: Arc<Compiled>,
        buffers: usize,
        tasks: usize,
    },
}

/// Pointers whose targets the tasks of one phase divide among themselves.
struct Shared<'a> {
    buffers: &'a [*mut u8],
    scratch: *mut u8,
}

// SAFETY: no task writes what another one accesses, and each worker has its own part of `scratch`.
unsafe impl Sync for Shared<'_> {}

impl LinkedLoops {
    /// `code` has the program of each phase that has one.
    pub(super) fn new(loops: &Loops, code: Vec<Arc<Compiled>>, cpu: &Cpu) -> Self {
        let (mut code, mut private) = (code.into_iter(), 0);
        let link = |phase: &Phase| match *phase {
            Phase::Copy { from, to, bytes } => LinkedPhase::Copy { from, to, bytes },
            Phase::Loops { ref program, tasks } => {
                let buffers = program.parameters().count();
                let program = code.next().expect("each program has been loaded");
                private = private.max(workers(tasks, cpu) * worker_bytes(&program));
                LinkedPhase::Loops { program, buffers, tasks }
            }
        };
        let phases = loops.phases.iter().map(link).collect();
        let temporaries: Vec<usize> =
            loops.temporaries.iter().map(|bytes| bytes.next_multiple_of(ALIGNMENT)).collect();
        let scratch_bytes = temporaries.iter().copied().fold(private, usize::saturating_add);
        Self {
            phases,
            stays_on_thread: loops.stays_on_thread,
            temporaries,
            stop: loops.stop,
            scratch_bytes,
        }
    }

    /// The scratch memory that a run needs, for all threads together.
    pub(super) fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// Once `stop` is not zero, a program with a `while` ends early and the outputs mean nothing. `callee`
    /// serves the calls.
    ///
    /// # Safety
    /// `buffers` are those of a checked launch of the kernel, which was linked for `cpu`.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        buffers: &[*mut u8],
        (mut scratch, extended): (&mut [u8], &mut Vec<*mut u8>),
        (stop, callee): (&AtomicU8, &mut Callee<'_>),
    ) -> Result<(), Fault> {
        extended.clear();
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
        let table = if extended.is_empty() { buffers } else { &extended[..] };
        let pool = (!self.stays_on_thread).then(|| cpu.pool());
        for phase in &self.phases {
            match *phase {
                // SAFETY: both hold `bytes`, and do not overlap unless they are the same.
                LinkedPhase::Copy { from, to, bytes } => unsafe {
                    copy(pool, table[from], table[to], bytes)
                },
                LinkedPhase::Loops { ref program, buffers, tasks: 1 } => {
                    // SAFETY: the caller vouches for its buffers, and the temporaries are ours.
                    unsafe { program.run_calling(&table[..buffers], &[0], scratch, callee) }?;
                }
                LinkedPhase::Loops { ref program, buffers, tasks } => {
                    // SAFETY: likewise.
                    unsafe { run_tasks(pool, program, &table[..buffers], tasks, scratch) }?;
                }
            }
        }
        Ok(())
    }

    /// The loop programs as text.
    pub(super) fn dump(&self) -> String {
        let describe = |phase: &LinkedPhase| match phase {
            LinkedPhase::Copy { from, to, bytes } => {
                format!("copy {bytes} bytes from b{from} to b{to}\n")
            }
            LinkedPhase::Loops { program, tasks, .. } => {
                format!("tasks: {tasks}\n{}", program.dump())
            }
        };
        self.phases.iter().map(describe).collect()
    }
}

/// As [`ThreadPool::run`]. Without a pool, the calling thread runs every task.
fn share(pool: Option<&ThreadPool>, tasks: usize, task: &(dyn Fn(usize, usize) + Sync)) {
    match pool {
        Some(pool) => pool.run(tasks, task),
        None => (0..tasks).for_each(|index| task(index, 0)),
    }
}

fn workers(tasks: usize, cpu: &Cpu) -> usize {
    if tasks == 1 { 1 } else { cpu.threads() }
}

fn worker_bytes(program: &Compiled) -> usize {
    program.scratch_bytes().next_multiple_of(ALIGNMENT)
}

/// # Safety
/// As for [`Compiled::run`], for all tasks together.
unsafe fn run_tasks(
    pool: Option<&ThreadPool>,
    program: &Compiled,
    buffers: &[*mut u8],
    tasks: usize,
    scratch: &mut [u8],
) -> Result<(), Fault> {
    let (bytes, fault) = (worker_bytes(program), OnceLock::new());
    let scratch = scratch
        .get_mut(..bytes * pool.map_or(1, ThreadPool::threads))
        .ok_or(Fault::Signature)?
        .as_mut_ptr();
    let shared = &Shared { buffers, scratch };
    share(pool, tasks, &|task, worker| {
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
unsafe fn copy(pool: Option<&ThreadPool>, from: *mut u8, to: *mut u8, bytes: usize) {
    if from == to {
        return;
    }
    let shared = &Shared { buffers: &[from, to], scratch: std::ptr::null_mut() };
    share(pool, bytes.div_ceil(COPY_CHUNK), &|task, _| {
        let (start, buffers) = (task * COPY_CHUNK, shared.buffers);
        // SAFETY: each task moves its own chunk, which lies within `bytes`.
        unsafe {
            buffers[0]
                .add(start)
                .copy_to_nonoverlapping(buffers[1].add(start), COPY_CHUNK.min(bytes - start))
        }
    });
}

/// Runs a program that a hand-written kernel calls back, on the thread that does so.
///
/// # Safety
/// As for [`Compiled::run`].
pub(super) unsafe fn call_back(
    program: &Compiled,
    buffers: &[*mut u8],
    arguments: &[i64],
) -> Result<(), Fault> {
    thread_local! {
        /// The calling kernel's tasks have no scratch memory to lend.
        static SCRATCH: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    SCRATCH.with_borrow_mut(|scratch| {
        if scratch.len() < program.scratch_bytes() {
            scratch.resize(program.scratch_bytes(), 0);
        }
        // SAFETY: passed on from the caller.
        unsafe { program.run(buffers, arguments, scratch) }
    })
}
