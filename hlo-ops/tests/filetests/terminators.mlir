func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  stablehlo.return %x : tensor<2xf32>
}

// -----

func.func @f(%x: tensor<2xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{has value #0 of type tensor<2xf32>, but @f declares tensor<4xf32>}}
  stablehlo.return %x : tensor<2xf32>
}

// -----

func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{has 0 value(s), but the type of @f has 1}}
  sdy.return
}

// -----

func.func @f(%x: tensor<2xf32>) -> tensor<2xi32> {
  // expected-error @+1 {{but @f declares tensor<2xi32>}}
  fusion.yield %x : tensor<2xf32>
}

// -----

func.func @f(%x: tensor<2xf32>) {
  return
^bb1:
  // expected-error @+1 {{has 1 value(s), but the type of @f has 0}}
  stablehlo.return %x : tensor<2xf32>
}
