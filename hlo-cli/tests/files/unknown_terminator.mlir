// RUN: hlo opt --allow-unregistered-dialect --hlo-prepare --verify-diagnostics %s

// MLIR lets an unregistered op end a function, but what it returns is not known.
func.func private @f(%x: tensor<2xf32>) -> tensor<4000000xf32> {
  // expected-error @+1 {{it ends a function, but is not a known terminator}}
  "other.return"(%x) : (tensor<2xf32>) -> ()
}
func.func @main(%x: tensor<2xf32>) -> tensor<4000000xf32> {
  %0 = call @f(%x) : (tensor<2xf32>) -> tensor<4000000xf32>
  return %0 : tensor<4000000xf32>
}
