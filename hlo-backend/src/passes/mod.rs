//! The passes from a prepared module to LMHLO with a planned arena.

pub(crate) mod assign;
pub(crate) mod bufferize;
pub(crate) mod factorizations;
pub(crate) mod fuse;
pub(crate) mod hoist_weights;
pub(crate) mod simplify;

pub(crate) use assign::{ARENA_OFFSET, constant_in};
