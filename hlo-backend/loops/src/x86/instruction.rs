//! The registers, conditions and moves of x86-64.

use super::X86;
use super::opcodes::{self, Opcode};
use crate::machine::{self, Address, Class, Kind, Operand, Reg};

pub(super) type Inst = machine::Inst<X86>;
pub(super) type Item = machine::Item<X86>;
pub(super) type Code = machine::Code<X86>;

/// `rbp`, which points to the frame.
pub(super) const FRAME: Reg = Reg::new(5);
pub(super) const RDI: Reg = Reg::new(7);

/// General registers count from 0, masks from 16 and vectors from 32.
pub(super) fn first_of(class: Class) -> Reg {
    Reg::new(16 * class as usize)
}

/// The class of a physical register.
pub(super) fn class_of(reg: Reg) -> Class {
    match reg.index() {
        ..16 => Class::General,
        16..32 => Class::Mask,
        _ => Class::Vector,
    }
}

/// The number of a physical register within its class.
pub(super) fn number_of(reg: Reg) -> u8 {
    (reg.index() - first_of(class_of(reg)).index()) as u8
}

pub(super) fn load(kind: Kind, from: Operand) -> Inst {
    let op = match (kind.class, from) {
        (Class::General, _) => opcodes::MOV.wide(true),
        (Class::Mask, _) => opcodes::KMOVW,
        (Class::Vector, Operand::Reg(_)) => opcodes::VMOVAPS,
        (Class::Vector, _) => sized(kind, opcodes::VMOV),
    };
    Inst::new(op, kind.bytes.max(16)).rm(from)
}

pub(super) fn store(kind: Kind, to: Address, from: Reg) -> Inst {
    let op = match kind.class {
        Class::General => opcodes::MOV_STORE.wide(true),
        Class::Mask => opcodes::KMOVW_STORE,
        Class::Vector => sized(kind, opcodes::VMOV_STORE),
    };
    Inst::new(op, kind.bytes.max(16)).a(from).rm(to)
}

fn sized(kind: Kind, op: Opcode) -> Opcode {
    op.float(kind.bytes == 8, kind.bytes < 16)
}

impl Inst {
    /// An instruction that has no vector length to choose.
    pub fn scalar(op: Opcode) -> Self {
        Inst::new(op, 16)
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
pub(crate) struct Condition(pub u8);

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
