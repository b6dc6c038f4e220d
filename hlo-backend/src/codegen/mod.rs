//! From fusions of StableHLO ops on static tensors to loop programs.
//!
//! A fusion is divided into [`phases`]. For each, [`graph`] follows one element back to its loads,
//! [`nest`] chooses and builds the loops around that, and [`scalar`] supplies the arithmetic.
//! [`sequential`] does the same op by op, for whole loops and for the regions of reductions.

#[allow(unsafe_code)]
mod callbacks;
mod fusion;
mod graph;
#[allow(unsafe_code)]
mod kernel;
mod kind;
mod nest;
mod phases;
mod role;
mod scalar;
mod sequential;
mod tensor;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;
mod update;

pub(crate) use callbacks::{Comparator, Epilogue};
pub(crate) use fusion::{Fusion, MAX_DEPTH};
pub(crate) use graph::MAX_INNER_LOOPS;
pub(crate) use kernel::Kernel;
pub(crate) use kind::ROUNDED;
pub(crate) use role::{Role, inner_loops, is_small, role, steps};
