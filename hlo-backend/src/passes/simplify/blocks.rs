//! Runs the ops from one product to the next a few batches or rows at a time, as attention needs.
//!
//! The tensors between the two products then stay in cache, and are never whole in memory.

use std::ops::Range;

use hlo_ops::dialects::stablehlo::{self, AnyOp, ComparisonDirection, DotGeneral};
use hlo_ops::ir::{
    Builder, DenseElements, Diagnostic, ElementType, Module, Op, OpId, OpState, TensorType, Type,
    ValueId, ValueMap,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::index_map::IndexMap;
use crate::analysis::shape::{bytes_of, shape_of};
use crate::analysis::structure::find_ops;

/// What a block's largest tensor may take, so that it stays in a typical second-level cache.
///
/// This does not come from the `Target`. It sets the shapes of the products and reductions in the
/// loop, and shapes decide in which order a sum is taken. Results would depend on the caches.
const BLOCK_BYTES: usize = 1 << 20;
/// A tensor of no more than two blocks gains less from the cache than the loop costs.
const MAX_UNCUT_BYTES: usize = 2 * BLOCK_BYTES;
/// The tensors between the products must be this much larger than what each block reads again.
const MIN_GAIN: usize = 4;
/// The last block may compute again one part in this many.
const MAX_OVERLAP: usize = 64;
/// Fewer rows would not repay packing a product's other operand again.
const MIN_ROWS: usize = 48;
/// How far back the first product is looked for.
const MAX_DISTANCE: usize = 128;

/// Ops that treat each index along one axis on its own.
struct Chain {
    /// Last first.
    ops: Vec<OpId>,
    /// The axis of each value that is cut into blocks.
    axes: FxHashMap<ValueId, usize>,
    length: usize,
    /// The size of the largest tensor between the products.
    bytes: usize,
    /// The size of the products' operands that every block reads whole.
    repeated_bytes: usize,
}

pub(super) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    // A single batch may still be too large.
    cut(module, |dot| 0..batch_rank(dot))?;
    cut(module, |dot| batch_rank(dot)..left_rank(dot))
}

fn batch_rank(dot: DotGeneral<'_>) -> usize {
    dot.dot_dimension_numbers().lhs_batching_dimensions().len()
}

/// The number of dimensions of the left operand that are not summed: the batches and the rows.
fn left_rank(dot: DotGeneral<'_>) -> usize {
    shape_of(dot.lhs()).len() - dot.dot_dimension_numbers().lhs_contracting_dimensions().len()
}

/// Makes a loop for each chain, along the best of those `axes` of its last product.
fn cut(module: &mut Module, axes: fn(DotGeneral<'_>) -> Range<usize>) -> Result<(), Diagnostic> {
    for id in find_ops(module, |op| op.is::<DotGeneral>()) {
        let Some(last) = module.op(id).cast::<DotGeneral>() else { continue };
        if last.is_erased()
            || last.operands().iter().all(|value| bytes_of(value) <= MAX_UNCUT_BYTES)
        {
            continue;
        }
        let chains = axes(last).filter_map(|axis| Chain::ending_in(*last, axis));
        if let Some(chain) =
            chains.min_by_key(|chain| chain.bytes.div_ceil(chain.length).max(BLOCK_BYTES))
        {
            chain.make_loop(module)?;
        }
    }
    Ok(())
}

/// For each operand of `op`, its axis that runs along `axis` of the result, if any does. `None` if
/// `op` cannot be cut along that axis.
fn operand_axes(op: Op<'_>, axis: usize) -> Option<Vec<Option<usize>>> {
    op.single_result()?;
    match op.cast()? {
        AnyOp::Iota(op) => return (op.iota_dimension() != axis as i64).then(Vec::new),
        AnyOp::Constant(op) => return op.value().is_splat().then(Vec::new),
        _ => {}
    }
    let operand_axis = |operand| {
        let map = IndexMap::of(op, operand).filter(IndexMap::takes_whole_dims)?;
        let own = map.operand_dim(axis);
        // Blocks cannot lie along a dimension that a reshape has made of others.
        if own.is_none() && map.coordinates().is_none() {
            return None;
        }
        Some(own.filter(|&own| map.operand_shape[own] == map.result_shape[axis]))
    };
    let axes: Vec<_> = (0..op.operands().len()).map(operand_axis).collect::<Option<_>>()?;
    // A product is cut along its batches or its rows, and never along its columns.
    let is_column = op.is::<DotGeneral>() && axes[0].is_none();
    (!axes.is_empty() && !is_column).then_some(axes)
}

impl Chain {
    fn ending_in(last: Op<'_>, axis: usize) -> Option<Self> {
        let result = last.results().at(0);
        let length = Some(shape_of(result)[axis])
            .filter(|&length| length > 1 && length <= i32::MAX as usize / 2)?;
        let axes = FxHashMap::from_iter([(result.id(), axis)]);
        let mut chain = Self { ops: Vec::new(), axes, length, bytes: 0, repeated_bytes: 0 };
        // The values that join if their op can; the first product's operands are only sliced.
        let (mut wanted, mut members) = (FxHashSet::from_iter([result.id()]), FxHashSet::default());
        let mut has_first = false;
        for op in std::iter::successors(Some(last), |op| op.previous()).take(MAX_DISTANCE) {
            let Some(value) = op.single_result().filter(|value| wanted.contains(&value.id()))
            else {
                continue;
            };
            let is_fill = op.operands().is_empty() || op.is::<stablehlo::BroadcastInDim>();
            let is_private =
                op == last || value.uses().all(|used| members.contains(&used.user.id()));
            let is_large = op == last || bytes_of(value) > MAX_UNCUT_BYTES;
            let is_product = op.is::<DotGeneral>();
            let joins = (is_private || is_fill) && (is_large || !is_product) && op.is_pure();
            let Some(axes) = operand_axes(op, chain.axes[&value.id()]).filter(|_| joins) else {
                continue;
            };
            for (operand, axis) in op.operands().iter().zip(axes) {
                let Some(axis) = axis else {
                    chain.repeated_bytes += if is_product { bytes_of(operand) } else { 0 };
                    continue;
                };
                if *chain.axes.entry(operand.id()).or_insert(axis) != axis {
                    return None;
                }
                if !is_product || (op == last && bytes_of(operand) > MAX_UNCUT_BYTES) {
                    wanted.insert(operand.id());
                }
            }
            has_first |= is_product && op != last;
            chain.bytes = chain.bytes.max(bytes_of(value));
            chain.ops.push(op.id());
            members.insert(op.id());
        }
        let pays = chain.repeated_bytes == 0
            || chain.repeated_bytes <= MAX_UNCUT_BYTES
                && chain.step() >= MIN_ROWS
                && chain.bytes >= MIN_GAIN * chain.repeated_bytes;
        (has_first && pays).then_some(chain)
    }

    /// The length of a block. Slices are clamped, so the last block may overlap the one before.
    fn step(&self) -> usize {
        let most = (BLOCK_BYTES / self.bytes.div_ceil(self.length).max(1)).clamp(1, self.length);
        let wastes_little = |&step: &usize| {
            self.length.next_multiple_of(step) - self.length <= self.length / MAX_OVERLAP
        };
        (1..=most).rfind(wastes_little).unwrap_or(1)
    }

    fn make_loop(&self, module: &mut Module) -> Result<(), Diagnostic> {
        let step = self.step();
        let result = module.op(self.ops[0]).results().ids()[0];
        let whole =
            module.value(result).ty().as_tensor().expect("a product gives a tensor").clone();
        let index = TensorType::new(&[], ElementType::I32);
        let types = [Type::from(index.clone()), whole.clone().into()];

        let mut builder = Builder::before(module, self.ops[0]);
        let mut splat = |ty: &TensorType, value: usize| {
            builder.value(stablehlo::Constant::build(DenseElements::from_integers(
                ty.clone(),
                [value as i128],
            )?))
        };
        let (zero, stride, end) =
            (splat(&index, 0)?, splat(&index, step)?, splat(&index, self.length)?);
        let blank = splat(&whole, 0)?;
        let condition = builder.region(types.clone(), |builder, carried| {
            let verdict = builder.value(stablehlo::Compare::build(
                carried[0],
                end,
                ComparisonDirection::Lt,
            ))?;
            builder.insert(stablehlo::Return::build(&[verdict])).map(drop)
        })?;
        let body = builder.region(types.clone(), |builder, carried| {
            let trip = Trip { chain: self, step, start: carried[0], zero };
            let (part, starts) = (trip.compute(builder)?, trip.starts(builder, result));
            let updated =
                builder.value(stablehlo::DynamicUpdateSlice::build(carried[1], part, &starts))?;
            let next = builder.value(stablehlo::Add::build(carried[0], stride))?;
            builder.insert(stablehlo::Return::build(&[next, updated])).map(drop)
        })?;
        let state = OpState::new(stablehlo::While::def())
            .operands([zero, blank])
            .regions([condition, body]);
        let results = builder.values(state.result_types(types))?;
        module.replace_op(self.ops[0], &results[1..]);
        for &op in &self.ops[1..] {
            if !module.op(op).is_used() {
                module.erase_op(op);
            }
        }
        Ok(())
    }
}

/// The part of a chain that one trip computes.
struct Trip<'a> {
    chain: &'a Chain,
    step: usize,
    start: ValueId,
    zero: ValueId,
}

impl Trip<'_> {
    fn ty(&self, builder: &Builder<'_>, value: ValueId) -> TensorType {
        let mut sizes = shape_of(builder.module().value(value)).to_vec();
        sizes[self.chain.axes[&value]] = self.step;
        TensorType::new(
            &sizes,
            builder.ty(value).element().expect("only tensors have axes").clone(),
        )
    }

    fn starts(&self, builder: &Builder<'_>, value: ValueId) -> Vec<ValueId> {
        let mut starts = vec![self.zero; shape_of(builder.module().value(value)).len()];
        starts[self.chain.axes[&value]] = self.start;
        starts
    }

    /// Copies the ops with smaller types, and gives the result of the last.
    fn compute(&self, builder: &mut Builder<'_>) -> Result<ValueId, Diagnostic> {
        let (mut parts, mut part) = (FxHashMap::default(), self.start);
        for &id in self.chain.ops.iter().rev() {
            let op = builder.module().op(id);
            let (result, mut operands) = (op.results().ids()[0], op.operands().ids().to_vec());
            let axes = operand_axes(op, self.chain.axes[&result]).unwrap_or_default();
            let (mut state, ty) = (op.to_state(), self.ty(builder, result));
            if let Some(splat) =
                op.results().at(0).as_constant().and_then(|value| value.with_type(ty.clone()))
            {
                state = state.attribute("value", splat);
            }
            for region in op.regions().map(|region| region.id()).collect::<Vec<_>>() {
                state = state
                    .regions([builder.module_mut().clone_region(region, &mut ValueMap::new())]);
            }
            for (operand, _) in operands.iter_mut().zip(axes).filter(|(_, axis)| axis.is_some()) {
                if !parts.contains_key(operand) {
                    parts.insert(*operand, self.slice(builder, *operand)?);
                }
                *operand = parts[operand];
            }
            part = builder.value(state.operands(operands).result_types([ty.into()]))?;
            parts.insert(result, part);
        }
        Ok(part)
    }

    fn slice(&self, builder: &mut Builder<'_>, value: ValueId) -> Result<ValueId, Diagnostic> {
        let (ty, starts) = (self.ty(builder, value), self.starts(builder, value));
        let sizes: Vec<i64> =
            ty.static_shape().unwrap_or_default().iter().map(|&size| size as i64).collect();
        builder.value(stablehlo::DynamicSlice::build(value, &starts, &sizes))
    }
}
