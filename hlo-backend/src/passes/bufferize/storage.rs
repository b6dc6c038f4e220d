//! Decides which values of a block share a buffer.

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Block, Op, Value, ValueId};
use hlo_ops::traits;
use rustc_hash::FxHashMap;

use crate::analysis::shape::bytes_of;
use crate::analysis::structure::{is_control_flow, reads};
use crate::analysis::{self, Fusion, Role};

/// Where a buffer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Home {
    /// An argument, a constant or a value of an enclosing block, which is never written.
    ReadOnly,
    /// A new buffer.
    Temporary,
    /// The buffer in which the block must leave its result with this number.
    Destination(usize),
}

/// One buffer, which holds one value after another.
#[derive(Clone, Copy, Debug)]
struct Storage {
    home: Home,
    /// The positions of the first op that writes it and the last that reads it; arguments are at 0.
    born: usize,
    dies: usize,
}

/// The buffer of each value that a block defines.
pub(super) struct Storages {
    storages: Vec<Storage>,
    of_value: FxHashMap<ValueId, usize>,
    last_use: FxHashMap<ValueId, usize>,
    /// The position of each result whose destination starts out holding an argument.
    carried_as: FxHashMap<ValueId, usize>,
}

/// Whether the results of `op` are its operands under other names.
pub(super) fn is_alias(op: Op<'_>) -> bool {
    op.is::<stablehlo::Reshape>() || op.has_trait(traits::BARRIER)
}

impl Storages {
    /// Plans `block`. `starts` has the destination that each argument may start out in, as those of
    /// a loop's body do, and donated ones.
    pub(super) fn plan(block: Block<'_>, starts: &[Option<usize>]) -> Self {
        let mut plan = Self {
            storages: Vec::new(),
            of_value: FxHashMap::default(),
            last_use: FxHashMap::default(),
            carried_as: FxHashMap::default(),
        };
        let ops: Vec<Op<'_>> = block.ops().collect();
        let yielded = block.region().yielded();
        let mut occupants = vec![None; yielded.len()];
        for (argument, index) in starts.iter().enumerate().filter_map(|(at, &to)| Some((at, to?))) {
            occupants[index] = Some(argument);
            plan.carried_as.insert(yielded.ids()[index], index);
        }
        for (index, &op) in ops.iter().enumerate().rev() {
            plan.note_uses(op, index + 1);
        }
        for (index, argument) in block.arguments().iter().enumerate() {
            let home =
                starts.get(index).copied().flatten().map_or(Home::ReadOnly, Home::Destination);
            plan.create(argument, home, 0);
        }
        for (index, &op) in ops.iter().enumerate() {
            plan.place_results(op, index + 1);
        }
        for (index, value) in yielded.iter().enumerate() {
            let free_after = occupants[index].map_or(0, |argument| plan.storages[argument].dies);
            let Some(storage) = plan.storage(value) else { continue };
            let storage = &mut plan.storages[storage];
            if storage.home == Home::Temporary && storage.born > free_after {
                storage.home = Home::Destination(index);
            }
        }
        plan
    }

    /// The number of the buffer that holds `value`, unless it is from an enclosing block.
    pub(super) fn storage(&self, value: Value<'_>) -> Option<usize> {
        self.of_value.get(&value.id()).copied()
    }

    pub(super) fn home(&self, value: Value<'_>) -> Home {
        self.storage(value).map_or(Home::ReadOnly, |storage| self.storages[storage].home)
    }

    fn note_uses(&mut self, op: Op<'_>, position: usize) {
        for value in reads(op) {
            self.last_use.entry(value.id()).or_insert(position);
        }
        if is_alias(op) {
            for (source, alias) in op.operands().ids().iter().zip(op.results().ids()) {
                let alias_use = self.last_use.get(alias).copied().unwrap_or(position);
                self.last_use.entry(*source).and_modify(|last| *last = alias_use.max(*last));
                if let Some(&index) = self.carried_as.get(alias) {
                    self.carried_as.insert(*source, index);
                }
            }
        }
    }

    fn create(&mut self, value: Value<'_>, home: Home, position: usize) {
        self.storages.push(Storage { home, born: position, dies: position });
        self.store(value, self.storages.len() - 1);
    }

    fn store(&mut self, value: Value<'_>, storage: usize) {
        self.of_value.insert(value.id(), storage);
        let dies = &mut self.storages[storage].dies;
        *dies = self.last_use.get(&value.id()).copied().unwrap_or(0).max(*dies);
    }

    fn place_results(&mut self, op: Op<'_>, position: usize) {
        if is_alias(op) {
            for (source, alias) in op.operands().iter().zip(op.results().iter()) {
                match self.storage(source) {
                    Some(storage) => self.store(alias, storage),
                    None => self.create(alias, Home::ReadOnly, position),
                }
            }
            return;
        }
        // The buffers that are dead after this op and that it reads under just one name.
        let mut reusable: FxHashMap<usize, bool> = FxHashMap::default();
        for storage in reads(op).filter_map(|value| self.storage(value)) {
            let Storage { home, dies, .. } = self.storages[storage];
            let is_free = home != Home::ReadOnly && dies == position;
            reusable.entry(storage).and_modify(|is_free| *is_free = false).or_insert(is_free);
        }
        let may_reuse = reusable.values().any(|&is_free| is_free);
        let mut updatable = may_reuse.then(|| updatable_operands(op)).into_iter().flatten();
        for result in op.results().iter() {
            let (operands, saves_copy) = updatable.next().unwrap_or_default();
            let reused = operands
                .into_iter()
                .map(|position| op.operands().at(position))
                .filter(|&operand| {
                    bytes_of(operand) == bytes_of(result)
                        && operand.ty().element() == result.ty().element()
                })
                .filter_map(|operand| self.storage(operand))
                .find(|&storage| reusable[&storage] && (saves_copy || self.suits(storage, result)));
            match reused {
                Some(storage) => {
                    reusable.insert(storage, false);
                    self.store(result, storage);
                }
                None if op.is::<stablehlo::Constant>() => {
                    self.create(result, Home::ReadOnly, position)
                }
                None => self.create(result, Home::Temporary, position),
            }
        }
    }

    /// Whether putting `value` there leaves every carried value free to land in its own buffer.
    fn suits(&self, storage: usize, value: Value<'_>) -> bool {
        let wanted =
            self.carried_as.get(&value.id()).map_or(Home::Temporary, |&i| Home::Destination(i));
        self.storages[storage].home == wanted
    }
}

/// For each result, the operands whose buffer could hold it, and whether it starts as their copy.
fn updatable_operands(op: Op<'_>) -> Vec<(Vec<usize>, bool)> {
    if op.is::<stablehlo::While>() {
        return (0..op.results().len()).map(|index| (vec![index], true)).collect();
    }
    let Some(group) = op.cast::<fusion::Group>().filter(|group| group.kind() == Kind::Loops) else {
        return Vec::new();
    };
    let fusion = Fusion::of(group.body());
    let roles = fusion.outputs.iter().map(|output| output.defining_op());
    let updates = roles.map(|op| {
        op.is_some_and(|op| is_control_flow(op) || analysis::role(op) == Some(Role::Root))
    });
    fusion.in_place().into_iter().zip(updates).collect()
}
