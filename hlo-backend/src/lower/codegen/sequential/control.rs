//! `while`, `if` and `case` as control statements of the loop IR.

use hlo_loops::{Binary, Buffer, Builder, Type};
use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{Op, Region, Value, Values};
use rustc_hash::FxHashMap;

use super::{Memory, allocate, block, scalars, weights, write};
use crate::analysis::loops::Counter;
use crate::analysis::shape::{bytes_of, element_of, len_of};
use crate::analysis::spacing::stagger;
use crate::analysis::tiny::is_tiny;
use crate::lower::codegen::places::{Place, Places};
use crate::scalar::Scalar;

type Registers = Vec<hlo_loops::Value>;

/// Memory in which a control op may keep one of its results.
#[derive(Clone, Copy)]
pub(crate) struct Home<'m> {
    pub memory: Memory,
    /// What it holds, which nothing reads afterwards: a loop's operand, or a tensor that the
    /// branches capture.
    pub tenant: Option<Value<'m>>,
}

/// How a value gets from one block to the next.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Registers,
    Memory(Memory),
    /// It never changes, and stays where it is.
    Invariant,
}

/// Gives each result of `op` that is used a place that nothing else has. Of a loop whose trips are
/// independent, `share` may limit the trips that are run.
pub(crate) fn run_control<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    op: Op<'m>,
    homes: &[Option<Home<'m>>],
    share: Option<[hlo_loops::Value; 2]>,
) {
    let as_loop = op.cast::<stablehlo::While>();
    let (count, mut spacers) = (op.results().iter().filter(|&it| !is_tiny(it)).count(), Vec::new());
    let mut allocate = |result: Value| {
        let (memory, spacing) = (allocate(b, result), stagger(bytes_of(result), count));
        spacers.extend((spacing > 0).then(|| b.scratch(spacing)));
        memory
    };
    let slot = |(k, result): (usize, Value)| match as_loop {
        Some(it)
            if it.body().arguments().at(k) == it.body().yielded().at(k) && !result.is_used() =>
        {
            Slot::Invariant
        }
        _ if is_tiny(result) => Slot::Registers,
        _ => Slot::Memory(homes[k].map_or_else(|| allocate(result), |home| home.memory)),
    };
    let slots: Vec<Slot> = op.results().iter().enumerate().map(slot).collect();
    spacers.into_iter().for_each(|spacer| b.release(spacer));
    let registers = match as_loop {
        Some(it) => match Counter::of_independent(it).filter(|_| !b.in_lanes()) {
            Some(counter) => run_in_lanes(b, places, it, &slots, counter, share),
            None => run_while(b, places, it, &slots, homes),
        },
        None => {
            let (selector, regions): (_, Vec<Region>) =
                (op.operands().at(0), op.regions().collect());
            let selector = scalars(b, places, selector)[0].re;
            let number = if b.ty(selector) == Type::Bool { b.not(selector) } else { selector };
            let number = b.convert(number, Type::I32);
            // A number that is out of range takes the last branch.
            let number = b.binary_int(Binary::MinU, number, regions.len() as i64 - 1);
            let tenant = |k: usize| homes[k].and_then(|home| home.tenant);
            run_branches(b, places, &regions, 0, number, (&slots, &homes_of(&slots, tenant)))
        }
    };
    receive(places, op.results(), &slots, &registers);
}

fn run_while<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    op: stablehlo::While<'m>,
    slots: &[Slot],
    homes: &[Option<Home<'m>>],
) -> Registers {
    let (condition, body, mut initial) = (op.cond(), op.body(), Vec::new());
    let counter = Counter::of(op);
    for (k, operand) in op.operands().iter().enumerate() {
        match slots[k] {
            Slot::Registers => initial.extend(Scalar::flatten(&scalars(b, places, operand))),
            Slot::Memory(_) if homes[k].is_some_and(|home| home.tenant.is_some()) => {}
            Slot::Memory(_) if counter.is_some_and(|it| it.filling(op, k).is_some()) => {}
            Slot::Memory(memory) => write(b, places, operand, memory),
            Slot::Invariant => {
                let place = match places.of(operand) {
                    Some(place) => place.clone(),
                    None if is_tiny(operand) => Place::Registers(scalars(b, places, operand)),
                    None => copy(b, places, operand),
                };
                places.assign(condition.arguments().at(k), place.clone());
                places.assign(body.arguments().at(k), place);
            }
        }
    }
    let homes = homes_of(slots, |k| Some(body.arguments().at(k)));
    let transposed = weights::transpose(b, places, op);
    let trip = |b: &mut Builder, places: &mut Places<'m>, carried: &[hlo_loops::Value]| {
        places.stop.into_iter().for_each(|stop| b.poll(stop));
        receive(places, body.arguments(), slots, carried);
        block::run(b, places, body, &homes, |b, places| send(b, places, body.yielded(), slots))
    };
    let results = match counter {
        // The range of the index spares the clamps and the tests for negative positions.
        Some(Counter { position, start, step, trips }) => {
            let earlier = op.operands().iter().zip(slots).take(position);
            let earlier = earlier.filter(|(_, slot)| **slot == Slot::Registers);
            let register: usize = earlier.map(|(it, _)| len_of(it) * element_of(it).parts()).sum();
            let (first, end) = (b.index(0), b.index(trips as i64));
            b.for_loop(first, end, 1, &initial, |b, index, carried| {
                let (mut carried, scaled) =
                    (carried.to_vec(), b.binary_int(Binary::Mul, index, step));
                let count = b.binary_int(Binary::Add, scaled, start);
                carried[register] = b.convert(count, b.ty(carried[register]));
                trip(b, places, &carried)
            })
        }
        None => {
            let outer = places.active;
            let test = |b: &mut Builder, places: &mut Places<'m>, carried: &[hlo_loops::Value]| {
                receive(places, condition.arguments(), slots, carried);
                let holds = block::run(b, places, condition, &[], |b, places| {
                    scalars(b, places, condition.yielded().at(0))[0].re
                });
                narrow_active(b, places, holds)
            };
            let results = b.while_loop(places, &initial, test, trip);
            places.active = outer;
            results
        }
    };
    transposed.into_iter().for_each(|(value, place)| restore(b, places, value, place));
    results
}

/// Runs each trip of a loop in a lane. They fill the results, so the operands are not needed.
fn run_in_lanes<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    op: stablehlo::While<'m>,
    slots: &[Slot],
    counter: Counter,
    share: Option<[hlo_loops::Value; 2]>,
) -> Registers {
    let (body, ty) = (op.body(), element_of(op.operands().at(counter.position)).ty());
    let [start, end] = share.unwrap_or_else(|| [0, counter.trips as i64].map(|it| b.index(it)));
    b.lanes(start, end, |b, index| {
        let count = b.convert(index, ty);
        receive(places, body.arguments(), slots, &[count]);
        block::run(b, places, body, &homes_of(slots, |k| Some(body.arguments().at(k))), |_, _| ());
    });
    vec![b.int(ty, counter.trips as i64)]
}

/// Limits the [active](Places::active) lanes to those where `condition` holds, and returns them.
fn narrow_active(
    b: &mut Builder,
    places: &mut Places,
    condition: hlo_loops::Value,
) -> hlo_loops::Value {
    let both = places.active.map_or(condition, |active| b.and(active, condition));
    places.active = b.is_varying(both).then_some(both);
    both
}

/// The slots that are in memory, each with the `tenant` that it has when a region starts.
fn homes_of<'m>(
    slots: &[Slot],
    tenant: impl Fn(usize) -> Option<Value<'m>>,
) -> Vec<Option<Home<'m>>> {
    let home = |(k, &slot)| match slot {
        Slot::Memory(memory) => Some(Home { memory, tenant: tenant(k) }),
        _ => None,
    };
    slots.iter().enumerate().map(home).collect()
}

/// Runs the one of `regions`, counted from `first`, that has `number`.
fn run_branches<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    regions: &[Region<'m>],
    first: usize,
    number: hlo_loops::Value,
    results @ (slots, homes): (&[Slot], &[Option<Home<'m>>]),
) -> Registers {
    if let [region] = *regions {
        let deliver = |b: &mut _, places: &mut _| send(b, places, region.yielded(), slots);
        return block::run(b, places, region, homes, deliver);
    }
    let (left, right) = regions.split_at(regions.len() / 2);
    let boundary = b.int(Type::I32, (first + left.len()) as i64);
    let is_left = b.lt(number, boundary);
    let side = |b: &mut Builder, places: &mut Places<'m>, is_left| match is_left {
        true => run_branches(b, places, left, first, number, results),
        false => run_branches(b, places, right, first + left.len(), number, results),
    };
    if !b.is_varying(is_left) {
        return b.branch(is_left, &mut |b, is_left| side(b, places, is_left));
    }
    // Each side runs if some lane takes it.
    let zeros = regions[0].yielded().iter().map(|it| (element_of(it).constant(b, &[]), len_of(it)));
    let zeros = Vec::from_iter(zeros.flat_map(|(zero, len)| std::iter::repeat_n(zero, len)));
    let (mut registers, outer) = (Scalar::flatten(&zeros), places.active);
    for (condition, is_left) in [(is_left, true), (b.not(is_left), false)] {
        let active = narrow_active(b, places, condition);
        registers = b.if_any(active, &registers, |b| side(b, places, is_left));
        places.active = outer;
    }
    registers
}

/// Puts `values` in their slots, and returns the registers.
fn send<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    values: Values<'m>,
    slots: &[Slot],
) -> Registers {
    // A value that goes into registers may lie in a slot that is about to be overwritten.
    let tiny = values.iter().zip(slots).filter(|&(_, &slot)| slot == Slot::Registers);
    let registers = tiny.flat_map(|(it, _)| Scalar::flatten(&scalars(b, places, it))).collect();
    let homes = values.iter().zip(slots).filter_map(|(value, slot)| match *slot {
        Slot::Memory(memory) => Some((value, memory)),
        _ => None,
    });
    let moves: Vec<(Value, Memory)> = homes
        .filter(|&(value, (buffer, layout))| {
            places.of(value) != Some(&Place::Memory(buffer, layout))
        })
        .collect();
    let saved = make_moves(b, places, moves);
    // Another branch finds a captured value where it was.
    saved.into_iter().for_each(|(value, old)| restore(b, places, value, old));
    registers
}

/// Writes each value to its memory, once no later move reads that. A circle of moves is broken with a
/// copy, and the values that were copied are returned with their old places.
fn make_moves<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    moves: Vec<(Value<'m>, Memory)>,
) -> Vec<(Value<'m>, Place)> {
    let source = |places: &Places<'m>, value| match places.of(value) {
        Some(&Place::Memory(buffer, _)) => Some(buffer),
        _ => None,
    };
    let writers: FxHashMap<Buffer, usize> = moves.iter().map(|it| it.1.0).zip(0..).collect();
    // For each move, the one that overwrites its source, and how many wait to read its destination.
    let mut followers =
        Vec::from_iter(moves.iter().map(|it| writers.get(&source(places, it.0)?).copied()));
    let mut readers = vec![0; moves.len()];
    followers.iter().flatten().for_each(|&follower| readers[follower] += 1);
    let mut ready = Vec::from_iter((0..moves.len()).rev().filter(|&it| readers[it] == 0));
    let (mut saved, mut unsaved) = (Vec::new(), 0..moves.len());
    loop {
        let number = match ready.pop() {
            Some(number) => {
                write(b, places, moves[number].0, moves[number].1);
                number
            }
            None => {
                let Some(number) = unsaved.find(|&it| followers[it].is_some()) else { break };
                let value = moves[number].0;
                saved.extend(places.of(value).map(|old| (value, old.clone())));
                let place = copy(b, places, value);
                places.assign(value, place);
                number
            }
        };
        if let Some(follower) = followers[number].take() {
            readers[follower] -= 1;
            ready.extend((readers[follower] == 0).then_some(follower));
        }
    }
    saved
}

/// Takes `values` from their slots.
fn receive(
    places: &mut Places,
    values: Values,
    slots: &[Slot],
    mut registers: &[hlo_loops::Value],
) {
    for (value, slot) in values.iter().zip(slots) {
        match *slot {
            Slot::Registers => {
                let (element, len, own) = (element_of(value), len_of(value), registers);
                registers = &registers[len * element.parts()..];
                let scalars = Scalar::unflatten(own, std::iter::repeat_n(element, len));
                places.assign(value, Place::Registers(scalars.into()));
            }
            Slot::Memory((buffer, layout)) => places.assign(value, Place::Memory(buffer, layout)),
            Slot::Invariant => {}
        }
    }
}

fn copy<'m>(b: &mut Builder, places: &mut Places<'m>, value: Value<'m>) -> Place {
    let (buffer, layout) = allocate(b, value);
    write(b, places, value, (buffer, layout));
    Place::Memory(buffer, layout)
}

/// Gives up the copy that `value` has been moved to, and has it be at its `old` place again.
fn restore<'m>(b: &mut Builder, places: &mut Places<'m>, value: Value<'m>, old: Place) {
    if let Some(&Place::Memory(copy, _)) = places.of(value) {
        b.release(copy);
    }
    places.assign(value, old);
}
