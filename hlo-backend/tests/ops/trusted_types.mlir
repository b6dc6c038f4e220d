// What the compiler relies on, and a valid program may still get wrong.

// A group may hold anything, whatever its kind says.
func.func @main() {
  %x = stablehlo.constant dense<4.0> : tensor<1x1xf32>
  %0 = fusion.group CALL(%x) : (tensor<1x1xf32>) -> tensor<1x1xf32> {
  ^bb0(%a: tensor<1x1xf32>):
    %1 = stablehlo.cholesky %a, lower = true : tensor<1x1xf32>
    %2 = stablehlo.negate %1 : tensor<1x1xf32>
    fusion.yield %2 : tensor<1x1xf32>
  }
  check.expect_eq_const %0, dense<-2.0> : tensor<1x1xf32>
  return
}

// -----

func.func @main() -> tensor<f32> {
  %x = stablehlo.constant dense<4.0> : tensor<f32>
  %0 = fusion.group LOOPS(%x) : (tensor<f32>) -> tensor<f32> {
  ^bb0(%a: tensor<f32>):
    // expected-error @+1 {{failed}}
    check.expect_eq_const %a, dense<9.0> : tensor<f32>
    fusion.yield %a : tensor<f32>
  }
  return %0 : tensor<f32>
}

// -----

// A future does not hide a size.
func.func @main() -> tensor<4000000xf32> {
  %x = stablehlo.constant dense<4.0> : tensor<2xf32>
  %future = "stablehlo.async_start"(%x) ({
  ^bb0(%a: tensor<2xf32>):
    %b = stablehlo.slice %a [0:2] : (tensor<2xf32>) -> tensor<?xf32>
    stablehlo.return %b : tensor<?xf32>
  }) : (tensor<2xf32>) -> !stablehlo.future<tensor<?xf32>>
  // expected-error @+1 {{async_done}}
  %0 = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<?xf32>>) -> tensor<4000000xf32>
  %1 = stablehlo.negate %0 : tensor<4000000xf32>
  return %1 : tensor<4000000xf32>
}

// -----

// The size is refused before so many elements are made.
func.func @main() -> tensor<4xf32> {
  %known = stablehlo.constant dense<4294967300> : tensor<1xi64>
  %size = stablehlo.optimization_barrier %known : tensor<1xi64>
  // expected-error @+1 {{dynamic_iota}}
  %0 = stablehlo.dynamic_iota %size, dim = 0 : (tensor<1xi64>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
