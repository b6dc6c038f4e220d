//! Runs the ops of one block in order.

use std::collections::BTreeMap;
use std::rc::Rc;

use hlo_loops::{Buffer, Builder};
use hlo_ops::dialects::fusion::{Group, Kind};
use hlo_ops::ir::{Op, Region, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::schedule::Schedule;
use super::{
    Home, Memory, allocate, meets_kernel, name, run_control, run_nest, scalars, stored, write,
    write_all,
};
use crate::analysis::Fusion;
use crate::analysis::kind::OpClass;
use crate::analysis::shape::{bytes_of, len_of};
use crate::analysis::tiny::is_tiny;
use crate::analysis::update::{Update, updated_capture};
use crate::lower::codegen::nest::{Destination, LaneChooser, trace_stores};
use crate::lower::codegen::places::{DimOrder, Place, Places, TensorId};
use crate::plan::Description;
use crate::scalar::Scalar;

/// How many times the cost of writing a tensor may grow, for its readers' sake.
const TOLERATED_COST: f64 = 1.25;
/// A loop or branch of fewer ops gets no line in a profile, which would mostly time the clock.
const MIN_SECTION_OPS: usize = 32;

struct Sequencer<'a, 'm> {
    places: &'a mut Places<'m>,
    schedule: Schedule<'m>,
    /// The latest value in each buffer that this block may write to.
    tenants: FxHashMap<Buffer, Value<'m>>,
    /// Where results of the block will be wanted.
    destinations: FxHashMap<ValueId, Memory>,
    /// The buffers that belong to an enclosing block.
    borrowed: FxHashSet<Buffer>,
    /// The tenants of the block's own buffers, by the position of their last readers.
    leases: BTreeMap<usize, Vec<(Buffer, Value<'m>)>>,
}

/// Gives a place to each result of `region` that it computes, for as long as `finish` runs. The
/// region may overwrite the tenants of `homes`, and tries to leave its results there.
pub(super) fn run<'m, T>(
    b: &mut Builder,
    places: &mut Places<'m>,
    region: Region<'m>,
    homes: &[Option<Home<'m>>],
    finish: impl FnOnce(&mut Builder, &mut Places<'m>) -> T,
) -> T {
    let mut sequencer = Sequencer::new(places, region, homes);
    sequencer.run(b);
    let outcome = finish(b, sequencer.places);
    sequencer.end_leases(b, usize::MAX);
    outcome
}

impl<'a, 'm> Sequencer<'a, 'm> {
    fn new(places: &'a mut Places<'m>, region: Region<'m>, homes: &[Option<Home<'m>>]) -> Self {
        let (tenants, destinations, borrowed, leases) = Default::default();
        let schedule = Schedule::new(region);
        let mut this = Sequencer { places, schedule, tenants, destinations, borrowed, leases };
        for (result, home) in region.yielded().iter().zip(homes) {
            let Some(Home { memory, tenant }) = *home else { continue };
            this.tenants.extend(tenant.map(|tenant| (memory.0, tenant)));
            this.destinations.insert(result.id(), memory);
            this.borrowed.insert(memory.0);
        }
        this
    }

    fn run(&mut self, b: &mut Builder) {
        for (position, op, kind) in std::mem::take(&mut self.schedule.steps) {
            match kind {
                Some(kind) => self.step(b, position, op, kind),
                None => self.call(b, position, op),
            }
            self.end_leases(b, position);
        }
    }

    fn step(&mut self, b: &mut Builder, position: usize, op: Op<'m>, kind: OpClass<'m>) {
        let is_tiny = op.results().iter().all(is_tiny);
        match Update::of(op, kind) {
            _ if is_tiny && kind.has_elements() => self.compute_scalars(b, op, kind),
            Some(update) => self.update(b, position, op, update),
            None if kind.has_elements() => {
                for result in op.results().iter().filter(|result| result.is_used()) {
                    self.compute(b, position, result);
                }
            }
            None => self.control(b, position, op, matches!(kind, OpClass::While)),
        }
    }

    /// A result takes over the tensor that it is an update of, or else goes where it will be wanted.
    fn control(&mut self, b: &mut Builder, position: usize, op: Op<'m>, is_loop: bool) {
        let mut taken = FxHashSet::default();
        let mut home = |result: Value<'m>| {
            let updated = |this: &Self| match is_loop {
                true => {
                    let operand = op.operands().at(result.position());
                    Some(Home { memory: this.consume(operand, position)?, tenant: Some(operand) })
                }
                false => this.lend(updated_capture(result)?, position),
            };
            let wanted = |this: &Self| match this.vacant_destination(result, position) {
                Some(memory) => Some(Home { memory, tenant: None }),
                None if is_loop => None,
                None => {
                    let tenant = *this.tenants.get(&this.destinations.get(&result.id())?.0)?;
                    this.lend(tenant, position).filter(|_| tenant.ty() == result.ty())
                }
            };
            let home = (!is_tiny(result)).then(|| updated(self).or_else(|| wanted(self)))?;
            home.filter(|home| taken.insert(home.memory.0))
        };
        let homes: Vec<_> = op.results().iter().map(&mut home).collect();
        // An earlier run of the region has left places, which a result that never changes would keep.
        op.results().iter().for_each(|result| self.places.forget(result));
        let is_timed = |_: &_| op.walk().nth(MIN_SECTION_OPS).is_some() && !b.in_lanes();
        let section = self.places.sections.as_mut().filter(is_timed).map(|sections| {
            sections.push(Description::of_control(op));
            sections.len() - 1
        });
        section.into_iter().for_each(|section| b.probe(2 * section));
        run_control(b, self.places, op, &homes, None);
        section.into_iter().for_each(|section| b.probe(2 * section + 1));
        op.results().iter().for_each(|result| self.own(result));
    }

    /// Calls the kernel of a group, which takes every tensor in memory and in row-major order.
    fn call(&mut self, b: &mut Builder, position: usize, op: Op<'m>) {
        let mut spare = Vec::new();
        let mut input = |operand: Value<'m>| match stored(self.places, operand) {
            Some((_, (buffer, DimOrder::ROW_MAJOR))) => buffer,
            _ => {
                let buffer = b.scratch(bytes_of(operand));
                write(b, self.places, operand, (buffer, DimOrder::ROW_MAJOR));
                spare.push(buffer);
                buffer
            }
        };
        let inputs: Vec<Buffer> = op.operands().iter().map(&mut input).collect();
        let group = op.cast::<Group>().filter(|group| group.kind() == Kind::Loops);
        let in_place = group.map_or(Vec::new(), |group| Fusion::of(group.body()).in_place());
        let mut outputs = Vec::new();
        for result in op.results().iter() {
            let operands = in_place.get(result.position()).into_iter().flatten();
            let consumed = operands.filter_map(|&k| self.consume(op.operands().at(k), position));
            let mut choices = Vec::from_iter(consumed);
            let destination = self.destinations.get(&result.id());
            choices.sort_by_key(|memory| Some(memory) != destination);
            choices.extend(self.vacant_destination(result, position));
            let is_free = |&(buffer, layout): &Memory| {
                layout == DimOrder::ROW_MAJOR && !outputs.contains(&buffer)
            };
            let chosen = choices.into_iter().find(is_free).map(|(buffer, _)| buffer);
            outputs.push(chosen.unwrap_or_else(|| b.scratch(bytes_of(result))));
        }
        b.call_out(inputs, outputs.clone());
        self.places.calls.push(op);
        for (result, buffer) in op.results().iter().zip(outputs) {
            self.settle(result, (buffer, DimOrder::ROW_MAJOR));
            if is_tiny(result) {
                let elements = scalars(b, self.places, result);
                self.places.assign(result, Place::Registers(elements));
            }
        }
        spare.into_iter().for_each(|buffer| b.release(buffer));
    }

    fn compute_scalars(&mut self, b: &mut Builder, op: Op<'m>, kind: OpClass<'m>) {
        for result in op.results().iter().filter(|result| result.is_used()) {
            // An earlier call of the region has left a place.
            self.places.forget(result);
            let source = op.operands().get(0).and_then(|operand| self.places.of(operand));
            let elements: Rc<[Scalar]> = match (kind, source) {
                (OpClass::Elementwise(operation), _) => {
                    let operands: SmallVec<[_; 3]> =
                        op.operands().iter().map(|it| scalars(b, self.places, it)).collect();
                    let apply = |at: usize| {
                        let at: SmallVec<[_; 3]> =
                            operands.iter().map(|it| it[at % it.len()]).collect();
                        operation.apply(b, &at)
                    };
                    (0..len_of(result)).map(apply).collect()
                }
                (OpClass::Reshape, Some(Place::Registers(same))) => same.clone(),
                (OpClass::Broadcast, Some(Place::Registers(one))) if one.len() == 1 => {
                    std::iter::repeat_n(one[0], len_of(result)).collect()
                }
                _ => scalars(b, self.places, result),
            };
            self.places.assign(result, Place::Registers(elements));
        }
    }

    fn compute(&mut self, b: &mut Builder, position: usize, result: Value<'m>) {
        self.places.forget(result);
        // Only a reshape can be in memory before it is computed.
        if let Some(memory) = self.consume(result, position) {
            return self.settle(result, memory);
        }
        let values =
            Vec::from_iter([result].into_iter().chain(self.schedule.take_guests(position)));
        values.iter().for_each(|&value| self.places.forget(value));
        let is_free = |(buffer, _): &Memory| {
            let tenant = self.tenants.get(buffer);
            tenant.is_none_or(|&tenant| self.schedule.may_overwrite(tenant, position))
        };
        let memory = |value: Value<'m>| {
            let destination = self.destinations.get(&value.id()).copied().filter(is_free);
            (value, destination.unwrap_or_else(|| (b.scratch(bytes_of(value)), self.layout(value))))
        };
        let outputs = Vec::from_iter(values.into_iter().map(memory));
        write_all(b, self.places, &outputs);
        outputs.into_iter().for_each(|(value, memory)| self.settle(value, memory));
    }

    /// Suits the readers of `value`, where that does not make it dearer to write.
    fn layout(&self, value: Value<'m>) -> DimOrder {
        if meets_kernel(value) {
            return DimOrder::ROW_MAJOR;
        }
        let cost = |layout| {
            let stored = |value: Value| self.places.of(value).map(Place::layout);
            let target = Destination { tensor: TensorId::Value(value.id()), layout };
            let (graph, nest) = trace_stores(&[(value, target)], &stored);
            LaneChooser::new(&graph).nest(&nest).cost
        };
        let usual = DimOrder::for_vectors(value);
        let across =
            self.schedule.reduced(value).and_then(|reduced| DimOrder::across(value, reduced));
        across.filter(|&across| cost(across) <= TOLERATED_COST * cost(usual)).unwrap_or(usual)
    }

    fn update(&mut self, b: &mut Builder, position: usize, op: Op<'m>, update: Update<'m>) {
        let mut memories = Vec::new();
        for (k, result) in op.results().iter().enumerate() {
            let initial = update.initial(k);
            // The readers of a tiny tensor are not followed, so it must have memory of its own.
            let consumed =
                initial.filter(|_| !is_tiny(result)).and_then(|it| self.consume(it, position));
            memories.push(match consumed {
                Some(memory) => memory,
                // The results of one running reduction must have one layout.
                None if op.results().len() > 1 => {
                    (b.scratch(bytes_of(result)), DimOrder::for_vectors(result))
                }
                None => (self.vacant_destination(result, position))
                    .unwrap_or_else(|| allocate(b, result)),
            });
            initial.into_iter().for_each(|initial| write(b, self.places, initial, memories[k]));
        }
        let targets: Vec<_> = memories.iter().map(|&memory| name(self.places, memory)).collect();
        for (graph, nest) in update.nests(&targets, &|it| self.places.of(it).map(Place::layout)) {
            run_nest(b, self.places, graph, nest);
        }
        op.results().iter().zip(memories).for_each(|(result, memory)| self.settle(result, memory));
    }

    /// The memory of `value`, if the op at `position` may have it.
    fn consume(&self, value: Value<'m>, position: usize) -> Option<Memory> {
        let (source, memory) = stored(self.places, value)?;
        let is_ours = self.tenants.get(&memory.0) == Some(&source);
        (is_ours && self.schedule.may_consume(source, position)).then_some(memory)
    }

    /// The memory of `value`, if the branches at `position` may overwrite it once they have read it.
    fn lend(&self, value: Value<'m>, position: usize) -> Option<Home<'m>> {
        let &Place::Memory(buffer, layout) = self.places.of(value)? else { return None };
        let is_ours = self.tenants.get(&buffer) == Some(&value);
        let home = Home { memory: (buffer, layout), tenant: Some(value) };
        (is_ours && self.schedule.may_lend(value, position)).then_some(home)
    }

    /// Where `result` will be wanted, if what that holds is dead before the op at `position` starts.
    fn vacant_destination(&self, result: Value<'m>, position: usize) -> Option<Memory> {
        let is_dead = |&tenant| self.schedule.last_reader(tenant).is_none_or(|it| it < position);
        let destination = self.destinations.get(&result.id()).copied();
        destination.filter(|(buffer, _)| self.tenants.get(buffer).is_none_or(is_dead))
    }

    fn settle(&mut self, value: Value<'m>, (buffer, layout): Memory) {
        self.places.assign(value, Place::Memory(buffer, layout));
        self.own(value);
    }

    fn own(&mut self, value: Value<'m>) {
        let Some(&Place::Memory(buffer, _)) = self.places.of(value) else { return };
        self.tenants.insert(buffer, value);
        if self.borrowed.contains(&buffer) {
            return;
        }
        // The readers of a tiny tensor are not followed.
        let unread = if is_tiny(value) { usize::MAX } else { 0 };
        let end = self.schedule.last_reader(value).unwrap_or(unread);
        self.leases.entry(end).or_default().push((buffer, value));
    }

    /// Gives up the buffers whose tenants nothing after `position` reads.
    fn end_leases(&mut self, b: &mut Builder, position: usize) {
        while let Some(ended) = self.leases.first_entry().filter(|it| *it.key() <= position) {
            for (buffer, value) in ended.remove() {
                if self.tenants.get(&buffer) == Some(&value) {
                    self.tenants.remove(&buffer);
                    b.release(buffer);
                }
            }
        }
    }
}
