// Outside a manual computation a value is the whole tensor, so no resharding changes it.
sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @main() {
  %0 = sdy.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %1 = sdy.propagation_barrier %0 allowed_direction=BACKWARD : tensor<2x2xf32>
  %2 = sdy.all_slice [{"x"}, {}] %1 out_sharding=<@mesh, [{"x"}, {}]> : tensor<2x2xf32>
  %3 = sdy.all_to_all [{"x"}: 0->1] %2 out_sharding=<@mesh, [{}, {"x"}]> : tensor<2x2xf32>
  %4 = sdy.collective_permute %3 out_sharding=<@mesh, [{}, {"y":(1)2}]> : tensor<2x2xf32>
  %5 = sdy.all_gather [{}, {"y":(1)2}] %4 out_sharding=<@mesh, [{}, {}]> : tensor<2x2xf32>
  %6 = sdy.replicated_to_unreduced {"x"} %5 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<2x2xf32>
  %7 = sdy.reduce_scatter [{"x"}, {}] %6 out_sharding=<@mesh, [{"x"}, {}]> : tensor<2x2xf32>
  %8 = sdy.sharded_to_unreduced [{"x"}, {}] %7 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<2x2xf32>
  %9 = sdy.all_reduce {"x"} %8 out_sharding=<@mesh, [{}, {}]> : tensor<2x2xf32>
  %10:2 = sdy.named_computation<"layer">(%9) (%a: tensor<2x2xf32>) {
    %b = sdy.data_flow_edge %a sharding=<@mesh, [{"x", ?}, {?}]> : tensor<2x2xf32>
    %c = stablehlo.multiply %b, %b : tensor<2x2xf32>
    sdy.return %c, %b : tensor<2x2xf32>, tensor<2x2xf32>
  } : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
  %11 = call @same(%10#0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq_const %11, dense<[[1.0, 4.0], [9.0, 16.0]]> : tensor<2x2xf32>
  check.expect_eq %10#1, %0 : tensor<2x2xf32>
  return
}
func.func private @same(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = sdy.func_data_flow_edge %x : tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// The two halves of an axis, in the other order.
sdy.mesh @mesh = <["x"=4]>
func.func @main() {
  %x = sdy.constant dense<[10, 20, 30, 40]> : tensor<4xui32>
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x":(2)2, "x":(1)2}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%tile: tensor<1xui32>) {
    sdy.return %tile : tensor<1xui32>
  } : (tensor<4xui32>) -> tensor<4xui32>
  check.expect_eq_const %0, dense<[10, 30, 20, 40]> : tensor<4xui32>
  return
}

// -----

// An unreduced value is what its parts combine to.
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @main() {
  %x = sdy.constant dense<[[1, 20], [300, 4]]> : tensor<2x2xi32>
  %0:2 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}, {"y"}]>]
      out_shardings=[<@mesh, [{"x"}, {}], unreduced={"y"}>, <@mesh, [{}, {"y"}], unreduced=max{"x"}>] manual_axes={"x", "y"} (%tile: tensor<1x1xi32>) {
    sdy.return %tile, %tile : tensor<1x1xi32>, tensor<1x1xi32>
  } : (tensor<2x2xi32>) -> (tensor<2x1xi32>, tensor<1x2xi32>)
  check.expect_eq_const %0#0, dense<[[21], [304]]> : tensor<2x1xi32>
  check.expect_eq_const %0#1, dense<[[300, 20]]> : tensor<1x2xi32>
  %1 = sdy.manual_computation(%0#0) in_shardings=[<@mesh, [{"x"}, {}], unreduced={"y"}>] out_shardings=[<@mesh, [{"x"}, {}], unreduced={"y"}>] manual_axes={"x", "y"} (%part: tensor<1x1xi32>) {
    %twice = stablehlo.add %part, %part : tensor<1x1xi32>
    sdy.return %twice : tensor<1x1xi32>
  } : (tensor<2x1xi32>) -> tensor<2x1xi32>
  check.expect_eq_const %1, dense<[[42], [608]]> : tensor<2x1xi32>
  return
}
