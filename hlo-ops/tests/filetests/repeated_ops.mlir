// An op is not excused by an earlier one that differs only in an attribute, a type or a constant.
func.func @f(%x: tensor<2x2xf32>) {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // expected-error @+1 {{transpose C2}}
  %1 = stablehlo.transpose %x, dims = [1, 1] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  // expected-error @+1 {{`stablehlo.transpose`}}
  %2 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x3xf32>
  %four = stablehlo.constant dense<4> : tensor<1xi64>
  %five = stablehlo.constant dense<5> : tensor<1xi64>
  %3 = stablehlo.dynamic_iota %four, dim = 0 : (tensor<1xi64>) -> tensor<4xf32>
  // expected-error @+1 {{`stablehlo.dynamic_iota`}}
  %4 = stablehlo.dynamic_iota %five, dim = 0 : (tensor<1xi64>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2xf32>) {
  %0 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{stablehlo.map}}
  %1 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    stablehlo.return %x : tensor<2xf32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{stablehlo.map}}
  %2 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %a : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  // expected-error@+1 {{to end with `stablehlo.return`}}
  %3 = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%a: tensor<f32>):
    %b = stablehlo.negate %a : tensor<f32>
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return
}
