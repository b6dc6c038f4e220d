// A Python callback is an error only if it is reached: here in a branch, in a function that a
// branch calls, and in a loop that makes no trips.
func.func @main() {
  %zero0 = stablehlo.constant dense<0> : tensor<i32>
  %x0 = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %zero, %x = stablehlo.optimization_barrier %zero0, %x0 : tensor<i32>, tensor<2xf32>
  %y = "stablehlo.case"(%zero) ({
    stablehlo.return %x : tensor<2xf32>
  }, {
    %a = stablehlo.custom_call @xla_ffi_python_cpu_callback(%zero) : (tensor<i32>) -> tensor<2xf32>
    stablehlo.return %a : tensor<2xf32>
  }, {
    %a = func.call @raise(%zero) : (tensor<i32>) -> tensor<2xf32>
    stablehlo.return %a : tensor<2xf32>
  }) : (tensor<i32>) -> tensor<2xf32>
  %r:2 = stablehlo.while(%i = %zero, %z = %y) : tensor<i32>, tensor<2xf32>
  cond {
    %more = stablehlo.compare GT, %i, %zero0 : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %a = stablehlo.custom_call @xla_ffi_python_cpu_callback(%zero) : (tensor<i32>) -> tensor<2xf32>
    stablehlo.return %zero0, %a : tensor<i32>, tensor<2xf32>
  }
  check.expect_eq_const %r#1, dense<[1.0, 2.0]> : tensor<2xf32>
  return
}

func.func private @raise(%i: tensor<i32>) -> tensor<2xf32> {
  %a = stablehlo.custom_call @xla_ffi_python_cpu_callback(%i) : (tensor<i32>) -> tensor<2xf32>
  return %a : tensor<2xf32>
}

// -----

// The third trip fails, with the message that the operand chooses.
func.func @main() -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %many = stablehlo.constant dense<1000> : tensor<i32>
  %r = stablehlo.while(%i = %zero) : tensor<i32>
  cond {
    %more = stablehlo.compare LT, %i, %many : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %is_bad = stablehlo.compare EQ, %i, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %j = "stablehlo.if"(%is_bad) ({
      // expected-error@+1 {{a check failed: Too many steps.}}
      %a = stablehlo.custom_call @xla_ffi_python_cpu_callback(%i) {mhlo.backend_config = {error_messages = ["", "No root.", "Too many steps."]}} : (tensor<i32>) -> tensor<i32>
      stablehlo.return %a : tensor<i32>
    }, {
      stablehlo.return %i : tensor<i32>
    }) : (tensor<i1>) -> tensor<i32>
    %next = stablehlo.add %j, %one : tensor<i32>
    stablehlo.return %next : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----

// No message has this index.
func.func @main() -> tensor<i32> {
  %one0 = stablehlo.constant dense<1> : tensor<i32>
  %one = stablehlo.optimization_barrier %one0 : tensor<i32>
  %r = "stablehlo.case"(%one) ({
    stablehlo.return %one : tensor<i32>
  }, {
    // expected-error@+1 {{a Python callback, which cannot run outside Python}}
    %a = stablehlo.custom_call @xla_ffi_python_cpu_callback(%one) {mhlo.backend_config = {error_messages = ["No root."]}} : (tensor<i32>) -> tensor<i32>
    stablehlo.return %a : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}
