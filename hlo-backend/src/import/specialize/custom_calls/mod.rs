//! The custom calls in JAX exports that stand for ordinary ops, or for none.

mod collectives;
mod functions;

use std::iter::zip;

use hlo_ops::dialects::chlo;
use hlo_ops::dialects::stablehlo::{CustomCall, ReduceWindow, Return, RngBitGenerator, Sort};
use hlo_ops::ir::{
    Attribute, Builder, DenseElements, ElementType, Module, Op, OpId, OpState, RegionId,
    TensorType, Type, Value, ValueId, ValueMap,
};

use super::refine::{Sweep, is_open, narrow};
use super::{Result, dynamic, fold};
use crate::edit::{Replacement, Replacer, Rule};
use crate::host::{backend_option, shape_assertion_failure};

const SHAPE_OPERANDS: &str = "indices_of_shape_operands";

pub(super) fn handles(op: Op<'_>) -> bool {
    rule(op).is_some() || (op.is::<CustomCall>() && op.attribute(SHAPE_OPERANDS).is_some())
}

pub(super) fn rule(op: Op<'_>) -> Option<Rule> {
    let Some(call) = op.cast::<CustomCall>() else { return collectives::mesh_rule(op) };
    Some(match call.call_target_name() {
        _ if super::has_idle_vectors(call) => super::singular_values::drop_vectors,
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
        target => functions::rule(target).or_else(|| collectives::rule(target))?,
    })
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
pub(super) fn expect_counts(emit: &Replacer<'_>, operands: usize, results: usize) -> Result<()> {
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

fn annotation(emit: &mut Replacer<'_>) -> Replacement {
    let op = emit.op();
    if op.operands().len() != op.results().len() {
        return Err(op.error("is an annotation, and must give as many values as it takes"));
    }
    super::manual::hand_sharding_on(emit)?;
    Ok(Some(emit.operands()))
}

/// Advice to a scheduler, which changes no value.
fn ordering(emit: &mut Replacer<'_>) -> Replacement {
    match emit.op().results().len() {
        0 => Ok(Some(Vec::new())),
        _ => Err(emit.op().error("calls `control_dep`, which gives no results")),
    }
}

fn allocation(emit: &mut Replacer<'_>) -> Replacement {
    expect_counts(emit, 0, 1)?;
    Ok(Some(vec![emit.integer_like(emit.result(0), 0)?]))
}

/// An assertion about values that only a run can tell is left to the host.
fn assertion(emit: &mut Replacer<'_>) -> Replacement {
    let op: CustomCall = emit.view();
    let scalar = |operand| fold::integers(operand)?.first().copied();
    let Some(values) = op.operands().iter().map(scalar).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    match shape_assertion_failure(op, &values) {
        Some(message) => Err(op.error(message)),
        None => Ok(op.results().is_empty().then(Vec::new)),
    }
}

/// A copy of the body of the one function in `called_computations`, for an op to have as a region.
fn called_region(emit: &mut Replacer<'_>) -> Result<RegionId> {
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
fn approximate_top_k(emit: &mut Replacer<'_>) -> Replacement {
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

fn top_k(emit: &mut Replacer<'_>) -> Replacement {
    expect_counts(emit, 2, 2)?;
    let op = emit.op();
    let [k] = known(op, op.operands().at(1))?[..] else {
        return Err(op.error("needs one number as `k`"));
    };
    emit.builder.values(chlo::TopK::build(emit.operands()[0], k)).map(Some)
}

fn reduce_window(emit: &mut Replacer<'_>) -> Replacement {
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

fn random_bits(emit: &mut Replacer<'_>) -> Replacement {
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
