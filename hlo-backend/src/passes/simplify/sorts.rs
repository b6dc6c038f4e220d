//! A sort of which only the first few elements are used becomes a `top_k`.

use hlo_kernels::{KeyKind, SortKey};
use hlo_ops::dialects::chlo::TopK;
use hlo_ops::dialects::stablehlo::ComparisonDirection::{Eq, Ne};
use hlo_ops::dialects::stablehlo::{
    Compare, ComparisonType, Constant, Gather, GatherDimensionNumbers, Negate, Not, Select, Slice,
    Sort,
};
use hlo_ops::ir::{DenseElements, Diagnostic, Module, OpId, OpState, TensorType, ValueId};

use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::sort_keys::sort_keys;
use crate::analysis::structure::find_ops;
use crate::edit::{Replacer, dims};

/// Sorting is as fast unless rows are this long, and so many times as long as what is used of them.
const MIN_LENGTH: usize = 512;
const MIN_PART: usize = 32;

pub(super) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    for id in find_ops(module, |op| op.is::<Sort>()) {
        let Some((key, used)) = module.op(id).cast().and_then(used_start) else { continue };
        let starts = sorted_starts(&mut Replacer::new(module, id), key, used)?;
        let results = module.op(id).results().iter().zip(starts);
        let slices =
            results.flat_map(|(result, start)| result.uses().map(move |it| (it.user.id(), start)));
        for (slice, start) in Vec::<(OpId, _)>::from_iter(slices) {
            module.set_operand(slice, 0, start);
        }
        module.erase_op(id);
    }
    Ok(())
}

/// The only key of a sort along the last dimension, and how much of each row is used, if that is little.
fn used_start(op: Sort<'_>) -> Option<(SortKey, usize)> {
    let first = op.inputs().at(0);
    let (&length, last) = (shape_of(first).last()?, shape_of(first).len() as i64 - 1);
    let ends = op
        .results()
        .iter()
        .flat_map(|result| result.uses())
        .map(|it| Some(*it.user.cast::<Slice>()?.limit_indices().last()? as usize));
    let used = ends.collect::<Option<Vec<_>>>()?.into_iter().max()?;
    let pays = (MIN_LENGTH..=i32::MAX as usize).contains(&length)
        && (1..=length / MIN_PART).contains(&used);
    let [key] = sort_keys(op.comparator())?[..] else { return None };
    (pays && [last, -1].contains(&op.dimension()) && key.half.is_none() && len_of(first) > 0)
        .then_some((key, used))
}

/// The first `count` of each sorted row of each operand.
fn sorted_starts(
    emit: &mut Replacer<'_>,
    key: SortKey,
    count: usize,
) -> Result<Vec<ValueId>, Diagnostic> {
    let operands = emit.operands();
    let mut ranks = operands[key.operand];
    let shape = emit.shape(ranks)?;
    // `top_k` takes the largest in the total order, in which the zeros differ and so do the NaNs.
    if let KeyKind::Float { .. } = key.kind {
        let ty = TensorType::new(&shape, emit.element(ranks));
        let mut splat =
            |number| emit.value(Constant::build(DenseElements::from_floats(ty.clone(), [number])?));
        let (zero, minus_zero, nan) = (splat(0.0)?, splat(-0.0)?, splat(f64::NAN.copysign(1.0))?);
        // Any other comparison would take subnormals for zeros where they are flushed.
        let is_zero = OpState::from(Compare::build(ranks, minus_zero, Eq));
        let is_zero = emit.value(is_zero.attribute("compare_type", ComparisonType::Totalorder))?;
        let is_nan = emit.compare(ranks, Ne, ranks)?;
        ranks = emit.value(Select::build(is_zero, zero, ranks))?;
        ranks = emit.value(Select::build(is_nan, nan, ranks))?;
    }
    if !key.descending {
        let is_integer = matches!(key.kind, KeyKind::Signed | KeyKind::Unsigned);
        ranks = emit.apply(if is_integer { Not::def() } else { Negate::def() }, [ranks])?;
    }
    let positions = emit.builder.values(TopK::build(ranks, count as i64))?[1];
    let last = shape.len() - 1;
    let take = |operand| {
        let numbers = GatherDimensionNumbers::new()
            .with_operand_batching_dims(&dims(0..last))
            .with_start_indices_batching_dims(&dims(0..last))
            .with_collapsed_slice_dims(&dims([last]))
            .with_start_index_map(&dims([last]))
            .with_index_vector_dim(shape.len() as i64);
        emit.value(Gather::build(operand, positions, numbers, &vec![1; shape.len()]))
    };
    operands.into_iter().map(take).collect()
}
