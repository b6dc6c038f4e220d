//! Moves the ops that read a tensor before the op that updates it.
//!
//! A program may well read the old tensor after it has made the new one, as a stack does that
//! returns what it has popped. Then both would have to exist, and each update would be a copy.

use hlo_ops::dialects::stablehlo::Reshape;
use hlo_ops::ir::{BlockId, InsertPoint, Module, Op, OpId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::structure::{before_reshapes, is_terminator, op_ids, reads};
use crate::analysis::update::overwritten_by;

/// The most ops that are looked at for one update, which keeps the pass linear.
const MAX_VISITS: usize = 512;

pub(super) fn hoist(module: &mut Module, block: BlockId) {
    let ops = op_ids(module, block);
    if !ops.iter().any(|&op| overwritten_by(module.op(op)).next().is_some()) {
        return;
    }
    // Of the ops that come after the current one.
    let mut later: FxHashMap<OpId, usize> = ops.iter().copied().zip(0..).collect();
    for update in ops {
        if later.remove(&update).is_none() {
            continue;
        }
        let op = module.op(update);
        let movable = overwritten_by(op).filter_map(|old| late_readers(old, op, &later));
        let mut moved: Vec<OpId> = movable.flatten().collect();
        moved.sort_unstable_by_key(|op| later[op]);
        moved.dedup();
        for op in moved {
            later.remove(&op);
            module.move_op(op, InsertPoint::Before(update));
        }
    }
}

/// The `later` ops that read `old`, with those that they need, if all of them can run before `update`.
fn late_readers(
    old: Value<'_>,
    update: Op<'_>,
    later: &FxHashMap<OpId, usize>,
) -> Option<FxHashSet<OpId>> {
    let is_later = |op: &Op<'_>| later.contains_key(&op.id());
    let (mut names, mut pending) = (vec![before_reshapes(old)], Vec::new());
    let mut visits = 0..MAX_VISITS;
    while let Some(name) = names.pop() {
        for user in name.uses().map(|it| it.user) {
            visits.next()?;
            match user.cast::<Reshape>() {
                Some(reshape) => names.push(reshape.result()),
                None => {
                    pending.extend(std::iter::once(user).chain(user.ancestors()).find(is_later))
                }
            }
        }
    }
    // Of two updates of one tensor, one copies it whichever comes first.
    let is_rival =
        |&op: &Op<'_>| overwritten_by(op).any(|it| before_reshapes(it) == before_reshapes(old));
    if pending.iter().any(is_rival) {
        return None;
    }
    let mut moved = FxHashSet::default();
    while let Some(op) = pending.pop() {
        if moved.insert(op.id()) {
            visits.next()?;
            let producers = Vec::from_iter(reads(op).filter_map(Value::defining_op));
            if is_terminator(op)
                || !op.is_pure()
                || producers.iter().any(|it| it.id() == update.id())
            {
                return None;
            }
            pending.extend(producers.into_iter().filter(is_later));
        }
    }
    Some(moved)
}
