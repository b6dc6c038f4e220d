//! However many reductions meet in one value, it compiles.

use std::fmt::Write;

use hlo_backend::Options;

use super::support::{evaluate, opaque, tensor};

const ARRAYS: usize = 256;

/// `%total` as a balanced tree over the sums of the columns of matrices, which all differ in height.
fn sums(columns: usize) -> [String; 2] {
    let (mut arrays, mut body) = (String::new(), String::new());
    let row = tensor(&[columns], "f32");
    body.push_str("%zero = stablehlo.constant dense<0.0> : tensor<f32>\n");
    for n in ARRAYS..2 * ARRAYS {
        let ty = tensor(&[n - ARRAYS + 2, columns], "f32");
        arrays += &opaque(&format!("x{n}"), "1.0", &ty);
        let reduce = "applies stablehlo.add across dimensions = [0]";
        writeln!(
            body,
            "%s{n} = stablehlo.reduce(%x{n} init: %zero) {reduce} : ({ty}, tensor<f32>) -> {row}"
        )
        .unwrap();
    }
    for n in (1..ARRAYS).rev() {
        writeln!(body, "%s{n} = stablehlo.add %s{}, %s{} : {row}", 2 * n, 2 * n + 1).unwrap();
    }
    [arrays, body.replace("%s1 =", "%total =")]
}

const TOTAL: f64 = (ARRAYS * (ARRAYS + 3) / 2) as f64;

#[test]
fn in_one_expression() {
    for columns in [1, 40] {
        let body = sums(columns).concat().replace("%total", "%result");
        assert_eq!(evaluate(&body, &[columns], "f32", &Options::new()), vec![TOTAL; columns]);
    }
}

#[test]
fn in_the_body_of_a_loop() {
    let [arrays, sums] = sums(8);
    let body = format!(
        "{arrays}{} %start = stablehlo.constant dense<0.0> : tensor<8xf32>
         %last, %result = stablehlo.while(%more = %yes, %old = %start) : tensor<i1>, tensor<8xf32>
         cond {{ stablehlo.return %more : tensor<i1> }} do {{
           {sums}
           %less = stablehlo.not %more : tensor<i1>
           %new = stablehlo.add %total, %old : tensor<8xf32>
           stablehlo.return %less, %new : tensor<i1>, tensor<8xf32>
         }}",
        opaque("yes", "true", "tensor<i1>")
    );
    assert_eq!(evaluate(&body, &[8], "f32", &Options::new()), [TOTAL; 8]);
}
