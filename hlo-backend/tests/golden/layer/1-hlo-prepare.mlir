module {
  func.func @main(%arg0: tensor<32x64xf32>, %arg1: tensor<64x48xf32>, %arg2: tensor<48xf32>) -> tensor<32x48xf32> {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0] : (tensor<32x64xf32>, tensor<64x48xf32>) -> tensor<32x48xf32>
    %1 = stablehlo.broadcast_in_dim %arg2, dims = [1] : (tensor<48xf32>) -> tensor<32x48xf32>
    %2 = stablehlo.add %0, %1 : tensor<32x48xf32>
    %3 = stablehlo.constant dense<0.000000e+00> : tensor<32x48xf32>
    %4 = stablehlo.maximum %2, %3 : tensor<32x48xf32>
    %5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %6 = stablehlo.reduce(%4 init: %5) applies stablehlo.add across dimensions = [1] : (tensor<32x48xf32>, tensor<f32>) -> tensor<32xf32>
    %7 = stablehlo.broadcast_in_dim %6, dims = [0] : (tensor<32xf32>) -> tensor<32x48xf32>
    %8 = stablehlo.divide %4, %7 : tensor<32x48xf32>
    return %8 : tensor<32x48xf32>
  }
}
