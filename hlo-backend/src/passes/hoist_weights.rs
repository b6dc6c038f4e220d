//! Takes out of a function what depends only on its bound weights, to be computed once.

use hlo_ops::dialects::stablehlo::{AnyOp, Multiply, Reduce};
use hlo_ops::ir::{Diagnostic, Module, Op, OpId, Value, ValueId};
use hlo_ops::rewrite;
use hlo_ops::traits;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Role;
use crate::analysis::contraction::{is_streamed, streamed_matrix};
use crate::analysis::shape::{bytes_of, len_of};
use crate::analysis::structure::{entry_blocks, op_ids, reads};
use crate::analysis::view::View;
use crate::edit::update_signature;
use crate::{analysis, host};

/// What is known of a value that is the same in every call.
#[derive(Clone, Copy, Default)]
struct Fixed {
    depends_on_weights: bool,
    /// Roughly how many of its elements are not repeats made by a broadcast.
    distinct: usize,
    /// The bytes of the largest array that it is computed from element by element.
    stored: usize,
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
            (
                weight.id(),
                Fixed {
                    depends_on_weights: true,
                    distinct: len_of(weight),
                    stored: bytes_of(weight),
                },
            )
        })
        .collect();
    for op in body_ops(function) {
        let inputs = reads(op).try_fold(Fixed::default(), |all, value| {
            let one = fixed.get(&value.id())?;
            let depends_on_weights = all.depends_on_weights || one.depends_on_weights;
            Some(Fixed {
                depends_on_weights,
                distinct: all.distinct.max(one.distinct),
                stored: all.stored.max(one.stored),
            })
        });
        let Some(inputs) = inputs.filter(|_| can_run_early(op)) else { continue };
        let keeps_repeats =
            matches!(analysis::role(op), Some(Role::Index | Role::Elementwise { .. }));
        for result in op.results().iter() {
            let [distinct, stored] =
                if keeps_repeats { [inputs.distinct, inputs.stored] } else { [usize::MAX; 2] };
            let (distinct, stored) = (distinct.min(len_of(result)), stored.min(bytes_of(result)));
            fixed.insert(result.id(), Fixed { distinct, stored, ..inputs });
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
/// It also goes on through the decoding of a narrow matrix that a few vectors multiply.
fn values_to_keep(function: Op<'_>, fixed: &FxHashMap<ValueId, Fixed>) -> Vec<ValueId> {
    let varies = |op: &Op<'_>| op.results().ids().first().is_none_or(|id| !fixed.contains_key(id));
    let mut pending: Vec<(Value<'_>, bool)> = Vec::new();
    for op in body_ops(function).filter(varies) {
        let streamed = streamed_operand(op);
        pending.extend(reads(op).map(|value| (value, Some(value) == streamed)));
    }
    let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
    while let Some((value, is_streamed)) = pending.pop() {
        let facts = fixed.get(&value.id()).filter(|facts| facts.depends_on_weights);
        let Some((facts, op)) = facts.zip(value.defining_op()).filter(|_| seen.insert(value.id()))
        else {
            continue;
        };
        let is_decoded =
            is_streamed && value.uses().len() == 1 && facts.stored <= bytes_of(value) / 2;
        if analysis::role(op) == Some(Role::Index) || facts.distinct < len_of(value) || is_decoded {
            pending.extend(reads(op).map(|value| (value, is_streamed)));
        } else {
            kept.push(value.id());
        }
    }
    kept
}

/// The large operand that `op` reads just once or a few times, if it is a product with a few
/// vectors, or the multiplication that such a product has become.
fn streamed_operand(op: Op<'_>) -> Option<Value<'_>> {
    if let Some((side, _)) = streamed_matrix(op) {
        return Some(op.operands().at(side));
    }
    let is_summed = op.cast::<Multiply>()?.result().uses().all(|it| it.user.is::<Reduce>());
    let distinct = |&value: &Value<'_>| len_of(View::of(value, op).base);
    let matrix = op.operands().iter().max_by_key(distinct)?;
    (is_summed && is_streamed(distinct(&matrix), len_of(matrix) / distinct(&matrix).max(1)))
        .then_some(matrix)
}
