//! Makes the conversions that ops imply into ops of their own.

use hlo_ops::dialects::stablehlo::{AnyOp, UniformQuantize};
use hlo_ops::ir::Op;

use crate::edit::{Replacement, Replacer, Rule, widened};

/// The result whose element type the operand at `position` takes before the region sees it.
fn promoted_to(op: Op<'_>, position: usize) -> Option<usize> {
    let count = op.results().len();
    match op.cast()? {
        AnyOp::Reduce(_) | AnyOp::ReduceWindow(_) => position.checked_rem(count),
        AnyOp::Scatter(_) if position != count => Some(position % (count + 1)),
        AnyOp::SelectAndScatter(_) if position > 0 => Some(0),
        AnyOp::AllReduce(_) | AnyOp::CollectiveReduce(_) | AnyOp::ReduceScatter(_)
            if position < count =>
        {
            Some(position)
        }
        _ => None,
    }
}

pub fn rule(op: Op<'_>) -> Option<Rule> {
    (op.regions().len() > 0).then_some(promote)
}

fn promote(emit: &mut Replacer<'_>) -> Replacement {
    let op = emit.op().id();
    for (position, operand) in emit.operands().into_iter().enumerate() {
        let Some(result) = promoted_to(emit.op(), position) else { continue };
        let element = emit.element(emit.result(result));
        let promoted = match element.as_quantized() {
            Some(_) => emit.retype(UniformQuantize::def(), operand, &element)?,
            None => emit.convert(operand, &element)?,
        };
        emit.builder.module_mut().set_operand(op, position, promoted);
    }
    Ok(None)
}

/// Runs an op on `f32` in place of narrower floats.
pub fn widen(emit: &mut Replacer<'_>) -> Replacement {
    let operands = emit.wide_operands()?;
    if operands == emit.operands() {
        return Ok(None);
    }
    let (shape, element) = (emit.shape(emit.result(0))?, widened(&emit.element(emit.result(0))));
    let result = emit.typed(emit.same_op(operands), &shape, element)?;
    emit.finish([result])
}
