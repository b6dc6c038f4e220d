//! The ops of `shape`.

use std::iter::zip;

use super::{Emitter, Result};
use crate::Limits;
use crate::dialect::OpDef;
use crate::dialects::arith::Floordivsi;
use crate::dialects::shape::{EveryOp, as_index};
use crate::dialects::stablehlo::ComparisonDirection::Eq;
use crate::dialects::stablehlo::{Add, Maximum, Minimum, Multiply, Or, Select};
use crate::ir::ValueId;

type Sizes = Vec<ValueId>;

const UNEQUAL: &str = "the shapes are not equal";
const NOT_BROADCASTABLE: &str = "the shapes do not broadcast";

pub(super) fn lower(emit: &mut Emitter<'_>) -> Result<Vec<ValueId>> {
    let operands = emit.operands();
    let error = emit.op().attribute("error").and_then(|it| it.as_str()).map(str::to_owned);
    Ok(vec![match emit.op().cast().expect("the op is of this dialect") {
        EveryOp::ConstShape(op) if op.shape().len() > Limits::default().rank => {
            return Err(emit.refusal("no tensor has so many dimensions"));
        }
        EveryOp::ConstShape(op) => {
            let numbers = Vec::from_iter(op.shape().integers().into_iter().flatten());
            let sizes = numbers.into_iter().map(|it| emit.size(it)).collect::<Result<Vec<_>>>()?;
            emit.shape(&sizes)?
        }
        EveryOp::ConstSize(op) => emit.size(as_index(op.value()).expect("it is verified"))?,
        EveryOp::ConstWitness(op) => emit.truth(op.passing())?,
        EveryOp::ShapeOf(_) => emit.dimensions(operands[0]).and_then(|sizes| emit.shape(&sizes))?,
        EveryOp::FromExtents(_) => emit.shape(&operands)?,
        EveryOp::ValueAsShape(_) => {
            emit.extents(operands[0]).and_then(|sizes| emit.shape(&sizes))?
        }
        EveryOp::FromExtentTensor(_)
        | EveryOp::ToExtentTensor(_)
        | EveryOp::IndexToSize(_)
        | EveryOp::SizeToIndex(_)
        | EveryOp::Any(_) => operands[0],
        EveryOp::Rank(_) => emit.extents(operands[0]).and_then(|it| emit.size(it.len() as i128))?,
        EveryOp::NumElements(_) => {
            let (one, sizes) = (emit.size(1)?, emit.extents(operands[0])?);
            emit.fold(Multiply::def(), one, &sizes)?
        }
        EveryOp::GetExtent(_) => {
            emit.extents(operands[0]).and_then(|it| emit.choose(&it, operands[1]))?
        }
        EveryOp::Dim(_) => {
            emit.dimensions(operands[0]).and_then(|it| emit.choose(&it, operands[1]))?
        }
        EveryOp::Add(_) => emit.apply(Add::def(), &operands)?,
        EveryOp::Mul(_) => emit.apply(Multiply::def(), &operands)?,
        EveryOp::Div(_) => {
            super::affine::rounded(emit, Floordivsi::def(), operands[0], operands[1])?
        }
        EveryOp::Max(_) => pairwise(emit, Maximum::def())?,
        EveryOp::Min(_) => pairwise(emit, Minimum::def())?,
        EveryOp::Meet(_) => {
            constrain(emit, are_equal, error.as_deref().unwrap_or(UNEQUAL))?;
            operands[0]
        }
        EveryOp::Broadcast(_) => {
            let shapes = operand_shapes(emit)?;
            let (sizes, fits) = broadcast(emit, &shapes)?;
            require(emit, fits, error.as_deref().unwrap_or(NOT_BROADCASTABLE), &shapes)?;
            emit.shape(&sizes)?
        }
        EveryOp::Concat(_) => {
            operand_shapes(emit).and_then(|shapes| emit.shape(&shapes.concat()))?
        }
        EveryOp::SplitAt(_) => return split(emit, operands[0], operands[1]),
        EveryOp::ShapeEq(_) => operand_shapes(emit).and_then(|shapes| are_equal(emit, &shapes))?,
        EveryOp::IsBroadcastable(_) => {
            operand_shapes(emit).and_then(|it| can_broadcast(emit, &it))?
        }
        EveryOp::CstrEq(_) => constrain(emit, are_equal, UNEQUAL)?,
        EveryOp::CstrBroadcastable(_) => constrain(emit, can_broadcast, NOT_BROADCASTABLE)?,
        EveryOp::CstrRequire(op) => {
            let message = op.msg().to_owned();
            emit.require(operands[0], &message, &[]).and_then(|()| emit.truth(true))?
        }
        EveryOp::AssumingAll(_) => emit.all(&operands)?,
        EveryOp::Assuming(_) | EveryOp::AssumingYield(_) => {
            return Err(emit.refusal("it ends no `shape.assuming`"));
        }
    }])
}

/// The sizes in each operand. One that is a size counts as a shape of one dimension.
fn operand_shapes(emit: &mut Emitter<'_>) -> Result<Vec<Sizes>> {
    let operands = emit.operands().into_iter();
    operands.map(|it| if emit.rank(it)? == 0 { Ok(vec![it]) } else { emit.extents(it) }).collect()
}

fn pairwise(emit: &mut Emitter<'_>, def: &'static OpDef) -> Result<ValueId> {
    let operands = emit.operands();
    if emit.rank(operands[0])? == 0 {
        return emit.apply(def, &operands);
    }
    let shapes = operand_shapes(emit)?;
    if shapes[0].len() != shapes[1].len() {
        return Err(emit.refusal("its shapes have different ranks"));
    }
    let sizes = zip(&shapes[0], &shapes[1]).map(|(&lhs, &rhs)| emit.apply(def, &[lhs, rhs]));
    sizes.collect::<Result<Vec<_>>>().and_then(|sizes| emit.shape(&sizes))
}

fn split(emit: &mut Emitter<'_>, shape: ValueId, position: ValueId) -> Result<Vec<ValueId>> {
    let sizes = emit.extents(shape)?;
    let position =
        emit.known(position).ok_or_else(|| emit.refusal("its position is not a constant"))?;
    let from_start = if position < 0 { position + sizes.len() as i128 } else { position };
    let halves = usize::try_from(from_start).ok().and_then(|at| sizes.split_at_checked(at));
    let outside =
        || emit.refusal(format_args!("a shape of rank {} has no position {position}", sizes.len()));
    let (head, tail) = halves.ok_or_else(outside)?;
    Ok(vec![emit.shape(head)?, emit.shape(tail)?])
}

fn are_equal(emit: &mut Emitter<'_>, shapes: &[Sizes]) -> Result<ValueId> {
    if shapes.iter().any(|shape| shape.len() != shapes[0].len()) {
        return emit.truth(false);
    }
    let pairs = shapes[1..].iter().flat_map(|shape| zip(shape, &shapes[0]));
    let tests = pairs.map(|(&size, &first)| emit.compare(size, Eq, first));
    tests.collect::<Result<Vec<_>>>().and_then(|tests| emit.all(&tests))
}

fn can_broadcast(emit: &mut Emitter<'_>, shapes: &[Sizes]) -> Result<ValueId> {
    Ok(broadcast(emit, shapes)?.1)
}

/// The sizes to which `shapes` broadcast, and whether they do.
fn broadcast(emit: &mut Emitter<'_>, shapes: &[Sizes]) -> Result<(Vec<ValueId>, ValueId)> {
    let (rank, one) = (shapes.iter().map(Vec::len).max().unwrap_or(0), emit.size(1)?);
    let (mut sizes, mut tests) = (vec![one; rank], Vec::new());
    for shape in shapes {
        for (common, &size) in zip(sizes.iter_mut().rev(), shape.iter().rev()) {
            let known = (emit.known(*common), emit.known(size));
            if known.0 == Some(1) {
                *common = size;
            } else if known.1 != Some(1) && (known.0.is_none() || known.0 != known.1) {
                let stretches = emit.compare(size, Eq, one)?;
                let was_open = emit.compare(*common, Eq, one)?;
                *common = emit.apply(Select::def(), &[was_open, size, *common])?;
                let agrees = emit.compare(size, Eq, *common)?;
                tests.push(emit.apply(Or::def(), &[stretches, agrees])?);
            }
        }
    }
    Ok((sizes, emit.all(&tests)?))
}

/// Fails the program unless `test` holds for the operands, and gives the witness of that.
fn constrain(
    emit: &mut Emitter<'_>,
    test: fn(&mut Emitter<'_>, &[Sizes]) -> Result<ValueId>,
    message: &str,
) -> Result<ValueId> {
    let shapes = operand_shapes(emit)?;
    let holds = test(emit, &shapes)?;
    require(emit, holds, message, &shapes)?;
    emit.truth(true)
}

/// Fails the program with `message` and the `shapes`, unless `condition` holds.
fn require(
    emit: &mut Emitter<'_>,
    condition: ValueId,
    message: &str,
    shapes: &[Sizes],
) -> Result<()> {
    let mut places = (0..).map(|place: usize| format!("{{{place}}}"));
    let mut list = |count| format!("[{}]", Vec::from_iter(places.by_ref().take(count)).join(", "));
    let lists = Vec::from_iter(shapes.iter().map(|shape| list(shape.len())));
    emit.require(condition, &format!("{message}: {}", lists.join(" and ")), &shapes.concat())
}
