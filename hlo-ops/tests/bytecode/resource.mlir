func.func @weights() {
  %0 = stablehlo.constant dense_resource<first> : tensor<3xi8>
  %1 = stablehlo.constant dense_resource<second> : tensor<2xf32>
  return
}

{-# dialect_resources: {builtin: {first: "0x010000000102FF", second: "0x400000000000803F000000C0"}} #-}
