//! The emitter of AArch64 machine code, for NEON as Armv8.0 has it.
//!
//! `select` turns the loop IR into instructions, `encode` makes words of them, and
//! `pairs` joins neighbouring loads and stores. The rest is the work of [`crate::machine`].

mod emitter;
mod encode;
mod instruction;
mod opcodes;
mod pairs;
mod select;
#[cfg(test)]
mod tests;

pub(super) use emitter::Aarch64;
