//! Converts single ops to the LMHLO ops that the specs derive from them.

use hlo_ops::dialects::{lmhlo, stablehlo};
use hlo_ops::ir::{Builder, InsertPoint, Location, Module, OpId, OpState, ValueId, ValueMap};

use super::buffer_type;
use crate::analysis::structure::captures;

/// The buffer form of `op`, with copies of its regions.
pub(super) fn derive(
    module: &mut Module,
    op: OpId,
    inputs: &[ValueId],
    outputs: &[ValueId],
) -> Option<OpState> {
    let original = module.op(op);
    if let Some(gather) = original.cast::<stablehlo::Gather>() {
        return Some(flat_gather(gather, inputs, outputs[0]));
    }
    let state =
        lmhlo::DIALECT.ops().iter().find_map(|def| def.derive_from(original, inputs, outputs))?;
    let regions: Vec<_> = original.regions().map(|region| region.id()).collect();
    let copies =
        regions.into_iter().map(|region| module.clone_region(region, &mut ValueMap::new()));
    Some(state.regions(copies).result_types([]))
}

/// On buffers, each of the dimension numbers is an attribute of its own.
fn flat_gather(op: stablehlo::Gather<'_>, inputs: &[ValueId], output: ValueId) -> OpState {
    let numbers = op.dimension_numbers();
    let mut gather = lmhlo::Gather::build(
        inputs[0],
        inputs[1],
        output,
        op.slice_sizes(),
        numbers.index_vector_dim(),
        numbers.offset_dims(),
        numbers.collapsed_slice_dims(),
        numbers.start_index_map(),
    );
    if !numbers.operand_batching_dims().is_empty() {
        gather = gather
            .operand_batching_dims(numbers.operand_batching_dims())
            .start_indices_batching_dims(numbers.start_indices_batching_dims());
    }
    OpState::from(gather).result_types([]).at(op.location().clone())
}

/// Whether `op` has a buffer form whose rules it meets. Some are stricter than those on tensors.
pub(super) fn exists(module: &mut Module, op: OpId) -> bool {
    if !captures(module.op(op)).is_empty() {
        return false;
    }
    let region = module.create_region();
    let block = module.create_block(region);
    let values =
        [module.op(op).operands(), module.op(op).results()].map(|values| values.ids().to_vec());
    let [inputs, outputs] = values.map(|values| {
        let add = |value| {
            module.add_argument(block, buffer_type(module.value(value)), Location::unknown())
        };
        values.into_iter().map(add).collect::<Vec<_>>()
    });
    derive(module, op, &inputs, &outputs)
        .is_some_and(|state| Builder::new(module, InsertPoint::End(block)).insert(state).is_ok())
}
