//! Changes and copies whole regions.

use hlo_ops::ir::{
    BlockId, Diagnostic, FunctionType, InsertPoint, Module, Op, OpId, Region, RegionId, Type,
    ValueId, ValueMap,
};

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
