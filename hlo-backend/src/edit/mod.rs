//! The ways of changing a module that the entrance and the passes share.

mod outline;
mod rewriter;

pub(crate) use outline::{Group, Grouping, isolate, outline_all};
pub(crate) use rewriter::{Emitter, Replacement, Rule, dims, sweep, widened};
