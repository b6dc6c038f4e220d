// The `shape`, `tensor` and `affine` ops with which other producers compute shapes. A cast hides
// the sizes from the types, as a symbolic signature does.

// A broadcast, as onnx-mlir and MHLO's lowering write it.
func.func private @add(%a: tensor<?x?xi32>, %b: tensor<?xi32>) -> tensor<?x?xi32> {
  %sa = shape.shape_of %a : tensor<?x?xi32> -> tensor<2xindex>
  %sb = shape.shape_of %b : tensor<?xi32> -> tensor<?xindex>
  %fits = shape.cstr_broadcastable %sa, %sb : tensor<2xindex>, tensor<?xindex>
  %same = shape.cstr_eq %sa, %sa : tensor<2xindex>, tensor<2xindex>
  %known = shape.const_witness true
  %all = shape.assuming_all %fits, %same, %known
  %sum = shape.assuming %all -> (tensor<?x?xi32>) {
    %open = shape.broadcast %sa, %sb : tensor<2xindex>, tensor<?xindex> -> tensor<?xindex>
    %s = tensor.cast %open : tensor<?xindex> to tensor<2xindex>
    %x = stablehlo.dynamic_broadcast_in_dim %a, %s, dims = [0, 1] : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
    %y = stablehlo.dynamic_broadcast_in_dim %b, %s, dims = [1] : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
    %z = stablehlo.add %x, %y : tensor<?x?xi32>
    shape.assuming_yield %z : tensor<?x?xi32>
  }
  return %sum : tensor<?x?xi32>
}
func.func @main() {
  %a = stablehlo.constant dense<[[10], [20]]> : tensor<2x1xi32>
  %b = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32>
  %x = tensor.cast %a : tensor<2x1xi32> to tensor<?x?xi32>
  %y = tensor.cast %b : tensor<3xi32> to tensor<?xi32>
  %sum = call @add(%x, %y) : (tensor<?x?xi32>, tensor<?xi32>) -> tensor<?x?xi32>
  %z = tensor.cast %sum : tensor<?x?xi32> to tensor<2x3xi32>
  check.expect_eq_const %z, dense<[[11, 12, 13], [21, 22, 23]]> : tensor<2x3xi32>
  return
}

// -----

func.func @main() {
  %data = stablehlo.constant dense<0.0> : tensor<2x3x5xf32>
  %x = tensor.cast %data : tensor<2x3x5xf32> to tensor<?x3x?xf32>
  %any = tensor.cast %x : tensor<?x3x?xf32> to tensor<*xf32>
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %last = arith.constant -1 : index
  %s = shape.shape_of %any : tensor<*xf32> -> !shape.shape
  %head, %tail = "shape.split_at"(%s, %last) : (!shape.shape, index) -> (!shape.shape, !shape.shape)
  %turned = shape.concat %tail, %head : !shape.shape, !shape.shape -> !shape.shape
  %larger = shape.max %s, %turned : !shape.shape, !shape.shape -> !shape.shape
  %met = shape.meet %larger, %larger : !shape.shape, !shape.shape -> !shape.shape
  %one = shape.any %met, %larger : !shape.shape, !shape.shape -> !shape.shape
  %extents = shape.to_extent_tensor %one : !shape.shape -> tensor<3xindex>
  %got = arith.index_cast %extents : tensor<3xindex> to tensor<3xi32>
  check.expect_eq_const %got, dense<[5, 3, 5]> : tensor<3xi32>

  %again = shape.from_extent_tensor %extents : tensor<3xindex>
  %count = shape.num_elements %again : !shape.shape -> !shape.size
  %rank = shape.rank %s : !shape.shape -> !shape.size
  %four = shape.const_size 4
  %two = shape.index_to_size %c2
  %computed = arith.addi %c0, %c2 : index
  %five = shape.get_extent %s, %computed : !shape.shape, index -> !shape.size
  %rows = shape.dim %x, %c0 : tensor<?x3x?xf32>, index -> index
  %quotient = shape.div %count, %four : !shape.size, !shape.size -> !shape.size
  %product = shape.mul %five, %two : !shape.size, !shape.size -> !shape.size
  %sum = shape.add %rank, %rows : !shape.size, index -> !shape.size
  %least = shape.min %five, %four : !shape.size, !shape.size -> !shape.size
  %index = shape.size_to_index %least : !shape.size
  %dimensions = tensor.rank %any : tensor<*xf32>
  %made = shape.from_extents %quotient, %product, %sum, %index, %dimensions : !shape.size, !shape.size, !shape.size, index, index
  %vector = shape.to_extent_tensor %made : !shape.shape -> tensor<5xindex>
  %sizes = arith.index_cast %vector : tensor<5xindex> to tensor<5xi64>
  check.expect_eq_const %sizes, dense<[18, 10, 5, 4, 3]> : tensor<5xi64>

  %given = shape.const_shape [2, 3, 5] : !shape.shape
  %numbers = stablehlo.constant dense<[3, 1]> : tensor<2xi32>
  %column = shape.value_as_shape %numbers : tensor<2xi32> -> !shape.shape
  %0 = shape.shape_eq %s, %given : !shape.shape, !shape.shape
  %1 = shape.shape_eq %s, %turned : !shape.shape, !shape.shape
  %2 = shape.shape_eq %s, %head : !shape.shape, !shape.shape
  %3 = shape.is_broadcastable %s, %column, %tail : !shape.shape, !shape.shape, !shape.shape
  %4 = shape.is_broadcastable %s, %head : !shape.shape, !shape.shape
  %holds = shape.cstr_require %0, "the shapes differ"
  %answers = tensor.from_elements %0, %1, %2, %3, %4 : tensor<5xi1>
  check.expect_eq_const %answers, dense<[true, false, false, true, false]> : tensor<5xi1>
  return
}

// -----

// A size of 1 stretches to 0, and a scalar has no sizes.
func.func @main() {
  %data = stablehlo.constant dense<> : tensor<0x1xf32>
  %x = tensor.cast %data : tensor<0x1xf32> to tensor<?x?xf32>
  %s = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %none = shape.const_shape [] : tensor<0xindex>
  %row = shape.const_shape [1, 4] : tensor<2xindex>
  %both = shape.broadcast %none, %s, %row : tensor<0xindex>, tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
  %sizes = arith.index_cast %both : tensor<2xindex> to tensor<2xi32>
  check.expect_eq_const %sizes, dense<[0, 4]> : tensor<2xi32>
  return
}

// -----

// A reshape, as torch-mlir and onnx-mlir write it.
func.func @main() {
  %data = stablehlo.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %x = tensor.cast %data : tensor<2x3xf32> to tensor<?x?xf32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %half = affine.apply affine_map<(i)[n] -> ((i * n + 1) floordiv 2)>(%rows)[%columns]
  %rest = affine.min affine_map<()[n] -> (-n mod 5, n ceildiv 1)>()[%columns]
  %most = affine.max affine_map<(i) -> (i - 1, 0)>(%rows)
  %sizes = tensor.from_elements %half, %rest : tensor<2xindex>
  %y = tensor.reshape %x(%sizes) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %item = tensor.extract %y[%rest, %c0] : tensor<?x?xf32>
  %filled = tensor.splat %item[%rows] : tensor<?x2xf32>
  %zeros = tensor.empty(%rows) : tensor<?x2xf32>
  %marked = tensor.insert %item into %zeros[%most, %c0] : tensor<?x2xf32>
  %sum = stablehlo.add %filled, %marked : tensor<?x2xf32>
  %z = tensor.cast %sum : tensor<?x2xf32> to tensor<2x2xf32>
  check.expect_eq_const %z, dense<[[5.0, 5.0], [10.0, 5.0]]> : tensor<2x2xf32>
  %square = tensor.from_elements %item, %item : tensor<2x1xf32>
  check.expect_eq_const %square, dense<5.0> : tensor<2x1xf32>
  return
}

// -----

// ONNX's own arithmetic on shapes: Shape, Gather, ReduceProd, Concat and Reshape.
func.func @main() {
  %data = stablehlo.iota dim = 2 : tensor<2x1x3xi32>
  %x = tensor.cast %data : tensor<2x1x3xi32> to tensor<?x?x?xi32>
  %s = shape.shape_of %x : tensor<?x?x?xi32> -> tensor<3xindex>
  %sizes = arith.index_cast %s : tensor<3xindex> to tensor<3xi64>
  %backwards = stablehlo.reverse %sizes, dims = [0] : tensor<3xi64>
  %which = stablehlo.constant dense<[1, 2]> : tensor<2xi64>
  %two = "stablehlo.torch_index_select"(%backwards, %which) {dim = 0 : i64, batch_dims = 0 : i64} : (tensor<3xi64>, tensor<2xi64>) -> tensor<2xi64>
  %one = stablehlo.constant dense<1> : tensor<i64>
  %product = stablehlo.reduce(%two init: %one) applies stablehlo.multiply across dimensions = [0] : (tensor<2xi64>, tensor<i64>) -> tensor<i64>
  %columns = stablehlo.reshape %product : (tensor<i64>) -> tensor<1xi64>
  %places = stablehlo.constant dense<[[7], [0]]> : tensor<2x1xi64>
  %picked = "stablehlo.gather"(%sizes, %places) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>} : (tensor<3xi64>, tensor<2x1xi64>) -> tensor<2xi64>
  %target = stablehlo.dynamic_update_slice %picked, %columns, %one : (tensor<2xi64>, tensor<1xi64>, tensor<i64>) -> tensor<2xi64>
  %y = stablehlo.dynamic_reshape %x, %target : (tensor<?x?x?xi32>, tensor<2xi64>) -> tensor<?x?xi32>
  %doubled = stablehlo.add %y, %y : tensor<?x?xi32>
  %z = tensor.cast %doubled : tensor<?x?xi32> to tensor<3x2xi32>
  check.expect_eq_const %z, dense<[[0, 2], [4, 0], [2, 4]]> : tensor<3x2xi32>
  return
}

// -----

func.func @main() {
  %x = arith.constant dense<[7, -7, 7, -7, 6, 0]> : tensor<6xi8>
  %y = arith.constant dense<[2, 2, -2, -2, -3, 5]> : tensor<6xi8>
  %0 = arith.floordivsi %x, %y : tensor<6xi8>
  check.expect_eq_const %0, dense<[3, -4, -4, 3, -2, 0]> : tensor<6xi8>
  %1 = arith.ceildivsi %x, %y : tensor<6xi8>
  check.expect_eq_const %1, dense<[4, -3, -3, 4, -2, 0]> : tensor<6xi8>
  %2 = arith.divui %x, %y : tensor<6xi8>
  check.expect_eq_const %2, dense<[3, 124, 0, 0, 0, 0]> : tensor<6xi8>
  %3 = arith.ceildivui %x, %y : tensor<6xi8>
  check.expect_eq_const %3, dense<[4, 125, 1, 1, 1, 0]> : tensor<6xi8>
  %4 = arith.remui %x, %y : tensor<6xi8>
  check.expect_eq_const %4, dense<[1, 1, 7, -7, 6, 0]> : tensor<6xi8>
  %5 = arith.minsi %x, %y : tensor<6xi8>
  check.expect_eq_const %5, dense<[2, -7, -2, -7, -3, 0]> : tensor<6xi8>
  %6 = arith.maxsi %x, %y : tensor<6xi8>
  check.expect_eq_const %6, dense<[7, 2, 7, -2, 6, 5]> : tensor<6xi8>
  %7 = arith.minui %x, %y : tensor<6xi8>
  check.expect_eq_const %7, dense<[2, 2, 7, -7, 6, 0]> : tensor<6xi8>
  %8 = arith.maxui %x, %y : tensor<6xi8>
  check.expect_eq_const %8, dense<[7, -7, -2, -2, -3, 5]> : tensor<6xi8>
  %9 = arith.xori %x, %y : tensor<6xi8>
  check.expect_eq_const %9, dense<[5, -5, -7, 7, -5, 5]> : tensor<6xi8>
  %indices = arith.index_castui %x : tensor<6xi8> to tensor<6xindex>
  %10 = arith.index_cast %indices : tensor<6xindex> to tensor<6xi32>
  check.expect_eq_const %10, dense<[7, 249, 7, 249, 6, 0]> : tensor<6xi32>

  // A signed bit is 0 or -1.
  %bits = arith.constant dense<[false, true]> : tensor<2xi1>
  %set = arith.constant dense<true> : tensor<2xi1>
  %11 = arith.minsi %bits, %set : tensor<2xi1>
  check.expect_eq_const %11, dense<true> : tensor<2xi1>
  %12 = arith.maxui %bits, %set : tensor<2xi1>
  check.expect_eq_const %12, dense<true> : tensor<2xi1>
  %13 = arith.ceildivui %bits, %set : tensor<2xi1>
  check.expect_eq_const %13, dense<[false, true]> : tensor<2xi1>
  return
}

// -----

func.func @main() {
  %data = stablehlo.constant dense<0.0> : tensor<2x3xf32>
  %x = tensor.cast %data : tensor<2x3xf32> to tensor<?x?xf32>
  %s = shape.shape_of %x : tensor<?x?xf32> -> tensor<2xindex>
  %row = shape.const_shape [4] : tensor<1xindex>
  // expected-error @+1 {{the shapes do not broadcast: [2, 3] and [4]}}
  %fits = shape.cstr_broadcastable %s, %row : tensor<2xindex>, tensor<1xindex>
  return
}

// -----

// An index that only a run can tell.
func.func @main() -> f32 {
  %data = stablehlo.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %c2 = arith.constant 2 : index
  %three = tensor.extract %data[%c2] : tensor<3xf32>
  %whole = arith.fptosi %three : f32 to i32
  %index = arith.index_cast %whole : i32 to index
  // expected-error @+1 {{the index 3 is outside a range of 3}}
  %item = tensor.extract %data[%index] : tensor<3xf32>
  return %item : f32
}

// -----

func.func @main() {
  %never = shape.const_witness false
  // expected-error @+1 {{the constraint that is assumed does not hold}}
  shape.assuming %never {
  }
  return
}
