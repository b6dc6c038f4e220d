//! That a terminator fits its place. An op's own rules cover what its regions yield, but a function
//! only declares that, and may end with the terminator of any dialect.

use crate::interfaces::FunctionLike;
use crate::ir::{Attribute, Diagnostic, Op, Type, Values};

pub(super) fn check(terminator: Op<'_>) -> Result<(), Diagnostic> {
    if terminator.next().is_some() {
        return Err(terminator.error("must be the last op of its block"));
    }
    let Some(function) = terminator.parent().and_then(Op::cast::<FunctionLike>) else {
        return Ok(());
    };
    let Some(Attribute::Type(Type::Function(signature))) = function.signature() else {
        return Ok(());
    };
    compare_with_signature(terminator.operands(), "value", *function, signature.results())
        .map_err(|fault| terminator.error(fault))
}

/// Says how `values`, each a `what`, differ from the types that `function` declares for them.
pub(crate) fn compare_with_signature(
    values: Values<'_>,
    what: &str,
    function: Op<'_>,
    declared: &[Type],
) -> Result<(), String> {
    let (name, count) = (function.symbol_name().unwrap_or_default(), declared.len());
    if values.len() != count {
        return Err(format!("has {} {what}(s), but the type of @{name} has {count}", values.len()));
    }
    match values.types().zip(declared).enumerate().find(|(_, (given, due))| given != due) {
        Some((index, (given, due))) => {
            Err(format!("has {what} #{index} of type {given}, but @{name} declares {due}"))
        }
        None => Ok(()),
    }
}
