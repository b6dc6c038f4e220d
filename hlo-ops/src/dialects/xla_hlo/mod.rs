//! The `xla_hlo` dialect.

mod callee;
mod fold;
pub(crate) mod legalize;

hlo_macros::builtin_dialect!("xla_hlo");
