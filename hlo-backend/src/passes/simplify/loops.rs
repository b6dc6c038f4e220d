//! Takes from `while` loops what does not change, and unrolls those that are short.

use hlo_ops::dialects::stablehlo::{self, While};
use hlo_ops::ir::{Diagnostic, InsertPoint, Module, Op, OpId, Type, Value, ValueId, ValueMap};
use rustc_hash::FxHashSet;

use crate::analysis::gathered::is_gathered_view;
use crate::analysis::loops::Counter;
use crate::analysis::role::unrolled_work_of;
use crate::analysis::structure::{computations, entry_blocks, is_control_flow, reads};
use crate::analysis::tiny::is_tiny;
use crate::analysis::{self, Role};

/// Over more trips, the passes through memory that unrolling saves no longer repay its code.
const MAX_UNROLLED_TRIPS: usize = 16;
/// The most ops of all trips together, which bounds the time that compiling them takes.
const MAX_UNROLLED_OPS: usize = 1024;
/// The same for their [work](unrolled_work_of), where that becomes scalar code.
const MAX_UNROLLED_WORK: f64 = 4096.0;

/// Simplifies one loop, and says whether it was unrolled.
pub(super) fn simplify(module: &mut Module, op: OpId) -> Result<bool, Diagnostic> {
    let op = drop_unchanged(module, op)?;
    let trips = unrolled_trips(view(module, op));
    match trips {
        Some(trips) => unroll(module, op, trips),
        // A small loop becomes one function, in which the loop builder itself hoists scalars.
        None if analysis::is_small(module.op(op)) => hoist_lane_loops(module, op),
        None => hoist_invariants(module, op),
    }
    Ok(trips.is_some())
}

fn view(module: &Module, op: OpId) -> While<'_> {
    module.op(op).cast().expect("only loops are given to this module")
}

/// Lets the regions capture the values that each trip hands on as they are.
fn drop_unchanged(module: &mut Module, id: OpId) -> Result<OpId, Diagnostic> {
    let op = view(module, id);
    let initial = op.operands().ids().to_vec();
    let (arguments, yielded) = (op.body().arguments().ids(), op.body().yielded().ids().to_vec());
    let changes: Vec<bool> = (0..initial.len())
        .map(|i| yielded[i] != arguments[i] && yielded[i] != initial[i])
        .collect();
    if !changes.contains(&false) || !changes.contains(&true) {
        return Ok(id);
    }
    let changing = |values: &[ValueId]| -> Vec<ValueId> {
        values.iter().zip(&changes).filter(|(_, changes)| **changes).map(|(v, _)| *v).collect()
    };
    let (state, results) = (op.to_state(), op.results().ids().to_vec());
    let regions = [op.cond().id(), op.body().id()];
    let terminator = op.body().ops().last().expect("a region ends in a terminator").id();

    module.set_operands(terminator, &changing(&yielded))?;
    let blocks = entry_blocks(module.op(id));
    let arguments: Vec<_> =
        blocks.iter().map(|&b| module.block(b).arguments().ids().to_vec()).collect();
    for values in arguments.iter().chain([&results]) {
        for position in (0..initial.len()).filter(|&position| !changes[position]) {
            module.replace_all_uses(values[position], initial[position]);
        }
    }
    blocks
        .into_iter()
        .for_each(|block| module.retain_arguments(block, |position| changes[position]));

    let results = changing(&results);
    let types: Vec<Type> =
        results.iter().map(|&result| module.value(result).ty().clone()).collect();
    let regions = regions.map(|region| module.take_region(region));
    let new = module
        .create_op(state.operands(changing(&initial)).regions(regions).result_types(types))?;
    module.move_op(new, InsertPoint::Before(id));
    for (old, new) in results.into_iter().zip(module.op(new).results().ids().to_vec()) {
        module.replace_all_uses(old, new);
    }
    module.erase_op(id);
    Ok(new)
}

/// The trip count of a loop whose trips would fuse into one kernel if it were unrolled.
fn unrolled_trips(op: While<'_>) -> Option<usize> {
    let trips = Counter::of(op).filter(|it| it.trips <= MAX_UNROLLED_TRIPS)?.trips;
    let fuses =
        |op: Op<'_>| matches!(analysis::role(op), Some(Role::Index | Role::Elementwise { .. }));
    // Within another loop, an op on a tiny tensor is repeated for each of its elements.
    let is_nested = op.ancestors().any(is_control_flow);
    let is_short = op.body().ops().count() * trips <= MAX_UNROLLED_OPS
        && !(is_nested && unrolled_work_of(op.body()) * trips as f64 > MAX_UNROLLED_WORK);
    (is_short && computations(op.body()).all(fuses) && op.is_pure()).then_some(trips)
}

fn unroll(module: &mut Module, id: OpId, trips: usize) {
    let op = view(module, id);
    let mut carried = op.operands().ids().to_vec();
    let (arguments, yielded) =
        (op.body().arguments().ids().to_vec(), op.body().yielded().ids().to_vec());
    let body: Vec<OpId> = computations(op.body()).map(Op::id).collect();
    for _ in 0..trips {
        let mut copies = ValueMap::new();
        copies.insert_all(&arguments, &carried);
        for &op in &body {
            module.clone_op(op, InsertPoint::Before(id), &mut copies);
        }
        carried = yielded.iter().map(|&value| copies.get(value)).collect();
    }
    module.replace_op(id, &carried);
}

fn hoist_invariants(module: &mut Module, id: OpId) {
    invariants(module, id).into_iter().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
}

/// Moves out the invariants that would be computed by a loop on each trip, and those that they need.
fn hoist_lane_loops(module: &mut Module, id: OpId) {
    let (mut ops, mut needed) = (invariants(module, id), FxHashSet::default());
    ops.reverse();
    ops.retain(|&op| {
        let op = module.op(op);
        // Most views are free, and so is a product that will be part of a fused multiply-add.
        let is_free = op.is::<stablehlo::Multiply>()
            || analysis::role(op) == Some(Role::Index)
                && !op.results().iter().any(is_gathered_view);
        let is_hoisted = op.results().ids().iter().any(|result| needed.contains(result))
            || !is_free && !op.results().iter().all(is_tiny);
        needed.extend(reads(op).filter(|_| is_hoisted).map(Value::id));
        is_hoisted
    });
    ops.into_iter().rev().for_each(|op| module.move_op(op, InsertPoint::Before(id)));
}

/// The ops that give the same on every trip, in order. Ops with a role never fail, and all but
/// loops and branches always end.
fn invariants(module: &Module, id: OpId) -> Vec<OpId> {
    let mut found = Vec::new();
    for region in module.op(id).regions() {
        let mut varying: FxHashSet<ValueId> = region.arguments().ids().iter().copied().collect();
        for op in region.ops() {
            let is_total = || analysis::role(op).is_some();
            let is_fixed = || reads(op).all(|value| !varying.contains(&value.id()));
            if !is_control_flow(op) && is_fixed() && is_total() && op.is_pure() {
                found.push(op.id());
            } else {
                varying.extend(op.results().ids());
            }
        }
    }
    found
}
