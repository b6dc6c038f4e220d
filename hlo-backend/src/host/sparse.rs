//! The product that `jax.experimental.sparse` calls for a matrix in compressed rows.

use hlo_ops::ir::ElementType;
use num_complex::Complex64;

use super::Result;
use super::outputs::Outputs;
use crate::tensor::{Number, TensorView};

pub(super) const TARGET: &str = "cpu_csr_sparse_dense_ffi";

/// The operands are the values, where each row's start, their columns, and a dense matrix or vector.
///
/// An entry whose column is beyond the matrix is padding, which JAX leaves inside rows when it joins
/// matrices. It adds nothing, whatever its value.
pub(super) fn multiply(operands: &[TensorView<'_>], outputs: Outputs<'_>) -> Result<()> {
    let (ty, misfit) = (outputs.declared[0].clone(), "has operands that make no sparse product");
    let product = outputs.buffer(ty.clone())?;
    let [values, starts, columns, dense] = operands else { return Err(misfit.into()) };
    let (Some((&rows, rest)), Some((&depth, dense_rest))) =
        (ty.static_shape().and_then(<[_]>::split_first), dense.shape().split_first())
    else {
        return Err(misfit.into());
    };
    if rest != dense_rest || starts.len() != rows + 1 || columns.len() != values.len() {
        return Err(misfit.into());
    }
    let width: usize = rest.iter().product();
    let below = |index: Number, limit: usize| {
        let index = usize::try_from(index.integer()).ok().filter(|&index| index < limit);
        index.ok_or("has a sparse matrix with an index out of range")
    };
    let zero = match ty.element() {
        ElementType::Float(_) => Number::Float(0.0),
        ElementType::Complex(_) => Number::Complex(Complex64::ZERO),
        _ => Number::Integer(0),
    };
    let mut sums = Vec::new();
    sums.try_reserve_exact(width).map_err(|_| "has no memory for the sums of a row")?;
    for row in 0..rows {
        sums.resize(width, zero);
        let [start, end] = [row, row + 1].map(|at| below(starts.get(at), values.len() + 1));
        for entry in start?..end? {
            let column = columns.get(entry);
            if column.integer() >= depth as i128 {
                continue;
            }
            let (value, first) = (values.get(entry), below(column, depth)? * width);
            for (sum, at) in sums.iter_mut().zip(first..) {
                *sum = multiply_add(value, dense.get(at), *sum);
            }
        }
        for (sum, at) in sums.drain(..).zip(row * width..) {
            sum.store(ty.element(), product, at);
        }
    }
    Ok(())
}

fn multiply_add(a: Number, b: Number, sum: Number) -> Number {
    match sum {
        Number::Integer(sum) => {
            Number::Integer(sum.wrapping_add(a.integer().wrapping_mul(b.integer())))
        }
        Number::Float(sum) => Number::Float(sum + a.real() * b.real()),
        Number::Complex(sum) => Number::Complex(sum + a.complex() * b.complex()),
    }
}
