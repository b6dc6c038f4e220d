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
use super::frame::Frame;
use super::instruction::{Address, Base, Class, Code, Condition, Inst, Item, Kind, Operand, Reg};
use super::opcodes::{self, FMA_TO_132, FMA_TO_213};
use hlo_cpu::Isa;

pub(super) type Label = u32;

/// Code on physical registers.
pub(super) enum Step {
    Inst(Inst),
    /// The virtual register is now in the physical one, from where it is stored if it is spilled.
    Defined(Reg, Reg),
    Label {
        label: Label,
        is_loop: bool,
    },
    Jump(Option<Condition>, Label),
    ZeroUpper,
    Return,
}

/// The virtual register that each physical one holds.
type Holders = [Option<Reg>; Reg::PHYSICAL];

/// A set of physical registers.
type Set = u64;

/// `rbx` and `r12` to `r15`.
const CALLEE_SAVED: Set = 0xf008;

fn members(mut set: Set) -> impl Iterator<Item = Reg> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| Reg::new(set.trailing_zeros() as usize));
        set &= set.wrapping_sub(1);
        lowest
    })
}

fn only(reg: Reg) -> Set {
    1 << reg.index()
}

struct Allocator<'a> {
    code: &'a Code,
    isa: Isa,
    saved_offset: usize,
    liveness: Liveness,
    slots: Slots,
    position: u32,
    holders: Holders,
    occupied: Set,
    /// The registers that the current instruction reads.
    locked: Set,
    locations: Vec<Option<Reg>>,
    /// The physical register that would save a move at a loop's end.
    hints: Vec<Option<Reg>>,
    open: Vec<Open>,
    labels: Label,
    steps: Vec<Step>,
    rare_steps: Vec<Step>,
}

pub(super) fn allocate(code: &Code, isa: Isa, saved_offset: usize) -> (Vec<Step>, Slots) {
    let (count, liveness) = (code.registers.len(), Liveness::new(code));
    let mut allocator = Allocator {
        code,
        isa,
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
        labels: 0,
        steps: Vec::with_capacity(code.items.len() * 5 / 2),
        rare_steps: Vec::new(),
    };
    for item in &code.items {
        allocator.position += 1;
        match item {
            Item::Inst(inst) => allocator.instruction(*inst),
            Item::Call => allocator.call(),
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
    steps.extend([Step::ZeroUpper, Step::Return]);
    steps.extend(rare_steps);
    slots.lay_out(code, &liveness);
    (steps, slots)
}

impl Allocator<'_> {
    fn kind(&self, reg: Reg) -> Kind {
        self.code.registers[reg.index()].kind
    }

    /// All of a class but its scratch register, and the stack and frame pointers.
    fn allocatable(&self, class: Class) -> Set {
        match class {
            Class::General => 0xffce,
            Class::Mask => 0xfe << 16,
            Class::Vector if self.isa == Isa::Avx512 => 0xffff_fffe << 32,
            Class::Vector => 0xfffe << 32,
        }
    }

    fn location(&self, reg: Reg) -> Option<Reg> {
        self.locations[reg.index()]
    }

    fn is_dead_after(&self, reg: Reg, position: u32) -> bool {
        self.liveness.end[reg.index()] <= position
    }

    /// Whether the current instruction may overwrite the register that holds `reg`.
    fn is_reusable(&self, reg: Reg) -> bool {
        self.location(reg).is_some() && self.is_dead_after(reg, self.position)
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
    fn choose(&mut self, reg: Reg, preferred: Set) -> Reg {
        let candidates = self.allocatable(self.kind(reg).class) & !self.locked;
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
        self.steps.push(Step::Inst(self.kind(reg).load(source).dst(physical)));
    }

    /// Orders the operands so that one in memory is `rm`, and one that dies here is tied.
    fn arrange(&self, inst: &mut Inst) {
        let Operand::Reg(second) = inst.rm else { return self.arrange_fma(inst) };
        let prefers_swap = match (inst.a, inst.tied) {
            (Some(first), _) => self.location(first).is_none(),
            (None, Some(tied)) => !self.is_reusable(tied) && self.is_reusable(second),
            (None, None) => false,
        };
        if prefers_swap {
            inst.commute();
        }
        self.arrange_fma(inst);
    }

    fn arrange_fma(&self, inst: &mut Inst) {
        let Some(addend) = inst.tied.filter(|&it| inst.op.is_fma() && !self.is_reusable(it)) else {
            return;
        };
        if matches!(inst.rm, Operand::Reg(second) if self.is_reusable(second)) {
            inst.commute();
        }
        let Some(factor) = inst.a.filter(|&factor| self.is_reusable(factor)) else { return };
        *inst = match inst.rm {
            Operand::Reg(other) if self.location(addend).is_none() => {
                Inst { op: inst.op.plus(FMA_TO_213), ..inst.a(other).rm(addend) }
            }
            _ => Inst { op: inst.op.plus(FMA_TO_132), ..inst.a(addend) },
        }
        .tied(factor);
    }

    fn instruction(&mut self, mut inst: Inst) {
        self.arrange(&mut inst);
        self.locked = 0;
        inst.for_each_source(|source| self.locked |= self.location(source).map_or(0, only));
        let mut out = inst;
        out.a = inst.a.map(|a| self.require(a));
        out.mask = inst.mask.map(|mask| self.require(mask));
        out.rm = match inst.rm {
            Operand::Reg(reg)
                if self.location(reg).is_none() && inst.can_read(self.kind(reg).bytes) =>
            {
                self.memory(reg).into()
            }
            Operand::Reg(reg) => self.require(reg).into(),
            Operand::Memory(address @ Address { base: Base::Reg(base), index, .. }) => {
                let (base, index) =
                    (Base::Reg(self.require(base)), index.map(|it| self.require(it)));
                Address { base, index, ..address }.into()
            }
            other => other,
        };
        out.dst = inst.dst.zip(inst.tied).map(|(dst, tied)| match self.location(tied) {
            // A gather faults if its destination is its index.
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
        let exposed = members(self.occupied & !CALLEE_SAVED);
        let exposed = exposed.filter_map(|it| Some((it, self.kind(self.holders[it.index()]?))));
        let exposed: Vec<_> = exposed.collect();
        let offset = self.saved_offset;
        let saved = |reg| Frame::saved(offset, reg);
        let saves = exposed.iter().map(|&(reg, kind)| kind.store(saved(reg), reg));
        self.steps.extend(saves.map(Step::Inst));
        self.steps.extend([
            Step::ZeroUpper,
            Step::Inst(Kind::GENERAL.load(Reg::FRAME).dst(Reg::RDI)),
            Step::Inst(Inst::scalar(opcodes::CALL).rm(Frame::callback())),
        ]);
        let restores = exposed.iter().map(|&(reg, kind)| kind.load(saved(reg)).dst(reg));
        self.steps.extend(restores.map(Step::Inst));
    }
}
