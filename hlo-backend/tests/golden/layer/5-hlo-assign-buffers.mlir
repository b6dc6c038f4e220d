module {
  func.func @main(%arg0: memref<32x64xf32>, %arg1: memref<64x48xf32>, %arg2: memref<48xf32>, %arg3: memref<32x48xf32>) {
    %0 = memref.alloc() {hlo.offset = 0 : i64} : memref<32x48xf32>
    "lmhlo.fusion"(%arg0, %arg1, %arg2, %0) <{kind = #fusion<kind CONTRACTION>, operandSegmentSizes = array<i32: 3, 1>}> ({
    ^bb0(%arg4: tensor<32x64xf32>, %arg5: tensor<64x48xf32>, %arg6: tensor<48xf32>):
      %1 = stablehlo.dot_general %arg4, %arg5, contracting_dims = [1] x [0] : (tensor<32x64xf32>, tensor<64x48xf32>) -> tensor<32x48xf32>
      %2 = stablehlo.broadcast_in_dim %arg6, dims = [1] : (tensor<48xf32>) -> tensor<32x48xf32>
      %3 = stablehlo.add %1, %2 : tensor<32x48xf32>
      %4 = stablehlo.constant dense<0.000000e+00> : tensor<32x48xf32>
      %5 = stablehlo.maximum %3, %4 : tensor<32x48xf32>
      "lmhlo.terminator"(%5) : (tensor<32x48xf32>) -> ()
    }) : (memref<32x64xf32>, memref<64x48xf32>, memref<48xf32>, memref<32x48xf32>) -> ()
    "lmhlo.fusion"(%0, %arg3) <{kind = #fusion<kind LOOPS>, operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg7: tensor<32x48xf32>):
      %6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
      %7 = stablehlo.reduce(%arg7 init: %6) applies stablehlo.add across dimensions = [1] : (tensor<32x48xf32>, tensor<f32>) -> tensor<32xf32>
      %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<32xf32>) -> tensor<32x48xf32>
      %9 = stablehlo.divide %arg7, %8 : tensor<32x48xf32>
      "lmhlo.terminator"(%9) : (tensor<32x48xf32>) -> ()
    }) : (memref<32x48xf32>, memref<32x48xf32>) -> ()
    return
  }
}
