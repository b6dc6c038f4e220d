use hlo_backend::{Engine, Executable, Options, Port, Signature, Tensor, TensorView};
use hlo_ops::ir::{DenseElements, Module};

/// A small generator whose sequence never changes.
struct Random(u64);

impl Random {
    fn new(seed: u64) -> Self {
        Self(seed)
    }

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }
}

pub fn parse(text: &str) -> Module {
    hlo_ops::text::parse("test.mlir", text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

pub fn compile(module: &Module, engine: Engine) -> Executable {
    let options = Options::new().engine(engine).threads(2);
    Executable::compile(module, &options).unwrap_or_else(|error| panic!("{error}\n{module}"))
}

/// Whole numbers from -4 to 4 for each parameter.
pub fn arguments(executable: &Executable, seed: u64) -> Vec<Tensor> {
    let mut random = Random::new(seed);
    let fill = |port: &Port| {
        let values =
            (0..port.shape().unwrap().iter().product()).map(|_| random.below(9) as i128 - 4);
        Tensor::from_constant(&DenseElements::from_integers(port.ty().clone(), values).unwrap())
            .unwrap()
    };
    executable.parameters().iter().map(fill).collect()
}

pub fn views(tensors: &[Tensor]) -> Vec<TensorView<'_>> {
    tensors.iter().map(Tensor::view).collect()
}

/// Floats may differ by rounding; all else has the same bytes.
pub fn assert_close(actual: &[Tensor], expected: &[Tensor], context: &str) {
    assert_eq!(actual.len(), expected.len(), "{context}");
    for (position, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let is_close = match (actual.as_slice::<f32>(), expected.as_slice::<f32>()) {
            (Ok(a), Ok(b)) => {
                a.iter().zip(b).all(|(a, b)| a == b || (a - b).abs() <= 1e-4 * b.abs().max(1.0))
            }
            _ => actual.as_bytes() == expected.as_bytes(),
        };
        let is_same = is_close && actual.ty() == expected.ty();
        assert!(is_same, "result {position} is\n{actual}\nand not\n{expected}\nin {context}");
    }
}

/// Runs `text` on both engines, and again into the same results and arena with other arguments.
pub fn assert_engines_agree(name: &str, text: &str) -> Executable {
    let (module, context) = (parse(text), format!("{name}:\n{text}"));
    let (compiled, reference) =
        (compile(&module, Engine::Compiled), compile(&module, Engine::Reference));
    let mut results = compiled.call(&views(&arguments(&compiled, 1))).unwrap();
    let (given, untouched) = (arguments(&compiled, 2), arguments(&compiled, 2));
    compiled.call_into(&views(&given), &mut results).unwrap();
    assert_close(&given, &untouched, &context);
    assert_close(&results, &reference.call(&views(&given)).unwrap(), &context);
    assert_updates_in_place(&module, &given, &results, &context);
    compiled
}

/// Donates each parameter to the last result that can take it, and expects the same results.
fn assert_updates_in_place(module: &Module, given: &[Tensor], expected: &[Tensor], context: &str) {
    let (mut options, mut undonated) = (Options::new().threads(2), Vec::new());
    let mut starts: Vec<Option<&Tensor>> = vec![None; expected.len()];
    let signature = Signature::of(module, &options).unwrap();
    for (position, (port, argument)) in signature.parameters().iter().zip(given).enumerate() {
        let is_free =
            |&at: &usize| starts[at].is_none() && signature.results()[at].ty() == port.ty();
        match (0..expected.len()).rfind(is_free) {
            Some(at) => {
                (starts[at], options) =
                    (Some(argument), options.donate(format!("arg{position}"), at));
            }
            None => undonated.push(argument.view()),
        }
    }
    if undonated.len() == given.len() {
        return;
    }
    let donating = Executable::compile(module, &options).unwrap();
    assert_close(&donating.call(&views(given)).unwrap(), expected, context);
    let start = |(start, like): (Option<&Tensor>, &Tensor)| {
        start
            .cloned()
            .unwrap_or_else(|| Tensor::zeros(like.element().clone(), like.shape()).unwrap())
    };
    let mut results: Vec<Tensor> = starts.into_iter().zip(expected).map(start).collect();
    donating.call_in_place(&undonated, &mut results).unwrap();
    assert_close(&results, expected, context);
}

/// The type of a tensor.
pub fn tensor(shape: &[usize], element: &str) -> String {
    let sizes: String = shape.iter().map(|size| format!("{size}x")).collect();
    format!("tensor<{sizes}{element}>")
}

/// Lines that define `%name` as `value` everywhere, in a way that no pass can see through.
pub fn opaque(name: &str, value: &str, ty: &str) -> String {
    format!(
        "%{name}_known = stablehlo.constant dense<{value}> : {ty}
         %{name} = stablehlo.optimization_barrier %{name}_known : {ty}\n"
    )
}

/// The elements of `%result`, a tensor of floats that `body` defines. Complex ones give their real
/// parts.
pub fn evaluate(body: &str, shape: &[usize], element: &str, options: &Options) -> Vec<f64> {
    let (ty, wide) = (tensor(shape, element), tensor(shape, "f64"));
    let module = parse(&format!(
        "func.func @main() -> {wide} {{
           {body}
           %kept = stablehlo.optimization_barrier %result : {ty}
           %wide = stablehlo.convert %kept : ({ty}) -> {wide}
           return %wide : {wide}
         }}"
    ));
    let results = Executable::compile(&module, options).and_then(|main| main.call(&[]));
    results.unwrap_or_else(|error| panic!("{error}\n{body}"))[0].as_slice().unwrap().to_vec()
}
