//! The assertions that test programs make, and those that the compiler adds.

use std::fmt;

use hlo_ops::dialects::check::EveryOp;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{
    Attribute, DenseElements, Diagnostic, ElementType, FloatFormat, Location, TensorType,
};
use smallvec::SmallVec;

use super::outputs::Outputs;
use super::{Fault, Result};
use crate::tensor::{ElementDisplay, Number, TensorView, index_of};

/// The target of a `shape_assertion` that the compiler adds for the op named by `checked_op`.
pub(crate) const SIZE_CHECK: &str = "hlo.check_sizes";

/// What must hold between two floats. Integers must always be equal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Criterion {
    Equal,
    Within(f64),
    Ulps { min: u64, max: u64 },
}

/// How many steps of `format` lead from `a` to `b`.
fn ulp_distance(format: FloatFormat, a: f64, b: f64) -> u64 {
    if a == b || (a.is_nan() && b.is_nan()) {
        return 0;
    }
    if !a.is_finite() || !b.is_finite() {
        return u64::MAX;
    }
    let unused_bits = if format == FloatFormat::TF32 { 13 } else { 0 };
    let [from, to] = [a, b].map(|value| format.encode(value.abs()) >> unused_bits);
    if (a < 0.0) == (b < 0.0) { from.abs_diff(to) } else { from + to }
}

impl Criterion {
    fn holds(self, element: &ElementType, actual: Number, expected: Number) -> bool {
        let (ElementType::Float(format) | ElementType::Complex(format)) = *element else {
            return actual == expected;
        };
        let part = |a: f64, b: f64| match self {
            Self::Equal => a == b,
            Self::Within(tolerance) => {
                a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance
            }
            Self::Ulps { min, max } => (min..=max).contains(&ulp_distance(format, a, b)),
        };
        match (actual, expected) {
            (Number::Complex(a), Number::Complex(b)) => part(a.re, b.re) && part(a.im, b.im),
            _ => part(actual.real(), expected.real()),
        }
    }

    /// The bytes of `expected` hold each element of its type, or one that stands for all.
    fn check(self, actual: &TensorView<'_>, ty: &TensorType, expected: &[u8]) -> Result<()> {
        let element = actual.element();
        if (element, Some(actual.shape())) != (ty.element(), ty.static_shape()) {
            return Err(format!("failed: a {} is not a {ty}", actual.ty()).into());
        }
        let is_splat = expected.len() == element.byte_size();
        let expected = |at| Number::load(element, expected, if is_splat { 0 } else { at });
        let mut failures =
            (0..actual.len()).filter(|&at| !self.holds(element, actual.get(at), expected(at)));
        let Some(first) = failures.next() else { return Ok(()) };
        let [found, wanted] =
            [actual.get(first), expected(first)].map(|value| ElementDisplay(element, value));
        Err(Fault::Message(format!(
            "failed at index {:?}: found {found}, expected {wanted}{self} ({} of {} elements fail)",
            index_of(actual.shape(), first),
            failures.count() + 1,
            actual.len(),
        )))
    }
}

impl fmt::Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equal => Ok(()),
            Self::Within(tolerance) => write!(f, " within {tolerance:?}"),
            Self::Ulps { min: 0, max } => write!(f, " within {max} ULP"),
            Self::Ulps { min, max } => write!(f, " at a distance of {min} to {max} ULP"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Check {
    /// Compares two operands, and gives a true verdict if the op has a result.
    Operands(Criterion),
    Constant(Criterion, DenseElements),
    /// An index of a load or a store.
    InBounds {
        size: i64,
    },
    /// A `shape_assertion`. If the compiler has added it, it fails in the name of `checked_op`.
    Assertion {
        template: String,
        checked_op: Option<String>,
    },
}

impl Check {
    pub fn of(op: EveryOp<'_>) -> Self {
        match op {
            EveryOp::ExpectEqConst(op) => Self::Constant(Criterion::Equal, op.value().clone()),
            EveryOp::ExpectAlmostEqConst(op) => {
                Self::Constant(Criterion::Within(op.tolerance()), op.value().clone())
            }
            EveryOp::ExpectInBounds(op) => Self::InBounds { size: op.size() },
            EveryOp::ExpectEq(_) => Self::Operands(Criterion::Equal),
            EveryOp::ExpectAlmostEq(op) => Self::Operands(Criterion::Within(op.tolerance())),
            EveryOp::ExpectClose(op) => Self::Operands(Criterion::Ulps {
                min: op.min_ulp_difference(),
                max: op.max_ulp_difference(),
            }),
        }
    }

    /// `None` unless the target is one of the checks. StableHLO's own tests fix the tolerances.
    pub fn of_custom_call(op: CustomCall<'_>) -> Option<Self> {
        let assertion = |checked_op| Self::Assertion { template: template(op), checked_op };
        Some(match op.call_target_name() {
            "shape_assertion" => assertion(None),
            SIZE_CHECK => {
                assertion(op.attribute("checked_op").and_then(Attribute::as_str).map(Into::into))
            }
            "check.expect_eq" => Self::Operands(Criterion::Equal),
            "check.expect_almost_eq" => Self::Operands(Criterion::Within(1e-3)),
            "check.expect_close" => Self::Operands(Criterion::Ulps { min: 0, max: 3 }),
            "check.eq" => Self::Operands(Criterion::Within(1e-4)),
            _ => return None,
        })
    }

    pub fn run(
        &self,
        location: &Location,
        operands: &[TensorView<'_>],
        outputs: Outputs<'_>,
    ) -> Result<()> {
        match self {
            Self::Operands(criterion) => {
                let [actual, expected] = operands else {
                    return Err(format!("compares 2 tensors, not {}", operands.len()).into());
                };
                criterion.check(actual, &expected.ty(), expected.as_bytes())?;
                if !outputs.declared.is_empty() {
                    outputs.buffer(TensorType::new(&[], ElementType::I1))?.fill(1);
                    return Ok(());
                }
            }
            Self::Constant(criterion, expected) => {
                let ty = TensorType::new(expected.shape(), expected.element().clone());
                criterion.check(&operands[0], &ty, expected.raw_bytes())?;
            }
            &Self::InBounds { size } => {
                let index = operands[0].get(0).integer();
                if !(0..size.into()).contains(&index) {
                    // The check has the location of the load or store, so the error names no op.
                    let message = format!("index {index} is outside a dimension of size {size}");
                    return Err(Diagnostic::new(location.clone(), message).into());
                }
            }
            Self::Assertion { template, checked_op } => {
                let scalars = operands.iter().filter(|operand| !operand.is_empty());
                let values: SmallVec<[i128; 4]> = scalars.map(|it| it.get(0).integer()).collect();
                if let Some(fault) = failure(template, &values).map(Fault::Message) {
                    return Err(match checked_op {
                        Some(name) => fault.locate(name, location).into(),
                        None => fault,
                    });
                }
            }
        }
        outputs.nothing()
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operands(criterion) => write!(f, "compares its operands{criterion}"),
            Self::Constant(criterion, _) => write!(f, "compares with a constant{criterion}"),
            Self::InBounds { size } => write!(f, "checks an index below {size}"),
            Self::Assertion { .. } => f.write_str("checks sizes"),
        }
    }
}

fn template(op: CustomCall<'_>) -> String {
    let message = op.attribute("error_message").and_then(Attribute::as_str);
    format!("failed: {}", message.unwrap_or("a shape assertion does not hold"))
}

fn failure(template: &str, values: &[i128]) -> Option<String> {
    let (_, details) = values.split_first().filter(|(verdict, _)| **verdict == 0)?;
    Some(details.iter().enumerate().fold(template.to_owned(), |message, (place, value)| {
        message.replace(&format!("{{{place}}}"), &value.to_string())
    }))
}

/// What a `shape_assertion` says of the values of its operands: nothing if the first is true, and
/// otherwise its message with the others in the places of `{0}`, `{1}` and so on.
pub(crate) fn shape_assertion_failure(op: CustomCall<'_>, values: &[i128]) -> Option<String> {
    failure(&template(op), values)
}
