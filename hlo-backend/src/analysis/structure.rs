//! How ops are nested and connected: what they read, what ends a block, and where they are.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Block, BlockId, Module, Op, OpId, Region, Type, Value};
use hlo_ops::traits;
use rustc_hash::FxHashSet;

/// The values that the regions of `op` use but do not define, each once.
pub(crate) fn captures(op: Op<'_>) -> Vec<Value<'_>> {
    if op.regions().len() == 0 || op.has_trait(traits::ISOLATED_FROM_ABOVE) {
        return Vec::new();
    }
    let inside: FxHashSet<BlockId> =
        op.walk().flat_map(Op::regions).flat_map(Region::blocks).map(Block::id).collect();
    let mut seen = FxHashSet::default();
    op.walk()
        .skip(1)
        .flat_map(|nested| nested.operands().iter())
        .filter(|value| value.block().is_none_or(|block| !inside.contains(&block.id())))
        .filter(|value| seen.insert(value.id()))
        .collect()
}

/// The operands of `op`, then its captures.
pub(crate) fn reads(op: Op<'_>) -> impl Iterator<Item = Value<'_>> {
    op.operands().iter().chain(captures(op))
}

/// The value whose elements `value` holds in the same order.
pub(crate) fn before_reshapes(mut value: Value<'_>) -> Value<'_> {
    while let Some(reshape) = value.defined_by::<stablehlo::Reshape>() {
        value = reshape.operand();
    }
    value
}

/// Whether `op` runs its regions as programs rather than as functions of elements.
pub(crate) fn is_control_flow(op: Op<'_>) -> bool {
    op.is::<stablehlo::While>() || op.is::<stablehlo::Case>() || op.is::<stablehlo::If>()
}

/// Whether the results of `op` are its first operands, changed at indices that it is given.
pub(crate) fn is_indexed_update(op: Op<'_>) -> bool {
    op.is::<stablehlo::DynamicUpdateSlice>() || op.is::<stablehlo::Scatter>()
}

/// Whether `op` ends its block. An op that no spec describes is taken to do so if it comes last.
pub(crate) fn is_terminator(op: Op<'_>) -> bool {
    op.def().map_or_else(|| op.next().is_none(), |def| def.has_trait(traits::TERMINATOR))
}

/// The ops of `region` without its terminator.
pub(crate) fn computations(region: Region<'_>) -> impl Iterator<Item = Op<'_>> + Clone {
    region.ops().filter(|&op| !is_terminator(op))
}

/// The first block of each region of `op`.
pub(crate) fn entry_blocks(op: Op<'_>) -> Vec<BlockId> {
    op.regions().filter_map(Region::entry).map(Block::id).collect()
}

/// Handles to the ops of `block`, for a pass that changes it on the way.
pub(crate) fn op_ids(module: &Module, block: BlockId) -> Vec<OpId> {
    module.block(block).ops().map(Op::id).collect()
}

/// Handles to the ops in the module that `wanted` accepts, each before those nested in it.
pub(crate) fn find_ops(module: &Module, wanted: impl Fn(Op<'_>) -> bool) -> Vec<OpId> {
    module.walk().filter(|&op| wanted(op)).map(Op::id).collect()
}

/// The types in `ty` that hold data, in order.
pub(crate) fn leaf_types(ty: &Type) -> Vec<&Type> {
    Type::leaves([ty]).into_iter().filter(|&leaf| *leaf != Type::Token).collect()
}
