// Attributes as they were once written are read as today's.
func.func @main(%x: tensor<2x2xf32>, %image: tensor<1x4x1xf32>, %kernel: tensor<2x1x1xf32>) {
  %0 = "stablehlo.transpose"(%x) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "stablehlo.compare"(%x, %x) {comparison_direction = "LT", compare_type = #stablehlo<"comparison_type FLOAT">}
    : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xi1>
  %2 = "stablehlo.dot_general"(%x, %x) {
    dot_dimension_numbers = {
      lhs_batching_dimensions = dense<> : tensor<0xi64>, rhs_batching_dimensions = dense<[]> : tensor<0xi64>,
      lhs_contracting_dimensions = dense<1> : tensor<1xi64>, rhs_contracting_dimensions = dense<0> : tensor<i64>
    },
    precision_config = ["DEFAULT", "HIGHEST"]
  } : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = "stablehlo.convolution"(%image, %kernel) {
    dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1, batch_group_count = 1,
    window_strides = dense<2> : tensor<1xi64>, window_reversal = dense<true> : tensor<1xi1>
  } : (tensor<1x4x1xf32>, tensor<2x1x1xf32>) -> tensor<1x2x1xf32>
  return
}

// -----

func.func @matrix(%x: tensor<2xf32>) {
  // expected-error@+1 {{needs `dimensions` to be an `array<i64: ...>`}}
  %0 = "stablehlo.reverse"(%x) {dimensions = dense<0> : tensor<1x1xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @endless_splat(%x: tensor<2xf32>) {
  // expected-error@+1 {{needs `dimensions` to be an `array<i64: ...>`}}
  %0 = "stablehlo.reverse"(%x) {dimensions = dense<0> : tensor<1000000000000xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @unknown_field(%x: tensor<2xf32>) {
  // expected-error@+1 {{needs `dot_dimension_numbers` to be a `#stablehlo.dot<...>`}}
  %0 = "stablehlo.dot_general"(%x, %x) {dot_dimension_numbers = {contracting = dense<0> : tensor<1xi64>}}
    : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
