//! Lays out the constants and the code, and resolves spills and jumps.

use super::allocate::{Slots, Step};
use super::encode::encode;
use super::instruction::{Address, Base, Code, Inst, Operand};
use crate::ALIGNMENT;

/// Saves `rbx`, `rbp` and `r12` to `r15`, aligns the stack, and moves the argument to `rbp`.
const PROLOGUE: &[u8] = b"\x53\x55\x41\x54\x41\x55\x41\x56\x41\x57\x50\x48\x89\xfd";
const EPILOGUE: &[u8] = b"\x58\x41\x5f\x41\x5e\x41\x5d\x41\x5c\x5d\x5b\xc3";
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

/// Returns the bytes, and where among them the code starts.
pub(super) fn assemble(code: &Code, steps: &[Step], slots: &Slots) -> (Vec<u8>, usize) {
    let entry = code.pool.len().next_multiple_of(ALIGNMENT);
    let mut out = Vec::with_capacity(entry + 8 * steps.len());
    out.extend_from_slice(&code.pool);
    out.resize(entry, 0);
    out.extend_from_slice(PROLOGUE);
    let (mut labels, mut jumps) = (Vec::new(), Vec::new());
    for step in steps {
        match *step {
            Step::Inst(
                inst @ Inst { rm: Operand::Memory(Address { base: Base::Slot(reg), .. }), .. },
            ) => {
                encode(&inst.rm(slots.address(reg).expect("a spilled register")), &mut out);
            }
            Step::Inst(ref inst) => encode(inst, &mut out),
            Step::Defined(reg, physical) => {
                if let Some(address) = slots.address(reg) {
                    encode(&code.registers[reg.index()].kind.store(address, physical), &mut out);
                }
            }
            Step::Label { label, is_loop } => {
                while is_loop && !out.len().is_multiple_of(LOOP_ALIGNMENT) {
                    let gap = LOOP_ALIGNMENT - out.len() % LOOP_ALIGNMENT;
                    out.extend_from_slice(NOPS[gap.min(NOPS.len()) - 1]);
                }
                labels.resize(labels.len().max(label as usize + 1), 0);
                labels[label as usize] = out.len();
            }
            Step::Jump(condition, label) => {
                match condition {
                    Some(condition) => out.extend_from_slice(&[0x0f, 0x80 | condition.0]),
                    None => out.push(0xe9),
                }
                out.extend_from_slice(&[0; 4]);
                jumps.push((out.len(), label));
            }
            Step::ZeroUpper => out.extend_from_slice(VZEROUPPER),
            Step::Return => out.extend_from_slice(EPILOGUE),
        }
    }
    for (end, label) in jumps {
        let distance = labels[label as usize].wrapping_sub(end) as i32;
        out[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    }
    (out, entry)
}
