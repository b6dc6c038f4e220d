//! The error of a sum does not grow with its length. Equal terms are the worst case, since their
//! rounding errors all have one sign.

use hlo_backend::Options;

use super::support::{evaluate, opaque, tensor};

/// An element type, a term and zero as text, the term's value, and the relative error allowed.
type Terms = (&'static str, &'static str, &'static str, f64, f64);

const TENTHS: Terms = ("f32", "0.1", "0.0", 0.1f32 as f64, 3e-6);
const EVERY_TYPE: [Terms; 5] = [
    TENTHS,
    ("f64", "0.1", "0.0", 0.1, 6e-15),
    ("complex<f32>", "(0.1, 0.3)", "(0.0, 0.0)", 0.1f32 as f64, 3e-6),
    ("bf16", "1.0", "0.0", 1.0, 1.0 / 256.0),
    ("f16", "0.125", "0.0", 0.125, 1.0 / 2048.0),
];

fn assert_sums(body: &str, shape: &[usize], terms: Terms, count: impl Fn(usize) -> usize) {
    let (element, _, _, term, tolerance) = terms;
    let sums = evaluate(body, shape, element, &Options::new().threads(2));
    for (at, sum) in sums.into_iter().enumerate() {
        let exact = term * count(at) as f64;
        assert!((sum - exact).abs() <= tolerance * exact, "[{at}] is {sum}, not {exact}:\n{body}");
    }
}

/// `%result` as the last of `operands` sums, by the reduction `op`.
fn reduction(
    op: &str,
    attributes: &str,
    shapes: [&[usize]; 2],
    terms: Terms,
    operands: usize,
) -> String {
    let (element, term, zero, ..) = terms;
    let [from, to, scalar] = [shapes[0], shapes[1], &[]].map(|shape| tensor(shape, element));
    let list =
        |item: &dyn Fn(usize) -> String| (0..operands).map(item).collect::<Vec<_>>().join(", ");
    let same = |text: &str| list(&|_| text.into());
    let sums: String =
        (0..operands).map(|k| format!("%s{k} = stablehlo.add %a{k}, %b{k} : {scalar}\n")).collect();
    format!(
        r#"{} %zero = stablehlo.constant dense<{zero}> : {scalar}
        %all:{operands} = "stablehlo.{op}"({}, {}) ({{
        ^bb0({}, {}):
          {sums} stablehlo.return {} : {scalars}
        }}) {{{attributes}}} : ({}, {scalars}) -> ({})
        %result = stablehlo.optimization_barrier %all#{} : {to}"#,
        opaque("x", term, &from),
        same("%x"),
        same("%zero"),
        list(&|k| format!("%a{k}: {scalar}")),
        list(&|k| format!("%b{k}: {scalar}")),
        list(&|k| format!("%s{k}")),
        same(&from),
        same(&to),
        operands - 1,
        scalars = same(&scalar),
    )
}

fn joined(numbers: impl IntoIterator<Item = usize>) -> String {
    numbers.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(", ")
}

#[test]
fn along_any_axes() {
    let cases: [(&[usize], &[usize]); 7] = [
        (&[300_001], &[0]),
        (&[50_000, 2], &[0]),
        (&[20_001, 19], &[0]),
        (&[17, 20_001], &[1]),
        (&[9000, 3, 5], &[0, 2]),
        (&[100, 2, 100, 2, 7], &[0, 2, 4]),
        (&[1000], &[0]),
    ];
    for (shape, dims) in cases {
        let kept: Vec<_> =
            (0..shape.len()).filter(|d| !dims.contains(d)).map(|d| shape[d]).collect();
        let attributes = format!("dimensions = array<i64: {}>", joined(dims.iter().copied()));
        for (terms, operands) in EVERY_TYPE.into_iter().flat_map(|terms| [(terms, 1), (terms, 2)]) {
            let body = reduction("reduce", &attributes, [shape, &kept], terms, operands);
            assert_sums(&body, &kept, terms, |_| dims.iter().map(|&d| shape[d]).product());
        }
    }
}

fn running(shape: &[usize], dim: usize, is_reversed: bool) -> String {
    let window = joined((0..shape.len()).map(|d| if d == dim { shape[d] } else { 1 }));
    let padding = (0..shape.len()).map(|d| match (d == dim, is_reversed) {
        (true, false) => format!("[{}, 0]", shape[d] - 1),
        (true, true) => format!("[0, {}]", shape[d] - 1),
        (false, _) => "[0, 0]".into(),
    });
    let padding = padding.collect::<Vec<_>>().join(", ");
    format!(
        "window_dimensions = array<i64: {window}>, padding = dense<[{padding}]> : tensor<{}x2xi64>",
        shape.len()
    )
}

#[test]
fn running_in_both_directions() {
    let cases: [(&[usize], usize); 4] =
        [(&[300_001], 0), (&[3, 9000], 1), (&[4100, 19], 0), (&[129], 0)];
    for (shape, dim) in cases {
        let inner: usize = shape[dim + 1..].iter().product();
        for terms in EVERY_TYPE {
            for (is_reversed, operands) in [(false, 1), (true, 1), (false, 2)] {
                let attributes = running(shape, dim, is_reversed);
                let body = reduction("reduce_window", &attributes, [shape; 2], terms, operands);
                assert_sums(&body, shape, terms, |at| match at / inner % shape[dim] {
                    step if is_reversed => shape[dim] - step,
                    step => step + 1,
                });
            }
        }
    }
}

/// Sampling searches a running sum, and must never find an item of probability zero.
#[test]
fn a_running_sum_rises_only_at_its_positive_terms() {
    let (shape, ty) = ([20_000], tensor(&[20_000], "f32"));
    let sum = reduction("reduce_window", &running(&shape, 0, false), [&shape; 2], TENTHS, 1);
    let body = format!(
        "%n = stablehlo.iota dim = 0 : {ty}
         %three = stablehlo.constant dense<3.0> : {ty}
         %rest = stablehlo.remainder %n, %three : {ty}
         {}
         %x = stablehlo.multiply %rest, %tenth : {ty}
         {}",
        opaque("tenth", "0.1", &ty),
        &sum[sum.find("%zero").unwrap()..]
    );
    let sums = evaluate(&body, &shape, "f32", &Options::new());
    for at in 1..sums.len() {
        assert_eq!(sums[at].total_cmp(&sums[at - 1]), (at % 3).cmp(&0), "at {at}");
    }
}

#[test]
fn over_windows() {
    for terms in EVERY_TYPE {
        let attributes = "window_dimensions = array<i64: 30000>";
        let body = reduction("reduce_window", attributes, [&[30_019], &[20]], terms, 1);
        assert_sums(&body, &[20], terms, |_| 30_000);
    }
}

#[test]
fn inside_a_loop() {
    let sum = reduction("reduce", "dimensions = array<i64: 0>", [&[12_000, 8], &[8]], TENTHS, 1);
    let body = format!(
        "{} %start = stablehlo.constant dense<0.0> : tensor<8xf32>
         %last, %result = stablehlo.while(%more = %yes, %old = %start) : tensor<i1>, tensor<8xf32>
         cond {{ stablehlo.return %more : tensor<i1> }} do {{
           {}
           %less = stablehlo.not %more : tensor<i1>
           stablehlo.return %less, %new : tensor<i1>, tensor<8xf32>
         }}",
        opaque("yes", "true", "tensor<i1>"),
        sum.replace("%result", "%new")
            .replace("%x = stablehlo.optimization_barrier", "%x = stablehlo.abs")
    );
    assert_sums(&body, &[8], TENTHS, |_| 12_000);
}

/// The kernels add up to 512 terms in order.
const PRODUCTS: Terms = ("f32", "0.1", "0.0", 0.1f32 as f64, 2e-5);

#[test]
fn of_products() {
    for [batch, rows, columns, depth] in
        [[1, 1, 2, 400_000], [2, 1, 3, 200_000], [3, 1, 1, 400_000], [1, 5, 2, 140_000]]
    {
        let result = [batch, rows, columns];
        let [lhs, rhs, ty] =
            [[batch, rows, depth], [batch, depth, columns], result].map(|it| tensor(&it, "f32"));
        let body = format!(
            "{}{} %result = stablehlo.dot_general %x, %y, batching_dims = [0] x [0],
               contracting_dims = [2] x [1] : ({lhs}, {rhs}) -> {ty}",
            opaque("x", "0.1", &lhs),
            opaque("y", "1.0", &rhs)
        );
        assert_sums(&body, &result, PRODUCTS, |_| depth);
    }
}

#[test]
fn of_a_depthwise_convolution() {
    let [lhs, rhs, ty] = [[1, 50_002, 4], [50_000, 1, 4], [1, 3, 4]].map(|it| tensor(&it, "f32"));
    let body = format!(
        "{}{} %result = stablehlo.convolution(%x, %y) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f],
           window = {{}} {{batch_group_count = 1 : i64, feature_group_count = 4 : i64}} : ({lhs}, {rhs}) -> {ty}",
        opaque("x", "0.1", &lhs),
        opaque("y", "1.0", &rhs)
    );
    assert_sums(&body, &[1, 3, 4], TENTHS, |_| 50_000);
}
