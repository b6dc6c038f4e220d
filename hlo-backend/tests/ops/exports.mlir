// What JAX exports hold beyond ordinary ops.

// Sizes are computed through calls, and shapes follow through a loop.
func.func private @twice(%n: tensor<i32>) -> tensor<1xi32> {
  %sum = stablehlo.add %n, %n : tensor<i32>
  %shape = stablehlo.reshape %sum : (tensor<i32>) -> tensor<1xi32>
  return %shape : tensor<1xi32>
}
func.func @main() {
  %a = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %open = stablehlo.convert %a : (tensor<2xi32>) -> tensor<?xi32>
  %n = stablehlo.get_dimension_size %open, dim = 0 : (tensor<?xi32>) -> tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %fits = stablehlo.compare GE, %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%fits, %n) {error_message = "empty", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  %both = stablehlo.concatenate %open, %open, dim = 0 : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  %r:3 = stablehlo.while(%i = %zero, %size = %n, %x = %both) : tensor<i32>, tensor<i32>, tensor<?xi32>
  cond {
    %more = stablehlo.compare LT, %i, %size : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %shape = func.call @twice(%size) : (tensor<i32>) -> tensor<1xi32>
    %steps = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
    %y = stablehlo.add %x, %steps : tensor<?xi32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %size, %y : tensor<i32>, tensor<i32>, tensor<?xi32>
  }
  // A window of known size at a place that only the run tells.
  %start = stablehlo.reshape %r#0 : (tensor<i32>) -> tensor<1xi32>
  %span = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %limit = stablehlo.add %start, %span : tensor<1xi32>
  %stride = stablehlo.constant dense<1> : tensor<1xi32>
  %end = stablehlo.real_dynamic_slice %r#2, %start, %limit, %stride : (tensor<?xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %fixed = stablehlo.convert %end : (tensor<?xi32>) -> tensor<2xi32>
  check.expect_eq_const %fixed, dense<[5, 8]> : tensor<2xi32>
  return
}

// -----

func.func @main() {
  %no = stablehlo.constant dense<false> : tensor<i1>
  %a = stablehlo.constant dense<7> : tensor<i32>
  %b = stablehlo.constant dense<2> : tensor<i64>
  // expected-error @+1 {{failed: 7 is no multiple of 2, 7}}
  stablehlo.custom_call @shape_assertion(%no, %a, %b) {error_message = "{0} is no multiple of {1}, {0}", has_side_effect = true} : (tensor<i1>, tensor<i32>, tensor<i64>) -> ()
  return
}

// -----

// An assertion about what only the run tells.
func.func @main() {
  %id = stablehlo.replica_id : tensor<ui32>
  %no = stablehlo.compare NE, %id, %id : (tensor<ui32>, tensor<ui32>) -> tensor<i1>
  // expected-error @+1 {{failed: replica 0}}
  stablehlo.custom_call @shape_assertion(%no, %id) {error_message = "replica {0}", has_side_effect = true} : (tensor<i1>, tensor<ui32>) -> ()
  return
}

// -----

// Computed sizes that contradict a static type.
func.func @main() {
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %four = stablehlo.add %two, %two : tensor<1xi32>
  // expected-error @+1 {{stablehlo.dynamic_iota}}
  %x = stablehlo.dynamic_iota %four, dim = 0 : (tensor<1xi32>) -> tensor<3xi32>
  check.expect_eq_const %x, dense<[0, 1, 2]> : tensor<3xi32>
  return
}

// -----

func.func @sum(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.add %a, %b : tensor<f32>
  stablehlo.return %0 : tensor<f32>
}
func.func @greater(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<i1> {
  %0 = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}
func.func @main() {
  %x = stablehlo.constant dense<[3.0, 1.0, 4.0, 2.0]> : tensor<4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.add %one, %one : tensor<1xi32>
  %padding = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %open = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %two, %one, %one, %one, %padding) {called_computations = [@sum]}
    : (tensor<4xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
  %sums = stablehlo.convert %open : (tensor<?xf32>) -> tensor<4xf32>
  check.expect_eq_const %sums, dense<[3.0, 4.0, 5.0, 6.0]> : tensor<4xf32>

  %k = stablehlo.reshape %two : (tensor<1xi32>) -> tensor<i32>
  %top:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<4xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<2xi32>)
  check.expect_eq_const %top#1, dense<[2, 0]> : tensor<2xi32>

  %places = stablehlo.iota dim = 0 : tensor<4xi32>
  %near:2 = stablehlo.custom_call @ApproxTopK(%x, %places, %zero, %k) {called_computations = [@greater], mhlo.backend_config = {reduction_dim = 0, top_k = 3}}
    : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (tensor<3xf32>, tensor<3xi32>)
  check.expect_eq_const %near#1, dense<[2, 0, 3]> : tensor<3xi32>
  %few:2 = stablehlo.custom_call @stablehlo.dynamic_approx_top_k(%x, %places, %zero, %k, %k, %two, %two)
    {called_computations = [@greater], indices_of_shape_operands = dense<[5, 6]> : tensor<2xi64>, mhlo.backend_config = {reduction_dim = 0}}
    : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>) -> (tensor<2xf32>, tensor<?xi32>)
  check.expect_eq_const %few#0, dense<[4.0, 3.0]> : tensor<2xf32>

  %key = stablehlo.constant dense<[1, 2]> : tensor<2xui64>
  %wanted:2 = stablehlo.rng_bit_generator %key, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  %bits:2 = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%key, %two) {rng_algorithm = #stablehlo<rng_algorithm PHILOX>}
    : (tensor<2xui64>, tensor<1xi32>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq %bits#1, %wanted#1 : tensor<2xui32>
  return
}

// -----

// Annotations change nothing.
sdy.mesh @mesh = <["x"=2]>
func.func @main() {
  %a = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %b = sdy.sharding_constraint %a <@mesh, [{"x"}]> : tensor<2xf32>
  %c = sdy.reshard %b <@mesh, [{}]> : tensor<2xf32>
  sdy.sharding_group %c group_id=0 : tensor<2xf32>
  %d = stablehlo.custom_call @Sharding(%c) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<2xf32>
  %e = stablehlo.custom_call @annotate_device_placement(%d) {has_side_effect = true} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_eq %e, %a : tensor<2xf32>
  return
}

// -----

// Four partitions, each of which adds its number to its tile; the second computation sums rows of tiles.
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @main() {
  %a = stablehlo.constant dense<[[10, 20], [30, 40]]> : tensor<2x2xui32>
  %b = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"y"}, {"x"}]>] out_shardings=[<@mesh, [{"y"}, {"x"}]>] manual_axes={"x", "y"} (%tile: tensor<1x1xui32>) {
    %id = stablehlo.partition_id : tensor<ui32>
    %own = stablehlo.reshape %id : (tensor<ui32>) -> tensor<1x1xui32>
    %sum = stablehlo.add %tile, %own : tensor<1x1xui32>
    sdy.return %sum : tensor<1x1xui32>
  } : (tensor<2x2xui32>) -> tensor<2x2xui32>
  check.expect_eq_const %b, dense<[[10, 22], [31, 43]]> : tensor<2x2xui32>
  %c = sdy.manual_computation(%b) in_shardings=[<@mesh, [{"y"}, {"x"}]>] out_shardings=[<@mesh, [{"y"}, {}]>] manual_axes={"x", "y"} (%tile: tensor<?x1xui32>) {
    %sum = "stablehlo.all_reduce"(%tile) ({
    ^bb0(%p: tensor<ui32>, %q: tensor<ui32>):
      %r = stablehlo.add %p, %q : tensor<ui32>
      stablehlo.return %r : tensor<ui32>
    }) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 2], [1, 3]]> : tensor<2x2xi64>, use_global_device_ids} : (tensor<?x1xui32>) -> tensor<?x1xui32>
    sdy.return %sum : tensor<?x1xui32>
  } : (tensor<2x2xui32>) -> tensor<2x1xui32>
  check.expect_eq_const %c, dense<[[32], [74]]> : tensor<2x1xui32>
  return
}

// -----

// The same kind of program without Shardy.
module attributes {mhlo.num_partitions = 2 : i32} {
  func.func @main() {
    %a = stablehlo.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
    %cut = stablehlo.custom_call @Sharding(%a) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<4xi32>) -> tensor<4xi32>
    %tile = stablehlo.custom_call @SPMDFullToShardShape(%cut) {mhlo.sharding = "{manual}"} : (tensor<4xi32>) -> tensor<2xi32>
    %back = stablehlo.reverse %tile, dims = [0] : tensor<2xi32>
    %b = stablehlo.custom_call @SPMDShardToFullShape(%back) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xi32>) -> tensor<4xi32>
    check.expect_eq_const %b, dense<[2, 1, 4, 3]> : tensor<4xi32>
    return
  }
}

// -----

sdy.mesh @mesh = <["x"=2]>
func.func @main() {
  %three = stablehlo.constant dense<1> : tensor<3xi32>
  %a = stablehlo.convert %three : (tensor<3xi32>) -> tensor<?xi32>
  // expected-error @+1 {{cannot share a dimension of size 3 among 2 partitions}}
  sdy.manual_computation(%a) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[] manual_axes={"x"} (%tile: tensor<1xi32>) {
    sdy.return
  } : (tensor<?xi32>) -> ()
  return
}

// -----

// Another platform's call is an error only in a branch that is taken.
func.func private @choose(%platform: tensor<i32> {jax.global_constant = "_platform_index"}) -> tensor<i32> {
  %r = "stablehlo.case"(%platform) ({
    // expected-error @+1 {{calls `cusolver_getrf_ffi`, which is for a GPU or TPU}}
    %x = stablehlo.custom_call @cusolver_getrf_ffi(%platform) : (tensor<i32>) -> tensor<i32>
    stablehlo.return %x : tensor<i32>
  }, {
    %x = stablehlo.custom_call @tpu_custom_call(%platform) : (tensor<i32>) -> tensor<i32>
    stablehlo.return %x : tensor<i32>
  }, {
    stablehlo.return %platform : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}
func.func @main() {
  %cpu = stablehlo.constant dense<2> : tensor<i32>
  %r = call @choose(%cpu) : (tensor<i32>) -> tensor<i32>
  check.expect_eq %r, %cpu : tensor<i32>
  %cuda = stablehlo.subtract %r, %cpu : tensor<i32>
  %s = call @choose(%cuda) : (tensor<i32>) -> tensor<i32>
  check.expect_eq %s, %cuda : tensor<i32>
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{calls `xla_ffi_python_cpu_callback`, a Python callback}}
  stablehlo.custom_call @xla_ffi_python_cpu_callback() {has_side_effect = true} : () -> ()
  return
}

// -----

// A matrix in compressed rows, one of them empty and with an entry of padding, times a dense one.
func.func @main() {
  %values = stablehlo.constant dense<[2.0, -1.0, 3.0, 9.0]> : tensor<4xf32>
  %starts = stablehlo.constant dense<[0, 2, 2, 3]> : tensor<4xi32>
  %columns = stablehlo.constant dense<[0, 1, 1, 2]> : tensor<4xi32>
  %dense = stablehlo.constant dense<[[1.0, 2.0], [4.0, 8.0]]> : tensor<2x2xf32>
  %0 = stablehlo.custom_call @cpu_csr_sparse_dense_ffi(%values, %starts, %columns, %dense)
    : (tensor<4xf32>, tensor<4xi32>, tensor<4xi32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  check.expect_eq_const %0, dense<[[-2.0, -4.0], [0.0, 0.0], [12.0, 24.0]]> : tensor<3x2xf32>
  return
}
