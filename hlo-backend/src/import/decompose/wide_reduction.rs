//! Long reductions of narrow floats accumulate in `f32`, and round once.

use hlo_ops::dialects::stablehlo::{AnyOp, Convert};
use hlo_ops::ir::{Builder, Op, OpId, Type, ValueId};
use hlo_ops::traits;
use rustc_hash::FxHashMap;

use super::Result;
use crate::analysis;
use crate::analysis::accumulator::MAX_ROUNDED_STEPS;
use crate::edit::{Replacement, Replacer, Rule, widened};

pub fn rule(op: Op<'_>) -> Option<Rule> {
    let (AnyOp::Reduce(_) | AnyOp::ReduceWindow(_)) = op.cast()? else { return None };
    let is_narrow = |op: Op<'_>| op.results().types().any(|ty| wide_type(ty) != *ty);
    let rounds = |op: Op<'_>| {
        matches!(op.cast(), Some(AnyOp::Add(_) | AnyOp::Subtract(_) | AnyOp::Multiply(_)))
            && is_narrow(op)
    };
    let body = op.regions().next()?;
    let suits = is_narrow(op)
        && analysis::steps(op) > MAX_ROUNDED_STEPS as f64
        && body.ops().any(rounds)
        && body.ops().all(|op| op.regions().len() == 0);
    suits.then_some(widen)
}

fn wide_type(ty: &Type) -> Type {
    match (ty.static_shape(), ty.element()) {
        (Some(shape), Some(element)) => Type::tensor(shape, widened(element)),
        _ => ty.clone(),
    }
}

fn widen(emit: &mut Replacer<'_>) -> Replacement {
    let operands = emit.wide_operands()?;
    let old = emit.op().regions().next().expect("a reduction has a body");
    let arguments = old.arguments().ids().to_vec();
    let types: Vec<Type> = old.arguments().types().map(wide_type).collect();
    let ops: Vec<OpId> = old.ops().map(Op::id).collect();
    let body = emit.builder.region(types, |builder, wide| {
        let mut copies = arguments.into_iter().zip(wide.iter().copied()).collect();
        ops.into_iter().try_for_each(|op| copy_widened(builder, op, &mut copies))
    })?;
    let narrow: Vec<Type> = emit.op().results().types().cloned().collect();
    let state = emit.same_op(operands).regions([body]).result_types(narrow.iter().map(wide_type));
    let totals = emit.builder.values(state)?;
    let round = |(total, ty)| convert(&mut emit.builder, total, ty);
    totals.into_iter().zip(narrow).map(round).collect::<Result<_>>().map(Some)
}

/// Copies an op of a body. One that can tell the width of its operands gets them as they were.
fn copy_widened(
    builder: &mut Builder<'_>,
    id: OpId,
    copies: &mut FxHashMap<ValueId, ValueId>,
) -> Result<()> {
    let op = builder.module().op(id);
    let is_arithmetic = op.has_trait(traits::ELEMENTWISE)
        && op.cast().is_some_and(|op| !matches!(op, AnyOp::Convert(_) | AnyOp::BitcastConvert(_)));
    let is_wide = is_arithmetic || op.has_trait(traits::TERMINATOR);
    let retype = |ty: &Type| if is_wide { wide_type(ty) } else { ty.clone() };
    let wanted: Vec<_> = op.operands().iter().map(|it| (it.id(), retype(it.ty()))).collect();
    let state = op.to_state().result_types(op.results().types().map(retype));
    let results = op.results().ids().to_vec();
    let operand = |(old, ty)| convert(builder, copies.get(&old).copied().unwrap_or(old), ty);
    let operands = wanted.into_iter().map(operand).collect::<Result<Vec<_>>>()?;
    copies.extend(results.into_iter().zip(builder.values(state.operands(operands))?));
    Ok(())
}

fn convert(builder: &mut Builder<'_>, value: ValueId, ty: Type) -> Result<ValueId> {
    if *builder.ty(value) == ty {
        return Ok(value);
    }
    builder.value(Convert::build(value).result_types([ty]))
}
