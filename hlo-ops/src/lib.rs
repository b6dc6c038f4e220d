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

pub use dialects::base::{interfaces, traits};
pub use ir::{Diagnostic, Diagnostics, Module};
pub use limits::Limits;

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust-api.md")]
struct GuideExamples;
