//! Ops that are special cases of others, and asynchronous ops, which are run at once.

use hlo_ops::dialects::stablehlo::{
    AsyncStart, DotDimensionNumbers, DotGeneral, Gather, GatherDimensionNumbers, TorchIndexSelect,
};
use hlo_ops::ir::{Op, ValueMap};

use crate::analysis::structure::computations;
use crate::edit::{Replacement, Replacer, dims};

pub fn dot(emit: &mut Replacer<'_>) -> Replacement {
    let (operands, result) = (emit.operands(), emit.result(0));
    let last = emit.shape(operands[0])?.len() as i64 - 1;
    let numbers = DotDimensionNumbers::new()
        .with_lhs_contracting_dimensions(&[last])
        .with_rhs_contracting_dimensions(&[0]);
    let dot = DotGeneral::build(operands[0], operands[1], numbers);
    let product = emit.typed(dot, &emit.shape(result)?, emit.element(result))?;
    emit.finish([product])
}

pub fn broadcast(emit: &mut Replacer<'_>) -> Replacement {
    let (operand, shape) = (emit.operands()[0], emit.shape(emit.result(0))?);
    let dimensions = Vec::from_iter(shape.len() - emit.shape(operand)?.len()..shape.len());
    let result = emit.broadcast(operand, &shape, &dimensions)?;
    emit.finish([result])
}

pub fn index_select(emit: &mut Replacer<'_>) -> Replacement {
    let op: TorchIndexSelect = emit.view();
    let (operand, selection) = (op.operand().id(), op.index().id());
    let (mut sizes, chosen) = (emit.shape(operand)?, emit.shape(selection)?.len());
    let from_end =
        |value: i64, rank: usize| (value + if value < 0 { rank as i64 } else { 0 }) as usize;
    let (dimension, batch) = (from_end(op.dim(), sizes.len()), from_end(op.batch_dims(), chosen));
    if dimension >= sizes.len() || batch > dimension.min(chosen) {
        return Err(op.error("has `dim` or `batch_dims` out of range"));
    }
    let after = dimension + chosen - batch;
    let numbers = GatherDimensionNumbers::new()
        .with_offset_dims(&dims(
            (batch..dimension).chain(after..after + sizes.len() - dimension - 1),
        ))
        .with_collapsed_slice_dims(&dims([dimension]))
        .with_operand_batching_dims(&dims(0..batch))
        .with_start_indices_batching_dims(&dims(0..batch))
        .with_start_index_map(&dims([dimension]))
        .with_index_vector_dim(chosen as i64);
    (0..batch).chain([dimension]).for_each(|d| sizes[d] = sizes[d].min(1));
    let gather = Gather::build(operand, selection, numbers, &dims(sizes));
    let result = emit.typed(gather, &emit.shape(emit.result(0))?, emit.element(operand))?;
    emit.finish([result])
}

/// The future becomes the value itself, which [`async_done`] then passes on.
pub fn async_start(emit: &mut Replacer<'_>) -> Replacement {
    let body = emit.view::<AsyncStart>().body();
    let Some(yielded) = body.yielded().single().map(|value| value.id()) else { return Ok(None) };
    let mut copies = ValueMap::new();
    copies.insert_all(body.arguments().ids(), &emit.operands());
    let point = emit.builder.point();
    for op in computations(body).map(Op::id).collect::<Vec<_>>() {
        emit.builder.module_mut().clone_op(op, point, &mut copies);
    }
    Ok(Some(vec![copies.get(yielded)]))
}

pub fn async_done(emit: &mut Replacer<'_>) -> Replacement {
    Ok(Some(emit.operands()).filter(|operands| emit.builder.ty(operands[0]).as_tensor().is_some()))
}
