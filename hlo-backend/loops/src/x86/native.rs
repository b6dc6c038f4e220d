//! Executable memory, and calls into it.

use std::arch::is_x86_feature_detected;
use std::fmt::Write;

use super::allocate::allocate;
use super::assemble::assemble;
use super::frame::{Frame, Request};
use super::peephole::clean_up;
use super::select::select;
use crate::ir::{Buffer, Program, Storage};
use hlo_cpu::{Isa, LoadedCode};

/// Larger frames are out of reach of an instruction's displacement.
const MAX_SCRATCH_BYTES: usize = 1 << 29;

/// A program as machine code, in pages that are never writable and executable at once.
pub(crate) struct Native {
    memory: LoadedCode,
    entry: usize,
    spill_bytes: usize,
    requests: Vec<Request>,
}

/// Machine code that is not yet executable.
pub(crate) struct Emitted {
    pub bytes: Vec<u8>,
    entry: usize,
    spill_bytes: usize,
    requests: Vec<Request>,
}

pub(crate) fn emit(program: &Program, isa: Isa) -> Result<Emitted, &'static str> {
    let is_supported = (Isa::Avx2..=Isa::detect()).contains(&isa)
        && is_x86_feature_detected!("popcnt")
        && is_x86_feature_detected!("lzcnt");
    if !is_supported {
        return Err("no emitter for this CPU");
    }
    if program.scratch_bytes > MAX_SCRATCH_BYTES {
        return Err("frame too large");
    }
    let (mut code, requests) = select(program, isa);
    clean_up(&mut code);
    let (steps, slots) = allocate(&code, isa, Frame::saved_offset(program));
    let (bytes, entry) = assemble(&code, &steps, &slots);
    Ok(Emitted { bytes, entry, spill_bytes: slots.bytes(), requests })
}

impl Native {
    pub fn new(emitted: Emitted, memory: LoadedCode) -> Self {
        let Emitted { entry, spill_bytes, requests, .. } = emitted;
        Native { memory, entry, spill_bytes, requests }
    }

    pub fn scratch_bytes(&self, program: &Program) -> usize {
        let saved_bytes = if self.requests.is_empty() { 0 } else { Frame::SAVED_BYTES };
        self.spill_bytes + Frame::saved_offset(program) + saved_bytes
    }

    pub fn machine_code(&self) -> &[u8] {
        &self.memory[self.entry..]
    }

    /// The code in hexadecimal, as `xxd -r -p` reads it.
    pub fn dump(&self) -> String {
        let mut text = format!("x86-64, {} bytes:\n", self.machine_code().len());
        for line in self.machine_code().chunks(48) {
            line.iter().for_each(|byte| write!(text, "{byte:02x}").expect("strings take any text"));
            text.push('\n');
        }
        text
    }

    /// # Safety
    /// As for [`Compiled::run`](crate::Compiled::run). `program` is the one that was
    /// compiled, and `scratch` is aligned and has the size that it needs.
    pub unsafe fn run(
        &self,
        program: &Program,
        buffers: &[*mut u8],
        arguments: &[i64],
        scratch: &mut [u8],
    ) {
        let mut set = |offset: usize, word: usize| {
            scratch[self.spill_bytes + offset..][..8].copy_from_slice(&word.to_ne_bytes());
        };
        for (number, &argument) in arguments.iter().enumerate() {
            set(Frame::argument_offset(number), argument as usize);
        }
        for (buffer, info) in (0..).map(Buffer).zip(&program.buffers) {
            let pointer = match info.storage {
                Storage::Parameter(number) => buffers[number].cast_const(),
                Storage::Table(offset) => program.tables[offset..].as_ptr(),
                Storage::Scratch(_) => continue,
            };
            set(Frame::pointer_offset(program, buffer), pointer.expose_provenance());
        }
        let frame = scratch.as_mut_ptr().wrapping_add(self.spill_bytes).cast::<Frame>();
        // SAFETY: the frame lies in `scratch` and is aligned. The code was made for this processor
        // and follows the System V convention; it stays in `scratch` and the caller's buffers.
        unsafe {
            (*frame).callback = callback;
            (*frame).requests = self.requests.as_ptr();
            let entry: unsafe extern "sysv64" fn(*mut Frame) =
                std::mem::transmute(self.machine_code().as_ptr());
            entry(frame);
        }
    }
}

/// # Safety
/// `frame` is that of a run in progress, which has set `request`.
unsafe extern "sysv64" fn callback(frame: *mut Frame) {
    // SAFETY: the code only asks for the requests that were recorded along with it.
    let (request, exchange) =
        unsafe { (*(*frame).requests.add((*frame).request), &mut (*frame).exchange) };
    request.serve(exchange);
}
