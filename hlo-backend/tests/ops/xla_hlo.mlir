// Ops of one operand.
func @main() {
  %x = xla_hlo.constant dense<[-2.0, -0.0, 1.0]> : tensor<3xf32>
  %0 = "xla_hlo.abs"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_eq_const %0, dense<[2.0, 0.0, 1.0]> : tensor<3xf32>
  %1 = "xla_hlo.neg"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_eq_const %1, dense<[2.0, 0.0, -1.0]> : tensor<3xf32>
  %2 = "xla_hlo.exp"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %2, dense<[0.135335, 1.0, 2.718282]> : tensor<3xf32>
  %3 = "xla_hlo.tanh"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %3, dense<[-0.964028, 0.0, 0.761594]> : tensor<3xf32>
  %4 = "xla_hlo.sign"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_eq_const %4, dense<[-1.0, -0.0, 1.0]> : tensor<3xf32>
  %5 = "xla_hlo.sign"(%x) : (tensor<3xf32>) -> tensor<3xi8>
  check.expect_eq_const %5, dense<[-1, 0, 1]> : tensor<3xi8>
  %6 = "xla_hlo.convert"(%x) : (tensor<3xf32>) -> tensor<3xi32>
  check.expect_eq_const %6, dense<[-2, 0, 1]> : tensor<3xi32>
  %7 = "xla_hlo.copy"(%x) : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_eq_const %7, dense<[-2.0, -0.0, 1.0]> : tensor<3xf32>
  %8 = "xla_hlo.iota"() {iota_dimension = 0} : () -> tensor<2x3xi32>
  check.expect_eq_const %8, dense<[[0, 0, 0], [1, 1, 1]]> : tensor<2x3xi32>
  return
}

// -----

// Broadcasting: along named dimensions, of a scalar, and of a size of 1.
func @main() {
  %m = xla_hlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %row = xla_hlo.constant dense<[3, -2, 7]> : tensor<3xi32>
  %column = xla_hlo.constant dense<[10, 20]> : tensor<2xi32>
  %four = xla_hlo.constant dense<4> : tensor<i32>
  %thin = xla_hlo.constant dense<[[2], [5]]> : tensor<2x1xi32>
  %0 = "xla_hlo.add"(%m, %column) {broadcast_dimensions = dense<[0]> : tensor<1xi64>} : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %0, dense<[[11, 12, 13], [24, 25, 26]]> : tensor<2x3xi32>
  %1 = "xla_hlo.sub"(%row, %m) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %1, dense<[[2, -4, 4], [-1, -7, 1]]> : tensor<2x3xi32>
  %2 = "xla_hlo.mul"(%four, %m) : (tensor<i32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %2, dense<[[4, 8, 12], [16, 20, 24]]> : tensor<2x3xi32>
  %3 = "xla_hlo.div"(%m, %row) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %3, dense<[[0, -1, 0], [1, -2, 0]]> : tensor<2x3xi32>
  %4 = "xla_hlo.max"(%m, %thin) : (tensor<2x3xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %4, dense<[[2, 2, 3], [5, 5, 6]]> : tensor<2x3xi32>
  %5 = "xla_hlo.min"(%thin, %row) {broadcast_dimensions = dense<[1]> : tensor<1xi64>} : (tensor<2x1xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %5, dense<[[2, -2, 2], [3, -2, 5]]> : tensor<2x3xi32>
  %6 = "xla_hlo.and"(%m, %four) : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x3xi32>
  check.expect_eq_const %6, dense<[[0, 0, 0], [4, 4, 4]]> : tensor<2x3xi32>
  %7 = "xla_hlo.compare"(%m, %row) {broadcast_dimensions = dense<[1]> : tensor<1xi64>, comparison_direction = "LT"} : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi1>
  check.expect_eq_const %7, dense<[[true, false, true], [false, false, true]]> : tensor<2x3xi1>
  %8 = "xla_hlo.neg"(%m) : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %9 = "xla_hlo.select"(%7, %m, %8) : (tensor<2x3xi1>, tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %9, dense<[[1, -2, 3], [-4, -5, 6]]> : tensor<2x3xi32>
  %10 = "xla_hlo.clamp"(%8, %m, %four) : (tensor<2x3xi32>, tensor<2x3xi32>, tensor<i32>) -> tensor<2x3xi32>
  check.expect_eq_const %10, dense<[[1, 2, 3], [4, 4, 4]]> : tensor<2x3xi32>
  return
}

// -----

// Ops that move elements, a product and a tuple.
func @main() {
  %m = xla_hlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %v = xla_hlo.constant dense<[1, 0]> : tensor<2xi32>
  %zero = xla_hlo.constant dense<0> : tensor<i32>
  %nine = xla_hlo.constant dense<9> : tensor<i32>
  %0 = "xla_hlo.reshape"(%m) : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %0, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %1 = "xla_hlo.transpose"(%m) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xi32>) -> tensor<3x2xi32>
  check.expect_eq_const %1, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  %2 = "xla_hlo.reverse"(%m) {dimensions = dense<[1]> : tensor<1xi64>} : (tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %2, dense<[[3, 2, 1], [6, 5, 4]]> : tensor<2x3xi32>
  %3 = "xla_hlo.broadcast"(%v) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %3, dense<[[1, 0], [1, 0]]> : tensor<2x2xi32>
  %4 = "xla_hlo.broadcast_in_dim"(%v) {broadcast_dimensions = dense<[0]> : tensor<1xi64>} : (tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %4, dense<[[1, 1], [0, 0]]> : tensor<2x2xi32>
  %5 = "xla_hlo.broadcast_in_dim"(%nine) : (tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %5, dense<9> : tensor<2xi32>
  %6 = "xla_hlo.slice"(%m) {start_indices = dense<[1, 1]> : tensor<2xi64>, limit_indices = dense<[2, 3]> : tensor<2xi64>} : (tensor<2x3xi32>) -> tensor<1x2xi32>
  check.expect_eq_const %6, dense<[[5, 6]]> : tensor<1x2xi32>
  %7 = "xla_hlo.dynamic-update-slice"(%m, %6, %zero, %nine) : (tensor<2x3xi32>, tensor<1x2xi32>, tensor<i32>, tensor<i32>) -> tensor<2x3xi32>
  check.expect_eq_const %7, dense<[[1, 5, 6], [4, 5, 6]]> : tensor<2x3xi32>
  %8 = "xla_hlo.pad"(%v, %nine) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[0]> : tensor<1xi64>, interior_padding = dense<[2]> : tensor<1xi64>} : (tensor<2xi32>, tensor<i32>) -> tensor<5xi32>
  check.expect_eq_const %8, dense<[9, 1, 9, 9, 0]> : tensor<5xi32>
  %9 = "xla_hlo.concatenate"(%v, %v) {dimension = 0} : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  check.expect_eq_const %9, dense<[1, 0, 1, 0]> : tensor<4xi32>
  %10 = "xla_hlo.gather"(%m, %v) {index_vector_dim = 1, offset_dims = dense<[0]> : tensor<1xi64>, slice_sizes = dense<[2, 1]> : tensor<2xi64>, collapsed_slice_dims = dense<[1]> : tensor<1xi64>, start_index_map = dense<[1]> : tensor<1xi64>} : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %10, dense<[[2, 1], [5, 4]]> : tensor<2x2xi32>
  %11 = "xla_hlo.dot"(%v, %m) {precision_config = ["DEFAULT", "HIGHEST"]} : (tensor<2xi32>, tensor<2x3xi32>) -> tensor<3xi32>
  check.expect_eq_const %11, dense<[1, 2, 3]> : tensor<3xi32>
  %12 = "xla_hlo.tuple"(%m, %v) : (tensor<2x3xi32>, tensor<2xi32>) -> tuple<tensor<2x3xi32>, tensor<2xi32>>
  %13 = "xla_hlo.get_tuple_element"(%12) {index = 1 : i32} : (tuple<tensor<2x3xi32>, tensor<2xi32>>) -> tensor<2xi32>
  check.expect_eq_const %13, dense<[1, 0]> : tensor<2xi32>
  return
}

// -----

// Batch normalization.
func @main() {
  %x = xla_hlo.constant dense<[[1.0, 2.0], [5.0, 8.0]]> : tensor<2x2xf32>
  %scale = xla_hlo.constant dense<[2.0, 3.0]> : tensor<2xf32>
  %offset = xla_hlo.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %mean = xla_hlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %variance = xla_hlo.constant dense<[3.0, 8.0]> : tensor<2xf32>
  %0 = "xla_hlo.batch_norm_inference"(%x, %scale, %offset, %mean, %variance) {epsilon = 1.0 : f32, feature_index = 1} : (tensor<2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %0, dense<[[0.5, -1.0], [4.5, 5.0]]> : tensor<2x2xf32>
  return
}

// -----

// A loop over a tuple, and a reduction of two inputs whose function returns one.
!state = tuple<tensor<i32>, tensor<f32>>
func @counting(%state: !state) -> tensor<i1> {
  %count = "xla_hlo.get_tuple_element"(%state) {index = 0 : i32} : (!state) -> tensor<i32>
  %three = xla_hlo.constant dense<3> : tensor<i32>
  %more = "xla_hlo.compare"(%count, %three) {comparison_direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %more : tensor<i1>
}
func @squaring(%state: !state) -> !state {
  %count = "xla_hlo.get_tuple_element"(%state) {index = 0 : i32} : (!state) -> tensor<i32>
  %x = "xla_hlo.get_tuple_element"(%state) {index = 1 : i32} : (!state) -> tensor<f32>
  %one = xla_hlo.constant dense<1> : tensor<i32>
  %next = call @combine(%count, %x, %one, %x) : (tensor<i32>, tensor<f32>, tensor<i32>, tensor<f32>) -> !state
  return %next : !state
}
func @combine(%a: tensor<i32>, %x: tensor<f32>, %b: tensor<i32>, %y: tensor<f32>) -> !state {
  %sum = xla_hlo.add %a, %b : tensor<i32>
  %product = xla_hlo.mul %x, %y : tensor<f32>
  %both = "xla_hlo.tuple"(%sum, %product) : (tensor<i32>, tensor<f32>) -> !state
  return %both : !state
}
func @larger(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %0 = xla_hlo.max %a, %b : tensor<i32>
  return %0 : tensor<i32>
}
func @main() {
  %zero = xla_hlo.constant dense<0> : tensor<i32>
  %one = xla_hlo.constant dense<1.0> : tensor<f32>
  %two = xla_hlo.constant dense<2.0> : tensor<f32>
  %start = "xla_hlo.tuple"(%zero, %two) : (tensor<i32>, tensor<f32>) -> !state
  %end = "xla_hlo.while"(%start) {cond = @counting, body = @squaring} : (!state) -> !state
  %power = "xla_hlo.get_tuple_element"(%end) {index = 1 : i32} : (!state) -> tensor<f32>
  check.expect_eq_const %power, dense<256.0> : tensor<f32>

  %m = xla_hlo.constant dense<[[1, 2, 3], [6, 5, 4]]> : tensor<2x3xi32>
  %f = "xla_hlo.convert"(%m) : (tensor<2x3xi32>) -> tensor<2x3xf32>
  %r:2 = "xla_hlo.reduce"(%m, %f, %zero, %one) {computation = @combine, dimensions = dense<1> : tensor<1xi64>}
    : (tensor<2x3xi32>, tensor<2x3xf32>, tensor<i32>, tensor<f32>) -> (tensor<2xi32>, tensor<2xf32>)
  check.expect_eq_const %r#0, dense<[6, 15]> : tensor<2xi32>
  check.expect_eq_const %r#1, dense<[6.0, 120.0]> : tensor<2xf32>
  %top = "xla_hlo.reduce"(%m, %zero) {computation = @larger, dimensions = dense<[0, 1]> : tensor<2xi64>}
    : (tensor<2x3xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %top, dense<6> : tensor<i32>
  return
}

// -----

// Even an unused convolution is refused.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{it has no attributes to say which convolution it is}}
  %0 = "xla_hlo.conv"(%m, %m) : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return
}

// -----

// A broadcast is never guessed.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{needs `broadcast_dimensions`}}
  %0 = "xla_hlo.add"(%m, %v) : (tensor<2x2xi32>, tensor<2xi32>) -> tensor<2x2xi32>
  return
}

// -----

// A result that the loose verifier lets through.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{`stablehlo.dot` breaks}}
  %0 = "xla_hlo.dot"(%m, %m) : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<i32>
  return
}

// -----

// A function that is missing.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{names @absent, which is no function}}
  %0 = "xla_hlo.while"(%v) {cond = @absent, body = @absent} : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

// A function of another type.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{needs @main to have type}}
  %0 = "xla_hlo.while"(%v) {cond = @main, body = @main} : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

// A reduction without initial values.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  %v = xla_hlo.constant dense<1> : tensor<2xi32>
  // expected-error@+1 {{needs an input and an initial value}}
  %0 = "xla_hlo.reduce"(%m) {computation = @main, dimensions = dense<0> : tensor<1xi64>} : (tensor<2x2xi32>) -> tensor<2xi32>
  return
}

// -----

// An iota of booleans is true wherever the index is not 0.
func @main() {
  %0 = "xla_hlo.iota"() {iota_dimension = 0 : i64} : () -> tensor<3xi1>
  check.expect_eq_const %0, dense<[false, true, true]> : tensor<3xi1>
  return
}

// -----

// Broadcasting does not transpose.
func @main() {
  %m = xla_hlo.constant dense<1> : tensor<2x2xi32>
  // expected-error@+1 {{must be empty or the identity}}
  %0 = "xla_hlo.sub"(%m, %m) {broadcast_dimensions = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  return
}
