//! From fusions of StableHLO ops on static tensors to loop programs.
//!
//! A fusion is divided into [`phases`]. For each, [`graph`] follows one element back to its loads,
//! [`nest`] chooses and builds the loops around that, and [`scalar`](crate::scalar) supplies the arithmetic.
//! [`sequential`] does the same op by op, for whole loops and for the regions of reductions.

mod callbacks;
mod graph;
mod nest;
mod phases;
mod places;
mod sequential;
mod update;

pub(crate) use callbacks::{comparator, epilogue};
pub(crate) use phases::loops;
