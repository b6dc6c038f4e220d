//! Ops that take shapes as operands become static ops, where the result's shape can be known.

use hlo_ops::dialects::stablehlo::{
    Add, AnyOp, BroadcastInDim, ComparisonDirection, Convolution, Divide, DynamicBroadcastInDim,
    DynamicConv, DynamicGather, DynamicIota, DynamicSlice, Gather, GatherDimensionNumbers,
    GetDimensionSize, Iota, Maximum, Minimum, Multiply, Pad, Reshape, Select, SetDimensionSize,
    Slice, Subtract,
};
use hlo_ops::ir::{DenseElements, ElementType, Op, OpState, TensorType, Value, ValueId};

use super::Result;
use super::refine::is_open;
use crate::passes::decompose::{Emitter, Replacement, Rule, dims};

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
fn constants(emit: &Emitter<'_>, first: usize) -> Option<Vec<Vec<i64>>> {
    emit.op().operands().iter().skip(first).map(constant).collect()
}

fn declared_shape(emit: &Emitter<'_>) -> Option<Vec<usize>> {
    emit.shape(emit.result(0)).ok()
}

/// The shape of a result whose sizes are the last operand.
fn given_shape(emit: &Emitter<'_>) -> Option<Vec<usize>> {
    let sizes = || -> Option<_> {
        constant(emit.op().operands().iter().last()?)?
            .iter()
            .map(|&size| size.try_into().ok())
            .collect()
    };
    sizes().or_else(|| declared_shape(emit))
}

/// Ends a rule with the static op `state`, whose shape is inferred unless it is given.
fn conclude(
    emit: &mut Emitter<'_>,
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
fn get_size(emit: &mut Emitter<'_>) -> Replacement {
    let op: GetDimensionSize = emit.view();
    let size = emit.shape(op.operand().id())?[op.dimension() as usize];
    Err(op.error(format_args!("cannot give the size {size} as an i32")))
}

fn set_size(emit: &mut Emitter<'_>) -> Replacement {
    let op: SetDimensionSize = emit.view();
    let (operand, dimension) = (op.operand().id(), op.dimension() as usize);
    let Some(size) = constant(op.size()) else { return Ok(None) };
    let shape = dims(emit.shape(operand)?);
    let none = vec![0; shape.len()];
    let mut high = none.clone();
    high[dimension] = size[0] - shape[dimension];
    let zero = emit.integer(emit.element(operand), &[], 0)?;
    conclude(emit, Pad::build(operand, zero, &none, &high, &none), None)
}

fn iota(emit: &mut Emitter<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    conclude(emit, Iota::build(emit.view::<DynamicIota>().iota_dimension()), Some(&shape))
}

fn reshape(emit: &mut Emitter<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    conclude(emit, Reshape::build(emit.operands()[0]), Some(&shape))
}

fn broadcast(emit: &mut Emitter<'_>) -> Replacement {
    let Some(shape) = given_shape(emit) else { return Ok(None) };
    let op: DynamicBroadcastInDim = emit.view();
    let state = OpState::from(BroadcastInDim::build(op.operand().id(), op.broadcast_dimensions()));
    conclude(emit, state, Some(&shape))
}

fn gather(emit: &mut Emitter<'_>) -> Replacement {
    let op: DynamicGather = emit.view();
    let (numbers, operand) = (op.dimension_numbers(), op.operand().id());
    let whole = dims(emit.shape(operand)?);
    let implied = |shape: Vec<usize>| {
        let single = [numbers.collapsed_slice_dims(), numbers.operand_batching_dims()].concat();
        let mut windows = numbers.offset_dims().iter().map(|&d| shape[d as usize] as i64);
        (0..)
            .zip(&whole)
            .map(|(d, &size)| if single.contains(&d) { Some(size.min(1)) } else { windows.next() })
            .collect()
    };
    let Some(sizes) = constant(op.slice_sizes()).or_else(|| implied(declared_shape(emit)?)) else {
        return Ok(None);
    };
    let state =
        OpState::from(Gather::build(operand, op.start_indices().id(), numbers.clone(), &sizes));
    conclude(emit, state, None)
}

/// Replaces `dimension` by the coordinates in the vector `coordinates`.
fn take(
    emit: &mut Emitter<'_>,
    value: ValueId,
    dimension: usize,
    coordinates: ValueId,
) -> Result<ValueId> {
    let mut sizes = dims(emit.shape(value)?);
    sizes[dimension] = 1;
    let numbers = GatherDimensionNumbers::new()
        .with_offset_dims(&dims((0..sizes.len()).filter(|&d| d != dimension)))
        .with_collapsed_slice_dims(&dims([dimension]))
        .with_start_index_map(&dims([dimension]))
        .with_index_vector_dim(1);
    emit.value(Gather::build(value, coordinates, numbers, &sizes))
}

fn index_item(emit: &mut Emitter<'_>, list: ValueId, position: usize) -> Result<ValueId> {
    let item = emit.item(list, position)?;
    emit.convert(item, &ElementType::I64)
}

/// The shape of a slice whose limits are a constant beyond its starts, wherever those are.
fn window(op: Op<'_>) -> Option<Vec<usize>> {
    let (starts, limits) = (op.operands().at(1), op.operands().at(2).defined_by::<Add>()?);
    let side = limits.operands().iter().position(|side| side == starts)?;
    let (spans, strides) =
        (constant(limits.operands().at(1 - side))?, constant(op.operands().at(3))?);
    let size = |(span, stride): (i64, i64)| {
        let stride = usize::try_from(stride).ok().filter(|&stride| stride > 0)?;
        Some(usize::try_from(span).ok()?.div_ceil(stride))
    };
    spans.into_iter().zip(strides).map(size).collect()
}

fn slice(emit: &mut Emitter<'_>) -> Replacement {
    let operands = emit.operands();
    let (mut value, starts, strides) = (operands[0], operands[1], operands[3]);
    if let Some(lists) = constants(emit, 1) {
        return conclude(emit, Slice::build(value, &lists[0], &lists[1], &lists[2]), None);
    }
    let Some(shape) = window(emit.op()).or_else(|| declared_shape(emit)) else { return Ok(None) };
    let starts =
        (0..shape.len()).map(|d| index_item(emit, starts, d)).collect::<Result<Vec<_>>>()?;
    if constants(emit, 3).is_some_and(|strides| strides[0].iter().all(|&stride| stride == 1)) {
        return conclude(emit, DynamicSlice::build(value, &starts, &dims(shape)), None);
    }
    for (dimension, (size, start)) in shape.into_iter().zip(starts).enumerate() {
        let (steps, stride) =
            (emit.iota(ElementType::I64, &[size], 0)?, index_item(emit, strides, dimension)?);
        let offsets = emit.with_spread(Multiply::def(), steps, stride, &[])?;
        let coordinates = emit.with_spread(Add::def(), offsets, start, &[])?;
        value = take(emit, value, dimension, coordinates)?;
    }
    emit.finish([value])
}

/// Makes `dimension` `size` long: the elements start at `low`, `step` apart, with `filler` around.
fn spread(
    emit: &mut Emitter<'_>,
    [value, filler]: [ValueId; 2],
    dimension: usize,
    size: usize,
    [low, step]: [ValueId; 2],
) -> Result<ValueId> {
    let mut shape = emit.shape(value)?;
    let before = std::mem::replace(&mut shape[dimension], size);
    let filler = emit.broadcast(filler, &shape, &[])?;
    if before == 0 {
        return Ok(filler);
    }
    let places = emit.iota(ElementType::I64, &[size], 0)?;
    let shifted = emit.with_spread(Subtract::def(), places, low, &[])?;
    let coordinates = emit.with_spread(Divide::def(), shifted, step, &[])?;
    // A place holds an element if the nearest valid coordinate leads back to it.
    let nearest = emit.with_integer(Maximum::def(), coordinates, 0)?;
    let nearest = emit.with_integer(Minimum::def(), nearest, before as i128 - 1)?;
    let reached = emit.with_spread(Multiply::def(), nearest, step, &[])?;
    let is_element = emit.compare(reached, ComparisonDirection::Eq, shifted)?;
    let (mask, elements) =
        (emit.broadcast(is_element, &shape, &[dimension])?, take(emit, value, dimension, nearest)?);
    emit.apply(Select::def(), [mask, elements, filler])
}

fn pad(emit: &mut Emitter<'_>) -> Replacement {
    let operands = emit.operands();
    let (mut value, filler) = (operands[0], operands[1]);
    if let Some(lists) = constants(emit, 2) {
        return conclude(emit, Pad::build(value, filler, &lists[0], &lists[1], &lists[2]), None);
    }
    let Some(shape) = declared_shape(emit) else { return Ok(None) };
    for (dimension, size) in shape.into_iter().enumerate() {
        let (low, interior) =
            (index_item(emit, operands[2], dimension)?, index_item(emit, operands[4], dimension)?);
        let step = emit.with_integer(Add::def(), interior, 1)?;
        value = spread(emit, [value, filler], dimension, size, [low, step])?;
    }
    emit.finish([value])
}

fn convolution(emit: &mut Emitter<'_>) -> Replacement {
    let op: DynamicConv = emit.view();
    let (mut input, kernel, padding) = (op.lhs().id(), op.rhs().id(), op.padding().id());
    let (numbers, mut attributes, shape) =
        (op.dimension_numbers(), op.attributes().clone(), declared_shape(emit));
    if let Some(amounts) = constant(op.padding()) {
        let ty = TensorType::new(&[amounts.len() / 2, 2], ElementType::I64);
        attributes.insert(
            "padding",
            DenseElements::from_integers(ty, amounts.into_iter().map(i128::from))?,
        );
    } else {
        let Some(shape) = &shape else { return Ok(None) };
        let [strides, spacings, dilations] =
            [op.window_strides(), op.lhs_dilation(), op.rhs_dilation()]
                .map(|list| list.map_or_else(|| vec![1; shape.len()], <[i64]>::to_vec));
        let (taps, zero) = (emit.shape(kernel)?, emit.integer(emit.element(input), &[], 0)?);
        attributes.remove("lhs_dilation");
        for (d, &dimension) in numbers.input_spatial_dimensions().iter().enumerate() {
            let places = shape[numbers.output_spatial_dimensions()[d] as usize] as i64;
            let span = (taps[numbers.kernel_spatial_dimensions()[d] as usize] as i64 - 1)
                * dilations[d]
                + 1;
            let size = if places == 0 { 0 } else { (places - 1) * strides[d] + span };
            let layout = [
                index_item(emit, padding, 2 * d)?,
                emit.integer(ElementType::I64, &[], spacings[d].into())?,
            ];
            input = spread(emit, [input, zero], dimension as usize, size.max(0) as usize, layout)?;
        }
    }
    conclude(
        emit,
        OpState::new(Convolution::def()).operands([input, kernel]).attributes(attributes),
        shape.as_deref(),
    )
}
