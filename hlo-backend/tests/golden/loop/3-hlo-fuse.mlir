module {
  func.func @main(%arg0: tensor<64x64xf32> {tf.aliasing_output = 0 : i32}, %arg1: tensor<64x64xf32>, %arg2: tensor<i32>) -> tensor<64x64xf32> {
    %0 = stablehlo.constant dense<0> : tensor<i32>
    %1 = fusion.group LOOPS(%arg1) : (tensor<64x64xf32>) -> tensor<64x64xf32> {
    ^bb0(%arg3: tensor<64x64xf32>):
      %2 = stablehlo.transpose %arg3, dims = [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
      fusion.yield %2 : tensor<64x64xf32>
    }
    %2:2 = stablehlo.while(%arg3 = %arg0, %arg4 = %0) : tensor<64x64xf32>, tensor<i32>
    cond {
      %3 = fusion.group LOOPS(%arg4, %arg2) : (tensor<i32>, tensor<i32>) -> tensor<i1> {
      ^bb0(%arg5: tensor<i32>, %arg6: tensor<i32>):
        %4 = stablehlo.compare LT, %arg5, %arg6 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        fusion.yield %4 : tensor<i1>
      }
      stablehlo.return %3 : tensor<i1>
    } do {
      %4 = fusion.group CONTRACTION(%arg3, %1) : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32> {
      ^bb0(%arg5: tensor<64x64xf32>, %arg6: tensor<64x64xf32>):
        %5 = stablehlo.dot_general %arg5, %arg6, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
        fusion.yield %5 : tensor<64x64xf32>
      }
      %5 = fusion.group LOOPS(%arg4) : (tensor<i32>) -> tensor<i32> {
      ^bb0(%arg5: tensor<i32>):
        %6 = stablehlo.constant dense<1> : tensor<i32>
        %7 = stablehlo.add %arg5, %6 : tensor<i32>
        fusion.yield %7 : tensor<i32>
      }
      stablehlo.return %4, %5 : tensor<64x64xf32>, tensor<i32>
    }
    return %2#0 : tensor<64x64xf32>
  }
}
