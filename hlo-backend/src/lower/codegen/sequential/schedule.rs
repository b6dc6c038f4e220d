//! Decides which ops of a block are computed where they stand, and finds each tensor's last reader.

use hlo_ops::dialects::fusion::Group;
use hlo_ops::ir::{Op, Region, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::analysis::gathered::is_gathered_view;
use crate::analysis::index_map::IndexMap;
use crate::analysis::kind::OpClass;
use crate::analysis::role::{role_of, steps_per_element};
use crate::analysis::shape::{SHORT, element_of, len_of, shape_of};
use crate::analysis::structure::{before_reshapes, captures, computations};
use crate::analysis::tiny::is_tiny;
use crate::analysis::update::overwritten_by;
use crate::analysis::{MAX_INNER_LOOPS, Role, inner_loops};

/// The longest chain of ops that is fused into one reader.
const MAX_FUSED_DEPTH: usize = 96;
/// One instruction on views may be repeated this often, as that costs less than a store and a load.
const MAX_CHEAP_READS: f64 = 2.0;
/// The most tensors that a step stores beside its own, each of which takes a register for its address.
const MAX_GUESTS: usize = 12;

/// How the ops that are computed in place read a value, directly or through fused ops.
#[derive(Clone, Copy)]
struct Demand {
    /// The positions of the first and last readers.
    first: usize,
    last: usize,
    /// The last reader has the value, or a reshape of it, as exactly one operand, and in no other way.
    is_last_direct: bool,
    /// The last reader has the value only in its regions, and under its own name.
    is_last_captured: bool,
    /// The last reader takes each element only for the result's element of the same index.
    is_last_aligned: bool,
    /// The same for the first reader, and the ops between the two.
    is_first_aligned: bool,
    first_depth: usize,
    is_aligned: bool,
    /// How often each element is read, on average.
    reads: f64,
    depth: usize,
    /// The elements must be in memory before they are read, though perhaps under another index.
    needs_memory: bool,
    /// A loop reads them from its regions, and so perhaps on every trip.
    is_in_loop: bool,
    /// A dimension that a reader sums over.
    reduced: Option<usize>,
}

impl Demand {
    fn at(position: usize) -> Self {
        Demand {
            first: position,
            last: position,
            is_last_direct: true,
            is_last_captured: false,
            is_last_aligned: true,
            is_first_aligned: true,
            first_depth: 0,
            is_aligned: true,
            reads: 1.0,
            depth: 0,
            needs_memory: false,
            is_in_loop: false,
            reduced: None,
        }
    }

    /// For elements that are read under other indices.
    fn crooked(self) -> Self {
        let [is_aligned, is_first_aligned, is_last_aligned] = [false; 3];
        Demand { is_aligned, is_first_aligned, is_last_aligned, reduced: None, ..self }
    }

    fn join(self, other: Self) -> Self {
        let (is_tie, later) =
            (self.last == other.last, if self.last < other.last { other } else { self });
        let (first, is_aligned) =
            (self.first.min(other.first), self.is_aligned && other.is_aligned);
        let earliest = || [self, other].into_iter().filter(|it| it.first == first);
        Demand {
            first,
            is_first_aligned: earliest().all(|it| it.is_first_aligned),
            first_depth: earliest().map(|it| it.first_depth).fold(0, usize::max),
            is_last_direct: later.is_last_direct && !is_tie,
            is_last_captured: later.is_last_captured && !is_tie,
            is_last_aligned: later.is_last_aligned && (!is_tie || other.is_last_aligned),
            is_aligned,
            reads: if is_aligned && first == later.last { 1.0 } else { self.reads + other.reads },
            depth: self.depth.max(other.depth),
            needs_memory: self.needs_memory || other.needs_memory,
            is_in_loop: self.is_in_loop || other.is_in_loop,
            reduced: self.reduced.or(other.reduced),
            ..later
        }
    }
}

#[derive(Default)]
pub(super) struct Schedule<'m> {
    /// The ops that are computed where they stand, each with its position. A call has no class.
    pub steps: Vec<(usize, Op<'m>, Option<OpClass<'m>>)>,
    /// Of the values that are not tiny.
    demands: FxHashMap<ValueId, Demand>,
    /// The position of the last op that could update each value in place.
    overwritten: FxHashMap<ValueId, usize>,
    /// For each pointwise step, the values that it is the first to read and stores for later readers.
    guests: FxHashMap<usize, Vec<Value<'m>>>,
}

impl<'m> Schedule<'m> {
    pub fn new(region: Region<'m>) -> Self {
        let (mut schedule, ops): (Self, Vec<Op>) =
            (Schedule::default(), computations(region).collect());
        let end = Demand { depth: MAX_FUSED_DEPTH, is_last_direct: false, ..Demand::at(ops.len()) };
        region.yielded().iter().for_each(|value| schedule.demand(value, end));
        // For each step, the loops of the reductions that it computes.
        let mut loops = vec![0; ops.len() + 1];
        for (position, &op) in ops.iter().enumerate().rev() {
            let demands =
                op.results().iter().filter_map(|it| schedule.demands.get(&it.id()).copied());
            let demand = demands.reduce(Demand::join);
            let has_tiny_use = || op.results().iter().any(|it| is_tiny(it) && it.is_used());
            if demand.is_none() && !has_tiny_use() && op.is_pure() {
                continue;
            }
            for value in overwritten_by(op) {
                schedule.overwritten.entry(before_reshapes(value).id()).or_insert(position);
            }
            if op.is::<Group>() {
                schedule.steps.push((position, op, None));
                let passed = Demand { needs_memory: true, ..Demand::at(position).crooked() };
                op.operands().iter().for_each(|operand| schedule.demand(operand, passed));
                continue;
            }
            let (kind, own_loops) = (OpClass::of(op), inner_loops(op));
            let fits =
                |reader: usize| own_loops == 0 || loops[reader] + own_loops <= MAX_INNER_LOOPS;
            let role = role_of(op, kind);
            let demand = match demand {
                Some(demand)
                    if fits(demand.last)
                        && is_fused(op, role, demand)
                        && !schedule.hinders_update(op, position, demand) =>
                {
                    let is_last_direct = demand.is_last_direct && matches!(kind, OpClass::Reshape);
                    let (depth, first_depth) = (demand.depth + 1, demand.first_depth + 1);
                    Demand { is_last_direct, is_last_captured: false, depth, first_depth, ..demand }
                }
                Some(demand) if kind.is_pointwise() && schedule.can_host(op, position, demand) => {
                    schedule.guests.entry(demand.first).or_default().push(op.results().at(0));
                    let depth = demand.first_depth + 1;
                    Demand {
                        is_last_direct: false,
                        depth,
                        first_depth: depth,
                        ..Demand::at(demand.first)
                    }
                }
                _ => {
                    schedule.steps.push((position, op, Some(kind)));
                    let is_host = kind.is_pointwise() && demand.is_some();
                    schedule.guests.extend(is_host.then(|| (position, Vec::new())));
                    Demand::at(position)
                }
            };
            loops[demand.last] += own_loops;
            schedule.read_operands(op, kind, role, demand);
        }
        schedule.steps.reverse();
        schedule
    }

    /// Whether the first reader of `op` can compute and store it, which saves a loop and its loads.
    fn can_host(&self, op: Op, position: usize, demand: Demand) -> bool {
        let is_overwritten = |operand: Value| {
            let update = self.overwritten.get(&before_reshapes(operand).id());
            update.is_some_and(|it| (position..=demand.first).contains(it))
        };
        self.guests.get(&demand.first).is_some_and(|guests| guests.len() < MAX_GUESTS)
            && demand.is_first_aligned
            && demand.first_depth < MAX_FUSED_DEPTH
            && !op.operands().iter().any(is_overwritten)
    }

    /// The values that the step at `position` stores beside its result.
    pub fn take_guests(&mut self, position: usize) -> Vec<Value<'m>> {
        self.guests.remove(&position).unwrap_or_default()
    }

    /// Whether fusing `op` would have a tensor read, for a small part of it, when it is to be updated.
    fn hinders_update(&self, op: Op, position: usize, demand: Demand) -> bool {
        let is_in_the_way = |operand: Value| {
            let update = self.overwritten.get(&before_reshapes(operand).id());
            update.is_some_and(|it| (position..=demand.last).contains(it))
                && len_of(op.results().at(0)) < len_of(operand)
        };
        !self.overwritten.is_empty() && op.operands().iter().any(is_in_the_way)
    }

    fn read_operands(&mut self, op: Op, kind: OpClass, role: Role, demand: Demand) {
        let crooked = demand.crooked();
        let written = op.results().get(0).map_or(0, len_of) as f64;
        for (k, operand) in op.operands().iter().enumerate().filter(|&(_, it)| !is_tiny(it)) {
            let reads = written * steps_per_element(op, kind) / len_of(operand) as f64;
            let reduced = reduced_dim(op, kind, demand.reduced);
            let demand = match role {
                _ if kind.is_pointwise() && op.operands().ids()[..k].contains(&operand.id()) => {
                    continue;
                }
                _ if kind.is_pointwise() => Demand { needs_memory: false, ..demand },
                Role::Root => Demand { needs_memory: k > 0, ..crooked },
                Role::Control => crooked,
                Role::Choice => Demand { reads: demand.reads * reads.min(1.0), ..crooked },
                _ => Demand { reads: demand.reads * reads, ..crooked },
            };
            self.demand(operand, Demand { reduced, ..demand });
        }
        let is_in_loop = matches!(kind, OpClass::While);
        let captured = Demand {
            is_last_direct: false,
            is_last_captured: true,
            needs_memory: true,
            is_in_loop,
            ..crooked
        };
        captures(op).into_iter().for_each(|value| self.demand(value, captured));
    }

    fn demand(&mut self, value: Value, demand: Demand) {
        if !is_tiny(value) {
            self.demands.entry(value.id()).and_modify(|it| *it = it.join(demand)).or_insert(demand);
        }
    }

    /// A dimension of `value` that a reader sums over.
    pub fn reduced(&self, value: Value) -> Option<usize> {
        self.demands.get(&value.id())?.reduced
    }

    /// Whether the op at `position` may update its operand `value` where it is.
    pub fn may_consume(&self, value: Value, position: usize) -> bool {
        self.demands.get(&value.id()).is_some_and(|it| it.last == position && it.is_last_direct)
    }

    /// Whether the branches of the op at `position` are all that is left to read `value`.
    pub fn may_lend(&self, value: Value, position: usize) -> bool {
        self.demands.get(&value.id()).is_some_and(|it| it.last == position && it.is_last_captured)
    }

    /// The position of the last op that reads `value`, unless that is tiny.
    pub fn last_reader(&self, value: Value) -> Option<usize> {
        self.demands.get(&value.id()).map(|it| it.last)
    }

    /// Whether the result of the op at `position` may be written over `value`.
    pub fn may_overwrite(&self, value: Value, position: usize) -> bool {
        self.demands
            .get(&value.id())
            .is_none_or(|it| it.last < position || it.last == position && it.is_last_aligned)
    }
}

/// The long dimension of its operands that `op` sums over, or that becomes `reduced` of its result.
fn reduced_dim(op: Op, kind: OpClass, reduced: Option<usize>) -> Option<usize> {
    match kind {
        OpClass::Reduce(_) => {
            let map = IndexMap::of(op, 0)?;
            map.reduced_dims().filter(|&dim| map.operand_shape[dim] >= SHORT).max()
        }
        OpClass::Broadcast | OpClass::Reshape => IndexMap::of(op, 0)?.stepping_dim(reduced?),
        _ => reduced.filter(|_| kind.is_pointwise()),
    }
}

/// Whether the readers of `op` compute its elements as they need them.
fn is_fused(op: Op, role: Role, demand: Demand) -> bool {
    let is_view = |value: Value| {
        let role = |op| Some(role_of(op, OpClass::checked(op)?));
        value.defining_op().and_then(role) == Some(Role::Index)
    };
    match role {
        _ if op.operands().is_empty() && role == Role::Index => true,
        _ if demand.depth >= MAX_FUSED_DEPTH => false,
        // A slice that is taken now does not stand in the way of a later update.
        Role::Index | Role::Choice if is_slice_of_updated(op) => false,
        Role::Index => !(demand.is_in_loop && is_gathered_view(op.results().at(0))),
        Role::Choice if would_mask_narrow_lanes(op) => false,
        _ if demand.needs_memory => false,
        Role::Elementwise { cost: 1 }
            if demand.reads <= MAX_CHEAP_READS && op.operands().iter().all(is_view) =>
        {
            true
        }
        Role::Elementwise { .. } | Role::Choice => demand.reads <= 1.0,
        Role::Reduction => demand.reads <= 1.0 && demand.is_aligned && op.results().len() == 1,
        Role::Root | Role::Control => false,
    }
}

/// Whether `op` joins narrow elements along their rows for a reader that starts at a variable place,
/// as a roll by a variable does. Fused, it would take masks, which only wide lanes have.
fn would_mask_narrow_lanes(op: Op) -> bool {
    let result = op.results().at(0);
    let is_indexed = |user: Op| match OpClass::checked(user) {
        Some(OpClass::View) => user.operands().len() > 1,
        class => matches!(class, Some(OpClass::Gather(_))),
    };
    matches!(OpClass::of(op), OpClass::Concatenate(_) | OpClass::Pad(_))
        && element_of(result).bytes() < 4
        && shape_of(op.operands().at(0)).last() != shape_of(result).last()
        && result.uses().any(|it| it.position == 0 && is_indexed(it.user))
}

fn is_slice_of_updated(op: Op) -> bool {
    let is_update = |user: Op| {
        matches!(OpClass::checked(user), Some(OpClass::DynamicUpdateSlice | OpClass::Scatter(_)))
    };
    let operand = op.operands().at(0);
    len_of(op.results().at(0)) < len_of(operand)
        && operand.uses().any(|it| it.position == 0 && is_update(it.user))
}
