//! Describes x86-64 to the machine layer. The code has the System V convention on every system.

use std::arch::is_x86_feature_detected;

use hlo_cpu::Isa;

use super::instruction::{self, Code, Condition, FRAME, Inst, Item, RDI};
use super::opcodes::{CALL, Opcode};
use super::{encode, operands, peephole};
use crate::ir::Program;
use crate::machine::{
    Address, Class, Emitter, Frame, Kind, Operand, Reg, RegSet, Request, Residence, Usage, select,
};

/// Saves `rbx`, `rbp` and `r12` to `r15`, aligns the stack, and moves the argument to `rbp`.
const PROLOGUE: &[u8] = b"\x53\x55\x41\x54\x41\x55\x41\x56\x41\x57\x50\x48\x89\xfd";
const EPILOGUE: &[u8] = b"\x58\x41\x5f\x41\x5e\x41\x5d\x41\x5c\x5d\x5b\xc3";
/// `test al, al`, and a `jnz` whose distance follows in one byte.
const SKIP_IF_TRUE: &[u8] = b"\x84\xc0\x75";
/// Without it, the SSE instructions of the Rust code that follows would be slow.
const VZEROUPPER: &[u8] = b"\xc5\xf8\x77";
const NOPS: [&[u8]; 8] = [
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\x00",
    b"\x0f\x1f\x40\x00",
    b"\x0f\x1f\x44\x00\x00",
    b"\x66\x0f\x1f\x44\x00\x00",
    b"\x0f\x1f\x80\x00\x00\x00\x00",
    b"\x0f\x1f\x84\x00\x00\x00\x00\x00",
];
/// The size of the windows in which processors cache decoded instructions.
const LOOP_ALIGNMENT: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(crate) struct X86 {
    has_avx512: bool,
}

impl X86 {
    /// Gives nothing below AVX2, or if the processor lacks the instructions.
    pub fn new(isa: Isa) -> Option<Self> {
        let is_supported = (Isa::Avx2..=Isa::detect()).contains(&isa)
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("lzcnt");
        is_supported.then_some(X86 { has_avx512: isa == Isa::Avx512 })
    }

    pub(super) fn has_avx512(self) -> bool {
        self.has_avx512
    }
}

impl Emitter for X86 {
    type Opcode = Opcode;
    type Condition = Condition;

    const NAME: &'static str = "x86-64";
    /// A displacement has 32 bits and a sign, and an access adds an offset of its own.
    const MAX_SCRATCH_BYTES: usize = 1 << 29;
    const JUMP_BYTES: [usize; 2] = [1 << 31; 2];
    const MASKS_ACCESSES: bool = true;
    /// `rbx` and `r12` to `r15`.
    const CALLEE_SAVED: RegSet = 0xf008;

    fn vector_bytes(self) -> usize {
        if self.has_avx512 { 64 } else { 32 }
    }

    /// All of a class but its first register, and the stack and frame pointers.
    fn allocatable(self, class: Class) -> RegSet {
        match class {
            Class::General => 0xffce,
            Class::Mask if self.has_avx512 => 0xfe << 16,
            Class::Mask => 0,
            Class::Vector if self.has_avx512 => 0xffff_fffe << 32,
            Class::Vector => 0xfffe << 32,
        }
    }

    fn scratch(class: Class) -> Reg {
        instruction::first_of(class)
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn select(self, program: &Program) -> (Code, Vec<Request>) {
        select::select(self, program)
    }

    fn peephole(items: &mut [Item], usage: &mut Usage) {
        peephole::merge_loads(items, usage);
    }

    fn load(kind: Kind, from: Operand) -> Inst {
        instruction::load(kind, from)
    }

    fn store(kind: Kind, to: Address, from: Reg) -> Inst {
        instruction::store(kind, to, from)
    }

    fn can_read(inst: &Inst, bytes: u8) -> bool {
        inst.can_read(bytes)
    }

    fn reload_cost(inst: &Inst, source: Reg) -> u32 {
        operands::reload_cost(inst, source)
    }

    fn arrange(inst: &mut Inst, residence: &impl Residence) {
        operands::arrange(inst, residence);
    }

    fn encode(inst: &Inst, out: &mut Vec<u8>) {
        encode::encode(inst, out);
    }

    fn prologue(out: &mut Vec<u8>) {
        out.extend_from_slice(PROLOGUE);
    }

    fn epilogue(out: &mut Vec<u8>) {
        out.extend_from_slice(VZEROUPPER);
        out.extend_from_slice(EPILOGUE);
    }

    fn call(out: &mut Vec<u8>) {
        out.extend_from_slice(VZEROUPPER);
        Self::encode(&Inst::load(Kind::GENERAL, FRAME).dst(RDI), out);
        Self::encode(&Inst::scalar(CALL).rm(Frame::callback()), out);
        out.extend_from_slice(SKIP_IF_TRUE);
        out.push(EPILOGUE.len() as u8);
        out.extend_from_slice(EPILOGUE);
    }

    fn align_loop(out: &mut Vec<u8>) {
        while !out.len().is_multiple_of(LOOP_ALIGNMENT) {
            let gap = LOOP_ALIGNMENT - out.len() % LOOP_ALIGNMENT;
            out.extend_from_slice(NOPS[gap.min(NOPS.len()) - 1]);
        }
    }

    fn jump(condition: Option<Condition>, _: bool, out: &mut Vec<u8>) {
        match condition {
            Some(condition) => out.extend_from_slice(&[0x0f, 0x80 | condition.0]),
            None => out.push(0xe9),
        }
        out.extend_from_slice(&[0; 4]);
    }

    fn patch_jump(code: &mut [u8], distance: isize) {
        *code.last_chunk_mut().expect("a jump") = (distance as i32).to_le_bytes();
    }
}
