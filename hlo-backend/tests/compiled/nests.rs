//! The shapes of program for which loops are cut, split or rearranged, at sizes large enough for that.

use hlo_backend::Engine;

use super::support::{assert_engines_agree, compile, parse, tensor};

/// A function from `parameters` to `%r`.
fn function(parameters: &[(&str, &str)], result: &str, body: &str) -> String {
    let parameters = Vec::from_iter(parameters.iter().map(|(name, ty)| format!("%{name}: {ty}")));
    format!(
        "func.func @main({}) -> {result} {{\n{body}\nreturn %r : {result}\n}}",
        parameters.join(", ")
    )
}

/// A scatter along `axis` of a matrix, whose indices are partly out of range.
fn scatter(shape: [usize; 2], axis: usize, count: usize, element: &str, op: &str) -> String {
    let mut sizes = shape;
    sizes[axis] = count;
    let (whole, updates) = (tensor(&shape, element), tensor(&sizes, element));
    let (indices, scalar, window) = (tensor(&[count, 1], "i32"), tensor(&[], element), 1 - axis);
    let body = format!(
        r#"%r = "stablehlo.scatter"(%x, %at, %new) <{{scatter_dimension_numbers = #stablehlo.scatter<
             update_window_dims = [{window}], inserted_window_dims = [{axis}],
             scatter_dims_to_operand_dims = [{axis}], index_vector_dim = 1>}}> ({{
           ^bb0(%a: {scalar}, %b: {scalar}):
             %c = stablehlo.{op} %a, %b : {scalar}
             stablehlo.return %c : {scalar}
           }}) : ({whole}, {indices}, {updates}) -> {whole}"#
    );
    function(&[("x", &whole), ("at", &indices), ("new", &updates)], &whole, &body)
}

#[test]
fn a_scatter_of_many_updates_is_cut_into_pieces() {
    for (element, op) in [("f32", "add"), ("i64", "maximum"), ("f64", "minimum")] {
        let compiled = assert_engines_agree(op, &scatter([4, 2], 0, 32_771, element, op));
        assert!(compiled.generated_code().contains(&format!("loops 2x4x2x{element}")));
    }
    // Rows that are whole vectors need more updates to repay the pieces.
    for (count, is_cut) in [(8203, false), (131_075, true)] {
        let compiled = assert_engines_agree("add", &scatter([4, 8], 0, count, "i32", "add"));
        assert_eq!(compiled.generated_code().contains("loops 2x4x8xi32"), is_cut);
    }
}

#[test]
fn a_scatter_along_rows_takes_several_at_once() {
    for (rows, op) in [(3, "add"), (16, "subtract"), (20, "add"), (18, "maximum")] {
        assert_engines_agree(op, &scatter([rows, 4], 1, 50, "i32", op));
    }
}

#[test]
fn hundreds_of_tensors_are_concatenated() {
    for (count, len, last) in
        [(70, 3, "negate"), (70, 45, "negate"), (130, 17, "optimization_barrier")]
    {
        let (part, whole) = (tensor(&[len], "i32"), tensor(&[count * len], "i32"));
        let names =
            Vec::from_iter((0..count).map(|k| ["%a", "%b", "%c"][k * k % 7 % 3])).join(", ");
        let types = vec![&part[..]; count].join(", ");
        let body = format!(
            "%all = stablehlo.concatenate {names}, dim = 0 : ({types}) -> {whole}
             %r = stablehlo.{last} %all : {whole}"
        );
        assert_engines_agree(
            last,
            &function(&[("a", &part), ("b", &part), ("c", &part)], &whole, &body),
        );
    }
}

#[test]
fn interior_padding_of_any_length_needs_no_division() {
    for (element, low, high, interior) in [("f32", 0, 0, 1), ("i8", 3, 1, 2), ("f64", -1, 4, 3)] {
        let len = (150 + 149 * interior + low + high) as usize;
        let [source, scalar, padded] =
            [&[2, 150][..], &[], &[2, len]].map(|it| tensor(it, element));
        let body = format!(
            "%r = stablehlo.pad %x, %fill, low = [0, {low}], high = [0, {high}], interior = [0, {interior}]
               : ({source}, {scalar}) -> {padded}"
        );
        let compiled = assert_engines_agree(
            element,
            &function(&[("x", &source), ("fill", &scalar)], &padded, &body),
        );
        assert!(compiled.generated_code().contains(&format!("stride {}", interior + 1)));
    }
}

#[test]
fn a_chain_of_normalisations_computes_each_layer_once() {
    let layer = |k: usize| {
        format!(
            "%m{k} = stablehlo.reduce(%x{k} init: %low) applies stablehlo.maximum across dimensions = [1]
               : (!t, tensor<f32>) -> tensor<40xf32>
             %b{k} = stablehlo.broadcast_in_dim %m{k}, dims = [0] : (tensor<40xf32>) -> !t
             %d{k} = stablehlo.subtract %x{k}, %b{k} : !t
             %x{} = stablehlo.exponential %d{k} : !t\n",
            k + 1
        )
    };
    let code_lines = |layers: usize| {
        let body = format!(
            "%low = stablehlo.constant dense<0xFF800000> : tensor<f32>
             {} %r = stablehlo.negate %x{layers} : !t",
            String::from_iter((0..layers).map(layer))
        );
        let text = "!t = tensor<40x70xf32>\n".to_owned() + &function(&[("x0", "!t")], "!t", &body);
        let code = assert_engines_agree("layers", &text).generated_code();
        code.lines().filter(|line| line.contains("<f32> = ")).count()
    };
    assert!(code_lines(16) < 5 * code_lines(4));
}

#[test]
fn a_long_window_is_searched_before_it_is_updated() {
    let body = r#"%zero = stablehlo.constant dense<0.0> : tensor<f32>
        %r = "stablehlo.select_and_scatter"(%x, %g, %zero) <{window_dimensions = array<i64: 21>,
            window_strides = array<i64: 2>, padding = dense<[[25, 4]]> : tensor<1x2xi64>}> ({
          ^bb0(%a: tensor<f32>, %b: tensor<f32>):
            %c = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
            stablehlo.return %c : tensor<i1>
          }, {
          ^bb0(%a: tensor<f32>, %b: tensor<f32>):
            %c = stablehlo.add %a, %b : tensor<f32>
            stablehlo.return %c : tensor<f32>
          }) : (tensor<200xf32>, tensor<105xf32>, tensor<f32>) -> tensor<200xf32>"#;
    let parameters = [("x", "tensor<200xf32>"), ("g", "tensor<105xf32>")];
    assert_engines_agree("pooling", &function(&parameters, "tensor<200xf32>", body));
}

#[test]
fn many_long_windows_take_little_memory() {
    let (ty, scalar) = ("tensor<200000xf32>", "tensor<f32>");
    let body = format!(
        r#"%r = "stablehlo.reduce_window"(%x, %start) <{{window_dimensions = array<i64: 50000>,
             padding = dense<[[49999, 0]]> : tensor<1x2xi64>}}> ({{
           ^bb0(%a: {scalar}, %b: {scalar}):
             %c = stablehlo.add %a, %b : {scalar}
             stablehlo.return %c : {scalar}
           }}) : ({ty}, {scalar}) -> {ty}"#
    );
    let module = parse(&function(&[("x", ty), ("start", scalar)], ty, &body));
    assert!(compile(&module, Engine::Compiled).arena_bytes() < 8 << 20);
}

#[test]
fn a_result_that_one_thread_scatters_all_over_is_filled_by_that_thread() {
    for (count, stays) in [(5000, true), (50, false)] {
        let compiled = assert_engines_agree("add", &scatter([20_000, 3], 0, count, "f32", "add"));
        assert_eq!(compiled.plan().contains("on one thread"), stays);
    }
}

/// Ten `tanh`s in a row from `%from`, of which the last is `%{name}10`.
fn costly(name: &str, from: &str) -> String {
    let step = |k| format!("%{name}{k} = stablehlo.tanh %{name}{} : !t\n", k - 1);
    format!("%{name}0 = stablehlo.add %{from}, %x : !t\n{}", String::from_iter((1..=10).map(step)))
}

#[test]
fn a_costly_side_of_a_select_is_skipped_while_no_lane_chooses_it() {
    let (ty, mask) = (tensor(&[1001], "f32"), tensor(&[1001], "i1"));
    let select = |to: &str, on_true: &str, on_false: &str| {
        format!("%{to} = stablehlo.select %chosen, %{on_true}, %{on_false} : {mask}, !t\n")
    };
    let (a, b) = (costly("a", "y"), costly("b", "x"));
    let cases = [
        (a.clone() + &select("r", "a10", "y"), 1),
        (a.clone() + &b + &select("r", "a10", "b10"), 2),
        // Both sides need the first chain.
        (a.clone() + &costly("c", "a10") + &select("r", "a10", "c10"), 1),
        (a.clone() + &select("s", "a10", "y") + "%r = stablehlo.add %s, %a10 : !t", 0),
    ];
    // With these limits, no element is chosen, a few are, or all.
    for ((body, branches), limit) in
        cases.iter().flat_map(|it| [-5, -3, 5].map(|limit| (it, limit)))
    {
        let body = format!(
            "%limit = stablehlo.constant dense<{limit}.0> : !t
             %chosen = stablehlo.compare LT, %x, %limit : (!t, !t) -> {mask}
             {body}"
        );
        let text = function(&[("x", "!t"), ("y", "!t")], "!t", &body);
        let code = assert_engines_agree("select", &format!("!t = {ty}\n{text}")).generated_code();
        let outermost = code.lines().filter(|line| line.starts_with("  if "));
        assert_eq!(outermost.count(), *branches, "{code}");
    }
}

#[test]
fn a_thin_product_of_small_factors_is_computed_in_the_order_of_its_transpose() {
    let (lhs, rhs, result) =
        (tensor(&[25, 40, 3], "f32"), tensor(&[27, 40, 3], "f32"), tensor(&[27, 25, 40], "f32"));
    let body = format!(
        "%p = stablehlo.dot_general %a, %b, batching_dims = [1] x [1], contracting_dims = [2] x [2]
           : ({lhs}, {rhs}) -> tensor<40x25x27xf32>
         %r = stablehlo.transpose %p, dims = [2, 1, 0] : (tensor<40x25x27xf32>) -> {result}"
    );
    let text = function(&[("a", &lhs), ("b", &rhs)], &result, &body);
    assert_eq!(assert_engines_agree("thin", &text).plan().matches("launch kernel").count(), 1);
}

#[test]
fn short_rows_change_places_in_a_tiled_copy() {
    for (width, element) in [(2, "f32"), (3, "f32"), (3, "i8"), (5, "f64")] {
        let [from, to] = [[70, 45, width], [45, 70, width]].map(|shape| tensor(&shape, element));
        let body = format!("%r = stablehlo.transpose %x, dims = [1, 0, 2] : ({from}) -> {to}");
        let compiled = assert_engines_agree("rows", &function(&[("x", &from)], &to, &body));
        assert!(compiled.plan().contains("kernel 0: copy"), "{}", compiled.plan());
    }
}
