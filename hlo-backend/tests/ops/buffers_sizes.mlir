// Sizes and strides are read from a buffer.
func @main() {
  %layout = alloc() : memref<2xi32>
  %layout_known = stablehlo.constant dense<[3, 2]> : tensor<2xi32>
  %layout_hidden = stablehlo.optimization_barrier %layout_known : tensor<2xi32>
  tensor_store %layout_hidden, %layout : memref<2xi32>
  %a = alloc() : memref<6xi32>
  "lmhlo.constant"(%a) {value = dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>} : (memref<6xi32>) -> ()
  %zero = alloc() : memref<i32>
  %sum = alloc() : memref<i32>
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %size = load %layout[%c0] : memref<2xi32>
  %stride = load %layout[%c1] : memref<2xi32>
  %n = index_cast %size : i32 to index
  %step = index_cast %stride : i32 to index
  %v = lmhlo.dynamic_memref_cast %a(%n)[%step] : memref<6xi32> -> memref<?xi32, offset: 0, strides: [?]>
  %squares = alloc(%n) : memref<?xi32>
  "lmhlo.multiply"(%v, %v, %squares) : (memref<?xi32, offset: 0, strides: [?]>, memref<?xi32, offset: 0, strides: [?]>, memref<?xi32>) -> ()
  "lmhlo.reduce"(%squares, %zero, %sum) ({
  ^bb0(%x: memref<i32>, %y: memref<i32>, %z: memref<i32>):
    "lmhlo.add"(%x, %y, %z) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {dimensions = dense<0> : tensor<1xi64>} : (memref<?xi32>, memref<i32>, memref<i32>) -> ()
  "lmhlo.copy"(%squares, %v) : (memref<?xi32>, memref<?xi32, offset: 0, strides: [?]>) -> ()
  dealloc %squares : memref<?xi32>
  %sum_value = tensor_load %sum : memref<i32>
  check.expect_eq_const %sum_value, dense<35> : tensor<i32>
  %a_value = tensor_load %a : memref<6xi32>
  check.expect_eq_const %a_value, dense<[1, 2, 9, 4, 25, 6]> : tensor<6xi32>
  return
}

// -----

// The rank is known only at run time.
func @main() {
  %two = alloc() : memref<i64>
  %two_known = stablehlo.constant dense<2> : tensor<i64>
  %two_hidden = stablehlo.optimization_barrier %two_known : tensor<i64>
  tensor_store %two_hidden, %two : memref<i64>
  %rank = alloc() : memref<index>
  %wide = load %two[] : memref<i64>
  %narrow = index_cast %wide : i64 to index
  store %narrow, %rank[] : memref<index>
  %sizes = alloc() : memref<3xi32>
  %sizes_known = stablehlo.constant dense<[3, 2, 7]> : tensor<3xi32>
  %sizes_hidden = stablehlo.optimization_barrier %sizes_known : tensor<3xi32>
  tensor_store %sizes_hidden, %sizes : memref<3xi32>
  %a = alloc() : memref<6xf32>
  "lmhlo.constant"(%a) {value = dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : tensor<6xf32>} : (memref<6xf32>) -> ()
  %c1 = constant 1 : index
  %n = load %rank[] : memref<index>
  %shape = lmhlo.dynamic_memref_cast %sizes(%n)[%c1] : memref<3xi32> -> memref<?xi32>
  %any = lmhlo.reshape_memref_cast %a(%shape) : (memref<6xf32>, memref<?xi32>) -> memref<*xf32>
  %r = rank %any : memref<*xf32>
  %matrix = memref.cast %any : memref<*xf32> to memref<?x?xf32>
  %x = load %matrix[%r, %c1] : memref<?x?xf32>
  store %x, %a[%c1] : memref<6xf32>
  %t = tensor_load %matrix : memref<?x?xf32>
  %u = stablehlo.negate %t : tensor<?x?xf32>
  tensor_store %u, %matrix : memref<?x?xf32>
  %a_value = tensor_load %a : memref<6xf32>
  check.expect_eq_const %a_value, dense<[-1.0, -6.0, -3.0, -4.0, -5.0, -6.0]> : tensor<6xf32>
  return
}

// -----

// A view grows with each trip, and elements are reached by the counter.
func @main() {
  %i = alloc() : memref<i64>
  "lmhlo.constant"(%i) {value = dense<1> : tensor<i64>} : (memref<i64>) -> ()
  %one = alloc() : memref<i64>
  "lmhlo.constant"(%one) {value = dense<1> : tensor<i64>} : (memref<i64>) -> ()
  %end = alloc() : memref<i64>
  "lmhlo.constant"(%end) {value = dense<4> : tensor<i64>} : (memref<i64>) -> ()
  %a = alloc() : memref<4xi64>
  "lmhlo.constant"(%a) {value = dense<1> : tensor<4xi64>} : (memref<4xi64>) -> ()
  %log = alloc() : memref<4xi64>
  %c1 = constant 1 : index
  "lmhlo.while"(%i, %i) ({
  ^bb0(%x: memref<i64>, %go: memref<i1>):
    "lmhlo.compare"(%x, %end, %go) {comparison_direction = "LT"} : (memref<i64>, memref<i64>, memref<i1>) -> ()
    "lmhlo.terminator"() : () -> ()
  }, {
  ^bb0(%x: memref<i64>, %next: memref<i64>):
    %count = load %x[] : memref<i64>
    %n = index_cast %count : i64 to index
    %head = lmhlo.dynamic_memref_cast %a(%n)[%c1] : memref<4xi64> -> memref<?xi64>
    "lmhlo.add"(%head, %head, %head) : (memref<?xi64>, memref<?xi64>, memref<?xi64>) -> ()
    %second = load %a[%c1] : memref<4xi64>
    store %second, %log[%n] : memref<4xi64>
    "lmhlo.add"(%x, %one, %next) : (memref<i64>, memref<i64>, memref<i64>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) : (memref<i64>, memref<i64>) -> ()
  %a_value = tensor_load %a : memref<4xi64>
  check.expect_eq_const %a_value, dense<[8, 4, 2, 1]> : tensor<4xi64>
  %log_value = tensor_load %log : memref<4xi64>
  check.expect_eq_const %log_value, dense<[0, 1, 2, 4]> : tensor<4xi64>
  return
}

// -----

// Sizes that follow from constants need no waiting, so such a buffer can be returned.
func @main() -> memref<?x?xi32> {
  %c0 = constant 0 : index
  %c1 = constant 1 : index
  %c2 = addi %c1, %c1 : index
  %c4 = muli %c2, %c2 : index
  %a = alloc(%c4) : memref<?xi32>
  "lmhlo.iota"(%a) {iota_dimension = 0 : i64} : (memref<?xi32>) -> ()
  %shape = alloc() : memref<2xindex>
  store %c2, %shape[%c0] : memref<2xindex>
  store %c2, %shape[%c1] : memref<2xindex>
  %square = lmhlo.reshape_memref_cast %a(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
  %square_value = tensor_load %square : memref<?x?xi32>
  check.expect_eq_const %square_value, dense<[[0, 1], [2, 3]]> : tensor<2x2xi32>
  return %square : memref<?x?xi32>
}

// -----

// A buffer is written and freed while one of a run-time size is in use.
func @main() {
  %two = stablehlo.constant dense<2> : tensor<i64>
  %hidden = stablehlo.optimization_barrier %two : tensor<i64>
  %cell = alloc() : memref<i64>
  tensor_store %hidden, %cell : memref<i64>
  %wide = load %cell[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %old = alloc() : memref<2xi32>
  %new = alloc(%n) : memref<?xi32>
  "lmhlo.constant"(%old) {value = dense<[4, 5]> : tensor<2xi32>} : (memref<2xi32>) -> ()
  "lmhlo.copy"(%old, %new) : (memref<2xi32>, memref<?xi32>) -> ()
  dealloc %old : memref<2xi32>
  %out = alloc() : memref<2xi32>
  "lmhlo.copy"(%new, %out) : (memref<?xi32>, memref<2xi32>) -> ()
  %value = tensor_load %out : memref<2xi32>
  check.expect_eq_const %value, dense<[4, 5]> : tensor<2xi32>
  return
}
