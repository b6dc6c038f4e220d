//! The native consumer: x86-64 machine code for AVX2 or AVX-512.
//!
//! `select` turns the loop IR into instructions on virtual registers, `peephole` tidies them,
//! `allocate` gives them registers, `assemble` makes bytes of them, and `native` runs those.

mod allocate;
mod assemble;
mod encode;
mod frame;
mod instruction;
#[allow(unsafe_code)]
mod native;
mod opcodes;
mod peephole;
mod select;

pub(super) use native::{Native, emit};
