//! The portable consumer: an interpreter whose varying operations each cover a tile of lanes, so
//! that dispatch costs little beside the vector work. It checks every access.

mod allocation;
mod interpreter;
mod kernels;
#[allow(unsafe_code)]
mod memory;
#[allow(unsafe_code)]
mod registers;

use fearless_simd::Level;

use self::allocation::Allocation;
use self::interpreter::Interpreter;
use self::kernels::Instruction;
use self::memory::Buffers;
use self::registers::Registers;
use super::ir::Program;
use super::scalar::Function;
use super::{Callee, Fault};

/// Lanes in a tile: enough to repay a dispatch, and few enough for a loop's tiles to stay in the
/// first-level cache.
const TILE: usize = 256;

pub(super) struct Portable {
    level: Level,
    allocation: Allocation,
    /// For each value that is a function of its operands.
    instructions: Vec<Option<Instruction>>,
}

impl Portable {
    pub(super) fn new(program: &Program, level: Level) -> Self {
        let allocation = Allocation::new(program);
        let instructions = program.nodes.iter().zip(&allocation.places).map(|(node, &result)| {
            let (function, operands) = Function::of(program, node.op, node.ty)?;
            let operands = operands.map(|operand| allocation.places[operand.index()]);
            Some(Instruction::new(function, node.varying, level, operands, result))
        });
        Portable { instructions: instructions.collect(), level, allocation }
    }

    pub(super) fn scratch_bytes(&self, program: &Program) -> usize {
        program.scratch_bytes + self.allocation.bytes
    }

    /// # Safety
    /// As for [`Compiled::run`](super::Compiled::run). `program` is the one that was compiled.
    #[allow(unsafe_code)]
    pub(super) unsafe fn run(
        &self,
        program: &Program,
        buffers: &[*mut u8],
        arguments: &[i64],
        scratch: &mut [u8],
        callee: &mut Callee<'_>,
    ) -> Result<(), Fault> {
        let (scratch, registers) = scratch.split_at_mut(program.scratch_bytes);
        let registers = &mut registers[..self.allocation.bytes];
        registers[..self.allocation.constants.len()].copy_from_slice(&self.allocation.constants);
        // SAFETY: the caller vouches for the buffers. The interpreter touches only the allocated
        // places, and no more lanes of them than a tile has.
        let (buffers, registers) =
            unsafe { (Buffers::new(program, buffers, scratch), Registers::new(registers)) };
        let mut interpreter = Interpreter {
            code: self,
            program,
            buffers,
            arguments,
            callee,
            registers,
            first_lane: 0,
            lanes: 0,
            has_left: false,
        };
        interpreter
            .run(&program.body)
            .or_else(|fault| interpreter.has_left.then_some(()).ok_or(fault))
    }
}
