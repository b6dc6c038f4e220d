//! What the machine offers: its vector instructions and its cores.

#[allow(unsafe_code)]
mod float_mode;
#[allow(unsafe_code)]
mod pool;
mod simd;

pub(crate) use float_mode::Subnormals;
pub(crate) use pool::ThreadPool;
pub(crate) use simd::Isa;
pub use simd::{ParseSimdLevelError, SimdLevel};

/// The instruction set and the threads that an executable runs on.
///
/// A `Cpu` proves that the machine supports its [`Isa`]; kernels rely on that for soundness.
#[derive(Debug)]
pub(crate) struct Cpu {
    level: SimdLevel,
    isa: Isa,
    pool: ThreadPool,
}

impl Cpu {
    /// Starts `threads - 1` workers and picks the widest instructions that `level` allows.
    pub(crate) fn new(level: SimdLevel, threads: usize) -> Self {
        Self { level, isa: level.isa(), pool: ThreadPool::new(threads) }
    }

    /// One `Cpu` for each instruction set that this machine supports.
    #[cfg(test)]
    pub(crate) fn each_supported(threads: usize) -> impl Iterator<Item = Self> {
        [Isa::Baseline, Isa::Avx2, Isa::Avx512]
            .into_iter()
            .filter(|&isa| isa <= Isa::detect())
            .map(move |isa| Self { level: SimdLevel::Native, isa, pool: ThreadPool::new(threads) })
    }

    pub(crate) fn level(&self) -> SimdLevel {
        self.level
    }

    pub(crate) fn isa(&self) -> Isa {
        self.isa
    }

    pub(crate) fn pool(&self) -> &ThreadPool {
        &self.pool
    }

    pub(crate) fn threads(&self) -> usize {
        self.pool.threads()
    }
}
