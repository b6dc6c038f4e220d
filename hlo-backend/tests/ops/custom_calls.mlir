// The custom calls that stand for ordinary ops. The expected values are worked out in higher precision.

// Near the zeros and the poles, and on both sides of each change of method.
func.func @main() {
  %x0 = stablehlo.constant dense<[1.0e-30, 0.001, 0.5, 0.9999999, 1.0000001, 1.001, 1.5, 1.9999998, 2.001, 7.99, 8.0, 16.5, 1.0e+10, 1.0e+36, -1.0e-30, -0.5, -3.5, -7.001, -1000.25, -2.4570248]> : tensor<20xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<20xf32>
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<20xf32>) -> tensor<20xf32>
  %due = stablehlo.constant dense<[69.07755, 6.907179, 0.5723649, 6.8809484e-08, -6.8809456e-08, -0.0005764205, -0.12078224, -1.00799625e-07, 0.00042307604, 8.505012, 8.525162, 29.277754, 2.2025852e+11, 8.189306e+37, 69.07755, 1.2655121, -1.3090067, -1.6193476, -5912.364, -1.12878425e-07]> : tensor<20xf32>
  check.expect_close %y, %due, max_ulp_difference = 1 : tensor<20xf32>, tensor<20xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0, 2.0, 0.0, -0.0, -1.0, -1.0e+30, 0x7F800000, 0xFF800000, 0x7FC00000, 3.4028235e+38]> : tensor<10xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<10xf32>
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<10xf32>) -> tensor<10xf32>
  %due = stablehlo.constant dense<[0.0, 0.0, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7F800000, 0x7FC00000, 0x7F800000]> : tensor<10xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<10xf32>, tensor<10xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0e-30, 0.001, 1.0, 1.4616321, 1.4617, 1.47, 2.0, 7.99, 8.0, 16.5, 1.0e+10, 1.0e+36, -1.0e-30, -0.25, -2.5, -7.001, -1000.25, -0.504083]> : tensor<18xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<18xf32>
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<18xf32>) -> tensor<18xf32>
  %due = stablehlo.constant dense<[-1.0e+30, -1000.5755, -0.5772157, -1.2036052e-08, 6.562322e-05, 0.008066516, 0.42278433, 2.0143092, 2.0156415, 2.7727513, 23.02585, 82.89307, 1.0e+30, 2.914139, 1.1031567, 1002.08496, 10.050097, 2.7259856e-07]> : tensor<18xf32>
  check.expect_close %y, %due, max_ulp_difference = 1 : tensor<18xf32>, tensor<18xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[0.0, -0.0, -1.0, -1.0e+30, 0x7F800000, 0xFF800000, 0x7FC00000]> : tensor<7xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<7xf32>
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<7xf32>) -> tensor<7xf32>
  %due = stablehlo.constant dense<[0xFF800000, 0x7F800000, 0x7FC00000, 0x7FC00000, 0x7F800000, 0x7FC00000, 0x7FC00000]> : tensor<7xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<7xf32>, tensor<7xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0e-30, 0.001, 0.5, 0.9999999999999998, 1.0000000000000002, 1.001, 1.5, 1.9999999999999996, 2.001, 7.99, 8.0, 16.5, 10000000000.0, 1.0e+36, -1.0e-30, -0.5, -3.5, -7.001, -1000.25]> : tensor<19xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<19xf64>
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<19xf64>) -> tensor<19xf64>
  %due = stablehlo.constant dense<[69.07755278982137, 6.907178885383853, 0.5723649429247001, 1.2816762426960017e-16, -1.2816762426960008e-16, -0.0005763935982833062, -0.12078223763524522, -1.8775396131086232e-16, 0.000423106734800117, 8.50501160608848, 8.525161361065415, 29.277754515040815, 220258509288.81058, 8.189306334778565e+37, 69.07755278982137, 1.2655121234846454, -1.309006684993042, -1.619420145192517, -5912.363970042725]> : tensor<19xf64>
  check.expect_close %y, %due, max_ulp_difference = 4 : tensor<19xf64>, tensor<19xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0, 2.0, 0.0, -0.0, -1.0, -1.0e+30, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 1.7976931348623157e+308]> : tensor<10xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<10xf64>
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<10xf64>) -> tensor<10xf64>
  %due = stablehlo.constant dense<[0.0, 0.0, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000, 0x7FF0000000000000]> : tensor<10xf64>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<10xf64>, tensor<10xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0e-30, 0.001, 1.0, 1.4616321449683622, 1.4617, 1.47, 2.0, 7.99, 8.0, 16.5, 10000000000.0, 1.0e+36, -1.0e-30, -0.25, -2.5, -7.001, -1000.25]> : tensor<17xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<17xf64>
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<17xf64>) -> tensor<17xf64>
  %due = stablehlo.constant dense<[-9.999999999999999e+29, -1000.5755719318103, -0.5772156649015329, -9.241265521729427e-17, 6.56593922936765e-05, 0.008066489011364869, 0.42278433509846713, 2.014309222046224, 2.01564147795561, 2.7727513716226233, 23.025850929890456, 82.89306334778564, 9.999999999999999e+29, 2.9141391202135276, 1.103156640645243, 1002.012484735489, 10.050097693066705]> : tensor<17xf64>
  check.expect_close %y, %due, max_ulp_difference = 4 : tensor<17xf64>, tensor<17xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[0.0, -0.0, -1.0, -1.0e+30, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000]> : tensor<7xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<7xf64>
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<7xf64>) -> tensor<7xf64>
  %due = stablehlo.constant dense<[0xFFF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000, 0x7FF8000000000000, 0x7FF0000000000000, 0x7FF8000000000000, 0x7FF8000000000000]> : tensor<7xf64>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<7xf64>, tensor<7xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0, 3.0, -0.5, 0.0]> : tensor<4xbf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<4xbf16>
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<4xbf16>) -> tensor<4xbf16>
  %due = stablehlo.constant dense<[0.0, 0.69140625, 1.265625, 0x7F80]> : tensor<4xbf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<4xbf16>, tensor<4xbf16>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0, -0.5, 0.0, -2.0]> : tensor<4xf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<4xf16>
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<4xf16>) -> tensor<4xf16>
  %due = stablehlo.constant dense<[-0.5771484375, 0.0364990234375, 0xFC00, 0x7E00]> : tensor<4xf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<4xf16>, tensor<4xf16>
  return
}

// -----

// CHLO's op has no value at zero.
func.func @main() {
  %x0 = stablehlo.constant dense<[0.0, -0.0]> : tensor<2xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<2xf32>
  %y = chlo.digamma %x : tensor<2xf32> -> tensor<2xf32>
  %due = stablehlo.constant dense<[0x7FC00000, 0x7FC00000]> : tensor<2xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<2xf32>, tensor<2xf32>
  return
}

// -----

// These give no values.
func.func @main() {
  %x = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %y = stablehlo.add %x, %x : tensor<2xf32>
  stablehlo.custom_call @dce_sink(%y) {has_side_effect = true} : (tensor<2xf32>) -> ()
  stablehlo.custom_call @control_dep(%x, %y) {has_side_effect = true} : (tensor<2xf32>, tensor<2xf32>) -> ()
  check.expect_eq_const %y, dense<[2.0, 4.0]> : tensor<2xf32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<[0.5, -1.0]> : tensor<2xf32>
  %erf = stablehlo.custom_call @mhlo.erf(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %erf, dense<[0.5204999, -0.8427008]> : tensor<2xf32>
  %tan = stablehlo.custom_call @mhlo.tan(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %tan, dense<[0.5463025, -1.5574077]> : tensor<2xf32>
  %sinh = stablehlo.custom_call @mhlo.sinh(%x) {mhlo.attributes = {}, mhlo.version = 1 : i64} : (tensor<2xf32>) -> tensor<2xf32>
  check.expect_almost_eq_const %sinh, dense<[0.5210953, -1.1752012]> : tensor<2xf32>
  return
}

// -----

// Floats are in total order, and of equal elements the first comes first.
func.func @main() {
  %x = stablehlo.constant dense<[1.0, 0x7FC00000, 0.0, -0.0, 0xFFC00000, 1.0, -3.0]> : tensor<7xf32>
  %top:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 5 : i64, largest = true}} : (tensor<7xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  check.expect_eq_const %top#1, dense<[1, 0, 5, 2, 3]> : tensor<5xi32>
  %low:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 5 : i64, largest = false}} : (tensor<7xf32>) -> (tensor<5xf32>, tensor<5xi32>)
  check.expect_eq_const %low#1, dense<[4, 6, 3, 2, 0]> : tensor<5xi32>
  %rows = stablehlo.constant dense<[[200, 0, 7], [3, 3, 255]]> : tensor<2x3xui8>
  %least:2 = stablehlo.custom_call @mhlo.topk(%rows) {mhlo.attributes = {k = 2 : i64, largest = false}} : (tensor<2x3xui8>) -> (tensor<2x2xui8>, tensor<2x2xi32>)
  check.expect_eq_const %least#0, dense<[[0, 7], [3, 3]]> : tensor<2x2xui8>
  check.expect_eq_const %least#1, dense<[[1, 2], [0, 1]]> : tensor<2x2xi32>
  %most:2 = chlo.top_k(%rows, k = 1, is_stable = false) : tensor<2x3xui8> -> (tensor<2x1xui8>, tensor<2x1xi32>)
  check.expect_eq_const %most#0, dense<[[200], [255]]> : tensor<2x1xui8>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{calls `cpu_lgamma_ffi`, which gives one tensor<2xf32>}}
  %y = stablehlo.custom_call @cpu_lgamma_ffi(%x) : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xi32>
  // expected-error@+1 {{each element is a float}}
  %y = stablehlo.custom_call @cpu_digamma_ffi(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{needs 1 operand, but has 2}}
  %y = stablehlo.custom_call @mhlo.erf(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{needs a `k`}}
  %y:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 3 : i64}} : (tensor<2xf32>) -> (tensor<3xf32>, tensor<3xi32>)
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{as `largest`}}
  %y:2 = stablehlo.custom_call @mhlo.topk(%x) {mhlo.attributes = {k = 2 : i64, largest = "no"}} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xi32>)
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{gives no results}}
  %y = stablehlo.custom_call @dce_sink(%x) {has_side_effect = true} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xf32>
  // expected-error@+1 {{gives no results}}
  %y = stablehlo.custom_call @control_dep(%x, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// A collective as a pair of calls.
func.func private @add(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %c = stablehlo.add %a, %b : tensor<i32>
  return %c : tensor<i32>
}
sdy.mesh @mesh = <["x"=2]>
func.func @main() {
  %in = stablehlo.constant dense<[1, 2, 30, 40]> : tensor<4xi32>
  %out:5 = sdy.manual_computation(%in) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>, <@mesh, [{"x"}]>, <@mesh, [{"x"}]>, <@mesh, [{"x"}]>, <@mesh, [{"x"}]>] manual_axes={"x"} (%x: tensor<2xi32>) {
    %gather0 = stablehlo.custom_call @"all-gather-start"(%x) {mhlo.frontend_attributes = {async_collective_config = "{\22all_gather_dimension\22: 0, \22replica_groups\22: [[1, 0]], \22use_global_device_ids\22: true, \22channel_id\22: 1}"}} : (tensor<2xi32>) -> tensor<4xi32>
    %gather = stablehlo.custom_call @"all-gather-done"(%gather0) : (tensor<4xi32>) -> tensor<4xi32>
    %reduce0 = stablehlo.custom_call @"all-reduce-start"(%x) {called_computations = [@add], mhlo.frontend_attributes = {async_collective_config = "{\22replica_groups\22: [[1, 0]], \22use_global_device_ids\22: true, \22channel_id\22: 1}"}} : (tensor<2xi32>) -> tensor<2xi32>
    %reduce = stablehlo.custom_call @"all-reduce-done"(%reduce0) : (tensor<2xi32>) -> tensor<2xi32>
    %all0 = stablehlo.custom_call @"all-to-all-start"(%x) {mhlo.frontend_attributes = {async_collective_config = "{\22split_dimension\22: 0, \22concat_dimension\22: 0, \22split_count\22: 2, \22replica_groups\22: [[1, 0]], \22channel_id\22: 1}"}} : (tensor<2xi32>) -> tensor<2xi32>
    %all = stablehlo.custom_call @"all-to-all-done"(%all0) : (tensor<2xi32>) -> tensor<2xi32>
    %permute0 = stablehlo.custom_call @"collective-permute-start"(%x) {mhlo.frontend_attributes = {async_collective_config = "{\22permutation\22: [[1, 0]], \22channel_id\22: 1}"}} : (tensor<2xi32>) -> tensor<2xi32>
    %permute = stablehlo.custom_call @"collective-permute-done"(%permute0) : (tensor<2xi32>) -> tensor<2xi32>
    %scatter0 = stablehlo.custom_call @"reduce-scatter-start"(%x) {called_computations = [@add], mhlo.frontend_attributes = {async_collective_config = "{\22scatter_dimension\22: 0, \22tiled\22: true, \22replica_groups\22: [[1, 0]], \22use_global_device_ids\22: true, \22channel_id\22: 1}"}} : (tensor<2xi32>) -> tensor<1xi32>
    %scatter = stablehlo.custom_call @"reduce-scatter-done"(%scatter0) : (tensor<1xi32>) -> tensor<1xi32>
    sdy.return %gather, %reduce, %all, %permute, %scatter : tensor<4xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<1xi32>
  } : (tensor<4xi32>) -> (tensor<8xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[30, 40, 1, 2, 30, 40, 1, 2]> : tensor<8xi32>
  check.expect_eq_const %out#1, dense<[31, 42, 31, 42]> : tensor<4xi32>
  check.expect_eq_const %out#2, dense<[40, 2, 30, 1]> : tensor<4xi32>
  check.expect_eq_const %out#3, dense<[30, 40, 0, 0]> : tensor<4xi32>
  check.expect_eq_const %out#4, dense<[42, 31]> : tensor<2xi32>
  return
}

// -----

func.func @main() {
  %x = stablehlo.iota dim = 0 : tensor<2xi32>
  // expected-error@+1 {{needs the settings of its collective}}
  %y = stablehlo.custom_call @"all-gather-start"(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return
}
