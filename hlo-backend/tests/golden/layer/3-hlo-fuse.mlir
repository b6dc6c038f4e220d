module {
  func.func @main(%arg0: tensor<32x64xf32>, %arg1: tensor<64x48xf32>, %arg2: tensor<48xf32>) -> tensor<32x48xf32> {
    %0 = fusion.group CONTRACTION(%arg0, %arg1, %arg2) : (tensor<32x64xf32>, tensor<64x48xf32>, tensor<48xf32>) -> tensor<32x48xf32> {
    ^bb0(%arg3: tensor<32x64xf32>, %arg4: tensor<64x48xf32>, %arg5: tensor<48xf32>):
      %1 = stablehlo.dot_general %arg3, %arg4, contracting_dims = [1] x [0] : (tensor<32x64xf32>, tensor<64x48xf32>) -> tensor<32x48xf32>
      %2 = stablehlo.broadcast_in_dim %arg5, dims = [1] : (tensor<48xf32>) -> tensor<32x48xf32>
      %3 = stablehlo.add %1, %2 : tensor<32x48xf32>
      %4 = stablehlo.constant dense<0.000000e+00> : tensor<32x48xf32>
      %5 = stablehlo.maximum %3, %4 : tensor<32x48xf32>
      fusion.yield %5 : tensor<32x48xf32>
    }
    %1 = fusion.group LOOPS(%0) : (tensor<32x48xf32>) -> tensor<32x48xf32> {
    ^bb0(%arg3: tensor<32x48xf32>):
      %2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %3 = stablehlo.reduce(%arg3 init: %2) applies stablehlo.add across dimensions = [1] : (tensor<32x48xf32>, tensor<f32>) -> tensor<32xf32>
      %4 = stablehlo.broadcast_in_dim %3, dims = [0] : (tensor<32xf32>) -> tensor<32x48xf32>
      %5 = stablehlo.divide %arg3, %4 : tensor<32x48xf32>
      fusion.yield %5 : tensor<32x48xf32>
    }
    return %1 : tensor<32x48xf32>
  }
}
