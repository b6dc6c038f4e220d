//! Decides which ops of a block share a kernel.
//!
//! One pass from the last op to the first. When an op is reached, all its users have been placed
//! and have said how they would access it. It then joins their groups, becomes one more output of
//! the earliest, or starts a group. A group runs where its last op stood, so no cycle can arise.

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{BlockId, Module, Op, OpId, Value, ValueId};
use hlo_ops::traits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{self, Access, Map};
use super::cost::Costs;
use super::updates::{is_fused_from, is_scalar_update, is_sliver_of_carried};
use crate::analysis::contraction::{is_large_contraction, operand_view};
use crate::analysis::gathered::is_gathered_view;
use crate::analysis::role::is_thin;
use crate::analysis::shape::{len_of, shape_of};
use crate::analysis::structure::{
    before_reshapes, captures, is_control_flow, is_terminator, reads,
};
use crate::analysis::{self, Role};
use crate::edit::{Group, Grouping};

/// Constants of up to this many elements become part of the code that uses them.
pub(super) const MAX_EMBEDDED: usize = 64;
/// No op that computes is copied more often, which keeps the pass linear.
const MAX_COPIES: usize = 8;
/// A value whose elements are computed this often on average, as at the overlap of two slices,
/// counts as computed once.
const NEARLY_ONCE: f64 = 1.125;
/// Shorter rows are vectorised across, so nothing is computed just once for each.
const MIN_ROW: usize = 8;
/// A row up to this long is still in cache for its next pass.
const MAX_ROW: f64 = 65536.0;
/// The most elements that the reductions of one kernel's rows may have together, as a row may be kept
/// in cache for each.
const MAX_ROWS_TOGETHER: f64 = 4.0 * MAX_ROW;
/// A reduction with fewer results is split among threads, which only a kernel's root can be.
const MIN_PARALLEL_RESULTS: usize = 32;
/// A reduction over no more elements than this runs on one thread anyway.
const SMALL_REDUCTION: f64 = 16384.0;
/// How many times as large as its factors an [expanding](is_expanding) product is.
const MIN_EXPANSION: usize = 8;
/// A loop may well make a tensor of up to this many elements by itself, in its own frame.
const MAX_FRAME_LEN: usize = 4096;

/// What decides whether more ops may join a group.
struct Traits<'m> {
    position: usize,
    /// The shape that the kernel loops over, unless an op with its own loops is the root.
    shape: Option<&'m [usize]>,
    reduces: bool,
    /// The loops of the reductions among the members.
    inner_loops: usize,
    /// The number of rows, if each is reduced and then visited again.
    rows: Option<usize>,
    /// The steps of all reductions among the members, for one result of each.
    reduced: f64,
}

/// What the users of an op's results need.
#[derive(Default)]
struct Demand {
    accesses: Vec<Access>,
    /// The position of the first user that can only read a buffer.
    buffer: Option<usize>,
}

struct Grouper<'m> {
    costs: Costs,
    demands: FxHashMap<OpId, Demand>,
    groups: Vec<Group>,
    traits: Vec<Traits<'m>>,
    /// Where each value's buffer is next updated in place. A later read would force a copy.
    overwritten: FxHashMap<ValueId, usize>,
    /// The position of the op being placed.
    position: usize,
}

/// The loops and branches in `staying` are left outside the groups.
pub(super) fn group(module: &Module, block: BlockId, staying: &FxHashSet<OpId>) -> Grouping {
    let role = |op: Op<'_>| if staying.contains(&op.id()) { None } else { analysis::role(op) };
    let ops: Vec<_> = module.block(block).ops().map(|op| (op, role(op))).collect();
    let mut grouper = Grouper {
        costs: Costs::default(),
        demands: FxHashMap::default(),
        groups: Vec::new(),
        traits: Vec::new(),
        overwritten: FxHashMap::default(),
        position: 0,
    };
    ops.iter().for_each(|&(op, role)| grouper.costs.add(op, role));
    let mut replaced = Vec::new();
    for (position, &(op, role)) in ops.iter().enumerate().rev() {
        grouper.position = position;
        if !grouper.place(op, role) {
            replaced.push(op.id());
        }
    }
    let positions: FxHashMap<OpId, usize> =
        ops.iter().enumerate().map(|(position, (op, _))| (op.id(), position)).collect();
    for group in &mut grouper.groups {
        group.members.sort_unstable_by_key(|member| positions[member]);
        group.members.dedup();
    }
    Grouping { groups: grouper.groups, replaced }
}

pub(super) fn is_embedded(constant: stablehlo::Constant<'_>) -> bool {
    constant.value().is_splat() || constant.value().len() <= MAX_EMBEDDED
}

/// The product that can store its result in the order that `op` transposes it to.
fn transposed_product(op: Op<'_>) -> Option<Op<'_>> {
    let operand = op.cast::<stablehlo::Transpose>()?.operand();
    let dot = *operand.defined_by::<stablehlo::DotGeneral>()?;
    let is_local = dot.block()?.id() == op.block()?.id();
    (is_local && operand.uses().len() == 1 && is_large_contraction(dot)).then_some(dot)
}

impl<'m> Grouper<'m> {
    /// Places `op`, and says whether it stays in the block.
    fn place(&mut self, op: Op<'m>, role: Option<Role>) -> bool {
        let mut demand = self.demands.remove(&op.id()).unwrap_or_default();
        let is_terminator = is_terminator(op);
        if demand.accesses.is_empty() && demand.buffer.is_none() && op.is_pure() && !is_terminator {
            return false;
        }
        let is_barrier = op.has_trait(traits::BARRIER);
        let stays = is_control_flow(op) && role.is_none();
        if is_terminator || is_barrier || stays || op.is::<fusion::Group>() {
            reads(op).for_each(|value| self.need_buffer(value, self.position));
            return true;
        }
        access::merge(&mut demand.accesses);
        if let Some(constant) = op.cast::<stablehlo::Constant>() {
            return self.place_constant(constant, demand);
        }
        let is_unclaimed = |product: &Op<'m>| !self.demands.contains_key(&product.id());
        if let Some(product) = transposed_product(op).filter(is_unclaimed) {
            self.place_contraction(product, op, &demand);
            return false;
        }
        match role {
            _ if is_large_contraction(op) => self.place_contraction(op, op, &demand),
            Some(Role::Index) => return self.place_index(op, demand),
            Some(role @ (Role::Elementwise { .. } | Role::Choice | Role::Reduction)) => {
                self.place_computation(op, role, &demand);
            }
            Some(Role::Control) if !analysis::is_small(op) => self.place_large_loop(op),
            Some(role @ (Role::Root | Role::Control)) => self.place_root(op, role),
            None => {
                let group = self.start_group(op, Kind::Call, None);
                self.groups[group].members.push(op.id());
                // A constant that is also an operand has to come in a buffer.
                for value in reads(op) {
                    let is_operand = op.operands().ids().contains(&value.id());
                    if is_operand || value.as_constant().is_none() {
                        self.need_buffer(value, self.position);
                    } else {
                        self.access(value, Access::scattered(group, 0, f64::INFINITY));
                    }
                }
            }
        }
        false
    }

    fn place_constant(&mut self, constant: stablehlo::Constant<'m>, mut demand: Demand) -> bool {
        if !is_embedded(constant) {
            return true;
        }
        let is_read = demand.buffer.is_some();
        demand.accesses.retain(|access| !(is_read && self.is_contraction(access)));
        self.join(*constant, Role::Index, &demand.accesses);
        let is_filled = constant.value().len() > MAX_EMBEDDED;
        if is_read && is_filled {
            self.start_loops(*constant, Role::Index);
        }
        is_read && !is_filled
    }

    /// An op that computes nothing joins every user that can take it.
    fn place_index(&mut self, op: Op<'m>, mut demand: Demand) -> bool {
        let is_reshape = op.is::<stablehlo::Reshape>();
        let is_read = demand.buffer.is_some();
        let deadline = if is_reshape { usize::MAX } else { self.deadline(op) };
        let wanted = demand.accesses.len();
        demand.accesses.retain(|access| {
            self.can_join(access, deadline) && !(is_read && self.is_contraction(access))
        });
        let is_stored = is_read || demand.accesses.len() < wanted || is_sliver_of_carried(op);
        if is_stored && is_reshape {
            self.need_buffer(op.operands().at(0), self.position);
            return true;
        }
        if is_stored {
            // Reading the stored copy is no slower, unless it is larger than its source.
            let grows =
                op.operands().iter().all(|value| len_of(value) < len_of(op.results().at(0)));
            demand.accesses.retain(|_| grows);
            self.start_loops(op, Role::Index);
        }
        self.join(op, Role::Index, &demand.accesses);
        false
    }

    fn place_computation(&mut self, op: Op<'m>, role: Role, demand: &Demand) {
        let deadline = self.deadline(op);
        let fits = |grouper: &Self, access: &Access| {
            grouper.can_join(access, deadline)
                && (role != Role::Reduction || grouper.takes_reduction(op, access))
        };
        let accesses = &demand.accesses[..];
        if demand.buffer.is_none()
            && accesses.iter().all(|access| fits(self, access))
            && self.is_worth_inlining(op, role, accesses)
        {
            self.join(op, role, accesses);
        } else if let Some(host) = self.host(op, demand).filter(|host| fits(self, host)) {
            self.groups[host.group].outputs.extend(op.results().ids());
            self.join(op, role, &[host]);
        } else {
            self.start_loops(op, role);
        }
    }

    /// Places `contraction` and `last`, which is itself or its transposition. The earliest group
    /// that uses the result becomes the epilogue if it can.
    fn place_contraction(&mut self, contraction: Op<'m>, last: Op<'m>, demand: &Demand) {
        let is_plain = |host: &Access| {
            self.groups[host.group].kind == Kind::Loops
                && !self.traits[host.group].reduces
                && self.can_join(host, self.deadline(contraction))
        };
        let group = match self.earliest_identity(demand).filter(is_plain) {
            Some(host) if demand.accesses.len() == 1 && demand.buffer.is_none() => host.group,
            Some(host) => {
                self.groups[host.group].outputs.extend(last.results().ids());
                host.group
            }
            None => self.start_group(last, Kind::Contraction, None),
        };
        self.groups[group].kind = Kind::Contraction;
        self.groups[group].members.extend([contraction.id(), last.id()]);
        for operand in contraction.operands().iter() {
            let view = operand_view(operand, contraction);
            self.groups[group].members.extend(view.ops.iter().map(|op| op.id()));
            for value in view.shifts.iter().map(|shift| shift.index).chain([view.base]) {
                self.need_buffer(value, self.traits[group].position);
            }
        }
    }

    /// An op with loops of its own starts a group that only producers can join.
    fn place_root(&mut self, op: Op<'m>, role: Role) {
        let group = self.start_group(op, Kind::Loops, None);
        self.groups[group].members.push(op.id());
        let is_windowed = op.is::<stablehlo::SelectAndScatter>();
        let is_scalar = is_scalar_update(op);
        for (position, operand) in op.operands().iter().enumerate() {
            // One kernel for the whole update is cheaper than one for each read of the old elements.
            let reads_old = role == Role::Root
                && position >= op.results().len()
                && len_of(operand) > MAX_EMBEDDED
                && is_fused_from(operand, before_reshapes(op.operands().at(0)));
            if (is_windowed && len_of(operand) > 1)
                || reads_old
                || (is_scalar && self.costs.of(operand).is_worth_vectors(len_of(operand)))
            {
                self.need_buffer(operand, self.position);
            } else {
                self.access(operand, Access::scattered(group, position, len_of(operand) as f64));
            }
        }
        self.capture(op, group);
        if role == Role::Root && !is_windowed {
            for destination in op.operands().iter().take(op.results().len()) {
                let destination = before_reshapes(destination);
                if destination.defining_op().and_then(analysis::role) != Some(Role::Index) {
                    self.overwritten.insert(destination.id(), self.position);
                }
            }
        }
    }

    /// The large tensors that enter a loop are made by kernels of their own, which have threads.
    /// Those that it carries are outputs even if unused, so that it updates them where they are.
    fn place_large_loop(&mut self, op: Op<'m>) {
        let group = self.start_group(op, Kind::Loops, None);
        let is_large = |value: Value<'_>| len_of(value) > MAX_FRAME_LEN;
        let outputs = op.results().iter().filter(|&result| result.is_used() || is_large(result));
        self.groups[group].outputs = outputs.map(Value::id).collect();
        self.groups[group].members.push(op.id());
        for (position, value) in reads(op).enumerate() {
            let is_captured = position >= op.operands().len();
            if is_large(value)
                || is_captured && (len_of(value) > MAX_EMBEDDED || is_gathered_view(value))
            {
                self.need_buffer(value, self.position);
            } else {
                let evaluations = if is_captured { f64::INFINITY } else { len_of(value) as f64 };
                self.access(value, Access::scattered(group, position, evaluations));
            }
        }
    }

    /// The position before which `op` must run for its operands' buffers to be reused.
    fn deadline(&self, op: Op<'m>) -> usize {
        if self.overwritten.is_empty() {
            return usize::MAX;
        }
        let positions = op.operands().iter().map(before_reshapes).filter_map(|value| {
            self.overwritten.get(&value.id()).filter(|_| len_of(value) > MAX_EMBEDDED).copied()
        });
        positions.min().unwrap_or(usize::MAX)
    }

    /// A contraction that reads an op's buffer must not find a copy of the op in its place.
    fn is_contraction(&self, access: &Access) -> bool {
        self.groups[access.group].kind == Kind::Contraction
    }

    fn can_join(&self, access: &Access, deadline: usize) -> bool {
        access.depth + 2 < analysis::MAX_DEPTH && self.traits[access.group].position < deadline
    }

    fn is_worth_inlining(&self, op: Op<'m>, role: Role, accesses: &[Access]) -> bool {
        if role == Role::Reduction || accesses.len() > MAX_COPIES {
            return accesses.len() == 1;
        }
        let result = op.results().at(0);
        let (size, cost) = (len_of(result), self.costs.of(result));
        let evaluations: f64 = accesses.iter().map(|access| access.evaluations).sum();
        // Passes over one row find the value in cache.
        let stays_in_row = |access: &Access| {
            access.group == accesses[0].group
                && access.evaluations <= size as f64
                && self.traits[access.group]
                    .rows
                    .is_some_and(|rows| access.rows.is_multiple_of(rows))
        };
        evaluations <= NEARLY_ONCE * size as f64
            || (accesses.iter().all(stays_in_row) && !cost.follows_contraction)
            || cost.is_worth_repeating(size, evaluations)
    }

    fn takes_reduction(&self, op: Op<'m>, access: &Access) -> bool {
        let (results, length) = (len_of(op.results().at(0)), access::reads_per_element(op, 0));
        let is_parallel =
            results >= MIN_PARALLEL_RESULTS || results as f64 * length <= SMALL_REDUCTION;
        let is_evaluated_once = match access.map {
            Map::Identity => true,
            Map::Row => {
                reduces_rows(op)
                    && length <= MAX_ROW
                    && self.traits[access.group].reduced + length <= MAX_ROWS_TOGETHER
            }
            Map::Other(_) => is_expanding(op) && access.evaluations <= results as f64,
        };
        self.groups[access.group].kind == Kind::Loops
            && self.traits[access.group].shape.is_some()
            && self.traits[access.group].inner_loops + analysis::inner_loops(op)
                <= analysis::MAX_INNER_LOOPS
            && is_parallel
            && is_evaluated_once
    }

    /// The access of the group that could store the results of `op` beside its own.
    fn host(&self, op: Op<'m>, demand: &Demand) -> Option<Access> {
        let host = self.earliest_identity(demand)?;
        (self.traits[host.group].shape == Some(shape_of(op.results().at(0)))).then_some(host)
    }

    /// The access of the user that runs first, if it reads just the element that it is computing.
    fn earliest_identity(&self, demand: &Demand) -> Option<Access> {
        let position = |access: &Access| self.traits[access.group].position;
        let first = *demand.accesses.iter().min_by_key(|access| position(access))?;
        let mut of_group = demand.accesses.iter().filter(|access| access.group == first.group);
        let is_first = demand.buffer.is_none_or(|buffer| position(&first) < buffer);
        (is_first && of_group.all(|access| access.map == Map::Identity)).then_some(first)
    }

    fn start_group(&mut self, op: Op<'m>, kind: Kind, shape: Option<&'m [usize]>) -> usize {
        let can_skip = is_control_flow(op) || op.is::<stablehlo::Sort>();
        let outputs = op.results().iter().filter(|result| result.is_used() || !can_skip);
        let outputs = outputs.map(Value::id).collect();
        self.groups.push(Group { kind, members: Vec::new(), outputs });
        self.traits.push(Traits {
            position: self.position,
            shape,
            reduces: false,
            inner_loops: 0,
            rows: None,
            reduced: 0.0,
        });
        self.groups.len() - 1
    }

    fn start_loops(&mut self, op: Op<'m>, role: Role) {
        let result = op.results().at(0);
        let group = self.start_group(op, Kind::Loops, Some(shape_of(result)));
        self.join(op, role, &[Access::output(group, len_of(result))]);
    }

    /// Makes `op` a member of the groups of `accesses`, and passes those on to its operands.
    fn join(&mut self, op: Op<'m>, role: Role, accesses: &[Access]) {
        for access in accesses {
            self.groups[access.group].members.push(op.id());
            if role == Role::Reduction {
                let traits = &mut self.traits[access.group];
                traits.reduces = true;
                traits.reduced += analysis::steps(op);
                traits.inner_loops += analysis::inner_loops(op);
                traits.rows = reduces_rows(op).then(|| len_of(op.results().at(0))).or(traits.rows);
            }
            for (position, operand) in op.operands().iter().enumerate() {
                self.access(operand, access.through(op, role, position));
            }
            self.capture(op, access.group);
        }
    }

    /// Regions may run any number of times, so only what costs nothing joins for their sake.
    fn capture(&mut self, op: Op<'m>, group: usize) {
        for value in captures(op) {
            if op.is::<stablehlo::While>() && is_gathered_view(value) {
                self.need_buffer(value, self.position);
            } else {
                self.access(value, Access::scattered(group, usize::MAX, f64::INFINITY));
            }
        }
    }

    fn access(&mut self, value: Value<'m>, mut access: Access) {
        let Some(op) = value.defining_op() else { return };
        let count = len_of(value);
        if count == 1 || access.rows == count {
            let outer = self.traits[access.group].shape;
            let row = outer.and_then(|shape| row_length(shape, count));
            if row == Some(1) {
                (access.map, access.evaluations) = (Map::Identity, count as f64);
            } else if count == 1 || row.is_some_and(|length| length >= MIN_ROW) {
                (access.map, access.evaluations) = (Map::Row, count as f64);
            }
        }
        self.demands.entry(op.id()).or_default().accesses.push(access);
    }

    fn need_buffer(&mut self, value: Value<'m>, position: usize) {
        if let Some(op) = value.defining_op() {
            let buffer = &mut self.demands.entry(op.id()).or_default().buffer;
            *buffer = Some(buffer.map_or(position, |first| first.min(position)));
        }
    }
}

/// Whether `op` is a thin product whose factors are small beside its result. Reading those
/// in any order costs less than storing the result and moving it.
fn is_expanding(op: Op<'_>) -> bool {
    let results = len_of(op.results().at(0));
    is_thin(op) && op.operands().iter().all(|factor| len_of(factor) <= results / MIN_EXPANSION)
}

fn reduces_rows(op: Op<'_>) -> bool {
    op.is::<stablehlo::Reduce>() && access::kept_rows(op, 0) == len_of(op.results().at(0))
}

/// The number of elements in each row, if leading dimensions of `shape` make `rows` of them.
fn row_length(shape: &[usize], rows: usize) -> Option<usize> {
    let count = |sizes: &[usize]| sizes.iter().fold(1, |count: usize, &n| count.saturating_mul(n));
    (0..=shape.len()).find(|&rank| count(&shape[..rank]) == rows).map(|rank| count(&shape[rank..]))
}
