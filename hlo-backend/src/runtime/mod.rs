//! Links a [`Plan`] for a [`Device`], and runs it.

mod arguments;
#[allow(unsafe_code)]
mod buffers;
#[allow(unsafe_code)]
mod contraction;
mod device;
#[allow(unsafe_code)]
mod execute;
#[allow(unsafe_code)]
mod host;
#[allow(unsafe_code)]
mod kernel;
mod link;
#[allow(unsafe_code)]
mod loops;
mod profile;
#[allow(unsafe_code)]
mod sort;

use std::sync::{Arc, Mutex};

use hlo_ops::ir::{Diagnostic, TensorType};

pub(crate) use self::arguments::{Argument, Arguments};
pub(crate) use self::device::Device;
use self::execute::Workspace;
use self::host::LinkedCallees;
use self::kernel::Linked;
pub(crate) use self::link::{Interpreting, link};
pub use self::profile::{KernelProfile, Profile};
use crate::host::Process;
use crate::plan::{Buffer, Launch, Plan};
use crate::tensor::{Tensor, TensorView};

/// A plan that has been checked and linked. Only [`link`] makes one, and it never changes.
pub(crate) struct Callable {
    /// Its weights are followed by the packed copies that linking has made.
    plan: Plan,
    device: Arc<Device>,
    kernels: Vec<Linked>,
    /// The subroutines have moved here from the plan.
    callees: Arc<LinkedCallees>,
    /// The buffers of each launch, and last the packed copy that its kernel reads, if any.
    buffers: Vec<Vec<Buffer>>,
    /// The memory that the hungriest kernel works in, which follows the arena.
    scratch_bytes: usize,
    /// The workspaces of finished calls, for later ones to use.
    idle: Mutex<Vec<Workspace>>,
}

impl Callable {
    /// The plan as text, and after it those of its subroutines.
    pub(crate) fn plan_text(&self) -> String {
        let subroutines = self.callees.subroutines.iter().enumerate().map(|(number, callable)| {
            let text = callable.plan_text();
            let lines = text.lines().map(|line| format!("  {line}\n"));
            format!("subroutine {number}:\n{}", lines.collect::<String>())
        });
        std::iter::once(self.plan.to_string()).chain(subroutines).collect()
    }

    /// The arena and the scratch memory.
    pub(crate) fn workspace_bytes(&self) -> usize {
        self.plan.arena_bytes.saturating_add(self.scratch_bytes)
    }

    pub(crate) fn kernel_bytes(&self) -> f64 {
        self.plan.launches.iter().map(|launch| launch.description.bytes).sum()
    }

    /// The workspace and the results, which calls at the same time cannot share.
    pub(crate) fn call_bytes(&self) -> usize {
        self.workspace_bytes().saturating_add(self.plan.result_bytes())
    }

    /// Runs the function on new result tensors.
    pub(crate) fn call(
        &self,
        process: Process<'_>,
        arguments: &[TensorView<'_>],
    ) -> Result<Vec<Tensor>, Diagnostic> {
        let allocate = |ty: &TensorType| {
            Tensor::zeros(ty.element().clone(), ty.static_shape().unwrap_or_default())
                .map_err(|error| error.at(self.plan.location.clone()))
        };
        let mut results = self.plan.results.iter().map(allocate).collect::<Result<Vec<_>, _>>()?;
        let mut views: Vec<_> = results.iter_mut().map(Tensor::view_mut).collect();
        self.run(process, Arguments::All(arguments), &mut views, None)?;
        Ok(results)
    }

    /// An entry for each launch, for [`run`](Self::run) to fill in.
    pub(crate) fn blank_profile(&self) -> Vec<KernelProfile> {
        self.plan.launches.iter().map(|launch| self.blank_entry(launch)).collect()
    }

    fn blank_entry(&self, launch: &Launch) -> KernelProfile {
        let linked = &self.kernels[launch.kernel];
        let packed = if linked.is_prepacked() { "prepacked " } else { "" };
        let (kind, result) = (self.plan.kernels[launch.kernel].name(), launch.description.result());
        let fallback = linked.fallback().map(|reason| format!(" (interpreted: {reason})"));
        let name = format!("{packed}{kind} {result}{}", fallback.unwrap_or_default());
        KernelProfile::blank(name, &launch.description)
    }

    pub(crate) fn generated_code(&self) -> String {
        let sections = self.plan.launches.iter().filter_map(|launch| {
            let (code, entry) = (self.kernels[launch.kernel].dump()?, self.blank_entry(launch));
            Some(format!("; {}  {}\n{code}\n", entry.name(), entry.source()))
        });
        sections.collect()
    }
}
