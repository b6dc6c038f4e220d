//! The functions that promise an accuracy, at every SIMD level.

use hlo_ops::ir::{ElementType, FloatFormat};

use crate::{Engine, Executable, Options, SimdLevel, Tensor};

/// The results of the reference engine, then those of each level.
fn run(op: &str, format: FloatFormat, operands: &[Vec<f64>]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (count, size) = (operands[0].len(), format.byte_size());
    let ty = format!("tensor<{count}x{}>", format.name());
    let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..operands.len()).map(item));
    let [parameters, values, types] =
        [list(&|k| format!("%a{k}: {ty}")), list(&|k| format!("%a{k}")), list(&|_| ty.clone())]
            .map(|items| items.join(", "));
    let text = format!(
        "func.func @main({parameters}) -> {ty} {{
           %r = \"{op}\"({values}) : ({types}) -> {ty}
           return %r : {ty}
         }}"
    );
    let module = hlo_ops::text::parse("test.mlir", &text).unwrap();
    let tensors = Vec::from_iter(operands.iter().map(|numbers| {
        let bytes = numbers.iter().flat_map(|&x| format.encode(x).to_le_bytes()[..size].to_vec());
        Tensor::from_bytes(ElementType::Float(format), &[count], &Vec::from_iter(bytes)).unwrap()
    }));
    let views = Vec::from_iter(tensors.iter().map(Tensor::view));
    let results = |options: Options| {
        let result =
            Executable::compile(&module, &options).unwrap().call(&views).unwrap().remove(0);
        Vec::from_iter((0..count).map(|position| result.get(position).real()))
    };
    let levels = SimdLevel::ALL.iter().map(|&level| results(Options::new().simd(level)));
    (results(Options::new().engine(Engine::Reference)), levels.collect())
}

/// Evenly scattered bit patterns of `format`.
fn scattered(format: FloatFormat, seed: u64) -> Vec<f64> {
    let bits = |k: u64| (k * k + seed * k).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (0..5003).map(|k| format.decode(bits(k) >> (64 - format.bit_width()))).collect()
}

#[test]
fn fma_rounds_once_in_every_format() {
    for &format in FloatFormat::ALL.iter().filter(|&&format| format != FloatFormat::TF32) {
        let mut operands = [1, 77, 4096].map(|seed| scattered(format, seed));
        // Half of the sums cancel, but for the product's rounding error.
        for position in (0..operands[0].len()).step_by(2) {
            let product = operands[0][position] * operands[1][position];
            operands[2][position] = if format.is_signed() { -product } else { product };
        }
        let (due, levels) = run("stablehlo.fma", format, &operands);
        for (position, found) in levels.iter().flat_map(|level| level.iter().enumerate()) {
            let (due, operands) = (due[position], operands.each_ref().map(|it| it[position]));
            let is_same = found.to_bits() == due.to_bits() || found.is_nan() && due.is_nan();
            assert!(is_same, "{format:?}: {operands:?} gave {found:e}, not {due:e}");
        }
    }
}

fn check_within(op: &str, format: FloatFormat, inputs: Vec<f64>, ulps: u64) {
    let (due, levels) = run(op, format, std::slice::from_ref(&inputs));
    for (position, &found) in levels.iter().flat_map(|level| level.iter().enumerate()) {
        let (x, due) = (inputs[position], due[position]);
        let distance = format.encode(found).abs_diff(format.encode(due));
        let is_close = distance <= ulps || found.is_nan() && due.is_nan();
        assert!(is_close, "{op} of {x:e} in {format:?} gave {found:e}, not {due:e}");
    }
}

#[test]
fn gamma_functions_keep_their_accuracy() {
    let moderate = || (0..4001).map(|k| f64::from(k) / 99.0);
    for op in ["chlo.lgamma", "chlo.digamma"] {
        let singles = moderate().flat_map(|x| [x, -x]).chain(scattered(FloatFormat::F32, 1));
        check_within(op, FloatFormat::F32, singles.collect(), 1);
        // This bound is the reference's, whose reflection to negative numbers cancels.
        let doubles = moderate().chain(scattered(FloatFormat::F64, 1)).map(f64::abs);
        check_within(op, FloatFormat::F64, doubles.collect(), 8);
    }
}

#[test]
fn exponentials_underflow_gradually() {
    for (format, span) in [(FloatFormat::F32, 80.0..152.0), (FloatFormat::F64, 700.0..1077.0)] {
        let step = (span.end - span.start) / 2000.0;
        let inputs = (0..2001).map(|k| span.start + step * f64::from(k)).flat_map(|x| [-x, x]);
        for op in ["stablehlo.exponential", "stablehlo.exp2", "stablehlo.logistic"] {
            check_within(op, format, inputs.clone().collect(), 2);
        }
    }
}
