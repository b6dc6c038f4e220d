//! Questions about ops and statically shaped values that several passes ask.

use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{
    Block, BlockId, Diagnostic, FunctionType, InsertPoint, Module, Op, OpId, Region, RegionId,
    Type, Value, ValueId, ValueMap,
};
use hlo_ops::traits;
use rustc_hash::FxHashSet;

use crate::analysis::Fusion;

/// The sizes of a tensor or buffer that `prepare` has accepted.
pub(crate) fn shape(value: Value<'_>) -> &[usize] {
    value.ty().static_shape().unwrap_or_default()
}

/// The number of elements.
pub(crate) fn size(value: Value<'_>) -> usize {
    shape(value).iter().fold(1, |count, &size| count.saturating_mul(size))
}

/// The bytes that the elements take.
pub(crate) fn bytes(value: Value<'_>) -> usize {
    size(value).saturating_mul(value.ty().element().map_or(0, |element| element.byte_size()))
}

/// Dimension numbers or sizes that the verifier knows not to be negative.
pub(crate) fn unsigned(numbers: &[i64]) -> Vec<usize> {
    numbers.iter().map(|&number| number as usize).collect()
}

/// The values that the regions of `op` use but do not define, each once.
pub(crate) fn captures(op: Op<'_>) -> Vec<Value<'_>> {
    if op.regions().len() == 0 {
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

/// Whether `op` ends its block. An op that no spec describes is taken to do so if it comes last.
pub(crate) fn is_terminator(op: Op<'_>) -> bool {
    op.def().map_or_else(|| op.next().is_none(), |def| def.has_trait(traits::TERMINATOR))
}

/// The ops of `region` without its terminator.
pub(crate) fn computations(region: Region<'_>) -> impl Iterator<Item = Op<'_>> + Clone {
    region.ops().filter(|&op| !is_terminator(op))
}

/// The body of a group, as code generation takes it.
pub(crate) fn fusion_of(body: Region<'_>) -> Fusion<'_> {
    Fusion { inputs: body.arguments().iter().collect(), outputs: body.yielded().iter().collect() }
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

/// Makes the ops nested in `op` use what `replacement` gives in place of their operands.
pub(crate) fn replace_uses_within(
    module: &mut Module,
    op: OpId,
    replacement: impl Fn(ValueId) -> ValueId,
) {
    let nested: Vec<OpId> = module.op(op).walk().skip(1).map(Op::id).collect();
    for user in nested {
        for position in 0..module.op(user).operands().len() {
            let old = module.op(user).operands().ids()[position];
            if replacement(old) != old {
                module.set_operand(user, position, replacement(old));
            }
        }
    }
}

/// Makes the type of `function` that of its body.
pub(crate) fn update_signature(module: &mut Module, function: OpId) -> Result<(), Diagnostic> {
    let op = module.op(function);
    let body = op.regions().next().expect("a function has a region");
    let inputs: Vec<Type> = body.arguments().types().cloned().collect();
    let results: Vec<Type> = body.yielded().types().cloned().collect();
    let mut attributes = op.attributes().clone();
    let ty = Type::from(FunctionType::new(inputs, results));
    if attributes.insert("function_type", ty.clone()) != Some(ty.into()) {
        attributes.remove("arg_attrs");
        attributes.remove("res_attrs");
    }
    module.set_attributes(function, attributes)
}

/// A copy of `region` in another module. `map` must have the values that it captures.
pub(crate) fn copy_region(
    region: Region<'_>,
    target: &mut Module,
    map: &mut ValueMap,
) -> Result<RegionId, Diagnostic> {
    let copy = target.create_region();
    for old in region.blocks() {
        let new = target.create_block(copy);
        for value in old.arguments().iter() {
            map.insert(
                value.id(),
                target.add_argument(new, value.ty().clone(), value.location().clone()),
            );
        }
        old.ops().try_for_each(|op| copy_op(op, target, new, map))?;
    }
    Ok(copy)
}

/// Appends a copy of `op` to a block of another module. `map` must have the values that it captures.
pub(crate) fn copy_op(
    op: Op<'_>,
    target: &mut Module,
    block: BlockId,
    map: &mut ValueMap,
) -> Result<(), Diagnostic> {
    let regions = op
        .regions()
        .map(|region| copy_region(region, target, map))
        .collect::<Result<Vec<_>, _>>()?;
    let state = op
        .to_state()
        .operands(op.operands().ids().iter().map(|&value| map.get(value)))
        .regions(regions);
    let copy = target.create_op(state.result_types(op.results().types().cloned()))?;
    target.move_op(copy, InsertPoint::End(block));
    map.insert_all(op.results().ids(), target.op(copy).results().ids());
    Ok(())
}

/// The types in `ty` that hold data, in order.
pub(crate) fn leaf_types(ty: &Type) -> Vec<&Type> {
    match ty {
        Type::Tuple(members) => members.iter().flat_map(leaf_types).collect(),
        Type::Token => Vec::new(),
        _ => vec![ty],
    }
}
