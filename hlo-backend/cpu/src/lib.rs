//! What the machine offers: its vector instructions and its cores.
//!
//! **This is an implementation detail of `hlo-backend`, with no stable API.**

#![deny(unsafe_code)]
#![allow(missing_docs, reason = "only hlo-backend uses these items")]

mod code;
#[allow(unsafe_code)]
mod float_mode;
#[allow(unsafe_code)]
mod pool;
mod simd;
mod target;

pub use code::{CodeArena, LoadedCode};
pub use float_mode::Subnormals;
pub use pool::ThreadPool;
pub use simd::Isa;
pub use simd::{ParseSimdLevelError, SimdLevel};
pub use target::{Caches, Target};

/// The instruction set and the threads that an executable runs on.
///
/// A `Cpu` proves that the machine supports its [`Isa`]; kernels rely on that for soundness.
#[derive(Debug)]
pub struct Cpu {
    level: SimdLevel,
    target: Target,
    pool: ThreadPool,
}

impl Cpu {
    /// Starts `threads - 1` workers and picks the widest instructions that `level` allows.
    pub fn new(level: SimdLevel, threads: usize) -> Self {
        Self::with_isa(level, level.isa(), threads)
    }

    fn with_isa(level: SimdLevel, isa: Isa, threads: usize) -> Self {
        let pool = ThreadPool::new(threads);
        Self { level, target: Target::new(isa, pool.threads()), pool }
    }

    /// One `Cpu` for each instruction set that this machine supports.
    pub fn each_supported(threads: usize) -> impl Iterator<Item = Self> {
        [Isa::Baseline, Isa::Avx2, Isa::Avx512]
            .into_iter()
            .filter(|&isa| isa <= Isa::detect())
            .map(move |isa| Self::with_isa(SimdLevel::Native, isa, threads))
    }

    pub fn level(&self) -> SimdLevel {
        self.level
    }

    pub fn isa(&self) -> Isa {
        self.target.isa
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn pool(&self) -> &ThreadPool {
        &self.pool
    }

    pub fn threads(&self) -> usize {
        self.pool.threads()
    }
}
