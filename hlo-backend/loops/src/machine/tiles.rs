//! Operations that emitted code leaves to Rust, on values in memory.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::ir::Type;
use crate::scalar::{Function, Kind};

#[inline]
fn get(tile: &[u64], ty: Type, lane: usize) -> u64 {
    if ty.bits() == 64 { tile[lane] } else { cast_slice::<_, u32>(tile)[lane].into() }
}

#[inline]
fn set(tile: &mut [u64], ty: Type, lane: usize, bits: u64) {
    match ty.bits() {
        64 => tile[lane] = bits,
        _ => cast_slice_mut::<_, u32>(tile)[lane] = bits as u32,
    }
}

/// The operands and result of one operation.
pub(crate) struct Tiles<'a> {
    pub lanes: usize,
    pub operands: [&'a [u64]; 3],
    pub result: &'a mut [u64],
}

impl Tiles<'_> {
    /// Applies any function, one lane at a time.
    pub(crate) fn apply_to_each(self, function: Function) {
        let first = if function.kind == Kind::Select { Type::Bool } else { function.from };
        let ([a, b, c], from) = (self.operands, function.from);
        for lane in 0..self.lanes {
            let operands = [get(a, first, lane), get(b, from, lane), get(c, from, lane)];
            set(self.result, function.to, lane, function.apply(operands));
        }
    }
}
