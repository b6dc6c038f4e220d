sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  %0 = sdy.constant {note} dense<1> : tensor<2xi32>
  %1 = sdy.all_reduce max { "x" } %x out_sharding = < @mesh , [ {} , {?}p1 ] > : tensor<4x6xf32>
  %2 = "sdy.all_reduce"(%x) <{out_sharding = #sdy.sharding<@mesh,[{},{}]>, reduction_axes = #sdy<axis_ref_list{"x","y":(1)2}>, reduction_op = 0 : i32}> : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %3 = sdy.all_to_all [{"x"}:0 -> 1] %x out_sharding=<@mesh, [{}, {"x"}]> : tensor<4x6xf32>
  %4 = sdy.data_flow_edge %x : tensor<4x6xf32>
  %5 = sdy.propagation_barrier %x allowed_direction=NONE : tensor<4x6xf32>
  %6 = sdy.named_computation<"layer">(%x) out_shardings=[<@mesh, [{"x"}, {}]>] (%y: tensor<4x6xf32>) {
    sdy.return %y : tensor<4x6xf32>
  } {note} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %7 = sdy.reshard %x <mesh<[], device_ids=[3]>, []> : tensor<4x6xf32>
  return
}

// -----

// expected-error @+1 {{two axes have one name}}
sdy.mesh @mesh = <["x"=2, "x"=2]>

// -----

// expected-error @+1 {{must list each device once}}
sdy.mesh @mesh = <["x"=2], device_ids=[1, 1]>

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{there is no mesh @other}}
  %0 = sdy.reshard %x <@other, [{}, {}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{1 dimension(s) are described for a tensor<4x6xf32>}}
  %0 = sdy.reshard %x <@mesh, [{}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{the axis "y":(2)2 is used twice}}
  %0 = sdy.reshard %x <@mesh, [{"y"}, {"y":(2)2}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{is no part of an axis of size 4}}
  %0 = sdy.reshard %x <@mesh, [{"y":(1)3}, {}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{the mesh has no axis "z"}}
  %0 = sdy.all_gather [{"z"}, {}] %x out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{between distinct dimensions}}
  %0 = sdy.all_to_all [{"x"}: 0->2] %x out_sharding=<@mesh, [{"x"}, {}]> : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{stops at least one direction}}
  %0 = sdy.propagation_barrier %x allowed_direction=BOTH : tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{breaks named_computation results}}
  %0 = sdy.named_computation<"f">(%x) (%y: tensor<4x6xf32>) {
    sdy.return %y : tensor<4x6xf32>
  } : (tensor<4x6xf32>) -> tensor<?x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{a tile of the tensor<4x6xf32> is a tensor<2x6xf32>}}
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%t: tensor<4x6xf32>) {
    sdy.return %t : tensor<4x6xf32>
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{invalid `out_shardings`}}
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%t: tensor<2x6xf32>) {
    sdy.return %t : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<400x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{0 sharding(s) are given for 1 value(s)}}
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[] manual_axes={"x"} (%t: tensor<2x6xf32>) {
    sdy.return %t : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{size 6 cannot be cut into 4 tiles}}
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{}, {"y"}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"y"} (%t: tensor<4x1xf32>) {
    sdy.return %t : tensor<4x1xf32>
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  // expected-error @+1 {{must come before its others}}
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"y", "x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%t: tensor<2x6xf32>) {
    sdy.return %t : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=4]>
func.func @f(%x: tensor<4x6xf32>) {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%t: tensor<2x6xf32>) {
    // expected-error @+1 {{belongs to an enclosing manual computation}}
    %1 = sdy.all_reduce {"x"} %t out_sharding=<@mesh, [{}, {}]> : tensor<2x6xf32>
    sdy.return %t : tensor<2x6xf32>
  } : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return
}
