//! The ways of changing a module that the entrance and the passes share.

mod outline;
mod regions;
mod replacer;

pub(crate) use outline::{Group, Grouping, isolate, outline_all, outline_some};
pub(crate) use regions::{copy_op, copy_region, replace_uses_within, update_signature};
pub(crate) use replacer::{Replacement, Replacer, Rule, dims, sweep, widened};
