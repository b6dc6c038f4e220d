//! Turns groups of ops into `fusion.group` ops.

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo::Multiply;
use hlo_ops::ir::{Diagnostic, InsertPoint, Module, OpId, OpState, ValueId, ValueMap};
use rustc_hash::FxHashSet;

use crate::analysis::ROUNDED;
use crate::analysis::structure::reads;

/// The ops of one kernel.
pub(crate) struct Group {
    pub kind: Kind,
    /// In the order of the block, once planning is over.
    pub members: Vec<OpId>,
    pub outputs: Vec<ValueId>,
}

/// The kernels that the ops of a block are to become.
pub(crate) struct Grouping {
    pub groups: Vec<Group>,
    /// The ops that the groups replace, last first.
    pub replaced: Vec<OpId>,
}

pub(crate) fn outline_all(module: &mut Module, grouping: Grouping) -> Result<(), Diagnostic> {
    mark_copied_products(module, &grouping.groups)?;
    outline_each(module, &grouping.groups)?;
    grouping.replaced.into_iter().for_each(|op| module.erase_op(op));
    Ok(())
}

/// Outlines the groups that `is_wanted` accepts. The ops of the others stay in the block, and move
/// to where their groups would have run. The groups must come last first.
pub(crate) fn outline_some(
    module: &mut Module,
    grouping: Grouping,
    is_wanted: impl Fn(&Module, &Group) -> bool,
) -> Result<(), Diagnostic> {
    mark_copied_products(module, &grouping.groups)?;
    let mut unplaced: FxHashSet<OpId> = grouping.replaced.iter().copied().collect();
    for group in &grouping.groups {
        unplaced.remove(&group.last());
    }
    let (wanted, others): (Vec<_>, Vec<_>) =
        grouping.groups.into_iter().partition(|group| is_wanted(module, group));
    // An op may read an output of a group that runs later than the op stands.
    for group in others.iter().rev().filter(|_| !wanted.is_empty()) {
        for &member in group.members.iter().filter(|member| unplaced.remove(member)) {
            module.move_op(member, InsertPoint::Before(group.last()));
        }
    }
    outline_each(module, &wanted)?;
    for op in grouping.replaced {
        if !module.op(op).is_used() {
            module.erase_op(op);
        }
    }
    Ok(())
}

impl Group {
    /// The op in whose place the group runs.
    fn last(&self) -> OpId {
        *self.members.last().expect("a group is started by a member")
    }
}

fn mark_copied_products(module: &mut Module, groups: &[Group]) -> Result<(), Diagnostic> {
    let mut placed = FxHashSet::default();
    for &member in groups.iter().flat_map(|group| &group.members) {
        if module.op(member).is::<Multiply>() && !placed.insert(member) {
            module.set_attribute(member, ROUNDED, true)?;
        }
    }
    Ok(())
}

/// Inserts each group, and has what used its outputs use the group's results.
fn outline_each(module: &mut Module, groups: &[Group]) -> Result<(), Diagnostic> {
    // Groups are copied from the original ops, so those keep their uses until all exist.
    let ops: Vec<OpId> =
        groups.iter().map(|group| outline(module, group)).collect::<Result<_, _>>()?;
    for (group, op) in groups.iter().zip(ops) {
        for (&old, new) in group.outputs.iter().zip(module.op(op).results().ids().to_vec()) {
            module.replace_all_uses(old, new);
        }
    }
    Ok(())
}

/// Replaces `members`, which are in the order of their block, with a group that gives `outputs`.
pub(crate) fn isolate(
    module: &mut Module,
    kind: Kind,
    members: Vec<OpId>,
    outputs: Vec<ValueId>,
) -> Result<(), Diagnostic> {
    let replaced = members.iter().rev().copied().collect();
    outline_all(module, Grouping { groups: vec![Group { kind, members, outputs }], replaced })
}

/// Inserts a copy of `group` after its last member.
fn outline(module: &mut Module, group: &Group) -> Result<OpId, Diagnostic> {
    let (mut known, mut inputs) = (FxHashSet::default(), Vec::new());
    for &member in &group.members {
        let member = module.op(member);
        inputs.extend(reads(member).map(ValueId::from).filter(|&value| known.insert(value)));
        known.extend(member.results().ids());
    }
    let last = group.last();
    let location = module.op(last).location().clone();

    let region = module.create_region();
    let block = module.create_block(region);
    let mut copies = ValueMap::new();
    for &input in &inputs {
        let ty = module.value(input).ty().clone();
        copies.insert(input, module.add_argument(block, ty, location.clone()));
    }
    for &member in &group.members {
        module.clone_op(member, InsertPoint::End(block), &mut copies);
    }
    let yielded = group.outputs.iter().map(|&output| copies.get(output));
    let terminator = OpState::new(fusion::Yield::def()).operands(yielded).result_types([]);
    let terminator = module.create_op(terminator.at(location.clone()))?;
    module.move_op(terminator, InsertPoint::End(block));

    let state = OpState::new(fusion::Group::def())
        .operands(inputs)
        .attribute("kind", group.kind)
        .regions([region])
        .result_types(group.outputs.iter().map(|&output| module.value(output).ty().clone()));
    let op = module.create_op(state.at(location))?;
    module.move_op(op, InsertPoint::After(last));
    Ok(op)
}
