//! The container of every program.
//!
//! ```
//! use hlo_ops::dialects::builtin::Module;
//!
//! let text = "module @model {}";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Module>()).unwrap();
//! assert_eq!(op.sym_name(), Some("model"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::ir::{Diagnostic, Op};
use crate::text::{OpParts, Parser, Printer, Syntax};

hlo_macros::builtin_dialect!("builtin");

/// `module @name attributes {...} {...}`, where only the region is required.
impl Syntax for Module<'_> {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts) -> Result<(), Diagnostic> {
        if parser.is_at("@") {
            op.set_attribute("sym_name", &*parser.symbol_name()?);
        }
        parser.keyword_dictionary(op)?;
        let body = parser.region(op, &[])?;
        op.add_region(body);
        parser.complete_region(op, body)
    }

    fn print(printer: &mut Printer, op: Op<'_>) -> Option<()> {
        let body = op.regions().next().filter(|body| body.arguments().is_empty())?;
        if let Some(name) = op.symbol_name() {
            printer.text(" ").symbol(name);
        }
        printer.keyword_dictionary(op, &["sym_name"]).text(" ").region_body(body);
        Some(())
    }
}
