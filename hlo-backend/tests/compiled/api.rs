use hlo_backend::{Engine, Executable, Options, Tensor, TensorView};

use super::support::{arguments, assert_close, compile, parse, views};

const LAYER: &str = r#"
func.func @main(%x: tensor<64x96xf32> loc("x"), %w: tensor<96x96xf32> loc("w")) -> tensor<64x96xf32> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x96xf32>, tensor<96x96xf32>) -> tensor<64x96xf32>
  %1 = stablehlo.maximum %0, %x : tensor<64x96xf32>
  %2 = stablehlo.dot_general %1, %w, contracting_dims = [1] x [1] : (tensor<64x96xf32>, tensor<96x96xf32>) -> tensor<64x96xf32>
  return %2 : tensor<64x96xf32>
}"#;

fn refusal(text: &str) -> String {
    Executable::compile(&parse(text), &Options::new()).unwrap_err().to_string()
}

#[test]
fn threads_share_one_executable() {
    let executable = compile(&parse(LAYER), Engine::Compiled);
    let inputs: Vec<_> = (0..4).map(|seed| arguments(&executable, seed)).collect();
    let alone: Vec<_> =
        inputs.iter().map(|given| executable.call(&views(given)).unwrap()).collect();
    std::thread::scope(|scope| {
        for (given, expected) in inputs.iter().zip(&alone) {
            scope.spawn(|| {
                for _ in 0..5 {
                    assert_close(
                        &executable.call(&views(given)).unwrap(),
                        expected,
                        "a shared call",
                    );
                }
            });
        }
    });
}

#[test]
fn wrong_arguments_are_refused_with_the_signature() {
    let executable = compile(&parse(LAYER), Engine::Compiled);
    let mut given = arguments(&executable, 0);
    let error = executable.call(&views(&given[..1])).unwrap_err().to_string();
    assert!(
        error.starts_with("test.mlir:2:1: error: @main has 2 arguments, but is given 1"),
        "{error}"
    );
    assert!(
        error.contains("@main(x: tensor<64x96xf32>, w: tensor<96x96xf32>) -> (tensor<64x96xf32>)"),
        "{error}"
    );

    assert!(error.ends_with("given the arguments (tensor<64x96xf32>)"), "{error}");

    let mut results = [Tensor::from_slice(&[1], &[0f32]).unwrap()];
    let error = executable.call_into(&views(&given), &mut results).unwrap_err();
    assert_eq!(
        error.diagnostic().message(),
        "result 0 of @main must be tensor<64x96xf32>, but is tensor<1xf32>"
    );

    given.swap(0, 1);
    let error = executable.call(&views(&given)).unwrap_err();
    assert!(
        error
            .diagnostic()
            .message()
            .starts_with("argument 0 of @main must be x: tensor<64x96xf32>")
    );
}

#[test]
fn what_cannot_run_is_refused_where_it_stands() {
    let recursive = "func.func @main() {\n  call @main() : () -> ()\n  return\n}";
    assert!(
        refusal(recursive)
            .starts_with("test.mlir:2:3: error: `func.call` cannot run: @main is recursive")
    );
    let dynamic = "func.func @main(%x: tensor<*xf32>) {\n  return\n}";
    assert!(refusal(dynamic).contains("tensor<*xf32> in its signature"));
    let unknown = "func.func @main() {\n  stablehlo.custom_call @nothing() {has_side_effect = true} : () -> ()\n  return\n}";
    assert!(refusal(unknown).starts_with("test.mlir:2:3"));
    assert!(
        refusal("func.func @a() { return }\nfunc.func @b() { return }").contains("it has @a, @b")
    );
}

#[test]
fn replicas_add_a_leading_axis() {
    let module = parse(
        r#"func.func @main(%x: tensor<2xi32>) -> tensor<2xi32> {
          %0 = "stablehlo.all_reduce"(%x) ({
          ^bb0(%a: tensor<i32>, %b: tensor<i32>):
            %s = stablehlo.add %a, %b : tensor<i32>
            stablehlo.return %s : tensor<i32>
          }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xi32>) -> tensor<2xi32>
          %1 = stablehlo.subtract %0, %x : tensor<2xi32>
          return %1 : tensor<2xi32>
        }"#,
    );
    let executable = Executable::compile(&module, &Options::new().replicas(2)).unwrap();
    let results = executable.call(&[TensorView::new(&[2, 2], &[1, 2, 30, 40]).unwrap()]).unwrap();
    assert_eq!(results[0].as_slice::<i32>().unwrap(), [30, 40, 1, 2]);
}

#[test]
fn the_public_types_can_cross_threads() {
    use hlo_backend::{Caller, Cancellation, Error, Feeds, Profile, Signature, Weights};

    fn shared<T: Send + Sync + std::fmt::Debug>() {}
    shared::<(Executable, Options, Signature, Profile, Error, Caller<'_>)>();
    shared::<(Tensor, TensorView<'_>, Weights, Feeds, Cancellation)>();
    shared::<(hlo_ops::Module, hlo_ops::ir::Op<'_>, hlo_ops::Diagnostics)>();
}

#[test]
fn bytes_that_are_no_values_are_refused() {
    for (element, good, bad) in [("i1", 1, 2), ("i4", 0xf8, 0x08), ("ui2", 3, 0xff)] {
        let ty = format!("tensor<{element}>");
        let text = format!("func.func @main(%x: {ty}) -> {ty} {{ return %x : {ty} }}");
        let copy = Executable::compile(&parse(&text), &Options::new()).unwrap();
        let element = copy.parameters()[0].ty().element();
        let call = |byte| copy.call(&[TensorView::from_bytes(element.clone(), &[], &[byte])?]);
        assert_eq!(call(good).unwrap()[0].as_bytes(), [good]);
        assert!(call(bad).unwrap_err().to_string().contains("has bytes that are no"));
    }
}
