//! Functions on types, constants and regions.

use super::{check_length, lists, product};
use crate::expr::value::{Outcome, fault};
use crate::expr::{Stop, Val};
use crate::ir::{
    Attribute, DenseElements, ElementType, FunctionType, QuantizedType, Region, TensorType, Type,
    Value,
};

fn shape_of<'m>(value: &Val<'_>) -> Outcome<Val<'m>> {
    let ty = value.ty()?;
    if !matches!(ty, Type::Tensor(_) | Type::MemRef(_)) {
        return fault(format!("{ty} has no shape"));
    }
    Ok(ty.dims().ok_or(Stop::Unknown)?.iter().copied().map(Val::of_dim).collect())
}

fn tensor_of<'m>(shape: &Val<'_>, element: ElementType) -> Outcome<Val<'m>> {
    let ty = match shape.list() {
        Ok(sizes) => {
            TensorType::ranked(sizes.iter().map(Val::dim).collect::<Outcome<Vec<_>>>()?, element)
        }
        Err(_) => TensorType::unranked(element),
    };
    Ok(Val::Type(ty.into()))
}

fn tensor_form<'m>(value: &Val<'m>) -> Outcome<Val<'m>> {
    match value {
        Val::List(items) => items.iter().map(tensor_form).collect(),
        Val::Type(Type::MemRef(memref)) => {
            tensor_of(&shape_of(value).unwrap_or(Val::Unknown), memref.element().clone())
        }
        _ => Ok(value.clone()),
    }
}

fn quantization<'m>(value: &Val<'_>, part: impl Fn(&QuantizedType) -> Val<'m>) -> Outcome<Val<'m>> {
    Ok(value.element()?.as_quantized().map_or(Val::Absent, part))
}

fn function(value: &Val<'_>) -> Outcome<FunctionType> {
    match value.ty()? {
        Type::Function(function) => Ok(function),
        other => fault(format!("{other} is not a function type")),
    }
}

fn region<'m>(value: &Val<'m>) -> Outcome<Region<'m>> {
    if let Val::Region(region) = value { Ok(*region) } else { Err(Stop::Unknown) }
}

fn elements<'m>(value: &Val<'m>) -> Outcome<&'m DenseElements> {
    if let Val::Elements(elements) = value { Ok(elements) } else { Err(Stop::Unknown) }
}

fn integers<'m>(elements: &DenseElements) -> Outcome<Vec<Val<'m>>> {
    check_length(elements.len())?;
    let Some(values) = elements.integers() else {
        return fault(format!("a constant of type {} holds no integers", elements.ty()));
    };
    Ok(values.map(|value| Val::Int(value.try_into().unwrap_or(i64::MAX))).collect())
}

/// The integers of a constant; for any other value, as many unknowns as it has elements.
pub(crate) fn constant<'m>(operand: Value<'_>) -> Outcome<Val<'m>> {
    if let Some(elements) = operand.as_constant() {
        return integers(elements).map(Val::from_iter);
    }
    let count =
        operand.ty().as_tensor().and_then(TensorType::element_count).ok_or(Stop::Unknown)?;
    Ok(std::iter::repeat_n(Val::Unknown, check_length(count).or(Err(Stop::Unknown))?).collect())
}

fn is_promotable(from: &ElementType, to: &ElementType) -> bool {
    let same_kind = match (from, to) {
        (ElementType::Integer(a), ElementType::Integer(b)) => a.is_bool() == b.is_bool(),
        (ElementType::Quantized(a), ElementType::Quantized(b)) => a.expressed() == b.expressed(),
        _ => std::mem::discriminant(from) == std::mem::discriminant(to),
    };
    same_kind && from.bit_width() <= to.bit_width()
}

builtins! {
    fn shape(ty) { shape_of(ty) }
    fn rank(ty) { Ok(Val::of_count(shape_of(ty)?.list()?.len())) }
    fn dim(ty, index) { lists::item_at(shape_of(ty)?.list()?, index) }
    fn size(ty) { product(&[shape_of(ty)?]) }
    fn element(ty) { ty.element().map(Val::from) }
    fn type_of(constant) { constant.ty().map(Val::Type) }
    fn as_tensor(ty) { tensor_form(ty) }

    fn tensor(shape, element) { tensor_of(shape, element.element()?) }
    fn scalar(element) { Ok(Val::Type(Type::tensor(&[], element.element()?))) }
    fn tuple(members) { Ok(Val::Type(Type::Tuple(members.types()?.into()))) }
    fn future(members) { Ok(Val::Type(Type::Future(members.types()?.into()))) }
    fn token() { Ok(Val::Type(Type::Token)) }
    fn opaque(name) {
        match name {
            Val::Text(name) => Ok(Val::Type(Type::Opaque(format!("!{name}").into()))),
            other => fault(format!("{other} is not the name of a type")),
        }
    }
    fn members(ty) {
        match ty.ty()? {
            Type::Tuple(members) | Type::Future(members) => Ok(Val::of_types(members.iter())),
            other => fault(format!("{other} has no members")),
        }
    }
    fn inputs(ty) { Ok(Val::of_types(function(ty)?.inputs())) }
    fn outputs(ty) { Ok(Val::of_types(function(ty)?.results())) }

    fn complex(part) {
        match part.element()? {
            ElementType::Float(format) => Ok(ElementType::Complex(format).into()),
            other => fault(format!("there are no complex numbers of {other}")),
        }
    }
    fn real(ty) {
        Ok(match ty.element()? {
            ElementType::Complex(format) => ElementType::Float(format).into(),
            other => other.into(),
        })
    }
    fn bit_width(ty) { Ok(Val::Int(ty.element()?.bit_width().into())) }
    fn promotable(from, to) { Ok(Val::Bool(is_promotable(&from.element()?, &to.element()?))) }

    fn expressed(ty) {
        let element = ty.element()?;
        Ok(element.as_quantized().map(|q| ElementType::Float(q.expressed())).unwrap_or(element).into())
    }
    fn storage(ty) {
        let element = ty.element()?;
        Ok(element.as_quantized().map(|q| ElementType::Integer(q.storage())).unwrap_or(element).into())
    }
    fn quantized_dimension(ty) { quantization(ty, |q| q.dimension().map_or(Val::Absent, Val::Int)) }
    fn scales(ty) { quantization(ty, |q| q.parameters().map(|(scale, _)| Val::Float(scale)).collect()) }
    fn zero_points(ty) { quantization(ty, |q| q.parameters().map(|(_, zero)| Val::Int(zero)).collect()) }
    fn storage_range(ty) { quantization(ty, |q| <[i64; 2]>::from(q.storage_range()).map(Val::Int).into_iter().collect()) }

    fn dense(attribute) {
        Ok(match attribute {
            Val::Opaque(Attribute::Elements(elements)) => Val::Elements(elements),
            Val::Elements(_) | Val::Unknown => attribute.clone(),
            _ => Val::Absent,
        })
    }
    fn ints(constant) { integers(elements(constant)?).map(Val::from_iter) }
    fn rows(constant) {
        let constant = elements(constant)?;
        let &[count, width] = constant.shape() else {
            return fault(format!("a constant of type {} has no rows", constant.ty()));
        };
        let values = integers(constant)?;
        Ok((0..check_length(count)?).map(|row| values[row * width..][..width].iter().cloned().collect()).collect())
    }
    fn arguments(body) { Ok(Val::of_types(region(body)?.arguments().types())) }
    fn yields(body) { Ok(Val::of_types(region(body)?.yielded().types())) }
}
