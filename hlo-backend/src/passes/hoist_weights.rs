//! Takes out of a function what depends only on its bound weights, to be computed once.

use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::ir::{Diagnostic, Module, Op, OpId, Value, ValueId};
use hlo_ops::rewrite;
use hlo_ops::traits;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Role;
use crate::analysis::shape::len_of;
use crate::analysis::structure::{entry_blocks, op_ids, reads};
use crate::edit::update_signature;
use crate::{analysis, host};

/// What is known of a value that is the same in every call.
#[derive(Clone, Copy, Default)]
struct Fixed {
    depends_on_weights: bool,
    /// Roughly how many of its elements are not repeats made by a broadcast.
    distinct: usize,
}

/// Gives `function` one more argument for each value worth keeping, and returns a module whose
/// function of the same name computes those from the arguments that are weights.
pub(crate) fn run(
    module: &mut Module,
    function: OpId,
    is_weight: &[bool],
) -> Result<Option<Module>, Diagnostic> {
    let fixed = fixed_values(module.op(function), is_weight);
    let kept = values_to_keep(module.op(function), &fixed);
    if kept.is_empty() {
        return Ok(None);
    }
    let block = entry_blocks(module.op(function))[0];

    let mut setup = module.clone();
    let mut ops = op_ids(&setup, block);
    let terminator = ops.pop().expect("a block ends in a terminator");
    setup.set_operands(terminator, &kept)?;
    for op in ops.into_iter().rev() {
        if setup.op(op).results().ids().first().is_none_or(|result| !fixed.contains_key(result)) {
            setup.erase_op(op);
        }
    }
    setup.retain_arguments(block, |position| is_weight[position]);
    rewrite::eliminate_dead_code(&mut setup)?;
    update_signature(&mut setup, function)?;

    for value in kept {
        let (ty, location) = (module.value(value).ty(), module.value(value).location());
        let argument = module.add_argument(block, ty.clone(), location.clone());
        module.replace_all_uses(value, argument);
    }
    rewrite::eliminate_dead_code(module)?;
    update_signature(module, function)?;
    Ok(Some(setup))
}

fn body_ops(function: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    function.regions().flat_map(|body| body.ops())
}

fn fixed_values(function: Op<'_>, is_weight: &[bool]) -> FxHashMap<ValueId, Fixed> {
    let arguments = function.regions().flat_map(|body| body.arguments().iter());
    let weights = arguments.zip(is_weight).filter(|&(_, &is_weight)| is_weight);
    let mut fixed: FxHashMap<ValueId, Fixed> = weights
        .map(|(weight, _)| {
            (weight.id(), Fixed { depends_on_weights: true, distinct: len_of(weight) })
        })
        .collect();
    for op in body_ops(function) {
        let inputs = reads(op).try_fold(Fixed::default(), |all, value| {
            let one = fixed.get(&value.id())?;
            let depends_on_weights = all.depends_on_weights || one.depends_on_weights;
            Some(Fixed { depends_on_weights, distinct: all.distinct.max(one.distinct) })
        });
        let Some(inputs) = inputs.filter(|_| can_run_early(op)) else { continue };
        let keeps_repeats =
            matches!(analysis::role(op), Some(Role::Index | Role::Elementwise { .. }));
        for result in op.results().iter() {
            let distinct = if keeps_repeats { inputs.distinct } else { usize::MAX };
            fixed.insert(result.id(), Fixed { distinct: distinct.min(len_of(result)), ..inputs });
        }
    }
    fixed
}

/// Whether `op` gives the same in every call and process, and is sure to end.
fn can_run_early(op: Op<'_>) -> bool {
    let is_plain = |op: Op<'_>| match op.cast() {
        _ if op.has_trait(traits::BARRIER) => false,
        Some(AnyOp::While(_)) => false,
        Some(AnyOp::CustomCall(_)) => true,
        _ => analysis::role(op).is_some() || !host::handles(op),
    };
    op.is_pure() && op.walk().all(is_plain)
}

/// The last fixed values before the ops that run in each call. A view of a weight costs nothing
/// there, and a broadcast is cheaper to repeat than to store, so the search goes on through those.
fn values_to_keep(function: Op<'_>, fixed: &FxHashMap<ValueId, Fixed>) -> Vec<ValueId> {
    let varies = |op: &Op<'_>| op.results().ids().first().is_none_or(|id| !fixed.contains_key(id));
    let mut pending: Vec<Value<'_>> = body_ops(function).filter(varies).flat_map(reads).collect();
    let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        let facts = fixed.get(&value.id()).filter(|facts| facts.depends_on_weights);
        let Some((facts, op)) = facts.zip(value.defining_op()).filter(|_| seen.insert(value.id()))
        else {
            continue;
        };
        if analysis::role(op) == Some(Role::Index) || facts.distinct < len_of(value) {
            pending.extend(reads(op));
        } else {
            kept.push(value.id());
        }
    }
    kept
}
