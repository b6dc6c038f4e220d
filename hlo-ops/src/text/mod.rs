//! MLIR text: reading it with [`parse`] and writing it with `Display` or [`PrintOptions`].
//!
//! ```
//! let text = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> { return %x : tensor<2xf32> }";
//! let module = hlo_ops::text::parse("example.mlir", text)?;
//! assert!(module.to_string().contains("return %arg0 : tensor<2xf32>"));
//! # Ok::<(), hlo_ops::Diagnostics>(())
//! ```
//!
//! A dialect whose syntax a format string cannot describe implements [`Syntax`], [`Directive`] or
//! [`AttributeSyntax`] with the methods of [`Parser`] and [`Printer`].

mod expectations;
mod foreign;
mod hooks;
pub(crate) mod parse;
mod print;
mod slot;
mod source;

pub use hooks::{AttributeSyntax, Directive, Syntax};
#[doc(hidden)]
pub use hooks::{AttributeSyntaxHook, DirectiveHook, SyntaxHook};
pub use parse::{Argument, Fields, OpParts, Operand, ParseOptions, Parser};
pub use print::{PrintOptions, Printer};
pub use source::{Chunk, SPLIT_MARKER, decode};

pub use crate::dialect::format::Slot;

use crate::ir::{Diagnostics, Module};

/// The dialects whose ops may be written without their prefix.
const DEFAULT_DIALECTS: [&str; 2] = ["func", "builtin"];

/// The attribute that keeps the `<{...}>` of an unregistered op. Text cannot give this name.
const PROPERTIES: &str = "";

/// Reads and verifies a module of the standard dialects. `name` is the file name in diagnostics.
///
/// # Errors
/// The first fault in the syntax, or else all that [`Module::verify`] finds.
///
/// ```
/// let module = hlo_ops::text::parse("f.mlir", "func.func @f() { return }")?;
/// assert!(module.symbols().get("f").is_some());
///
/// let errors = hlo_ops::text::parse("f.mlir", "func.func @f() { retrun }").unwrap_err();
/// assert!(errors.to_string().starts_with("f.mlir:1:18: error:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse(name: &str, text: &str) -> Result<Module, Diagnostics> {
    ParseOptions::new().parse(name, text)
}

fn starts_identifier(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_identifier(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}
