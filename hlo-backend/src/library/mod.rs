//! The compiled engine's numerical routines: ops that are algorithms rather than loop nests.

mod fft;

use std::sync::Arc;

use hlo_linalg::Routine as Factorization;
use hlo_ops::Diagnostic;
use hlo_ops::dialects::stablehlo::{AnyOp, Transposition};
use hlo_ops::ir::{ElementType, Op};

use crate::cpu::Cpu;
use crate::host::{Action, Fault, HostCall, plan_routine};
use crate::tensor::Tensor;

/// Whether [`plan`] takes this kind of op.
pub(crate) fn handles(op: Op<'_>) -> bool {
    matches!(op.cast(), Some(AnyOp::Fft(_) | AnyOp::Cholesky(_) | AnyOp::TriangularSolve(_)))
}

/// Prepares an op with static shapes, on 32- or 64-bit floats or complex numbers.
pub(crate) fn plan(op: Op<'_>, cpu: &Arc<Cpu>) -> Result<HostCall<'static>, Diagnostic> {
    if let Some(routine) = factorization(op) {
        return Ok(HostCall::new(op, plan_routine(op, routine).map_err(|fault| fault.at(op))?));
    }
    let ty = op.results().at(0).ty();
    let unsupported = || op.error(format_args!("has no routine for {ty}"));
    let (element, shape) = ty.element().cloned().zip(ty.static_shape()).ok_or_else(unsupported)?;
    let routine = match (op.cast(), &element) {
        (Some(AnyOp::Fft(op)), &ElementType::F32 | &ElementType::C64) => fft::plan::<f32>(op, cpu),
        (Some(AnyOp::Fft(op)), &ElementType::F64 | &ElementType::C128) => fft::plan::<f64>(op, cpu),
        _ => None,
    };
    let (routine, shape) = (routine.ok_or_else(unsupported)?, shape.to_vec());
    let action: Action = Box::new(move |_, operands| {
        let mut result = Tensor::zeros(element.clone(), &shape).map_err(Fault::unplaced)?;
        if operands.iter().all(|operand| !operand.is_empty()) && !result.is_empty() {
            let operands: Vec<_> = operands.iter().map(|operand| operand.as_bytes()).collect();
            routine(&operands, result.as_bytes_mut());
        }
        Ok(vec![result])
    });
    Ok(HostCall::new(op, action))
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

/// Reads the operands and writes the result, which starts as zeros. None of them is empty.
type Routine = Box<dyn Fn(&[&[u8]], &mut [u8]) + Send + Sync>;

/// Writes the transpose of each matrix in `from`, which has `rows` rows and `columns` columns.
fn transpose<T: Copy>(from: &[T], to: &mut [T], rows: usize, columns: usize) {
    const BAND: usize = 16;
    for (from, to) in from.chunks_exact(rows * columns).zip(to.chunks_exact_mut(rows * columns)) {
        for first in (0..rows).step_by(BAND) {
            for (column, line) in to.chunks_exact_mut(rows).enumerate() {
                for row in first..rows.min(first + BAND) {
                    line[row] = from[row * columns + column];
                }
            }
        }
    }
}
