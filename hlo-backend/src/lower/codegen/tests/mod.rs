//! Compiles the body of a function as one fusion, and compares it with the reference evaluator.

mod elements;
mod generate;
mod structure;

use hlo_cpu::{Cpu, SimdLevel};
use hlo_ops::ir::{ElementType, Op, Value};

use crate::analysis::Fusion;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::host::{Feeds, Process};
use crate::lower::codegen::Kernel;
use crate::{Tensor, reference};

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn new(seed: u64) -> Self {
        Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1)
    }

    fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() >> 20) as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

/// The bytes of a number, or of one part of a complex one.
fn encode(element: &ElementType, number: f64) -> Vec<u8> {
    let (bits, size) = match *element {
        ElementType::Float(format) | ElementType::Complex(format) => {
            (format.encode(number), format.byte_size())
        }
        _ => (element.stored_integer().unwrap().wrap(number as i128) as u64, element.byte_size()),
    };
    bits.to_le_bytes()[..size].to_vec()
}

/// Whole numbers in `-3..10`, whose sums are exact in any order.
fn small_numbers(argument: Value) -> Vec<u8> {
    let (mut random, element) =
        (Random::new(argument.position() as u64 + 1), argument.ty().element().unwrap());
    let parts = len_of(argument) * if matches!(element, ElementType::Complex(_)) { 2 } else { 1 };
    (0..parts).flat_map(|_| encode(element, random.below(13) as f64 - 3.0)).collect()
}

/// A function called `main` with the numbered arguments `%a0`, `%a1`, ...
fn function(
    arguments: &[impl AsRef<str>],
    body: &str,
    results: &[(impl AsRef<str>, impl AsRef<str>)],
) -> String {
    let arguments =
        arguments.iter().enumerate().map(|(k, ty)| format!("%a{k}: tensor<{}>", ty.as_ref()));
    let names = join(results.iter().map(|(name, _)| name.as_ref()));
    let types = join(results.iter().map(|(_, ty)| format!("tensor<{}>", ty.as_ref())));
    format!(
        "func.func @main({}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}",
        join(arguments)
    )
}

fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Runs `kernel`, with each output in the buffer of the input that `sharing` gives it.
fn run(
    kernel: &Kernel,
    cpu: &Cpu,
    fusion: &Fusion,
    inputs: &[Vec<u8>],
    sharing: &[Option<usize>],
) -> Vec<Vec<u8>> {
    let outputs = fusion.outputs.iter().map(|&output| vec![0xa5; bytes_of(output)]);
    let mut buffers: Vec<Vec<u8>> = inputs.iter().cloned().chain(outputs).collect();
    let pointers: Vec<*mut u8> = buffers.iter_mut().map(Vec::as_mut_ptr).collect();
    let homes = sharing.iter().zip(inputs.len()..).map(|(shared, own)| shared.unwrap_or(own));
    let table: Vec<*mut u8> =
        (0..inputs.len()).chain(homes.clone()).map(|at| pointers[at]).collect();
    // SAFETY: each buffer has the size of its tensor, and is shared only as the fusion allows.
    unsafe { kernel.run(cpu, &table, &mut vec![0x5a; kernel.scratch_bytes()], &0.into()) }.unwrap();
    homes.map(|at| buffers[at].clone()).collect()
}

/// Checks `main` at every SIMD level, on one thread and on three, apart and in place. Floats may be
/// off by `ulps`, counted for a complex number in its larger part.
fn check_with(text: &str, fill: &dyn Fn(Value) -> Vec<u8>, ulps: f64) {
    let module =
        hlo_ops::text::parse("test.mlir", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let main: Op = module.body().first().unwrap();
    let body = main.regions().next().unwrap();
    let fusion = Fusion {
        inputs: body.arguments().iter().collect(),
        outputs: body.yielded().iter().collect(),
    };
    let inputs: Vec<Vec<u8>> = fusion.inputs.iter().map(|&input| fill(input)).collect();
    let tensor = |(&input, bytes): (&Value, &Vec<u8>)| {
        Tensor::from_bytes(input.ty().element().unwrap().clone(), shape_of(input), bytes).unwrap()
    };
    let tensors: Vec<Tensor> = fusion.inputs.iter().zip(&inputs).map(tensor).collect();
    let views: Vec<_> = tensors.iter().map(Tensor::view).collect();
    let expected =
        reference::evaluate(main, &Default::default(), Process::alone(&Feeds::default()), &views)
            .unwrap();

    let mut sharing: Vec<Option<usize>> = Vec::new();
    for allowed in fusion.in_place() {
        sharing.push(allowed.into_iter().find(|&input| !sharing.contains(&Some(input))));
    }
    for level in [SimdLevel::Portable, SimdLevel::Baseline, SimdLevel::Native] {
        let [alone, shared] =
            [(1, &vec![None; sharing.len()]), (3, &sharing)].map(|(threads, sharing)| {
                let cpu = Cpu::new(level, threads);
                let kernel = Kernel::compile(&fusion, &cpu, Default::default())
                    .unwrap_or_else(|error| panic!("{error}\n{text}"));
                run(&kernel, &cpu, &fusion, &inputs, sharing)
            });
        for (k, (actual, expected)) in alone.iter().zip(&expected).enumerate() {
            let size = expected.element().byte_size();
            let mut pairs = actual.chunks(size).zip(expected.as_bytes().chunks(size)).enumerate();
            if let Some((at, (x, y))) =
                pairs.find(|(_, (x, y))| !is_close(expected.element(), x, y, ulps))
            {
                let operands = tensors.iter().filter(|it| it.len() == expected.len());
                let operands: Vec<_> = operands
                    .map(|it| {
                        numbers(
                            it.element(),
                            it.as_bytes().chunks(it.element().byte_size()).nth(at).unwrap(),
                        )
                    })
                    .collect();
                let [x, y] = [x, y].map(|bytes| numbers(expected.element(), bytes));
                panic!(
                    "{text}\n{level:?}: element {at} of result {k} is {x:?}, not {y:?}; operands {operands:?}"
                );
            }
        }
        assert!(alone == shared, "{text}\n{level:?}: threads or shared buffers change the results");
    }
}

fn check(text: &str) {
    check_with(text, &small_numbers, 0.0);
}

/// The parts of a float or a complex number, or else the bytes.
fn numbers(element: &ElementType, bytes: &[u8]) -> Vec<f64> {
    let (ElementType::Float(format) | ElementType::Complex(format)) = *element else {
        return bytes.iter().map(|&byte| byte.into()).collect();
    };
    let bits = |part: &[u8]| part.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    bytes.chunks(format.byte_size()).map(|part| format.decode(bits(part))).collect()
}

fn is_close(element: &ElementType, actual: &[u8], expected: &[u8], ulps: f64) -> bool {
    let (ElementType::Float(format) | ElementType::Complex(format)) = *element else {
        return actual == expected;
    };
    let (actual, expected) = (numbers(element, actual), numbers(element, expected));
    let size = expected.iter().filter(|it| it.is_finite()).fold(0.0, |size, it| it.abs().max(size));
    let ulp = (size * 0.5f64.powi(format.mantissa_bits() as i32)).max(numbers(element, &[1])[0]);
    let is_close =
        |(x, y): (&f64, &f64)| x == y || x.is_nan() && y.is_nan() || (x - y).abs() <= ulps * ulp;
    actual.iter().zip(&expected).all(is_close)
}
