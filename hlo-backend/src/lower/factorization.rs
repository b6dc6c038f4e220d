//! Cholesky and triangular solve, which are algorithms rather than loop nests.

use hlo_linalg::Routine as Factorization;
use hlo_ops::Diagnostic;
use hlo_ops::dialects::stablehlo::{AnyOp, Transposition};
use hlo_ops::ir::Op;

use crate::host::{HostCall, plan_routine};

/// Whether [`plan`] takes this kind of op.
pub(super) fn handles(op: Op<'_>) -> bool {
    factorization(op).is_some()
}

/// Prepares an op with static shapes, on 32- or 64-bit floats or complex numbers.
pub(super) fn plan(op: Op<'_>) -> Result<HostCall<'static>, Diagnostic> {
    let routine = factorization(op).ok_or_else(|| op.error("has no routine"))?;
    Ok(HostCall::new(op, plan_routine(op, routine).map_err(|fault| fault.at(op))?))
}

fn factorization(op: Op<'_>) -> Option<Factorization> {
    Some(match op.cast()? {
        AnyOp::Cholesky(op) => Factorization::CholeskyOrNan { lower: op.lower() },
        AnyOp::TriangularSolve(op) => Factorization::TriangularSolve {
            left: op.left_side(),
            lower: op.lower(),
            transpose: op.transpose_a() != Transposition::NoTranspose,
            conjugate: op.transpose_a() == Transposition::Adjoint,
            unit: op.unit_diagonal(),
        },
        _ => return None,
    })
}
