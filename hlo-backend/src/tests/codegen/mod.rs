//! Compiles the body of a function as one fusion, and compares it with the reference evaluator.

mod elements;
mod generate;
mod structure;

use hlo_cpu::{Cpu, SimdLevel};
use hlo_ops::ir::{Diagnostic, ElementType, Op, TensorType, Value};

use crate::analysis::Fusion;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::host::{Feeds, Process};
use crate::lower::codegen;
use crate::plan::{Buffer, Description, Kernel, Launch, Place, Plan, Step, Work};
use crate::runtime::{Arguments, Device, Interpreting, link};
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

/// A plan of one launch, with each output in the memory of the input that `sharing` gives it.
fn plan(main: Op, fusion: &Fusion, sharing: &[Option<usize>]) -> Result<Plan, Diagnostic> {
    let work = Work::Loops(codegen::loops(fusion, Default::default())?.0);
    let types =
        |values: &[Value]| values.iter().map(|it| it.ty().as_tensor().unwrap().clone()).collect();
    let (inputs, outputs) = (0..fusion.inputs.len(), 0..fusion.outputs.len());
    let places = inputs.clone().map(Place::Argument).chain(outputs.map(Place::Result));
    let sizes: Vec<usize> =
        fusion.inputs.iter().chain(&fusion.outputs).map(|&it| bytes_of(it)).collect();
    let description = Description::new(main, None);
    Ok(Plan {
        subroutines: Vec::new(),
        name: "main".into(),
        location: main.location().clone(),
        subnormals: Default::default(),
        arguments: types(&fusion.inputs),
        donations: inputs.map(|input| sharing.iter().position(|&it| it == Some(input))).collect(),
        results: types(&fusion.outputs),
        constants: Vec::new(),
        weights: Vec::new(),
        arena_bytes: 0,
        loops: 0,
        buffers: places.zip(&sizes).map(|(place, &bytes)| Buffer { place, bytes }).collect(),
        launches: vec![Launch { kernel: 0, buffers: (0..sizes.len()).collect(), description }],
        kernels: vec![Kernel { sizes, inputs: fusion.inputs.len(), work }],
        steps: vec![Step::Launch(0)],
    })
}

/// Runs `plan` on results that start as garbage, or as the input that is donated to them.
fn run(plan: Plan, cpu: Cpu, inputs: &[Tensor]) -> Vec<Vec<u8>> {
    // A guard would make a wrong bound safe, and so hide it.
    assert!(!plan.kernels[0].programs().iter().any(|it| it.is_guarded()), "{plan}");
    let blank = |ty: &TensorType| Tensor::zeros(ty.element().clone(), ty.static_shape().unwrap());
    let mut results: Vec<Tensor> = plan.results.iter().map(|ty| blank(ty).unwrap()).collect();
    results.iter_mut().for_each(|result| result.as_bytes_mut().fill(0xa5));
    let mut undonated = Vec::new();
    for (input, donation) in inputs.iter().zip(&plan.donations) {
        match *donation {
            Some(result) => results[result].as_bytes_mut().copy_from_slice(input.as_bytes()),
            None => undonated.push(input.view()),
        }
    }
    let device = Device::new(cpu).into();
    let callable =
        link(plan, [].into(), device, &Default::default(), Interpreting::Allowed).unwrap();
    let mut views: Vec<_> = results.iter_mut().map(Tensor::view_mut).collect();
    let feeds = Feeds::new();
    callable
        .run(Process::alone(&feeds), Arguments::Undonated(&undonated), &mut views, None)
        .unwrap();
    results.iter().map(|result| result.as_bytes().to_vec()).collect()
}

/// Checks `main` at every SIMD level, on one thread and on three, apart and in place. Floats may be
/// off by `ulps`, counted for a complex number in its larger part.
fn check_with(text: &str, fill: &dyn Fn(Value) -> Vec<u8>, ulps: f64) {
    let module =
        hlo_ops::text::parse("test.mlir", text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let main: Op = module.body().first().unwrap();
    let body = main.regions().next().unwrap();
    let fusion = Fusion::of(body);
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
                let plan =
                    plan(main, &fusion, sharing).unwrap_or_else(|error| panic!("{error}\n{text}"));
                run(plan, Cpu::new(level, threads), &tensors)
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
