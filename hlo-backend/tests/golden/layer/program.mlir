// A product with an epilogue, then a sum over each row and a division by it.
func.func @main(%x: tensor<32x64xf32>, %w: tensor<64x48xf32>, %b: tensor<48xf32>) -> tensor<32x48xf32> {
  %p = stablehlo.dot %x, %w : (tensor<32x64xf32>, tensor<64x48xf32>) -> tensor<32x48xf32>
  %bias = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<48xf32>) -> tensor<32x48xf32>
  %y = stablehlo.add %p, %bias : tensor<32x48xf32>
  %r = call @relu(%y) : (tensor<32x48xf32>) -> tensor<32x48xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %s = stablehlo.reduce(%r init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<32x48xf32>, tensor<f32>) -> tensor<32xf32>
  %t = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<32xf32>) -> tensor<32x48xf32>
  %q = stablehlo.divide %r, %t : tensor<32x48xf32>
  return %q : tensor<32x48xf32>
}

func.func private @relu(%x: tensor<32x48xf32>) -> tensor<32x48xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<32x48xf32>
  %y = stablehlo.maximum %x, %zero : tensor<32x48xf32>
  return %y : tensor<32x48xf32>
}
