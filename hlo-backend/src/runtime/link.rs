//! Makes a plan callable: checks it, loads its code, and fits its kernels to the device.

use std::sync::{Arc, Mutex};

use hlo_ops::Limits;
use hlo_ops::ir::Diagnostic;

use super::host::LinkedCallees;
use super::kernel::Linked;
use super::{Callable, Device};
use crate::host::{UserKernel, check_memory};
use crate::plan::{Buffer, Kernel, Place, Plan, Work};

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
            let launch = plan.launches.iter().find(|launch| launch.kernel == number);
            let location = launch.map_or(&plan.location, |launch| launch.description.location());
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
    let scratch_bytes = kernels.iter().map(Linked::scratch_bytes).max().unwrap_or(0);
    fits(&plan, table_bytes.saturating_add(scratch_bytes))?;

    let mut buffers = Vec::new();
    for launch in &plan.launches {
        let mut own: Vec<Buffer> = launch.buffers.iter().map(|&id| plan.buffers[id]).collect();
        let weight = |number: usize| match own[number].place {
            Place::Weight(at) => Some(&plan.weights[at]),
            _ => None,
        };
        if let Some(packed) = kernels[launch.kernel].packed(&weight, device.cpu()) {
            let packed = packed.map_err(|error| error.at(launch.description.location().clone()))?;
            let place = Place::Weight(plan.weights.len());
            own.push(Buffer { place, bytes: packed.as_bytes().len() });
            plan.weights.push(packed);
        }
        buffers.push(own);
    }
    Ok(Callable { plan, device, kernels, callees, buffers, scratch_bytes, idle: Mutex::default() })
}
