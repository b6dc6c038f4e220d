//! The memory that emitted code shares with its caller.
//!
//! From low addresses to high: spill slots, the [`Frame`], a word for each argument and buffer, the
//! program's scratch buffers, and room for the registers if there is a callback to run.

use std::mem::offset_of;

use bytemuck::{cast_slice, cast_slice_mut};

use super::instruction::Address;
use super::register::Reg;
use crate::ALIGNMENT;
use crate::ir::{Buffer, Program, Type};
use crate::scalar::{Function, Kind};

/// The bytes of the widest register.
type Cell = [u64; 8];

#[repr(C)]
pub(crate) struct Frame {
    /// The operands and result of the callback; also where vectors are taken apart into lanes.
    pub exchange: [Cell; 4],
    /// For breaking a cycle of moves.
    spare: Cell,
    /// The address of the function that serves requests.
    pub callback: *const (),
    /// What that function needs of the run.
    pub run: *mut (),
    /// The number of the request that the callback is to serve.
    pub request: usize,
}

/// What emitted code leaves to the callback.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Request {
    /// An operation that has no instructions of its own, on so many lanes.
    Function(Function, usize),
    /// The program's call with this number.
    Call(usize),
}

/// Applies `function` to the operands in `exchange`, and leaves the result there.
pub(super) fn apply(function: Function, lanes: usize, exchange: &mut [Cell; 4]) {
    let [a, b, c, result] = exchange;
    let Function { kind, from, to, .. } = function;
    let first = if kind == Kind::Select { Type::Bool } else { from };
    for lane in 0..lanes {
        let operands = [get(a, first, lane), get(b, from, lane), get(c, from, lane)];
        set(result, to, lane, function.apply(operands));
    }
}

#[inline]
fn get(cell: &Cell, ty: Type, lane: usize) -> u64 {
    if ty.bits() == 64 { cell[lane] } else { cast_slice::<_, u32>(cell)[lane].into() }
}

#[inline]
fn set(cell: &mut Cell, ty: Type, lane: usize, bits: u64) {
    match ty.bits() {
        64 => cell[lane] = bits,
        _ => cast_slice_mut::<_, u32>(cell)[lane] = bits as u32,
    }
}

impl Frame {
    pub(crate) const SAVED_BYTES: usize = Reg::PHYSICAL * size_of::<Cell>();

    pub(crate) fn exchange(cell: usize) -> Address {
        Address::frame(offset_of!(Frame, exchange) + cell * size_of::<Cell>())
    }

    pub(crate) fn spare() -> Address {
        Address::frame(offset_of!(Frame, spare))
    }

    /// Where `reg` is while the callback runs.
    pub(crate) fn saved(saved_offset: usize, reg: Reg) -> Address {
        Address::frame(saved_offset + reg.index() * size_of::<Cell>())
    }

    pub(crate) fn saved_offset(program: &Program) -> usize {
        (Frame::scratch_offset(program) + program.scratch_bytes).next_multiple_of(ALIGNMENT)
    }

    pub(crate) fn callback() -> Address {
        Address::frame(offset_of!(Frame, callback))
    }

    pub(crate) fn request() -> Address {
        Address::frame(offset_of!(Frame, request))
    }

    pub(crate) fn argument_offset(number: usize) -> usize {
        size_of::<Frame>() + 8 * number
    }

    pub(crate) fn pointer_offset(program: &Program, buffer: Buffer) -> usize {
        Frame::argument_offset(program.arguments.len() + buffer.0 as usize)
    }

    pub(crate) fn scratch_offset(program: &Program) -> usize {
        Frame::argument_offset(program.arguments.len() + program.buffers.len())
            .next_multiple_of(ALIGNMENT)
    }
}
