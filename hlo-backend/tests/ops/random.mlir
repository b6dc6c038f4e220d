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

// -----

// Inside, the shards draw apart. Partitions that differ only along other axes hold the same shard.
sdy.mesh @mesh = <["x"=2, "y"=2]>
!one = tensor<1xi64>
func.func @main() {
  %both = sdy.manual_computation() in_shardings=[] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} () {
    %low = stablehlo.constant dense<0> : tensor<i64>
    %high = stablehlo.constant dense<1000000000000> : tensor<i64>
    %shape = stablehlo.constant dense<1> : !one
    %own = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<i64>, tensor<i64>, !one) -> !one
    sdy.return %own : !one
  } : () -> tensor<2xi64>
  %swapped = stablehlo.reverse %both, dims = [0] : tensor<2xi64>
  %differ = stablehlo.compare NE, %both, %swapped : (tensor<2xi64>, tensor<2xi64>) -> tensor<2xi1>
  check.expect_eq_const %differ, dense<true> : tensor<2xi1>
  %gathered = sdy.manual_computation(%both) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[<@mesh, [{"y"}]>] manual_axes={"y"} (%tile: !one) {
    sdy.return %tile : !one
  } : (tensor<2xi64>) -> tensor<2xi64>
  check.expect_eq %gathered, %both : tensor<2xi64>
  return
}
