//! From `arith` to StableHLO, which has neither scalars nor indices.

use super::{Constant, Select};
use crate::dialects::func::Func;
use crate::dialects::shape;
use crate::ir::{
    Attribute, DenseElements, Diagnostic, Dim, ElementType, FunctionType, Module, Op, OpId,
    TensorType, Type,
};
use crate::rewrite::Rewriter;

mod patterns {
    hlo_macros::builtin_dialect!("patterns/arith");
}

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    let gives_buffer = |op: Op<'_>| op.results().types().any(|ty| ty.as_memref().is_some());
    if let Some(op) = module.walk().find(|&op| op.is::<Select>() && gives_buffer(op)) {
        return Err(op.error("cannot be converted or run: it chooses between buffers"));
    }
    for op in module.walk().map(Op::id).collect::<Vec<_>>() {
        retype(module, op)?;
    }
    shape::legalize::run(module)?;
    Rewriter::new().patterns(patterns::PATTERNS).keep_unused().apply(module).map(drop)
}

/// The tensor type that holds a value of type `ty`, unless that is `ty`.
fn tensor_for(ty: &Type) -> Option<TensorType> {
    match ty {
        Type::Scalar(ElementType::Index) => Some(TensorType::new(&[], ElementType::I64)),
        Type::Scalar(element) => Some(TensorType::new(&[], element.clone())),
        Type::Tensor(tensor) if *tensor.element() == ElementType::Index => {
            Some(tensor.with_element(ElementType::I64))
        }
        Type::Opaque(name) => match &**name {
            "!shape.shape" => Some(TensorType::ranked([Dim::Dynamic], ElementType::I64)),
            "!shape.size" => Some(TensorType::new(&[], ElementType::I64)),
            "!shape.witness" => Some(TensorType::new(&[], ElementType::I1)),
            _ => None,
        },
        _ => None,
    }
}

fn retype(module: &mut Module, id: OpId) -> Result<(), Diagnostic> {
    let op = module.op(id);
    let blocks = op.regions().flat_map(|region| region.blocks());
    let values = blocks.flat_map(|block| block.arguments().iter()).chain(op.results().iter());
    let retyped: Vec<_> =
        values.filter_map(|value| Some((value.id(), tensor_for(value.ty())?))).collect();
    if let Some(function) = op.cast::<Func>() {
        let lift = |ty: &Type| tensor_for(ty).map_or_else(|| ty.clone(), Type::from);
        let [inputs, results] = [function.argument_types(), function.result_types()]
            .map(|types| types.iter().map(lift).collect::<Vec<_>>());
        module.set_attribute(
            id,
            "function_type",
            Type::from(FunctionType::new(inputs, results)),
        )?;
    } else if let (Some(constant), [(_, ty)]) = (op.cast::<Constant>(), &retyped[..]) {
        module.set_attribute(id, "value", elements(constant.value(), ty.clone())?)?;
    }
    retyped.into_iter().for_each(|(value, ty)| module.set_type(value, ty.into()));
    Ok(())
}

/// The number or the indices in `value` as a constant of type `ty`.
fn elements(value: &Attribute, ty: TensorType) -> Result<DenseElements, Diagnostic> {
    let size = ty.element().byte_size();
    match value {
        Attribute::Elements(indices) => DenseElements::from_bytes(ty, indices.raw_bytes().to_vec()),
        Attribute::Float(float) => {
            DenseElements::from_bytes(ty, float.bits().to_le_bytes()[..size].to_vec())
        }
        Attribute::Integer(integer) => DenseElements::from_integers(ty, [integer.value()]),
        _ => DenseElements::from_integers(ty, [(*value == Attribute::Bool(true)).into()]),
    }
}
