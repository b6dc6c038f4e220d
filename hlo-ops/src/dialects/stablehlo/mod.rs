//! The `stablehlo` dialect.

pub(crate) mod extent;
mod hooks;
pub(crate) mod syntax;

#[doc(hidden)]
pub use hooks::replica_groups::replica_groups;

hlo_macros::builtin_dialect!("stablehlo");
