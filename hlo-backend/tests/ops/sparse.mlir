// Padding has a column beyond the matrix. It may lie inside a row, and adds nothing.

func.func @main() {
  %values = stablehlo.constant dense<[2.0, 0.0, 0x7FC00000, 3.0, 5.0]> : tensor<5xf32>
  %starts = stablehlo.constant dense<[0, 3, 3, 5]> : tensor<4xi32>
  %columns = stablehlo.constant dense<[1, 2, 9, 0, 2]> : tensor<5xi32>
  %dense = stablehlo.constant dense<[[1.0, 2.0], [4.0, 8.0]]> : tensor<2x2xf32>
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%values, %starts, %columns, %dense)
    : (tensor<5xf32>, tensor<4xi32>, tensor<5xi32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  check.expect_eq_const %0, dense<[[8.0, 16.0], [0.0, 0.0], [3.0, 6.0]]> : tensor<3x2xf32>
  return
}

// -----

func.func @main() {
  %values = stablehlo.constant dense<1.0> : tensor<1xf32>
  %starts = stablehlo.constant dense<[0, 2]> : tensor<2xi32>
  %columns = stablehlo.constant dense<0> : tensor<1xi32>
  // expected-error @+1 {{has a sparse matrix with an index out of range}}
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%values, %starts, %columns, %values)
    : (tensor<1xf32>, tensor<2xi32>, tensor<1xi32>, tensor<1xf32>) -> tensor<1xf32>
  check.expect_eq %0, %values : tensor<1xf32>
  return
}
