//! Which ops flush subnormal numbers.
#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::hint::black_box;

use hlo_backend::Options;

use super::support::{evaluate, opaque};

const TINY: f64 = 1e-40f32 as f64;
const MATRIX: &str = "tensor<96x96xf32>";

/// The elements, which are all the same, of a product of `lhs` and ones that is added to `addend`.
fn product(lhs: &str, precision: &str, addend: &str, options: Options) -> f64 {
    let body = format!(
        "{}{}{} %dot = stablehlo.dot_general %x, %ones, contracting_dims = [1] x [0],
           precision = [{precision}, {precision}] : ({MATRIX}, {MATRIX}) -> {MATRIX}
         %result = stablehlo.add %dot, %addend : {MATRIX}",
        opaque("x", lhs, MATRIX),
        opaque("ones", "1.0", MATRIX),
        opaque("addend", addend, MATRIX),
    );
    let elements = evaluate(&body, &[96, 96], "f32", &options.threads(3));
    assert!(elements.iter().all(|&it| it == elements[0]), "threads differ in their mode");
    elements[0]
}

#[test]
fn a_product_flushes_unless_its_precision_is_highest() {
    assert_eq!(product("1.0e-40", "DEFAULT", "0.0", Options::new()), 0.0);
    assert_eq!(product("1.0e-40", "HIGHEST", "0.0", Options::new()), 96.0 * TINY);
}

#[test]
fn its_epilogue_keeps_them() {
    assert_eq!(product("0.0", "DEFAULT", "1.0e-40", Options::new()), TINY);
}

#[test]
fn the_option_flushes_everywhere_and_leaves_the_caller_alone() {
    let options = Options::new().flush_subnormals(true);
    assert_eq!(product("1.0e-40", "HIGHEST", "1.0e-40", options), 0.0);
    assert_ne!((black_box(f32::MIN_POSITIVE) / 2.0).to_bits(), 0);
}

#[test]
fn with_the_option_a_subnormal_argument_is_a_zero() {
    for (op, expected) in
        [("log", f64::NEG_INFINITY), ("rsqrt", f64::INFINITY), ("cbrt", 0.0), ("exponential", 1.0)]
    {
        let ty = "tensor<20xf32>";
        let body = format!("{} %result = stablehlo.{op} %x : {ty}", opaque("x", "1.0e-40", ty));
        let options = Options::new().flush_subnormals(true);
        assert_eq!(evaluate(&body, &[20], "f32", &options), [expected; 20], "{op}");
    }
}

#[test]
fn exp_gives_a_subnormal_only_by_default() {
    let ty = "tensor<20xf32>";
    let body = format!(
        "{} %power = stablehlo.exponential %x : {ty}
         %bits = stablehlo.bitcast_convert %power : ({ty}) -> tensor<20xi32>
         %result = stablehlo.convert %bits : (tensor<20xi32>) -> {ty}",
        opaque("x", "-100.0", ty)
    );
    for (flush, bits) in [(false, 27.0), (true, 0.0)] {
        assert_eq!(
            evaluate(&body, &[20], "f32", &Options::new().flush_subnormals(flush)),
            [bits; 20]
        );
    }
}

#[test]
fn a_thread_that_flushes_compiles_the_same_constants() {
    let text = "func.func @main(%p: tensor<i1>) -> tensor<bf16> {
        %tiny = stablehlo.constant dense<0x0001> : tensor<bf16>
        %negated = stablehlo.negate %tiny : tensor<bf16>
        %y = stablehlo.select %p, %negated, %tiny : tensor<i1>, tensor<bf16>
        return %y : tensor<bf16>
    }";
    let module = hlo_ops::text::parse("tiny.mlir", text).unwrap();
    let compile = || hlo_backend::Executable::compile(&module, &Options::new()).unwrap();
    let executable = hlo_cpu::Subnormals::Flush.during(compile);
    let results = executable.call(&[hlo_backend::TensorView::new(&[], &[true]).unwrap()]).unwrap();
    assert_eq!(results[0].as_bytes(), 0x8001u16.to_ne_bytes());
}
