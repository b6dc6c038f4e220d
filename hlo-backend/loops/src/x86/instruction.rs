//! Machine instructions, first on virtual registers and then on physical ones.

use std::num::NonZeroU32;

use super::opcodes::{self, Opcode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Class {
    General,
    Mask,
    Vector,
}

/// A register. The first 64 are physical: general ones from 0, masks from 16, vectors from 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reg(NonZeroU32);

impl Reg {
    pub const PHYSICAL: usize = 64;
    /// `rbp`: spills lie below it, and the [`Frame`](super::frame::Frame) starts at it.
    pub const FRAME: Reg = Reg::new(5);
    pub const RDI: Reg = Reg::new(7);

    pub const fn new(index: usize) -> Self {
        Reg(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub fn is_virtual(self) -> bool {
        self.index() >= Self::PHYSICAL
    }

    /// The class of a physical register.
    pub fn class(self) -> Class {
        match self.index() {
            ..16 => Class::General,
            16..32 => Class::Mask,
            _ => Class::Vector,
        }
    }

    /// The number of a physical register within its class.
    pub fn number(self) -> u8 {
        (self.index() - self.class().scratch().index()) as u8
    }
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Mask, Class::Vector];

    /// The class's first register, which is kept free for moves.
    pub fn scratch(self) -> Reg {
        Reg::new(16 * self as usize)
    }
}

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Kind {
    pub class: Class,
    pub bytes: u8,
}

impl Kind {
    pub const GENERAL: Kind = Kind { class: Class::General, bytes: 8 };
    pub const MASK: Kind = Kind { class: Class::Mask, bytes: 2 };

    /// Copies from a register or from memory; the destination is still to be set.
    pub fn load(self, from: impl Into<Operand>) -> Inst {
        let (from, width) = (from.into(), self.bytes.max(16));
        let op = match (self.class, from) {
            (Class::General, _) => opcodes::MOV.wide(true),
            (Class::Mask, _) => opcodes::KMOVW,
            (Class::Vector, Operand::Reg(_)) => opcodes::VMOVAPS,
            (Class::Vector, _) => self.sized(opcodes::VMOV),
        };
        Inst::new(op, width).rm(from)
    }

    pub fn store(self, to: Address, from: Reg) -> Inst {
        let op = match self.class {
            Class::General => opcodes::MOV_STORE.wide(true),
            Class::Mask => opcodes::KMOVW_STORE,
            Class::Vector => self.sized(opcodes::VMOV_STORE),
        };
        Inst::new(op, self.bytes.max(16)).a(from).rm(to)
    }

    fn sized(self, op: Opcode) -> Opcode {
        op.float(self.bytes == 8, self.bytes < 16)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct RegInfo {
    pub kind: Kind,
    /// Where a constant or a parameter always is. No instruction defines such a register.
    pub home: Option<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Reg(Reg),
    /// The constants before the code.
    Pool,
    /// The spill slot of a virtual register.
    Slot(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: Base,
    /// A general register, or a vector in a gather or scatter.
    pub index: Option<Reg>,
    pub scale: u8,
    pub offset: i32,
}

impl Address {
    pub fn new(base: Base, offset: i32) -> Self {
        Address { base, index: None, scale: 1, offset }
    }

    pub fn frame(offset: usize) -> Self {
        Address::new(Base::Reg(Reg::FRAME), offset as i32)
    }

    pub fn indexed(self, index: Reg, scale: usize) -> Self {
        Address { index: Some(index), scale: scale as u8, ..self }
    }

    pub fn plus(self, offset: i32) -> Self {
        Address { offset: self.offset + offset, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    None,
    Reg(Reg),
    Memory(Address),
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Operand::Reg(reg)
    }
}

impl From<Address> for Operand {
    fn from(address: Address) -> Self {
        Operand::Memory(address)
    }
}

/// One instruction, with its operands named by role.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inst {
    pub op: Opcode,
    /// The vector length in bytes.
    pub width: u8,
    pub dst: Option<Reg>,
    /// The value that `dst` holds beforehand, for instructions that read it.
    pub tied: Option<Reg>,
    pub a: Option<Reg>,
    /// The source that may be in memory, or a store's destination.
    pub rm: Operand,
    /// A mask register, or the vector that AVX2 takes as a mask.
    pub mask: Option<Reg>,
    /// Whether lanes outside the mask become zero.
    pub zeroing: bool,
    pub immediate: i32,
}

impl Inst {
    pub fn new(op: Opcode, width: u8) -> Self {
        let (dst, tied, a, mask) = (None, None, None, None);
        Inst { op, width, dst, tied, a, rm: Operand::None, mask, zeroing: false, immediate: 0 }
    }

    /// An instruction that has no vector length to choose.
    pub fn scalar(op: Opcode) -> Self {
        Inst::new(op, 16)
    }

    pub fn dst(self, dst: Reg) -> Self {
        Inst { dst: Some(dst), ..self }
    }

    pub fn tied(self, tied: Reg) -> Self {
        Inst { tied: Some(tied), ..self }
    }

    pub fn a(self, a: Reg) -> Self {
        Inst { a: Some(a), ..self }
    }

    pub fn rm(self, rm: impl Into<Operand>) -> Self {
        Inst { rm: rm.into(), ..self }
    }

    pub fn mask(self, mask: impl Into<Option<Reg>>) -> Self {
        Inst { mask: mask.into(), ..self }
    }

    pub fn immediate(self, immediate: i32) -> Self {
        Inst { immediate, ..self }
    }

    /// The registers that the address is made from.
    pub fn address_registers(&self) -> [Option<Reg>; 2] {
        match self.rm {
            Operand::Memory(Address { base: Base::Reg(base), index, .. }) => [Some(base), index],
            _ => [None, None],
        }
    }

    /// Visits the virtual registers that are read.
    #[inline]
    pub fn for_each_source(&self, mut visit: impl FnMut(Reg)) {
        let [base, index] = self.address_registers();
        let rm = if let Operand::Reg(reg) = self.rm { Some(reg) } else { base };
        for source in [self.tied, self.a, self.mask, rm, index] {
            if let Some(source) = source.filter(|it| it.is_virtual()) {
                visit(source);
            }
        }
    }

    /// Exchanges the operands of a commutative instruction.
    pub fn commute(&mut self) {
        let other = if self.a.is_some() { &mut self.a } else { &mut self.tied };
        if let (true, Some(first), Operand::Reg(second)) = (self.op.commutes, other, &mut self.rm) {
            std::mem::swap(first, second);
        }
    }

    /// Whether `rm` may instead be read from memory that has only so many bytes.
    pub fn can_read(&self, bytes: u8) -> bool {
        self.op.memory_bytes(self.width).is_some_and(|read| read <= bytes)
    }
}

/// A condition on the flags, by its number in the instruction set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Condition(pub u8);

impl Condition {
    pub const BELOW: Self = Condition(0x2);
    pub const ABOVE_OR_EQUAL: Self = Condition(0x3);
    pub const EQUAL: Self = Condition(0x4);
    pub const NOT_EQUAL: Self = Condition(0x5);
    pub const BELOW_OR_EQUAL: Self = Condition(0x6);
    pub const ABOVE: Self = Condition(0x7);
    pub const UNORDERED: Self = Condition(0xa);
    pub const LESS: Self = Condition(0xc);
    pub const LESS_OR_EQUAL: Self = Condition(0xe);

    pub fn negated(self) -> Self {
        Condition(self.0 ^ 1)
    }
}

/// Simultaneous assignments, as destination and source.
pub(super) type Moves = Vec<(Reg, Reg)>;

/// Code on virtual registers, each assigned in one place, with structured control flow.
#[derive(Debug)]
pub(super) enum Item {
    Inst(Inst),
    /// Calls the frame's callback, preserving every register.
    Call,
    /// Starts a loop, giving its parameters their first values.
    Loop(Moves),
    /// Leaves the loop, whose parameters these are, on a condition.
    Exit(Condition, Vec<Reg>),
    /// Gives the parameters their next values and repeats, on the condition or else until `Exit`.
    /// The `results` are the parameters' last values.
    Repeat {
        condition: Option<Condition>,
        next: Moves,
        results: Vec<Reg>,
    },
    /// Goes to the second branch on the condition. A rare one is placed out of line.
    If {
        second: Condition,
        is_rare: bool,
    },
    /// Ends the first branch, giving the results their values.
    Else(Moves),
    EndIf(Moves),
}

impl Item {
    pub fn for_each_source(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Item::Inst(inst) => inst.for_each_source(visit),
            Item::Call | Item::If { .. } => {}
            Item::Exit(_, parameters) => parameters.iter().copied().for_each(visit),
            Item::Loop(moves)
            | Item::Repeat { next: moves, .. }
            | Item::Else(moves)
            | Item::EndIf(moves) => {
                moves.iter().for_each(|&(_, source)| visit(source));
            }
        }
    }

    pub fn for_each_result(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Item::Inst(inst) => inst.dst.into_iter().for_each(visit),
            Item::Loop(moves) | Item::Else(moves) => moves.iter().for_each(|&(it, _)| visit(it)),
            Item::Repeat { results, .. } => results.iter().copied().for_each(visit),
            _ => {}
        }
    }
}

/// What instruction selection hands to register allocation.
pub(super) struct Code {
    pub items: Vec<Item>,
    /// By register index; the entries of physical registers mean nothing.
    pub registers: Vec<RegInfo>,
    pub pool: Vec<u8>,
}
