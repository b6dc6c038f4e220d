//! Which values are in registers where control flow splits and joins.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::moves::Move;
use super::{Allocator, Holders, Label, Step, members, only};
use crate::machine::emitter::Emitter;
use crate::machine::instruction::{Item, Moves, Operand};
use crate::machine::register::{Class, Reg, RegSet};

/// A loop that needs more registers than there are gives its parameters only this many quarters of
/// them, so that its body has some to compute in.
const PARAMETER_QUARTERS: u32 = 3;

/// A loop or a branch that has begun.
pub(super) enum Open {
    Loop {
        top: Label,
        header: Holders,
        exit: Option<Box<(Label, Holders)>>,
    },
    FirstBranch {
        second: Label,
        entry: Holders,
        is_rare: bool,
    },
    /// A rare branch's steps start at `rare_from`.
    SecondBranch {
        join: Label,
        joined: Holders,
        rare_from: Option<usize>,
    },
}

/// The registers at the far end of an edge, while they are being chosen.
struct FarEnd {
    holders: Holders,
    taken: RegSet,
}

impl FarEnd {
    fn new() -> Self {
        FarEnd { holders: [None; Reg::PHYSICAL], taken: 0 }
    }

    /// Gives `reg` the first of `choices` that is still free.
    fn place(&mut self, reg: Reg, choices: RegSet) -> bool {
        let Some(physical) = members(choices & !self.taken).next() else { return false };
        self.holders[physical.index()] = Some(reg);
        self.taken |= only(physical);
        true
    }
}

fn find(holders: &Holders, reg: Reg) -> Option<Reg> {
    holders.iter().position(|&held| held == Some(reg)).map(Reg::new)
}

impl<E: Emitter> Allocator<'_, E> {
    fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    fn bind(&mut self, label: Label) {
        self.steps.push(Step::Label { label, is_loop: false });
    }

    /// Gives each register, where possible, the place of the one that it gets its value from.
    fn place_all(&self, far_end: &mut FarEnd, wanted: &[(Reg, Reg)]) {
        let mut unplaced = wanted.to_vec();
        unplaced
            .retain(|&(reg, source)| !far_end.place(reg, self.location(source).map_or(0, only)));
        for (reg, _) in unplaced {
            far_end.place(reg, self.emitter.allocatable(self.kind(reg).class));
        }
    }

    /// Continues with `holders`, less what is dead by now.
    fn resume(&mut self, holders: &Holders) {
        members(self.occupied).for_each(|physical| self.vacate(physical));
        for (index, held) in holders.iter().enumerate() {
            if let Some(reg) = held.filter(|&reg| !self.is_dead_after(reg, self.position)) {
                self.occupy(Reg::new(index), reg);
            }
        }
    }

    /// Notes that those of `regs` that are in registers have just got their values.
    fn define_all(&mut self, regs: impl Iterator<Item = Reg>) {
        let defined = regs.filter_map(|reg| Some(Step::Defined(reg, self.locations[reg.index()]?)));
        self.steps.extend(defined);
    }

    /// Makes the assignments, and puts every value where `far_end` has it.
    fn reconcile(&mut self, far_end: &Holders, assignments: &[(Reg, Reg)]) {
        let (mut moves, mut assigned) = (Vec::new(), 0);
        for &(reg, source) in assignments {
            let to = match find(far_end, reg) {
                Some(physical) => {
                    assigned |= only(physical);
                    Operand::Reg(physical)
                }
                None if self.slots.is_shared(source, reg) => continue,
                None => self.memory(reg).into(),
            };
            moves.push(Move { to, from: self.operand(source), kind: self.kind(reg) });
        }
        for physical in members(!assigned) {
            if let Some(reg) = far_end[physical.index()] {
                moves.push(Move {
                    to: physical.into(),
                    from: self.operand(reg),
                    kind: self.kind(reg),
                });
            }
        }
        super::moves::sequence(moves, &mut self.steps);
    }

    /// The values from outside that the loop itself reads, those that gain most from a register
    /// first, and whether the loop has no other inside it.
    fn invariants(&self, end: u32) -> (Vec<Reg>, bool) {
        let (mut weights, mut is_innermost) = (FxHashMap::<Reg, u32>::default(), true);
        let mut position = self.position + 1;
        while position < end {
            match &self.code.items[position as usize - 1] {
                Item::Inst(inst) => inst.for_each_source(|source| {
                    if self.liveness.start[source.index()] < self.position {
                        *weights.entry(source).or_default() += E::reload_cost(inst, source);
                    }
                }),
                Item::Loop(_) => {
                    (position, is_innermost) = (self.liveness.closers[&position], false)
                }
                _ => {}
            }
            position += 1;
        }
        let mut invariants: Vec<_> = weights.into_iter().collect();
        invariants.sort_unstable_by_key(|&(reg, weight)| (Reverse(weight), reg.index()));
        (invariants.into_iter().map(|(reg, _)| reg).collect(), is_innermost)
    }

    /// Parameters come first. What the body's own values leave over goes to invariants.
    fn choose_header(&mut self, first: &Moves, end: u32) -> Holders {
        let pressure = self.liveness.pressures[&self.position];
        let size = Class::ALL.map(|class| self.emitter.allocatable(class).count_ones());
        let take = |room: &mut [u32; 3], class: Class| {
            let left = room[class as usize].checked_sub(1);
            left.inspect(|&left| room[class as usize] = left).is_some()
        };
        let (mut invariants, is_innermost) = self.invariants(end);
        if is_innermost {
            let passing = self.holders.into_iter().flatten();
            let passing =
                passing.filter(|&it| !self.is_dead_after(it, end) && !invariants.contains(&it));
            invariants.extend(passing.collect::<Vec<_>>());
        }
        let mut room = std::array::from_fn(|class| size[class].saturating_sub(pressure[class] + 1));
        invariants.retain(|&reg| take(&mut room, self.kind(reg).class));

        let mut parameters = first.clone();
        parameters.sort_by_cached_key(|&(reg, _)| self.liveness.next_use(reg, self.position));
        let mut room = std::array::from_fn(|it| {
            if pressure[it] > size[it] { size[it] * PARAMETER_QUARTERS / 4 } else { size[it] }
        });
        parameters.retain(|&(reg, _)| take(&mut room, self.kind(reg).class));

        let wanted: Vec<_> =
            invariants.into_iter().map(|reg| (reg, reg)).chain(parameters).collect();
        let mut far_end = FarEnd::new();
        self.place_all(&mut far_end, &wanted);
        far_end.holders
    }

    pub(super) fn enter_loop(&mut self, first: &Moves) {
        let end = self.liveness.closers[&self.position];
        let header = self.choose_header(first, end);
        self.reconcile(&header, first);
        self.resume(&header);
        let top = self.label();
        self.steps.push(Step::Label { label: top, is_loop: true });
        self.define_all(first.iter().map(|&(parameter, _)| parameter));
        self.open.push(Open::Loop { top, header, exit: None });

        let Item::Repeat { next, .. } = &self.code.items[end as usize - 1] else { unreachable!() };
        for &(parameter, next) in next {
            let made = self.liveness.start[next.index()];
            match find(&header, parameter) {
                Some(physical) => self.hints[next.index()] = Some(physical),
                // The next value can go straight to the parameter's slot once that is free.
                None if made > self.position
                    && self.is_dead_after(parameter, made)
                    && self.kind(parameter) == self.kind(next)
                    && matches!(self.code.items[made as usize - 1], Item::Inst(_)) =>
                {
                    self.slots.share(next, parameter);
                }
                None => {}
            }
        }
    }

    pub(super) fn exit_loop(&mut self, condition: E::Condition) {
        let (label, holders) = (self.label(), self.holders);
        self.steps.push(Step::Jump(Some(condition), label));
        let Some(Open::Loop { exit, .. }) = self.open.last_mut() else { unreachable!() };
        *exit = Some(Box::new((label, holders)));
        self.resume(&holders);
    }

    pub(super) fn repeat(
        &mut self,
        condition: Option<E::Condition>,
        next: &Moves,
        results: &[Reg],
    ) {
        let Some(Open::Loop { top, header, exit }) = self.open.pop() else { unreachable!() };
        self.reconcile(&header, next);
        self.steps.push(Step::Jump(condition, top));
        let mut after = header;
        if let Some((label, holders)) = exit.map(|exit| *exit) {
            self.bind(label);
            after = holders;
        }
        for (&(parameter, _), &result) in next.iter().zip(results) {
            self.slots.keep_until(parameter, self.position);
            match find(&after, parameter) {
                Some(physical) => after[physical.index()] = Some(result),
                None => self.slots.share(result, parameter),
            }
        }
        self.resume(&after);
        self.define_all(results.iter().copied());
    }

    pub(super) fn branch(&mut self, condition: E::Condition, is_rare: bool) {
        let second = self.label();
        self.steps.push(Step::Jump(Some(condition), second));
        self.open.push(Open::FirstBranch { second, entry: self.holders, is_rare });
    }

    /// The first branch decides where values are after the join, and so needs few moves.
    pub(super) fn end_first_branch(&mut self, results: &Moves) {
        let Some(Open::FirstBranch { second, entry, is_rare }) = self.open.pop() else {
            unreachable!()
        };
        let end = self.liveness.closers[&self.position];
        let staying = self.holders.into_iter().flatten().filter(|&it| !self.is_dead_after(it, end));
        let wanted: Vec<_> = staying.map(|reg| (reg, reg)).chain(results.iter().copied()).collect();
        let mut far_end = FarEnd::new();
        self.place_all(&mut far_end, &wanted);
        self.reconcile(&far_end.holders, results);
        let join = self.label();
        if !is_rare {
            self.steps.push(Step::Jump(None, join));
        }
        let rare_from = is_rare.then_some(self.steps.len());
        self.bind(second);
        self.resume(&entry);
        self.open.push(Open::SecondBranch { join, joined: far_end.holders, rare_from });
    }

    pub(super) fn end_second_branch(&mut self, results: &Moves) {
        let Some(Open::SecondBranch { join, joined, rare_from }) = self.open.pop() else {
            unreachable!()
        };
        self.reconcile(&joined, results);
        if let Some(start) = rare_from {
            self.steps.push(Step::Jump(None, join));
            self.rare_steps.extend(self.steps.drain(start..));
        }
        self.bind(join);
        self.resume(&joined);
        for &(result, _) in results {
            self.slots.keep_until(result, self.position);
        }
        self.define_all(results.iter().map(|&(result, _)| result));
    }
}
