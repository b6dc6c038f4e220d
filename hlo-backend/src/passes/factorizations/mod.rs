//! Spells out small factorisations and triangular solves as elementwise ops on their entries.
//!
//! Starting a routine costs many times the arithmetic of such a matrix. Spelt out, the entries stay
//! in the registers of a loop, and a batch of matrices runs in the lanes of vectors.

mod cholesky;
mod entries;
mod lu;
mod solve;

use hlo_linalg::Routine;
use hlo_ops::dialects::stablehlo::{CustomCall, While};
use hlo_ops::ir::{Diagnostic, ElementType, Module, Op};

use crate::analysis::shape::{len_of, shape_of};
use crate::edit::Replacer;
use crate::host::{Extensions, lapack_routine};

/// The most rows and columns. The code grows with the cube of this.
const MAX_ORDER: usize = 6;
/// Outside a loop, fewer matrices do not repay the compilation of that code.
const MIN_BATCH: usize = 32;

pub(crate) fn run(module: &mut Module, extensions: &Extensions) -> Result<(), Diagnostic> {
    let found = module.walk().filter_map(|op| Some((op.id(), small_routine(op, extensions)?)));
    for (op, routine) in Vec::from_iter(found) {
        let emit = &mut Replacer::new(module, op);
        let results = match routine {
            Routine::Lu => lu::factor(emit)?,
            Routine::Cholesky { lower } => cholesky::factor(emit, lower)?,
            Routine::CholeskyOrNan { lower } => cholesky::factor_or_nan(emit, lower)?,
            Routine::TriangularSolve { left, lower, transpose, unit, .. } => {
                solve::substitute(emit, solve::Form { left, lower, transpose, unit })?
            }
            _ => continue,
        };
        module.replace_op(op, &results);
    }
    Ok(())
}

/// The routine that `op` calls, if its matrices are real and small, and it runs on many of them.
fn small_routine(op: Op<'_>, extensions: &Extensions) -> Option<Routine> {
    let matrix = op.operands().get(0)?;
    let (batch, &[rows, columns]) = shape_of(matrix).split_last_chunk()?;
    let is_small = rows.max(columns) <= MAX_ORDER
        && matches!(*matrix.ty().element()?, ElementType::F32 | ElementType::F64);
    let routine = is_small.then(|| lapack_routine(op))??;
    let is_replaced = |it: CustomCall<'_>| extensions.has_custom_call(it.call_target_name());
    let is_frequent =
        batch.iter().product::<usize>() >= MIN_BATCH || op.ancestors().any(|it| it.is::<While>());
    let is_plain = op.is_pure() && op.operands().iter().all(|operand| len_of(operand) > 0);
    let is_loose = !op.ancestors().any(|it| it.is::<hlo_ops::dialects::fusion::Group>());
    (is_frequent && is_plain && is_loose && !op.cast().is_some_and(is_replaced)).then_some(routine)
}
