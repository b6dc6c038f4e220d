//! Hand-written kernels for the operations that generated loops serve poorly.
//!
//! Kernels know nothing of the IR. A problem, such as a [`Dot`], is plain data that says whether it
//! is supported. Its kernel is made once for a CPU, says how much scratch memory it needs, and then
//! runs on byte slices without allocating. Results have the same bits, but for those of a NaN, for
//! any caches and any number of threads.
//!
//! **This is an implementation detail of `hlo-backend`, with no stable API.**

#![deny(unsafe_code)]
#![allow(missing_docs, reason = "only hlo-backend uses these items")]

mod contraction;
mod convolution;
#[allow(unsafe_code)]
mod copy;
mod dot;
mod epilogue;
mod finite;
mod job;
mod layout;
#[allow(unsafe_code)]
mod memory;
mod packing;
#[allow(unsafe_code)]
mod simd;
#[allow(unsafe_code)]
mod sort;
#[cfg(test)]
mod testing;

pub use convolution::{Conv, ConvKernel, WindowDim};
pub use copy::CopyKernel;
pub use dot::{Dot, DotKernel};
pub use epilogue::{Epilogue, OutputTile};
pub use job::{Companion, Job};
pub use layout::{Element, Operands, Strided};
pub use packing::{PackedLayout, Packing};
pub use sort::{KeyKind, Sort, SortKernel, SortKey, TopK, TopKKernel};
