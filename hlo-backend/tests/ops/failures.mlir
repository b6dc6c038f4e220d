// Programs that must fail, at the marked op.

func.func @main() {
  %a = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[1.0, 2.0], [3.5, 4.5]]> : tensor<2x2xf32>
  // expected-error@+1 {{at index [1, 0]: found 3.0, expected 3.5 (2 of 4 elements fail)}}
  check.expect_eq %a, %b : tensor<2x2xf32>
  return
}

// -----

func.func @main() {
  %a = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[1.0, 2.0], [3.5, 4.5]]> : tensor<2x2xf32>
  // expected-error@+1 {{expected 3.5 within 0.25}}
  check.expect_almost_eq %a, %b, tolerance = 0.25 : tensor<2x2xf32>
  return
}

// -----

func.func @main() {
  %a = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[1.0, 2.0], [3.0, 0x7FC00000]]> : tensor<2x2xf32>
  // expected-error@+1 {{found 4.0, expected NaN}}
  check.expect_almost_eq %a, %b : tensor<2x2xf32>
  return
}

// -----

func.func @main() {
  %a = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[0x3F800002, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  // expected-error@+1 {{at index [0, 0]}}
  check.expect_close %a, %b, max_ulp_difference = 1 : tensor<2x2xf32>, tensor<2x2xf32>
  return
}

// -----

func.func @main() {
  %a = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %b = stablehlo.constant dense<[[1.0, 2.0], [3.5, 4.5]]> : tensor<2x2xf32>
  // expected-error@+1 {{within 3 ULP}}
  stablehlo.custom_call @check.expect_close(%a, %b) : (tensor<2x2xf32>, tensor<2x2xf32>) -> ()
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{calls `my_kernel`, which is not a known target}}
  stablehlo.custom_call @my_kernel(%x) {has_side_effect = true} : (tensor<2xi32>) -> ()
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{found the infeed queue empty}}
  %y, %done = "stablehlo.infeed"(%start) : (!stablehlo.token) -> (tensor<2xi32>, !stablehlo.token)
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{waits on channel 5, where nothing is sent}}
  %y, %done = "stablehlo.recv"(%start) {channel_handle = #stablehlo.channel_handle<handle = 5, type = 1>} : (!stablehlo.token) -> (tensor<2xi32>, !stablehlo.token)
  return
}

// -----

func.func @main() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{names replica 1, but the replica count is 1}}
  %y = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @first() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{waits for process 1, which never joins it}}
  %y = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xi32>) -> tensor<4xi32>
  return
}
func.func @second() {
  return
}
func.func @main() {
  "interpreter.run_parallel"() {programs = [[@first], [@second]]} : () -> ()
  return
}

// -----

// The error of the process that fails is reported, not that of the one it leaves waiting.
func.func @first() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %y = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xi32>) -> tensor<4xi32>
  return
}
func.func @second() {
  %x = stablehlo.constant dense<1> : tensor<2xi32>
  %start = stablehlo.after_all : !stablehlo.token
  // expected-error@+1 {{found 1, expected 2}}
  check.expect_eq_const %x, dense<2> : tensor<2xi32>
  return
}
func.func @main() {
  "interpreter.run_parallel"() {programs = [[@first], [@second]]} : () -> ()
  return
}

// -----

func.func @main() {
  %index = stablehlo.constant dense<3> : tensor<i64>
  "check.expect_in_bounds"(%index) {size = 4 : i64} : (tensor<i64>) -> ()
  // expected-error@+1 {{index 3 is outside a dimension of size 3}}
  "check.expect_in_bounds"(%index) {size = 3 : i64} : (tensor<i64>) -> ()
  return
}

// -----

func.func @main() {
  // expected-error@+1 {{has its data left out of the file}}
  %a = stablehlo.constant dense_resource<__elided__> : tensor<2xf32>
  check.expect_eq %a, %a : tensor<2xf32>
  return
}
