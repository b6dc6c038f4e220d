//! Steps through a plan. What makes this sound is the checker, which every linked plan has passed.

use std::ops::ControlFlow;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use hlo_loops::Callee;
use hlo_ops::ir::{Diagnostic, ElementType, TensorType};

use super::buffers::Buffers;
use super::kernel::Linked;
use super::overlap::{Stage, Turn};
use super::profile::Stopwatch;
use super::{Argument, Arguments, Callable, KernelProfile};
use crate::host::Process;
use crate::plan::{ALIGNMENT, BufferId, Description, Overlap, Place, Step, Strand, tensor_bytes};
use crate::tensor::{Tensor, TensorViewMut};

/// An arena up to this size is not worth the device's lock, and stays with its executable.
const MAX_OWN_ARENA_BYTES: usize = 64 << 10;

/// The memory of one call.
pub(super) struct Workspace {
    /// `None` between calls, if it is one of the device's.
    arena: Option<Tensor>,
    verdicts: Vec<u8>,
    /// The start of each argument and result.
    parameters: Vec<*mut u8>,
    /// For the running launch, and for the kernel that it is calling.
    tables: [Tables; 2],
    /// The same for each thread, once launches have run side by side.
    thread_tables: Vec<ThreadTables>,
}

#[derive(Default)]
#[repr(align(128))]
struct ThreadTables(Mutex<[Tables; 2]>);

/// The start of each buffer of a running kernel, and room for its own tables.
#[derive(Default)]
struct Tables {
    starts: Vec<*mut u8>,
    spare: Vec<*mut u8>,
}

// SAFETY: the pointers are followed only during the call that stored them.
unsafe impl Send for Workspace {}
// SAFETY: likewise.
unsafe impl Send for Tables {}

/// What stays the same during a call.
#[derive(Clone, Copy)]
struct Context<'a> {
    callable: &'a Callable,
    process: Process<'a>,
    arena: *mut u8,
    verdicts: *mut u8,
    parameters: &'a [*mut u8],
}

/// What the tasks of one stage share: the context, and the start of the scratch memory.
struct Shared<'a>(Context<'a>, *mut u8);

// SAFETY: no strand writes what another touches, and each running task has its own scratch memory.
// The rest of a context is `Sync` already.
unsafe impl<'a> Sync for Shared<'a>
where
    Process<'a>: Sync,
    Callable: Sync,
{
}

struct Call<'a> {
    context: Context<'a>,
    scratch: &'a mut [u8],
    tables: &'a mut [Tables; 2],
    thread_tables: &'a mut Vec<ThreadTables>,
    stopwatch: Option<Stopwatch<'a>>,
}

impl Callable {
    /// Runs the function, adding the time of each launch to `profile` if there is one.
    pub(crate) fn run(
        &self,
        process: Process<'_>,
        arguments: Arguments<'_>,
        results: &mut [TensorViewMut<'_>],
        profile: Option<&mut [KernelProfile]>,
    ) -> Result<(), Diagnostic> {
        process.go_on(&self.plan.location)?;
        let arguments = || arguments.each(self.plan.donations.iter().copied());
        let argument_bytes = arguments().map(|argument| match argument {
            Argument::Given(tensor) => Some(tensor.as_bytes().len()),
            Argument::InResult(position) => Some(results.get(position)?.view().as_bytes().len()),
        });
        let result_bytes = results.iter().map(|result| Some(result.view().as_bytes().len()));
        if !(fits(&self.plan.arguments, argument_bytes) && fits(&self.plan.results, result_bytes)) {
            let message = "the function is called with tensors of other sizes than its own";
            return Err(Diagnostic::new(self.plan.location.clone(), message));
        }
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut workspace = spare.unwrap_or_else(|| self.new_workspace());
        let mut memory = workspace.arena.take().map_or_else(|| self.find_arena(), Ok)?;

        let (table, first_result) = (&mut workspace.parameters, self.plan.arguments.len());
        table.clear();
        table.resize(first_result, std::ptr::null_mut());
        table.extend(results.iter_mut().map(|result| result.as_bytes_mut().as_mut_ptr()));
        for (index, argument) in arguments().enumerate() {
            table[index] = match argument {
                Argument::Given(tensor) => tensor.as_bytes().as_ptr().cast_mut(),
                Argument::InResult(position) => table[first_result + position],
            };
        }
        let (arena, scratch) =
            memory.as_bytes_mut()[..self.workspace_bytes()].split_at_mut(self.plan.arena_bytes);
        let context = Context {
            callable: self,
            process,
            arena: arena.as_mut_ptr(),
            verdicts: workspace.verdicts.as_mut_ptr(),
            parameters: &workspace.parameters,
        };
        let stopwatch = profile.map(Stopwatch::new);
        let (tables, thread_tables) = (&mut workspace.tables, &mut workspace.thread_tables);
        let mut call = Call { context, scratch, tables, thread_tables, stopwatch };
        let outcome = self.plan.subnormals.during(|| call.run(&self.plan.steps));
        if self.shares_arenas() {
            self.device.arenas.give_back(memory);
        } else {
            workspace.arena = Some(memory);
        }
        idle().push(workspace);
        outcome
    }

    fn shares_arenas(&self) -> bool {
        self.workspace_bytes() > MAX_OWN_ARENA_BYTES
    }

    fn find_arena(&self) -> Result<Tensor, Diagnostic> {
        let bytes = self.workspace_bytes();
        let shared = self.shares_arenas().then(|| self.device.arenas.take(bytes)).flatten();
        shared.map_or_else(|| Tensor::zeros(ElementType::U8, &[bytes]), Ok).map_err(|_| {
            let message = format!("cannot allocate the {bytes} bytes that a call works in");
            Diagnostic::new(self.plan.location.clone(), message)
        })
    }

    fn new_workspace(&self) -> Workspace {
        Workspace {
            arena: None,
            verdicts: vec![0; self.plan.loops],
            parameters: Vec::new(),
            tables: Default::default(),
            thread_tables: Vec::new(),
        }
    }
}

impl Drop for Callable {
    fn drop(&mut self) {
        if self.shares_arenas() {
            self.device.arenas.release(self.workspace_bytes());
        }
    }
}

fn fits(types: &[TensorType], bytes: impl Iterator<Item = Option<usize>>) -> bool {
    types.iter().map(tensor_bytes).eq(bytes)
}

impl Context<'_> {
    fn address(&self, place: Place) -> *mut u8 {
        let plan = &self.callable.plan;
        match place {
            Place::Argument(index) => self.parameters[index],
            Place::Result(index) => self.parameters[plan.arguments.len() + index],
            Place::Constant(index) => plan.constants[index].as_bytes().as_ptr().cast_mut(),
            Place::Weight(index) => plan.weights[index].as_bytes().as_ptr().cast_mut(),
            Place::Arena { offset } => self.arena.wrapping_add(offset),
            Place::Verdict(index) => self.verdicts.wrapping_add(index),
        }
    }

    /// Runs `linked`, the kernel of the site with this `number`.
    ///
    /// # Safety
    /// `passed` are the buffers that the site's call passes, or none if it is a launch.
    unsafe fn run(
        &self,
        (number, linked, description): (usize, &Linked, &Description),
        passed: &[*mut u8],
        (scratch, Tables { starts, spare }): (&mut [u8], &mut Tables),
        callee: &mut Callee<'_>,
    ) -> Result<(), Diagnostic> {
        let Callable { plan, device, sites, .. } = self.callable;
        let site = &sites[number];
        starts.clear();
        starts.extend_from_slice(passed);
        starts.extend(site.places.iter().map(|&place| self.address(place)));
        let kernel = &plan.kernels[site.kernel];
        // SAFETY: the plan has been checked, and `run` has compared the caller's tensors with it.
        let outcome = unsafe {
            let buffers = Buffers::new(starts, &site.sizes);
            linked.run(kernel, device.cpu(), self.process, buffers, (scratch, spare), callee)
        };
        self.process.go_on(description.location())?;
        outcome.map_err(|error| match error.location().position() {
            Some(_) => error,
            None => error.at(description.location().clone()),
        })
    }
}

impl Call<'_> {
    fn start(&self, buffer: BufferId) -> *mut u8 {
        self.context.address(self.context.callable.plan.buffers[buffer].place)
    }

    fn run(&mut self, steps: &[Step]) -> Result<(), Diagnostic> {
        for step in steps {
            match step {
                Step::Launch(launch) => self.launch(*launch)?,
                Step::Overlap(overlap) => self.overlap(overlap)?,
                Step::While { condition, verdict, body } => loop {
                    self.run(condition)?;
                    // SAFETY: the verdict is a buffer of one byte, which the condition has written.
                    if unsafe { self.start(*verdict).read() } == 0 {
                        break;
                    }
                    self.run(body)?;
                },
                Step::Case { index, branches } => {
                    // SAFETY: the index is a buffer of one `i32`.
                    let index = unsafe { self.start(*index).cast::<i32>().read_unaligned() };
                    let chosen = usize::try_from(index).ok().and_then(|index| branches.get(index));
                    self.run(chosen.or(branches.last()).map_or(&[], Vec::as_slice))?;
                }
            }
        }
        Ok(())
    }

    fn overlap(&mut self, overlap: &Overlap) -> Result<(), Diagnostic> {
        let Callable { sites, device, .. } = self.context.callable;
        let mut launches = overlap.launches.clone();
        let linked = sites[launches.start].overlap.as_deref().filter(|_| self.stopwatch.is_none());
        let Some(linked) = linked else { return launches.try_for_each(|it| self.launch(it)) };
        let Turn::Run { is_staged, is_trial } = linked.turn(overlap, device.cpu().threads()) else {
            return launches.enumerate().try_for_each(|(position, launch)| {
                let start = Instant::now();
                self.launch(launch).map(|()| linked.record_launch(position, start.elapsed()))
            });
        };
        let start = is_trial.then(Instant::now);
        if is_staged {
            linked.stages.iter().zip(&overlap.stages).try_for_each(|it| self.stage(it.0, it.1))?;
        } else {
            launches.try_for_each(|launch| self.launch(launch))?;
        }
        start.iter().for_each(|start| linked.record_trial(is_staged, start.elapsed()));
        Ok(())
    }

    fn stage(&mut self, stage: &Stage, strands: &[Strand]) -> Result<(), Diagnostic> {
        if !stage.is_shared() {
            return strands.iter().flatten().try_for_each(|&launch| self.launch(launch));
        }
        let cpu = self.context.callable.device.cpu();
        let (threads, bytes) = (cpu.threads(), stage.task_bytes);
        self.thread_tables.resize_with(threads, ThreadTables::default);
        let scratch = self.scratch[..bytes * stage.tasks.min(threads)].as_mut_ptr();
        let (shared, tables) = (&Shared(self.context, scratch), &*self.thread_tables);
        let failure = OnceLock::new();
        cpu.pool().run(stage.tasks, &|task, worker| {
            let slot = if stage.tasks < threads { task } else { worker };
            let mut call = Call {
                context: shared.0,
                // SAFETY: the slot is below both the tasks and the threads, so it lies within the
                // scratch memory, and tasks that run at once differ in both number and worker.
                scratch: unsafe {
                    std::slice::from_raw_parts_mut(shared.1.add(slot * bytes), bytes)
                },
                tables: &mut tables[worker].0.lock().unwrap_or_else(PoisonError::into_inner),
                thread_tables: &mut Vec::new(),
                stopwatch: None,
            };
            let mut launches = strands[stage.strands_of(task, strands.len())].iter().flatten();
            if let Err(error) = launches.try_for_each(|&launch| call.launch(launch)) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn launch(&mut self, index: usize) -> Result<(), Diagnostic> {
        let Self { context, scratch, tables: [outer, inner], stopwatch, .. } = self;
        let Callable { plan, kernels, sites, .. } = context.callable;
        let (launch, site) = (&plan.launches[index], &sites[index]);
        let (kernel, mut linked) = (&plan.kernels[launch.kernel], &kernels[launch.kernel]);
        let own_bytes = match kernel.call_sites() {
            [] => scratch.len(),
            _ => linked.scratch_bytes().next_multiple_of(ALIGNMENT),
        };
        let (mut own, lent) = scratch.split_at_mut(own_bytes);
        let mut probed_scratch;
        if stopwatch.is_some() && !kernel.sections().is_empty() {
            linked = context.callable.probed(launch.kernel);
            probed_scratch = Tensor::zeros(ElementType::U8, &[linked.scratch_bytes()])?;
            own = probed_scratch.as_bytes_mut();
        }
        let mut failure = None;
        stopwatch.iter_mut().for_each(|it| it.start(index));
        let mut serve = |number: usize, passed: &[*mut u8]| {
            let Some(callee) = kernel.call_sites().get(number) else {
                let probe = number - kernel.call_sites().len();
                let entry = sites.len() + site.first_section + probe / 2;
                match stopwatch {
                    Some(stopwatch) if probe.is_multiple_of(2) => stopwatch.start(entry),
                    Some(stopwatch) => stopwatch.stop(),
                    None => {}
                }
                return ControlFlow::Continue(());
            };
            let called = (site.first_call + number, &kernels[callee.kernel], &callee.description);
            stopwatch.iter_mut().for_each(|it| it.start(called.0));
            let none = &mut |_, _: &[_]| ControlFlow::Break(());
            // SAFETY: they are what this call of the program passes.
            let outcome = unsafe { context.run(called, passed, (lent, inner), none) };
            stopwatch.iter_mut().for_each(Stopwatch::stop);
            let Err(error) = outcome else { return ControlFlow::Continue(()) };
            failure = Some(error);
            ControlFlow::Break(())
        };
        let launched = (index, linked, &launch.description);
        // SAFETY: the site of a launch has the launch's number.
        let outcome = unsafe { context.run(launched, &[], (own, outer), &mut serve) };
        stopwatch.iter_mut().for_each(Stopwatch::stop);
        failure.map_or(outcome, Err)
    }
}
