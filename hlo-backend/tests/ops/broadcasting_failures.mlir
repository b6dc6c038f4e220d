// These verify, as they do in MLIR, but have no meaning. The engines word the error differently.

func.func @main() {
  %x = stablehlo.constant dense<(2.0, 0.0)> : tensor<2xcomplex<f64>>
  // expected-error@+1 {{complex<f64>}}
  %y = chlo.broadcast_shift_right_logical %x, %x : (tensor<2xcomplex<f64>>, tensor<2xcomplex<f64>>) -> tensor<2xcomplex<f64>>
  check.expect_eq %y, %x : tensor<2xcomplex<f64>>
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{i32}}
  %y = chlo.broadcast_next_after %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq %y, %x : tensor<2xi32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{i32}}
  %y = chlo.broadcast_atan2 %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  check.expect_eq %y, %x : tensor<2xi32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<true> : tensor<2xi1>
  // expected-error@+1 {{i1}}
  %y = chlo.broadcast_subtract %x, %x : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  check.expect_eq %y, %x : tensor<2xi1>
  return
}
