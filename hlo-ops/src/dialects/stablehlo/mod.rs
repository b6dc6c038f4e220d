//! The `stablehlo` dialect.

pub(crate) mod extent;
mod hooks;
pub(crate) mod syntax;

pub use hooks::replica_groups::replica_groups;

hlo_macros::builtin_dialect!("stablehlo");
