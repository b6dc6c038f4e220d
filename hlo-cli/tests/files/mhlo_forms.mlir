// RUN: hlo opt --stablehlo-legalize-to-hlo %s
// RUN: hlo opt --stablehlo-legalize-to-hlo --hlo-legalize-to-stablehlo --stablehlo-legalize-to-hlo %s

// Attributes, tokens and bounds take MHLO's spelling.
func.func @main(%x: tensor<2x3xf32>, %bounded: tensor<?xf32, #stablehlo.bounds<4>>, %token: !stablehlo.token) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.dot_general %x, %0, contracting_dims = [1] x [0], precision = [HIGH, HIGHEST]
    : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0]
    : (tensor<2x2xf32>, tensor<f32>) -> tensor<2xf32>
  %3 = stablehlo.compare LT, %2, %2, FLOAT : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  %4 = stablehlo.after_all %token : !stablehlo.token
  return
}
