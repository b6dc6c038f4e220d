// A bounded stack that grows inside a loop. Expected: 6, the sum of its three live elements.
func.func @main() -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %room = stablehlo.constant dense<2> : tensor<5xi32>
  %empty = stablehlo.set_dimension_size %room, %zero, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %full = stablehlo.while(%stack = %empty) : tensor<?xi32, #stablehlo.bounds<5>>
  cond {
    %size = stablehlo.get_dimension_size %stack, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<i32>
    %more = stablehlo.compare LT, %size, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %size = stablehlo.get_dimension_size %stack, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<i32>
    %next = stablehlo.add %size, %one : tensor<i32>
    %grown = stablehlo.set_dimension_size %room, %next, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
    stablehlo.return %grown : tensor<?xi32, #stablehlo.bounds<5>>
  }
  %sum = stablehlo.reduce(%full init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %sum, dense<6> : tensor<i32>
  return %sum : tensor<i32>
}

// -----

// Only the real elements are summed, reversed and joined.
func.func @main() {
  %data = stablehlo.constant dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %given = stablehlo.constant dense<3> : tensor<i32>
  %size = stablehlo.optimization_barrier %given : tensor<i32>
  %x = stablehlo.set_dimension_size %data, %size, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %ten = stablehlo.constant dense<10> : tensor<i32>
  %sum = stablehlo.reduce(%x init: %ten) applies stablehlo.add across dimensions = [0] : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %sum, dense<18> : tensor<i32>
  %back = stablehlo.reverse %x, dims = [0] : tensor<?xi32, #stablehlo.bounds<5>>
  %both = stablehlo.concatenate %back, %x, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<?xi32, #stablehlo.bounds<10>>
  check.expect_eq_const %both, dense<[4, 1, 3, 3, 1, 4]> : tensor<6xi32>
  %dot = stablehlo.dot %x, %back : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<i32>
  check.expect_eq_const %dot, dense<25> : tensor<i32>
  %last = stablehlo.dynamic_slice %x, %ten, sizes = [2] : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<2xi32>
  check.expect_eq_const %last, dense<[1, 4]> : tensor<2xi32>
  return
}

// -----

// A bound in an attribute or a result type stands for the size.
func.func @main() {
  %data = stablehlo.constant dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %given = stablehlo.constant dense<4> : tensor<i32>
  %size = stablehlo.optimization_barrier %given : tensor<i32>
  %x = stablehlo.set_dimension_size %data, %size, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %tail = stablehlo.slice %x [1:5] : (tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<?xi32, #stablehlo.bounds<4>>
  check.expect_eq_const %tail, dense<[1, 4, 1]> : tensor<3xi32>
  %rows = stablehlo.broadcast_in_dim %tail, dims = [1] : (tensor<?xi32, #stablehlo.bounds<4>>) -> tensor<2x?xi32, #stablehlo.bounds<?, 4>>
  %pairs = stablehlo.reshape %rows : (tensor<2x?xi32, #stablehlo.bounds<?, 4>>) -> tensor<?x2xi32, #stablehlo.bounds<4, ?>>
  check.expect_eq_const %pairs, dense<[[1, 4], [1, 1], [4, 1]]> : tensor<3x2xi32>
  return
}

// -----

// Growing uncovers the hidden elements, also through a call, but only zeros after another op.
func.func @main() {
  %data = stablehlo.constant dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %given = stablehlo.constant dense<2> : tensor<i32>
  %size = stablehlo.optimization_barrier %given : tensor<i32>
  %x = stablehlo.set_dimension_size %data, %size, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %same = call @same(%x) : (tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %whole = stablehlo.set_dimension_size %same, %five, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<5xi32>
  check.expect_eq_const %whole, dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %cut = stablehlo.set_dimension_size %data, %given, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %again = stablehlo.set_dimension_size %cut, %five, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  check.expect_eq_const %again, dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %negated = stablehlo.negate %x : tensor<?xi32, #stablehlo.bounds<5>>
  %grown = stablehlo.set_dimension_size %negated, %five, dim = 0 : (tensor<?xi32, #stablehlo.bounds<5>>, tensor<i32>) -> tensor<5xi32>
  check.expect_eq_const %grown, dense<[-3, -1, 0, 0, 0]> : tensor<5xi32>
  return
}
func.func private @same(%x: tensor<?xi32, #stablehlo.bounds<5>>) -> tensor<?xi32, #stablehlo.bounds<5>> {
  return %x : tensor<?xi32, #stablehlo.bounds<5>>
}

// -----

// A false check of real elements fails.
func.func @main() {
  %data = stablehlo.constant dense<[3, 1, 4, 1, 5]> : tensor<5xi32>
  %given = stablehlo.constant dense<2> : tensor<i32>
  %size = stablehlo.optimization_barrier %given : tensor<i32>
  %x = stablehlo.set_dimension_size %data, %size, dim = 0 : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, #stablehlo.bounds<5>>
  %negated = stablehlo.negate %x : tensor<?xi32, #stablehlo.bounds<5>>
  // expected-error @+1 {{found 3, expected -3}}
  check.expect_eq %x, %negated : tensor<?xi32, #stablehlo.bounds<5>>
  return
}
