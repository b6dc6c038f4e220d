//! The directives of `shape`.

use super::directives::{ArrowTypes, Index, Indices};
use crate::ir::{Attribute, DenseElements, Diagnostic, ElementType, IntegerAttr, Op, TensorType};
use crate::text::{Directive, OpParts, Parser, Printer, Slot};

type Parsed = Result<(), Diagnostic>;

impl Directive for Indices {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Parsed {
        let sizes = parser.integer_list()?;
        let ty = TensorType::new(&[sizes.len()], ElementType::Index);
        op.set(slots[0], DenseElements::from_integers(ty, sizes.into_iter().map(i128::from))?);
        Ok(())
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        let Attribute::Elements(sizes) = slots[0].attribute(op)? else { return None };
        // A splat may stand for any number of sizes.
        let is_list = matches!(sizes.shape(), &[count] if count <= crate::Limits::default().rank);
        printer
            .list(sizes.integers().filter(|_| is_list && *sizes.element() == ElementType::Index)?);
        Some(())
    }
}

impl Directive for Index {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Parsed {
        let value = IntegerAttr::new(parser.integer::<i64>()?.into(), ElementType::Index);
        op.set(slots[0], Attribute::Integer(value));
        Ok(())
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        printer.display(super::as_index(slots[0].attribute(op)?)?);
        Some(())
    }
}

impl Directive for ArrowTypes {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Parsed {
        let types = match parser.eat("->") {
            true if parser.is_at("(") => parser.list("(", ")", Parser::ty)?,
            true => vec![parser.ty()?],
            false => Vec::new(),
        };
        parser.state_types(op, slots[0], types)
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        let values = slots[0].values(op);
        if !values.is_empty() {
            printer.text("-> (").types(values.types()).text(")");
        }
        Some(())
    }
}
