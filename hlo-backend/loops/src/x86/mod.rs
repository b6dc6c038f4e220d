//! The emitter of x86-64 machine code, for AVX2 or AVX-512.
//!
//! `select` turns the loop IR into instructions, `peephole` and `operands` choose their forms, and
//! `encode` makes bytes of them. The rest is the work of [`crate::machine`].

mod emitter;
mod encode;
mod instruction;
mod opcodes;
mod operands;
mod peephole;
mod select;

pub(super) use emitter::X86;
