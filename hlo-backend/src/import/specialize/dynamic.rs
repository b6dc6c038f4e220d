//! Ops that take sizes as operands become static ops, where those are constant. The others are left
//! to the reference engine and to `bounded`, which check them at run time.

use hlo_ops::dialects::fusion::KeepBounds;
use hlo_ops::dialects::stablehlo::{
    Add, AnyOp, BroadcastInDim, Convolution, DynamicBroadcastInDim, DynamicConv, DynamicGather,
    DynamicIota, Gather, GetDimensionSize, Iota, Pad, RealDynamicSlice, Reshape, SetDimensionSize,
    Slice,
};
use hlo_ops::ir::{DenseElements, ElementType, Op, OpState, TensorType, Type, Value};
use rustc_hash::FxHashSet;

use super::refine::{is_open, narrow};
use crate::edit::{Replacement, Replacer, Rule, dims};

pub fn rule(op: Op<'_>) -> Option<Rule> {
    if op.operands().types().any(is_open) {
        return None;
    }
    Some(match op.cast()? {
        AnyOp::GetDimensionSize(_) => get_size,
        AnyOp::SetDimensionSize(_) => set_size,
        AnyOp::DynamicIota(_) => iota,
        AnyOp::DynamicReshape(_) => reshape,
        AnyOp::DynamicBroadcastInDim(_) => broadcast,
        AnyOp::RealDynamicSlice(_) => slice,
        AnyOp::DynamicPad(_) => pad,
        AnyOp::DynamicGather(_) => gather,
        AnyOp::DynamicConv(_) => convolution,
        _ => return None,
    })
}

pub fn constant(value: Value<'_>) -> Option<Vec<i64>> {
    value.as_constant()?.integers()?.map(|integer| integer.try_into().ok()).collect()
}

/// The integers of the operands from `first` on, if all are constant.
fn constants(emit: &Replacer<'_>, first: usize) -> Option<Vec<Vec<i64>>> {
    emit.op().operands().iter().skip(first).map(constant).collect()
}

/// The shape of a result whose sizes are the last operand.
fn given_shape(emit: &Replacer<'_>) -> Option<Vec<usize>> {
    let sizes = constant(emit.op().operands().iter().last()?)?;
    sizes.into_iter().map(|size| size.try_into().ok()).collect()
}

/// Ends a rule with the static op `state`, whose shape is inferred unless it is given.
fn conclude(
    emit: &mut Replacer<'_>,
    state: impl Into<OpState>,
    shape: Option<&[usize]>,
) -> Replacement {
    let element = emit.element(emit.result(0));
    Ok(Some(vec![match shape {
        Some(shape) => emit.typed(state, shape, element)?,
        None => emit.value(state.into().result_element(element))?,
    }]))
}

/// Only a size that `i32` cannot hold is not folded.
fn get_size(emit: &mut Replacer<'_>) -> Replacement {
    let op: GetDimensionSize = emit.view();
    let size = emit.shape(op.operand().id())?[op.dimension() as usize];
    Err(op.error(format_args!("cannot give the size {size} as an i32")))
}

/// Whether the elements that `op` hides might be uncovered again.
fn may_grow(op: Op<'_>) -> bool {
    use AnyOp::{GetTupleElement, OptimizationBarrier, SetDimensionSize, Tuple};

    let (mut pending, mut seen) = (vec![op], FxHashSet::default());
    while let Some(op) = pending.pop() {
        for user in op.results().iter().flat_map(Value::uses).map(|used| used.user) {
            match user.cast() {
                Some(
                    SetDimensionSize(_) | Tuple(_) | GetTupleElement(_) | OptimizationBarrier(_),
                ) => {
                    pending.extend(seen.insert(user.id()).then_some(user));
                }
                _ if user.is::<KeepBounds>() => return true,
                _ => {}
            }
        }
    }
    false
}

fn set_size(emit: &mut Replacer<'_>) -> Replacement {
    let op: SetDimensionSize = emit.view();
    let (operand, dimension) = (op.operand().id(), op.dimension() as usize);
    let Some(size) = constant(op.size()) else { return Ok(None) };
    let mut limits = dims(emit.shape(operand)?);
    let bound = std::mem::replace(&mut limits[dimension], size[0]);
    if !(0..=bound).contains(&size[0]) || may_grow(*op) {
        return Ok(None);
    }
    let rank = limits.len();
    conclude(emit, Slice::build(operand, &vec![0; rank], &limits, &vec![1; rank]), None)
}

fn iota(emit: &mut Replacer<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    conclude(emit, Iota::build(emit.view::<DynamicIota>().iota_dimension()), Some(&shape))
}

fn reshape(emit: &mut Replacer<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    conclude(emit, Reshape::build(emit.operands()[0]), Some(&shape))
}

fn broadcast(emit: &mut Replacer<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    let op: DynamicBroadcastInDim = emit.view();
    let state = OpState::from(BroadcastInDim::build(op.operand().id(), op.broadcast_dimensions()));
    conclude(emit, state, Some(&shape))
}

fn gather(emit: &mut Replacer<'_>) -> Replacement {
    let op: DynamicGather = emit.view();
    let Some(sizes) = constant(op.slice_sizes()) else { return Ok(None) };
    let (operand, starts) = (op.operand().id(), op.start_indices().id());
    conclude(emit, Gather::build(operand, starts, op.dimension_numbers(), &sizes), None)
}

/// How far the limits of a `real_dynamic_slice` lie beyond its starts, if that is constant.
pub(crate) fn slice_spans(op: Op<'_>) -> Option<Vec<i64>> {
    let slice = op.cast::<RealDynamicSlice>()?;
    let sum = slice.limit_indices().defined_by::<Add>()?.operands();
    let side = sum.iter().position(|side| side == slice.start_indices())?;
    sum.at(1 - side).as_constant()?.integers()?.map(|span| span.try_into().ok()).collect()
}

/// The shape of a slice whose limits are a constant beyond its starts, wherever those are.
fn window(op: Op<'_>) -> Option<Vec<usize>> {
    let size = |(span, stride): (i64, i64)| {
        let stride = usize::try_from(stride).ok().filter(|&stride| stride > 0)?;
        Some(usize::try_from(span).ok()?.div_ceil(stride))
    };
    slice_spans(op)?.into_iter().zip(constant(op.operands().at(3))?).map(size).collect()
}

fn slice(emit: &mut Replacer<'_>) -> Replacement {
    if let Some(lists) = constants(emit, 1) {
        let slice = Slice::build(emit.operands()[0], &lists[0], &lists[1], &lists[2]);
        return conclude(emit, slice, None);
    }
    if let Some(shape) = window(emit.op()) {
        let (op, result) = (emit.op().id(), emit.result(0));
        let ty = Type::tensor(&shape, emit.element(result));
        narrow(emit.builder.module_mut(), op, result, &ty)?;
    }
    Ok(None)
}

fn pad(emit: &mut Replacer<'_>) -> Replacement {
    let (Some(lists), operands) = (constants(emit, 2), emit.operands()) else { return Ok(None) };
    conclude(emit, Pad::build(operands[0], operands[1], &lists[0], &lists[1], &lists[2]), None)
}

fn convolution(emit: &mut Replacer<'_>) -> Replacement {
    let op: DynamicConv = emit.view();
    let Some(amounts) = constant(op.padding()) else { return Ok(None) };
    let ty = TensorType::new(&[amounts.len() / 2, 2], ElementType::I64);
    let padding = DenseElements::from_integers(ty, amounts.into_iter().map(i128::from))?;
    let state = OpState::new(Convolution::def())
        .operands([op.lhs().id(), op.rhs().id()])
        .attributes(op.attributes().clone())
        .attribute("padding", padding);
    conclude(emit, state, emit.shape(emit.result(0)).ok().as_deref())
}
