//! Triangular solves by substitution, one unknown of all the systems at a time.

use hlo_ops::dialects::stablehlo::{Divide, Multiply, Subtract};
use hlo_ops::ir::ValueId;

use super::entries::{Entries, Result, join};
use crate::edit::Replacer;

/// The options of `triangular_solve`.
pub(super) struct Form {
    pub left: bool,
    pub lower: bool,
    pub transpose: bool,
    pub unit: bool,
}

pub(super) fn substitute(emit: &mut Replacer<'_>, form: Form) -> Result<Vec<ValueId>> {
    let (a, b) = (Entries::of(emit, emit.operands()[0])?, emit.operands()[1]);
    // A solve from the right is one from the left with everything transposed.
    let is_flipped = form.transpose == form.left;
    let a = if is_flipped { a.transposed() } else { a };
    let mut order = Vec::from_iter(0..a.rows);
    if form.lower == is_flipped {
        order.reverse();
    }
    let dimensions = Vec::from_iter(0..emit.shape(b)?.len());
    let along = dimensions.len() - 1 - usize::from(form.left);
    let mut unknowns = vec![b; a.rows];
    for (step, &i) in order.iter().enumerate() {
        let mut rest = emit.narrow(b, along, i..i + 1)?;
        for &j in &order[..step] {
            let term = emit.with_spread(Multiply::def(), unknowns[j], a[(i, j)], &dimensions)?;
            rest = emit.apply(Subtract::def(), [rest, term])?;
        }
        unknowns[i] = match form.unit {
            true => rest,
            false => emit.with_spread(Divide::def(), rest, a[(i, i)], &dimensions)?,
        };
    }
    Ok(vec![join(emit, &unknowns, along)?])
}
