//! Questions about ops and values, whose answers the later stages share. Nothing here runs a program.

pub(crate) mod accumulator;
pub(crate) mod contraction;
pub(crate) mod donation;
pub(crate) mod fusion;
pub(crate) mod gathered;
pub(crate) mod index_map;
pub(crate) mod kind;
pub(crate) mod loops;
pub(crate) mod role;
pub(crate) mod running;
pub(crate) mod shape;
pub(crate) mod sort_keys;
pub(crate) mod spacing;
pub(crate) mod structure;
pub(crate) mod tiny;
pub(crate) mod update;
pub(crate) mod view;
pub(crate) mod window;

pub(crate) use fusion::{Fusion, MAX_DEPTH};
pub(crate) use kind::ROUNDED;
pub(crate) use role::{MAX_INNER_LOOPS, Role, inner_loops, is_small, role, steps};
