//! What the machine offers: its instructions, its caches and its cores.
//!
//! **This is an implementation detail of `hlo-backend`, with no stable API.**

#![deny(unsafe_code)]
#![allow(missing_docs, reason = "only hlo-backend uses these items")]

mod caches;
#[allow(unsafe_code)]
mod code;
mod features;
#[allow(unsafe_code)]
mod float_mode;
mod model;
#[allow(unsafe_code)]
mod pages;
#[allow(unsafe_code)]
mod pool;
mod simd;
mod target;

use std::num::NonZero;
use std::sync::LazyLock;

pub use caches::Caches;
pub use code::{CodeArena, LoadedCode};
pub use features::{Features, Isa};
pub use float_mode::Subnormals;
pub use model::modelled_time;
pub use pages::prefer_huge_pages;
pub use pool::ThreadPool;
pub use simd::{ParseSimdLevelError, SimdLevel};
pub use target::Target;

/// The alignment of tensors and of scratch memory: a cache line, and the widest vector.
pub const ALIGNMENT: usize = 64;

/// How many threads this process may run at once.
pub fn cores() -> usize {
    // Asking reads several files, which takes longer than compiling a small program.
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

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
    /// Starts `threads - 1` workers, but no more than there are other cores, and picks the widest
    /// instructions that `level` allows.
    pub fn new(level: SimdLevel, threads: usize) -> Self {
        Self::with_pool(
            level,
            Target::new(level.isa(), threads),
            ThreadPool::on_cores(threads, cores()),
        )
    }

    /// `None` unless this machine has the instructions of `target`.
    ///
    /// The CPU's own target has fewer threads if the system refuses to start that many.
    pub fn for_target(level: SimdLevel, target: Target) -> Option<Self> {
        target.is_available().then(|| Self::start(level, target))
    }

    fn start(level: SimdLevel, target: Target) -> Self {
        Self::with_pool(level, target, ThreadPool::new(target.threads))
    }

    fn with_pool(level: SimdLevel, target: Target, pool: ThreadPool) -> Self {
        Self { level, target: Target { threads: pool.threads(), ..target }, pool }
    }

    /// One `Cpu` for each instruction set that this machine supports.
    pub fn each_supported(threads: usize) -> impl Iterator<Item = Self> {
        Isa::available().map(move |isa| Self::start(SimdLevel::Native, Target::new(isa, threads)))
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
