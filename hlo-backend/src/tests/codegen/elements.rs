//! Every elementwise op on every element type, at the values where they tend to go wrong.

use hlo_ops::ir::{ElementType, FloatFormat, Value};

use super::{check_with, encode, function};
use crate::analysis::shape::len_of;

const INTEGERS: [&str; 12] =
    ["i2", "ui2", "i4", "ui4", "i8", "ui8", "i16", "ui16", "i32", "ui32", "i64", "ui64"];
const COMPLEX: [&str; 2] = ["complex<f32>", "complex<f64>"];
const EDGES: [f64; 23] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    2.0,
    3.0,
    -7.0,
    0.5,
    -2.5,
    0.3,
    8.0,
    31.0,
    64.0,
    -128.0,
    255.0,
    465.0,
    65519.0,
    -2147483648.0,
    1.1e19,
    1e-5,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];
/// The leading values of `EDGES`, at which all complex functions are tame.
const MODERATE: usize = 11;

fn floats() -> impl Iterator<Item = &'static str> {
    FloatFormat::ALL.iter().map(|format| format.name()).filter(|&name| name != "tf32")
}

/// With two arguments of this many elements, every pair of values meets.
fn grid(argument: Value) -> Vec<u8> {
    let (element, k) = (argument.ty().element().unwrap(), argument.position());
    let number = |at: usize| match element {
        ElementType::Complex(_) => {
            let parts = [at % MODERATE, at / MODERATE % MODERATE];
            parts
                .map(|part| encode(element, EDGES[2 + (part + k * at / 7) % (MODERATE - 2)]))
                .concat()
        }
        _ => encode(element, EDGES[at / EDGES.len().pow(k as u32) % EDGES.len()]),
    };
    (0..len_of(argument)).flat_map(number).collect()
}

fn vector(element: &str) -> String {
    format!("{}x{element}", EDGES.len().pow(2))
}

/// Each of `ops` is the text of an op up to its types, with the element type of its result.
fn check_ops(element: &str, ops: &[(String, &str)], ulps: f64) {
    let (operand, mut body, mut results) = (vector(element), String::new(), Vec::new());
    for (k, (op, result)) in ops.iter().enumerate() {
        let operands = vec![format!("tensor<{operand}>"); op.matches("%a").count()].join(", ");
        body += &format!("%{k} = {op} : ({operands}) -> tensor<{}>\n", vector(result));
        results.push((format!("%{k}"), vector(result)));
    }
    check_with(&function(&[&operand; 2], &body, &results), &grid, ulps);
}

fn check_arithmetic(element: &str, unary: &str, binary: &str, ulps: f64) {
    let unary = unary.split_whitespace().map(|op| format!("\"{}\"(%a0)", qualified(op)));
    let binary = binary.split_whitespace().map(|op| format!("\"{}\"(%a0, %a1)", qualified(op)));
    check_ops(element, &unary.chain(binary).map(|op| (op, element)).collect::<Vec<_>>(), ulps);
}

fn qualified(op: &str) -> String {
    if op.contains('.') { op.to_owned() } else { format!("stablehlo.{op}") }
}

#[test]
fn integer_arithmetic() {
    check_arithmetic("i1", "not", "add multiply and or xor minimum maximum", 0.0);
    for element in INTEGERS {
        let binary = "add subtract multiply divide remainder power minimum maximum and or xor \
                      shift_left shift_right_logical shift_right_arithmetic";
        check_arithmetic(element, "negate not popcnt count_leading_zeros", binary, 0.0);
        if element.starts_with('i') {
            check_arithmetic(element, "abs sign", "", 0.0);
        }
    }
}

#[test]
fn float_arithmetic() {
    for element in floats() {
        let exact = "abs negate sign ceil floor round_nearest_afz round_nearest_even sqrt";
        check_arithmetic(
            element,
            exact,
            "add subtract multiply divide remainder minimum maximum",
            0.0,
        );
    }
    for element in floats() {
        let sums = ["%a0, %a1, %a0", "%a0, %a0, %a1"];
        check_ops(element, &sums.map(|it| (format!("stablehlo.fma {it}"), element)), 0.0);
    }
    for element in ["bf16", "f16", "f32", "f64"] {
        let unary = "rsqrt cbrt exponential exponential_minus_one log log_plus_one logistic sine \
                     cosine tan tanh exp2 log2 chlo.erf chlo.erfc chlo.erf_inv chlo.lgamma";
        check_arithmetic(element, unary, "power atan2", 6.0);
    }
}

#[test]
fn complex_arithmetic() {
    for element in COMPLEX {
        let unary = "negate sign sqrt rsqrt cbrt exponential exponential_minus_one log log_plus_one \
                     logistic sine cosine tan tanh exp2 log2";
        check_arithmetic(element, unary, "add subtract multiply divide minimum maximum", 8.0);
        check_arithmetic(element, "", "power", 64.0);
        let parts =
            ["abs", "real", "imag"].map(|op| (format!("\"stablehlo.{op}\"(%a0)"), &element[8..11]));
        check_ops(element, &parts, 1.0);
    }
}

#[test]
fn comparisons() {
    let compare = |suffix: &str| {
        ["EQ", "NE", "LT", "LE", "GT", "GE"]
            .map(|how| (format!("stablehlo.compare {how}, %a0, %a1{suffix}"), "i1"))
    };
    for element in INTEGERS.into_iter().chain(floats()).chain(["i1"]) {
        check_ops(element, &compare(""), 0.0);
    }
    for element in ["bf16", "f16", "f32", "f64"] {
        check_ops(element, &compare(", TOTALORDER"), 0.0);
    }
    check_ops(COMPLEX[0], &compare("")[..2], 0.0);
}

#[test]
fn conversions_between_all_types() {
    let all: Vec<&str> =
        INTEGERS.into_iter().chain(floats()).chain(COMPLEX).chain(["i1"]).collect();
    let ops: Vec<_> = all.iter().map(|&to| ("stablehlo.convert %a0".to_owned(), to)).collect();
    all.iter().for_each(|from| check_ops(from, &ops, 0.0));
}

#[test]
fn reduced_precision() {
    let formats = ["e5m10", "e8m7", "e4m3", "e2m1", "e11m52"];
    for element in ["bf16", "f16", "f32", "f64"] {
        let op = |format| (format!("stablehlo.reduce_precision %a0, format = {format}"), element);
        check_ops(element, &formats.map(op), 0.0);
    }
}

#[test]
fn reduced_precision_of_every_byte_float() {
    let all_bytes = |_: Value| (0..=u8::MAX).collect();
    for element in floats().filter(|name| name.starts_with("f8")) {
        let ty = format!("256x{element}");
        let mut body =
            format!("%x = stablehlo.bitcast_convert %a0 : (tensor<256xui8>) -> tensor<{ty}>\n");
        let formats = ["e1m0", "e3m1", "e8m1", "e8m2"];
        for format in formats {
            body += &format!(
                "%{format} = stablehlo.reduce_precision %x, format = {format} : tensor<{ty}>\n"
            );
        }
        let results = formats.map(|format| (format!("%{format}"), ty.clone()));
        check_with(&function(&["256xui8"], &body, &results), &all_bytes, 0.0);
    }
}

#[test]
fn every_byte_float_keeps_its_bits() {
    let all_bytes = |_: Value| (0..=u8::MAX).collect();
    for element in floats().filter(|name| name.starts_with("f8")) {
        let body = format!(
            "%0 = stablehlo.bitcast_convert %a0 : (tensor<256xui8>) -> tensor<256x{element}>
             %1 = stablehlo.bitcast_convert %0 : (tensor<256x{element}>) -> tensor<256xi8>
             %2 = stablehlo.convert %0 : (tensor<256x{element}>) -> tensor<256xf32>"
        );
        check_with(
            &function(&["256xui8"], &body, &[("%1", "256xi8"), ("%2", "256xf32")]),
            &all_bytes,
            0.0,
        );
    }
}

#[test]
fn bitcasts_between_widths() {
    let pairs =
        [("f64", 4, "f16"), ("i32", 4, "i8"), ("ui8", 2, "i4"), ("i8", 8, "i1"), ("i64", 2, "f32")];
    for (wide, count, narrow) in pairs.into_iter().chain([(COMPLEX[1], 2, COMPLEX[0])]) {
        let (wide, narrow) = (format!("37x{wide}"), format!("37x{count}x{narrow}"));
        for (from, to) in [(&wide, &narrow), (&narrow, &wide)] {
            let body =
                format!("%0 = stablehlo.bitcast_convert %a0 : (tensor<{from}>) -> tensor<{to}>");
            super::check(&function(&[from], &body, &[("%0", to)]));
        }
    }
}
