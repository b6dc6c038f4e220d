//! Ops made from their specs: operand types, attributes and result types are guessed from the op's
//! signature until its verifier accepts them.

use std::sync::LazyLock;

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{
    Attribute, Builder, ElementType, InsertPoint, Location, Module, OpState, TensorType, ValueId,
};
use hlo_ops::support::{Arity, AttributeKind, Presence};
use hlo_ops::traits;

use super::{Facts, Generator, data};
use crate::program::Fidelity;

const GUESSES: usize = 60;

/// What an op does to floats, which no spec says.
#[derive(Clone, Copy, PartialEq)]
enum Arithmetic {
    /// Only moves them.
    None,
    /// Depends on every bit.
    Bitwise,
    /// Has an exact result, no larger than an operand.
    Exact,
    Conversion,
    Sum,
    Product,
    Approximate,
}

fn arithmetic(def: &OpDef) -> Option<Arithmetic> {
    Some(match def.name().split_once('.')?.1 {
        "transpose"
        | "reverse"
        | "reshape"
        | "broadcast"
        | "broadcast_in_dim"
        | "slice"
        | "pad"
        | "concatenate"
        | "dynamic_slice"
        | "dynamic_update_slice"
        | "optimization_barrier"
        | "select"
        | "get_dimension_size" => Arithmetic::None,
        "bitcast_convert" | "top_k" | "next_after" => Arithmetic::Bitwise,
        "abs" | "negate" | "sign" | "maximum" | "minimum" | "clamp" | "floor" | "ceil" | "real"
        | "imag" | "complex" | "round_nearest_afz" | "round_nearest_even" | "compare"
        | "is_finite" | "remainder" => Arithmetic::Exact,
        "convert" | "reduce_precision" | "uniform_quantize" | "uniform_dequantize" | "iota" => {
            Arithmetic::Conversion
        }
        "add" | "subtract" => Arithmetic::Sum,
        "multiply" => Arithmetic::Product,
        // Near their poles and roots, no tolerance tells these from a fault.
        "zeta" | "polygamma" | "digamma" | "lgamma" => return None,
        _ if def.has_trait(traits::ELEMENTWISE) && !def.operands.is_empty() => {
            Arithmetic::Approximate
        }
        _ => return None,
    })
}

pub(super) fn ops() -> impl Iterator<Item = &'static OpDef> {
    let all = stablehlo::DIALECT.ops().iter().chain(chlo::DIALECT.ops()).copied();
    all.filter(|def| def.regions.is_empty() && arithmetic(def).is_some())
}

/// Each op as many times as it should be tried: most of all those whose results can be built on.
static TICKETS: LazyLock<Vec<&OpDef>> = LazyLock::new(|| {
    let weight = |def: &OpDef| match arithmetic(def) {
        Some(Arithmetic::Sum | Arithmetic::Product) => 14,
        Some(Arithmetic::None) => 8,
        Some(Arithmetic::Conversion | Arithmetic::Exact) => 3,
        _ => 1,
    };
    ops().flat_map(|def| vec![def; weight(def)]).collect()
});

pub(super) fn any_op(this: &mut Generator) -> Option<()> {
    let def = this.choose(&TICKETS);
    let kind = arithmetic(def)?;
    let is_inexact = matches!(kind, Arithmetic::Bitwise | Arithmetic::Approximate);
    (!(this.is_uniform && is_inexact)).then_some(())?;
    let needed = match kind {
        Arithmetic::None => Fidelity::Rounded,
        Arithmetic::Bitwise => Fidelity::Bits,
        Arithmetic::Approximate => Fidelity::Identical,
        _ => Fidelity::Equal,
    };
    let focus = match def == stablehlo::UniformDequantize::def() {
        true => quantize(this)?,
        false => this.pick(needed),
    };
    let (shape, mut element) = (this.shape(focus), this.element_of(focus));
    let mut scratch = Module::new();
    let (types, state) = (0..GUESSES).find_map(|guess| {
        // Ops that move elements take any type, so only the others can need another.
        if kind != Arithmetic::None && guess % 4 == 3 {
            element = data::element(&mut this.random);
        }
        let like = TensorType::new(&shape, element.clone());
        let (types, state) = (operand_types(this, def, &like), guess_op(this, def, &like));
        let is_quantized = element.as_quantized().is_some();
        let suits = !is_quantized || matches!(kind, Arithmetic::None | Arithmetic::Conversion);
        (suits && is_valid(&mut scratch, &types, state.clone())).then_some((types, state))
    })?;

    let focus_type = this.module.value(focus).ty().as_tensor().cloned();
    let matching: Vec<_> =
        (0..types.len()).filter(|&at| Some(&types[at]) == focus_type.as_ref()).collect();
    let position = this.random.choice(matching);
    let mut operands = Vec::new();
    for (at, ty) in types.iter().enumerate() {
        let given = Some(focus).filter(|_| position == Some(at));
        let mut operand = given.or_else(|| this.fit(ty.static_shape()?, ty.element(), needed))?;
        if matches!(kind, Arithmetic::Sum | Arithmetic::Product) && this.random.usize(..8) > 0 {
            let room = data::whole_number_limit(ty.element()).sqrt() / 2.0;
            operand = this.tame(operand, room).unwrap_or(operand);
        }
        operands.push(operand);
    }
    let results = this.emit(state.operands(operands.clone()), &[this.join(&operands)])?;
    let op = this.module.value(results[0]).defining_op()?;
    let facts = result_facts(this, op, kind, &operands);
    let Some(facts) = facts else {
        let op = op.id();
        this.scope.truncate(this.scope.len() - results.len());
        this.module.erase_op(op);
        return None;
    };
    results.into_iter().for_each(|value| this.record(value, facts));
    Some(())
}

/// A quantized value in scope, or else a new one.
fn quantize(this: &mut Generator) -> Option<ValueId> {
    let is_quantized = |id: &&ValueId| this.element_of(**id).as_quantized().is_some();
    this.scope.iter().rfind(is_quantized).copied().or_else(|| {
        let real = this.pick(Fidelity::Equal);
        let format = data::format(&this.element_of(real))?;
        let element = data::quantized(&mut this.random, format);
        this.helper(
            stablehlo::UniformQuantize::build(real).result_element(element),
            this.facts[&real],
        )
    })
}

/// `None` if correct runs could disagree by more than rounding.
fn result_facts(
    this: &Generator,
    op: hlo_ops::ir::Op<'_>,
    kind: Arithmetic,
    operands: &[ValueId],
) -> Option<Facts> {
    let (given, element) = (this.join(operands), op.results().at(0).ty().element()?);
    let of_complex =
        operands.iter().any(|&id| matches!(this.element_of(id), ElementType::Complex(_)));
    let any = Facts { bound: f64::INFINITY, ..given.at_most(Fidelity::Identical) };
    let rounded = any.at_most(Fidelity::Rounded);
    // Complex infinities, and what a format does without NaN or a sign, are left to the engine.
    let lacks_values = data::format(element).is_some_and(|it| !it.has_nan() || !it.is_signed());
    let is_open =
        lacks_values || of_complex && (this.specials || given.fidelity < Fidelity::Identical);
    Some(match (kind, op.cast::<stablehlo::AnyOp>()) {
        (Arithmetic::None, _) => given,
        // These are refused, as `docs/reference/semantics.md` says.
        _ if of_complex && op.is::<chlo::BesselI1e>() => return None,
        _ if element.bit_width() == 6 && op.is::<chlo::NextAfter>() => return None,
        (Arithmetic::Bitwise, _) if data::format(element).is_some() => {
            // Any bits may be a subnormal, which XLA reads as zero.
            Facts { fidelity: Fidelity::Rounded, ..any }
        }
        (Arithmetic::Bitwise, _) => any,
        (_, Some(stablehlo::AnyOp::Remainder(_))) if is_open || of_complex => return None,
        // That of a division by zero is NaN.
        (_, Some(stablehlo::AnyOp::Remainder(_))) if data::format(element).is_some() => any,
        (_, Some(stablehlo::AnyOp::Abs(_) | stablehlo::AnyOp::Sign(_))) if of_complex => {
            (!is_open).then_some(rounded)?
        }
        (_, Some(stablehlo::AnyOp::Compare(compare))) => {
            let is_total = compare.compare_type() == Some(stablehlo::ComparisonType::Totalorder);
            (!is_total || given.fidelity == Fidelity::Bits).then_some(any)?
        }
        // Equal parts may hold zeros of either sign, and either may be chosen.
        (Arithmetic::Exact, _) if of_complex => given.at_most(Fidelity::Equal),
        (Arithmetic::Exact, _) => given.at_most(Fidelity::Identical),
        (_, Some(stablehlo::AnyOp::Convert(_))) => this.converted(operands[0], element),
        (Arithmetic::Conversion, _) => any,
        (Arithmetic::Sum, _) => given.computed(2.0 * given.bound, element),
        (Arithmetic::Product, _) if of_complex && this.specials => return None,
        (Arithmetic::Product, _) => given.computed(2.0 * given.bound * given.bound, element),
        (Arithmetic::Approximate, _) => {
            let is_moderate = given.bound <= 100.0
                || operands.iter().all(|id| this.facts[id].fidelity == Fidelity::Bits);
            (is_moderate && !is_open).then_some(rounded)?
        }
    })
}

fn is_valid(scratch: &mut Module, types: &[TensorType], state: OpState) -> bool {
    let region = scratch.create_region();
    let block = scratch.create_block(region);
    let argument =
        |ty: &TensorType| scratch.add_argument(block, ty.clone().into(), Location::unknown());
    let state = state.operands(types.iter().map(argument).collect::<Vec<_>>());
    let results = Builder::new(scratch, InsertPoint::End(block)).values(state);
    results.is_ok_and(|results| {
        !results.is_empty()
            && results.iter().all(|&id| scratch.value(id).ty().static_shape().is_some())
    })
}

/// Types for each group, most of them `like`.
fn operand_types(this: &mut Generator, def: &OpDef, like: &TensorType) -> Vec<TensorType> {
    let (shape, element) = (like.static_shape().unwrap_or_default(), like.element());
    let has_variables = def.operands.iter().any(|group| group.element_variable.is_some());
    let index = this.choose(&[ElementType::I32, ElementType::I64, ElementType::U8]);
    let mut types = Vec::new();
    for group in def.operands {
        if has_variables && group.element_variable.is_none() {
            match group.arity {
                Arity::Variadic => {
                    types.extend(shape.iter().map(|_| TensorType::new(&[], index.clone())))
                }
                _ => {
                    types.push(TensorType::new(this.choose(&[shape, shape, &[]]), ElementType::I1))
                }
            }
            continue;
        }
        let count = if group.arity == Arity::Variadic { this.random.usize(1..4) } else { 1 };
        for _ in 0..count {
            let mut shape = shape.to_vec();
            match this.random.usize(..if def.operands.len() + count > 2 { 4 } else { 1 }) {
                1 if types.is_empty() && def.operands.len() < 3 => {}
                1 => shape
                    .iter_mut()
                    .for_each(|size| *size = this.random.usize((*size).min(1)..=*size)),
                2 => shape.clear(),
                _ => {}
            }
            types.push(TensorType::new(&shape, element.clone()));
        }
    }
    types
}

/// The op with attributes, and perhaps a shape and an element type for its result.
fn guess_op(this: &mut Generator, def: &'static OpDef, like: &TensorType) -> OpState {
    let (shape, mut state) = (like.static_shape().unwrap_or_default(), OpState::new(def));
    for attribute in def.attributes {
        let is_wanted = matches!(attribute.presence, Presence::Required)
            || this.random.usize(..4) == 0 && attribute.name != "compare_type";
        if let Some(value) = is_wanted
            .then(|| guess_attribute(this, attribute.kind, attribute.name, shape))
            .flatten()
        {
            state = state.attribute(attribute.name, value);
        }
    }
    if def == stablehlo::Compare::def()
        && matches!(like.element(), ElementType::Float(_))
        && this.random.bool()
    {
        state = state.attribute("compare_type", stablehlo::ComparisonType::Totalorder);
    }
    let [inference] = def.inference else { return state };
    if inference.ty.is_none() && inference.shape.is_none() {
        state = state.result_shape(&guess_shape(this, shape));
    }
    if inference.ty.is_none() && inference.element.is_none() {
        let quantized = data::format(like.element()).filter(|_| this.random.usize(..4) == 0);
        state = state.result_element(match quantized {
            Some(format) => data::quantized(&mut this.random, format),
            None => data::element(&mut this.random),
        });
    }
    state
}

fn guess_shape(this: &mut Generator, like: &[usize]) -> Vec<usize> {
    let mut shape = like.to_vec();
    let at = this.random.usize(..=shape.len());
    match this.random.usize(..6) {
        0 | 1 => shape.insert(at, this.any_size()),
        2 => this.random.shuffle(&mut shape),
        3 if at + 1 < shape.len() => shape[at] *= shape.remove(at + 1),
        3 => shape.push(1 << this.random.usize(..4)),
        4 if at < shape.len() => {
            match (2..shape[at]).find(|&factor| shape[at].is_multiple_of(factor)) {
                Some(factor) => drop(shape.splice(at..=at, [factor, like[at] / factor])),
                None => drop(shape.remove(at)),
            }
        }
        _ => {}
    }
    shape
}

fn guess_attribute(
    this: &mut Generator,
    kind: AttributeKind,
    name: &str,
    shape: &[usize],
) -> Option<Attribute> {
    let rank = shape.len();
    let each_size = |this: &mut Generator, range: fn(i64) -> std::ops::RangeInclusive<i64>| {
        shape.iter().map(|&size| this.random.i64(range(size as i64))).collect()
    };
    Some(match kind {
        AttributeKind::Bool => this.random.bool().into(),
        AttributeKind::I32 => this.random.i32(1..12).into(),
        AttributeKind::I64 => this.random.i64(0..=rank as i64).into(),
        AttributeKind::Enum(def) => def.attribute(this.random.usize(..def.cases.len())),
        // A list of dimensions, or a number for each.
        AttributeKind::Dims if name.ends_with("dimensions") || name == "permutation" => {
            let mut order = this.permutation(rank + 1);
            order.truncate(rank);
            let choices = [this.permutation(rank), this.subset(rank), order];
            this.choose(&choices)[..].into()
        }
        AttributeKind::Dims => {
            let dims: Vec<i64> = match this.random.usize(..5) {
                0 => each_size(this, |size| 0..=size / 2),
                1 => each_size(this, |size| size / 2..=size),
                2 => this.mostly(0, -2..4, rank),
                3 => this.mostly(1, 1..4, rank),
                _ => each_size(this, |size| size..=size),
            };
            dims[..].into()
        }
        _ => return None,
    })
}
