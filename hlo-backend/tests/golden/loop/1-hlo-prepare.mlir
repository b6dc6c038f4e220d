module {
  func.func @main(%arg0: tensor<64x64xf32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<64x64xf32>, %arg2: tensor<i32>) -> tensor<64x64xf32> {
    %0 = stablehlo.constant dense<0> : tensor<i32>
    %1:3 = stablehlo.while(%arg3 = %arg0, %arg4 = %arg1, %arg5 = %0) : tensor<64x64xf32>, tensor<64x64xf32>, tensor<i32>
    cond {
      %2 = stablehlo.compare LT, %arg5, %arg2 : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %2 : tensor<i1>
    } do {
      %3 = stablehlo.transpose %arg4, dims = [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
      %4 = stablehlo.dot_general %arg3, %3, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
      %5 = stablehlo.constant dense<1> : tensor<i32>
      %6 = stablehlo.add %arg5, %5 : tensor<i32>
      stablehlo.return %4, %arg4, %6 : tensor<64x64xf32>, tensor<64x64xf32>, tensor<i32>
    }
    return %1#0 : tensor<64x64xf32>
  }
}
