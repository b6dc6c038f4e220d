// Softmax runs row by row. kernels: 1, buffers: 0
func.func @main(%x: tensor<40x50xf32>) -> tensor<40x50xf32> {
  %low = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %low) applies stablehlo.maximum across dimensions = [1] : (tensor<40x50xf32>, tensor<f32>) -> tensor<40xf32>
  %1 = stablehlo.broadcast_in_dim %0, dims = [0] : (tensor<40xf32>) -> tensor<40x50xf32>
  %2 = stablehlo.subtract %x, %1 : tensor<40x50xf32>
  %3 = stablehlo.exponential %2 : tensor<40x50xf32>
  %4 = stablehlo.reduce(%3 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<40x50xf32>, tensor<f32>) -> tensor<40xf32>
  %5 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<40xf32>) -> tensor<40x50xf32>
  %6 = stablehlo.divide %3, %5 : tensor<40x50xf32>
  return %6 : tensor<40x50xf32>
}

// -----

// Neither a column sum nor a costly function is computed again for each row. kernels: 2
func.func @main(%x: tensor<40x50xf32>) -> tensor<40x50xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<40x50xf32>, tensor<f32>) -> tensor<50xf32>
  %1 = stablehlo.tanh %0 : tensor<50xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [1] : (tensor<50xf32>) -> tensor<40x50xf32>
  %3 = stablehlo.multiply %x, %2 : tensor<40x50xf32>
  return %3 : tensor<40x50xf32>
}

// -----

// A product reads through transposes and slices, stores transposed, and has an epilogue with two
// outputs. kernels: 1, buffers: 0
func.func @main(%a: tensor<60x40xf32>, %b: tensor<70x50xf32>, %c: tensor<40xf32>) -> (tensor<50x40xf32>, tensor<50x40xi1>) {
  %0 = stablehlo.transpose %a, dims = [1, 0] : (tensor<60x40xf32>) -> tensor<40x60xf32>
  %1 = stablehlo.slice %b [5:65, 0:50] : (tensor<70x50xf32>) -> tensor<60x50xf32>
  %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : (tensor<40x60xf32>, tensor<60x50xf32>) -> tensor<40x50xf32>
  %3 = stablehlo.transpose %2, dims = [1, 0] : (tensor<40x50xf32>) -> tensor<50x40xf32>
  %4 = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<40xf32>) -> tensor<50x40xf32>
  %5 = stablehlo.add %3, %4 : tensor<50x40xf32>
  %6 = stablehlo.compare GT, %5, %4 : (tensor<50x40xf32>, tensor<50x40xf32>) -> tensor<50x40xi1>
  return %5, %6 : tensor<50x40xf32>, tensor<50x40xi1>
}

// -----

// An epilogue of another type leaves the convolution's result in scratch memory. kernels: 1
func.func @main(%x: tensor<2x8x9x9xf32>, %k: tensor<16x8x3x3xf32>) -> tensor<2x16x5x5xi16> {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {stride = [2, 2], pad = [[1, 1], [2, 0]]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x8x9x9xf32>, tensor<16x8x3x3xf32>) -> tensor<2x16x5x5xf32>
  %1 = stablehlo.convert %0 : (tensor<2x16x5x5xf32>) -> tensor<2x16x5x5xi16>
  return %1 : tensor<2x16x5x5xi16>
}

// -----

// Results that are an argument, a constant or each other are copied. kernels: 4, buffers: 0
func.func @main(%x: tensor<6xi32>) -> (tensor<2x3xi32>, tensor<2xi32>, tensor<6xi32>, tensor<6xi32>) {
  %0 = stablehlo.reshape %x : (tensor<6xi32>) -> tensor<2x3xi32>
  %1 = stablehlo.constant dense<[7, 8]> : tensor<2xi32>
  %2 = stablehlo.negate %x : tensor<6xi32>
  return %0, %1, %2, %2 : tensor<2x3xi32>, tensor<2xi32>, tensor<6xi32>, tensor<6xi32>
}

// -----

// A row is read before it is updated in place, in the result's own buffer. kernels: 3, buffers: 1
func.func @main(%x: tensor<50x30xf32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<50x30xf32> {
  %e = stablehlo.exponential %x : tensor<50x30xf32>
  %0 = stablehlo.optimization_barrier %e : tensor<50x30xf32>
  %1 = stablehlo.dynamic_slice %0, %i, %i, sizes = [2, 30] : (tensor<50x30xf32>, tensor<i32>, tensor<i32>) -> tensor<2x30xf32>
  %2 = stablehlo.negate %1 : tensor<2x30xf32>
  %3 = stablehlo.dynamic_update_slice %0, %2, %j, %j : (tensor<50x30xf32>, tensor<2x30xf32>, tensor<i32>, tensor<i32>) -> tensor<50x30xf32>
  return %3 : tensor<50x30xf32>
}

// -----

// A short loop over large tensors is unrolled and fused. kernels: 1
func.func @main(%x: tensor<40000xi32>, %y: tensor<40000xi32>) -> tensor<40000xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:3 = stablehlo.while(%i = %zero, %a = %x, %b = %y) : tensor<i32>, tensor<40000xi32>, tensor<40000xi32>
  cond {
    %end = stablehlo.constant dense<5> : tensor<i32>
    %1 = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %two = stablehlo.constant dense<2> : tensor<i32>
    %1 = stablehlo.add %i, %two : tensor<i32>
    %2 = stablehlo.add %a, %b : tensor<40000xi32>
    stablehlo.return %1, %b, %2 : tensor<i32>, tensor<40000xi32>, tensor<40000xi32>
  }
  return %0#2 : tensor<40000xi32>
}

// -----

// A small loop is one kernel, with the values that it starts from. kernels: 1, buffers: 0
func.func @main(%x: tensor<3x3xi32>) -> tensor<3x3xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %a = %x) : tensor<i32>, tensor<3x3xi32>
  cond {
    %end = stablehlo.constant dense<50> : tensor<i32>
    %1 = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %1 = stablehlo.add %i, %one : tensor<i32>
    %2 = stablehlo.dot_general %a, %x, contracting_dims = [1] x [0] : (tensor<3x3xi32>, tensor<3x3xi32>) -> tensor<3x3xi32>
    stablehlo.return %1, %2 : tensor<i32>, tensor<3x3xi32>
  }
  return %0#1 : tensor<3x3xi32>
}

// -----

// Tuples and tokens vanish, also across a branch. kernels: 1
func.func @main(%pair: tuple<tensor<i1>, tuple<tensor<4xf32>>>, %token: !stablehlo.token) -> (tuple<tensor<4xf32>>, !stablehlo.token) {
  %p = stablehlo.get_tuple_element %pair[0] : (tuple<tensor<i1>, tuple<tensor<4xf32>>>) -> tensor<i1>
  %inner = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<i1>, tuple<tensor<4xf32>>>) -> tuple<tensor<4xf32>>
  %0:2 = "stablehlo.if"(%p) ({
    %x = stablehlo.get_tuple_element %inner[0] : (tuple<tensor<4xf32>>) -> tensor<4xf32>
    stablehlo.return %x, %token : tensor<4xf32>, !stablehlo.token
  }, {
    %x = stablehlo.iota dim = 0 : tensor<4xf32>
    stablehlo.return %x, %token : tensor<4xf32>, !stablehlo.token
  }) : (tensor<i1>) -> (tensor<4xf32>, !stablehlo.token)
  %1 = stablehlo.tuple %0#0 : tuple<tensor<4xf32>>
  return %1, %0#1 : tuple<tensor<4xf32>>, !stablehlo.token
}

// -----

// Sorts by two keys, by a comparator that has none, and for the largest few. kernels: 3
func.func @main(%x: tensor<30x4xf32>, %y: tensor<30x4xui8>, %pivot: tensor<f32>) -> (tensor<30x4xui8>, tensor<30x4xf32>, tensor<30x2xi32>) {
  %0:2 = "stablehlo.sort"(%x, %y) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<ui8>, %d: tensor<ui8>):
    %before = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %tied = stablehlo.compare EQ, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %second = stablehlo.compare GT, %d, %c : (tensor<ui8>, tensor<ui8>) -> tensor<i1>
    %then = stablehlo.and %tied, %second : tensor<i1>
    %either = stablehlo.or %before, %then : tensor<i1>
    stablehlo.return %either : tensor<i1>
  }) {dimension = 0 : i64, is_stable = true} : (tensor<30x4xf32>, tensor<30x4xui8>) -> (tensor<30x4xf32>, tensor<30x4xui8>)
  %1 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %left = stablehlo.maximum %a, %pivot : tensor<f32>
    %right = stablehlo.maximum %b, %pivot : tensor<f32>
    %before = stablehlo.compare LT, %left, %right : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %before : tensor<i1>
  }) {is_stable = true} : (tensor<30x4xf32>) -> tensor<30x4xf32>
  %2:2 = chlo.top_k(%x, k = 2) : tensor<30x4xf32> -> (tensor<30x2xf32>, tensor<30x2xi32>)
  return %0#1, %1, %2#1 : tensor<30x4xui8>, tensor<30x4xf32>, tensor<30x2xi32>
}

// -----

// A product reads a dynamic slice where it lies, clamped as any other. kernels: 1, buffers: 0
func.func @main(%x: tensor<8x30xf32>, %layers: tensor<3x30x40xf32>, %i: tensor<i64>, %j: tensor<i64>) -> tensor<8x38xf32> {
  %0 = stablehlo.dynamic_slice %layers, %i, %i, %j, sizes = [1, 30, 38] : (tensor<3x30x40xf32>, tensor<i64>, tensor<i64>, tensor<i64>) -> tensor<1x30x38xf32>
  %1 = stablehlo.reshape %0 : (tensor<1x30x38xf32>) -> tensor<30x38xf32>
  %2 = stablehlo.dot_general %x, %1, contracting_dims = [1] x [0] : (tensor<8x30xf32>, tensor<30x38xf32>) -> tensor<8x38xf32>
  return %2 : tensor<8x38xf32>
}

// -----

// A complex product is four real ones on copies of the parts. kernels: 8
func.func @main(%a: tensor<20x30xcomplex<f32>>, %b: tensor<30x10xcomplex<f32>>) -> tensor<20x10xcomplex<f32>> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<20x30xcomplex<f32>>, tensor<30x10xcomplex<f32>>) -> tensor<20x10xcomplex<f32>>
  return %0 : tensor<20x10xcomplex<f32>>
}

// -----

// A product widens its operands itself. kernels: 1
func.func @main(%a: tensor<16x1025xi8>, %b: tensor<1025x16xi8>) -> tensor<16x16xi32> {
  %0 = stablehlo.convert %a : (tensor<16x1025xi8>) -> tensor<16x1025xi32>
  %1 = stablehlo.convert %b : (tensor<1025x16xi8>) -> tensor<1025x16xi32>
  %2 = stablehlo.dot_general %0, %1, contracting_dims = [1] x [0] : (tensor<16x1025xi32>, tensor<1025x16xi32>) -> tensor<16x16xi32>
  return %2 : tensor<16x16xi32>
}

// -----

// A batch of tiny products fuses with its producers. kernels: 1, buffers: 0
func.func @main(%a: tensor<300x3x3xf32>, %b: tensor<300x3xf32>) -> tensor<300x3xf32> {
  %0 = stablehlo.abs %a : tensor<300x3x3xf32>
  %1 = stablehlo.dot_general %0, %b, batching_dims = [0] x [0], contracting_dims = [2] x [1] : (tensor<300x3x3xf32>, tensor<300x3xf32>) -> tensor<300x3xf32>
  return %1 : tensor<300x3xf32>
}

// -----

// An update that reads the old elements is computed whole, and then stored in place. kernels: 3, buffers: 1
func.func @main(%a: tensor<300xf32>) -> tensor<300xf32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %u = stablehlo.tanh %a : tensor<300xf32>
  %0 = stablehlo.slice %u [0:298] : (tensor<300xf32>) -> tensor<298xf32>
  %1 = stablehlo.slice %u [2:300] : (tensor<300xf32>) -> tensor<298xf32>
  %2 = stablehlo.add %0, %1 : tensor<298xf32>
  %3 = stablehlo.dynamic_update_slice %u, %2, %one : (tensor<300xf32>, tensor<298xf32>, tensor<i32>) -> tensor<300xf32>
  return %3 : tensor<300xf32>
}
