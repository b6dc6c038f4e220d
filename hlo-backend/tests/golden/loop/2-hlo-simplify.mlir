module {
  func.func @main(%arg0: tensor<64x64xf32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<64x64xf32>, %arg2: tensor<i32>) -> tensor<64x64xf32> {
    %0 = stablehlo.constant dense<0> : tensor<i32>
    %1 = stablehlo.transpose %arg1, dims = [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
    %2 = stablehlo.constant dense<1> : tensor<i32>
    %3:2 = stablehlo.while(%arg3 = %arg0, %arg4 = %0) : tensor<64x64xf32>, tensor<i32>
    cond {
      %4 = stablehlo.compare LT, %arg4, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %4 : tensor<i1>
    } do {
      %5 = stablehlo.dot_general %arg3, %1, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
      %6 = stablehlo.add %arg4, %2 : tensor<i32>
      stablehlo.return %5, %6 : tensor<64x64xf32>, tensor<i32>
    }
    return %3#0 : tensor<64x64xf32>
  }
}
