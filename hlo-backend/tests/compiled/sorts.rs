//! Sorts that do not call their comparator.

use hlo_backend::Options;

use super::support::{assert_engines_agree, evaluate, opaque};

/// JAX's order of floats, in which the zeros are equal and the NaNs come last.
fn normalised(name: &str, from: &str) -> String {
    format!(
        "%{name}_0 = stablehlo.compare EQ, %{from}, %zero : (tensor<f32>, tensor<f32>) -> tensor<i1>
         %{name}_1 = stablehlo.select %{name}_0, %zero, %{from} : tensor<i1>, tensor<f32>
         %{name}_2 = stablehlo.compare NE, %{from}, %{from} : (tensor<f32>, tensor<f32>) -> tensor<i1>
         %{name} = stablehlo.select %{name}_2, %nan, %{name}_1 : tensor<i1>, tensor<f32>\n"
    )
}

#[test]
fn the_start_of_a_sort_is_a_top_k() {
    let floats = "%zero = stablehlo.constant dense<0.0> : tensor<f32>
                  %nan = stablehlo.constant dense<0x7FC00000> : tensor<f32>\n";
    let floats = [floats, &normalised("l", "a"), &normalised("r", "b")].concat();
    // The quotients have NaNs, infinities and both zeros.
    let cases = [
        ("f32", "divide", &floats[..], "%l, %r, TOTALORDER"),
        ("i8", "multiply", "", "%a, %b"),
        ("ui32", "multiply", "", "%a, %b"),
    ];
    for (element, op, before, compared) in cases {
        for direction in ["LT", "GT"] {
            let (ty, scalar) = (format!("tensor<2x700x{element}>"), format!("tensor<{element}>"));
            let text = format!(
                "func.func @main(%x: {ty}, %y: {ty}) -> tensor<2x18xi32> {{
                   %keys = stablehlo.{op} %x, %y : {ty}
                   %all = stablehlo.iota dim = 1 : tensor<2x700xi32>
                   %sorted:2 = \"stablehlo.sort\"(%keys, %all) ({{
                     ^bb0(%a: {scalar}, %b: {scalar}, %i: tensor<i32>, %j: tensor<i32>):
                       {before}%first = stablehlo.compare {direction}, {compared} : ({scalar}, {scalar}) -> tensor<i1>
                       stablehlo.return %first : tensor<i1>
                   }}) {{dimension = 1 : i64, is_stable = true}} : ({ty}, tensor<2x700xi32>) -> ({ty}, tensor<2x700xi32>)
                   %start = stablehlo.slice %sorted#1 [0:2, 2:20] : (tensor<2x700xi32>) -> tensor<2x18xi32>
                   return %start : tensor<2x18xi32>
                 }}"
            );
            assert!(assert_engines_agree("start", &text).plan().contains("TopK"));
        }
    }
}

#[test]
fn the_start_of_a_sort_orders_flushed_subnormals_as_the_whole_sort_does() {
    let (floats, integers) = ("tensor<700xf32>", "tensor<700xi32>");
    let body = |length: usize| {
        format!(
            "{} %all = stablehlo.iota dim = 0 : {integers}
             %bits = stablehlo.subtract %count, %all : {integers}
             %keys = stablehlo.bitcast_convert %bits : ({integers}) -> {floats}
             %sorted:2 = \"stablehlo.sort\"(%keys, %all) ({{
               ^bb0(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
                 %zero = stablehlo.constant dense<0.0> : tensor<f32>
                 %nan = stablehlo.constant dense<0x7FC00000> : tensor<f32>
                 {}{} %first = stablehlo.compare LT, %l, %r, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
                 stablehlo.return %first : tensor<i1>
             }}) {{dimension = 0 : i64, is_stable = true}} : ({floats}, {integers}) -> ({floats}, {integers})
             %result = stablehlo.slice %sorted#1 [0:{length}] : ({integers}) -> tensor<{length}xi32>",
            opaque("count", "700", integers),
            normalised("l", "a"),
            normalised("r", "b"),
        )
    };
    let options = Options::new().flush_subnormals(true);
    let [start, whole] = [6, 700].map(|length| evaluate(&body(length), &[length], "i32", &options));
    assert_eq!(start, whole[..6]);
}

#[test]
fn the_halves_of_complex_numbers_are_keys() {
    let (ty, scalar, pair) = (
        "tensor<90xcomplex<f32>>",
        "tensor<complex<f32>>",
        "(tensor<f32>, tensor<f32>) -> tensor<i1>",
    );
    let text = format!(
        "func.func @main(%x: tensor<90xf32>, %y: tensor<90xf32>) -> {ty} {{
           %z = stablehlo.complex %x, %y : {ty}
           %sorted = \"stablehlo.sort\"(%z) ({{
             ^bb0(%a: {scalar}, %b: {scalar}):
               %ar = stablehlo.real %a : ({scalar}) -> tensor<f32>
               %br = stablehlo.real %b : ({scalar}) -> tensor<f32>
               %ai = stablehlo.imag %a : ({scalar}) -> tensor<f32>
               %bi = stablehlo.imag %b : ({scalar}) -> tensor<f32>
               %less = stablehlo.compare LT, %ar, %br : {pair}
               %same = stablehlo.compare EQ, %ar, %br : {pair}
               %more = stablehlo.compare GT, %ai, %bi : {pair}
               %tied = stablehlo.and %same, %more : tensor<i1>
               %first = stablehlo.or %less, %tied : tensor<i1>
               stablehlo.return %first : tensor<i1>
           }}) {{dimension = 0 : i64, is_stable = true}} : ({ty}) -> {ty}
           return %sorted : {ty}
         }}"
    );
    assert!(!assert_engines_agree("complex", &text).plan().contains("comparator"));
}
