// RUN: hlo opt --split-input-file --verify-diagnostics %s

func @older_spellings(%a: memref<?xf32>, %x: tensor<4xf32>, %i: tensor<i64>) {
  %size = dim %a, 0 : memref<?xf32>
  %less = cmpi "slt", %size, %size : index
  %0 = ceilf %x : tensor<4xf32>
  %1 = "mhlo.dynamic-slice"(%x, %i) {slice_sizes = dense<2> : tensor<1xi64>} : (tensor<4xf32>, tensor<i64>) -> tensor<2xf32>
  %2 = "mhlo.dynamic-update-slice"(%x, %1, %i) : (tensor<4xf32>, tensor<2xf32>, tensor<i64>) -> tensor<4xf32>
  "lmhlo.terminator"() : () -> ()
}

// -----

func @gives_nothing() -> tensor<2xi32> {
  // expected-error@+1 {{has 0 value(s), but the type of @gives_nothing has 1}}
  "lmhlo.terminator"() : () -> ()
}

// -----

func @other_strides(%a: memref<2xi32, strided<[2]>>) {
  // expected-error@+1 {{cannot change the layout}}
  %0 = memref.cast %a : memref<2xi32, strided<[2]>> to memref<2xi32, strided<[1]>>
  return
}
