//! LU factorisation with partial pivoting. Rounding decides whether a pivot is zero, so each step is
//! rounded as in the routine of `hlo-linalg`, which halves the columns.

use std::ops::Range;

use hlo_ops::dialects::stablehlo::ComparisonDirection::{Eq, Ge, Gt, Lt};
use hlo_ops::dialects::stablehlo::{Abs, And, Divide, Fma, Multiply, Negate, Select};
use hlo_ops::ir::{ElementType, ValueId};

use super::entries::{Entries, Result, as_result, float, join};
use crate::edit::Replacer;

/// Gives the factors, the row that each was swapped with, and the first whose pivot is zero.
pub(super) fn factor(emit: &mut Replacer<'_>) -> Result<Vec<ValueId>> {
    let mut a = Entries::of(emit, emit.operands()[0])?;
    let (steps, columns, mut pivots) = (a.rows.min(a.columns), a.columns, Vec::new());
    factor_columns(emit, &mut a, 0..steps, &mut pivots)?;
    eliminate(emit, &mut a, 0..steps, columns)?;
    let mut info = a.integer(emit, 0)?;
    for k in (0..steps).rev() {
        let (is_zero, row) = (emit.compare(a[(k, k)], Eq, a.zero)?, a.integer(emit, k + 1)?);
        info = emit.apply(Select::def(), [is_zero, row, info])?;
    }
    let pivots = join(emit, &pivots, emit.shape(info)?.len() - 1)?;
    Ok(vec![a.assemble(emit)?, as_result(emit, pivots, 1)?, as_result(emit, info, 2)?])
}

fn factor_columns(
    emit: &mut Replacer<'_>,
    a: &mut Entries,
    columns: Range<usize>,
    pivots: &mut Vec<ValueId>,
) -> Result<()> {
    let Range { start, end } = columns;
    if columns.len() == 1 {
        pivots.push(swap_in_pivot(emit, a, start)?);
        return divide_by_pivot(emit, a, start);
    }
    let middle = start + columns.len() / 2;
    factor_columns(emit, a, start..middle, pivots)?;
    eliminate(emit, a, start..middle, end)?;
    factor_columns(emit, a, middle..end, pivots)
}

/// Swaps row `k` with the first below it that is largest in column `k`. Gives that, counted from one.
fn swap_in_pivot(emit: &mut Replacer<'_>, a: &mut Entries, k: usize) -> Result<ValueId> {
    let (mut best, mut row) = (emit.apply(Abs::def(), [a[(k, k)]])?, a.integer(emit, k + 1)?);
    let mut candidates = Vec::new();
    for i in k + 1..a.rows {
        let (size, number) = (emit.apply(Abs::def(), [a[(i, k)]])?, a.integer(emit, i + 1)?);
        let is_larger = emit.compare(size, Gt, best)?;
        best = emit.apply(Select::def(), [is_larger, size, best])?;
        row = emit.apply(Select::def(), [is_larger, number, row])?;
        candidates.push((i, number));
    }
    let old = Vec::from_iter((0..a.columns).map(|j| a[(k, j)]));
    for (i, number) in candidates {
        let is_chosen = emit.compare(row, Eq, number)?;
        for (j, &old) in old.iter().enumerate() {
            a[(k, j)] = emit.apply(Select::def(), [is_chosen, a[(i, j)], a[(k, j)]])?;
            a[(i, j)] = emit.apply(Select::def(), [is_chosen, old, a[(i, j)]])?;
        }
    }
    Ok(row)
}

/// By a product with the reciprocal, where that is a normal number. A zero leaves the column as it is.
fn divide_by_pivot(emit: &mut Replacer<'_>, a: &mut Entries, k: usize) -> Result<()> {
    let pivot = a[(k, k)];
    let is_single = emit.element(pivot) == ElementType::F32;
    let least = if is_single { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    let (low, high) = (float(emit, pivot, least)?, float(emit, pivot, least.recip())?);
    let size = emit.apply(Abs::def(), [pivot])?;
    let bounds = [emit.compare(size, Ge, low)?, emit.compare(size, Lt, high)?];
    let (is_normal, is_zero) = (emit.apply(And::def(), bounds)?, emit.compare(pivot, Eq, a.zero)?);
    let divisor = emit.apply(Select::def(), [is_zero, a.one, pivot])?;
    let reciprocal = emit.apply(Divide::def(), [a.one, pivot])?;
    for i in k + 1..a.rows {
        let product = emit.apply(Multiply::def(), [a[(i, k)], reciprocal])?;
        let quotient = emit.apply(Divide::def(), [a[(i, k)], divisor])?;
        a[(i, k)] = emit.apply(Select::def(), [is_normal, product, quotient])?;
    }
    Ok(())
}

/// Applies the steps of the factored columns `done` to the following ones before `end`.
fn eliminate(
    emit: &mut Replacer<'_>,
    a: &mut Entries,
    done: Range<usize>,
    end: usize,
) -> Result<()> {
    for j in done.end..end {
        for k in done.start..done.end - 1 {
            let weight = emit.apply(Negate::def(), [a[(k, j)]])?;
            for i in k + 1..done.end {
                a[(i, j)] = emit.apply(Fma::def(), [weight, a[(i, k)], a[(i, j)]])?;
            }
        }
        for i in done.end..a.rows {
            a.subtract_sum(emit, (i, j), done.clone().map(|k| [(k, j), (i, k)]))?;
        }
    }
    Ok(())
}
