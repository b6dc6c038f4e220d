//! Register allocation, in one forward pass.
//!
//! When registers run out, the value whose next use is furthest away loses its own. A value that is
//! ever read from memory is stored once, where it is defined, so eviction costs nothing and holds
//! on every path. Loops and branches reconcile the registers at their edges.

mod edges;
mod liveness;
mod moves;
mod slots;

use self::edges::Open;
use self::liveness::Liveness;
pub(super) use self::slots::Slots;
use super::emitter::{Emitter, Residence};
use super::frame::Frame;
use super::instruction::{Address, Base, Code, Inst, Item, Operand};
use super::register::{Kind, Reg, RegSet};

pub(super) type Label = u32;

/// Where the function returns.
const END: Label = 0;

/// Code on physical registers.
pub(super) enum Step<E: Emitter> {
    Inst(Inst<E>),
    /// The virtual register is now in the physical one, from where it is stored if it is spilled.
    Defined(Reg, Reg),
    Label {
        label: Label,
        is_loop: bool,
    },
    Jump(Option<E::Condition>, Label),
    /// Calls the frame's callback.
    Call,
    Return,
}

/// The virtual register that each physical one holds.
type Holders = [Option<Reg>; Reg::PHYSICAL];

fn members(mut set: RegSet) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Reg::new(set.trailing_zeros() as usize));
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn only(reg: Reg) -> RegSet {
    1 << reg.index()
}

struct Allocator<'a, E: Emitter> {
    code: &'a Code<E>,
    emitter: E,
    saved_offset: usize,
    liveness: Liveness,
    slots: Slots,
    position: u32,
    holders: Holders,
    occupied: RegSet,
    /// The registers that the current instruction reads.
    locked: RegSet,
    locations: Vec<Option<Reg>>,
    /// The physical register that would save a move at a loop's end.
    hints: Vec<Option<Reg>>,
    open: Vec<Open>,
    labels: Label,
    steps: Vec<Step<E>>,
    rare_steps: Vec<Step<E>>,
}

pub(super) fn allocate<E: Emitter>(
    emitter: E,
    code: &Code<E>,
    saved_offset: usize,
) -> (Vec<Step<E>>, Slots) {
    let (count, liveness) = (code.registers.len(), Liveness::new(code));
    let mut allocator = Allocator {
        code,
        emitter,
        saved_offset,
        liveness,
        slots: Slots::new(count),
        position: 0,
        holders: [None; Reg::PHYSICAL],
        occupied: 0,
        locked: 0,
        locations: vec![None; count],
        hints: vec![None; count],
        open: Vec::new(),
        labels: END + 1,
        // Most items become an instruction and a definition, and some need a move too.
        steps: Vec::with_capacity(code.items.len() * 5 / 2),
        rare_steps: Vec::new(),
    };
    for item in &code.items {
        allocator.position += 1;
        match item {
            Item::Inst(inst) => allocator.instruction(*inst),
            Item::Call => allocator.call(),
            Item::Leave(condition) => allocator.steps.push(Step::Jump(Some(*condition), END)),
            Item::Loop(first) => allocator.enter_loop(first),
            Item::Exit(condition, _) => allocator.exit_loop(*condition),
            Item::Repeat { condition, next, results } => {
                allocator.repeat(*condition, next, results)
            }
            Item::If { second, is_rare } => allocator.branch(*second, *is_rare),
            Item::Else(results) => allocator.end_first_branch(results),
            Item::EndIf(results) => allocator.end_second_branch(results),
        }
    }
    let Allocator { mut steps, rare_steps, mut slots, liveness, .. } = allocator;
    steps.extend([Step::Label { label: END, is_loop: false }, Step::Return]);
    steps.extend(rare_steps);
    slots.lay_out(code, &liveness);
    (steps, slots)
}

impl<E: Emitter> Allocator<'_, E> {
    fn kind(&self, reg: Reg) -> Kind {
        self.code.registers[reg.index()].kind
    }

    fn location(&self, reg: Reg) -> Option<Reg> {
        self.locations[reg.index()]
    }

    fn is_dead_after(&self, reg: Reg, position: u32) -> bool {
        self.liveness.end[reg.index()] <= position
    }

    /// Where `reg` can be read from memory.
    fn memory(&mut self, reg: Reg) -> Address {
        self.code.registers[reg.index()].home.unwrap_or_else(|| self.slots.spill(reg))
    }

    fn operand(&mut self, reg: Reg) -> Operand {
        self.location(reg).map_or_else(|| self.memory(reg).into(), Operand::Reg)
    }

    fn occupy(&mut self, physical: Reg, reg: Reg) {
        self.vacate(physical);
        (self.holders[physical.index()], self.locations[reg.index()]) = (Some(reg), Some(physical));
        self.occupied |= only(physical);
    }

    fn vacate(&mut self, physical: Reg) {
        if let Some(reg) = self.holders[physical.index()].take() {
            self.locations[reg.index()] = None;
            self.occupied &= !only(physical);
        }
    }

    /// An unlocked register for `reg`: a preferred one if it is free, else any, else the least needed.
    fn choose(&mut self, reg: Reg, preferred: RegSet) -> Reg {
        let candidates = self.emitter.allocatable(self.kind(reg).class) & !self.locked;
        let free = candidates & !self.occupied;
        let hinted = self.hints[reg.index()].map_or(0, only);
        let choice =
            [free & hinted, free & preferred, free].into_iter().find_map(|set| members(set).next());
        choice.unwrap_or_else(|| {
            let next_use = |physical: &Reg| {
                self.holders[physical.index()]
                    .map(|held| self.liveness.next_use(held, self.position))
            };
            members(candidates).max_by_key(next_use).expect("more registers than operands")
        })
    }

    /// Brings `reg` into a physical register and locks that.
    fn require(&mut self, reg: Reg) -> Reg {
        if !reg.is_virtual() {
            return reg;
        }
        let physical = self.location(reg).unwrap_or_else(|| {
            let physical = self.choose(reg, 0);
            self.copy_to(physical, reg);
            self.occupy(physical, reg);
            physical
        });
        self.locked |= only(physical);
        physical
    }

    fn copy_to(&mut self, physical: Reg, reg: Reg) {
        let source = self.operand(reg);
        self.steps.push(Step::Inst(Inst::load(self.kind(reg), source).dst(physical)));
    }

    fn instruction(&mut self, mut inst: Inst<E>) {
        E::arrange(&mut inst, self);
        self.locked = 0;
        inst.for_each_source(|source| self.locked |= self.location(source).map_or(0, only));
        let mut out = inst;
        out.a = inst.a.map(|a| self.require(a));
        out.mask = inst.mask.map(|mask| self.require(mask));
        out.rm = match inst.rm {
            Operand::Reg(reg)
                if self.location(reg).is_none() && E::can_read(&inst, self.kind(reg).bytes) =>
            {
                self.memory(reg).into()
            }
            Operand::Reg(reg) => self.require(reg).into(),
            Operand::Memory(address) => {
                let base = match address.base {
                    Base::Reg(base) => Base::Reg(self.require(base)),
                    other => other,
                };
                Address { base, index: address.index.map(|it| self.require(it)), ..address }.into()
            }
            other => other,
        };
        out.dst = inst.dst.zip(inst.tied).map(|(dst, tied)| match self.location(tied) {
            // A gather writes its destination while it still reads its index.
            Some(physical)
                if self.is_reusable(tied) && inst.address_registers()[1] != Some(tied) =>
            {
                physical
            }
            _ => {
                let physical = self.choose(dst, 0);
                self.copy_to(physical, tied);
                physical
            }
        });
        let before = self.occupied;
        inst.for_each_source(|source| {
            if let Some(physical) = self.location(source).filter(|_| self.is_reusable(source)) {
                self.vacate(physical);
            }
        });
        let Some(dst) = inst.dst else { return self.steps.push(Step::Inst(out)) };
        self.locked = 0;
        let physical = out.dst.unwrap_or_else(|| self.choose(dst, before));
        self.occupy(physical, dst);
        self.steps.extend([Step::Inst(out.dst(physical)), Step::Defined(dst, physical)]);
    }

    fn call(&mut self) {
        let exposed = members(self.occupied & !E::CALLEE_SAVED);
        let exposed = exposed.filter_map(|it| Some((it, self.kind(self.holders[it.index()]?))));
        let exposed: Vec<_> = exposed.collect();
        let offset = self.saved_offset;
        let saved = |reg| Frame::saved(offset, reg);
        let saves = exposed.iter().map(|&(reg, kind)| Inst::store(kind, saved(reg), reg));
        self.steps.extend(saves.map(Step::Inst));
        self.steps.push(Step::Call);
        let restores = exposed.iter().map(|&(reg, kind)| Inst::load(kind, saved(reg)).dst(reg));
        self.steps.extend(restores.map(Step::Inst));
    }
}

impl<E: Emitter> Residence for Allocator<'_, E> {
    fn is_in_register(&self, reg: Reg) -> bool {
        self.location(reg).is_some()
    }

    fn is_reusable(&self, reg: Reg) -> bool {
        self.is_in_register(reg) && self.is_dead_after(reg, self.position)
    }
}
