// The expected values are those of XLA:CPU (jaxlib 0.10.2).

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.abs"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[2.5, 0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.negate"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[2.5, 0.5, -0.0, -0.5, -1.5, -3.25, 0xFF800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.sign"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-1.0, -1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.ceil"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-2.0, -0.0, 0.0, 1.0, 2.0, 4.0, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.floor"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-3.0, -1.0, 0.0, 0.0, 1.0, 3.0, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.round_nearest_afz"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-3.0, -1.0, 0.0, 1.0, 2.0, 3.0, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.round_nearest_even"(%a) : (tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-2.0, -0.0, 0.0, 0.0, 2.0, 3.0, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<8xf32>
  %r = "stablehlo.is_finite"(%a) : (tensor<8xf32>) -> tensor<8xi1>
  check.expect_eq_const %r, dense<[true, true, true, true, true, true, false, false]> : tensor<8xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.add"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-0.5, -4.5, -1.0, 0.75, 3.0, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.subtract"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-4.5, 3.5, 1.0, 0.25, 0.0, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-5.0, 2.0, -0.0, 0.125, 2.25, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.divide"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-1.25, 0.125, -0.0, 2.0, 1.0, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.remainder"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-0.5, -0.5, 0.0, 0.0, 0.0, 0x7FC00000, 0x7FC00000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.maximum"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[2.0, -0.5, 0.0, 0.5, 1.5, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = "stablehlo.minimum"(%a, %b) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-2.5, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %a = stablehlo.optimization_barrier %a0 : tensor<7xi8>
  %r = "stablehlo.negate"(%a) : (tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-128, 7, 0, -5, -127, -128, -64]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %a = stablehlo.optimization_barrier %a0 : tensor<7xi8>
  %r = "stablehlo.not"(%a) : (tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[127, 6, -1, -6, -128, 127, -65]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %a = stablehlo.optimization_barrier %a0 : tensor<7xi8>
  %r = "stablehlo.popcnt"(%a) : (tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[1, 6, 0, 2, 7, 1, 1]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %a = stablehlo.optimization_barrier %a0 : tensor<7xi8>
  %r = "stablehlo.count_leading_zeros"(%a) : (tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[0, 0, 8, 5, 1, 0, 1]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.add"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[127, -5, 0, 5, -126, -120, 71]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-128, -14, 0, 0, 125, 0, -64]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.divide"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-128, -3, -1, -1, 42, -16, 9]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.remainder"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[0, -1, 0, 5, 1, 0, 1]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.and"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-128, 0, 0, 0, 3, 0, 0]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.or"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-1, -5, 0, 5, 127, -120, 71]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.xor"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[127, -5, 0, 5, 124, -120, 71]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.shift_left"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[0, -28, 0, 5, -8, 0, 0]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.shift_right_arithmetic"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[-1, -2, 0, 5, 15, -1, 0]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "stablehlo.shift_right_logical"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[0, 62, 0, 5, 15, 0, 0]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-128, -7, 0, 5, 127, -128, 64]> : tensor<7xi8>
  %b0 = stablehlo.constant dense<[-1, 2, 0, 0, 3, 8, 7]> : tensor<7xi8>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<7xi8>, tensor<7xi8>
  %r = "chlo.mulhi"(%a, %b) : (tensor<7xi8>, tensor<7xi8>) -> tensor<7xi8>
  check.expect_eq_const %r, dense<[0, -1, 0, 0, 1, -4, 1]> : tensor<7xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[2, -1, 1, 3, 0, -3]> : tensor<6xi32>
  %b0 = stablehlo.constant dense<[10, -3, -2, -1, 0, 21]> : tensor<6xi32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<6xi32>, tensor<6xi32>
  %r = "stablehlo.power"(%a, %b) : (tensor<6xi32>, tensor<6xi32>) -> tensor<6xi32>
  check.expect_eq_const %r, dense<[1024, -1, 1, 0, 1, -1870418611]> : tensor<6xi32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0, 9223372036854775808, 18446744073709551615]> : tensor<3xui64>
  %b0 = stablehlo.constant dense<[0, 3, 9223372036854775808]> : tensor<3xui64>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xui64>, tensor<3xui64>
  %r = "stablehlo.divide"(%a, %b) : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xui64>
  check.expect_eq_const %r, dense<[18446744073709551615, 3074457345618258602, 1]> : tensor<3xui64>
  return
}

// -----

// Worked out by hand.
func.func @main() {
  %a0 = stablehlo.constant dense<[0, 9223372036854775808, 18446744073709551615]> : tensor<3xui64>
  %b0 = stablehlo.constant dense<[0, 9223372036854775808, 18446744073709551615]> : tensor<3xui64>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xui64>, tensor<3xui64>
  %r = "chlo.mulhi"(%a, %b) : (tensor<3xui64>, tensor<3xui64>) -> tensor<3xui64>
  check.expect_eq_const %r, dense<[0, 4611686018427387904, 18446744073709551614]> : tensor<3xui64>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[false, false, true, true]> : tensor<4xi1>
  %b0 = stablehlo.constant dense<[false, true, false, true]> : tensor<4xi1>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<4xi1>, tensor<4xi1>
  %r = "stablehlo.add"(%a, %b) : (tensor<4xi1>, tensor<4xi1>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[false, true, true, true]> : tensor<4xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = stablehlo.compare NE, %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  check.expect_eq_const %r, dense<[true, true, true, true, false, true, true, true]> : tensor<8xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %b0 = stablehlo.constant dense<[2.0, -4.0, -1.0, 0.25, 1.5, 0x7FC00000, 1.0, 2.0]> : tensor<8xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<8xf32>, tensor<8xf32>
  %r = stablehlo.compare GE, %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xi1>
  check.expect_eq_const %r, dense<[false, true, true, true, true, false, true, false]> : tensor<8xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-0.0, 0x7F800000, 1.0]> : tensor<3xf32>
  %b0 = stablehlo.constant dense<[0.0, 0x7FC00000, 1.0]> : tensor<3xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xf32>, tensor<3xf32>
  %r = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xi1>
  check.expect_eq_const %r, dense<[true, true, false]> : tensor<3xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[false, false, true, true]> : tensor<4xi1>
  %b0 = stablehlo.constant dense<[4.0, 1.0, 2.0, 4.0]> : tensor<4xf32>
  %c0 = stablehlo.constant dense<[1.0, 2.0, 3.0, -2.0]> : tensor<4xf32>
  %a, %b, %c = stablehlo.optimization_barrier %a0, %b0, %c0 : tensor<4xi1>, tensor<4xf32>, tensor<4xf32>
  %r = "stablehlo.select"(%a, %b, %c) : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  check.expect_eq_const %r, dense<[1.0, 2.0, 2.0, 4.0]> : tensor<4xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<-1.0> : tensor<f32>
  %b0 = stablehlo.constant dense<[-2.5, -0.5, 0.0, 0.5, 1.5, 3.25, 0x7F800000, 0x7FC00000]> : tensor<8xf32>
  %c0 = stablehlo.constant dense<1.0> : tensor<f32>
  %a, %b, %c = stablehlo.optimization_barrier %a0, %b0, %c0 : tensor<f32>, tensor<8xf32>, tensor<f32>
  %r = "stablehlo.clamp"(%a, %b, %c) : (tensor<f32>, tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %want0 = stablehlo.constant dense<[-1.0, -0.5, 0.0, 0.5, 1.0, 1.0, 1.0, 0x7FC00000]> : tensor<8xf32>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(-2.0, 1.5), (-1.0, 2.0), (-1.0, -2.0)]> : tensor<3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f32>>
  %r = "stablehlo.real"(%a) : (tensor<3xcomplex<f32>>) -> tensor<3xf32>
  check.expect_eq_const %r, dense<[-2.0, -1.0, -1.0]> : tensor<3xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(-2.0, 1.5), (-1.0, 2.0), (-1.0, -2.0)]> : tensor<3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f32>>
  %r = "stablehlo.imag"(%a) : (tensor<3xcomplex<f32>>) -> tensor<3xf32>
  check.expect_eq_const %r, dense<[1.5, 2.0, -2.0]> : tensor<3xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 3.0, -3.0]> : tensor<3xf32>
  %b0 = stablehlo.constant dense<[3.0, -3.0, 0.0]> : tensor<3xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xf32>, tensor<3xf32>
  %r = "stablehlo.complex"(%a, %b) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xcomplex<f32>>
  check.expect_eq_const %r, dense<[(0.0, 3.0), (3.0, -3.0), (-3.0, 0.0)]> : tensor<3xcomplex<f32>>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(-2.0, 1.5), (-1.0, 2.0), (-1.0, -2.0)]> : tensor<3xcomplex<f32>>
  %b0 = stablehlo.constant dense<[(1.5, -1.0), (-1.0, 1.0), (-0.5, -1.0)]> : tensor<3xcomplex<f32>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>
  %r = "stablehlo.multiply"(%a, %b) : (tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_eq_const %r, dense<[(-1.5, 4.25), (-1.0, -3.0), (-1.5, 2.0)]> : tensor<3xcomplex<f32>>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-1.0e+10, -1.9, 2.9, 1.0e+10, 0x7FC00000]> : tensor<5xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<5xf32>
  %r = "stablehlo.convert"(%a) : (tensor<5xf32>) -> tensor<5xi32>
  check.expect_eq_const %r, dense<[-2147483648, -1, 2, 2147483647, 0]> : tensor<5xi32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1152921573326323713, -3]> : tensor<2xi64>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xi64>
  %r = "stablehlo.convert"(%a) : (tensor<2xi64>) -> tensor<2xf32>
  check.expect_eq_const %r, dense<[1.1529216e+18, -3.0]> : tensor<2xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.3, 447.0, 0.001, -17.0]> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %r = "stablehlo.convert"(%a) : (tensor<4xf32>) -> tensor<4xf8E4M3FN>
  check.expect_eq_const %r, dense<[0.3125, 448.0, 0.001953125, -16.0]> : tensor<4xf8E4M3FN>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0039062, 1.0117188, 3.0e+38]> : tensor<3xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xf32>
  %r = "stablehlo.convert"(%a) : (tensor<3xf32>) -> tensor<3xbf16>
  check.expect_eq_const %r, dense<[1.0, 1.015625, 3.0040553e+38]> : tensor<3xbf16>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0, -2.5]> : tensor<2xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf32>
  %r = "stablehlo.bitcast_convert"(%a) : (tensor<2xf32>) -> tensor<2x4xi8>
  check.expect_eq_const %r, dense<[[0, 0, -128, 63], [0, 0, 32, -64]]> : tensor<2x4xi8>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[1, 2], [65535, 3]]> : tensor<2x2xui16>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x2xui16>
  %r = "stablehlo.bitcast_convert"(%a) : (tensor<2x2xui16>) -> tensor<2xi32>
  check.expect_eq_const %r, dense<[131073, 262143]> : tensor<2xi32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.5, 3.0, 65520.0, 1.0e-06, 0.3, -15.1]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = stablehlo.reduce_precision %a, format = e5m10 : tensor<6xf32>
  check.expect_eq_const %r, dense<[1.5, 3.0, 0x7F800000, 0.0, 0.30004883, -15.1015625]> : tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.5, 3.0, 65520.0, 1.0e-06, 0.3, -15.1]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = stablehlo.reduce_precision %a, format = e8m0 : tensor<6xf32>
  check.expect_eq_const %r, dense<[2.0, 2.0, 65536.0, 9.536743e-07, 0.25, -16.0]> : tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.5, 3.0, 65520.0, 1.0e-06, 0.3, -15.1]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = stablehlo.reduce_precision %a, format = e3m2 : tensor<6xf32>
  check.expect_eq_const %r, dense<[1.5, 3.0, 0x7F800000, 0.0, 0.3125, 0xFF800000]> : tensor<6xf32>
  return
}

// -----

// This format has no zero.
func.func @main() {
  %a0 = stablehlo.constant dense<4.0> : tensor<f8E8M0FNU>
  %a = stablehlo.optimization_barrier %a0 : tensor<f8E8M0FNU>
  %r = stablehlo.imag %a : tensor<f8E8M0FNU>
  %bits = stablehlo.bitcast_convert %r : (tensor<f8E8M0FNU>) -> tensor<ui8>
  check.expect_eq_const %bits, dense<255> : tensor<ui8>
  return
}

// -----

// The zeros in complex numbers tie, whatever their signs.
func.func @main() {
  %a0 = stablehlo.constant dense<[(-0.0, 1.0), (0.0, 1.0), (-0.0, 2.0)]> : tensor<3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f32>>
  %r, %at = chlo.top_k(%a, k = 3) : tensor<3xcomplex<f32>> -> (tensor<3xcomplex<f32>>, tensor<3xi32>)
  check.expect_eq_const %at, dense<[2, 0, 1]> : tensor<3xi32>
  return
}

// -----

// Of complex numbers that tie or are unordered, the second is both the larger and the smaller.
func.func @main() {
  %a0 = stablehlo.constant dense<[(-0.0, 1.0), (0x7FC00000, 1.0)]> : tensor<2xcomplex<f32>>
  %b0 = stablehlo.constant dense<[(0.0, 1.0), (0.0, 2.0)]> : tensor<2xcomplex<f32>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>
  %max = stablehlo.maximum %a, %b : tensor<2xcomplex<f32>>
  %min = stablehlo.minimum %a, %b : tensor<2xcomplex<f32>>
  %both = stablehlo.concatenate %max, %min, dim = 0 : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> tensor<4xcomplex<f32>>
  %real = stablehlo.real %both : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  %bits = stablehlo.bitcast_convert %real : (tensor<4xf32>) -> tensor<4xi32>
  check.expect_eq_const %bits, dense<0> : tensor<4xi32>
  %low = stablehlo.constant dense<(-5.0, 0.0)> : tensor<2xcomplex<f32>>
  %raised = stablehlo.clamp %a, %low, %b : tensor<2xcomplex<f32>>
  check.expect_eq %raised, %b : tensor<2xcomplex<f32>>
  return
}

// -----

// This format has no sign, so a second negation does not undo the first.
func.func @main() {
  %a0 = stablehlo.constant dense<4.0> : tensor<f8E8M0FNU>
  %a = stablehlo.optimization_barrier %a0 : tensor<f8E8M0FNU>
  %once = stablehlo.negate %a : tensor<f8E8M0FNU>
  %twice = stablehlo.negate %once : tensor<f8E8M0FNU>
  %bits = stablehlo.bitcast_convert %twice : (tensor<f8E8M0FNU>) -> tensor<ui8>
  check.expect_eq_const %bits, dense<255> : tensor<ui8>
  return
}

// -----

// The largest number rounds up, and this format has no infinity to round to.
func.func @main() {
  %a0 = stablehlo.constant dense<[7.5, -7.5, 0.125]> : tensor<3xf6E2M3FN>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xf6E2M3FN>
  %r = stablehlo.reduce_precision %a, format = e3m2 : tensor<3xf6E2M3FN>
  check.expect_eq_const %r, dense<[7.5, -7.5, 0.0]> : tensor<3xf6E2M3FN>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<8.0> : tensor<2xf8E8M0FNU>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf8E8M0FNU>
  %towards = stablehlo.constant dense<[1.0, 64.0]> : tensor<2xf8E8M0FNU>
  %r = chlo.next_after %a, %towards : tensor<2xf8E8M0FNU>, tensor<2xf8E8M0FNU> -> tensor<2xf8E8M0FNU>
  check.expect_eq_const %r, dense<[4.0, 16.0]> : tensor<2xf8E8M0FNU>
  return
}
