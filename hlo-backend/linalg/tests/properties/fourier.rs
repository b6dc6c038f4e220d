//! Fourier transforms against their definition.

use std::f64::consts::TAU;
use std::iter::zip;

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::{Cpu, SimdLevel};
use hlo_linalg::{Fft, FftKernel, FftKind};
use num_complex::Complex64;

fn run(fft: &Fft, cpu: &Cpu, input: &[f64]) -> Vec<f64> {
    let (kernel, [operand, result]) = (FftKernel::new(fft, cpu).unwrap(), fft.extents());
    let mut scratch = vec![0u64; kernel.scratch_bytes().div_ceil(8)];
    let scratch = &mut cast_slice_mut(&mut scratch)[..kernel.scratch_bytes()];
    if fft.is_double {
        assert_eq!(size_of_val(input), operand);
        let mut output = vec![0f64; result / 8];
        kernel.run(cpu, cast_slice(input), cast_slice_mut(&mut output), scratch);
        return output;
    }
    let (input, mut output) =
        (Vec::from_iter(input.iter().map(|&x| x as f32)), vec![0f32; result / 4]);
    assert_eq!(size_of_val(&input[..]), operand);
    kernel.run(cpu, cast_slice(&input), cast_slice_mut(&mut output), scratch);
    output.into_iter().map(f64::from).collect()
}

fn by_definition(mut data: Vec<Complex64>, shape: &[usize], dimensions: usize) -> Vec<Complex64> {
    let mut stride = 1;
    for &n in shape.iter().rev().take(dimensions) {
        let turns = Vec::from_iter((0..n).map(|k| Complex64::cis(-TAU * k as f64 / n as f64)));
        let entry = |at: usize| {
            let k = at / stride % n;
            (0..n).map(|j| data[at - k * stride + j * stride] * turns[j * k % n]).sum()
        };
        data = (0..data.len()).map(entry).collect();
        stride *= n;
    }
    data
}

#[test]
fn transforms_and_their_inverses_match_the_definition() {
    let cpus = Vec::from_iter(Cpu::each_supported(3));
    let cases: [(&[usize], _); 15] = [
        (&[17, 1], 1),
        (&[19, 2], 1),
        (&[16, 1001], 1),
        (&[20, 1024], 1),
        (&[16, 254], 1),
        (&[131, 18], 2),
        (&[2, 45, 1, 35], 3),
        (&[64, 12, 1], 3),
        (&[1], 1),
        (&[37], 1),
        (&[3, 16], 1),
        (&[2, 5, 6], 2),
        (&[3, 4, 5], 3),
        (&[900, 4, 6], 2),
        (&[2, 0], 2),
    ];
    let kinds = [(FftKind::Forward, FftKind::Inverse), (FftKind::OfReal, FftKind::ToReal)];
    for ((shape, dimensions), (there, back)) in
        cases.into_iter().flat_map(|it| kinds.map(|kind| (it, kind)))
    {
        let (is_real, last) = (there == FftKind::OfReal, shape[shape.len() - 1]);
        let parts = shape.iter().product::<usize>() * if is_real { 1 } else { 2 };
        let signal = Vec::from_iter((0..parts).map(|k| ((k * k) as f64).sin()));
        let whole = if is_real {
            signal.iter().map(Complex64::from).collect()
        } else {
            cast_slice(&signal).to_vec()
        };
        let kept = by_definition(whole, shape, dimensions).into_iter().enumerate();
        let spectrum: Vec<_> = kept
            .filter(|(at, _)| !is_real || at % last <= last / 2)
            .flat_map(|(_, x)| [x.re, x.im])
            .collect();
        for (is_double, tolerance) in [(false, 1e-4), (true, 1e-11)] {
            for (kind, input, expected) in [(there, &signal, &spectrum), (back, &spectrum, &signal)]
            {
                let fft = Fft { kind, is_double, shape: shape.into(), dimensions };
                for cpu in &cpus {
                    let found = run(&fft, cpu, input);
                    assert_eq!(found.len(), expected.len(), "{fft:?}");
                    let is_near = zip(found, expected).all(|(a, b)| (a - b).abs() < tolerance);
                    assert!(is_near, "{fft:?} on {:?}", cpu.isa());
                }
            }
        }
    }
}

#[test]
fn a_nan_stays_in_its_own_line() {
    let (cpu, mut signal) = (Cpu::new(SimdLevel::Native, 1), vec![1.0; 40 * 6]);
    signal[7 * 6 + 2] = f64::NAN;
    let fft = Fft { kind: FftKind::OfReal, is_double: false, shape: vec![40, 6], dimensions: 1 };
    for (line, spectrum) in run(&fft, &cpu, &signal).chunks(8).enumerate() {
        let is_constant = spectrum == [6.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        assert!(if line == 7 { spectrum[0].is_nan() } else { is_constant }, "{spectrum:?}");
    }
}

#[test]
fn tables_that_cannot_be_allocated_are_an_error() {
    let fft = Fft {
        kind: FftKind::Forward,
        is_double: true,
        shape: vec![usize::MAX / 64],
        dimensions: 1,
    };
    let error = FftKernel::new(&fft, &Cpu::new(SimdLevel::Native, 1)).unwrap_err();
    assert!(error.contains("for its tables"), "{error}");
}
