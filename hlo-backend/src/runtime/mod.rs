//! Runs a bufferized function: a tree of steps over arguments, results, constants and one arena.

mod arguments;
#[allow(unsafe_code)]
mod contraction;
mod describe;
#[allow(unsafe_code)]
mod execute;
mod factorization;
mod fingerprint;
mod fourier;
mod lower;
#[allow(unsafe_code)]
mod sort;
mod subroutines;
mod weights;
#[allow(unsafe_code)]
mod work;

use std::sync::{Arc, Mutex};

use hlo_ops::ir::{Diagnostic, Location, Module, TensorType};

pub(crate) use self::arguments::{Argument, Arguments};
use self::describe::Description;
use self::execute::Frame;
pub(crate) use self::weights::Parameter;
use self::work::Work;
use crate::KernelProfile;
use crate::host::{Extensions, Process};
use crate::tensor::{Tensor, TensorView, Weight};
use hlo_cpu::{Cpu, Subnormals};

/// A compiled function.
pub(crate) struct Program {
    cpu: Arc<Cpu>,
    subnormals: Subnormals,
    location: Location,
    /// The parameters that are not bound, and the result whose buffer each may share.
    parameters: Vec<TensorType>,
    donations: Vec<Option<usize>>,
    results: Vec<TensorType>,
    constants: Vec<Tensor>,
    weights: Vec<Weight>,
    steps: Vec<Step>,
    tasks: Vec<Task>,
    loops: usize,
    /// The arena holds the temporary buffers, and then the scratch memory of the running kernel.
    buffer_bytes: usize,
    scratch_bytes: usize,
    /// The frames of finished calls, for later ones to use.
    idle_frames: Mutex<Vec<Frame>>,
}

/// Where a buffer lies during a call.
#[derive(Clone, Copy, Debug)]
enum Place {
    /// The arguments are numbered first, then the results.
    Parameter(usize),
    Constant(usize),
    Weight(usize),
    Arena {
        offset: usize,
    },
    /// The byte in which the condition of the loop with this number leaves its result.
    Verdict(usize),
}

enum Step {
    /// Runs the task with this number.
    Run(usize),
    While {
        condition: Vec<Step>,
        verdict: Place,
        body: Vec<Step>,
    },
    Case {
        index: Place,
        branches: Vec<Vec<Step>>,
    },
}

/// A kernel and the buffers that it runs on: its inputs, then its outputs.
struct Task {
    work: Arc<Work>,
    buffers: Vec<Place>,
    description: Description,
}

impl Program {
    /// Compiles the function `entry` of a verified module.
    pub(crate) fn compile(
        module: &Module,
        entry: &str,
        parameters: Vec<Parameter>,
        extensions: &Extensions,
        cpu: Arc<Cpu>,
    ) -> Result<Self, Diagnostic> {
        subroutines::Compiler::new(module, extensions, cpu).bound_program(
            module.clone(),
            entry,
            parameters,
        )
    }

    pub(crate) fn arena_bytes(&self) -> usize {
        self.buffer_bytes.saturating_add(self.scratch_bytes)
    }

    /// The arena and the results, which calls at the same time cannot share.
    pub(crate) fn call_bytes(&self) -> usize {
        let bytes = |ty: &TensorType| ty.element_count()?.checked_mul(ty.element().byte_size());
        self.results.iter().filter_map(bytes).fold(self.arena_bytes(), usize::saturating_add)
    }

    /// Runs the function on new result tensors.
    pub(crate) fn call(
        &self,
        process: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        let allocate = |ty: &TensorType| {
            Tensor::zeros(ty.element().clone(), ty.static_shape().unwrap_or_default())
                .map_err(|error| error.at(self.location.clone()))
        };
        let mut results = self.results.iter().map(allocate).collect::<Result<Vec<_>, _>>()?;
        let mut views: Vec<_> = results.iter_mut().map(Tensor::view_mut).collect();
        self.run(process, Arguments::All(arguments), &mut views, None)?;
        Ok(results)
    }

    /// An entry for each kernel, for [`run`](Self::run) to fill in.
    pub(crate) fn blank_profile(&self) -> Vec<KernelProfile> {
        self.tasks.iter().map(|task| task.description.blank_profile(task.work.name())).collect()
    }

    pub(crate) fn generated_code(&self) -> String {
        let sections = self.tasks.iter().zip(self.blank_profile()).filter_map(|(task, kernel)| {
            Some(format!("; {}  {}\n{}\n", kernel.name, kernel.source, task.work.dump()?))
        });
        sections.collect()
    }
}
