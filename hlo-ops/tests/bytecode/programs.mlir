// Each case names the first version that can hold it. None spells out a default.

// since 0.9.0
module @model attributes {mhlo.num_replicas = 1 : i32} {
  func.func public @main(%x: tensor<2x3xf32> {tf.aliasing_output = 0 : i32} loc("x"), %n: tensor<i32> loc("n")) -> (tensor<2xf32> {jax.result_info = "result"}) {
    %zero = stablehlo.constant dense<0.0> : tensor<f32> loc(callsite("inner"("model.py":3:4) at "outer"("model.py":9:2)))
    %loop:2 = stablehlo.while(%i = %n, %a = %x) : tensor<i32>, tensor<2x3xf32>
    cond {
      %more = stablehlo.compare GT, %i, %n, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %b = func.call @twice(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32> loc(fused<"note">["a", "b.py":1:1])
      stablehlo.return %i, %b : tensor<i32>, tensor<2x3xf32>
    }
    %sum = stablehlo.reduce(%loop#1 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
    return %sum : tensor<2xf32>
  }
  func.func private @twice(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %y = stablehlo.add %x, %x {my.note = {half = 0.5 : f16, list = [-3 : i8, true, "\FF", f32, 18446744073709551615 : ui64]}} : tensor<2x3xf32>
    return %y : tensor<2x3xf32>
  }
  func.func private @declared(tuple<!stablehlo.token, tensor<?x2x?xf32, #stablehlo.bounds<4, ?, ?>>>, tensor<*xcomplex<f64>>)
}

// -----
// since 0.9.0
func.func @constants() {
  %0 = stablehlo.constant dense<true> : tensor<i1>
  %1 = stablehlo.constant dense<true> : tensor<3xi1>
  %2 = stablehlo.constant dense<false> : tensor<20xi1>
  %3 = stablehlo.constant dense<[true, false, false]> : tensor<3xi1>
  %4 = stablehlo.constant dense<[true, true, true, true, true, true, true, true, false]> : tensor<9xi1>
  %5 = stablehlo.constant dense<true> : tensor<20xi1>
  %6 = stablehlo.constant dense<[-8, -1, 7]> : tensor<3xi4>
  %7 = stablehlo.constant dense<[15, 0]> : tensor<2xui4>
  %8 = stablehlo.constant dense<[(1.0, -2.0), (0.0, 3.0)]> : tensor<2xcomplex<f32>>
  %9 = stablehlo.constant dense<> : tensor<0x2xi64>
  %10 = stablehlo.constant dense<[0x7FC1, 0x8000]> : tensor<2xbf16>
  %11 = stablehlo.constant dense<-9223372036854775808> : tensor<1000000000xi64>
  return
}

// -----
// since 0.9.0
func.func @windows(%x: tensor<1x4x4x1xf32>, %k: tensor<2x2x1x1xf32>, %pad: tensor<2x2xi32>) {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x3x3x1xf32>
  %1 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], pad = [[1, 1], [1, 1]], reverse = [true, false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64, precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision HIGH>]} : (tensor<1x4x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x3x3x1xf32>
  %2 = "stablehlo.dynamic_conv"(%x, %k, %pad) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x1xf32>, tensor<2x2x1x1xf32>, tensor<2x2xi32>) -> tensor<1x?x?x1xf32>
  return
}

// -----
// since 0.9.0
func.func @calls(%x: tensor<2xf32>, %t: !stablehlo.token, %state: tensor<2xui64>, %low: tensor<f32>, %shape: tensor<1xi64>) {
  %0 = stablehlo.custom_call @f(%x) {api_version = 2 : i32, backend_config = "\00\01", called_computations = [@calls], has_side_effect = true, output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>]} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = stablehlo.custom_call @g() {operand_layouts = [], result_layouts = [dense<0> : tensor<1xindex>]} : () -> tensor<2xf32>
  %2 = "stablehlo.send"(%x, %t) {channel_handle = #stablehlo.channel_handle<handle = 0, type = 2>, is_host_transfer = true} : (tensor<2xf32>, !stablehlo.token) -> !stablehlo.token
  %3 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>, channel_handle = #stablehlo.channel_handle<handle = 5, type = 0>, use_global_device_ids} : (tensor<2xf32>) -> tensor<2xf32>
  %4 = stablehlo.rng %low, %low, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<?xf32>
  %5 = stablehlo.dot_general %x, %x, contracting_dims = [] x [] : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %6 = "stablehlo.cross-replica-sum"(%x) {replica_groups = dense<0> : tensor<1x1xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
// since 0.9.0
func.func private @quantized(tensor<!quant.uniform<i8<-127:127>:f32, 0.5:-3>>, tensor<!quant.uniform<u8:bf16, 2.0:200>>)

// -----
// since 0.17.0
func.func @promotion(%x: tensor<2xf32>, %zero: tensor<f32>) {
  %0 = "stablehlo.reduce"(%x, %zero) ({
  ^bb0(%a: tensor<f64>, %b: tensor<f64>):
    stablehlo.return %a : tensor<f64>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<f32>) -> tensor<f64>
  return
}

// -----
// since 0.18.0
func.func private @per_axis(tensor<3x2x!quant.uniform<i4:f32:1, {0.5:1, 0.25:-1}>>)

// -----
// since 0.19.0
func.func @composite() {
  stablehlo.composite "my.op" {decomposition = @composite} : () -> ()
  stablehlo.composite "my.op" {composite_attributes = {k = 2 : i64}, decomposition = @composite, version = 1 : i32} : () -> ()
  return
}

// -----
// since 1.1.0
func.func @batched(%x: tensor<2x3xf32>, %at: tensor<2x1xi32>) {
  %0 = "stablehlo.gather"(%x, %at) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>} : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2xf32>
  return
}

// -----
// since 1.3.0
func.func @typed_ffi() {
  stablehlo.custom_call @f() {api_version = 4 : i32, backend_config = {index = 1 : ui64}} : () -> ()
  stablehlo.custom_call @g() {api_version = 4 : i32} : () -> ()
  return
}

// -----
// since 1.5.0
func.func @variadic(%x: tensor<2xf32>) {
  %0:2 = "stablehlo.all_gather"(%x, %x) {all_gather_dim = 0 : i64, replica_groups = dense<0> : tensor<1x1xi64>} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----
// since 1.6.0
func.func @algorithm(%x: tensor<2xf32>) {
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
// since 1.8.0
func.func @narrow() {
  %0 = stablehlo.constant dense<[-6.0, 0.5]> : tensor<2xf4E2M1FN>
  %1 = stablehlo.constant dense<[-2, 1]> : tensor<2xi2>
  return
}

// -----
// since 1.9.0
func.func @accuracy(%x: tensor<f32>) {
  %0 = stablehlo.exponential %x {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-3, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<f32> loc("f.py":1:2 to :9)
  %1 = stablehlo.negate %x : tensor<f32> loc("f.py":1:2 to 3:4)
  return
}

// -----
// since 1.11.0
sdy.mesh @mesh = <["x"=4, "y"=2], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
func.func @shardy(%x: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(1)2, ?}p1, {?}], replicated={"y"}>}, %t: !stablehlo.token) -> tensor<8x8xf32> {
  %0 = sdy.sharding_constraint %x <mesh<["z"=8]>, [{"z"}, {}]> : tensor<8x8xf32>
  %1:2 = sdy.manual_computation(%0, %t) in_shardings=[<@mesh, [{"x"}, {}]>, <@mesh, []>] out_shardings=[<@mesh, [{"x"}, {}]>, <@mesh, []>] manual_axes={"x", "y"} (%tile: tensor<2x8xf32>, %token: !stablehlo.token) {
    %2 = stablehlo.negate %tile : tensor<2x8xf32>
    sdy.return %2, %token : tensor<2x8xf32>, !stablehlo.token
  } : (tensor<8x8xf32>, !stablehlo.token) -> (tensor<8x8xf32>, !stablehlo.token)
  %3 = stablehlo.custom_call @f(%x) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"y"}>]>, sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, k]) {i=8, j=8, k=8} reduction={j} need_replication={k}, custom>} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %4 = sdy.reshard %x <@mesh, [{"x"}, {}]> {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<8x8xf32>
  %5 = sdy.all_to_all [{"x"}: 0->1] %4 out_sharding=<@mesh, [{}, {"x"}]> : tensor<8x8xf32>
  %6 = sdy.all_gather [{"x"}, {}] %4 out_sharding=<@mesh, [{}, {}]> : tensor<8x8xf32>
  %7 = sdy.constant dense<[true, false]> : tensor<2xi1>
  return %1#0 : tensor<8x8xf32>
}

// -----
// since 1.11.0
func.func @builtin_attributes() attributes {my.unit, no_inline} {
  return
}

// -----
// since 1.13.0
func.func private @buffer(memref<2x3xf32>)

// -----
// since 1.16.0
func.func @mesh_axes(%x: tensor<2xf32>) {
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = "x", size = 4>], device_ids = dense<[3, 2, 1, 0]> : tensor<4xi64>>, axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (1)2>]>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----
// since 1.16.0
sdy.mesh @mesh = <["x"=2]>
func.func @named_mesh(%x: tensor<2xf32>) {
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----
// since 1.22.0
func.func @weak_order(%x: tensor<f32>) {
  %0 = stablehlo.compare LT, %x, %x, WEAKORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return
}

// -----
// since 1.23.0
func.func @base_two(%x: tensor<f32>) {
  %0 = stablehlo.exp2 %x : tensor<f32>
  %1 = stablehlo.log2 %x {result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : tensor<f32>
  return
}

// -----
// since 1.24.0
func.func @fused(%x: tensor<f32>) {
  %0 = "stablehlo.fma"(%x, %x, %x) : (tensor<f32>, tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}

// -----
// since 1.25.0
func.func private @unsigned_float(tensor<f8E5M3FNU>)

// -----
// since 1.27.0
func.func private @narrow_complex(tensor<complex<f16>>, tensor<complex<bf16>>)
