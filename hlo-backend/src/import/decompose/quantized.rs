//! Quantized tensors become tensors of their stored integers.
//!
//! An op that computes is done on the real values, between a dequantize and a quantize; an op that
//! only moves elements keeps the integers.

use hlo_ops::dialects::stablehlo::{
    Add, AnyOp, Constant, Divide, Maximum, Minimum, Multiply, RoundNearestEven, Subtract,
    UniformDequantize, UniformQuantize,
};
use hlo_ops::ir::{
    Attribute, DenseElements, ElementType, FunctionType, Module, Op, QuantizedType, TensorType,
    Type, Value, ValueId,
};
use hlo_ops::traits;

use super::Result;
use crate::edit::{Replacement, Replacer, Rule, sweep};

pub fn run(module: &mut Module) -> Result<()> {
    if module.walk().flat_map(defined_values).all(|value| stored_type(value.ty()).is_none()) {
        return Ok(());
    }
    sweep(module, isolate)?;
    sweep(module, |op| {
        (op.is::<UniformQuantize>() || op.is::<UniformDequantize>()).then_some(expand)
    })?;
    erase_types(module)
}

fn defined_values(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.regions().flat_map(|region| region.arguments().iter()).chain(op.results().iter())
}

/// The rule after which `op` needs no scales.
fn isolate(op: Op<'_>) -> Option<Rule> {
    use AnyOp::*;

    op.operands()
        .types()
        .chain(op.results().types())
        .find_map(|ty| ty.element()?.as_quantized())?;
    match op.cast()? {
        UniformQuantize(_) | UniformDequantize(_) | BitcastConvert(_) | Constant(_) => None,
        Select(_)
        | Reshape(_)
        | BroadcastInDim(_)
        | Broadcast(_)
        | Transpose(_)
        | Reverse(_)
        | Concatenate(_)
        | Slice(_)
        | DynamicSlice(_)
        | DynamicUpdateSlice(_)
        | Pad(_)
        | Gather(_)
        | TorchIndexSelect(_) => Some(align_scales),
        Clamp(_)
        | Iota(_)
        | Dot(_)
        | DotGeneral(_)
        | Einsum(_)
        | UnaryEinsum(_)
        | Convolution(_)
        | Fft(_)
        | Cholesky(_)
        | TriangularSolve(_)
        | BatchNormInference(_)
        | BatchNormTraining(_)
        | BatchNormGrad(_) => Some(compute_on_reals),
        _ => op.has_trait(traits::ELEMENTWISE).then_some(compute_on_reals),
    }
}

fn expressed(element: ElementType) -> ElementType {
    element.as_quantized().map(|ty| ElementType::Float(ty.expressed())).unwrap_or(element)
}

fn stored(ty: &QuantizedType) -> ElementType {
    let storage = ty.storage();
    if storage.is_signed() {
        ElementType::signless(storage.width())
    } else {
        ElementType::unsigned(storage.width())
    }
}

/// Gives the operands with one scale that of the result.
fn align_scales(emit: &mut Replacer<'_>) -> Replacement {
    let (op, element) = (emit.op().id(), emit.element(emit.result(0)));
    for (position, operand) in emit.operands().into_iter().enumerate() {
        if emit.element(operand).as_quantized().is_some_and(|ty| ty.dimension().is_none()) {
            let aligned = emit.retype(UniformQuantize::def(), operand, &element)?;
            emit.builder.module_mut().set_operand(op, position, aligned);
        }
    }
    Ok(None)
}

fn compute_on_reals(emit: &mut Replacer<'_>) -> Replacement {
    let operands = emit.operands();
    let dequantize =
        |value| emit.retype(UniformDequantize::def(), value, &expressed(emit.element(value)));
    let operands = operands.into_iter().map(dequantize).collect::<Result<Vec<_>>>()?;
    let results = emit.op().results().ids().to_vec();
    let real_type =
        |&value: &ValueId| Ok(Type::tensor(&emit.shape(value)?, expressed(emit.element(value))));
    let types = results.iter().map(real_type).collect::<Result<Vec<_>>>()?;
    let reals = emit.builder.values(emit.same_op(operands).result_types(types))?;
    let quantize =
        |(real, result)| emit.retype(UniformQuantize::def(), real, &emit.element(result));
    reals.into_iter().zip(results).map(quantize).collect::<Result<_>>().map(Some)
}

/// A tensor like `like` that holds `choose(scale, zero_point)` for each index.
fn parameter(
    emit: &mut Replacer<'_>,
    ty: &QuantizedType,
    like: ValueId,
    choose: fn(f64, i64) -> f64,
) -> Result<ValueId> {
    let dimension = ty.dimension().map(|dimension| dimension as usize);
    let shape = dimension.map(|_| ty.parameters().len());
    let values = ty.parameters().map(|(scale, zero_point)| choose(scale, zero_point));
    let values =
        DenseElements::from_floats(TensorType::new(shape.as_slice(), emit.element(like)), values)?;
    let constant = emit.value(Constant::build(values))?;
    emit.broadcast(constant, &emit.shape(like)?, dimension.as_slice())
}

/// An integer type that holds the difference of any two stored values.
fn roomy(ty: &QuantizedType) -> ElementType {
    if ty.storage().width() < 32 { ElementType::I32 } else { ElementType::I64 }
}

fn dequantize(emit: &mut Replacer<'_>, value: ValueId, ty: &QuantizedType) -> Result<ValueId> {
    let integers = emit.bitcast(value, &stored(ty))?;
    let integers = emit.convert(integers, &roomy(ty))?;
    let zero_points = parameter(emit, ty, integers, |_, zero_point| zero_point as f64)?;
    let centered = emit.apply(Subtract::def(), [integers, zero_points])?;
    let reals = emit.convert(centered, &ElementType::Float(ty.expressed()))?;
    let scales = parameter(emit, ty, reals, |scale, _| scale)?;
    emit.apply(Multiply::def(), [reals, scales])
}

/// Gives the integers to store.
fn quantize(emit: &mut Replacer<'_>, value: ValueId, ty: &QuantizedType) -> Result<ValueId> {
    let reals = emit.convert(value, &ElementType::Float(ty.expressed()))?;
    let scales = parameter(emit, ty, reals, |scale, _| scale)?;
    let zero_points = parameter(emit, ty, reals, |_, zero_point| zero_point as f64)?;
    let scaled = emit.apply(Divide::def(), [reals, scales])?;
    let shifted = emit.apply(Add::def(), [scaled, zero_points])?;
    let rounded = emit.apply(RoundNearestEven::def(), [shifted])?;
    let (saturated, (min, max)) = (emit.convert(rounded, &stored(ty))?, ty.storage_range());
    let capped = emit.with_integer(Minimum::def(), saturated, max.into())?;
    emit.with_integer(Maximum::def(), capped, min.into())
}

fn expand(emit: &mut Replacer<'_>) -> Replacement {
    let (mut value, target) = (emit.operands()[0], emit.element(emit.result(0)));
    if let Some(ty) =
        emit.element(value).as_quantized().filter(|&ty| Some(ty) != target.as_quantized())
    {
        value = dequantize(emit, value, ty)?;
    }
    if let Some(ty) = target.as_quantized().filter(|_| emit.element(value) != target) {
        let integers = quantize(emit, value, ty)?;
        value = emit.bitcast(integers, &target)?;
    }
    emit.finish([value])
}

/// `ty` with integers for quantized elements; `None` if it has none.
fn stored_type(ty: &Type) -> Option<Type> {
    match ty {
        Type::Tensor(tensor) => {
            Some(tensor.with_element(stored(tensor.element().as_quantized()?)).into())
        }
        Type::Tuple(members) => stored_types(members).map(|members| Type::Tuple(members.into())),
        Type::Future(members) => stored_types(members).map(|members| Type::Future(members.into())),
        Type::Function(function) => {
            let [inputs, results] = [function.inputs(), function.results()]
                .map(|types| stored_types(types).unwrap_or_else(|| types.to_vec()));
            Some(FunctionType::new(inputs, results).into())
        }
        _ => None,
    }
}

fn stored_types(types: &[Type]) -> Option<Vec<Type>> {
    let changed: Vec<_> = types.iter().map(stored_type).collect();
    changed.iter().any(Option::is_some).then(|| {
        changed
            .into_iter()
            .zip(types)
            .map(|(new, old)| new.unwrap_or_else(|| old.clone()))
            .collect()
    })
}

fn erase_types(module: &mut Module) -> Result<()> {
    let values = module.walk().flat_map(defined_values);
    let types: Vec<_> =
        values.filter_map(|value| Some((value.id(), stored_type(value.ty())?))).collect();
    types.into_iter().for_each(|(value, ty)| module.set_type(value, ty));
    let mut attributes = Vec::new();
    for op in module.walk() {
        for (name, attribute) in op.attributes().iter() {
            let erased = match attribute {
                Attribute::Type(ty) => stored_type(ty).map(Attribute::from),
                Attribute::Elements(elements) => {
                    // A constant's value takes its result's type, whatever integers it is given as.
                    let own = stored_type(&elements.ty().clone().into());
                    let result = op
                        .single_result()
                        .filter(|_| op.is::<Constant>())
                        .map(|value| value.ty().clone());
                    result
                        .or(own)
                        .and_then(|ty| elements.with_type(ty.as_tensor()?.clone()))
                        .map(Attribute::from)
                }
                _ => None,
            };
            attributes.extend(erased.map(|erased| (op.id(), name.to_owned(), erased)));
        }
    }
    attributes.into_iter().try_for_each(|(op, name, value)| module.set_attribute(op, &name, value))
}
