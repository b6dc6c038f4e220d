//! Makes a plan callable: checks it, loads its code, and fits its kernels to the device.

use std::sync::{Arc, Mutex, OnceLock};

use hlo_cpu::Cpu;
use hlo_ops::Limits;
use hlo_ops::ir::{Diagnostic, ElementType};

use super::host::LinkedCallees;
use super::kernel::Linked;
use super::overlap::LinkedOverlap;
use super::{Callable, Device, Site};
use crate::analysis::spacing::overlap_allowance;
use crate::host::{UserKernel, check_memory};
use crate::plan::{ALIGNMENT, Description, Kernel, Overlap, Place, Plan, Step, Work};
use crate::tensor::{Tensor, Weight};

/// Whether the interpreter may run a loop program for which no machine code can be made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interpreting {
    Allowed,
    Refused,
}

/// `user_kernels` are those that the host ops of the plan and its subroutines name by position.
pub(crate) fn link(
    mut plan: Plan,
    user_kernels: Arc<[UserKernel]>,
    device: Arc<Device>,
    limits: &Limits,
    interpreting: Interpreting,
) -> Result<Callable, Diagnostic> {
    plan.check()?;
    let constants = plan.constants.iter().map(|constant| constant.as_bytes().len());
    let fixed_bytes =
        constants.chain([plan.result_bytes(), plan.arena_bytes]).fold(0, usize::saturating_add);
    let fits = |plan: &Plan, more: usize| {
        check_memory(limits, fixed_bytes.saturating_add(more)).map_err(|fault| plan.error(fault))
    };
    // Fitting a kernel can take memory and time in proportion to its buffers.
    let tables = plan.kernels.iter().map(|kernel| match &kernel.work {
        Work::Fft(fft) => fft.table_bytes(),
        _ => 0,
    });
    let table_bytes = tables.fold(0, usize::saturating_add);
    fits(&plan, table_bytes)?;

    let subroutines = std::mem::take(&mut plan.subroutines).into_iter().map(|subroutine| {
        link(subroutine, user_kernels.clone(), device.clone(), limits, interpreting)
    });
    let subroutines = subroutines.collect::<Result<_, _>>()?;
    let callees = Arc::new(LinkedCallees { subroutines, user_kernels });

    let programs: Vec<_> = plan.kernels.iter().flat_map(Kernel::programs).cloned().collect();
    let mut code = device.load(&programs).into_iter();
    let mut kernels = Vec::new();
    for (number, kernel) in plan.kernels.iter().enumerate() {
        let refuse = |predicate| {
            let launches = plan.launches.iter().map(|it| (it.kernel, &it.description));
            let callees = plan.kernels.iter().flat_map(Kernel::call_sites);
            let mut sites = launches.chain(callees.map(|it| (it.kernel, &it.description)));
            let site = sites.find(|site| site.0 == number);
            let location = site.map_or(&plan.location, |site| site.1.location());
            Diagnostic::new(location.clone(), format!("the {} kernel {predicate}", kernel.name()))
        };
        let code = code.by_ref().take(kernel.programs().len()).collect();
        let linked = Linked::new(kernel, code, &callees, device.cpu()).map_err(refuse)?;
        if let (Some(reason), Interpreting::Refused) = (linked.fallback(), interpreting) {
            let note = "without the SIMD level `native`, the interpreter would run it";
            return Err(refuse(format!("cannot become machine code: {reason}")).with_note(note));
        }
        kernels.push(linked);
    }
    // A callee's scratch memory follows that of its caller.
    let needs = plan.kernels.iter().zip(&kernels).map(|(kernel, linked)| {
        let called = kernel.call_sites().iter().map(|it| kernels[it.kernel].scratch_bytes()).max();
        let own = linked.scratch_bytes();
        called.map_or(own, |called| own.next_multiple_of(ALIGNMENT).saturating_add(called))
    });
    let needs = Vec::from_iter(needs);
    let mut scratch_bytes = needs.iter().copied().max().unwrap_or(0);
    fits(&plan, table_bytes.saturating_add(scratch_bytes))?;

    let mut sites = sites(&mut plan, &kernels, device.cpu())?;
    let constants: Result<_, _> = plan.constants.iter().map(Weight::aligned).collect();
    plan.constants = constants.map_err(|error| error.at(plan.location.clone()))?;
    let spare = overlap_allowance(plan.arena_bytes.saturating_add(scratch_bytes));
    let (mut budget, threads) = (scratch_bytes.saturating_add(spare), device.cpu().threads());
    if fits(&plan, table_bytes.saturating_add(budget)).is_err() {
        budget = scratch_bytes;
    }
    for_each_overlap(&plan.steps, &mut |overlap| {
        let need = |launch: usize| needs[plan.launches[launch].kernel];
        let linked = LinkedOverlap::new(overlap, &need, budget, threads);
        scratch_bytes = scratch_bytes.max(linked.scratch_bytes(threads));
        sites[overlap.launches.start].overlap = Some(linked.into());
    });
    let probed = kernels.iter().map(|_| OnceLock::new()).collect();
    Ok(Callable {
        plan,
        device,
        kernels,
        probed,
        callees,
        sites,
        scratch_bytes,
        idle: Mutex::default(),
    })
}

fn for_each_overlap(steps: &[Step], visit: &mut dyn FnMut(&Overlap)) {
    for step in steps {
        match step {
            Step::Launch(_) => {}
            Step::Overlap(overlap) => visit(overlap),
            Step::While { condition, body, .. } => {
                [condition, body].into_iter().for_each(|steps| for_each_overlap(steps, visit));
            }
            Step::Case { branches, .. } => {
                branches.iter().for_each(|steps| for_each_overlap(steps, visit))
            }
        }
    }
}

/// Finds the sites of `plan`, and adds to its weights the packed copies that their kernels read.
fn sites(plan: &mut Plan, linked: &[Linked], cpu: &Cpu) -> Result<Vec<Site>, Diagnostic> {
    let Plan { launches, kernels, buffers, weights, constants, .. } = plan;
    let mut site = |kernel: usize, known: &[Option<Place>], description: &Description| {
        let (mut sizes, mut places) = (kernels[kernel].sizes.clone(), Vec::new());
        let weight = |number: usize| match known[number] {
            Some(Place::Weight(at)) => Some(&weights[at]),
            Some(Place::Constant(at)) => Some(&constants[at]),
            _ => None,
        };
        if let Some(packed) = linked[kernel].packed(&weight, cpu) {
            let packed = packed.map_err(|error| error.at(description.location().clone()))?;
            sizes.push(packed.as_bytes().len());
            places.push(Place::Weight(weights.len()));
            weights.push(packed);
            // No other launch reads such a constant, and no step does unless it is one index.
            if let Some(buffer) = linked[kernel].prepacked()
                && let Some(Place::Constant(at)) = known[buffer]
                && sizes[buffer] > size_of::<i64>()
            {
                (constants[at], sizes[buffer]) = (Tensor::zeros(ElementType::U8, &[0])?.into(), 0);
            }
        }
        Ok::<_, Diagnostic>(Site {
            kernel,
            sizes,
            places,
            first_call: 0,
            first_section: 0,
            overlap: None,
        })
    };
    let (mut sites, mut calls, mut first_section) = (Vec::new(), Vec::new(), 0);
    for launch in launches.iter() {
        let own: Vec<Place> = launch.buffers.iter().map(|&id| buffers[id].place).collect();
        let known: Vec<_> = own.iter().copied().map(Some).collect();
        let outer = site(launch.kernel, &known, &launch.description)?;
        let (first_call, kernel) = (launches.len() + calls.len(), &kernels[launch.kernel]);
        for (number, callee) in kernel.call_sites().iter().enumerate() {
            let known = kernel.passed(number).into_iter().map(|at| Some(own[at?]));
            calls.push(site(callee.kernel, &Vec::from_iter(known), &callee.description)?);
        }
        sites.push(Site {
            places: [own, outer.places].concat(),
            first_call,
            first_section,
            ..outer
        });
        first_section += kernel.sections().len();
    }
    sites.append(&mut calls);
    Ok(sites)
}
