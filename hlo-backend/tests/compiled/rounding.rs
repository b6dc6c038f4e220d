//! One value has one rounding, however it reaches its users.

use hlo_backend::Options;

use super::support::{evaluate, opaque, tensor};

/// Each way defines `%z` from the product `%p`, without changing its elements.
const WAYS: [&str; 7] = [
    "%z = stablehlo.reshape %p : (T) -> T",
    "%q = stablehlo.reshape %p : (T) -> tensor<16xNxf32>
     %z = stablehlo.transpose %q, dims = [1, 0] : (tensor<16xNxf32>) -> T",
    "%z = stablehlo.reverse %p, dims = [1] : T",
    "%z = stablehlo.negate %p : T",
    "%z = stablehlo.concatenate %p, dim = 0 : (T) -> T",
    "%z = stablehlo.add %p, %scale : T",
    "%q = stablehlo.multiply %scale, %scale : T
     %z = stablehlo.subtract %p, %q : T",
];

/// A masked row of softmax is NaN unless this is exactly zero.
#[test]
fn equal_elements_less_their_maximum_are_zero() {
    for (way, rows) in WAYS.into_iter().flat_map(|way| [(way, 1), (way, 8), (way, 300)]) {
        let (ty, column) = (tensor(&[rows, 16], "f32"), tensor(&[rows], "f32"));
        let body = format!(
            "{}{} %p = stablehlo.multiply %x, %scale : {ty}
             {}
             %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
             %max = stablehlo.reduce(%z init: %least) applies stablehlo.maximum across dimensions = [1]
               : ({ty}, tensor<f32>) -> {column}
             %all = stablehlo.broadcast_in_dim %max, dims = [0] : ({column}) -> {ty}
             %result = stablehlo.subtract %z, %all : {ty}",
            opaque("x", "-1.0e10", &ty),
            opaque("scale", "0.3", &ty),
            way.replace('T', &ty).replace('N', &rows.to_string()),
        );
        let shifted = evaluate(&body, &[rows, 16], "f32", &Options::new());
        assert!(shifted.iter().all(|&it| it == 0.0), "{body}");
    }
}

#[test]
fn equal_products_cancel() {
    let ty = tensor(&[40], "f32");
    let body = format!(
        "{}{}{} %p = stablehlo.multiply %x, %y : {ty}
         %q = stablehlo.multiply %also_x, %y : {ty}
         %result = stablehlo.subtract %p, %q : {ty}",
        opaque("x", "0.7", &ty),
        opaque("also_x", "0.7", &ty),
        opaque("y", "0.3", &ty),
    );
    assert_eq!(evaluate(&body, &[40], "f32", &Options::new()), [0.0; 40]);
}

/// The products that are returned cancel, so their sum is zero too.
#[test]
fn a_sum_adds_a_shared_product_as_it_was_rounded() {
    let ty = tensor(&[256], "f32");
    let body = format!(
        "{}{}{} %x = stablehlo.concatenate %up, %down, dim = 0 : (tensor<128xf32>, tensor<128xf32>) -> {ty}
         %stored = stablehlo.optimization_barrier %x : {ty}
         %p = stablehlo.multiply %stored, %y : {ty}
         %zero = stablehlo.constant dense<0.0> : tensor<f32>
         %sum = stablehlo.reduce(%p init: %zero) applies stablehlo.add across dimensions = [0]
           : ({ty}, tensor<f32>) -> tensor<f32>
         %all = stablehlo.broadcast_in_dim %sum, dims = [] : (tensor<f32>) -> {ty}
         %result = stablehlo.multiply %p, %all : {ty}",
        opaque("up", "1.000244140625", "tensor<128xf32>"),
        opaque("down", "-1.000244140625", "tensor<128xf32>"),
        opaque("y", "1.000244140625", &ty),
    );
    assert_eq!(evaluate(&body, &[256], "f32", &Options::new()), [0.0; 256]);
}
