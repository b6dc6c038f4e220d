//! Hand-written kernels for the operations that generated loops serve poorly.
//!
//! Kernels know nothing of the IR. Each is planned once from sizes and strides, says how much
//! scratch memory it needs, and then runs on byte slices without allocating. Results have the same
//! bits, but for those of a NaN, for any number of threads.

mod contraction;
mod convolution;
#[allow(unsafe_code)]
mod copy;
mod dot;
mod epilogue;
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

pub(crate) use convolution::{Conv, ConvPlan, WindowDim};
pub(crate) use copy::CopyPlan;
pub(crate) use dot::{Dot, DotPlan};
pub(crate) use epilogue::{Block, Epilogue};
pub(crate) use job::{Companion, Job};
pub(crate) use layout::{Element, Strided};
pub(crate) use packing::{PackedLayout, Packing};
pub(crate) use simd::SHORT_BYTE_SUM;
pub(crate) use sort::{KeyKind, Sort, SortKey, SortPlan, TopK, TopKPlan};
