// The decompositions in this file are wrong on purpose, so that a result shows which was run.

func.func @main() {
  %x = stablehlo.constant dense<[0.5, -1.0, 2.0]> : tensor<3xf32>
  %erf = stablehlo.composite "chlo.erf" %x {composite_attributes = {mhlo.frontend_attributes = {}}, decomposition = @same, version = 1 : i32} : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_almost_eq_const %erf, dense<[0.5204999, -0.8427008, 0.9953223]> : tensor<3xf32>
  %top:2 = stablehlo.composite "chlo.top_k" %x {composite_attributes = {k = 2 : i64}, decomposition = @zeros, version = 1 : i32} : (tensor<3xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  check.expect_eq_const %top#0, dense<[2.0, 0.5]> : tensor<2xf32>
  check.expect_eq_const %top#1, dense<[2, 0]> : tensor<2xi32>

  // Another version, an unknown op, an unknown attribute, and attributes that break the op's rules.
  %a = stablehlo.composite "chlo.erf" %x {decomposition = @same, version = 2 : i32} : (tensor<3xf32>) -> tensor<3xf32>
  %b = stablehlo.composite "chlo.future" %a {decomposition = @same, version = 1 : i32} : (tensor<3xf32>) -> tensor<3xf32>
  check.expect_eq %b, %x : tensor<3xf32>
  %c:2 = stablehlo.composite "chlo.top_k" %x {composite_attributes = {k = 2 : i64, largest = false}, decomposition = @zeros, version = 1 : i32} : (tensor<3xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  check.expect_eq_const %c#0, dense<0.0> : tensor<2xf32>
  %d:2 = stablehlo.composite "chlo.top_k" %x {composite_attributes = {k = 3 : i64}, decomposition = @zeros, version = 1 : i32} : (tensor<3xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  check.expect_eq_const %d#0, dense<0.0> : tensor<2xf32>
  %e:2 = stablehlo.composite "chlo.top_k" %x {decomposition = @zeros, version = 1 : i32} : (tensor<3xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  check.expect_eq_const %e#0, dense<0.0> : tensor<2xf32>
  return
}

func.func private @same(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}

func.func private @zeros(%x: tensor<3xf32>) -> (tensor<2xf32>, tensor<2xi32>) {
  %values = stablehlo.constant dense<0.0> : tensor<2xf32>
  %indices = stablehlo.constant dense<0> : tensor<2xi32>
  return %values, %indices : tensor<2xf32>, tensor<2xi32>
}

// -----

// A struct is an array of tensors, and an enum a string.
func.func @main() {
  %lhs = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : tensor<3x2xf32>
  %rhs = stablehlo.constant dense<[[[1.0], [1.0]], [[10.0], [0.0]]]> : tensor<2x2x1xf32>
  %sizes = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %r = stablehlo.composite "chlo.ragged_dot" %lhs, %rhs, %sizes {
    composite_attributes = {
      precision_config = ["DEFAULT", "HIGHEST"],
      ragged_dot_dimension_numbers = [dense<> : tensor<0xi64>, dense<> : tensor<0xi64>, dense<1> : tensor<1xi64>,
        dense<1> : tensor<1xi64>, dense<0> : tensor<1xi64>, dense<0> : tensor<1xi64>]
    },
    decomposition = @zeros, version = 1 : i32
  } : (tensor<3x2xf32>, tensor<2x2x1xf32>, tensor<2xi32>) -> tensor<3x1xf32>
  check.expect_eq_const %r, dense<[[3.0], [30.0], [50.0]]> : tensor<3x1xf32>
  return
}

func.func private @zeros(%lhs: tensor<3x2xf32>, %rhs: tensor<2x2x1xf32>, %sizes: tensor<2xi32>) -> tensor<3x1xf32> {
  %r = stablehlo.constant dense<0.0> : tensor<3x1xf32>
  return %r : tensor<3x1xf32>
}

// -----

// Added in order, the ones would stop at 256. The second region is not isolated, so it is no scan's.
func.func @main() {
  %ones = stablehlo.constant dense<1.0> : tensor<4096xbf16>
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %r:2 = stablehlo.composite "chlo.scan" %ones, %zero ({
  ^bb0(%x: tensor<bf16>, %sum: tensor<bf16>):
    %next = stablehlo.add %x, %sum : tensor<bf16>
    stablehlo.return %next, %next : tensor<bf16>, tensor<bf16>
  }) {
    composite_attributes = {dimension = 0 : i64, is_associative = true,
      operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>},
    decomposition = @same, version = 1 : i32
  } : (tensor<4096xbf16>, tensor<bf16>) -> (tensor<4096xbf16>, tensor<bf16>)
  check.expect_eq_const %r#1, dense<4096.0> : tensor<bf16>
  %s:2 = stablehlo.composite "chlo.scan" %ones, %zero ({
  ^bb0(%x: tensor<bf16>, %sum: tensor<bf16>):
    %next = stablehlo.add %x, %zero : tensor<bf16>
    stablehlo.return %next, %next : tensor<bf16>, tensor<bf16>
  }) {
    composite_attributes = {dimension = 0 : i64,
      operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>},
    decomposition = @same, version = 1 : i32
  } : (tensor<4096xbf16>, tensor<bf16>) -> (tensor<4096xbf16>, tensor<bf16>)
  check.expect_eq_const %s#1, dense<0.0> : tensor<bf16>
  return
}

func.func private @same(%x: tensor<4096xbf16>, %y: tensor<bf16>) -> (tensor<4096xbf16>, tensor<bf16>) {
  return %x, %y : tensor<4096xbf16>, tensor<bf16>
}
