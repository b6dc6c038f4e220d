//! Steps through a program.
//!
//! All that makes this sound was settled at compile time: each place is as large as its buffer,
//! buffers that live at the same time overlap only where a kernel allows it, and no step writes to
//! an argument, a weight or a constant. A donated argument may be in the buffer of its result.

use std::sync::PoisonError;
use std::time::Instant;

use hlo_ops::ir::{Diagnostic, ElementType, TensorType};

use super::{Argument, Arguments, Place, Program, Step};
use crate::host::Process;
use crate::{KernelProfile, Tensor, TensorViewMut};

/// The memory of one call.
pub(super) struct Frame {
    arena: Tensor,
    verdicts: Vec<u8>,
    /// The start of each argument and result.
    parameters: Vec<*mut u8>,
    /// The buffers of the running task.
    buffers: Vec<*mut u8>,
}

// SAFETY: the pointers are followed only during the call that stored them.
unsafe impl Send for Frame {}

struct Call<'a> {
    program: &'a Program,
    process: Process<'a>,
    arena: *mut u8,
    verdicts: *mut u8,
    scratch: &'a mut [u8],
    parameters: &'a [*mut u8],
    buffers: &'a mut Vec<*mut u8>,
    profile: Option<&'a mut [KernelProfile]>,
}

impl Program {
    /// Runs the function, adding the time of each task to `profile` if there is one.
    pub(crate) fn run(
        &self,
        process: Process<'_>,
        arguments: Arguments<'_>,
        results: &mut [TensorViewMut<'_>],
        profile: Option<&mut [KernelProfile]>,
    ) -> Result<(), Diagnostic> {
        process.go_on(&self.location)?;
        let arguments = || arguments.each(self.donations.iter().copied());
        let argument_bytes = arguments().map(|argument| match argument {
            Argument::Given(tensor) => Some(tensor.as_bytes().len()),
            Argument::InResult(position) => Some(results.get(position)?.view().as_bytes().len()),
        });
        let result_bytes = results.iter().map(|result| Some(result.view().as_bytes().len()));
        if !(fits(&self.parameters, argument_bytes) && fits(&self.results, result_bytes)) {
            let message = "the function is called with tensors of other sizes than its own";
            return Err(Diagnostic::new(self.location.clone(), message));
        }
        let idle_frames = || self.idle_frames.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = idle_frames().pop();
        let mut frame = idle.map_or_else(|| self.new_frame(), Ok)?;

        let (table, first_result) = (&mut frame.parameters, self.parameters.len());
        table.clear();
        table.resize(first_result, std::ptr::null_mut());
        table.extend(results.iter_mut().map(|result| result.as_bytes_mut().as_mut_ptr()));
        for (index, argument) in arguments().enumerate() {
            table[index] = match argument {
                Argument::Given(tensor) => tensor.as_bytes().as_ptr().cast_mut(),
                Argument::InResult(position) => table[first_result + position],
            };
        }
        let (arena, scratch) = frame.arena.as_bytes_mut().split_at_mut(self.buffer_bytes);
        let mut call = Call {
            program: self,
            process,
            arena: arena.as_mut_ptr(),
            verdicts: frame.verdicts.as_mut_ptr(),
            scratch,
            parameters: &frame.parameters,
            buffers: &mut frame.buffers,
            profile,
        };
        let outcome = self.subnormals.during(|| call.run(&self.steps));
        idle_frames().push(frame);
        outcome
    }

    fn new_frame(&self) -> Result<Frame, Diagnostic> {
        let bytes = self.arena_bytes();
        let arena = Tensor::zeros(ElementType::U8, &[bytes]).map_err(|_| {
            let message = format!("cannot allocate the {bytes} bytes that a call works in");
            Diagnostic::new(self.location.clone(), message)
        })?;
        Ok(Frame {
            arena,
            verdicts: vec![0; self.loops],
            parameters: Vec::new(),
            buffers: Vec::new(),
        })
    }
}

fn fits(types: &[TensorType], bytes: impl Iterator<Item = Option<usize>>) -> bool {
    let needed = |ty: &TensorType| ty.element_count()?.checked_mul(ty.element().byte_size());
    types.iter().map(needed).eq(bytes)
}

impl Call<'_> {
    fn address(&self, place: Place) -> *mut u8 {
        match place {
            Place::Parameter(index) => self.parameters[index],
            Place::Constant(index) => self.program.constants[index].as_bytes().as_ptr().cast_mut(),
            Place::Weight(index) => self.program.weights[index].as_bytes().as_ptr().cast_mut(),
            Place::Arena { offset } => self.arena.wrapping_add(offset),
            Place::Verdict(index) => self.verdicts.wrapping_add(index),
        }
    }

    fn run(&mut self, steps: &[Step]) -> Result<(), Diagnostic> {
        for step in steps {
            match step {
                Step::Run(task) => self.run_task(*task)?,
                Step::While { condition, verdict, body } => loop {
                    self.run(condition)?;
                    // SAFETY: the verdict is a buffer of one byte, which the condition has written.
                    if unsafe { self.address(*verdict).read() } == 0 {
                        break;
                    }
                    self.run(body)?;
                },
                Step::Case { index, branches } => {
                    // SAFETY: the index is a buffer of one `i32`.
                    let index = unsafe { self.address(*index).cast::<i32>().read_unaligned() };
                    let chosen = usize::try_from(index).ok().and_then(|index| branches.get(index));
                    self.run(chosen.or(branches.last()).map_or(&[], Vec::as_slice))?;
                }
            }
        }
        Ok(())
    }

    fn run_task(&mut self, index: usize) -> Result<(), Diagnostic> {
        let task = &self.program.tasks[index];
        self.buffers.clear();
        for &place in &task.buffers {
            let address = self.address(place);
            self.buffers.push(address);
        }
        let start = self.profile.is_some().then(Instant::now);
        // SAFETY: these are the buffers that the task was planned for; see the top of the file.
        let outcome =
            unsafe { task.work.run(&self.program.cpu, self.process, self.buffers, self.scratch) };
        if let Some((profile, start)) = self.profile.as_mut().zip(start) {
            profile[index].time += start.elapsed();
            profile[index].calls += 1;
        }
        self.process.go_on(task.description.location())?;
        outcome.map_err(|error| match error.location().position() {
            Some(_) => error,
            None => error.at(task.description.location().clone()),
        })
    }
}
