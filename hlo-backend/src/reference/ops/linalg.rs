//! Cholesky factors and triangular solves, in complex `f64` and rounded once.

use hlo_ops::dialects::stablehlo::Transposition;
use hlo_ops::ir::ElementType;
use num_complex::Complex64;

use super::Stop;
use crate::host::Result;
use crate::reference::index::zeros;
use crate::reference::scalar::complex;
use crate::tensor::{Number, Tensor};

/// The matrices in the last two dimensions of a tensor, perhaps seen transposed.
#[derive(Clone, Copy)]
struct Matrices {
    count: usize,
    rows: usize,
    columns: usize,
    transposed: bool,
}

impl Matrices {
    fn of(tensor: &Tensor, transposed: bool) -> Self {
        let size = |back: usize| tensor.shape()[tensor.shape().len() - back];
        let (rows, columns) = if transposed { (size(1), size(2)) } else { (size(2), size(1)) };
        Self {
            count: tensor.len().checked_div(rows * columns).unwrap_or(0),
            rows,
            columns,
            transposed,
        }
    }

    fn position(self, matrix: usize, row: usize, column: usize) -> usize {
        let within =
            if self.transposed { column * self.rows + row } else { row * self.columns + column };
        matrix * self.rows * self.columns + within
    }
}

/// Reads one triangle and zeroes the other. A matrix that is not positive definite gives NaNs.
pub fn cholesky(a: &Tensor, lower: bool, stop: Stop<'_>) -> Result<Tensor> {
    // The transpose of `Uᴴ U` is `Uᵀ (Uᵀ)ᴴ`, so the upper factor is the lower one of the transpose.
    let matrices = Matrices::of(a, !lower);
    let n = matrices.rows;
    let mut result = zeros(a.element(), a.shape())?;
    for matrix in 0..matrices.count {
        let mut factor = vec![vec![Complex64::ZERO; n]; n];
        let triangle = || (0..n).flat_map(|i| (0..=i).map(move |j| (i, j)));
        for (i, j) in stop.cuts(triangle()) {
            let known: Complex64 = (0..j).map(|k| factor[i][k] * factor[j][k].conj()).sum();
            let rest = a.get(matrices.position(matrix, i, j)).complex() - known;
            factor[i][j] = if i == j { rest.re.sqrt().into() } else { rest / factor[j][j].re };
        }
        let definite = (0..n).all(|i| factor[i][i].re > 0.0);
        for (i, j) in triangle() {
            let value = if definite { factor[i][j] } else { Complex64::new(f64::NAN, f64::NAN) };
            result.set(matrices.position(matrix, i, j), Number::Complex(value));
        }
    }
    Ok(result)
}

pub struct Triangle {
    pub left_side: bool,
    pub lower: bool,
    pub unit_diagonal: bool,
    pub transpose: Transposition,
}

pub fn triangular_solve(a: &Tensor, b: &Tensor, how: &Triangle, stop: Stop<'_>) -> Result<Tensor> {
    // `x op(a) = b` is solved as `op(a)ᵀ xᵀ = bᵀ`.
    let transposed = (how.transpose != Transposition::NoTranspose) == how.left_side;
    let (system, sides) = (Matrices::of(a, transposed), Matrices::of(b, !how.left_side));
    let n = system.rows;
    let is_complex = matches!(a.element(), ElementType::Complex(_));
    let times = |x: Complex64, y: Complex64| if is_complex { x * y } else { (x.re * y.re).into() };
    let over = |x: Complex64, y: Complex64| {
        if is_complex { complex::divide(x, y) } else { (x.re / y.re).into() }
    };
    let mut result = zeros(b.element(), b.shape())?;
    for matrix in 0..sides.count {
        let entry = |i, j| {
            let value = a.get(system.position(matrix, i, j)).complex();
            if how.transpose == Transposition::Adjoint { value.conj() } else { value }
        };
        let row = |step: usize| if how.lower != transposed { step } else { n - 1 - step };
        for column in stop.cuts(0..sides.columns) {
            let mut solved: Vec<Complex64> = Vec::new();
            for i in (0..n).map(row) {
                let known =
                    solved.iter().enumerate().map(|(step, &x)| times(entry(i, row(step)), x));
                let position = sides.position(matrix, i, column);
                let rest = b.get(position).complex() - known.sum::<Complex64>();
                let x = if how.unit_diagonal { rest } else { over(rest, entry(i, i)) };
                result.set(position, Number::Complex(x));
                solved.push(x);
            }
        }
    }
    Ok(result)
}
