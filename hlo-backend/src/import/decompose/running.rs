//! A running sum or product as a `reduce_window`, whose error does not grow with its length.

use hlo_ops::dialects::stablehlo::{Add, Multiply, ReduceWindow};
use hlo_ops::ir::{DenseElements, ElementType, Op, TensorType};

use crate::analysis::running::Running;
use crate::edit::{Replacement, Replacer, Rule, dims};

pub(crate) fn rule(op: Op<'_>) -> Option<Rule> {
    let Running { dimension, .. } = Running::of(op)?;
    (op.operands().at(0).ty().static_shape()?[dimension] > 0).then_some(as_windows)
}

fn as_windows(emit: &mut Replacer<'_>) -> Replacement {
    let Some(Running { dimension, is_reverse, is_product }) = Running::of(emit.op()) else {
        return Ok(None);
    };
    let &[array, carry] = &emit.wide_operands()?[..] else { return Ok(None) };
    let (shape, step) = (emit.shape(array)?, if is_product { Multiply::def() } else { Add::def() });
    let (rank, length) = (shape.len(), shape[dimension]);
    let identity = emit.integer(emit.element(array), &[], is_product.into())?;
    let scalar = emit.builder.ty(identity).clone();
    let body =
        emit.region(vec![scalar; 2], |emit, pair| Ok(vec![emit.apply(step, [pair[0], pair[1]])?]))?;
    let window = dims((0..rank).map(|at| if at == dimension { length } else { 1 }));
    let padded_side = 2 * dimension + usize::from(is_reverse);
    let amounts =
        (0..2 * rank).map(|side| if side == padded_side { length as i128 - 1 } else { 0 });
    let padding =
        DenseElements::from_integers(TensorType::new(&[rank, 2], ElementType::I64), amounts)?;
    let totals =
        emit.value(ReduceWindow::build(&[array], &[identity], &window, body).padding(padding))?;
    let others: Vec<usize> = (0..rank).filter(|&at| at != dimension).collect();
    let totals = emit.with_spread(step, totals, carry, &others)?;
    let end = if is_reverse { 0 } else { length - 1 };
    let last = emit.narrow(totals, dimension, end..end + 1)?;
    let last = emit.reshape(last, &emit.shape(carry)?)?;
    emit.finish([totals, last])
}
