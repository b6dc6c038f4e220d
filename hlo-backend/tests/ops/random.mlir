// The moments of 4096 samples, allowed at least six standard errors.

func.func @main() {
  %mean = stablehlo.constant dense<3.0> : tensor<f32>
  %deviation = stablehlo.constant dense<2.0> : tensor<f32>
  %shape = stablehlo.constant dense<4096> : tensor<1xi64>
  %x = stablehlo.rng %mean, %deviation, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4096xf32>
  %y = stablehlo.rng %mean, %deviation, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4096xf32>
  %squares = stablehlo.dot %x, %x : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<f32>
  check.expect_almost_eq_const %squares, dense<53248.0> : tensor<f32> {tolerance = 5200.0 : f64}
  // Two draws are independent, so this is the square of the mean.
  %products = stablehlo.dot %x, %y : (tensor<4096xf32>, tensor<4096xf32>) -> tensor<f32>
  check.expect_almost_eq_const %products, dense<36864.0> : tensor<f32> {tolerance = 3700.0 : f64}
  return
}

// -----

func.func @main() {
  %low = stablehlo.constant dense<-2> : tensor<i32>
  %high = stablehlo.constant dense<3> : tensor<i32>
  %shape = stablehlo.constant dense<4096> : tensor<1xi64>
  %x = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<4096xi32>
  %least = stablehlo.reduce(%x init: %high) applies stablehlo.minimum across dimensions = [0] : (tensor<4096xi32>, tensor<i32>) -> tensor<i32>
  %most = stablehlo.reduce(%x init: %low) applies stablehlo.maximum across dimensions = [0] : (tensor<4096xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq %least, %low : tensor<i32>
  check.expect_eq_const %most, dense<2> : tensor<i32>
  return
}

// -----

// Each partition repeats the ops outside a manual computation, and must draw what the others do.
sdy.mesh @mesh = <["x"=4]>
func.func @main() {
  %low = stablehlo.constant dense<0> : tensor<i32>
  %high = stablehlo.constant dense<1000000000> : tensor<i32>
  %shape = stablehlo.constant dense<8> : tensor<1xi64>
  %x = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<8xi32>
  %gathered = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%tile: tensor<2xi32>) {
    %same = stablehlo.abs %tile : tensor<2xi32>
    sdy.return %same : tensor<2xi32>
  } : (tensor<8xi32>) -> tensor<8xi32>
  check.expect_eq %gathered, %x : tensor<8xi32>
  return
}
