//! Loops that are compiled whole although some of their ops need kernels.
//!
//! The blocks of such a loop are grouped like any others. The groups that sequential code cannot
//! run, or would run slowly, are outlined and become calls. The rest are left to the loop's own code.

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo::{AnyOp, Multiply, While};
use hlo_ops::ir::{BlockId, Diagnostic, Module, Op, OpId, Region};
use hlo_ops::traits;
use rustc_hash::FxHashSet;

use super::fills::sink_fills;
use super::grouping;
use crate::analysis::kind::OpClass;
use crate::analysis::role::{
    MAX_SEQUENTIAL_WORK, MAX_UNROLLED_WORK, has_compilable_values, role_of, sequential_work,
    unrolled_work,
};
use crate::analysis::shape::{bytes_of, len_of};
use crate::analysis::structure::{computations, entry_blocks, is_control_flow, op_ids};
use crate::analysis::{self, ROUNDED, Role};
use crate::edit::{Group, outline_some};

/// Where kernels do this much work on every trip for each op of the loop, stepping from one op to
/// the next costs under a fiftieth of the time. The loop's tensors then had better share the arena.
const STEPPED_WORK_PER_OP: f64 = 20_000.0;
/// The most bytes that the tensors made in a loop may have together, well within what the emitter
/// can address in a frame.
const MAX_FRAME_BYTES: usize = 1 << 28;
/// The work of a routine for each element that it is given, which is all that is known of it.
const ROUTINE_WORK: f64 = 4.0;
/// The work from which a product is left to the hand-written kernels.
const MIN_CALLED_PRODUCT_WORK: f64 = 32768.0;

/// What decides whether a loop is compiled whole, for the ops of some regions.
#[derive(Default)]
struct Survey {
    ops: usize,
    unrolled: f64,
    frame_bytes: usize,
}

/// Whether `op`, which is not [small](analysis::is_small), is a loop that is worth compiling whole.
pub(super) fn is_compiled_whole(op: Op<'_>) -> bool {
    let mut survey = Survey::default();
    op.is::<While>()
        && survey.op(op).is_some_and(|called| called <= STEPPED_WORK_PER_OP * survey.ops as f64)
        && survey.unrolled <= MAX_UNROLLED_WORK
        && survey.frame_bytes <= MAX_FRAME_BYTES
}

impl Survey {
    /// The work that `op` is sure to leave to kernels, or `None` if it cannot be in a compiled loop.
    fn op(&mut self, op: Op<'_>) -> Option<f64> {
        has_compilable_values(op).then_some(())?;
        if is_control_flow(op) {
            let each = op.regions().map(|it| self.region(it)).collect::<Option<Vec<_>>>()?;
            let combine = if op.is::<While>() { |a, b| a + b } else { f64::min };
            return each.into_iter().reduce(combine);
        }
        if op.is::<fusion::Group>() && op.walk().any(is_control_flow) {
            return None;
        }
        let class = OpClass::checked(op);
        let is_view = class.is_some_and(|kind| role_of(op, kind) == Role::Index);
        self.ops += usize::from(!is_view);
        self.unrolled += class.map_or(0.0, |kind| unrolled_work(op, kind));
        Some(Some(work(op)).filter(|&it| it > MAX_SEQUENTIAL_WORK && !is_view).unwrap_or(0.0))
    }

    fn region(&mut self, region: Region<'_>) -> Option<f64> {
        let made = computations(region).filter(|&op| !is_in_place(op));
        let made = made.flat_map(|op| op.results().iter().map(bytes_of));
        self.frame_bytes = made.fold(self.frame_bytes, usize::saturating_add);
        computations(region).map(|op| self.op(op)).sum()
    }
}

/// Whether the results of `op` mostly take no memory but that of its operands.
fn is_in_place(op: Op<'_>) -> bool {
    op.has_trait(traits::BARRIER)
        || matches!(
            op.cast(),
            Some(AnyOp::Reshape(_) | AnyOp::DynamicUpdateSlice(_) | AnyOp::Scatter(_))
        )
}

/// What `op` costs in sequential code, or as a routine if it cannot be there.
fn work(op: Op<'_>) -> f64 {
    match OpClass::checked(op) {
        Some(kind) => sequential_work(op, kind),
        None if op.has_trait(traits::BARRIER) => 0.0,
        None => ROUTINE_WORK * op.operands().iter().map(|it| len_of(it) as f64).sum::<f64>(),
    }
}

/// Puts a group around each part of the loop or branch `op` that it has to call.
pub(super) fn outline(module: &mut Module, op: OpId) -> Result<(), Diagnostic> {
    sink_fills(module, op);
    entry_blocks(module.op(op)).into_iter().try_for_each(|block| outline_block(module, block))
}

fn outline_block(module: &mut Module, block: BlockId) -> Result<(), Diagnostic> {
    let mut controls = FxHashSet::default();
    for op in op_ids(module, block) {
        if module.op(op).has_trait(traits::BARRIER) {
            remove_barrier(module, op)?;
        } else if is_control_flow(module.op(op)) {
            controls.insert(op);
            if !analysis::is_small(module.op(op)) {
                outline(module, op)?;
            }
        }
    }
    let grouping = grouping::group(module, block, &controls);
    outline_some(module, grouping, is_called)
}

/// No rewrite is left for a barrier to stop, except that a sum may take a product unrounded.
fn remove_barrier(module: &mut Module, op: OpId) -> Result<(), Diagnostic> {
    let operands = module.op(op).operands();
    let products = operands.iter().filter_map(|it| Some(it.defined_by::<Multiply>()?.id()));
    let (products, operands) = (Vec::from_iter(products), operands.ids().to_vec());
    products.into_iter().try_for_each(|it| module.set_attribute(it, ROUNDED, true))?;
    module.replace_op(op, &operands);
    Ok(())
}

fn is_called(module: &Module, group: &Group) -> bool {
    // A view costs nothing unless it is stored.
    let computes = |op: &Op<'_>| {
        analysis::role(*op) != Some(Role::Index) || group.outputs.contains(&op.results().ids()[0])
    };
    let members = group.members.iter().map(|&member| module.op(member));
    let work = || members.filter(computes).map(work).sum::<f64>();
    match group.kind {
        Kind::Loops => work() > MAX_SEQUENTIAL_WORK,
        Kind::Contraction => work() >= MIN_CALLED_PRODUCT_WORK,
        _ => true,
    }
}
