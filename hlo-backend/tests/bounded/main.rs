//! Sizes that are known only at run time: the compiled engine, judged by the reference engine.

use hlo_backend::{Engine, Error, Executable, Options, Stage, Tensor, TensorView};
use hlo_ops::ir::{ElementType, Module};

/// What each program of `programs.txt` starts with. `5?` is a size with a bound of 5.
const PRELUDE: &str = "
    %a = stablehlo.set_dimension_size %a0, %n, dim = 0 : (<5x3xf32>, <i32>) -> <5?x3xf32>
    %b = stablehlo.set_dimension_size %b0, %m, dim = 1 : (<3x4xf32>, <i32>) -> <3x4?xf32>
    %c1 = stablehlo.set_dimension_size %c0, %n, dim = 0 : (<5x4xf32>, <i32>) -> <5?x4xf32>
    %c = stablehlo.set_dimension_size %c1, %m, dim = 1 : (<5?x4xf32>, <i32>) -> <5?x4?xf32>
    %v = stablehlo.set_dimension_size %v0, %n, dim = 0 : (<5xf32>, <i32>) -> <5?xf32>
    %w = stablehlo.set_dimension_size %w0, %m, dim = 0 : (<4xf32>, <i32>) -> <4?xf32>
    %j0 = stablehlo.constant dense<[3, -1, 0, 4]> : <4xi32>
    %j = stablehlo.set_dimension_size %j0, %m, dim = 0 : (<4xi32>, <i32>) -> <4?xi32>
    %k = stablehlo.constant dense<[[1., -2., 3.], [4., 0., -1.], [2., 2., 5.]]> : <3x3xf32>
    %zero = stablehlo.constant dense<0.0> : <f32>
    %ten = stablehlo.constant dense<10.0> : <f32>
    %i0 = stablehlo.constant dense<0> : <i32>
    %i1 = stablehlo.constant dense<1> : <i32>
    %ns = stablehlo.reshape %n : (<i32>) -> <1xi32>
    %ms = stablehlo.reshape %m : (<i32>) -> <1xi32>
    %ones = stablehlo.constant dense<1> : <1xi32>
    %nm = stablehlo.concatenate %ns, %ms, dim = 0 : (<1xi32>, <1xi32>) -> <2xi32>
    %mn = stablehlo.concatenate %ms, %ns, dim = 0 : (<1xi32>, <1xi32>) -> <2xi32>";

const SUM: &str = "{ ^bb0(%lhs: <f32>, %rhs: <f32>):
    %sum = stablehlo.add %lhs, %rhs : <f32> stablehlo.return %sum : <f32> }";

/// Writes out the types that are given as ` <5?x3xf32>`.
fn expand(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut expanded = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let is_short = expanded.ends_with([' ', '(', '<']) && !piece.starts_with('{');
        let Some((ty, rest)) = piece.split_once('>').filter(|_| is_short) else {
            expanded += &format!("<{piece}");
            continue;
        };
        let mut parts: Vec<&str> = ty.split('x').collect();
        let element = match parts.pop().unwrap() {
            "c64" => "complex<f32>",
            "q8" => "!quant.uniform<i8:f32, 1.0:3>",
            element => element,
        };
        let bound = |size| str::strip_suffix(size, '?').filter(|it| !it.is_empty());
        let sizes = parts.iter().map(|&size| bound(size).map_or(size, |_| "?").to_owned() + "x");
        expanded += &format!("tensor<{}{element}", sizes.collect::<String>());
        if parts.iter().any(|size| bound(size).is_some()) {
            let bounds: Vec<_> = parts.iter().map(|size| bound(size).unwrap_or("?")).collect();
            expanded += &format!(", #stablehlo.bounds<{}>", bounds.join(", "));
        }
        expanded += &format!(">{rest}");
    }
    expanded
}

fn parse(text: &str) -> Module {
    hlo_ops::text::parse("test.mlir", &expand(text)).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The function that `body` ends.
fn program(body: &str) -> Module {
    let (_, results) = body.rsplit_once(" : ").unwrap();
    parse(&format!(
        "func.func @main(%n: <i32>, %m: <i32>, %a0: <5x3xf32>, %b0: <3x4xf32>, %c0: <5x4xf32>, \
         %v0: <5xf32>, %w0: <4xf32>) -> ({results}) {{{PRELUDE}\n{}\n}}",
        body.replace("SUM", SUM)
    ))
}

fn compile(module: &Module, engine: Engine) -> Result<Executable, Error> {
    Executable::compile(module, &Options::new().engine(engine).threads(1))
}

fn scalar(number: i32) -> Tensor {
    Tensor::from_slice(&[], &[number]).unwrap()
}

/// Small whole numbers within the sizes `n` and `m`, and NaN beyond them.
fn call(executable: &Executable, n: i32, m: i32) -> Result<Vec<Tensor>, Error> {
    let filled = |shape: &[usize], [rows, columns]: [i32; 2]| {
        let width = shape[shape.len() - 1] as i32;
        let element = |at: i32| match at / width < rows && at % width < columns {
            true => ((at * 7 + width) % 11 - 4) as f32,
            false => f32::NAN,
        };
        let elements = (0..shape.iter().product::<usize>() as i32).map(element);
        Tensor::from_slice(shape, &Vec::from_iter(elements)).unwrap()
    };
    let arguments = [
        scalar(n),
        scalar(m),
        filled(&[5, 3], [n, 3]),
        filled(&[3, 4], [3, m]),
        filled(&[5, 4], [n, m]),
        filled(&[5], [1, n]),
        filled(&[4], [1, m]),
    ];
    executable.call(&arguments.each_ref().map(Tensor::view))
}

fn is_close(a: &Tensor, b: &Tensor) -> bool {
    a.ty() == b.ty()
        && match (a.as_slice::<f32>(), b.as_slice::<f32>()) {
            (Ok(a), Ok(b)) => a.iter().zip(b).all(|(a, b)| a == b || (a - b).abs() < 1e-4),
            _ => a.as_bytes() == b.as_bytes(),
        }
}

fn place(error: &Error) -> String {
    error.to_string().split(' ').next().unwrap().to_owned()
}

/// Compares the engines on all sizes, of which `valid` pairs must run.
fn compare(body: &str, valid: usize) -> Result<(), String> {
    let module = program(body);
    let [compiled, reference] = [Engine::Compiled, Engine::Reference]
        .map(|engine| compile(&module, engine).map_err(|error| format!("{engine:?}: {error}")));
    let (compiled, reference, mut runs) = (compiled?, reference?, 0);
    for (n, m) in (0..=5).flat_map(|n| (0..=4).map(move |m| (n, m))) {
        match (call(&compiled, n, m), call(&reference, n, m)) {
            (Ok(a), Ok(b))
                if a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| is_close(a, b)) =>
            {
                runs += 1;
            }
            (Err(a), Err(b)) if place(&a) == place(&b) => {}
            (a, b) => {
                let show =
                    |results: Vec<Tensor>| Vec::from_iter(results.iter().map(Tensor::to_string));
                return Err(format!(
                    "n = {n}, m = {m}: {:?}\nand not {:?}",
                    a.map(show),
                    b.map(show)
                ));
            }
        }
    }
    if runs == valid { Ok(()) } else { Err(format!("{runs} pairs of sizes run")) }
}

#[test]
fn the_engines_agree_on_every_size() {
    let failures = include_str!("programs.txt").split("\n\n").skip(1).filter_map(|case| {
        let (title, body) = case.split_once('\n').unwrap();
        let valid = title.rsplit_once(": ").map_or(30, |(_, count)| count.parse().unwrap());
        compare(body, valid).err().map(|fault| format!("{title}\n{fault}"))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_size_outside_its_bound_is_an_error() {
    let module = program("return %v : <5?xf32>");
    for engine in [Engine::Compiled, Engine::Reference] {
        let executable = compile(&module, engine).unwrap();
        for (n, fault) in [(-1, "the size -1 is negative"), (6, "6 is over the bound of 5")] {
            let error = call(&executable, n, 0).unwrap_err().to_string();
            assert!(error.starts_with("test.mlir:6:") && error.contains(fault), "{error}");
        }
    }
}

#[test]
fn what_cannot_be_padded_is_refused_at_its_op() {
    for body in [
        "%r = stablehlo.cholesky %c : <5?x4?xf32>\nreturn %r : <5?x4?xf32>",
        "%r = stablehlo.unary_einsum %v, config = \"a->\" : (<5?xf32>) -> <f32>\nreturn %r : <f32>",
        "%r = stablehlo.dynamic_iota %ns, dim = 0 : (<1xi32>) -> <?xf32>
         %s = stablehlo.get_dimension_size %r, dim = 0 : (<?xf32>) -> <i32>\nreturn %s : <i32>",
    ] {
        let error = compile(&program(body), Engine::Compiled).unwrap_err().to_string();
        assert!(error.starts_with("test.mlir:20:") && error.contains("be compiled"), "{error}");
    }
}

/// As PyTorch/XLA writes it: a stable sort by the mask, and the count as the size.
const MASKED_SELECT: &str = r#"
func.func @main(%x: <4xf32>, %mask: <4xi32>) -> <4?xf32> {
    %zero = stablehlo.constant dense<0> : <i32>
    %count = stablehlo.reduce(%mask init: %zero) applies stablehlo.add across dimensions = [0]
        : (<4xi32>, <i32>) -> <i32>
    %sorted:2 = "stablehlo.sort"(%mask, %x) ({
    ^bb0(%a: <i32>, %b: <i32>, %c: <f32>, %d: <f32>):
        %first = stablehlo.compare GT, %a, %b : (<i32>, <i32>) -> <i1>
        stablehlo.return %first : <i1>
    }) {dimension = 0 : i64, is_stable = true} : (<4xi32>, <4xf32>) -> (<4xi32>, <4xf32>)
    %r = stablehlo.set_dimension_size %sorted#1, %count, dim = 0 : (<4xf32>, <i32>) -> <4?xf32>
    return %r : <4?xf32>
}"#;

#[test]
fn the_caller_gets_the_real_size() {
    for engine in [Engine::Compiled, Engine::Reference] {
        let select = compile(&parse(MASKED_SELECT), engine).unwrap();
        assert_eq!(select.results()[0].shape(), None);
        let x = TensorView::new(&[4], &[5f32, 6.0, 7.0, 8.0]).unwrap();
        let with = |mask: &'static [i32; 4]| [x.clone(), TensorView::new(&[4], mask).unwrap()];
        let mut results = select.call(&with(&[0, 1, 0, 1])).unwrap();
        assert_eq!(results, [Tensor::from_slice(&[2], &[6f32, 8.0]).unwrap()]);
        assert_eq!(select.call(&with(&[0; 4])).unwrap()[0].shape(), [0]);

        select.call_into(&with(&[1, 0, 1, 0]), &mut results).unwrap();
        assert_eq!(results[0].as_slice::<f32>().unwrap(), [5.0, 7.0]);
        let error = select.call_into(&with(&[1, 1, 1, 0]), &mut results).unwrap_err();
        assert!(error.to_string().contains("gives a tensor<3xf32> for a tensor<2xf32>"), "{error}");
    }
}

#[test]
fn a_bounded_argument_may_grow_in_a_loop() {
    let module = parse(
        "func.func @main(%x: <4?xi32>) -> <4?xi32> {
            %one = stablehlo.constant dense<1> : <i32>
            %three = stablehlo.constant dense<3> : <i32>
            %r = stablehlo.while(%stack = %x) : <4?xi32>
            cond {
                %size = stablehlo.get_dimension_size %stack, dim = 0 : (<4?xi32>) -> <i32>
                %more = stablehlo.compare LT, %size, %three : (<i32>, <i32>) -> <i1>
                stablehlo.return %more : <i1>
            } do {
                %size = stablehlo.get_dimension_size %stack, dim = 0 : (<4?xi32>) -> <i32>
                %next = stablehlo.add %size, %one : <i32>
                %grown = stablehlo.set_dimension_size %stack, %next, dim = 0 : (<4?xi32>, <i32>) -> <4?xi32>
                %top = stablehlo.reshape %next : (<i32>) -> <1xi32>
                %pushed = stablehlo.dynamic_update_slice %grown, %top, %size : (<4?xi32>, <1xi32>, <i32>) -> <4?xi32>
                stablehlo.return %pushed : <4?xi32>
            }
            return %r : <4?xi32>
        }",
    );
    let cases: [(&[i32], &[i32]); 3] = [(&[], &[1, 2, 3]), (&[9], &[9, 2, 3]), (&[9; 4], &[9; 4])];
    for engine in [Engine::Compiled, Engine::Reference] {
        let grow = compile(&module, engine).unwrap();
        for (given, expected) in cases {
            let results = grow.call(&[TensorView::new(&[given.len()], given).unwrap()]).unwrap();
            assert_eq!(results[0].as_slice::<i32>().unwrap(), expected);
        }
        let in_place =
            Executable::compile(&module, &Options::new().engine(engine).donate("arg0", 0));
        let mut results = [Tensor::from_slice(&[3], &[7, 8, 9]).unwrap()];
        in_place.unwrap().call_in_place(&[], &mut results).unwrap();
        assert_eq!(results[0].as_slice::<i32>().unwrap(), [7, 8, 9]);
        assert!(grow.call(&[Tensor::zeros(ElementType::I32, &[5]).unwrap().view()]).is_err());
    }
    let mut padded = module.clone();
    Stage::Prepare.run(&mut padded).unwrap();
    let signature = compile(&padded, Engine::Reference).unwrap().signature().to_string();
    assert_eq!(signature, "@main(tensor<4xi32>, tensor<i64>) -> (tensor<4xi32>, tensor<1xi64>)");
}

/// JAX writes a `dynamic_slice` of symbolic size like this, often inside a loop.
#[test]
fn a_slice_that_is_clamped_into_range_needs_no_check() {
    let prepared = |start: &str| {
        let mut module = parse(&format!(
            "func.func @main(%x: <5xf32>, %at: <1xi32>) -> <?xf32> {{
                %low = stablehlo.constant dense<0> : <1xi32>
                %one = stablehlo.constant dense<1> : <1xi32>
                %high = stablehlo.constant dense<4> : <1xi32>
                %clamped = stablehlo.clamp %low, %at, %high : <1xi32>
                %limit = stablehlo.add {start}, %one : <1xi32>
                %r = stablehlo.real_dynamic_slice %x, {start}, %limit, %one
                    : (<5xf32>, <1xi32>, <1xi32>, <1xi32>) -> <?xf32>
                return %r : <?xf32>
            }}"
        ));
        Stage::Prepare.run(&mut module).unwrap();
        module.to_string()
    };
    assert!(!prepared("%clamped").contains("custom_call"));
    assert!(prepared("%at").contains("custom_call"));
}
