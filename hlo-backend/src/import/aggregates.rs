//! Replaces tuples with the tensors in them, and drops tokens: ops run in program order anyway.
//!
//! An op that cannot do without them is put in a group that makes and unpacks them on the spot.

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::ir::{
    BlockId, Builder, Diagnostic, InsertPoint, Module, Op, OpId, OpState, Type, Value, ValueId,
    Values,
};
use hlo_ops::traits;

use crate::analysis::structure::{
    entry_blocks, is_control_flow, is_terminator, leaf_types, op_ids,
};
use crate::edit::{isolate, update_signature};

pub(crate) fn flatten(module: &mut Module) -> Result<(), Diagnostic> {
    for function in op_ids(module, module.body().id()) {
        let [block] = entry_blocks(module.op(function))[..] else { continue };
        if module.op(function).walk().any(touches_aggregates) {
            flatten_block(module, block)?;
            update_signature(module, function)?;
        }
    }
    Ok(())
}

fn is_aggregate(ty: &Type) -> bool {
    matches!(ty, Type::Tuple(_) | Type::Token)
}

fn holds_token(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) => members.iter().any(holds_token),
        _ => *ty == Type::Token,
    }
}

fn touches_aggregates(op: Op<'_>) -> bool {
    let arguments = op.regions().flat_map(|region| region.arguments().types());
    op.operands().types().chain(op.results().types()).chain(arguments).any(is_aggregate)
}

/// Whether `op` only makes or unpacks an aggregate.
fn is_plumbing(op: Op<'_>) -> bool {
    use AnyOp::{AfterAll, CreateToken, GetTupleElement, Tuple};
    matches!(op.cast(), Some(Tuple(_) | GetTupleElement(_) | AfterAll(_) | CreateToken(_)))
}

/// The op that a group of kind `CALL` with these `ops` is for.
pub(crate) fn called_op<'m>(mut ops: impl Iterator<Item = Op<'m>>) -> Op<'m> {
    let is_called = |op: &Op<'m>| !is_plumbing(*op) && !op.is::<stablehlo::Constant>();
    ops.find(is_called).expect("at the latest the terminator is such an op")
}

/// The tensors from which `values` were packed inside a group.
pub(crate) fn packed_tensors(values: Values<'_>) -> Vec<Value<'_>> {
    let leaves = values.iter().flat_map(|value| match value.defined_by::<stablehlo::Tuple>() {
        Some(tuple) => packed_tensors(tuple.operands()),
        None => Vec::from_iter(value.ty().as_tensor().map(|_| value)),
    });
    leaves.collect()
}

fn flatten_block(module: &mut Module, block: BlockId) -> Result<(), Diagnostic> {
    flatten_arguments(module, block)?;
    for id in op_ids(module, block) {
        if is_control_flow(module.op(id)) {
            for nested in entry_blocks(module.op(id)) {
                flatten_block(module, nested)?;
            }
        }
        let op = module.op(id);
        if let Some(get) = op.cast::<stablehlo::GetTupleElement>() {
            if let Some(tuple) = get.operand().defined_by::<stablehlo::Tuple>() {
                let member = tuple.operands().ids()[get.index() as usize];
                module.replace_op(id, &[member]);
            }
        } else if is_plumbing(op) || op.is::<fusion::Group>() || !touches_aggregates(op) {
        } else if is_control_flow(op) || is_terminator(op) || op.has_trait(traits::BARRIER) {
            pass_leaves(module, id)?;
        } else {
            wrap(module, id)?;
        }
    }
    for id in op_ids(module, block).into_iter().rev() {
        if is_plumbing(module.op(id)) && !module.op(id).is_used() {
            module.erase_op(id);
        }
    }
    Ok(())
}

fn flatten_arguments(module: &mut Module, block: BlockId) -> Result<(), Diagnostic> {
    let old = module.block(block).arguments().ids().to_vec();
    for &argument in &old {
        let value = module.value(argument);
        let (ty, location) = (value.ty().clone(), value.location().clone());
        let add = |leaf: &Type| module.add_argument(block, leaf.clone(), location.clone());
        let leaves: Vec<ValueId> = leaf_types(&ty).into_iter().map(add).collect();
        let mut builder = Builder::new(module, InsertPoint::Start(block));
        builder.set_location(location);
        let packed = pack(&mut builder, &ty, &mut leaves.into_iter())?;
        module.replace_all_uses(argument, packed);
    }
    module.retain_arguments(block, |position| position >= old.len());
    Ok(())
}

/// Rebuilds an op that only hands values on, so that it hands on their leaves.
fn pass_leaves(module: &mut Module, id: OpId) -> Result<(), Diagnostic> {
    let op = module.op(id);
    let (state, operands) = (op.to_state(), op.operands().ids().to_vec());
    let types: Vec<Type> = op.results().types().cloned().collect();
    let regions: Vec<_> = op.regions().map(|region| region.id()).collect();
    let regions: Vec<_> = regions.into_iter().map(|region| module.take_region(region)).collect();
    let leaves = unpack(&mut Builder::before(module, id), &operands)?;
    let state = state.operands(leaves).regions(regions);
    let new = module.create_op(state.result_types(types.iter().flat_map(leaf_types).cloned()))?;
    module.move_op(new, InsertPoint::Before(id));
    let leaves = module.op(new).results().ids().to_vec();
    let results = pack_all(&mut Builder::before(module, id), &types, leaves)?;
    module.replace_op(id, &results);
    Ok(())
}

fn wrap(module: &mut Module, id: OpId) -> Result<(), Diagnostic> {
    let op = module.op(id);
    let operands = op.operands().ids().to_vec();
    let operand_types: Vec<Type> = op.operands().types().cloned().collect();
    let types: Vec<Type> = op.results().types().cloned().collect();
    let inputs = unpack(&mut Builder::before(module, id), &operands)?;
    let before_members = module.op(id).previous().map(Op::id);

    let operands = pack_all(&mut Builder::before(module, id), &operand_types, inputs)?;
    let copy = module.clone_op(id, InsertPoint::Before(id), &mut Default::default());
    module.set_operands(copy, &operands)?;
    // The token that has kept the call alive, and in its place, is about to go.
    if module.op(copy).is::<stablehlo::CustomCall>() && types.iter().any(holds_token) {
        module.set_attribute(copy, "has_side_effect", true)?;
    }
    let results = module.op(copy).results().ids().to_vec();
    let outputs = unpack(&mut Builder::before(module, id), &results)?;
    let earlier = std::iter::successors(module.op(id).previous(), |op| op.previous()).map(Op::id);
    let mut members: Vec<OpId> = earlier.take_while(|&op| Some(op) != before_members).collect();
    members.reverse();

    let results = pack_all(&mut Builder::before(module, id), &types, outputs.clone())?;
    module.replace_op(id, &results);
    isolate(module, Kind::Call, members, outputs)
}

/// The tensors in `values`, in order.
fn unpack(builder: &mut Builder<'_>, values: &[ValueId]) -> Result<Vec<ValueId>, Diagnostic> {
    let mut leaves = Vec::new();
    let mut pending: Vec<ValueId> = values.iter().rev().copied().collect();
    while let Some(value) = pending.pop() {
        if let Some(tuple) = builder.module().value(value).defined_by::<stablehlo::Tuple>() {
            pending.extend(tuple.operands().ids().iter().rev());
            continue;
        }
        match builder.ty(value).clone() {
            Type::Token => {}
            Type::Tuple(members) => {
                for (index, ty) in members.iter().enumerate().rev() {
                    let get = stablehlo::GetTupleElement::build(value, index as i32);
                    pending.push(builder.value(get.result_types([ty.clone()]))?);
                }
            }
            _ => leaves.push(value),
        }
    }
    Ok(leaves)
}

fn pack_all(
    builder: &mut Builder<'_>,
    types: &[Type],
    leaves: Vec<ValueId>,
) -> Result<Vec<ValueId>, Diagnostic> {
    let mut leaves = leaves.into_iter();
    types.iter().map(|ty| pack(builder, ty, &mut leaves)).collect()
}

/// A value of type `ty` that holds the next of `leaves`.
fn pack(
    builder: &mut Builder<'_>,
    ty: &Type,
    leaves: &mut std::vec::IntoIter<ValueId>,
) -> Result<ValueId, Diagnostic> {
    let state = match ty {
        Type::Token => OpState::new(stablehlo::AfterAll::def()),
        Type::Tuple(members) => {
            let members: Result<Vec<_>, _> =
                members.iter().map(|member| pack(builder, member, leaves)).collect();
            OpState::new(stablehlo::Tuple::def()).operands(members?)
        }
        _ => return Ok(leaves.next().expect("there is a leaf for each of the type's")),
    };
    builder.value(state.result_types([ty.clone()]))
}
