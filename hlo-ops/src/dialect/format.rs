//! An op's custom syntax, as the table that both the parser and the printer read.

#![allow(missing_docs)]

use crate::text::{DirectiveHook, SyntaxHook};

pub enum Syntax {
    /// The op has only the generic form.
    Generic,
    Format(&'static [Piece]),
    Hook(SyntaxHook),
}

/// A part of an op that syntax can name. Numbers index the lists of the op's definition, and
/// change when it gains a part: use the slots that a hook is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Slot {
    /// `$name` of an operand group.
    Operand(usize),
    /// `operands`.
    AllOperands,
    /// `$name` of an attribute.
    Attribute(usize),
    /// `$name` of a region group.
    Region(usize),
    /// `type($name)` of an operand group.
    OperandType(usize),
    /// `type($name)` of a result group.
    ResultType(usize),
    /// `type(operands)`.
    AllOperandTypes,
    /// `type(results)`.
    AllResultTypes,
}

pub enum Piece {
    /// A keyword or punctuation, spaced by MLIR's rules.
    Literal(&'static str),
    /// An empty literal, which suppresses the next space.
    NoSpace,
    Space,
    Newline,
    /// An attribute is written bare: `3`, `LT`, `[0, 1]` for dims and lists, `<...>` for a struct.
    Slot(Slot),
    /// `qualified($name)`: the attribute at this index, written as in the generic form.
    Qualified(usize),
    /// `functional-type(a, b)`, with two type slots.
    FunctionalType(Slot, Slot),
    /// `attr-dict`: the attributes that no other piece has printed.
    AttrDict {
        keyword: bool,
    },
    /// `(... $anchor^ ...)?`, or with `: (...)` before the `?`. `then` starts with a literal, an
    /// optional or variadic operand, or a region.
    Optional {
        anchor: Slot,
        then: &'static [Piece],
        otherwise: &'static [Piece],
    },
    Directive(DirectiveHook, &'static [Slot]),
}
