//! The directives of `arith`.

use super::directives::{ChoiceType, Flags};
use crate::ir::{Attribute, Diagnostic, ElementType, Op, Type};
use crate::text::{Directive, OpParts, Parser, Printer, Slot};

/// The mnemonic of the attribute in `slot`: its name, without any `Flags` at the end.
fn mnemonic(op: &'static crate::dialect::OpDef, slot: Slot) -> &'static str {
    slot.attribute_def(op).map_or("", |def| def.name.trim_end_matches("Flags"))
}

/// Flags change no result here, so they are kept as MLIR writes them: `#arith.fastmath<nnan,ninf>`.
impl Directive for Flags {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Result<(), Diagnostic> {
        let mnemonic = mnemonic(op.def(), slots[0]);
        if parser.eat(mnemonic) {
            let flags = parser.list("<", ">", |parser| parser.identifier("a flag"))?.join(",");
            op.set(slots[0], Attribute::Opaque(format!("#arith.{mnemonic}<{flags}>").into()));
        }
        Ok(())
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        let Some(flags) = slots[0].attribute(op) else { return Some(()) };
        let Attribute::Opaque(text) = flags else { return None };
        let written = text.strip_prefix("#arith.")?;
        let list = written.strip_prefix(mnemonic(op.def()?, slots[0]))?;
        let list = list.strip_prefix('<')?.strip_suffix('>')?;
        let is_word = |flag: &str| !flag.is_empty() && flag.bytes().all(|c| c.is_ascii_lowercase());
        list.split(',').all(is_word).then_some(())?;
        printer.text(if list == "none" { "" } else { written });
        Some(())
    }
}

impl Directive for ChoiceType {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Result<(), Diagnostic> {
        let first = parser.ty()?;
        let (condition, result) =
            if parser.eat(",") { (first, parser.ty()?) } else { (ElementType::I1.into(), first) };
        parser.state_types(op, slots[0], [condition])?;
        parser.state_types(op, slots[1], [result])
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        let condition = slots[0].values(op).types().filter(|ty| !matches!(ty, Type::Scalar(_)));
        printer.types(condition.chain(slots[1].values(op).types()));
        Some(())
    }
}
