//! Factorisations and solves that are spelt out, against those of the reference engine.

use hlo_backend::{Engine, Executable, Options, Tensor, TensorView};

use super::support::{arguments, assert_close, compile, parse, tensor, views};

const BATCH: usize = 200;
/// The layouts with which JAX asks for matrices, vectors and numbers.
const MATRICES: &str = "dense<[1, 2, 0]> : tensor<3xindex>";
const VECTORS: &str = "dense<[1, 0]> : tensor<2xindex>";
const NUMBERS: &str = "dense<0> : tensor<1xindex>";

/// The results of both engines, of which the compiled one must call no routine.
fn on_both_engines(text: &str) -> [Vec<Tensor>; 2] {
    let engines = [Engine::Compiled, Engine::Reference].map(|it| compile(&parse(text), it));
    assert!(!engines[0].plan().contains(": host on"), "{text}");
    let given = arguments(&engines[0], 5);
    engines.map(|it| it.call(&views(&given)).unwrap())
}

/// Every result has the same bits, but for those of NaNs.
fn assert_identical(text: &str) {
    let [actual, expected] = on_both_engines(text);
    for (actual, expected) in actual.iter().zip(&expected) {
        let bits = |it: &Tensor| match it.as_slice::<f32>() {
            Ok(floats) => Vec::from_iter(floats.iter().map(|x| (!x.is_nan()).then(|| x.to_bits()))),
            Err(_) => Vec::from_iter(it.as_bytes().iter().map(|&byte| Some(byte.into()))),
        };
        assert!(bits(actual) == bits(expected), "{actual}\nis not\n{expected}\nin {text}");
    }
}

fn lu(rows: usize, columns: usize, element: &str) -> String {
    let (a, pivots) =
        (tensor(&[BATCH, rows, columns], element), tensor(&[BATCH, rows.min(columns)], "i32"));
    let results = format!("{a}, {pivots}, {}", tensor(&[BATCH], "i32"));
    let letter = if element == "f32" { 's' } else { 'd' };
    format!(
        "func.func @main(%a: {a}) -> ({results}) {{
          %r:3 = stablehlo.custom_call @lapack_{letter}getrf_ffi(%a) {{operand_layouts = [{MATRICES}],
            result_layouts = [{MATRICES}, {VECTORS}, {NUMBERS}]}} : ({a}) -> ({results})
          return %r#0, %r#1, %r#2 : {results}
        }}"
    )
}

/// The entries are small whole numbers, so pivots tie and many matrices are singular.
#[test]
fn lu_is_rounded_as_the_routine_rounds() {
    for (rows, columns) in [(1, 1), (2, 2), (3, 3), (6, 6), (2, 5), (5, 3)] {
        assert_identical(&lu(rows, columns, "f32"));
    }
    assert_identical(&lu(4, 4, "f64"));
}

#[test]
fn a_kernel_of_the_users_is_not_spelt_out() {
    let options = Options::new().custom_call("lapack_sgetrf_ffi", |_| {
        Ok(|_: &[TensorView<'_>], _: &mut [Tensor]| Err("mine".into()))
    });
    let executable = Executable::compile(&parse(&lu(2, 2, "f32")), &options).unwrap();
    let error = executable.call(&views(&arguments(&executable, 0))).unwrap_err();
    assert!(error.to_string().contains("mine"), "{error}");
}

/// Lines that define `%m`: the argument `%a` with `weight` added to its diagonal.
fn weighted(ty: &str, weight: usize) -> String {
    let (indices, mask) = (ty.replace("f32", "i32"), ty.replace("f32", "i1"));
    format!(
        "%i = stablehlo.iota dim = 1 : {indices}
        %j = stablehlo.iota dim = 2 : {indices}
        %on = stablehlo.compare EQ, %i, %j : ({indices}, {indices}) -> {mask}
        %weight = stablehlo.constant dense<{weight}.0> : {ty}
        %raised = stablehlo.add %a, %weight : {ty}
        %m = stablehlo.select %on, %raised, %a : {mask}, {ty}"
    )
}

/// Some of the matrices are positive definite, and the others fail at every size of minor.
#[test]
fn cholesky_is_rounded_as_the_routine_rounds() {
    for (order, lower) in [(1, true), (2, false), (3, true), (5, false), (6, true)] {
        let (ty, info) = (tensor(&[BATCH, order, order], "f32"), tensor(&[BATCH], "i32"));
        let (mask, uplo) = (tensor(&[BATCH, order, order], "i1"), if lower { 76 } else { 85 });
        assert_identical(&format!(
            "func.func @main(%a: {ty}) -> ({ty}, {info}) {{
              {}
              %r:2 = stablehlo.custom_call @lapack_spotrf_ffi(%m) {{mhlo.backend_config = {{uplo = {uplo} : ui8}},
                operand_layouts = [{MATRICES}], result_layouts = [{MATRICES}, {NUMBERS}]}} : ({ty}) -> ({ty}, {info})
              %failure = stablehlo.broadcast_in_dim %r#1, dims = [0] : ({info}) -> {}
              %failed = stablehlo.convert %failure : ({1}) -> {mask}
              %factor = stablehlo.select %failed, %a, %r#0 : {mask}, {ty}
              return %factor, %r#1 : {ty}, {info}
            }}",
            weighted(&ty, 2 * order),
            ty.replace("f32", "i32"),
        ));
    }
}

#[test]
fn the_op_cholesky_clears_one_triangle_and_gives_nans_for_no_factor() {
    for (weight, lower) in [(30, true), (30, false), (0, true)] {
        let ty = tensor(&[BATCH, 3, 3], "f32");
        let negated = if weight == 0 { "stablehlo.negate" } else { "stablehlo.abs" };
        let text = format!(
            "func.func @main(%a: {ty}) -> ({ty}, {0}) {{
              {1}
              %sizes = stablehlo.abs %m : {ty}
              %signed = {negated} %sizes : {ty}
              %c = stablehlo.cholesky %signed, lower = {lower} : {ty}
              %is_number = stablehlo.is_finite %c : ({ty}) -> {0}
              %numbers = stablehlo.select %is_number, %c, %a : {0}, {ty}
              return %numbers, %is_number : {ty}, {0}
            }}",
            ty.replace("f32", "i1"),
            weighted(&ty, weight)
        );
        let [actual, expected] = on_both_engines(&text);
        assert_close(&actual, &expected, &text);
    }
}

#[test]
fn every_form_of_triangular_solve_agrees_with_the_reference() {
    for form in 0..16 {
        let [left, lower, unit, transpose] = [1, 2, 4, 8].map(|bit| form & bit != 0);
        let (order, others) = (2 + form % 3, [1, 9][form / 3 % 2]);
        let a = tensor(&[BATCH, order, order], "f32");
        let b = tensor(&if left { [BATCH, order, others] } else { [BATCH, others, order] }, "f32");
        let transpose = if transpose { "TRANSPOSE" } else { "NO_TRANSPOSE" };
        let text = format!(
            r#"func.func @main(%a: {a}, %b: {b}) -> {b} {{
              {}
              %x = "stablehlo.triangular_solve"(%m, %b) {{left_side = {left}, lower = {lower},
                unit_diagonal = {unit}, transpose_a = #stablehlo<transpose {transpose}>}} : ({a}, {b}) -> {b}
              return %x : {b}
            }}"#,
            weighted(&a, 9)
        );
        let [actual, expected] = on_both_engines(&text);
        assert_close(&actual, &expected, &text);
    }
}
