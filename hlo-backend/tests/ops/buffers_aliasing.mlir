// An op reads all its inputs before it writes, however they overlap.
func @main() {
  %a = alloc() : memref<5xi32>
  %a_known = stablehlo.constant dense<[1, 2, 3, 4, 5]> : tensor<5xi32>
  %a_hidden = stablehlo.optimization_barrier %a_known : tensor<5xi32>
  tensor_store %a_hidden, %a : memref<5xi32>
  %low = lmhlo.static_memref_cast %a : memref<5xi32> -> memref<4xi32, offset: 0, strides: [1]>
  %high = lmhlo.static_memref_cast %a : memref<5xi32> -> memref<4xi32, offset: 1, strides: [1]>
  "lmhlo.add"(%low, %high, %high) : (memref<4xi32>, memref<4xi32, offset: 1, strides: [1]>, memref<4xi32, offset: 1, strides: [1]>) -> ()
  "lmhlo.reverse"(%a, %a) {dimensions = dense<0> : tensor<1xi64>} : (memref<5xi32>, memref<5xi32>) -> ()
  %a_value = tensor_load %a : memref<5xi32>
  check.expect_eq_const %a_value, dense<[9, 7, 5, 3, 1]> : tensor<5xi32>
  dealloc %a : memref<5xi32>
  return
}

// -----

// The offset of a static view counts from the allocation; a dynamic view keeps its operand's.
#columns = affine_map<(i, j) -> (j * 4 + i + 1)>
func @main() {
  %a = alloc() : memref<8xi32>
  %a_known = stablehlo.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : tensor<8xi32>
  %a_hidden = stablehlo.optimization_barrier %a_known : tensor<8xi32>
  tensor_store %a_hidden, %a : memref<8xi32>
  %c2 = constant 2 : index
  %c0 = constant 0 : index
  %block = lmhlo.static_memref_cast %a : memref<8xi32> -> memref<3x2xi32, #columns>
  %back = lmhlo.static_memref_cast %block : memref<3x2xi32, #columns> -> memref<2xi32, strided<[-3], offset: 6>>
  %spread = lmhlo.dynamic_memref_cast %block(%c2, %c2)[%c2, %c0] : memref<3x2xi32, #columns> -> memref<?x?xi32, offset: ?, strides: [?, ?]>
  %block_value = tensor_load %block : memref<3x2xi32, #columns>
  check.expect_eq_const %block_value, dense<[[1, 5], [2, 6], [3, 7]]> : tensor<3x2xi32>
  %back_value = tensor_load %back : memref<2xi32, strided<[-3], offset: 6>>
  check.expect_eq_const %back_value, dense<[6, 3]> : tensor<2xi32>
  %spread_value = tensor_load %spread : memref<?x?xi32, offset: ?, strides: [?, ?]>
  check.expect_eq_const %spread_value, dense<[[1, 1], [3, 3]]> : tensor<2x2xi32>
  return
}

// -----

// A callee writes its caller's buffers, whatever their sizes, and may be given one twice.
func @accumulate(%x: memref<?xi32>, %sum: memref<?xi32>) -> memref<?xi32> {
  %c0 = constant 0 : index
  %n = dim %x, %c0 : memref<?xi32>
  %old = alloc(%n) : memref<?xi32>
  memref.copy %sum, %old : memref<?xi32> to memref<?xi32>
  "lmhlo.add"(%x, %sum, %sum) : (memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
  "lmhlo.add"(%x, %sum, %sum) : (memref<?xi32>, memref<?xi32>, memref<?xi32>) -> ()
  return %old : memref<?xi32>
}
func @main() {
  %a = alloc() : memref<2xi32>
  %a_known = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %a_hidden = stablehlo.optimization_barrier %a_known : tensor<2xi32>
  tensor_store %a_hidden, %a : memref<2xi32>
  %any = memref_cast %a : memref<2xi32> to memref<?xi32>
  %before = call @accumulate(%any, %any) : (memref<?xi32>, memref<?xi32>) -> memref<?xi32>
  %a_value = tensor_load %a : memref<2xi32>
  check.expect_eq_const %a_value, dense<[4, 8]> : tensor<2xi32>
  %before_value = tensor_load %before : memref<?xi32>
  check.expect_eq_const %before_value, dense<[1, 2]> : tensor<2xi32>
  return
}

// -----

// A loop may swap its values, and its regions may write what they capture.
func @main() {
  %a = alloc() : memref<i32>
  "lmhlo.constant"(%a) {value = dense<1> : tensor<i32>} : (memref<i32>) -> ()
  %b = alloc() : memref<i32>
  "lmhlo.constant"(%b) {value = dense<10> : tensor<i32>} : (memref<i32>) -> ()
  %tests = alloc() : memref<i32>
  %one = alloc() : memref<i32>
  "lmhlo.constant"(%one) {value = dense<1> : tensor<i32>} : (memref<i32>) -> ()
  %limit = alloc() : memref<i32>
  "lmhlo.constant"(%limit) {value = dense<4> : tensor<i32>} : (memref<i32>) -> ()
  "lmhlo.while"(%a, %b, %a, %b) ({
  ^bb0(%x: memref<i32>, %y: memref<i32>, %go: memref<i1>):
    "lmhlo.add"(%tests, %one, %tests) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.compare"(%tests, %limit, %go) {comparison_direction = "LT"} : (memref<i32>, memref<i32>, memref<i1>) -> ()
    "lmhlo.terminator"() : () -> ()
  }, {
  ^bb0(%x: memref<i32>, %y: memref<i32>, %next_x: memref<i32>, %next_y: memref<i32>):
    "lmhlo.copy"(%y, %next_x) : (memref<i32>, memref<i32>) -> ()
    "lmhlo.add"(%x, %one, %next_y) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) : (memref<i32>, memref<i32>, memref<i32>, memref<i32>) -> ()
  %a_value = tensor_load %a : memref<i32>
  check.expect_eq_const %a_value, dense<11> : tensor<i32>
  %b_value = tensor_load %b : memref<i32>
  check.expect_eq_const %b_value, dense<3> : tensor<i32>
  %tests_value = tensor_load %tests : memref<i32>
  check.expect_eq_const %tests_value, dense<4> : tensor<i32>
  return
}

// -----

// A loop and a branch on tensors.
func @main() {
  %a = alloc() : memref<i32>
  %a_known = stablehlo.constant dense<3> : tensor<i32>
  %a_hidden = stablehlo.optimization_barrier %a_known : tensor<i32>
  tensor_store %a_hidden, %a : memref<i32>
  %r = alloc() : memref<i32>
  %index = alloc() : memref<i64>
  "lmhlo.constant"(%index) {value = dense<4294967296> : tensor<i64>} : (memref<i64>) -> ()
  "lmhlo.while"(%a, %r) ({
  ^bb0(%x: tensor<i32>):
    %limit = stablehlo.constant dense<50> : tensor<i32>
    %go = stablehlo.compare LT, %x, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  }, {
  ^bb0(%x: tensor<i32>):
    %y = stablehlo.multiply %x, %x : tensor<i32>
    stablehlo.return %y : tensor<i32>
  }) : (memref<i32>, memref<i32>) -> ()
  "lmhlo.case"(%index, %a, %r, %r) ({
  ^bb0(%x: tensor<i32>):
    stablehlo.return %x : tensor<i32>
  }, {
  ^bb0(%x: tensor<i32>):
    %y = stablehlo.negate %x : tensor<i32>
    stablehlo.return %y : tensor<i32>
  }) {operandSegmentSizes = array<i32: 1, 2, 1>} : (memref<i64>, memref<i32>, memref<i32>, memref<i32>) -> ()
  %r_value = tensor_load %r : memref<i32>
  check.expect_eq_const %r_value, dense<-81> : tensor<i32>
  return
}

// -----

// A branch works on its operand and on the outputs themselves, here through a view.
func @main() {
  %index = alloc() : memref<i32>
  %index_known = stablehlo.constant dense<1> : tensor<i32>
  %index_hidden = stablehlo.optimization_barrier %index_known : tensor<i32>
  tensor_store %index_hidden, %index : memref<i32>
  %a = alloc() : memref<2xi32>
  "lmhlo.constant"(%a) {value = dense<[1, 2]> : tensor<2xi32>} : (memref<2xi32>) -> ()
  %b = alloc() : memref<2xi32>
  "lmhlo.constant"(%b) {value = dense<[3, 4]> : tensor<2xi32>} : (memref<2xi32>) -> ()
  %all = alloc() : memref<4xi32>
  "lmhlo.constant"(%all) {value = dense<9> : tensor<4xi32>} : (memref<4xi32>) -> ()
  %odd = lmhlo.static_memref_cast %all : memref<4xi32> -> memref<2xi32, strided<[2], offset: 1>>
  "lmhlo.case"(%index, %a, %b, %odd) ({
  ^bb0(%x: memref<2xi32>):
    "lmhlo.copy"(%x, %odd) : (memref<2xi32>, memref<2xi32, strided<[2], offset: 1>>) -> ()
    "lmhlo.terminator"() : () -> ()
  }, {
  ^bb0(%x: memref<2xi32>, %out: memref<2xi32, strided<[2], offset: 1>>):
    "lmhlo.negate"(%x, %x) : (memref<2xi32>, memref<2xi32>) -> ()
    "lmhlo.copy"(%b, %out) : (memref<2xi32>, memref<2xi32, strided<[2], offset: 1>>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {operand_segment_sizes = dense<[1, 2, 1]> : vector<3xi32>} : (memref<i32>, memref<2xi32>, memref<2xi32>, memref<2xi32, strided<[2], offset: 1>>) -> ()
  %all_value = tensor_load %all : memref<4xi32>
  check.expect_eq_const %all_value, dense<[9, -3, 9, -4]> : tensor<4xi32>
  return
}

// -----

// A fusion sees its own stores, and a body on buffers may use what it captures.
func @main() {
  %a = alloc() : memref<3xi32>
  %a_known = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %a_hidden = stablehlo.optimization_barrier %a_known : tensor<3xi32>
  tensor_store %a_hidden, %a : memref<3xi32>
  %ten = alloc() : memref<i32>
  %ten_known = stablehlo.constant dense<10> : tensor<i32>
  %ten_hidden = stablehlo.optimization_barrier %ten_known : tensor<i32>
  tensor_store %ten_hidden, %ten : memref<i32>
  "lmhlo.fusion"() ({
    %x = bufferization.to_tensor %a restrict : memref<3xi32> to tensor<3xi32>
    %y = stablehlo.add %x, %x : tensor<3xi32>
    bufferization.materialize_in_destination %y in writable %a : (tensor<3xi32>, memref<3xi32>) -> ()
    "lmhlo.negate"(%a, %a) : (memref<3xi32>, memref<3xi32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) : () -> ()
  %product = alloc() : memref<i32>
  "lmhlo.map"(%a, %a) ({
  ^bb0(%x: memref<i32>, %y: memref<i32>):
    "lmhlo.multiply"(%x, %ten, %product) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.copy"(%product, %y) : (memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {dimensions = dense<0> : tensor<1xi64>} : (memref<3xi32>, memref<3xi32>) -> ()
  %a_value = tensor_load %a : memref<3xi32>
  check.expect_eq_const %a_value, dense<[-20, -40, -60]> : tensor<3xi32>
  return
}

// -----

// Processes exchange buffers.
func @process(%x: tensor<2xi32>) -> tensor<2xi32> {
  %a = alloc() : memref<2xi32>
  %b = alloc() : memref<2xi32>
  tensor_store %x, %a : memref<2xi32>
  "lmhlo.collective_permute"(%a, %b) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (memref<2xi32>, memref<2xi32>) -> ()
  "lmhlo.all_reduce"(%a, %a) ({
  ^bb0(%p: memref<i32>, %q: memref<i32>, %r: memref<i32>):
    "lmhlo.add"(%p, %q, %r) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_id = {handle = 1, type = 1}, use_global_device_ids = true} : (memref<2xi32>, memref<2xi32>) -> ()
  "lmhlo.add"(%a, %b, %a) : (memref<2xi32>, memref<2xi32>, memref<2xi32>) -> ()
  %y = tensor_load %a : memref<2xi32>
  return %y : tensor<2xi32>
}
func @main() {
  %x = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %y = stablehlo.constant dense<[30, 40]> : tensor<2xi32>
  %out:2 = "interpreter.run_parallel"(%x, %y) {programs = [[@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[31, 42]> : tensor<2xi32>
  check.expect_eq_const %out#1, dense<[32, 44]> : tensor<2xi32>
  return
}

// -----

func @entry() -> tensor<2xi32> {
  %x = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  return %x : tensor<2xi32>
}
func @process() {
  %a = alloc() : memref<2xi32>
  "lmhlo.infeed"(%a) : (memref<2xi32>) -> ()
  "lmhlo.outfeed"(%a) : (memref<2xi32>) -> ()
  %a_value = tensor_load %a : memref<2xi32>
  check.expect_eq_const %a_value, dense<[1, 2]> : tensor<2xi32>
  return
}
func @main() {
  "interpreter.run_parallel"() {programs = [[@process]], infeed = [@entry]} : () -> ()
  return
}

// -----

// A body may change a carried value if it is sure to fill the next buffer.
func @main() {
  %a = alloc() : memref<i32>
  %never = alloc() : memref<i32>
  %limit = alloc() : memref<i32>
  "lmhlo.constant"(%a) {value = dense<1> : tensor<i32>} : (memref<i32>) -> ()
  "lmhlo.constant"(%limit) {value = dense<10> : tensor<i32>} : (memref<i32>) -> ()
  "lmhlo.while"(%a, %a) ({
  ^bb0(%x: memref<i32>, %go: memref<i1>):
    "lmhlo.compare"(%x, %limit, %go) {comparison_direction = "LT"} : (memref<i32>, memref<i32>, memref<i1>) -> ()
    "lmhlo.terminator"() : () -> ()
  }, {
  ^bb0(%x: memref<i32>, %next: memref<i32>):
    "lmhlo.add"(%x, %x, %x) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.add"(%x, %x, %next) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) : (memref<i32>, memref<i32>) -> ()
  %a_value = tensor_load %a : memref<i32>
  check.expect_eq_const %a_value, dense<16> : tensor<i32>
  return
}

// -----

// A free offset makes room for a negative stride, and a function may end as a region does.
func @main() {
  %x = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %a = alloc() : memref<3xi32, strided<[-1], offset: ?>>
  tensor_store %x, %a : memref<3xi32, strided<[-1], offset: ?>>
  %memory = lmhlo.static_memref_cast %a : memref<3xi32, strided<[-1], offset: ?>> -> memref<3xi32>
  %value = tensor_load %memory : memref<3xi32>
  check.expect_eq_const %value, dense<[3, 2, 1]> : tensor<3xi32>
  "lmhlo.terminator"() : () -> ()
}
