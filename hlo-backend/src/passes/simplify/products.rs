//! Turns products and convolutions into those that the kernels are fastest at.

use hlo_kernels::SHORT_BYTE_SUM;
use hlo_ops::dialects::stablehlo::{self, Add, AnyOp, DotGeneral, Imag, Real, Subtract};
use hlo_ops::ir::{ElementType, Op, Value, ValueId};

use crate::analysis::contraction::is_large_contraction;
use crate::analysis::shape::{len_of, shape_of};
use crate::edit::{Replacement, Replacer, Rule};

/// A product of bytes that would take more slices is summed in `f64`.
const MAX_SLICES: usize = 16;
/// A product with fewer vectors waits for memory, however it is summed.
const MIN_VECTORS: usize = 16;

/// The rule that finds an op's narrow operands.
pub(super) fn narrowing(op: Op<'_>) -> Option<Rule> {
    narrow_operands(op).map(|_| -> Rule {
        |emitter| {
            let operands = narrow_operands(emitter.op()).into_iter().flatten();
            Ok(Some(vec![emitter.value(emitter.same_op(operands))?]))
        }
    })
}

/// The rule that splits an op into several.
pub(super) fn splitting(op: Op<'_>) -> Option<Rule> {
    if !is_large_contraction(op) {
        return None;
    }
    let result = element(op.results().at(0));
    match result {
        ElementType::Complex(_) if op.operands().iter().all(|it| element(it) == result) => {
            Some(by_parts)
        }
        _ => depth_slices(op).map(|_| in_slices as Rule),
    }
}

fn element(value: Value<'_>) -> &ElementType {
    value.ty().element().expect("products take and give tensors")
}

/// The operands before their conversion to the result's type, which the kernels do on the way.
fn narrow_operands(op: Op<'_>) -> Option<[ValueId; 2]> {
    use ElementType as Type;
    let Some(AnyOp::DotGeneral(_) | AnyOp::Convolution(_)) = op.cast() else { return None };
    let result = element(op.results().at(0));
    let source = |side| {
        let operand = op.operands().at(side);
        Some(
            operand
                .defined_by::<stablehlo::Convert>()
                .filter(|_| element(operand) == result)?
                .operand(),
        )
    };
    let (lhs, rhs) = (source(0)?, source(1)?);
    let is_exact = matches!(
        (element(lhs), result),
        (&Type::BF16 | &Type::F16, &Type::F32) | (&Type::I8, &Type::I32)
    );
    (is_exact && element(lhs) == element(rhs)).then_some([lhs.id(), rhs.id()])
}

/// A complex product as four real ones.
fn by_parts(emitter: &mut Replacer<'_>) -> Replacement {
    let mut parts = Vec::new();
    for operand in emitter.operands() {
        parts.push([emitter.value(Real::build(operand))?, emitter.value(Imag::build(operand))?]);
    }
    let (shape, real) = (emitter.shape(emitter.result(0))?, emitter.element(parts[0][0]));
    let mut product = |left: usize, right: usize| {
        emitter.typed(emitter.same_op([parts[0][left], parts[1][right]]), &shape, real.clone())
    };
    let terms = [product(0, 0)?, product(1, 1)?, product(0, 1)?, product(1, 0)?];
    let re = emitter.value(Subtract::build(terms[0], terms[1]))?;
    let im = emitter.value(Add::build(terms[2], terms[3]))?;
    Ok(Some(vec![emitter.value(stablehlo::Complex::build(re, im))?]))
}

/// For a long product of matrices of bytes: the summed dimensions, their size, and a slice's.
fn depth_slices(op: Op<'_>) -> Option<([usize; 2], usize, usize)> {
    let dot = op.cast::<DotGeneral>()?;
    let numbers = dot.dot_dimension_numbers();
    let (&[left], &[right]) =
        (numbers.lhs_contracting_dimensions(), numbers.rhs_contracting_dimensions())
    else {
        return None;
    };
    let depth = shape_of(dot.lhs())[left as usize];
    let slices = depth.div_ceil(SHORT_BYTE_SUM);
    let is_matrix =
        |it: Value<'_>| *element(it) == ElementType::I8 && len_of(it) >= MIN_VECTORS * depth;
    let suits = (2..=MAX_SLICES).contains(&slices)
        && *element(dot.result()) == ElementType::I32
        && op.operands().iter().all(is_matrix);
    suits.then(|| ([left as usize, right as usize], depth, depth.div_ceil(slices)))
}

fn in_slices(emitter: &mut Replacer<'_>) -> Replacement {
    let Some((dims, depth, length)) = depth_slices(emitter.op()) else { return Ok(None) };
    let (operands, mut total) = (emitter.operands(), None);
    for start in (0..depth).step_by(length) {
        let mut slice = |side: usize| {
            emitter.narrow(operands[side], dims[side], start..depth.min(start + length))
        };
        let slices = [slice(0)?, slice(1)?];
        let part = emitter.value(emitter.same_op(slices))?;
        total = Some(total.map_or(Ok(part), |total| emitter.value(Add::build(total, part)))?);
    }
    Ok(total.map(|total| vec![total]))
}
