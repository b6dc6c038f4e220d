// A function may end with the terminator of any dialect.
func.func private @first(%x: tensor<i32>) -> tensor<i32> {
  stablehlo.return %x : tensor<i32>
}
func.func private @second(%x: tensor<i32>) -> tensor<i32> {
  fusion.yield %x : tensor<i32>
}
func.func @main() -> tensor<i32> {
  %0 = stablehlo.constant dense<7> : tensor<i32>
  %1 = call @first(%0) : (tensor<i32>) -> tensor<i32>
  %2 = call @second(%1) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %2, dense<7> : tensor<i32>
  sdy.return %2 : tensor<i32>
}
