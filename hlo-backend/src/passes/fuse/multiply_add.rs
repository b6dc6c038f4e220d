//! Contracts products with the sums that use them.
//!
//! Fusion may compute an op in several places, which must all get the same bits. So this is decided
//! once, beforehand, and generated code rounds every product that is left.

use hlo_ops::dialects::stablehlo::{AnyOp, Fma, Multiply, Negate};
use hlo_ops::ir::{ElementType, Op, Value};

use crate::analysis::{Role, role};
use crate::edit::{Replacement, Replacer, Rule};

/// A value with more sources than this is taken to be a product, so the search takes constant time.
const MAX_LOOKBACK: usize = 32;

pub(super) fn rule(op: Op<'_>) -> Option<Rule> {
    contracted_side(op).map(|_| contract as Rule)
}

/// The position of the operand of a sum or difference that is a product with no other use.
fn contracted_side(op: Op<'_>) -> Option<usize> {
    let (AnyOp::Add(_) | AnyOp::Subtract(_)) = op.cast()? else { return None };
    let (&ElementType::F32 | &ElementType::F64) = op.results().at(0).ty().element()? else {
        return None;
    };
    (0..2).find(|&side| {
        let product = op.operands().at(side);
        product.defined_by::<Multiply>().is_some()
            && product.uses().len() == 1
            && product.block().map(|it| it.id()) == op.block().map(|it| it.id())
            // Equal products must cancel, as in the cross product of a vector with itself.
            && !is_product(op.operands().at(1 - side))
    })
}

/// Whether some elements of `value` may be rounded products or quotients, moved or picked out.
fn is_product(value: Value<'_>) -> bool {
    let mut pending = vec![value];
    for _ in 0..MAX_LOOKBACK {
        let Some(value) = pending.pop() else { return false };
        let Some(op) = value.defining_op() else { continue };
        let passes_on = match op.cast() {
            Some(AnyOp::Multiply(_) | AnyOp::Divide(_)) => return true,
            Some(AnyOp::Negate(_) | AnyOp::Select(_) | AnyOp::Reduce(_)) => true,
            _ => matches!(role(op), Some(Role::Index | Role::Choice)),
        };
        let is_alike = |operand: &Value<'_>| operand.ty().element() == value.ty().element();
        pending.extend(op.operands().iter().filter(|it| passes_on && is_alike(it)));
    }
    !pending.is_empty()
}

fn contract(emit: &mut Replacer<'_>) -> Replacement {
    let op = emit.op();
    let Some(side) = contracted_side(op) else { return Ok(None) };
    let Some(product) = op.operands().at(side).defined_by::<Multiply>() else { return Ok(None) };
    let mut operands = [product.lhs().id(), product.rhs().id(), op.operands().ids()[1 - side]];
    if matches!(op.cast(), Some(AnyOp::Subtract(_))) {
        // The negation becomes part of the instruction.
        let negated = if side == 0 { 2 } else { 0 };
        operands[negated] = emit.apply(Negate::def(), [operands[negated]])?;
    }
    Ok(Some(vec![emit.apply(Fma::def(), operands)?]))
}
