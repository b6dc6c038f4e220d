//! Parameters that are bound to weights.

use hlo_backend::{Engine, Executable, Options, Tensor, TensorView, Weights};

use super::support::{arguments, assert_close, compile, parse, views};

/// Binds all parameters but the first, and expects the results of passing them. Gives the profile.
fn bound(text: &str, threads: usize) -> String {
    let module = parse(text);
    let plain = compile(&module, Engine::Compiled);
    let given = arguments(&plain, 7);
    let weights = (1..given.len()).map(|at| (format!("arg{at}"), given[at].clone())).collect();
    let options = Options::new().threads(threads).bind(&weights);
    let bound = Executable::compile(&module, &options).unwrap();
    let results = bound.call(&views(&given[..1])).unwrap();
    assert_close(&results, &plain.call(&views(&given)).unwrap(), text);
    bound.profile(&views(&given[..1])).unwrap().to_string()
}

const NORM: &str = r#"
!row = tensor<32xf32>
!all = tensor<100x32xf32>
func.func @main(%x: !all, %w: !row loc("params['norm']['w']"), %b: !row loc("params['norm']['b']")) -> !all {
  %square = stablehlo.multiply %w, %w : !row
  %root = stablehlo.sqrt %square : !row
  %scale = stablehlo.broadcast_in_dim %root, dims = [1] : (!row) -> !all
  %shift = stablehlo.broadcast_in_dim %b, dims = [1] : (!row) -> !all
  %both = stablehlo.subtract %scale, %shift : !all
  %held = stablehlo.optimization_barrier %w : !row
  %late = stablehlo.negate %held : !row
  %wide = stablehlo.broadcast_in_dim %late, dims = [1] : (!row) -> !all
  %0 = stablehlo.multiply %x, %both : !all
  %1 = stablehlo.add %0, %wide : !all
  return %1 : !all
}"#;

#[test]
fn what_depends_only_on_weights_is_computed_once() {
    let profile = bound(NORM, 2);
    assert!(!profile.contains("sqrt"), "{profile}");
    // What a broadcast has blown up is not stored, and nothing folds across a barrier.
    assert!(profile.contains("subtract") && profile.contains("negate"), "{profile}");
}

#[test]
fn packed_weights_give_the_same_products() {
    for (lhs, rhs, dims, out) in [
        ("70x200xf32", "200x333xf32", "contracting_dims = [1] x [0]", "70x333xf32"),
        ("40x200xf32", "150x200xf32", "contracting_dims = [1] x [1]", "40x150xf32"),
        ("34x1100xf64", "1100x70xf64", "contracting_dims = [1] x [0]", "34x70xf64"),
        ("20x64xbf16", "64x100xbf16", "contracting_dims = [1] x [0]", "20x100xf32"),
        (
            "3x40x30xf32",
            "3x90x30xf32",
            "batching_dims = [0] x [0], contracting_dims = [2] x [2]",
            "3x40x90xf32",
        ),
    ] {
        let text = format!(
            "func.func @main(%x: tensor<{lhs}>, %v: tensor<{rhs}>, %w: tensor<{rhs}>) -> tensor<{out}> {{
              %0 = stablehlo.dot_general %x, %v, {dims} : (tensor<{lhs}>, tensor<{rhs}>) -> tensor<{out}>
              %1 = stablehlo.dot_general %x, %w, {dims} : (tensor<{lhs}>, tensor<{rhs}>) -> tensor<{out}>
              %2 = stablehlo.subtract %0, %1 : tensor<{out}>
              return %2 : tensor<{out}>
            }}"
        );
        for threads in [1, 3] {
            let profile = bound(&text, threads);
            // Which operand a kernel packs may depend on the vector width, but not in the first case.
            assert!(profile.contains("prepacked dot") || !lhs.starts_with("70x"), "{profile}");
        }
    }
}

#[test]
fn packed_weights_give_the_same_convolutions() {
    for (filter, groups, out) in
        [("80x32x1x1", 1, "1x80x10x10"), ("24x32x3x3", 1, "1x24x8x8"), ("32x1x3x3", 32, "1x32x8x8")]
    {
        let types = format!("(tensor<1x32x10x10xf32>, tensor<{filter}xf32>) -> tensor<{out}xf32>");
        let text = format!(
            "func.func @main(%x: tensor<1x32x10x10xf32>, %w: tensor<{filter}xf32>) -> tensor<{out}xf32> {{
              %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1],
                window = {{}} {{batch_group_count = 1 : i64, feature_group_count = {groups} : i64}} : {types}
              return %0 : tensor<{out}xf32>
            }}"
        );
        let profile = bound(&text, 2);
        assert!(profile.contains("prepacked conv") || groups == 1, "{profile}");
    }
}

#[test]
fn weights_are_matched_by_name_and_shared_by_replicas() {
    let row = |value: f32| Tensor::from_slice(&[32], &[value; 32]).unwrap();
    let weights = Weights::from_iter([
        ("norm.w", row(-3.0)),
        ("params.norm.b", row(1.0)),
        ("other", row(0.0)),
    ]);
    let x = [5f32; 2 * 100 * 32];
    for engine in [Engine::Compiled, Engine::Reference] {
        let options = Options::new().engine(engine).replicas(2).bind(&weights);
        let norm = Executable::compile(&parse(NORM), &options).unwrap();
        let results = norm.call(&[TensorView::new(&[2, 100, 32], &x).unwrap()]).unwrap();
        assert_eq!(results[0].as_slice::<f32>().unwrap(), [13.0; 2 * 100 * 32]);
    }
    let short = Tensor::from_slice(&[1], &[0f32]).unwrap();
    for (weights, fault) in [
        (vec![("other", row(0.0))], "no weight names a parameter of @main"),
        (vec![("arg1", row(0.0)), ("norm.w", row(0.0))], "both `arg1` and `norm.w` name"),
        (vec![("norm.b", short)], "tensor<32xf32>, but is tensor<1xf32>"),
    ] {
        let options = Options::new().bind(&weights.into_iter().collect());
        let error = Executable::compile(&parse(NORM), &options).unwrap_err().to_string();
        assert!(error.contains(fault) && error.contains("expected @main("), "{error}");
    }
}

#[test]
fn names_are_found_inside_the_wrapper_of_an_export() {
    let module = parse(
        r#"!t = tensor<i32>
        func.func @main(%w: !t) -> !t {
          %size = stablehlo.constant dense<3> : !t
          %0 = call @_wrapped_jax_export_main(%size, %w) : (!t, !t) -> !t
          return %0 : !t
        }
        func.func private @_wrapped_jax_export_main(%size: !t, %w: !t loc("params['w']")) -> !t {
          return %w : !t
        }"#,
    );
    assert_eq!(compile(&module, Engine::Reference).signature().position("w"), Some(0));
}
