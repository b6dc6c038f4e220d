//! The ops on which XLA:CPU departs from the specification. `docs/reference/semantics.md` says how.

use hlo_ops::dialects::{chlo, stablehlo};
use hlo_ops::ir::{ElementType, FloatFormat, Op};

/// `has_specials` says whether floats may be NaN or infinite.
pub(super) fn may_depart(op: Op<'_>, has_specials: bool) -> bool {
    let Some(element) = op.operands().get(0).and_then(|first| first.ty().element()) else {
        return false;
    };
    let (is_integer, is_narrow) = (element.stored_integer().is_some(), element.bit_width() < 8);
    match op.cast() {
        Some(stablehlo::AnyOp::Power(_)) => is_integer,
        Some(stablehlo::AnyOp::Convolution(_)) => is_integer || has_specials,
        Some(stablehlo::AnyOp::Popcnt(_)) => is_narrow,
        Some(stablehlo::AnyOp::Convert(_)) => {
            *element == ElementType::Float(FloatFormat::F8E8M0FNU)
        }
        _ => is_narrow && op.is::<chlo::Mulhi>(),
    }
}
