//! Turns a choice between a tensor and an update of it into an update that may change nothing.
//!
//! That is what a loop or a branch becomes under `vmap`: every member of the batch takes the step,
//! and those that should not have are put back. As written, it goes through the whole tensor twice.

use hlo_ops::dialects::stablehlo::{
    AnyOp, BroadcastInDim, DynamicSlice, DynamicUpdateSlice, Scatter, Select,
};
use hlo_ops::ir::{Diagnostic, ElementType, InsertPoint, Module, Op, OpId, Value, ValueId};

use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::structure::find_ops;
use crate::analysis::tiny::is_tiny;
use crate::edit::{Replacer, dims};

/// Longer chains of updates are left alone, so that the search takes constant time.
const MAX_UPDATES: usize = 16;
/// The tensor must have this many times the elements of each update.
const MIN_RATIO: usize = 4;

/// A `select` that can be moved into updates.
struct Choice {
    /// The predicate before it is broadcast, and the dimension of the tensor that each of its own
    /// stands for. Those of size 1 are left out.
    predicate: ValueId,
    varying: Vec<usize>,
    /// Whether the updates count where the predicate holds.
    is_applied_if_true: bool,
    /// In order. The next one, or the `select`, is the only user of each.
    updates: Vec<OpId>,
}

pub(super) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    for select in find_ops(module, |op| op.is::<Select>() && !is_tiny(op.results().at(0))) {
        let Some(choice) = Choice::of(module.op(select)) else { continue };
        let mut updated = None;
        for &update in &choice.updates {
            // The predicate may be computed after the update.
            module.move_op(update, InsertPoint::Before(select));
            choice.mask(module, update)?;
            updated = Some(module.op(update).results().ids()[0]);
        }
        module.replace_op(select, updated.as_slice());
    }
    Ok(())
}

impl Choice {
    fn of(select: Op<'_>) -> Option<Self> {
        let mut predicate = select.operands().at(0);
        let mut positions = Vec::from_iter(0..shape_of(predicate).len());
        while let Some(broadcast) = predicate.defined_by::<BroadcastInDim>() {
            let dimensions = broadcast.broadcast_dimensions().iter();
            positions = dimensions.map(|&dim| positions[dim as usize]).collect();
            predicate = broadcast.operand();
        }
        let varying = positions.into_iter().zip(shape_of(predicate)).filter(|it| *it.1 != 1);
        let varying: Vec<usize> = varying.map(|(position, _)| position).collect();
        let (is_applied_if_true, updates) =
            [(true, 1, 2), (false, 2, 1)].into_iter().find_map(|(side, new, old)| {
                let [new, old] = [new, old].map(|k| select.operands().at(k));
                Some((side, updates_between(old, new, select, &varying)?))
            })?;
        Some(Self { predicate: predicate.id(), varying, is_applied_if_true, updates })
    }

    /// Has `update` change nothing where it is not chosen.
    fn mask(&self, module: &mut Module, update: OpId) -> Result<(), Diagnostic> {
        let op = module.op(update);
        let (operands, is_scatter) = (op.operands().ids().to_vec(), op.is::<Scatter>());
        let positions = mask_positions(op, &self.varying).expect("the update was found by this");
        let mut emit = Replacer::new(module, update);
        // The second operand is the window of the one op, and the indices of the other.
        let shape = emit.shape(operands[1])?;
        let idle = match is_scatter {
            // A window that starts before the tensor is dropped.
            true => emit.integer_like(operands[1], -1)?,
            false => {
                let sizes = dims(shape.iter().copied());
                emit.value(DynamicSlice::build(operands[0], &operands[2..], &sizes))?
            }
        };
        let sizes = Vec::from_iter(positions.iter().map(|&dim| shape[dim]));
        let mask = emit.reshape(self.predicate, &sizes)?;
        let mask = emit.broadcast(mask, &shape, &positions)?;
        let [then, otherwise] =
            if self.is_applied_if_true { [operands[1], idle] } else { [idle, operands[1]] };
        let masked = emit.value(Select::build(mask, then, otherwise))?;
        module.set_operand(update, 1, masked);
        for promise in ["indices_are_sorted", "unique_indices"].into_iter().filter(|_| is_scatter) {
            module.set_attribute(update, promise, false)?;
        }
        Ok(())
    }
}

/// The small updates that make `new` from `old`, if nothing but `select` sees any of them.
fn updates_between<'m>(
    old: Value<'m>,
    mut new: Value<'m>,
    select: Op<'m>,
    varying: &[usize],
) -> Option<Vec<OpId>> {
    let mut updates = Vec::new();
    while updates.len() < MAX_UPDATES {
        let op = new.defining_op().filter(|_| new.uses().len() == 1)?;
        let window = match op.cast()? {
            AnyOp::DynamicUpdateSlice(_) => op.operands().at(1),
            AnyOp::Scatter(it) => it.updates().single().filter(|_| op.is_pure())?,
            _ => return None,
        };
        let is_local = op.block()?.id() == select.block()?.id();
        let is_small = len_of(window).saturating_mul(MIN_RATIO) <= len_of(new);
        (is_local && is_small && op.operands().at(0).ty() == new.ty()).then_some(())?;
        mask_positions(op, varying)?;
        updates.insert(0, op.id());
        new = op.operands().at(0);
        if new == old {
            return Some(updates);
        }
    }
    None
}

/// The dimensions of the second operand of `update` that run along the tensor's `varying` ones.
fn mask_positions(update: Op<'_>, varying: &[usize]) -> Option<Vec<usize>> {
    let [tensor, second] = [0, 1].map(|k| update.operands().at(k));
    if update.is::<DynamicUpdateSlice>() {
        let is_spanned = varying.iter().all(|&dim| shape_of(second)[dim] == shape_of(tensor)[dim]);
        return is_spanned.then(|| varying.to_vec());
    }
    let numbers = update.cast::<Scatter>()?.scatter_dimension_numbers();
    let is_signed = matches!(*second.ty().element()?, ElementType::I32 | ElementType::I64);
    (is_signed && !numbers.scatter_dims_to_operand_dims().is_empty()).then_some(())?;
    let position = |&dim: &usize| {
        let number = numbers.input_batching_dims().iter().position(|&it| it as usize == dim)?;
        Some(numbers.scatter_indices_batching_dims()[number] as usize)
    };
    varying.iter().map(position).collect()
}
