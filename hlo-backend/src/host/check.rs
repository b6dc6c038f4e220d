//! The assertions that test programs make, and those that the compiler adds.

use std::fmt;

use hlo_ops::dialects::check::EveryOp;
use hlo_ops::dialects::stablehlo::CustomCall;
use hlo_ops::ir::{Attribute, DenseElements, Diagnostic, ElementType, FloatFormat, Location};
use smallvec::SmallVec;

use super::{Action, Fault, Result, shape_assertion_failure};
use crate::tensor::{ElementDisplay, Number, Tensor, TensorView, index_of};

/// The target of a `shape_assertion` that the compiler adds for the op named by `checked_op`.
pub(crate) const SIZE_CHECK: &str = "hlo.check_sizes";

/// What must hold between two floats. Integers must always be equal.
#[derive(Clone, Copy)]
enum Criterion {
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

    fn check(self, actual: &TensorView<'_>, expected: &TensorView<'_>) -> Result<()> {
        let element = actual.element();
        if (element, actual.shape()) != (expected.element(), expected.shape()) {
            return Err(format!("failed: a {} is not a {}", actual.ty(), expected.ty()).into());
        }
        let mut failures =
            (0..actual.len()).filter(|&at| !self.holds(element, actual.get(at), expected.get(at)));
        let Some(first) = failures.next() else { return Ok(()) };
        let [found, wanted] =
            [actual, expected].map(|tensor| ElementDisplay(element, tensor.get(first)));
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

/// Compares two operands, and gives a true verdict if `returns_verdict`.
fn of_operands(criterion: Criterion, returns_verdict: bool) -> Action<'static> {
    Box::new(move |_, operands| {
        let [actual, expected] = operands else {
            return Err(format!("compares 2 tensors, not {}", operands.len()).into());
        };
        criterion.check(actual, expected)?;
        Ok(returns_verdict
            .then(|| Tensor::from_slice(&[], &[true]))
            .into_iter()
            .collect::<Result<_, _>>()?)
    })
}

fn of_constant(criterion: Criterion, expected: &DenseElements) -> Result<Action<'static>> {
    let expected = Tensor::from_constant(expected).map_err(Fault::unplaced)?;
    Ok(Box::new(move |_, operands| {
        criterion.check(&operands[0], &expected.view()).map(|()| Vec::new())
    }))
}

/// The check is added for a load or a store and has its location, so the error names no op.
fn in_bounds(size: i64, location: Location) -> Action<'static> {
    Box::new(move |_, operands| match operands[0].get(0).integer() {
        index if (0..size.into()).contains(&index) => Ok(Vec::new()),
        index => {
            let message = format!("index {index} is outside a dimension of size {size}");
            Err(Diagnostic::new(location.clone(), message).into())
        }
    })
}

fn sizes(op: CustomCall<'_>) -> Action<'static> {
    let name = op.attribute("checked_op").and_then(Attribute::as_str).unwrap_or(op.name());
    let (name, location, failure) =
        (name.to_owned(), op.location().clone(), shape_assertion_failure(op));
    Box::new(move |_, operands| {
        let scalars = operands.iter().filter(|operand| !operand.is_empty());
        let values: SmallVec<[i128; 4]> = scalars.map(|it| it.get(0).integer()).collect();
        failure(&values).map_or(Ok(Vec::new()), |fault| {
            Err(Fault::Message(fault).locate(&name, &location).into())
        })
    })
}

pub(super) fn plan(op: EveryOp<'_>) -> Result<Action<'static>> {
    let criterion = match op {
        EveryOp::ExpectEqConst(op) => return of_constant(Criterion::Equal, op.value()),
        EveryOp::ExpectAlmostEqConst(op) => {
            return of_constant(Criterion::Within(op.tolerance()), op.value());
        }
        EveryOp::ExpectInBounds(op) => return Ok(in_bounds(op.size(), op.location().clone())),
        EveryOp::ExpectEq(_) => Criterion::Equal,
        EveryOp::ExpectAlmostEq(op) => Criterion::Within(op.tolerance()),
        EveryOp::ExpectClose(op) => {
            Criterion::Ulps { min: op.min_ulp_difference(), max: op.max_ulp_difference() }
        }
    };
    Ok(of_operands(criterion, false))
}

/// `None` unless the target is one of the checks.
pub(super) fn plan_custom_call(op: CustomCall<'_>) -> Option<Action<'static>> {
    let criterion = match op.call_target_name() {
        SIZE_CHECK => return Some(sizes(op)),
        "check.expect_eq" => Criterion::Equal,
        "check.expect_almost_eq" => Criterion::Within(1e-3),
        "check.expect_close" => Criterion::Ulps { min: 0, max: 3 },
        "check.eq" => Criterion::Within(1e-4),
        _ => return None,
    };
    Some(of_operands(criterion, !op.results().is_empty()))
}
