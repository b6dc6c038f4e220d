module {
  func.func @main(%arg0: memref<64x64xf32>, %arg1: memref<64x64xf32>, %arg2: memref<i32>, %arg3: memref<64x64xf32>) {
    %0 = memref.alloc() : memref<i32>
    "lmhlo.constant"(%0) <{value = dense<0> : tensor<i32>}> : (memref<i32>) -> ()
    %1 = memref.alloc() : memref<64x64xf32>
    %2 = memref.alloc() : memref<i32>
    "lmhlo.copy"(%arg0, %arg3) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
    "lmhlo.copy"(%arg1, %1) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
    "lmhlo.copy"(%0, %2) : (memref<i32>, memref<i32>) -> ()
    "lmhlo.while"() ({
    ^bb0(%arg4: memref<i1>):
      "lmhlo.compare"(%2, %arg2, %arg4) <{comparison_direction = #stablehlo<comparison_direction LT>}> : (memref<i32>, memref<i32>, memref<i1>) -> ()
      "lmhlo.terminator"() : () -> ()
    }, {
      %3 = memref.alloc() : memref<64x64xf32>
      "lmhlo.transpose"(%1, %3) <{permutation = dense<[1, 0]> : tensor<2xi64>}> : (memref<64x64xf32>, memref<64x64xf32>) -> ()
      %4 = memref.alloc() : memref<64x64xf32>
      "lmhlo.dot_general"(%arg3, %3, %4) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>) -> ()
      %5 = memref.alloc() : memref<i32>
      "lmhlo.constant"(%5) <{value = dense<1> : tensor<i32>}> : (memref<i32>) -> ()
      %6 = memref.alloc() : memref<i32>
      "lmhlo.add"(%2, %5, %6) : (memref<i32>, memref<i32>, memref<i32>) -> ()
      "lmhlo.copy"(%4, %arg3) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
      "lmhlo.copy"(%6, %2) : (memref<i32>, memref<i32>) -> ()
      "lmhlo.terminator"() : () -> ()
    }) : () -> ()
    return
  }
}
