//! Transposes, once, the matrices that every step of a loop would otherwise sum along the rows of.

use hlo_loops::Builder;
use hlo_ops::dialects::stablehlo::{DotGeneral, Transpose, While};
use hlo_ops::ir::Value;

use super::{meets_kernel, write};
use crate::analysis::index_map::IndexMap;
use crate::analysis::shape::{SHORT, bytes_of, shape_of};
use crate::lower::codegen::places::{DimOrder, Place, Places};

/// Combining the lanes of a longer row is a small part of its sum.
const MAX_ROW: usize = 256;

/// Moves the unchanging factors of the dots in `op` to copies whose rows lie along those of the
/// products. Returns the places that they had.
pub(super) fn transpose<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    op: While<'m>,
) -> Vec<(Value<'m>, Place)> {
    let (body, mut moved) = (op.body(), Vec::new());
    for (value, dim) in body.ops().filter_map(|op| lane_source(op.cast()?)) {
        let is_inside = value.block().is_some_and(|block| block.region().id() == body.id());
        let is_passed_on = || {
            let k = value.position();
            value.defining_op().is_none()
                && body.yielded().at(k) == value
                && !op.results().at(k).is_used()
        };
        let (shape, old) = (shape_of(value), places.of(value).cloned());
        if let Some(old @ Place::Memory(_, DimOrder::ROW_MAJOR)) = old
            && (!is_inside || is_passed_on())
            && !meets_kernel(value)
            && dim + 1 < shape.len()
            && (SHORT..=MAX_ROW).contains(&shape[shape.len() - 1])
        {
            let (buffer, layout) = (b.scratch(bytes_of(value)), DimOrder::with_innermost(dim));
            write(b, places, value, (buffer, layout));
            places.assign(value, Place::Memory(buffer, layout));
            moved.push((value, old));
        }
    }
    moved
}

/// The tensor and its dimension that the last long dimension of a product runs along.
fn lane_source(dot: DotGeneral<'_>) -> Option<(Value<'_>, usize)> {
    let batch_rank = dot.dot_dimension_numbers().lhs_batching_dimensions().len();
    let shape = shape_of(dot.result());
    let lanes = (batch_rank..shape.len()).rfind(|&dim| shape[dim] >= SHORT)?;
    let (factor, dim) = (0..2).find_map(|side| {
        Some((dot.operands().at(side), IndexMap::of(*dot, side)?.operand_dim(lanes)?))
    })?;
    let is_local = |it: &Transpose| it.block().map(|it| it.id()) == dot.block().map(|it| it.id());
    Some(match factor.defined_by::<Transpose>().filter(is_local) {
        Some(transpose) => (transpose.operand(), IndexMap::of(*transpose, 0)?.operand_dim(dim)?),
        None => (factor, dim),
    })
}
