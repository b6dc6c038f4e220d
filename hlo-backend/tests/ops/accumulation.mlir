// The types, lengths and shapes in which sums are kept. The values are worked out by hand.

// Fractions count, although the result has none.
func.func @main() {
  %a0 = stablehlo.constant dense<0.5> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %b0 = stablehlo.constant dense<2.5> : tensor<4xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<4xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<4xf32>, tensor<4xf32>) -> tensor<i32>
  check.expect_eq_const %r, dense<5> : tensor<i32>
  return
}

// -----

// The same on the kernels.
func.func @main() {
  %a0 = stablehlo.constant dense<0.5> : tensor<40x30xbf16>
  %a = stablehlo.optimization_barrier %a0 : tensor<40x30xbf16>
  %b0 = stablehlo.constant dense<2.5> : tensor<40x20xbf16>
  %b = stablehlo.optimization_barrier %b0 : tensor<40x20xbf16>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<40x30xbf16>, tensor<40x20xbf16>) -> tensor<30x20xi32>
  check.expect_eq_const %r, dense<50> : tensor<30x20xi32>
  return
}

// -----

// The factors are beyond the range of the result.
func.func @main() {
  %a0 = stablehlo.constant dense<1.0e40> : tensor<2xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf64>
  %b0 = stablehlo.constant dense<0.5e-40> : tensor<2xf64>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xf64>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<2xf64>, tensor<2xf64>) -> tensor<f32>
  check.expect_eq_const %r, dense<1.0> : tensor<f32>
  return
}

// -----

// The real part of a complex product.
func.func @main() {
  %a0 = stablehlo.constant dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xcomplex<f32>>
  %b0 = stablehlo.constant dense<(3.0, 4.0)> : tensor<2xcomplex<f32>>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xcomplex<f32>>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<f32>
  check.expect_eq_const %r, dense<-10.0> : tensor<f32>
  return
}

// -----

// A sum of zero is false.
func.func @main() {
  %a0 = stablehlo.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<2xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2xf32>) -> tensor<i1>
  check.expect_eq_const %r, dense<false> : tensor<i1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<0.5> : tensor<1x4x1xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<1x4x1xf32>
  %b0 = stablehlo.constant dense<2.5> : tensor<4x1x1xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<4x1x1xf32>
  %r = stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x1xf32>, tensor<4x1x1xf32>) -> tensor<1x1x1xi32>
  check.expect_eq_const %r, dense<5> : tensor<1x1x1xi32>
  %e = stablehlo.einsum %a, %b, config = "abc,bde->a" : (tensor<1x4x1xf32>, tensor<4x1x1xf32>) -> tensor<1xi32>
  check.expect_eq_const %e, dense<5> : tensor<1xi32>
  return
}

// -----

// In bf16, 1001 is 1000.
func.func @main() {
  %a0 = stablehlo.constant dense<1001.0> : tensor<40x30xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<40x30xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<40x20xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<40x20xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<40x30xf32>, tensor<40x20xf32>) -> tensor<30x20xf32>
  check.expect_eq_const %r, dense<40000.0> : tensor<30x20xf32>
  return
}

// -----

// In tf32, 4099 is 4100.
func.func @main() {
  %a0 = stablehlo.constant dense<4099.0> : tensor<1xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<1xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<1xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<1xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1xf32>, tensor<1xf32>) -> tensor<f32>
  check.expect_eq_const %r, dense<4100.0> : tensor<f32>
  return
}

// -----

// The total is rounded to the type that it accumulates in.
func.func @main() {
  %a0 = stablehlo.constant dense<[2048.0, 1.0]> : tensor<2xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<2xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = f16, rhs_precision_type = f16, accumulation_type = f16, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  check.expect_eq_const %r, dense<2048.0> : tensor<f32>
  return
}

// -----

// Several passes are as precise as f32.
func.func @main() {
  %a0 = stablehlo.constant dense<1001.0> : tensor<1xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<1xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<1xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<1xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<1xf32>, tensor<1xf32>) -> tensor<f32>
  check.expect_eq_const %r, dense<1001.0> : tensor<f32>
  return
}

// -----

// In f32 the 1 would be lost.
func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e9, 1.0, -1.0e9]> : tensor<3xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<3xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<3xf32>
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = f64, rhs_precision_type = f64, accumulation_type = f64, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<3xf32>, tensor<3xf32>) -> tensor<f32>
  check.expect_eq_const %r, dense<1.0> : tensor<f32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<(1.0, 2.0)> : tensor<1xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<1xcomplex<f32>>
  %b0 = stablehlo.constant dense<(1.0, 0.0)> : tensor<1xcomplex<f32>>
  %b = stablehlo.optimization_barrier %b0 : tensor<1xcomplex<f32>>
  // expected-error@+1 {{cannot round complex or quantized elements to bf16}}
  %r = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = bf16, rhs_precision_type = bf16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1xcomplex<f32>>, tensor<1xcomplex<f32>>) -> tensor<complex<f32>>
  check.expect_eq_const %r, dense<(1.0, 2.0)> : tensor<complex<f32>>
  return
}

// -----

// A long sum of narrow floats is rounded once, running or not.
func.func @main() {
  %a0 = stablehlo.constant dense<1.0> : tensor<300xbf16>
  %a = stablehlo.optimization_barrier %a0 : tensor<300xbf16>
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %sum = "stablehlo.reduce"(%a, %zero) ({
  ^bb0(%x: tensor<bf16>, %y: tensor<bf16>):
    %z = stablehlo.add %x, %y : tensor<bf16>
    stablehlo.return %z : tensor<bf16>
  }) {dimensions = array<i64: 0>} : (tensor<300xbf16>, tensor<bf16>) -> tensor<bf16>
  check.expect_eq_const %sum, dense<300.0> : tensor<bf16>
  %sums = "stablehlo.reduce_window"(%a, %zero) ({
  ^bb0(%x: tensor<bf16>, %y: tensor<bf16>):
    %z = stablehlo.add %x, %y : tensor<bf16>
    stablehlo.return %z : tensor<bf16>
  }) {window_dimensions = array<i64: 300>, padding = dense<[[299, 0]]> : tensor<1x2xi64>} : (tensor<300xbf16>, tensor<bf16>) -> tensor<300xbf16>
  %last = stablehlo.slice %sums [295:300] : (tensor<300xbf16>) -> tensor<5xbf16>
  check.expect_eq_const %last, dense<[296.0, 296.0, 298.0, 300.0, 300.0]> : tensor<5xbf16>
  return
}

// -----

// In order, 20,000 tenths would end at 1999.66.
func.func @main() {
  %a0 = stablehlo.constant dense<0.1> : tensor<20000xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<20000xf32>
  %b0 = stablehlo.constant dense<1.0> : tensor<20000xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<20000xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %sum = "stablehlo.reduce"(%a, %zero) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<20000xf32>, tensor<f32>) -> tensor<f32>
  check.expect_almost_eq_const %sum, dense<2000.0> : tensor<f32>, tolerance = 0.02
  %dot = stablehlo.dot %a, %b : (tensor<20000xf32>, tensor<20000xf32>) -> tensor<f32>
  check.expect_almost_eq_const %dot, dense<2000.0> : tensor<f32>, tolerance = 0.02
  return
}

// -----

// A body on vectors starts from its own initial values, for each of the other indices.
func.func @main() {
  %a0 = stablehlo.constant dense<[[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]> : tensor<2x3x2xi32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x3x2xi32>
  %b0 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xi32>
  %rows = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<2xi32>, %y: tensor<2xi32>):
    %z = stablehlo.add %x, %y : tensor<2xi32>
    stablehlo.return %z : tensor<2xi32>
  }) {dimensions = array<i64: 0>} : (tensor<2x3x2xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %rows, dense<[[108, 210], [112, 214], [116, 218]]> : tensor<3x2xi32>
  %columns = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<2xi32>, %y: tensor<2xi32>):
    %z = stablehlo.add %x, %y : tensor<2xi32>
    stablehlo.return %z : tensor<2xi32>
  }) {dimensions = array<i64: 2>} : (tensor<2x3x2xi32>, tensor<2xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %columns, dense<[[103, 107, 111], [215, 219, 223]]> : tensor<2x3xi32>
  return
}

// -----

// A product of five matrices, which do not commute, after an initial one.
func.func @main() {
  %a0 = stablehlo.constant dense<[[[1, 1], [0, 1]], [[1, 0], [1, 1]], [[2, 0], [0, 1]], [[0, 1], [1, 0]], [[1, 1], [0, 1]]]> : tensor<5x2x2xi32>
  %a = stablehlo.optimization_barrier %a0 : tensor<5x2x2xi32>
  %b0 = stablehlo.constant dense<[[1, 0], [0, 10]]> : tensor<2x2xi32>
  %b = stablehlo.optimization_barrier %b0 : tensor<2x2xi32>
  %r = "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<2x2xi32>, %y: tensor<2x2xi32>):
    %z = stablehlo.dot %x, %y : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
    stablehlo.return %z : tensor<2x2xi32>
  }) {dimensions = array<i64: 0>} : (tensor<5x2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %r, dense<[[1, 5], [10, 30]]> : tensor<2x2xi32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<1> : tensor<4xi32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xi32>
  %b0 = stablehlo.constant dense<1> : tensor<2xi32>
  %b = stablehlo.optimization_barrier %b0 : tensor<2xi32>
  // expected-error@+1 {{has a body on tensors}}
  %r = "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<2xi32>, %y: tensor<2xi32>):
    %z = stablehlo.add %x, %y : tensor<2xi32>
    stablehlo.return %z : tensor<2xi32>
  }) {window_dimensions = array<i64: 2>} : (tensor<4xi32>, tensor<2xi32>) -> tensor<3xi32>
  return
}

// -----

// A window of a scatter that is partly out of range, at either end, is dropped whole.
func.func @main() {
  %a0 = stablehlo.constant dense<0> : tensor<5xi32>
  %a = stablehlo.optimization_barrier %a0 : tensor<5xi32>
  %b0 = stablehlo.constant dense<[-1, 0, 2, 3, 5]> : tensor<5xi32>
  %b = stablehlo.optimization_barrier %b0 : tensor<5xi32>
  %c0 = stablehlo.constant dense<[[1, 1, 1], [10, 20, 30], [100, 200, 300], [2, 2, 2], [4, 4, 4]]> : tensor<5x3xi32>
  %c = stablehlo.optimization_barrier %c0 : tensor<5x3xi32>
  %r = "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<5xi32>, tensor<5xi32>, tensor<5x3xi32>) -> tensor<5xi32>
  check.expect_eq_const %r, dense<[10, 20, 130, 200, 300]> : tensor<5xi32>
  return
}

// -----

// Over windows of zeros, a convolution is exactly zero.
func.func @main() {
  %a0 = stablehlo.constant dense<0.7> : tensor<1x8x1x16xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<1x8x1x16xf32>
  %b0 = stablehlo.constant dense<0.3> : tensor<3x3x16x16xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<3x3x16x16xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %stripe = stablehlo.pad %a, %zero, low = [0, 0, 0, 0], high = [0, 0, 7, 0], interior = [0, 0, 0, 0] : (tensor<1x8x1x16xf32>, tensor<f32>) -> tensor<1x8x8x16xf32>
  %r = stablehlo.convolution(%stripe, %b) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x16xf32>, tensor<3x3x16x16xf32>) -> tensor<1x6x6x16xf32>
  %dark = stablehlo.slice %r [0:1, 0:6, 1:6, 0:16] : (tensor<1x6x6x16xf32>) -> tensor<1x6x5x16xf32>
  check.expect_eq_const %dark, dense<0.0> : tensor<1x6x5x16xf32>
  return
}

// -----

// An associative scan is a running sum like any other. In order, it would stop at 256.
func.func @main() {
  %x0 = stablehlo.constant dense<1.0> : tensor<2x1024xbf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<2x1024xbf16>
  %c0 = stablehlo.constant dense<[0.0, 1024.0]> : tensor<2xbf16>
  %c = stablehlo.optimization_barrier %c0 : tensor<2xbf16>
  %r:2 = "chlo.scan"(%x, %c) ({
  ^bb0(%a: tensor<2xbf16>, %b: tensor<2xbf16>):
    %s = stablehlo.add %a, %b : tensor<2xbf16>
    stablehlo.return %s, %s : tensor<2xbf16>, tensor<2xbf16>
  }) {dimension = 1 : i64, is_associative = true, is_reverse = true, operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>} : (tensor<2x1024xbf16>, tensor<2xbf16>) -> (tensor<2x1024xbf16>, tensor<2xbf16>)
  check.expect_eq_const %r#1, dense<[1024.0, 2048.0]> : tensor<2xbf16>
  %middle = stablehlo.slice %r#0 [0:2, 512:513] : (tensor<2x1024xbf16>) -> tensor<2x1xbf16>
  check.expect_eq_const %middle, dense<[[512.0], [1536.0]]> : tensor<2x1xbf16>
  return
}

// -----

// Alternating factors stay together, and their product is exact.
func.func @main() {
  %p0 = stablehlo.constant dense<[2.0, 0.5]> : tensor<2xf32>
  %p = stablehlo.optimization_barrier %p0 : tensor<2xf32>
  %b = stablehlo.broadcast_in_dim %p, dims = [1] : (tensor<2xf32>) -> tensor<5000x2xf32>
  %f = stablehlo.reshape %b : (tensor<5000x2xf32>) -> tensor<10000xf32>
  %x = stablehlo.optimization_barrier %f : tensor<10000xf32>
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %r = stablehlo.reduce(%x init: %one) applies stablehlo.multiply across dimensions = [0] : (tensor<10000xf32>, tensor<f32>) -> tensor<f32>
  check.expect_eq_const %r, dense<1.0> : tensor<f32>
  return
}

// -----

// A running product stays zero, though its later factors alone would overflow.
func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<100xf32>
  %one = stablehlo.constant dense<1.0> : tensor<f32>
  %r = "stablehlo.reduce_window"(%x, %one) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %s = stablehlo.multiply %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32>
  }) {window_dimensions = array<i64: 100>, padding = dense<[[99, 0]]> : tensor<1x2xi64>} : (tensor<100xf32>, tensor<f32>) -> tensor<100xf32>
  check.expect_eq_const %r, dense<0.0> : tensor<100xf32>
  return
}

// -----

// A long narrow product rounds once: (1 + 1/128) to the power of 1000 is 2397.
func.func @main() {
  %x0 = stablehlo.constant dense<1.0078125> : tensor<1000xbf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<1000xbf16>
  %one = stablehlo.constant dense<1.0> : tensor<bf16>
  %r = stablehlo.reduce(%x init: %one) applies stablehlo.multiply across dimensions = [0] : (tensor<1000xbf16>, tensor<bf16>) -> tensor<bf16>
  check.expect_eq_const %r, dense<2400.0> : tensor<bf16>
  return
}

// -----

// Equal products cancel, though one of them is sliced afterwards.
func.func @main() {
  %x0 = stablehlo.constant dense<[0.1, 0.3, 0.7, 1.1, 1.3]> : tensor<5xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<5xf32>
  %squares = stablehlo.multiply %x, %x : tensor<5xf32>
  %late = stablehlo.slice %squares [0:5:2] : (tensor<5xf32>) -> tensor<3xf32>
  %some = stablehlo.slice %x [0:5:2] : (tensor<5xf32>) -> tensor<3xf32>
  %early = stablehlo.multiply %some, %some : tensor<3xf32>
  %r = stablehlo.subtract %late, %early : tensor<3xf32>
  check.expect_eq_const %r, dense<0.0> : tensor<3xf32>
  return
}

// -----

// A zero leaves a running sum as it is, forwards. Every second term is one.
func.func @main() {
  %i = stablehlo.iota dim = 0 : tensor<300xf64>
  %two = stablehlo.constant dense<2.0> : tensor<300xf64>
  %odd = stablehlo.remainder %i, %two : tensor<300xf64>
  %root = stablehlo.sqrt %i : tensor<300xf64>
  %x = stablehlo.multiply %odd, %root : tensor<300xf64>
  %zero = stablehlo.constant dense<0.0> : tensor<f64>
  %r = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<f64>, %b: tensor<f64>):
    %s = stablehlo.add %a, %b : tensor<f64>
    stablehlo.return %s : tensor<f64>
  }) {window_dimensions = array<i64: 300>, padding = dense<[[299, 0]]> : tensor<1x2xi64>} : (tensor<300xf64>, tensor<f64>) -> tensor<300xf64>
  %with = stablehlo.slice %r [2:300:2] : (tensor<300xf64>) -> tensor<149xf64>
  %without = stablehlo.slice %r [1:299:2] : (tensor<300xf64>) -> tensor<149xf64>
  check.expect_eq %with, %without : tensor<149xf64>
  return
}

// -----

// A zero leaves a running sum as it is, backwards. Every second term is one.
func.func @main() {
  %i = stablehlo.iota dim = 0 : tensor<300xf64>
  %two = stablehlo.constant dense<2.0> : tensor<300xf64>
  %odd = stablehlo.remainder %i, %two : tensor<300xf64>
  %root = stablehlo.sqrt %i : tensor<300xf64>
  %x = stablehlo.multiply %odd, %root : tensor<300xf64>
  %zero = stablehlo.constant dense<0.0> : tensor<f64>
  %r = "stablehlo.reduce_window"(%x, %zero) ({
  ^bb0(%a: tensor<f64>, %b: tensor<f64>):
    %s = stablehlo.add %a, %b : tensor<f64>
    stablehlo.return %s : tensor<f64>
  }) {window_dimensions = array<i64: 300>, padding = dense<[[0, 299]]> : tensor<1x2xi64>} : (tensor<300xf64>, tensor<f64>) -> tensor<300xf64>
  %with = stablehlo.slice %r [2:300:2] : (tensor<300xf64>) -> tensor<149xf64>
  %without = stablehlo.slice %r [3:300:2] : (tensor<300xf64>) -> tensor<149xf64>
  check.expect_eq %with, %without : tensor<149xf64>
  return
}
