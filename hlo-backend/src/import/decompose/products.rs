//! Makes the roundings that a product implies into conversions around it.

use hlo_ops::dialects::stablehlo::{AnyOp, DotGeneral, ReducePrecision};
use hlo_ops::ir::{ElementType, FloatFormat, Op, Type};

use crate::analysis::accumulator::{self, Algorithm};
use crate::edit::{Replacement, Replacer, Rule, widened};

pub fn algorithm_rule(op: Op<'_>) -> Option<Rule> {
    op.cast::<DotGeneral>()?.algorithm().map(|_| follow_algorithm as Rule)
}

fn follow_algorithm(emit: &mut Replacer<'_>) -> Replacement {
    let algorithm = Algorithm::of(emit.view()).map_err(|message| emit.op().error(message))?;
    let Some(Algorithm { operands: precisions, total }) = algorithm else { return Ok(None) };
    let wide = accumulator::for_product(&precisions, &total);
    let mut operands = Vec::new();
    for (operand, precision) in emit.operands().into_iter().zip(&precisions) {
        let rounded = match *precision {
            // No op takes tensors of this type.
            ElementType::Float(format @ FloatFormat::TF32) => {
                let bits = [format.exponent_bits(), format.mantissa_bits()].map(|it| it as i32);
                let single = emit.convert(operand, &ElementType::F32)?;
                emit.value(ReducePrecision::build(single, bits[0], bits[1]))?
            }
            _ => emit.convert(operand, precision)?,
        };
        operands.push(emit.convert(rounded, &wide)?);
    }
    let numbers = emit.view::<DotGeneral>().dot_dimension_numbers();
    let dot = DotGeneral::build(operands[0], operands[1], numbers);
    let sum = emit.typed(dot, &emit.shape(emit.result(0))?, wide)?;
    let sum = emit.convert(sum, &total)?;
    emit.finish([sum])
}

pub fn accumulator_rule(op: Op<'_>) -> Option<Rule> {
    other_accumulator(op).map(|_| -> Rule {
        |emit| {
            let Some(element) = other_accumulator(emit.op()) else { return Ok(None) };
            let shape = emit.shape(emit.result(0))?;
            let sum = emit.typed(emit.same_op(emit.operands()), &shape, element)?;
            emit.finish([sum])
        }
    })
}

/// The type in which a product is summed, unless later stages can tell it from the result's.
fn other_accumulator(op: Op<'_>) -> Option<ElementType> {
    let (AnyOp::DotGeneral(_) | AnyOp::Convolution(_)) = op.cast()? else { return None };
    let result = op.results().at(0).ty().element()?;
    let element = accumulator::for_product(op.operands().types().filter_map(Type::element), result);
    (element != widened(result)).then_some(element)
}
