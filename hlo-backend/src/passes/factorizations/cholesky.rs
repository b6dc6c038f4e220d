//! Cholesky factors. Rounding decides whether a pivot is positive, so each step is rounded as in the
//! routine of `hlo-linalg`, which halves the matrix.

use std::ops::Range;

use hlo_ops::dialects::stablehlo::ComparisonDirection::{Eq, Gt};
use hlo_ops::dialects::stablehlo::{Divide, Fma, Multiply, Negate, Select, Sqrt};
use hlo_ops::ir::ValueId;

use super::entries::{Entries, Result, as_result, float};
use crate::edit::Replacer;

/// Gives the matrices with one triangle replaced by its factor, and the size of the first leading
/// minor that is not positive definite. From that minor on, the factor means nothing.
pub(super) fn factor(emit: &mut Replacer<'_>, lower: bool) -> Result<Vec<ValueId>> {
    let (a, info) = lower_factor(emit, lower)?;
    let a = if lower { a } else { a.transposed() };
    Ok(vec![a.assemble(emit)?, as_result(emit, info, 1)?])
}

/// Gives the factor with zeros in the other triangle, or NaNs if there is none.
pub(super) fn factor_or_nan(emit: &mut Replacer<'_>, lower: bool) -> Result<Vec<ValueId>> {
    let (mut a, info) = lower_factor(emit, lower)?;
    let (none, nan) = (a.integer(emit, 0)?, float(emit, a.zero, f64::NAN)?);
    let exists = emit.compare(info, Eq, none)?;
    for i in 0..a.rows {
        for j in 0..a.rows {
            a[(i, j)] =
                if j <= i { emit.apply(Select::def(), [exists, a[(i, j)], nan])? } else { a.zero };
        }
    }
    Ok(vec![if lower { a } else { a.transposed() }.assemble(emit)?])
}

/// The upper factor is the lower one of the transpose.
fn lower_factor(emit: &mut Replacer<'_>, lower: bool) -> Result<(Entries, ValueId)> {
    let a = Entries::of(emit, emit.operands()[0])?;
    let mut a = if lower { a } else { a.transposed() };
    let order = a.rows;
    factor_block(emit, &mut a, 0..order)?;
    let mut info = a.integer(emit, 0)?;
    for k in (0..order).rev() {
        // The root is positive just where its square was.
        let (is_positive, size) = (emit.compare(a[(k, k)], Gt, a.zero)?, a.integer(emit, k + 1)?);
        info = emit.apply(Select::def(), [is_positive, info, size])?;
    }
    Ok((a, info))
}

fn factor_block(emit: &mut Replacer<'_>, a: &mut Entries, rows: Range<usize>) -> Result<()> {
    let Range { start, end } = rows;
    if rows.len() == 1 {
        a[(start, start)] = emit.apply(Sqrt::def(), [a[(start, start)]])?;
        return Ok(());
    }
    let middle = start + rows.len() / 2;
    factor_block(emit, a, start..middle)?;
    for k in start..middle {
        let reciprocal = emit.apply(Divide::def(), [a.one, a[(k, k)]])?;
        for j in start..k {
            let weight = emit.apply(Negate::def(), [a[(k, j)]])?;
            for i in middle..end {
                a[(i, k)] = emit.apply(Fma::def(), [weight, a[(i, j)], a[(i, k)]])?;
            }
        }
        for i in middle..end {
            a[(i, k)] = emit.apply(Multiply::def(), [a[(i, k)], reciprocal])?;
        }
    }
    for k in middle..end {
        for i in k..end {
            a.subtract_sum(emit, (i, k), (start..middle).map(|j| [(k, j), (i, j)]))?;
        }
    }
    factor_block(emit, a, middle..end)
}
