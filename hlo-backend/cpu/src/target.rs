//! All that the compiler may know about the machine that it compiles for.

use crate::Isa;

/// A machine, as one value. Nothing in it decides how a result is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub isa: Isa,
    pub vector_bytes: usize,
    pub vector_registers: usize,
    pub caches: Caches,
    pub threads: usize,
}

/// The data caches of one core, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caches {
    pub line: usize,
    pub l1: usize,
    pub l2: usize,
}

impl Target {
    pub fn new(isa: Isa, threads: usize) -> Self {
        let (vector_bytes, vector_registers, l2) = match isa {
            Isa::Baseline => (16, 16, 512 << 10),
            Isa::Avx2 => (32, 16, 512 << 10),
            Isa::Avx512 => (64, 32, 1 << 20),
        };
        let caches = Caches { line: 64, l1: 32 << 10, l2 };
        Self { isa, vector_bytes, vector_registers, caches, threads }
    }
}
