//! The memory that emitted code shares with its caller.
//!
//! From low addresses to high: spill slots, the [`Frame`], a word for each argument and buffer, the
//! program's scratch buffers, and room for the registers if there is a callback to run.

use std::mem::offset_of;

use super::instruction::{Address, Reg};
use crate::ALIGNMENT;
use crate::ir::{Buffer, Program};
use crate::machine::tiles::Tiles;
use crate::scalar::Function;

/// The bytes of the widest register.
type Cell = [u64; 8];

#[repr(C)]
pub(super) struct Frame {
    /// The operands and result of the callback; also where vectors are taken apart into lanes.
    pub exchange: [Cell; 4],
    /// For breaking a cycle of moves.
    spare: Cell,
    pub callback: Callback,
    pub requests: *const Request,
    /// Which of `requests` the callback is to serve.
    pub request: usize,
}

pub(super) type Callback = unsafe extern "sysv64" fn(*mut Frame);

/// An operation that has no instructions of its own, on so many lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub function: Function,
    pub lanes: usize,
}

impl Request {
    pub(super) fn serve(self, exchange: &mut [Cell; 4]) {
        let [a, b, c, result] = exchange;
        Tiles { lanes: self.lanes, operands: [a, b, c], result }.apply_to_each(self.function);
    }
}

impl Frame {
    pub(super) const SAVED_BYTES: usize = Reg::PHYSICAL * size_of::<Cell>();

    pub(super) fn exchange(cell: usize) -> Address {
        Address::frame(offset_of!(Frame, exchange) + cell * size_of::<Cell>())
    }

    pub(super) fn spare() -> Address {
        Address::frame(offset_of!(Frame, spare))
    }

    /// Where `reg` is while the callback runs.
    pub(super) fn saved(saved_offset: usize, reg: Reg) -> Address {
        Address::frame(saved_offset + reg.index() * size_of::<Cell>())
    }

    pub(super) fn saved_offset(program: &Program) -> usize {
        (Frame::scratch_offset(program) + program.scratch_bytes).next_multiple_of(ALIGNMENT)
    }

    pub(super) fn callback() -> Address {
        Address::frame(offset_of!(Frame, callback))
    }

    pub(super) fn request() -> Address {
        Address::frame(offset_of!(Frame, request))
    }

    pub(super) fn argument_offset(number: usize) -> usize {
        size_of::<Frame>() + 8 * number
    }

    pub(super) fn pointer_offset(program: &Program, buffer: Buffer) -> usize {
        Frame::argument_offset(program.arguments.len() + buffer.0 as usize)
    }

    pub(super) fn scratch_offset(program: &Program) -> usize {
        Frame::argument_offset(program.arguments.len() + program.buffers.len())
            .next_multiple_of(ALIGNMENT)
    }
}
