//! Links a [`Plan`] for a [`Device`], and runs it.

mod arenas;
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
mod overlap;
mod profile;
#[allow(unsafe_code)]
mod sort;

use std::sync::{Arc, Mutex, OnceLock};

use hlo_ops::ir::{Diagnostic, TensorType};

pub(crate) use self::arguments::{Argument, Arguments};
pub(crate) use self::device::Device;
use self::execute::Workspace;
use self::host::LinkedCallees;
use self::kernel::Linked;
pub(crate) use self::link::{Interpreting, link};
use self::overlap::LinkedOverlap;
pub use self::profile::{KernelProfile, Profile};
use crate::host::Process;
use crate::plan::{Description, Place, Plan};
use crate::tensor::{Tensor, TensorView};

/// A plan that has been checked and linked. Only [`link`] makes one, and it never changes.
pub(crate) struct Callable {
    /// Its weights are followed by the packed copies that linking has made.
    plan: Plan,
    device: Arc<Device>,
    kernels: Vec<Linked>,
    /// Each kernel that has sections, once a profile has needed it with its probes.
    probed: Vec<OnceLock<Box<Linked>>>,
    /// The subroutines have moved here from the plan.
    callees: Arc<LinkedCallees>,
    /// One for each launch, and after those one for each call that a launch's kernel makes.
    sites: Vec<Site>,
    /// The memory that the hungriest kernel works in, which follows the arena.
    scratch_bytes: usize,
    /// The workspaces of finished calls, for later ones to use.
    idle: Mutex<Vec<Workspace>>,
}

/// A place in the plan at which a kernel runs.
struct Site {
    kernel: usize,
    /// The bytes of the kernel's buffers, and last those of the packed copy that it reads, if any.
    sizes: Vec<usize>,
    /// Where the last few of those are. A call's program passes the others, and a launch has none.
    places: Vec<Place>,
    /// The site of the kernel's first call, which those of its other calls follow.
    first_call: usize,
    /// The same for its sections, which are counted over all launches.
    first_section: usize,
    /// The overlap that starts with this launch, if any.
    overlap: Option<Box<LinkedOverlap>>,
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

    /// What is said of each site, in order.
    fn descriptions(&self) -> impl Iterator<Item = &Description> {
        let Plan { launches, kernels, .. } = &self.plan;
        let callees = launches.iter().flat_map(|launch| kernels[launch.kernel].call_sites());
        launches.iter().map(|it| &it.description).chain(callees.map(|it| &it.description))
    }

    /// An entry for each site and then for each section, for [`run`](Self::run) to fill in.
    pub(crate) fn blank_profile(&self) -> Vec<KernelProfile> {
        let entry = |(site, description): (&Site, &Description)| {
            let linked = &self.kernels[site.kernel];
            let packed = if linked.prepacked().is_some() { "prepacked " } else { "" };
            let (kind, result) = (self.plan.kernels[site.kernel].name(), description.result());
            let fallback = linked.fallback().map(|reason| format!(" (interpreted: {reason})"));
            let name = format!("{packed}{kind} {result}{}", fallback.unwrap_or_default());
            KernelProfile::blank(name, description)
        };
        let sections =
            self.plan.launches.iter().flat_map(|it| self.plan.kernels[it.kernel].sections());
        let sections =
            sections.map(|it| KernelProfile::blank(format!("inner {}", it.result()), it));
        self.sites.iter().zip(self.descriptions()).map(entry).chain(sections).collect()
    }

    /// The kernel with this `number`, made to call at its probes too.
    fn probed(&self, number: usize) -> &Linked {
        self.probed[number].get_or_init(|| {
            let kernel = &self.plan.kernels[number];
            let programs = kernel.programs().into_iter().map(|it| Arc::new(it.probed()));
            let code = self.device.load(&Vec::from_iter(programs));
            let linked = Linked::new(kernel, code, &self.callees, self.device.cpu());
            linked.expect("loops can always be linked").into()
        })
    }

    pub(crate) fn generated_code(&self) -> String {
        let sections = self.sites.iter().zip(self.blank_profile()).filter_map(|(site, entry)| {
            let code = self.kernels[site.kernel].dump()?;
            Some(format!("; {}  {}\n{code}\n", entry.name(), entry.source()))
        });
        sections.collect()
    }
}
