//! Steps through a plan. What makes this sound is the checker, which every linked plan has passed.

use std::sync::PoisonError;
use std::time::Instant;

use hlo_ops::ir::{Diagnostic, ElementType, TensorType};

use super::buffers::Buffers;
use super::{Argument, Arguments, Callable, KernelProfile};
use crate::host::Process;
use crate::plan::{BufferId, Place, Step, tensor_bytes};
use crate::tensor::{Tensor, TensorViewMut};

/// The memory of one call.
pub(super) struct Workspace {
    arena: Tensor,
    verdicts: Vec<u8>,
    /// The start of each argument and result.
    parameters: Vec<*mut u8>,
    /// The start of each buffer of the running launch, and room for its kernel's own tables.
    buffers: Vec<*mut u8>,
    tables: Vec<*mut u8>,
}

// SAFETY: the pointers are followed only during the call that stored them.
unsafe impl Send for Workspace {}

struct Call<'a> {
    callable: &'a Callable,
    process: Process<'a>,
    arena: *mut u8,
    verdicts: *mut u8,
    scratch: &'a mut [u8],
    parameters: &'a [*mut u8],
    buffers: &'a mut Vec<*mut u8>,
    tables: &'a mut Vec<*mut u8>,
    profile: Option<&'a mut [KernelProfile]>,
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
        let mut workspace = spare.map_or_else(|| self.new_workspace(), Ok)?;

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
        let (arena, scratch) = workspace.arena.as_bytes_mut().split_at_mut(self.plan.arena_bytes);
        let mut call = Call {
            callable: self,
            process,
            arena: arena.as_mut_ptr(),
            verdicts: workspace.verdicts.as_mut_ptr(),
            scratch,
            parameters: &workspace.parameters,
            buffers: &mut workspace.buffers,
            tables: &mut workspace.tables,
            profile,
        };
        let outcome = self.plan.subnormals.during(|| call.run(&self.plan.steps));
        idle().push(workspace);
        outcome
    }

    fn new_workspace(&self) -> Result<Workspace, Diagnostic> {
        let bytes = self.workspace_bytes();
        let arena = Tensor::zeros(ElementType::U8, &[bytes]).map_err(|_| {
            let message = format!("cannot allocate the {bytes} bytes that a call works in");
            Diagnostic::new(self.plan.location.clone(), message)
        })?;
        Ok(Workspace {
            arena,
            verdicts: vec![0; self.plan.loops],
            parameters: Vec::new(),
            buffers: Vec::new(),
            tables: Vec::new(),
        })
    }
}

fn fits(types: &[TensorType], bytes: impl Iterator<Item = Option<usize>>) -> bool {
    types.iter().map(tensor_bytes).eq(bytes)
}

impl Call<'_> {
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

    fn start(&self, buffer: BufferId) -> *mut u8 {
        self.address(self.callable.plan.buffers[buffer].place)
    }

    fn run(&mut self, steps: &[Step]) -> Result<(), Diagnostic> {
        for step in steps {
            match step {
                Step::Launch(launch) => self.launch(*launch)?,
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

    fn launch(&mut self, index: usize) -> Result<(), Diagnostic> {
        let Callable { plan, device, kernels, buffers, .. } = self.callable;
        let (launch, buffers) = (&plan.launches[index], &buffers[index]);
        self.buffers.clear();
        for buffer in buffers {
            let address = self.address(buffer.place);
            self.buffers.push(address);
        }
        let start = self.profile.is_some().then(Instant::now);
        let (linked, kernel) = (&kernels[launch.kernel], &plan.kernels[launch.kernel]);
        // SAFETY: the plan has been checked, and `run` has compared the caller's tensors with it.
        let outcome = unsafe {
            let buffers = Buffers::new(self.buffers, buffers);
            linked.run(kernel, device.cpu(), self.process, buffers, (self.scratch, self.tables))
        };
        if let Some((profile, start)) = self.profile.as_mut().zip(start) {
            profile[index].time += start.elapsed();
            profile[index].calls += 1;
        }
        self.process.go_on(launch.description.location())?;
        outcome.map_err(|error| match error.location().position() {
            Some(_) => error,
            None => error.at(launch.description.location().clone()),
        })
    }
}
