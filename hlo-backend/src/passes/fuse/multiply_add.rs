//! Contracts products with the sums that use them.
//!
//! Fusion may compute an op in several places, which must all get the same bits. So this is decided
//! once, beforehand, and generated code rounds every product that is left.

use hlo_ops::dialects::stablehlo::{AnyOp, Fma, Multiply, Negate};
use hlo_ops::ir::{ElementType, Op, Value};

use crate::analysis::index_map::IndexMap;
use crate::edit::{Replacement, Replacer, Rule};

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

fn is_product(mut value: Value<'_>) -> bool {
    while let Some(op) = value.defining_op() {
        let is_rearranged = IndexMap::of_view(op).is_some_and(|map| map.takes_whole_dims());
        if !is_rearranged && !op.is::<Negate>() {
            return op.is::<Multiply>();
        }
        value = op.operands().at(0);
    }
    false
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
