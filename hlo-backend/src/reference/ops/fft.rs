//! Fourier transforms as plain sums, one dimension at a time.

use std::f64::consts::TAU;

use hlo_ops::dialects::stablehlo::FftType;
use hlo_ops::ir::ElementType;
use num_complex::Complex64;

use super::Stop;
use super::elementwise::convert;
use super::movement::resize;
use crate::host::Result;
use crate::reference::index::{at, tabulate};
use crate::tensor::{Number, Tensor};

/// `exp(2πi k / n)`, exact at the quarter turns.
fn root_of_unity(k: usize, n: usize) -> Complex64 {
    let (quarters, rest) = (4 * k / n, 4 * k % n);
    Complex64::cis(TAU / 4.0 * rest as f64 / n as f64) * Complex64::I.powu(quarters as u32)
}

fn transform(operand: &Tensor, dimension: usize, inverse: bool, stop: Stop<'_>) -> Result<Tensor> {
    let n = operand.shape()[dimension];
    let roots: Vec<_> = (0..n.min(operand.len())).map(|k| root_of_unity(k, n)).collect();
    tabulate(&ElementType::C128, operand.shape(), &mut |index| {
        let mut source = index.to_vec();
        let terms = stop.cuts(0..n).map(|k| {
            source[dimension] = k;
            let root = roots[k * index[dimension] % n];
            at(operand, &source).complex() * if inverse { root / n as f64 } else { root.conj() }
        });
        Number::Complex(terms.sum())
    })
}

/// The `n` frequencies of a real signal, from the first half along the last dimension.
fn mirror(half: &Tensor, n: usize) -> Result<Tensor> {
    let last = half.shape().len() - 1;
    tabulate(&ElementType::C128, &[&half.shape()[..last], &[n]].concat(), &mut |index| {
        let k = index[last];
        let value = at(half, &[&index[..last], &[k.min(n - k)]].concat()).complex();
        Number::Complex(if k > n / 2 { value.conj() } else { value })
    })
}

pub fn fft(
    operand: &Tensor,
    kind: FftType,
    lengths: &[usize],
    element: &ElementType,
    stop: Stop<'_>,
) -> Result<Tensor> {
    let rank = operand.shape().len();
    let Some(&n) = lengths.last() else { return convert(operand, element) };
    let inverse = matches!(kind, FftType::Ifft | FftType::Irfft);
    let mut values = convert(operand, &ElementType::C128)?;
    for dimension in rank - lengths.len()..rank {
        if kind == FftType::Irfft && dimension == rank - 1 {
            values = mirror(&values, n)?;
        }
        values = transform(&values, dimension, inverse, stop)?;
    }
    if kind == FftType::Rfft && n > 0 {
        values = resize(&values, rank - 1, n / 2 + 1)?;
    }
    convert(&values, element)
}
