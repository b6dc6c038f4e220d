//! Describes AArch64 to the machine layer.
//!
//! The code keeps to what the conventions of Linux, macOS and Windows have in common. It takes 160
//! bytes of the stack, which need no probe, and links a frame record so that profilers can walk past it.

use super::encode::{self, add_offset, push};
use super::instruction::{
    self, Code, Condition, FRAME, FRAME_BIAS, Inst, Item, POOL, SCRATCH, ZERO, vector,
};
use super::opcodes::{BIF, BIT, BSL, Opcode};
use super::pairs;
use crate::ir::Program;
use crate::machine::{
    Address, Base, Class, Emitter, Frame, Kind, Operand, Reg, RegSet, Request, Residence, Usage,
    select,
};

/// `stp x29, x30, [sp, #-160]!` and `ldp x29, x30, [sp], #160`.
const PUSH_RECORD: u32 = 0xa9b6_7bfd;
const POP_RECORD: u32 = 0xa8ca_7bfd;
const FRAME_RECORD: Reg = Reg::new(29);
const ARGUMENT: Reg = Reg::new(0);
/// `adr x20, .`
const OWN_ADDRESS: u32 = 0x1000_0014;
/// `blr x16`
const CALL_SCRATCH: u32 = 0xd63f_0200;
/// `tbnz w0, #0`, without its distance.
const SKIP_IF_TRUE: u32 = 0x3700_0000;
const RETURN: u32 = 0xd65f_03c0;
const NOP: u32 = 0xd503_201f;
/// `b` and `b.cond`, without their distances.
const JUMP: u32 = 0x1400_0000;
const JUMP_IF: u32 = 0x5400_0000;
/// The four instructions that the narrower cores fetch at once.
const LOOP_ALIGNMENT: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aarch64;

impl Emitter for Aarch64 {
    type Opcode = Opcode;
    type Condition = Condition;

    const NAME: &'static str = "aarch64";
    /// An offset has 32 bits and a sign, and an access adds one of its own.
    const MAX_SCRATCH_BYTES: usize = 1 << 29;
    const JUMP_BYTES: [usize; 2] = [1 << 20, 1 << 27];
    const MASKS_ACCESSES: bool = false;
    /// `x19` to `x28`. Of `v8` to `v15` only the low halves are preserved.
    const CALLEE_SAVED: RegSet = 0x1ff8_0000;

    fn vector_bytes(self) -> usize {
        16
    }

    /// `x0` to `x15`, `x21` to `x28`, and all vectors but the last. `x18` is the platform's.
    fn allocatable(self, class: Class) -> RegSet {
        match class {
            Class::General => 0x1fe0_ffff,
            Class::Mask => 0,
            Class::Vector => 0x7fff_ffff << 32,
        }
    }

    fn scratch(class: Class) -> Reg {
        if class == Class::Vector { vector(31) } else { SCRATCH }
    }

    fn negated(condition: Condition) -> Condition {
        condition.negated()
    }

    fn select(self, program: &Program) -> (Code, Vec<Request>) {
        select::select(self, program)
    }

    fn peephole(_: &mut [Item], _: &mut Usage) {}

    fn load(kind: Kind, from: Operand) -> Inst {
        instruction::load(kind, from)
    }

    fn store(kind: Kind, to: Address, from: Reg) -> Inst {
        instruction::store(kind, to, from)
    }

    fn can_read(_: &Inst, _: u8) -> bool {
        false
    }

    /// What is overwritten has to be copied even from a register, and a load does that as well.
    fn reload_cost(inst: &Inst, source: Reg) -> u32 {
        if inst.tied == Some(source) { 1 } else { 8 }
    }

    /// A blend can overwrite any of its three operands, and takes one that dies.
    fn arrange(inst: &mut Inst, residence: &impl Residence) {
        let (true, Some(mask), Some(a), Operand::Reg(b)) =
            (inst.op == BSL, inst.tied, inst.a, inst.rm)
        else {
            return;
        };
        let forms = [(BIT, b, a, mask), (BIF, a, b, mask), (BSL, mask, a, b)];
        let dying = forms.iter().find(|form| residence.is_reusable(form.1));
        let absent = || forms.iter().find(|form| !residence.is_in_register(form.1));
        if let Some(&(op, tied, first, second)) = dying.or_else(absent) {
            *inst = Inst { op, ..inst.tied(tied).a(first).rm(second) };
        }
    }

    fn encode(inst: &Inst, out: &mut Vec<u8>) {
        encode::encode(inst, out);
    }

    fn fuse(out: &mut Vec<u8>, start: usize) {
        pairs::fuse(out, start);
    }

    /// `out` starts with the constant pool.
    fn prologue(out: &mut Vec<u8>) {
        push(PUSH_RECORD, out);
        add_offset(FRAME_RECORD, ZERO, 0, out);
        move_preserved(Inst::store, out);
        add_offset(FRAME, ARGUMENT, -FRAME_BIAS, out);
        let behind = out.len() as i32;
        push(OWN_ADDRESS, out);
        add_offset(POOL, POOL, -behind, out);
    }

    fn epilogue(out: &mut Vec<u8>) {
        move_preserved(|kind, address, reg| Inst::load(kind, address).dst(reg), out);
        push(POP_RECORD, out);
        push(RETURN, out);
    }

    fn call(out: &mut Vec<u8>) {
        add_offset(ARGUMENT, FRAME, FRAME_BIAS, out);
        Self::encode(&Inst::load(Kind::GENERAL, Frame::callback()).dst(SCRATCH), out);
        push(CALL_SCRATCH, out);
        let mut skipped = Vec::new();
        Self::epilogue(&mut skipped);
        push(SKIP_IF_TRUE | (skipped.len() as u32 / 4 + 1) << 5, out);
        out.append(&mut skipped);
    }

    fn align_loop(out: &mut Vec<u8>) {
        while !out.len().is_multiple_of(LOOP_ALIGNMENT) {
            push(NOP, out);
        }
    }

    /// A condition reaches 1 MiB. To go further, its opposite skips a jump that has none.
    fn jump(condition: Option<Condition>, is_short: bool, out: &mut Vec<u8>) {
        match condition {
            Some(condition) if is_short => return push(JUMP_IF | condition.0, out),
            Some(condition) => push(JUMP_IF | 2 << 5 | condition.negated().0, out),
            None => {}
        }
        push(JUMP, out);
    }

    fn patch_jump(code: &mut [u8], distance: isize) {
        let bytes = code.last_chunk_mut().expect("a jump");
        let (jump, words) = (u32::from_le_bytes(*bytes), (distance / 4 + 1) as u32);
        let field = if jump == JUMP { words & 0x3ff_ffff } else { (words & 0x7_ffff) << 5 };
        *bytes = (jump | field).to_le_bytes();
    }
}

/// Moves `x19` to `x28`, and the low halves of `v8` to `v15`, to or from their places on the stack.
fn move_preserved(make: impl Fn(Kind, Address, Reg) -> Inst, out: &mut Vec<u8>) {
    let general = (19..29).map(|number| (Class::General, Reg::new(number)));
    let vectors = (8..16).map(|number| (Class::Vector, vector(number)));
    let start = out.len();
    for (place, (class, reg)) in (2..).zip(general.chain(vectors)) {
        let address = Address::new(Base::Reg(ZERO), 8 * place);
        encode::encode(&make(Kind { class, bytes: 8 }, address, reg), out);
        pairs::fuse(out, start);
    }
}
