//! Masked attention and its gradient in blocks, judged by the same program computed whole.

use hlo_backend::{Engine, Executable, Tensor};

use super::support::{arguments, compile, parse, views};

const HIDE: &str = "%s = stablehlo.select %mask, %raw, %fill : M, S";
const ADD: &str = "%bias = stablehlo.select %mask, %zeros, %fill : M, S
                   %s = stablehlo.add %raw, %bias : S";

/// Causal attention of `%q`, `%k` and `%v`. If `is_trained`, also the gradients of half its square.
/// In the second program, barriers keep it from being cut.
fn attention(
    [batches, length]: [usize; 2],
    masking: &str,
    fill: &str,
    is_trained: bool,
) -> [Executable; 2] {
    let dot = |name: &str, lhs: &str, rhs: &str, [left, right]: [usize; 2], types: &str| {
        format!(
            "%{name} = stablehlo.dot_general %{lhs}, %{rhs}, batching_dims = [0] x [0], contracting_dims = [{left}] x [{right}] : {types}\n"
        )
    };
    let by_rows = |name: &str, of: &str, combiner: &str, initial: &str| {
        format!(
            "%{name}_ = stablehlo.reduce(%{of} init: %{initial}) applies stablehlo.{combiner} across dimensions = [2] : (S, tensor<f32>) -> R
             %{name} = stablehlo.broadcast_in_dim %{name}_, dims = [0, 1] : (R) -> S\n"
        )
    };
    ["reshape %product : (S) -> S", "optimization_barrier %product : S"].map(|first| {
        let mut body = dot("product", "q", "k", [2, 2], "(X, X) -> S");
        body += &format!(
            "%raw = stablehlo.{first}
             %zero = stablehlo.constant dense<0.0> : tensor<f32>
             %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
             %zeros = stablehlo.constant dense<0.0> : S
             %fill = stablehlo.constant dense<{fill}> : S
             %rows = stablehlo.iota dim = 1 : I
             %columns = stablehlo.iota dim = 2 : I
             %mask = stablehlo.compare GE, %rows, %columns : (I, I) -> M
             {masking}
             {}%centred = stablehlo.subtract %s, %most : S
             %e = stablehlo.exponential %centred : S
             {}%p = stablehlo.divide %e, %sum : S\n",
            by_rows("most", "s", "maximum", "lowest"),
            by_rows("sum", "e", "add", "zero"),
        );
        body += &dot("o", "p", "v", [2, 1], "(S, X) -> X");
        if is_trained {
            body += &dot("dp_", "o", "v", [2, 2], "(X, X) -> S");
            body += &format!("%dp = stablehlo.{}\n", first.replace("product", "dp_"));
            body += "%w = stablehlo.multiply %dp, %p : S\n";
            body += &by_rows("mean", "w", "add", "zero");
            body += "%t = stablehlo.multiply %mean, %p : S\n%ds = stablehlo.subtract %w, %t : S\n";
            body += &dot("dq", "ds", "k", [2, 1], "(S, X) -> X");
            body += &dot("dk", "ds", "q", [1, 1], "(S, X) -> X");
            body += &dot("dv", "p", "o", [1, 1], "(S, X) -> X");
        }
        let (results, types) = if is_trained { ("%o, %dq, %dk, %dv", "X, X, X, X") } else { ("%o", "X") };
        let text = format!("func.func @main(%q: X, %k: X, %v: X) -> ({types}) {{\n{body}return {results} : {types}\n}}");
        let square = |element| format!("x{length}x{element}");
        let names = [('X', "x4xf32".into()), ('R', "xf32".into()), ('S', square("f32")), ('I', square("i32")), ('M', square("i1"))];
        let spell = |text: String, (name, rest): (char, String)| text.replace(name, &format!("tensor<{batches}x{length}{rest}>"));
        compile(&parse(&names.into_iter().fold(text, spell)), Engine::Compiled)
    })
}

fn assert_same([blocked, whole]: &[Executable; 2], given: &[Tensor]) {
    let [actual, expected] = [blocked, whole].map(|program| program.call(&views(given)).unwrap());
    for (actual, expected) in actual.iter().zip(&expected) {
        for (&a, &b) in
            actual.as_slice::<f32>().unwrap().iter().zip(expected.as_slice::<f32>().unwrap())
        {
            let is_close = b.is_finite() && (a - b).abs() <= 2e-3 * b.abs().max(1.0);
            assert!(is_close || a == b || a.is_nan() && b.is_nan(), "{a} is not {b}");
        }
    }
}

/// The share of the products' work that is done in blocks.
fn work(programs: &[Executable; 2], given: &[Tensor]) -> f64 {
    let [blocked, whole] = programs.each_ref().map(|program| {
        program.profile(&views(given)).unwrap().kernels().iter().map(|it| it.flops()).sum::<f64>()
    });
    blocked / whole
}

fn with_last(given: &[Tensor], position: usize, number: f32) -> Vec<Tensor> {
    let mut given = given.to_vec();
    *given[position].as_bytes_mut().last_chunk_mut().unwrap() = number.to_le_bytes();
    given
}

fn assert_first_batch_is_untouched(program: &Executable, given: &[Tensor], spoilt: &[Tensor]) {
    let [before, after] = [given, spoilt].map(|it| program.call(&views(it)).unwrap());
    for (before, after) in before.iter().zip(&after) {
        let batch = ..before.as_bytes().len() / before.shape()[0];
        assert!(before.as_bytes()[batch] == after.as_bytes()[batch]);
    }
}

#[test]
fn hidden_columns_are_skipped_only_while_that_changes_nothing() {
    for (masking, fill) in [(HIDE, "-1.0e9"), (HIDE, "0xFF800000"), (ADD, "-1.0e9")] {
        let programs = attention([3, 523], masking, fill, false);
        let given = arguments(&programs[0], 0);
        assert_same(&programs, &given);
        assert!(work(&programs, &given) < 0.7);
        for (position, number) in [(1, f32::NAN), (1, 1e10), (2, f32::NAN), (2, f32::INFINITY)] {
            let spoilt = with_last(&given, position, number);
            assert_same(&programs, &spoilt);
            assert_first_batch_is_untouched(&programs[0], &given, &spoilt);
        }
    }
}

#[test]
fn a_mask_that_leaves_some_weight_hides_nothing() {
    let programs = attention([3, 523], HIDE, "-20.0", false);
    let given = arguments(&programs[0], 0);
    assert_same(&programs, &given);
    assert_eq!(work(&programs, &given), 1.0);
}

#[test]
fn a_gradient_computes_the_weights_again_instead_of_keeping_them() {
    let programs = attention([2, 1511], HIDE, "-1.0e9", true);
    assert!(8 * programs[0].arena_bytes() < programs[1].arena_bytes());
    let given = arguments(&programs[0], 0);
    assert_same(&programs, &given);
    assert!(work(&programs, &given) < 0.8);
    for spoilt in [with_last(&given, 0, 2e6), with_last(&given, 2, f32::NAN)] {
        assert_same(&programs, &spoilt);
        assert_first_batch_is_untouched(&programs[0], &given, &spoilt);
    }
}

#[test]
fn memory_grows_no_faster_than_the_length() {
    let [short, long] =
        [2048, 8192].map(|length| attention([1, length], HIDE, "-1.0e9", true)[0].arena_bytes());
    assert!(long <= 5 * short, "{short} and {long}");
}
