// MHLO's own op, and a program in the spellings of 2020.
func @main() {
  %m = mhlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %zero = mhlo.constant dense<0> : tensor<i32>
  %rows = mhlo.constant dense<[1, 1]> : tensor<2xi32>
  %copy = "mhlo.copy"(%m) : (tensor<2x3xi32>) -> tensor<2x3xi32>
  %picked = "mhlo.gather"(%copy, %rows) {
    dimension_numbers = {
      collapsed_slice_dims = dense<0> : tensor<1xi64>, index_vector_dim = 1 : i64,
      offset_dims = dense<1> : tensor<1xi64>, start_index_map = dense<0> : tensor<1xi64>
    },
    slice_sizes = dense<[1, 3]> : tensor<2xi64>
  } : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<2x3xi32>
  %sums = "mhlo.reduce"(%picked, %zero) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = mhlo.add %a, %b : tensor<i32>
    "mhlo.return"(%sum) : (tensor<i32>) -> ()
  }) {dimensions = dense<0> : tensor<1xi64>} : (tensor<2x3xi32>, tensor<i32>) -> tensor<3xi32>
  %ten = mhlo.constant dense<10> : tensor<3xi32>
  %above = "mhlo.compare"(%sums, %ten) {comparison_direction = "GE"} : (tensor<3xi32>, tensor<3xi32>) -> tensor<3xi1>
  check.expect_eq_const %above, dense<[false, true, true]> : tensor<3xi1>
  return
}
