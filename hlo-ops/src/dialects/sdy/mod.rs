//! The Shardy ops in JAX exports.
//!
//! ```
//! use hlo_ops::dialects::sdy::Mesh;
//!
//! let text = r#"sdy.mesh @mesh = <["x"=2]>"#;
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Mesh>()).unwrap();
//! assert_eq!(op.symbol_name(), Some("mesh"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::dialect::hooks::{Fold, Folded};
use crate::ir::{Attribute, Diagnostic, Op};
use crate::text::{Directive, OpParts, Parser, Printer, Slot, Syntax};

hlo_macros::builtin_dialect!("sdy");

impl Fold for ShardingConstraint<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        (self.input().ty() == self.result().ty()).then(|| vec![Folded::Value(self.input().id())])
    }
}

macro_rules! opaque_bodies {
    ($($directive:ident $name:literal),*) => {$(
        impl Directive for directives::$directive {
            fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Result<(), Diagnostic> {
                let text = format!("{}{}", $name, parser.bracketed_text()?);
                op.set(slots[0], Attribute::Opaque(text.into()));
                Ok(())
            }

            fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
                let Attribute::Opaque(text) = slots[0].attribute(op)? else { return None };
                let is_body = |body: &&str| body.starts_with('<') && body.ends_with('>');
                printer.text(text.strip_prefix($name).filter(is_body)?);
                Some(())
            }
        }
    )*};
}

opaque_bodies!(MeshBody "#sdy.mesh", ShardingBody "#sdy.sharding");

/// The attributes of a manual computation, each with the start of it that the custom form omits.
/// All end in `>`, which is omitted too.
const MANUAL_ATTRIBUTES: [(&str, &str); 3] = [
    ("in_shardings", "#sdy.sharding_per_value<"),
    ("out_shardings", "#sdy.sharding_per_value<"),
    ("manual_axes", "#sdy<manual_axes"),
];

impl Syntax for ManualComputation<'_> {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts) -> Result<(), Diagnostic> {
        op.add_operands(parser.list("(", ")", Parser::operand)?);
        for (name, start) in MANUAL_ATTRIBUTES {
            parser.expect_all(&[name, "="])?;
            let text = format!("{start}{}>", parser.bracketed_text()?);
            op.set_attribute(name, Attribute::Opaque(text.into()));
        }
        let arguments = parser.list("(", ")", |parser| parser.argument(false))?;
        op.add_region(parser.region(op, &arguments)?);
        parser.attribute_dictionary(op)?;
        parser.expect(":")?;
        parser.functional_type(op, Slot::AllOperandTypes, Slot::AllResultTypes)
    }

    fn print(printer: &mut Printer, op: Op<'_>) -> Option<()> {
        printer.text("(").values(op.operands()).text(")");
        for (name, start) in MANUAL_ATTRIBUTES {
            let Attribute::Opaque(text) = op.attribute(name)? else { return None };
            let list = text.strip_prefix(start)?.strip_suffix('>')?;
            let is_list = list.starts_with(['[', '{']) && list.ends_with([']', '}']);
            printer.text(" ").text(name).text("=").text(is_list.then_some(list)?);
        }
        let body = op.regions().next()?;
        printer.name_arguments(body);
        printer.text(" (").separated(body.arguments().iter(), |to, it| to.argument(it, None));
        printer.text(") ").region_body(body);
        printer.attribute_dictionary(op, &MANUAL_ATTRIBUTES.map(|(name, _)| name)).text(" : ");
        printer.functional_type(op, Slot::AllOperandTypes, Slot::AllResultTypes);
        Some(())
    }
}
