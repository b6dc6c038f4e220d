//! Evaluates the integer arithmetic with which programs compute sizes.

use hlo_ops::dialects::stablehlo::{AnyOp, ComparisonDirection, Reduce};
use hlo_ops::ir::{DenseElements, IntegerType, Op, Type, Value};
use hlo_ops::traits;

use crate::analysis::index_map::{Coordinate, IndexMap};
use crate::analysis::shape::{len_of, shape_of};
use crate::tensor::index_of;

/// Enough for a table with a few entries for each dimension of any tensor.
const MAX_ELEMENTS: usize = 256;

/// The element type of a small tensor of integers.
fn small_integers(ty: &Type) -> Option<IntegerType> {
    let tensor = ty.as_tensor().filter(|tensor| tensor.element().as_quantized().is_none())?;
    tensor.element_count().filter(|&count| count <= MAX_ELEMENTS)?;
    tensor.element().stored_integer().filter(|integer| integer.width() <= 64)
}

/// The elements of a small integer constant.
pub(super) fn integers(value: Value<'_>) -> Option<Vec<i128>> {
    small_integers(value.ty())?;
    Some(value.as_constant()?.integers()?.collect())
}

/// The result of a verified op, if it follows from small integer constants and static sizes.
pub(crate) fn evaluate(op: Op<'_>) -> Option<DenseElements> {
    let (result, kind) = (op.single_result()?, op.cast::<AnyOp>()?);
    let is_bool = small_integers(result.ty())?.is_bool();
    let elements = if let AnyOp::GetDimensionSize(get) = kind {
        let size = get.operand().ty().dims()?[get.dimension() as usize].as_static()?;
        vec![i32::try_from(size).ok()?.into()]
    } else if matches!(kind, AnyOp::Constant(_)) || len_of(result) == 0 {
        return None;
    } else if let AnyOp::Reduce(reduce) = kind {
        vec![reduced(reduce, is_bool)?]
    } else {
        let operands = op.operands().iter().map(integers).collect::<Option<Vec<_>>>()?;
        let element = |position| {
            let index = index_of(shape_of(result), position);
            // A scalar operand of `select` or `clamp` serves every position.
            let at = |operand: usize| operands[operand][position % operands[operand].len()];
            match source(op, kind, &operands, index) {
                Some((operand, index)) => {
                    let sizes = shape_of(op.operands().at(operand));
                    let place = sizes.iter().zip(index).fold(0, |place, (n, i)| place * n + i);
                    Some(operands[operand][place])
                }
                None => arithmetic(kind, is_bool, &at),
            }
        };
        (0..len_of(result)).map(element).collect::<Option<_>>()?
    };
    DenseElements::from_integers(result.ty().as_tensor()?.clone(), elements).ok()
}

/// All elements of a constant, combined by a body of one commutative op.
fn reduced(op: Reduce<'_>, is_bool: bool) -> Option<i128> {
    let (body, result) = (op.body(), op.single_result()?);
    let step = body.yielded().single()?.defining_op()?;
    let is_plain = len_of(result) == 1
        && body.ops().count() == 2
        && step.has_trait(traits::COMMUTATIVE)
        && step.operands().ids() == body.arguments().ids()
        && op.operands().types().all(|ty| ty.element() == result.ty().element());
    let (kind, width) = (step.cast().filter(|_| is_plain)?, small_integers(result.ty())?);
    let first = *integers(op.operands().at(1))?.first()?;
    integers(op.operands().at(0))?.into_iter().try_fold(first, |total, element| {
        arithmetic(kind, is_bool, &|side| [total, element][side]).map(|it| width.wrap(it))
    })
}

/// For an op that moves elements, the operand and index from which the result's `index` is filled.
fn source(
    op: Op<'_>,
    kind: AnyOp<'_>,
    operands: &[Vec<i128>],
    mut index: Vec<usize>,
) -> Option<(usize, Vec<usize>)> {
    let whole = shape_of(op.operands().get(0)?);
    // Where a window of `size` starts in a dimension, once it has been moved into range.
    let start = |given: i128, dimension: usize, size: usize| {
        Some(given.clamp(0, whole[dimension].checked_sub(size)? as i128) as usize)
    };
    if let Some(coordinates) = IndexMap::of_view(op).as_ref().and_then(IndexMap::coordinates) {
        let own = |&coordinate: &Coordinate<'_>| match coordinate {
            Coordinate::Same { dim } => Some(index[dim]),
            Coordinate::Repeated { .. } => Some(0),
            Coordinate::Strided { dim, start, step } => {
                Some((start + step * index[dim] as i64) as usize)
            }
            Coordinate::Shifted { dim, start, limit } => {
                Some(index[dim] + integers(start)?[0].clamp(0, limit as i128) as usize)
            }
            _ => None,
        };
        return Some((0, coordinates.iter().map(own).collect::<Option<_>>()?));
    }
    match kind {
        AnyOp::DynamicUpdateSlice(update) => {
            let within =
                shape_of(update.update()).iter().zip(&index).enumerate().map(|(d, (&size, i))| {
                    i.checked_sub(start(operands[2 + d][0], d, size)?).filter(|&i| i < size)
                });
            Some(within.collect::<Option<_>>().map_or((0, index), |within| (1, within)))
        }
        // These pick single elements of a vector, one for each index.
        AnyOp::Gather(_) | AnyOp::TorchIndexSelect(_) if whole.len() == 1 => {
            let is_plain = match kind {
                AnyOp::Gather(it) => {
                    it.slice_sizes() == [1] && it.dimension_numbers().start_index_map() == [0]
                }
                _ => op.attribute("batch_dims")?.as_i64() == Some(0),
            };
            let sizes = shape_of(op.results().at(0)).iter();
            let place = sizes.zip(index).fold(0, |place, (n, i)| place * n + i);
            Some((0, vec![start(*operands[1].get(place).filter(|_| is_plain)?, 0, 1)?]))
        }
        AnyOp::Concatenate(concatenate) => {
            let dimension = concatenate.dimension() as usize;
            for (position, operand) in op.operands().iter().enumerate() {
                match index[dimension].checked_sub(shape_of(operand)[dimension]) {
                    Some(beyond) => index[dimension] = beyond,
                    None => return Some((position, index)),
                }
            }
            None
        }
        _ => None,
    }
}

/// One element of an elementwise op, before it wraps. `at` gives that of each operand.
fn arithmetic(kind: AnyOp<'_>, is_bool: bool, at: &dyn Fn(usize) -> i128) -> Option<i128> {
    Some(match kind {
        AnyOp::Convert(_) if is_bool => (at(0) != 0).into(),
        AnyOp::Add(_) if is_bool => at(0) | at(1),
        AnyOp::Convert(_) | AnyOp::Reshape(_) => at(0),
        AnyOp::Add(_) => at(0) + at(1),
        AnyOp::Subtract(_) => at(0) - at(1),
        AnyOp::Multiply(_) => at(0).wrapping_mul(at(1)),
        AnyOp::Divide(_) => at(0).checked_div(at(1))?,
        AnyOp::Remainder(_) => at(0).checked_rem(at(1))?,
        AnyOp::Power(_) => at(0).wrapping_pow(at(1).try_into().ok()?),
        AnyOp::Maximum(_) => at(0).max(at(1)),
        AnyOp::Minimum(_) => at(0).min(at(1)),
        AnyOp::Clamp(_) => at(1).max(at(0)).min(at(2)),
        AnyOp::Negate(_) => -at(0),
        AnyOp::Abs(_) => at(0).abs(),
        AnyOp::Sign(_) => at(0).signum(),
        AnyOp::And(_) => at(0) & at(1),
        AnyOp::Or(_) => at(0) | at(1),
        AnyOp::Xor(_) => at(0) ^ at(1),
        AnyOp::Not(_) if is_bool => at(0) ^ 1,
        AnyOp::Not(_) => !at(0),
        AnyOp::Select(_) => at(if at(0) != 0 { 1 } else { 2 }),
        AnyOp::Compare(compare) => {
            let order = at(0).cmp(&at(1));
            i128::from(match compare.comparison_direction() {
                ComparisonDirection::Eq => order.is_eq(),
                ComparisonDirection::Ne => order.is_ne(),
                ComparisonDirection::Lt => order.is_lt(),
                ComparisonDirection::Le => order.is_le(),
                ComparisonDirection::Gt => order.is_gt(),
                ComparisonDirection::Ge => order.is_ge(),
                _ => return None,
            })
        }
        _ => return None,
    })
}
