//! The programs of `programs.mlir`. Each starts with a comment that says how many kernels it
//! should become, and may bound its temporary buffers.

use hlo_backend::{Engine, Executable, Options, Stage};

use super::support::{arguments, assert_close, assert_engines_agree, compile, parse, views};

fn programs() -> impl Iterator<Item = &'static str> {
    include_str!("programs.mlir").split("// -----")
}

fn stated(text: &str, what: &str) -> Option<usize> {
    let (_, rest) = text.split_once(&format!("{what}: "))?;
    rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[test]
fn programs_agree_with_the_reference_in_few_kernels() {
    for text in programs() {
        let executable = assert_engines_agree("programs.mlir", text);
        let profile = executable.profile(&views(&arguments(&executable, 0))).unwrap();
        assert_eq!(Some(profile.kernels().len()), stated(text, "kernels"), "{text}\n{profile}");
    }
}

#[test]
fn buffers_are_reused() {
    for (text, buffers) in programs().filter_map(|text| Some((text, stated(text, "buffers")?))) {
        let mut module = parse(text);
        Stage::AssignBuffers.run(&mut module).unwrap();
        let placed = module.walk().filter(|op| op.attribute("hlo.offset").is_some());
        assert_eq!(placed.count(), buffers, "{module}");
    }
}

#[test]
fn what_each_stage_prints_runs() {
    for text in programs() {
        let original = compile(&parse(text), Engine::Reference);
        let expected = original.call(&views(&arguments(&original, 3))).unwrap();
        for &stage in Stage::ALL {
            let mut module = parse(text);
            stage.run(&mut module).unwrap();
            let printed = module.to_string();
            // A function on buffers takes those of its results after the same arguments.
            let staged = compile(&parse(&printed), Engine::Compiled);
            let results = staged.call(&views(&arguments(&staged, 3))).unwrap();
            assert_close(&results, &expected, &printed);
        }
    }
}

/// A barrier after the first product gives the same program without blocks.
#[test]
fn what_lies_between_products_is_computed_in_blocks() {
    compare_blocked_attention(6, 400);
    // One batch is cut into rows, here with a shorter last block.
    compare_blocked_attention(1, 1009);
}

fn compare_blocked_attention(batches: usize, length: usize) {
    let [qkv, scores, rows] = ["x2", &format!("x{length}"), ""]
        .map(|last| format!("tensor<{batches}x{length}{last}xf32>"));
    let [blocked, whole] = ["negate", "optimization_barrier"].map(|first| {
        let second = if first == "negate" { "add" } else { "subtract" };
        let text = format!(
            "func.func @main(%q: {qkv}, %k: {qkv}, %v: {qkv}, %bias: {rows}) -> {qkv} {{
              %zero = stablehlo.constant dense<0.0> : tensor<f32>
              %0 = stablehlo.dot_general %q, %k, batching_dims = [0] x [0], contracting_dims = [2] x [2] : ({qkv}, {qkv}) -> {scores}
              %1 = stablehlo.{first} %0 : {scores}
              %2 = stablehlo.broadcast_in_dim %bias, dims = [0, 2] : ({rows}) -> {scores}
              %3 = stablehlo.{second} %2, %1 : {scores}
              %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.maximum across dimensions = [2] : ({scores}, tensor<f32>) -> {rows}
              %5 = stablehlo.broadcast_in_dim %4, dims = [0, 1] : ({rows}) -> {scores}
              %6 = stablehlo.subtract %3, %5 : {scores}
              %7 = stablehlo.dot_general %6, %v, batching_dims = [0] x [0], contracting_dims = [2] x [1] : ({scores}, {qkv}) -> {qkv}
              return %7 : {qkv}
            }}"
        );
        compile(&parse(&text), Engine::Compiled)
    });
    assert!(3 * blocked.arena_bytes() < whole.arena_bytes());
    let given = arguments(&whole, 0);
    let [actual, expected] = [blocked, whole].map(|program| program.call(&views(&given)).unwrap());
    assert_close(&actual, &expected, "attention");
}

/// Thirds make the order of a sum show in its bits.
#[test]
fn programs_give_the_same_bits_on_any_number_of_threads() {
    let text = "func.func @main(%a: tensor<300x260xf32>, %b: tensor<260x70xf32>)
        -> (tensor<300x70xf32>, tensor<260x260xf32>, tensor<260xf32>, tensor<f32>) {
      %zero = stablehlo.constant dense<0.0> : tensor<f32>
      %three = stablehlo.constant dense<3.0> : tensor<300x260xf32>
      %x = stablehlo.divide %a, %three : tensor<300x260xf32>
      %0 = stablehlo.dot_general %x, %b, contracting_dims = [1] x [0] : (tensor<300x260xf32>, tensor<260x70xf32>) -> tensor<300x70xf32>
      %1 = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (tensor<300x260xf32>, tensor<300x260xf32>) -> tensor<260x260xf32>
      %2 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<300x260xf32>, tensor<f32>) -> tensor<260xf32>
      %3 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0, 1] : (tensor<300x260xf32>, tensor<f32>) -> tensor<f32>
      return %0, %1, %2, %3 : tensor<300x70xf32>, tensor<260x260xf32>, tensor<260xf32>, tensor<f32>
    }";
    let [alone, shared @ ..] = [1, 2, 7].map(|threads| {
        let program = Executable::compile(&parse(text), &Options::new().threads(threads)).unwrap();
        let results = program.call(&views(&arguments(&program, 0))).unwrap();
        results.iter().map(|result| result.as_bytes().to_vec()).collect::<Vec<_>>()
    });
    assert!(shared.iter().all(|results| *results == alone));
}

/// Contracted with the subtraction, the product would differ from its own maximum.
#[test]
fn a_product_is_rounded_alike_in_every_kernel() {
    let text = "func.func @main(%a: tensor<1x900xf32>) -> (tensor<900xf32>, tensor<1x900xf32>) {
      %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
      %factor = stablehlo.constant dense<1.1e10> : tensor<1x900xf32>
      %x = stablehlo.multiply %a, %factor : tensor<1x900xf32>
      %0 = stablehlo.reduce(%x init: %low) applies stablehlo.maximum across dimensions = [0] : (tensor<1x900xf32>, tensor<f32>) -> tensor<900xf32>
      %1 = stablehlo.optimization_barrier %0 : tensor<900xf32>
      %2 = stablehlo.reshape %1 : (tensor<900xf32>) -> tensor<1x900xf32>
      %3 = stablehlo.subtract %x, %2 : tensor<1x900xf32>
      return %1, %3 : tensor<900xf32>, tensor<1x900xf32>
    }";
    assert_engines_agree("product", text);
}
