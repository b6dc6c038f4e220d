//! The fixed code around a program's own instructions, in the System V convention.

use super::encode::encode;
use super::instruction::{Condition, FRAME, Inst, RDI};
use super::opcodes::CALL;
use crate::machine::{Frame, Kind};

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

pub(super) fn prologue(out: &mut Vec<u8>) {
    out.extend_from_slice(PROLOGUE);
}

pub(super) fn epilogue(out: &mut Vec<u8>) {
    out.extend_from_slice(VZEROUPPER);
    out.extend_from_slice(EPILOGUE);
}

pub(super) fn call(out: &mut Vec<u8>) {
    out.extend_from_slice(VZEROUPPER);
    encode(&Inst::load(Kind::GENERAL, FRAME).dst(RDI), out);
    encode(&Inst::scalar(CALL).rm(Frame::callback()), out);
    out.extend_from_slice(SKIP_IF_TRUE);
    out.push(EPILOGUE.len() as u8);
    out.extend_from_slice(EPILOGUE);
}

pub(super) fn align_loop(out: &mut Vec<u8>) {
    while !out.len().is_multiple_of(LOOP_ALIGNMENT) {
        let gap = LOOP_ALIGNMENT - out.len() % LOOP_ALIGNMENT;
        out.extend_from_slice(NOPS[gap.min(NOPS.len()) - 1]);
    }
}

pub(super) fn jump(condition: Option<Condition>, out: &mut Vec<u8>) {
    match condition {
        Some(condition) => out.extend_from_slice(&[0x0f, 0x80 | condition.0]),
        None => out.push(0xe9),
    }
    out.extend_from_slice(&[0; 4]);
}

pub(super) fn patch_jump(code: &mut [u8], distance: isize) {
    *code.last_chunk_mut().expect("a jump") = (distance as i32).to_le_bytes();
}
