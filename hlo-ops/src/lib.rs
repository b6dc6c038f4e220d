//! StableHLO in Rust: typed ops, an arena IR, MLIR text, verifiers and rewrites.
//!
//! | To | Start at |
//! |---|---|
//! | Read or print a program | [`text`] |
//! | Build one | [`typed`], or [`ir::Builder`] for any op |
//! | Look at its ops | [`ir::Op`] and the structs in [`dialects`] |
//! | Change it | [`rewrite`] |
//! | Define ops of your own | [`dialect!`] |
//!
//! The crate `hlo-backend` runs programs.

#![forbid(unsafe_code)]

pub mod dialect;
pub mod dialects;
mod expr;
mod float;
pub mod ir;
mod limits;
pub mod rewrite;
#[doc(hidden)]
pub mod support;
pub mod text;
pub mod typed;
mod verify;

#[doc(inline)]
pub use dialects::base::{interfaces, traits};
pub use ir::{Diagnostic, Diagnostics, Module};
pub use limits::Limits;

/// `Debug` for the types whose fields are closures, whole modules or the state of a parser.
macro_rules! debug_by_name {
    ($($name:literal $ty:ty,)*) => {$(
        impl std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct($name).finish_non_exhaustive()
            }
        }
    )*};
}

debug_by_name! {
    "Arguments" typed::Arguments<'_>,
    "Builder" ir::Builder<'_>,
    "Fields" text::Fields,
    "Graph" typed::Graph,
    "OpParts" text::OpParts,
    "Parser" text::Parser<'_>,
    "Printer" text::Printer,
    "Rewriter" rewrite::Rewriter<'_>,
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust-api.md")]
struct GuideExamples;
