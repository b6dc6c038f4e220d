//! The directives of `sdy`.

use super::Reduction;
use super::directives::{
    AxesBody, AxisListsBody, DeclaredRegion, ManualAxesBody, MeshBody, MovesBody, ShardingBody,
    ShardingsBody, UnlessSum,
};
use crate::ir::{Attribute, Diagnostic, Op};
use crate::text::parse::canonical::respaced;
use crate::text::{Directive, OpParts, Parser, Printer, Slot};

type Parsed = Result<(), Diagnostic>;

/// Each directive, with what it leaves out before the bracket that it starts at, and at the end.
macro_rules! bodies {
    ($($directive:ident $start:literal $open:literal $end:literal;)*) => {$(
        impl Directive for $directive {
            fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Parsed {
                if !parser.is_at($open) {
                    return Err(parser.expected(concat!("`", $open, "`")));
                }
                let text = [$start, &respaced(&parser.bracketed_text()?), $end].concat();
                op.set(slots[0], Attribute::Opaque(text.into()));
                Ok(())
            }

            fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
                let Attribute::Opaque(text) = slots[0].attribute(op)? else { return None };
                let body = text.strip_prefix($start)?.strip_suffix($end)?;
                printer.text(Some(body).filter(|it| it.starts_with($open) && !it.contains(" : "))?);
                Some(())
            }
        }
    )*};
}

bodies! {
    MeshBody "#sdy.mesh" "<" "";
    ShardingBody "#sdy.sharding" "<" "";
    ShardingsBody "#sdy.sharding_per_value<" "[" ">";
    ManualAxesBody "#sdy<manual_axes" "{" ">";
    AxesBody "#sdy<axis_ref_list" "{" ">";
    AxisListsBody "#sdy<list_of_axis_ref_lists" "[" ">";
    MovesBody "#sdy<all_to_all_param_list" "[" ">";
}

impl Directive for UnlessSum {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, slots: &[Slot]) -> Parsed {
        op.set(slots[0], Reduction::Sum);
        if parser.is_at("{") || parser.is_at("[") { Ok(()) } else { parser.slot(op, slots[0]) }
    }

    fn print(printer: &mut Printer, op: Op<'_>, slots: &[Slot]) -> Option<()> {
        match slots[0].attribute(op).filter(|&given| *given != Reduction::Sum.into()) {
            Some(_) => printer.slot(op, slots[0]),
            None => Some(()),
        }
    }
}

impl Directive for DeclaredRegion {
    fn parse(parser: &mut Parser<'_>, op: &mut OpParts, _: &[Slot]) -> Parsed {
        let arguments = parser.list("(", ")", |parser| parser.argument(false))?;
        op.add_region(parser.region(op, &arguments)?);
        Ok(())
    }

    fn print(printer: &mut Printer, op: Op<'_>, _: &[Slot]) -> Option<()> {
        let body = op.regions().next()?;
        printer.name_arguments(body);
        printer.text("(").separated(body.arguments().iter(), |to, it| to.argument(it, None));
        printer.text(") ").region_body(body);
        Some(())
    }
}
