module {
  func.func @main(%arg0: memref<64x64xf32>, %arg1: memref<64x64xf32>, %arg2: memref<i32>, %arg3: memref<64x64xf32>) {
    %0 = memref.alloc() : memref<i32>
    "lmhlo.constant"(%0) <{value = dense<0> : tensor<i32>}> : (memref<i32>) -> ()
    %1 = memref.alloc() {hlo.offset = 0 : i64} : memref<64x64xf32>
    "lmhlo.fusion"(%arg1, %1) <{kind = #fusion<kind LOOPS>, operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg4: tensor<64x64xf32>):
      %2 = stablehlo.transpose %arg4, dims = [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
      "lmhlo.terminator"(%2) : (tensor<64x64xf32>) -> ()
    }) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
    %3 = memref.alloc() {hlo.offset = 16384 : i64} : memref<i32>
    "lmhlo.copy"(%arg0, %arg3) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
    "lmhlo.copy"(%0, %3) : (memref<i32>, memref<i32>) -> ()
    "lmhlo.while"() ({
    ^bb0(%arg5: memref<i1>):
      "lmhlo.fusion"(%3, %arg2, %arg5) <{kind = #fusion<kind LOOPS>, operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%arg6: tensor<i32>, %arg7: tensor<i32>):
        %4 = stablehlo.compare LT, %arg6, %arg7 : (tensor<i32>, tensor<i32>) -> tensor<i1>
        "lmhlo.terminator"(%4) : (tensor<i1>) -> ()
      }) : (memref<i32>, memref<i32>, memref<i1>) -> ()
      "lmhlo.terminator"() : () -> ()
    }, {
      %5 = memref.alloc() {hlo.offset = 16448 : i64} : memref<64x64xf32>
      "lmhlo.fusion"(%arg3, %1, %5) <{kind = #fusion<kind CONTRACTION>, operandSegmentSizes = array<i32: 2, 1>}> ({
      ^bb0(%arg8: tensor<64x64xf32>, %arg9: tensor<64x64xf32>):
        %6 = stablehlo.dot_general %arg8, %arg9, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
        "lmhlo.terminator"(%6) : (tensor<64x64xf32>) -> ()
      }) : (memref<64x64xf32>, memref<64x64xf32>, memref<64x64xf32>) -> ()
      "lmhlo.fusion"(%3, %3) <{kind = #fusion<kind LOOPS>, operandSegmentSizes = array<i32: 1, 1>}> ({
      ^bb0(%arg10: tensor<i32>):
        %7 = stablehlo.constant dense<1> : tensor<i32>
        %8 = stablehlo.add %arg10, %7 : tensor<i32>
        "lmhlo.terminator"(%8) : (tensor<i32>) -> ()
      }) : (memref<i32>, memref<i32>) -> ()
      "lmhlo.copy"(%5, %arg3) : (memref<64x64xf32>, memref<64x64xf32>) -> ()
      "lmhlo.terminator"() : () -> ()
    }) : () -> ()
    return
  }
}
