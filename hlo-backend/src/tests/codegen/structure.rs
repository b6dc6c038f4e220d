//! The shapes of loops that random programs are too small or too plain to reach.

use hlo_ops::ir::Value;

use super::{check, check_with, function, plan, small_numbers};
use crate::analysis::{Fusion, MAX_DEPTH};

fn compile(text: &str) -> Result<String, String> {
    let module = hlo_ops::text::parse("test.mlir", text).unwrap();
    let main = module.body().first().unwrap();
    let body = main.regions().next().unwrap();
    let fusion = Fusion::of(body);
    plan(main, &fusion, &[])
        .map(|plan| plan.kernels[0].to_string())
        .map_err(|error| error.to_string())
}

fn sum(name: &str, operand: &str, dims: &str, from: &str, to: &str) -> String {
    format!(
        "%zero{name} = stablehlo.constant dense<0.0> : tensor<f32>
         %{name} = stablehlo.reduce({operand} init: %zero{name}) applies stablehlo.add across dimensions = [{dims}]
           : (tensor<{from}>, tensor<f32>) -> tensor<{to}>\n"
    )
}

#[test]
fn long_sums_are_cut_into_pieces() {
    for (from, dims, to) in [
        ("67x1001xf32", "0, 1", "f32"),
        ("2003x35xf32", "0", "35xf32"),
        ("2x66001xf32", "1", "2xf32"),
    ] {
        let text = function(&[from], &sum("s", "%a0", dims, from, to), &[("%s", to)]);
        assert_eq!(compile(&text).unwrap().matches("tasks:").count(), 2, "{from}");
        check(&text);
    }
}

#[test]
fn a_softmax_is_one_phase_with_its_row_sums() {
    for (rows, columns) in [(37, 301), (301, 10), (1, 2000), (9, 3)] {
        let (matrix, column) = (format!("{rows}x{columns}xf32"), format!("{rows}xf32"));
        let body = format!(
            "%e = stablehlo.exponential %a0 : tensor<{matrix}>
             {}%b = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<{column}>) -> tensor<{matrix}>
             %r = stablehlo.divide %e, %b : tensor<{matrix}>",
            sum("s", "%e", "1", &matrix, &column)
        );
        let text = function(&[&matrix], &body, &[("%r", &matrix), ("%s", &column)]);
        assert!(rows == 1 || compile(&text).unwrap().matches("tasks:").count() == 1);
        check_with(&text, &small_numbers, 200.0);
    }
}

#[test]
fn a_sum_that_all_rows_share_is_computed_once() {
    let body = sum("s", "%a0", "0", "40x50xf32", "50xf32")
        + "%b = stablehlo.broadcast_in_dim %s, dims = [1] : (tensor<50xf32>) -> tensor<40x50xf32>
           %r = stablehlo.subtract %a0, %b : tensor<40x50xf32>";
    let text = function(&["40x50xf32"], &body, &[("%r", "40x50xf32")]);
    assert_eq!(compile(&text).unwrap().matches("tasks:").count(), 2);
    check(&text);
}

#[test]
fn large_transposes_and_concatenations() {
    let body = "%t = stablehlo.transpose %a0, dims = [1, 0] : (tensor<263x131xf32>) -> tensor<131x263xf32>
                %c = stablehlo.concatenate %a1, %a2, dim = 0 : (tensor<30011xf32>, tensor<20000xf32>) -> tensor<50011xf32>";
    check(&function(
        &["263x131xf32", "30011xf32", "20000xf32"],
        body,
        &[("%t", "131x263xf32"), ("%c", "50011xf32")],
    ));
}

#[test]
fn argmax_takes_the_first_of_equals() {
    for (rows, columns) in [(50, 10), (1, 5003), (3, 300), (0, 4)] {
        let (values, indices) = (format!("{rows}x{columns}xf32"), format!("{rows}x{columns}xi32"));
        let body = format!(
            "%i = stablehlo.iota dim = 1 : tensor<{indices}>
             %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
             %zero = stablehlo.constant dense<0> : tensor<i32>
             %r:2 = stablehlo.reduce(%a0 init: %low), (%i init: %zero) across dimensions = [1]
               : (tensor<{values}>, tensor<{indices}>, tensor<f32>, tensor<i32>) -> (tensor<{rows}xf32>, tensor<{rows}xi32>)
             reducer(%x: tensor<f32>, %y: tensor<f32>) (%m: tensor<i32>, %n: tensor<i32>) {{
               %keeps = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
               %value = stablehlo.select %keeps, %x, %y : tensor<i1>, tensor<f32>
               %index = stablehlo.select %keeps, %m, %n : tensor<i1>, tensor<i32>
               stablehlo.return %value, %index : tensor<f32>, tensor<i32>
             }}"
        );
        check(&function(
            &[values],
            &body,
            &[("%r#0", format!("{rows}xf32")), ("%r#1", format!("{rows}xi32"))],
        ));
    }
}

#[test]
fn pooling_gradients() {
    for (window, stride, pad, count) in [(2, 2, 0, 4), (3, 2, 1, 5), (5, 1, 2, 9)] {
        let source = format!("2x{count}x{count}x19xf32");
        let body = format!(
            "%r = \"stablehlo.select_and_scatter\"(%a0, %a1, %a2) ({{
             ^bb0(%x: tensor<f32>, %y: tensor<f32>):
               %keeps = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
               stablehlo.return %keeps : tensor<i1>
             }}, {{
             ^bb0(%x: tensor<f32>, %y: tensor<f32>):
               %sum = stablehlo.add %x, %y : tensor<f32>
               stablehlo.return %sum : tensor<f32>
             }}) {{window_dimensions = array<i64: 1, {window}, {window}, 1>, window_strides = array<i64: 1, {stride}, {stride}, 1>,
                 padding = dense<[[0, 0], [{pad}, {pad}], [{pad}, {pad}], [0, 0]]> : tensor<4x2xi64>}}
               : (tensor<2x9x9x19xf32>, tensor<{source}>, tensor<f32>) -> tensor<2x9x9x19xf32>"
        );
        check(&function(&["2x9x9x19xf32", &source, "f32"], &body, &[("%r", "2x9x9x19xf32")]));
    }
}

#[test]
fn grouped_and_dilated_convolutions() {
    for (element, features, batches) in [("i16", 2, 1), ("complex<f32>", 1, 2), ("f64", 1, 1)] {
        let (input, kernel) =
            (format!("4x7x6x{element}"), format!("3x{}x18x{element}", 6 / features));
        let result = format!("{}x4x18x{element}", 4 / batches);
        let body = format!(
            "%r = stablehlo.convolution(%a0, %a1) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
               window = {{stride = [3], pad = [[2, -1]], lhs_dilate = [2], rhs_dilate = [2], reverse = [true]}}
               {{feature_group_count = {features}, batch_group_count = {batches}}}
               : (tensor<{input}>, tensor<{kernel}>) -> tensor<{result}>"
        );
        check(&function(&[input, kernel], &body, &[("%r", result)]));
    }
}

#[test]
fn a_region_may_branch_and_capture() {
    let body = "%r = \"stablehlo.map\"(%a0) ({
        ^bb0(%x: tensor<i32>):
          %y = \"stablehlo.case\"(%x) ({ stablehlo.return %a1 : tensor<i32> }, {
            %n = stablehlo.negate %x : tensor<i32>
            stablehlo.return %n : tensor<i32>
          }, { stablehlo.return %x : tensor<i32> }) : (tensor<i32>) -> tensor<i32>
          stablehlo.return %y : tensor<i32>
        }) {dimensions = array<i64: 0>} : (tensor<99xi32>) -> tensor<99xi32>";
    check(&function(&["99xi32", "i32"], body, &[("%r", "99xi32")]));
}

#[test]
fn the_longest_chain_compiles_and_a_longer_one_is_refused() {
    let chain = |length: usize| {
        let op = |k: usize| match k % 2 {
            0 => format!("%a{} = stablehlo.reverse %a{k}, dims = [0] : tensor<20xi32>\n", k + 1),
            _ => format!("%a{} = stablehlo.add %a{k}, %a0 : tensor<20xi32>\n", k + 1),
        };
        function(
            &["20xi32"],
            &(0..length).map(op).collect::<String>(),
            &[(format!("%a{length}"), "20xi32")],
        )
    };
    check(&chain(MAX_DEPTH));
    assert!(compile(&chain(MAX_DEPTH + 2)).unwrap_err().contains("ops deep"));
}

/// The body of the `while` loads whole vectors, gathers none, and never adds up the lanes of one.
fn assert_sums_across_vectors(code: &str) {
    let (_, body) = code.split_once("while ").unwrap();
    let loads: Vec<&str> = body.lines().filter(|line| line.contains("> = load ")).collect();
    assert!(loads.len() >= 2 && loads.iter().all(|it| it.ends_with(" stride 1")), "{code}");
    assert!(!body.contains("= reduce "), "{code}");
}

#[test]
fn a_loop_over_pairs_sums_across_its_vectors() {
    let body = format!(
        "%r:2 = stablehlo.while(%x = %a0, %go = %a1) : tensor<17xf32>, tensor<i1>
         cond {{ stablehlo.return %go : tensor<i1> }} do {{
           %i = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<17xf32>) -> tensor<17x17xf32>
           %j = stablehlo.broadcast_in_dim %x, dims = [1] : (tensor<17xf32>) -> tensor<17x17xf32>
           %d = stablehlo.subtract %i, %j : tensor<17x17xf32>
           %w = stablehlo.multiply %d, %j : tensor<17x17xf32>
           %v = stablehlo.multiply %w, %i : tensor<17x17xf32>
           {}{}%y = stablehlo.add %s, %t : tensor<17xf32>
           %stop = stablehlo.not %go : tensor<i1>
           stablehlo.return %y, %stop : tensor<17xf32>, tensor<i1>
         }}",
        sum("s", "%w", "1", "17x17xf32", "17xf32"),
        sum("t", "%v", "1", "17x17xf32", "17xf32")
    );
    let text = function(&["17xf32", "i1"], &body, &[("%r#0", "17xf32")]);
    assert_sums_across_vectors(&compile(&text).unwrap());
    let fill =
        |argument: Value| if argument.position() == 1 { vec![1] } else { small_numbers(argument) };
    check_with(&text, &fill, 0.0);
}

#[test]
fn a_loop_transposes_its_weights_once() {
    let body = "%zero = stablehlo.constant dense<0> : tensor<i32>
        %r:2 = stablehlo.while(%h = %a0, %n = %zero) : tensor<19xi32>, tensor<i32>
        cond {
          %go = stablehlo.compare LT, %n, %a2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
          stablehlo.return %go : tensor<i1>
        } do {
          %y = stablehlo.dot_general %a1, %h, contracting_dims = [1] x [0] : (tensor<19x19xi32>, tensor<19xi32>) -> tensor<19xi32>
          %one = stablehlo.constant dense<1> : tensor<i32>
          %m = stablehlo.add %n, %one : tensor<i32>
          stablehlo.return %y, %m : tensor<19xi32>, tensor<i32>
        }";
    let text = function(&["19xi32", "19x19xi32", "i32"], body, &[("%r#0", "19xi32")]);
    assert_sums_across_vectors(&compile(&text).unwrap());
    let fill = |it: Value| if it.position() == 2 { vec![3, 0, 0, 0] } else { small_numbers(it) };
    check_with(&text, &fill, 0.0);
}

#[test]
fn the_pieces_of_a_long_sum_are_never_lanes() {
    let (from, to) = ("777x999xf32", "f32");
    let square = format!("%square = stablehlo.multiply %a0, %a0 : tensor<{from}>\n");
    let body = square + &sum("s", "%square", "0, 1", from, to);
    let code = compile(&function(&[from], &body, &[("%s", to)])).unwrap();
    assert_eq!(code.matches("tasks:").count(), 2);
}

#[test]
fn distances_between_points_read_a_transposed_copy() {
    let (pairs, to) = ("40x33x10xf32", "40x33xf32");
    let body = format!(
        "%x = stablehlo.broadcast_in_dim %a0, dims = [0, 2] : (tensor<40x10xf32>) -> tensor<{pairs}>
         %y = stablehlo.broadcast_in_dim %a1, dims = [1, 2] : (tensor<33x10xf32>) -> tensor<{pairs}>
         %gap = stablehlo.subtract %x, %y : tensor<{pairs}>
         %square = stablehlo.multiply %gap, %gap : tensor<{pairs}>
         {}",
        sum("s", "%square", "2", pairs, to)
    );
    let text = function(&["40x10xf32", "33x10xf32"], &body, &[("%s", to)]);
    assert_eq!(compile(&text).unwrap().matches("tasks:").count(), 2);
    check(&text);
}

#[test]
fn cumulative_windows_with_any_body_take_one_pass() {
    // The last element that is not zero, which does not commute.
    let last = "%none = stablehlo.constant dense<0.0> : tensor<f32>
        %keeps = stablehlo.compare EQ, %y, %none : (tensor<f32>, tensor<f32>) -> tensor<i1>
        %z = stablehlo.select %keeps, %x, %y : tensor<i1>, tensor<f32>";
    // Each padding element adds one, so this needs its whole windows.
    let counting = "%one = stablehlo.constant dense<1.0> : tensor<f32>
        %sum = stablehlo.add %x, %y : tensor<f32>
        %z = stablehlo.add %sum, %one : tensor<f32>";
    for (body, stores) in [(last, 2), (counting, 1)] {
        for padding in ["29, 0", "0, 29"] {
            let window = format!(
                r#"%zero = stablehlo.constant dense<0.0> : tensor<f32>
                %r = "stablehlo.reduce_window"(%a0, %zero) ({{
                ^bb0(%x: tensor<f32>, %y: tensor<f32>):
                  {body}
                  stablehlo.return %z : tensor<f32>
                }}) {{window_dimensions = array<i64: 1, 30>,
                    padding = dense<[[0, 0], [{padding}]]> : tensor<2x2xi64>}}
                  : (tensor<19x30xf32>, tensor<f32>) -> tensor<19x30xf32>"#
            );
            let text = function(&["19x30xf32"], &window, &[("%r", "19x30xf32")]);
            assert_eq!(compile(&text).unwrap().matches("store").count(), stores, "{text}");
            check(&text);
        }
    }
}
