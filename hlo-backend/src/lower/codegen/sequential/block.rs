//! Runs the ops of one block in order.

use std::rc::Rc;

use hlo_loops::{Buffer, Builder};
use hlo_ops::ir::{Op, Region, Value, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::schedule::Schedule;
use super::{Home, allocate, name, run_control, run_nest, scalars, write};
use crate::analysis::kind::OpClass;
use crate::analysis::shape::{is_tiny, len_of};
use crate::analysis::update::Update;
use crate::lower::codegen::nest::{Destination, LaneChooser, trace_stores};
use crate::lower::codegen::places::{DimOrder, Place, Places, TensorId};
use crate::scalar::Scalar;

/// How many times the cost of writing a tensor may grow, for its readers' sake.
const TOLERATED_COST: f64 = 1.25;

struct Sequencer<'a, 'm> {
    places: &'a mut Places<'m>,
    schedule: Schedule<'m>,
    /// The value in each buffer that this block may write to.
    tenants: FxHashMap<Buffer, Value<'m>>,
    /// Where results of the block will be wanted.
    destinations: FxHashMap<ValueId, (Buffer, DimOrder)>,
}

/// Gives a place to each result of `region` that it computes. The body of a loop may overwrite the
/// arguments that have `homes`, and tries to leave its results there.
pub(super) fn run<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    region: Region<'m>,
    homes: &[Option<(Buffer, DimOrder)>],
) {
    let (tenants, destinations) = Default::default();
    let mut sequencer =
        Sequencer { places, schedule: Schedule::new(region), tenants, destinations };
    for (k, home) in homes.iter().enumerate().filter_map(|(k, &home)| Some((k, home?))) {
        sequencer.tenants.insert(home.0, region.arguments().at(k));
        sequencer.destinations.insert(region.yielded().at(k).id(), home);
    }
    for (position, op, kind) in std::mem::take(&mut sequencer.schedule.steps) {
        sequencer.step(b, position, op, kind);
    }
}

impl<'m> Sequencer<'_, 'm> {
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
            None => {
                let is_loop = matches!(kind, OpClass::While);
                let home = |k| {
                    let operand = op.operands().get(k).filter(|_| is_loop)?;
                    self.consume(operand, position).map(|memory| Home { memory, is_filled: true })
                };
                let homes: Vec<_> = (0..op.results().len()).map(home).collect();
                run_control(b, self.places, op, &homes);
                op.results().iter().for_each(|result| self.own(result));
            }
        }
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
        let is_free = |(buffer, _): &(Buffer, DimOrder)| {
            self.tenants
                .get(buffer)
                .is_some_and(|&tenant| self.schedule.may_overwrite(tenant, position))
        };
        let destination = self.destinations.get(&result.id()).copied().filter(is_free);
        self.places.forget(result);
        let memory = destination.unwrap_or_else(|| (allocate(b, result).0, self.layout(result)));
        write(b, self.places, result, memory);
        self.settle(result, memory);
    }

    /// Suits the readers of `value`, where that does not make it dearer to write.
    fn layout(&self, value: Value<'m>) -> DimOrder {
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
            let consumed = initial.and_then(|initial| self.consume(initial, position));
            memories.push(consumed.unwrap_or_else(|| allocate(b, result)));
            initial.into_iter().for_each(|initial| write(b, self.places, initial, memories[k]));
        }
        let targets: Vec<_> = memories.iter().map(|&memory| name(self.places, memory)).collect();
        for (graph, nest) in update.nests(&targets, &|it| self.places.of(it).map(Place::layout)) {
            run_nest(b, self.places, graph, nest);
        }
        op.results().iter().zip(memories).for_each(|(result, memory)| self.settle(result, memory));
    }

    /// The memory of `value`, if the op at `position` may have it.
    fn consume(&self, value: Value<'m>, position: usize) -> Option<(Buffer, DimOrder)> {
        let &Place::Memory(buffer, layout) = self.places.of(value)? else { return None };
        let is_ours = self.tenants.get(&buffer) == Some(&value);
        (is_ours && self.schedule.may_consume(value, position)).then_some((buffer, layout))
    }

    fn settle(&mut self, value: Value<'m>, (buffer, layout): (Buffer, DimOrder)) {
        self.places.assign(value, Place::Memory(buffer, layout));
        self.own(value);
    }

    fn own(&mut self, value: Value<'m>) {
        if let Some(&Place::Memory(buffer, _)) = self.places.of(value) {
            self.tenants.insert(buffer, value);
        }
    }
}
