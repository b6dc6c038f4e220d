// The expected values are worked out from the specification.

!per_axis = !quant.uniform<i8<-100:100>:f32:1, {0.5:10, 2.0:-1}>
!swapped = !quant.uniform<i8<-100:100>:f32:0, {0.5:10, 2.0:-1}>
// Ties go to even after the zero point is added, and the storage range clamps.
func.func @main() {
  %x0 = stablehlo.constant dense<[[1.25, 3.0], [-1000.0, 1000.0]]> : tensor<2x2xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<2x2xf32>
  %q = stablehlo.uniform_quantize %x : (tensor<2x2xf32>) -> tensor<2x2x!per_axis>
  %stored = stablehlo.bitcast_convert %q : (tensor<2x2x!per_axis>) -> tensor<2x2xi8>
  check.expect_eq_const %stored, dense<[[12, 0], [-100, 100]]> : tensor<2x2xi8>
  %t = stablehlo.transpose %q, dims = [1, 0] : (tensor<2x2x!per_axis>) -> tensor<2x2x!swapped>
  %real = stablehlo.uniform_dequantize %t : (tensor<2x2x!swapped>) -> tensor<2x2xf32>
  check.expect_eq_const %real, dense<[[1.0, -55.0], [2.0, 202.0]]> : tensor<2x2xf32>
  return
}

// -----

!halves = !quant.uniform<u8:f32, 0.5:128>
!quarters = !quant.uniform<i16:f32, 0.25:-8>
// Arithmetic, comparison and a wider reduction all work on the real values 1, -2.5 and 3.
func.func @main() {
  %k = "stablehlo.constant"() {value = dense<[130, 123, 134]> : tensor<3xui8>} : () -> tensor<3x!halves>
  %x = stablehlo.optimization_barrier %k : tensor<3x!halves>
  %square = stablehlo.multiply %x, %x : tensor<3x!halves>
  %real = stablehlo.uniform_dequantize %square : (tensor<3x!halves>) -> tensor<3xf32>
  check.expect_eq_const %real, dense<[1.0, 6.0, 9.0]> : tensor<3xf32>
  %less = stablehlo.compare LT, %x, %square : (tensor<3x!halves>, tensor<3x!halves>) -> tensor<3xi1>
  check.expect_eq_const %less, dense<[false, true, true]> : tensor<3xi1>
  %zero = "stablehlo.constant"() {value = dense<128> : tensor<ui8>} : () -> tensor<!halves>
  %sum = "stablehlo.reduce"(%x, %zero) ({
  ^bb0(%a: tensor<!quarters>, %b: tensor<!quarters>):
    %c = stablehlo.add %a, %b : tensor<!quarters>
    stablehlo.return %c : tensor<!quarters>
  }) {dimensions = array<i64: 0>} : (tensor<3x!halves>, tensor<!halves>) -> tensor<!quarters>
  %stored = stablehlo.bitcast_convert %sum : (tensor<!quarters>) -> tensor<i16>
  check.expect_eq_const %stored, dense<-2> : tensor<i16>
  return
}

// -----

!weights = !quant.uniform<i4:f32:1, {0.5, 2.0}>
// Only the weights are quantized.
func.func @main() {
  %x0 = stablehlo.constant dense<[1.0, 10.0]> : tensor<2xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<2xf32>
  %w = "stablehlo.constant"() {value = dense<[[-8, 1], [3, 7]]> : tensor<2x2xi4>} : () -> tensor<2x2x!weights>
  %y = stablehlo.dot_general %x, %w, contracting_dims = [0] x [0] : (tensor<2xf32>, tensor<2x2x!weights>) -> tensor<2xf32>
  check.expect_eq_const %y, dense<[11.0, 142.0]> : tensor<2xf32>
  return
}

// -----

// The rounded number is in the expressed type too, where -8 is -7.5.
func.func @main() {
  %a0 = stablehlo.constant dense<-7.5> : tensor<f6E2M3FN>
  %a = stablehlo.optimization_barrier %a0 : tensor<f6E2M3FN>
  %q = stablehlo.uniform_quantize %a : (tensor<f6E2M3FN>) -> tensor<!quant.uniform<i8:f6E2M3FN, 1.0>>
  %r = stablehlo.bitcast_convert %q : (tensor<!quant.uniform<i8:f6E2M3FN, 1.0>>) -> tensor<i8>
  check.expect_eq_const %r, dense<-7> : tensor<i8>
  return
}
