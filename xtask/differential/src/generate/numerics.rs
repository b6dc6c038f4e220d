//! Transforms and solvers, whose results are rounded.

use hlo_ops::dialects::stablehlo::{Fft, FftType, Transposition, TriangularSolve};
use hlo_ops::ir::ElementType;

use super::{Facts, Generator};
use crate::program::Fidelity;

pub(super) fn fft(this: &mut Generator) -> Option<()> {
    let mut shape = this.any_shape();
    let batched = this.random.usize(..=shape.len()).max(shape.len().saturating_sub(3));
    let lengths: Vec<i64> = shape[batched..].iter().map(|&size| size as i64).collect();
    // The reference engine takes quadratic time, and rounding grows with the length.
    (!this.specials && !lengths.is_empty() && lengths.iter().product::<i64>() <= 300)
        .then_some(())?;
    let [real, complex] =
        this.choose(&[[ElementType::F32, ElementType::C64], [ElementType::F64, ElementType::C128]]);
    let kind = this.choose(&[FftType::Fft, FftType::Ifft, FftType::Rfft, FftType::Irfft]);
    if let (FftType::Irfft, Some(last @ 1..)) = (kind, shape.last_mut()) {
        *last = *last / 2 + 1;
    }
    let element = if kind == FftType::Rfft { real } else { complex };
    let operand = this.fit(&shape, &element, Fidelity::Equal)?;
    let operand = this.tame(operand, 0.0)?;
    this.emit(Fft::build(operand, kind, &lengths), &[Facts::ROUNDED]).map(drop)
}

/// With a unit diagonal and few rows, every step is exact.
pub(super) fn triangular_solve(this: &mut Generator) -> Option<()> {
    (!this.specials).then_some(())?;
    let element = this.choose(&[ElementType::F32, ElementType::F64, ElementType::C64]);
    let batch: Vec<usize> = (0..this.random.usize(..2)).map(|_| this.any_size()).collect();
    let (size, other, is_left) = (this.random.usize(..6), this.any_size(), this.random.bool());
    let mut matrices = |shape: [usize; 2]| {
        let value = this.fit(&[&batch[..], &shape].concat(), &element, Fidelity::Equal)?;
        this.tame(value, 0.0)
    };
    let a = matrices([size, size])?;
    let b = matrices(if is_left { [size, other] } else { [other, size] })?;
    let form = this.choose(&[
        Transposition::NoTranspose,
        Transposition::Transpose,
        Transposition::Adjoint,
    ]);
    let op = TriangularSolve::build(a, b, is_left, this.random.bool(), true, form);
    this.emit(op, &[Facts::ROUNDED]).map(drop)
}
