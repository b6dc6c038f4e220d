//! The portable consumer: an interpreter whose varying operations each cover a tile of lanes, so
//! that dispatch costs little beside the vector work. It checks every access.

mod kernels;
mod layout;
mod machine;
#[allow(unsafe_code)]
mod memory;
#[allow(unsafe_code)]
mod registers;

use fearless_simd::Level;

use self::kernels::Instruction;
use self::layout::Layout;
use self::machine::Machine;
use self::memory::Buffers;
use self::registers::Registers;
use super::Fault;
use super::ir::Program;
use super::scalar::Function;

/// Lanes in a tile.
const TILE: usize = 256;

pub(super) struct Portable {
    level: Level,
    layout: Layout,
    /// For each value that is a function of its operands.
    instructions: Vec<Option<Instruction>>,
}

impl Portable {
    pub(super) fn new(program: &Program, level: Level) -> Self {
        let layout = Layout::new(program);
        let instructions = program.nodes.iter().zip(&layout.places).map(|(node, &result)| {
            let (function, operands) = Function::of(program, node.op, node.ty)?;
            let operands = operands.map(|operand| layout.places[operand.index()]);
            Some(Instruction::new(function, node.varying, level, operands, result))
        });
        Portable { instructions: instructions.collect(), level, layout }
    }

    pub(super) fn scratch_bytes(&self, program: &Program) -> usize {
        program.scratch_bytes + self.layout.bytes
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
    ) -> Result<(), Fault> {
        let (scratch, registers) = scratch.split_at_mut(program.scratch_bytes);
        let registers = &mut registers[..self.layout.bytes];
        registers[..self.layout.constants.len()].copy_from_slice(&self.layout.constants);
        // SAFETY: the caller vouches for the buffers. The machine touches only the layout's places,
        // and no more lanes of them than a tile has.
        let (buffers, registers) =
            unsafe { (Buffers::new(program, buffers, scratch), Registers::new(registers)) };
        Machine { code: self, program, buffers, arguments, registers, first_lane: 0, lanes: 0 }
            .run(&program.body)
    }
}
