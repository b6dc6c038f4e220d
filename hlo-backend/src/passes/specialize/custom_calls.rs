//! The custom calls in JAX exports that stand for ordinary ops, or for none, and the groups that
//! stand for a matrix of ids.

use std::iter::zip;

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::chlo;
use hlo_ops::dialects::stablehlo::{
    self, Compare, ComparisonDirection, ComparisonType, CustomCall, Divide, ReduceWindow, Return,
    RngBitGenerator, Select, Sort,
};
use hlo_ops::ir::{
    Attribute, Builder, DenseElements, ElementType, Module, Op, OpId, OpState, RegionId,
    TensorType, Type, Value, ValueId, ValueMap,
};
use hlo_ops::traits;

use super::refine::{Sweep, is_open, narrow};
use super::{Result, dynamic, fold};
use crate::host::{backend_option, shape_assertion_failure};
use crate::passes::decompose::{Emitter, Replacement, Rule};

const GROUPS: &str = "replica_groups";
const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

pub(super) fn handles(op: Op<'_>) -> bool {
    rule(op).is_some() || (op.is::<CustomCall>() && op.attribute(SHAPE_OPERANDS).is_some())
}

pub(super) fn rule(op: Op<'_>) -> Option<Rule> {
    let Some(call) = op.cast::<CustomCall>() else {
        return matches!(op.attribute(GROUPS)?, Attribute::Struct(_)).then_some(listed_groups);
    };
    Some(match call.call_target_name() {
        "Sharding"
        | "LayoutConstraint"
        | "annotate_device_placement"
        | "xla.sdy.FuncResultSharding" => annotation,
        "AllocateBuffer" => allocation,
        "shape_assertion" => assertion,
        "ApproxTopK" | "stablehlo.dynamic_approx_top_k" => approximate_top_k,
        "stablehlo.dynamic_top_k" => top_k,
        "stablehlo.dynamic_reduce_window" => reduce_window,
        "stablehlo.dynamic_rng_bit_generator" => random_bits,
        "control_dep" => ordering,
        "cpu_lgamma_ffi" => |emit| Ok(Some(vec![function(emit, chlo::Lgamma::def())?])),
        "cpu_digamma_ffi" => digamma,
        "mhlo.topk" => extremes,
        target => mhlo_function(target).map(|_| elementwise)?,
    })
}

/// Lists the ids in groups that are given as axes of a mesh, since a named mesh does not last.
fn listed_groups(emit: &mut Emitter<'_>) -> Replacement {
    let id = emit.op().id();
    let groups = stablehlo::replica_groups(emit.op())?;
    let ty = TensorType::new(&[groups.len(), groups[0].len()], ElementType::I64);
    let ids = DenseElements::from_integers(ty, groups.into_iter().flatten().map(|id| id as i128))?;
    emit.builder.module_mut().set_attribute(id, GROUPS, ids)?;
    emit.op().verify().map(|()| None)
}

/// Moves the sizes that trailing operands give for a custom call's results into its types.
pub(super) fn apply_shape_operands(module: &mut Module, id: OpId) -> Result<()> {
    let op = module.op(id);
    let Some(listed) = op.attribute(SHAPE_OPERANDS).filter(|_| op.is::<CustomCall>()) else {
        return Ok(());
    };
    let (results, count) = (op.results().ids().to_vec(), op.operands().len());
    let listed = if let Attribute::Elements(listed) = listed { listed.integers() } else { None };
    let kept = count.checked_sub(results.len());
    let kept = kept.filter(|&kept| listed.is_some_and(|it| it.eq(kept as i128..count as i128)));
    let kept = kept.ok_or_else(|| {
        op.error(format_args!("needs a trailing operand for each result in `{SHAPE_OPERANDS}`"))
    })?;
    let types = zip(op.operands().iter().skip(kept), op.results().iter())
        .map(|(sizes, result)| shaped(op, sizes, result))
        .collect::<Result<Vec<_>>>()?;
    let (operands, mut attributes) =
        (op.operands().ids()[..kept].to_vec(), op.attributes().clone());
    attributes.remove(SHAPE_OPERANDS);
    if let Some(Attribute::Array(layouts)) = op.attribute("operand_layouts") {
        let layouts = layouts.iter().take(kept).cloned().collect();
        attributes.insert("operand_layouts", Attribute::Array(layouts));
    }
    module.set_attributes(id, attributes)?;
    module.set_operands(id, &operands)?;
    zip(results, types).try_for_each(|(result, ty)| narrow(module, id, result, &ty))
}

/// The integers in an operand that has to be known by now.
fn known(op: Op<'_>, operand: Value<'_>) -> Result<Vec<i64>> {
    dynamic::constant(operand)
        .ok_or_else(|| op.error("has a size that does not follow from the shapes of the arguments"))
}

/// The type of `result` with the shape in the operand `sizes`.
fn shaped(op: Op<'_>, sizes: Value<'_>, result: Value<'_>) -> Result<Type> {
    let sizes = known(op, sizes)?;
    let shape: Option<Vec<usize>> = sizes.iter().map(|&size| size.try_into().ok()).collect();
    let ty = shape.zip(result.ty().element()).map(|(shape, it)| Type::tensor(&shape, it.clone()));
    ty.ok_or_else(|| op.error(format_args!("cannot give a {} the shape {sizes:?}", result.ty())))
}

/// Checks that the call has tensors as its operands and results, and as many as its target takes.
pub(super) fn expect_counts(emit: &Emitter<'_>, operands: usize, results: usize) -> Result<()> {
    let op: CustomCall = emit.view();
    let mut types = op.operands().types().chain(op.results().types());
    if (op.operands().len(), op.results().len()) == (operands, results)
        && results > 0
        && types.all(|ty| ty.as_tensor().is_some())
    {
        return Ok(());
    }
    let (target, results) = (op.call_target_name(), results.max(1));
    Err(op.error(format_args!(
        "calls `{target}`, which takes {operands} tensors and gives {results}"
    )))
}

fn annotation(emit: &mut Emitter<'_>) -> Replacement {
    let op = emit.op();
    if op.operands().len() != op.results().len() {
        return Err(op.error("is an annotation, and must give as many values as it takes"));
    }
    super::manual::hand_sharding_on(emit)?;
    Ok(Some(emit.operands()))
}

/// Advice to a scheduler, which changes no value.
fn ordering(emit: &mut Emitter<'_>) -> Replacement {
    match emit.op().results().len() {
        0 => Ok(Some(Vec::new())),
        _ => Err(emit.op().error("calls `control_dep`, which gives no results")),
    }
}

/// The elementwise function behind a target such as `mhlo.erf`. XLA writes the ops that a version
/// of StableHLO lacks in this way, and CHLO has them under the same names.
fn mhlo_function(target: &str) -> Option<&'static OpDef> {
    let name = format!("chlo.{}", target.strip_prefix("mhlo.")?);
    let mut ops = chlo::DIALECT.ops().iter().copied();
    ops.find(|op| op.name() == name && op.has_trait(traits::ELEMENTWISE))
}

fn elementwise(emit: &mut Emitter<'_>) -> Replacement {
    let target = emit.view::<CustomCall>().call_target_name();
    let op = mhlo_function(target).expect("the rule is chosen by the target");
    Ok(Some(vec![function(emit, op)?]))
}

/// `op` with the call's operands and result type, which must keep to its rules.
fn function(emit: &mut Emitter<'_>, op: &'static OpDef) -> Result<ValueId> {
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
fn digamma(emit: &mut Emitter<'_>) -> Replacement {
    let elsewhere = function(emit, chlo::Digamma::def())?;
    let x = emit.operands()[0];
    let [zero, minus_one] = [0, -1].map(|number| emit.integer_like(x, number));
    let at_zero = emit.apply(Divide::def(), [minus_one?, x])?;
    let is_zero = emit.compare(x, ComparisonDirection::Eq, zero?)?;
    Ok(Some(vec![emit.apply(Select::def(), [is_zero, at_zero, elsewhere])?]))
}

/// The `k` largest or smallest elements along the last dimension, and their indices.
fn extremes(emit: &mut Emitter<'_>) -> Replacement {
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

fn allocation(emit: &mut Emitter<'_>) -> Replacement {
    expect_counts(emit, 0, 1)?;
    Ok(Some(vec![emit.integer_like(emit.result(0), 0)?]))
}

/// An assertion about values that only a run can tell is left to the host.
fn assertion(emit: &mut Emitter<'_>) -> Replacement {
    let op: CustomCall = emit.view();
    let scalar = |operand| fold::integers(operand)?.first().copied();
    let Some(values) = op.operands().iter().map(scalar).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    match shape_assertion_failure(op)(&values) {
        Some(message) => Err(op.error(message)),
        None => Ok(op.results().is_empty().then(Vec::new)),
    }
}

/// A copy of the body of the one function in `called_computations`, for an op to have as a region.
fn called_region(emit: &mut Emitter<'_>) -> Result<RegionId> {
    let op: CustomCall = emit.view();
    let calls_further =
        |op: Op<'_>| op.cast::<CustomCall>().is_some_and(|it| !it.called_computations().is_empty());
    let function = match op.called_computations()[..] {
        [name] => op.module().symbols().get(name).filter(|it| !it.walk().any(calls_further)),
        _ => None,
    };
    let body = function.and_then(|it| it.regions().find(|body| body.ops().next().is_some()));
    let body =
        body.ok_or_else(|| op.error("needs one plain function in `called_computations`"))?.id();
    let module = emit.builder.module_mut();
    let region = module.clone_region(body, &mut ValueMap::new());
    let block = module.region(region).entry().expect("the body has ops");
    let (block, end) = (block.id(), block.last().expect("the body has ops").id());
    let yielded = module.op(end).operands().ids().to_vec();
    Builder::before(module, end).insert(Return::build(&yielded))?;
    module.erase_op(end);
    Sweep::default().block(module, block).map(|()| region)
}

/// The exact answer is a valid approximation, and the one that XLA:CPU gives.
fn approximate_top_k(emit: &mut Emitter<'_>) -> Replacement {
    let op: CustomCall = emit.view();
    let count = op.results().len();
    expect_counts(emit, 2 * count + usize::from(op.call_target_name() != "ApproxTopK"), count)?;
    let kept = emit.shape(emit.result(0))?;
    let dimension = backend_option(op, "reduction_dim").and_then(Attribute::as_i64);
    let dimension = dimension.filter(|d| (0..kept.len() as i64).contains(d));
    let dimension = dimension.ok_or_else(|| op.error("needs a dimension as `reduction_dim`"))?;
    let sort = Sort::build(&emit.operands()[..count], called_region(emit)?);
    let sorted = emit.builder.values(sort.dimension(dimension).is_stable(true))?;
    let dimension = dimension as usize;
    let cut = |value| match emit.shape(value)?.len() == kept.len() {
        true => emit.narrow(value, dimension, 0..kept[dimension]),
        false => Ok(value),
    };
    sorted.into_iter().map(cut).collect::<Result<_>>().map(Some)
}

fn top_k(emit: &mut Emitter<'_>) -> Replacement {
    expect_counts(emit, 2, 2)?;
    let op = emit.op();
    let [k] = known(op, op.operands().at(1))?[..] else {
        return Err(op.error("needs one number as `k`"));
    };
    emit.builder.values(chlo::TopK::build(emit.operands()[0], k)).map(Some)
}

fn reduce_window(emit: &mut Emitter<'_>) -> Replacement {
    const LISTS: [&str; 4] =
        ["window_dimensions", "window_strides", "base_dilations", "window_dilations"];
    let op = emit.op();
    let data = 2 * op.results().len();
    expect_counts(emit, data + LISTS.len() + 1, data / 2)?;
    let mut state = OpState::new(ReduceWindow::def()).operands(emit.operands().drain(..data));
    for (name, list) in zip(LISTS, op.operands().iter().skip(data)) {
        state = state.attribute(name, Attribute::Dims(known(op, list)?.into()));
    }
    let amounts = known(op, op.operands().at(data + LISTS.len()))?;
    let pairs = TensorType::new(&[amounts.len() / 2, 2], ElementType::I64);
    let padding = DenseElements::from_integers(pairs, amounts.into_iter().map(i128::from))
        .map_err(|error| error.at(op.location().clone()))?;
    let state = state.attribute("padding", padding).regions([called_region(emit)?]);
    emit.builder.values(state).map(Some)
}

fn random_bits(emit: &mut Emitter<'_>) -> Replacement {
    expect_counts(emit, 2, 2)?;
    let op = emit.op();
    let (state, sizes) = (op.operands().at(0), op.operands().at(1));
    let algorithm = op.attribute("rng_algorithm").filter(|_| !is_open(state.ty()));
    let algorithm =
        algorithm.ok_or_else(|| op.error("needs `rng_algorithm` and a static state"))?;
    let generator = OpState::new(RngBitGenerator::def())
        .operands([ValueId::from(state)])
        .attribute("rng_algorithm", algorithm.clone())
        .result_types([state.ty().clone(), shaped(op, sizes, op.results().at(1))?]);
    emit.builder.values(generator).map(Some)
}
