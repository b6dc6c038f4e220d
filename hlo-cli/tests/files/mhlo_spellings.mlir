// RUN: hlo opt --stablehlo-legalize-to-hlo %s

// MLIR writes two of MHLO's enums with a dot. The other spelling is read too.
func.func @enums(%state: tensor<2xui64>, %a: tensor<f32>, %shape: tensor<1xi64>) {
  %0:2 = "mhlo.rng_bit_generator"(%state) {rng_algorithm = #mhlo.rng_algorithm<PHILOX>} : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  %1:2 = "mhlo.rng_bit_generator"(%state) {rng_algorithm = #mhlo<rng_algorithm THREE_FRY>} : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  %2 = stablehlo.rng %a, %a, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  return
}

// MHLO broadcasts only one operand.
func.func @collectives(%a: tensor<f32>) {
  %0 = "stablehlo.collective_broadcast"(%a) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>) -> tensor<f32>
  %1:2 = "stablehlo.collective_broadcast"(%a, %a) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>)
  return
}
