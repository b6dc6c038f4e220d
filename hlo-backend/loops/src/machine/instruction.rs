//! Machine instructions, first on virtual registers and then on physical ones.

use super::emitter::Emitter;
use super::register::{Kind, Reg};

#[derive(Clone, Copy, Debug)]
pub(crate) struct RegInfo {
    pub kind: Kind,
    /// Where a constant or a parameter always is. No instruction defines such a register.
    pub home: Option<Address>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    Reg(Reg),
    /// The [`Frame`](super::Frame), below which the spill slots lie.
    Frame,
    /// The constants before the code.
    Pool,
    /// The spill slot of a virtual register.
    Slot(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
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
        Address::new(Base::Frame, offset as i32)
    }

    pub fn indexed(self, index: Reg, scale: usize) -> Self {
        Address { index: Some(index), scale: scale as u8, ..self }
    }

    pub fn plus(self, offset: i32) -> Self {
        Address { offset: self.offset + offset, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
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
pub(crate) struct Inst<E: Emitter> {
    pub op: E::Opcode,
    /// The vector length in bytes.
    pub width: u8,
    pub dst: Option<Reg>,
    /// The value that `dst` holds beforehand, for instructions that read it.
    pub tied: Option<Reg>,
    pub a: Option<Reg>,
    /// The second source, or the address of a load or store.
    pub rm: Operand,
    /// A third source: a mask register, or a vector that serves as one.
    pub mask: Option<Reg>,
    /// Whether lanes outside the mask become zero.
    pub zeroing: bool,
    pub immediate: i32,
}

impl<E: Emitter> Inst<E> {
    pub fn new(op: E::Opcode, width: u8) -> Self {
        let (dst, tied, a, mask) = (None, None, None, None);
        Inst { op, width, dst, tied, a, rm: Operand::None, mask, zeroing: false, immediate: 0 }
    }

    /// Copies from a register or from memory; the destination is still to be set.
    pub fn load(kind: Kind, from: impl Into<Operand>) -> Self {
        E::load(kind, from.into())
    }

    pub fn store(kind: Kind, to: Address, from: Reg) -> Self {
        E::store(kind, to, from)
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
            Operand::Memory(Address { index, .. }) => [None, index],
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
}

/// Simultaneous assignments, as destination and source.
pub(crate) type Moves = Vec<(Reg, Reg)>;

/// Code on virtual registers, each assigned in one place, with structured control flow.
#[derive(Debug)]
pub(crate) enum Item<E: Emitter> {
    Inst(Inst<E>),
    /// Calls the frame's callback, preserving every register. That may end the program.
    Call,
    /// Leaves the function on a condition.
    Leave(E::Condition),
    /// Starts a loop, giving its parameters their first values.
    Loop(Moves),
    /// Leaves the loop, whose parameters these are, on a condition.
    Exit(E::Condition, Vec<Reg>),
    /// Gives the parameters their next values and repeats, on the condition or else until `Exit`.
    /// The `results` are the parameters' last values.
    Repeat {
        condition: Option<E::Condition>,
        next: Moves,
        results: Vec<Reg>,
    },
    /// Goes to the second branch on the condition. A rare one is placed out of line.
    If {
        second: E::Condition,
        is_rare: bool,
    },
    /// Ends the first branch, giving the results their values.
    Else(Moves),
    EndIf(Moves),
}

impl<E: Emitter> Item<E> {
    pub fn for_each_source(&self, mut visit: impl FnMut(Reg)) {
        match self {
            Item::Inst(inst) => inst.for_each_source(visit),
            Item::Call | Item::Leave(_) | Item::If { .. } => {}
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
pub(crate) struct Code<E: Emitter> {
    pub items: Vec<Item<E>>,
    /// By register index; the entries of physical registers mean nothing.
    pub registers: Vec<RegInfo>,
    pub pool: Vec<u8>,
}
