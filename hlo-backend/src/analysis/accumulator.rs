//! The types and shapes in which sums are kept, decided once for both engines.

use hlo_ops::dialects::stablehlo::DotGeneral;
use hlo_ops::ir::{ElementType, FloatFormat, Type};

/// A reduction of up to this many narrow floats rounds after each step, as XLA does and as
/// StableHLO's test files expect. A longer one accumulates in `f32`.
pub(crate) const MAX_ROUNDED_STEPS: usize = 32;

/// The type in which products of `operands` are summed before they become a `result`: one that
/// holds the fractions and imaginary parts of all of them, as in XLA, and no narrower than `f32`.
pub(crate) fn for_product<'t>(
    operands: impl IntoIterator<Item = &'t ElementType>,
    result: &'t ElementType,
) -> ElementType {
    let types: Vec<&ElementType> = [result].into_iter().chain(operands).collect();
    let is_double = types.iter().any(|it| format_of(it) == Some(FloatFormat::F64));
    let format = if is_double { FloatFormat::F64 } else { FloatFormat::F32 };
    if types.iter().any(|it| matches!(it, ElementType::Complex(_))) {
        ElementType::Complex(format)
    } else if types.iter().any(|it| format_of(it).is_some()) {
        ElementType::Float(format)
    } else {
        types.into_iter().find(|&it| *it != ElementType::I1).unwrap_or(result).clone()
    }
}

fn format_of(element: &ElementType) -> Option<FloatFormat> {
    match *element {
        ElementType::Float(format) | ElementType::Complex(format) => Some(format),
        _ => None,
    }
}

/// What the `algorithm` of a `dot_general` rounds to.
pub(crate) struct Algorithm {
    pub operands: [ElementType; 2],
    pub total: ElementType,
}

impl Algorithm {
    /// `None` if `op` names none.
    pub(crate) fn of(op: DotGeneral<'_>) -> Result<Option<Self>, String> {
        let Some(algorithm) = op.algorithm() else { return Ok(None) };
        let given = || op.operands().types().chain(op.results().types()).filter_map(Type::element);
        let is_complex = given().any(|it| matches!(it, ElementType::Complex(_)));
        let is_quantized = given().any(|it| it.as_quantized().is_some());
        // Several passes over the parts of each operand are a way to approach `f32`.
        let is_split = algorithm.num_primitive_operations() > 1;
        let element = |ty: &Type| {
            let named = if let Type::Scalar(element) = ty { format_of(element) } else { None };
            match if is_split { Some(FloatFormat::F32) } else { named } {
                Some(format) if !is_complex && !is_quantized => Ok(ElementType::Float(format)),
                Some(format) if is_complex && format.bit_width() >= 32 => {
                    Ok(ElementType::Complex(format))
                }
                _ => Err(format!(
                    "cannot round complex or quantized elements to {ty}, as its algorithm asks"
                )),
            }
        };
        let operands =
            [element(algorithm.lhs_precision_type())?, element(algorithm.rhs_precision_type())?];
        Ok(Some(Self { operands, total: element(algorithm.accumulation_type())? }))
    }
}

/// The dimensions of a `reduce`'s result that a body on tensors of shape `body` spans: the last
/// ones that have its sizes.
pub(crate) fn spanned_dimensions(result: &[usize], body: &[usize]) -> Option<Vec<usize>> {
    let mut dimensions = (0..result.len()).rev();
    let find = |&size: &usize| dimensions.find(|&dimension| result[dimension] == size);
    let mut found: Vec<usize> = body.iter().rev().map(find).collect::<Option<_>>()?;
    found.reverse();
    Some(found)
}

/// Why a reduction whose body takes tensors cannot run, unless it is a `reduce` whose accumulators
/// all have one shape.
pub(crate) const UNDEFINED_TENSOR_BODY: &str = "has a body on tensors, which is defined only for a `reduce` whose initial values have one shape";
