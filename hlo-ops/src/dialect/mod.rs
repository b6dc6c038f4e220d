//! What a dialect is at run time: the tables that the macros generate, and the hooks they name.

mod adopt;
mod constant;
pub(crate) mod def;
pub(crate) mod effects;
pub(crate) mod format;
pub(crate) mod groups;
pub mod hooks;
pub(crate) mod origin;
pub(crate) mod pattern;
mod registry;
mod structs;

pub use def::{Dialect, OpDef, Trait};
pub use effects::{Effect, Resource};
pub use registry::Registry;
