module {
  func.func @main(%arg0: memref<32x64xf32>, %arg1: memref<64x48xf32>, %arg2: memref<48xf32>, %arg3: memref<32x48xf32>) {
    %0 = memref.alloc() : memref<32x48xf32>
    "lmhlo.dot_general"(%arg0, %arg1, %0) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (memref<32x64xf32>, memref<64x48xf32>, memref<32x48xf32>) -> ()
    %1 = memref.alloc() : memref<32x48xf32>
    "lmhlo.broadcast_in_dim"(%arg2, %1) <{broadcast_dimensions = dense<1> : tensor<1xi64>}> : (memref<48xf32>, memref<32x48xf32>) -> ()
    %2 = memref.alloc() : memref<32x48xf32>
    "lmhlo.add"(%0, %1, %2) : (memref<32x48xf32>, memref<32x48xf32>, memref<32x48xf32>) -> ()
    %3 = memref.alloc() : memref<32x48xf32>
    "lmhlo.constant"(%3) <{value = dense<0.000000e+00> : tensor<32x48xf32>}> : (memref<32x48xf32>) -> ()
    %4 = memref.alloc() : memref<32x48xf32>
    "lmhlo.maximum"(%2, %3, %4) : (memref<32x48xf32>, memref<32x48xf32>, memref<32x48xf32>) -> ()
    %5 = memref.alloc() : memref<f32>
    "lmhlo.constant"(%5) <{value = dense<0.000000e+00> : tensor<f32>}> : (memref<f32>) -> ()
    %6 = memref.alloc() : memref<32xf32>
    "lmhlo.reduce"(%4, %5, %6) <{dimensions = dense<1> : tensor<1xi64>}> ({
    ^bb0(%arg4: tensor<f32>, %arg5: tensor<f32>):
      %7 = stablehlo.add %arg4, %arg5 : tensor<f32>
      stablehlo.return %7 : tensor<f32>
    }) : (memref<32x48xf32>, memref<f32>, memref<32xf32>) -> ()
    %8 = memref.alloc() : memref<32x48xf32>
    "lmhlo.broadcast_in_dim"(%6, %8) <{broadcast_dimensions = dense<0> : tensor<1xi64>}> : (memref<32xf32>, memref<32x48xf32>) -> ()
    "lmhlo.divide"(%4, %8, %arg3) : (memref<32x48xf32>, memref<32x48xf32>, memref<32x48xf32>) -> ()
    return
  }
}
