//! The custom calls that stand for a function that CHLO has.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::chlo;
use hlo_ops::dialects::stablehlo::{
    Compare, ComparisonDirection, ComparisonType, CustomCall, Divide, Return, Select, Sort,
};
use hlo_ops::ir::{Attribute, ElementType, OpState, Type, ValueId};
use hlo_ops::traits;

use super::{Result, expect_counts};
use crate::edit::{Replacement, Replacer, Rule};

pub(super) fn rule(target: &str) -> Option<Rule> {
    Some(match target {
        "cpu_lgamma_ffi" => |emit| Ok(Some(vec![function(emit, chlo::Lgamma::def())?])),
        "cpu_digamma_ffi" => digamma,
        "mhlo.topk" => extremes,
        _ => mhlo_function(target).map(|_| elementwise)?,
    })
}

/// The elementwise function behind a target such as `mhlo.erf`. XLA writes the ops that a version
/// of StableHLO lacks in this way, and CHLO has them under the same names.
fn mhlo_function(target: &str) -> Option<&'static OpDef> {
    let name = format!("chlo.{}", target.strip_prefix("mhlo.")?);
    let mut ops = chlo::DIALECT.ops().iter().copied();
    ops.find(|op| op.name() == name && op.has_trait(traits::ELEMENTWISE))
}

fn elementwise(emit: &mut Replacer<'_>) -> Replacement {
    let target = emit.view::<CustomCall>().call_target_name();
    let op = mhlo_function(target).expect("the rule is chosen by the target");
    Ok(Some(vec![function(emit, op)?]))
}

/// `op` with the call's operands and result type, which must keep to its rules.
fn function(emit: &mut Replacer<'_>, op: &'static OpDef) -> Result<ValueId> {
    let target = emit.view::<CustomCall>().call_target_name();
    let note = format!("the custom call `{target}` stands for this op");
    let types: Vec<Type> = emit.op().results().types().cloned().collect();
    let state = OpState::new(op).operands(emit.operands());
    let value = emit.value(state).map_err(|error| error.with_note(note))?;
    let given = emit.builder.ty(value);
    if !matches!(&types[..], [ty] if ty.is_compatible_with(given)) {
        let target = emit.view::<CustomCall>().call_target_name();
        return Err(emit.op().error(format_args!("calls `{target}`, which gives one {given}")));
    }
    Ok(value)
}

/// At a zero this is the limit from that zero's side, where `chlo.digamma` is NaN.
fn digamma(emit: &mut Replacer<'_>) -> Replacement {
    let elsewhere = function(emit, chlo::Digamma::def())?;
    let x = emit.operands()[0];
    let [zero, minus_one] = [0, -1].map(|number| emit.integer_like(x, number));
    let at_zero = emit.apply(Divide::def(), [minus_one?, x])?;
    let is_zero = emit.compare(x, ComparisonDirection::Eq, zero?)?;
    Ok(Some(vec![emit.apply(Select::def(), [is_zero, at_zero, elsewhere])?]))
}

/// The `k` largest or smallest elements along the last dimension, and their indices.
fn extremes(emit: &mut Replacer<'_>) -> Replacement {
    expect_counts(emit, 1, 2)?;
    let (op, operand) = (emit.op(), emit.operands()[0]);
    let setting = |name| match op.attribute("mhlo.attributes")? {
        Attribute::Dictionary(entries) => entries.get(name),
        _ => None,
    };
    let shape = emit.shape(operand)?;
    let k = setting("k").and_then(Attribute::as_i64);
    let k = k.filter(|k| shape.last().is_some_and(|&size| (0..=size as i64).contains(k)));
    let k = k.ok_or_else(|| {
        op.error("needs a `k` in `mhlo.attributes`, from zero to the operand's last size")
    })?;
    match setting("largest") {
        None | Some(Attribute::Bool(true)) => {
            return emit.builder.values(chlo::TopK::build(operand, k)).map(Some);
        }
        Some(Attribute::Bool(false)) => {}
        Some(_) => return Err(op.error("needs `true` or `false` as `largest`")),
    }
    let (last, element) = (shape.len() - 1, emit.element(operand));
    let indices = emit.iota(ElementType::I32, &shape, last)?;
    let (key, index) = (Type::tensor(&[], element.clone()), Type::tensor(&[], ElementType::I32));
    let order =
        emit.builder.region([key.clone(), key, index.clone(), index], |builder, pairs| {
            let mut less = Compare::build(pairs[0], pairs[1], ComparisonDirection::Lt);
            if matches!(element, ElementType::Float(_)) {
                less = less.compare_type(ComparisonType::Totalorder);
            }
            let less = builder.value(less)?;
            builder.insert(Return::build(&[less])).map(drop)
        })?;
    let sort = Sort::build(&[operand, indices], order).dimension(last as i64).is_stable(true);
    let sorted = emit.builder.values(sort)?.into_iter();
    sorted.map(|value| emit.narrow(value, last, 0..k as usize)).collect::<Result<_>>().map(Some)
}
