//! The `syntax` hooks of ops and attributes.

use super::{Constant, ConvDimensionNumbers, Reduce, SubAxisInfo, While};
use crate::dialects::base::syntax::convolution;
use crate::dialects::stablehlo::syntax::{constant, reduce, while_loop};
use crate::ir::{Attribute, Diagnostic, Op, StructAttr};
use crate::text::{AttributeSyntax, Fields, OpParts, Parser, Printer, Syntax};

macro_rules! syntax_from {
    ($($op:ident => $form:ident),*) => {$(
        impl Syntax for $op<'_> {
            fn parse(parser: &mut Parser<'_>, op: &mut OpParts) -> Result<(), Diagnostic> {
                $form::parse(parser, op)
            }

            fn print(printer: &mut Printer, op: Op<'_>) -> Option<()> {
                $form::print(printer, op)
            }
        }
    )*};
}

syntax_from!(Constant => constant, Reduce => reduce, While => while_loop);

impl AttributeSyntax for ConvDimensionNumbers {
    fn parse(parser: &mut Parser<'_>, fields: &mut Fields) -> Result<(), Diagnostic> {
        convolution::parse_numbers(parser, fields)
    }

    fn print(printer: &mut Printer, value: &StructAttr) {
        convolution::print_numbers(printer, value);
    }
}

/// `(pre_size)size`.
impl AttributeSyntax for SubAxisInfo {
    const BRACKETED: bool = false;

    fn parse(parser: &mut Parser<'_>, fields: &mut Fields) -> Result<(), Diagnostic> {
        for (lead, field) in SUB_AXIS_FIELDS {
            parser.expect(lead)?;
            fields.set(field, parser.integer::<i64>()?);
        }
        Ok(())
    }

    fn print(printer: &mut Printer, value: &StructAttr) {
        for (lead, field) in SUB_AXIS_FIELDS {
            printer
                .text(lead)
                .separated(value.field(field).and_then(Attribute::as_i64), Printer::display);
        }
    }
}

const SUB_AXIS_FIELDS: [(&str, &str); 2] = [("(", "pre_size"), (")", "size")];
