// In the weak order the zeros are equal, and all NaNs are equal and come last.

func.func @main() {
  %a0 = stablehlo.constant dense<[0x7FC00000, 0xFFC00000, -0.0, 0x7F800000, -1.0, 0xFFC00001]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %b = stablehlo.constant dense<[0xFFC00000, 0x7F800000, 0.0, 0xFFC00000, -0.0, -1.0]> : tensor<6xf32>
  %lt = stablehlo.compare LT, %a, %b, WEAKORDER : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
  check.expect_eq_const %lt, dense<[false, false, false, true, true, false]> : tensor<6xi1>
  %eq = stablehlo.compare EQ, %a, %b, WEAKORDER : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
  check.expect_eq_const %eq, dense<[true, false, true, false, false, false]> : tensor<6xi1>
  %ge = chlo.broadcast_compare %a, %b {comparison_direction = #chlo<comparison_direction GE>, compare_type = #chlo<comparison_type WEAKORDER>} : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
  check.expect_eq_const %ge, dense<[true, true, true, false, false, true]> : tensor<6xi1>
  %places = stablehlo.iota dim = 0 : tensor<6xi32>
  %sorted:2 = "stablehlo.sort"(%b, %places) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
    %less = stablehlo.compare LT, %x, %y, WEAKORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) {dimension = 0 : i64, is_stable = true} : (tensor<6xf32>, tensor<6xi32>) -> (tensor<6xf32>, tensor<6xi32>)
  check.expect_eq_const %sorted#1, dense<[5, 2, 4, 1, 0, 3]> : tensor<6xi32>
  return
}
