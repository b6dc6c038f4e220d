//! Fusion: puts every op that computes something into a `fusion.group`, which becomes one kernel.
//!
//! What stays outside is what needs no kernel: constants, reshapes, barriers, and the loops and
//! branches that the runtime steps through. A loop that is compiled whole is a group, and the groups
//! inside it are the kernels that it [`calls`].

mod access;
mod calls;
mod cost;
mod fills;
mod grouping;
mod multiply_add;
mod updates;

use hlo_ops::dialects::fusion::{Group, Kind};
use hlo_ops::ir::{BlockId, Diagnostic, Module};
use hlo_ops::rewrite;
use rustc_hash::FxHashSet;

use self::fills::sink_fills;
use crate::analysis::contraction::Root;
use crate::analysis::is_small;
use crate::analysis::structure::{entry_blocks, find_ops, is_control_flow, op_ids};
use crate::edit::{outline_all, sweep};

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    if sweep(module, multiply_add::rule)? {
        rewrite::eliminate_dead_code(module)?;
    }
    let mut blocks: Vec<BlockId> = module.body().ops().flat_map(entry_blocks).collect();
    while let Some(block) = blocks.pop() {
        let mut stepped = FxHashSet::default();
        for op in op_ids(module, block) {
            if !is_control_flow(module.op(op)) || is_small(module.op(op)) {
                continue;
            }
            if calls::is_compiled_whole(module.op(op)) {
                calls::outline(module, op)?;
            } else {
                sink_fills(module, op);
                stepped.insert(op);
            }
        }
        let grouping = grouping::group(module, block, &stepped);
        outline_all(module, grouping)?;
        let stepped = module.block(block).ops().filter(|&op| is_control_flow(op));
        blocks.extend(stepped.flat_map(entry_blocks));
    }
    choose_kernels(module)
}

/// Leaves the kind `contraction` on just those groups that the hand-written kernels take. Lowering
/// obeys the kind.
fn choose_kernels(module: &mut Module) -> Result<(), Diagnostic> {
    let is_declined =
        |group: Group<'_>| group.kind() == Kind::Contraction && Root::of(group.body()).is_none();
    for group in find_ops(module, |op| op.cast().is_some_and(is_declined)) {
        module.set_attribute(group, "kind", Kind::Loops)?;
    }
    Ok(())
}
