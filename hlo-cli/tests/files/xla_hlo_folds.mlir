// RUN: hlo opt --canonicalize %s

func @iota() -> (tensor<2x3xi32>, tensor<2x3xf32>, tensor<300x300xi32>) {
  %rows = "xla_hlo.iota"() {iota_dimension = 0} : () -> tensor<2x3xi32>
  %columns = "xla_hlo.iota"() {iota_dimension = 1} : () -> tensor<2x3xf32>
  %too_large = "xla_hlo.iota"() {iota_dimension = 1} : () -> tensor<300x300xi32>
  return %rows, %columns, %too_large : tensor<2x3xi32>, tensor<2x3xf32>, tensor<300x300xi32>
}

func @convert(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xi8>, tensor<4xi8>, tensor<4xi1>, tensor<2xui8>, tensor<2xf16>, tensor<f32>) {
  %same = "xla_hlo.convert"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %kept = "xla_hlo.convert"(%x) : (tensor<2xf32>) -> tensor<2xi8>
  %floats = xla_hlo.constant dense<[-1.9, 0.0, 300.0, 0x7FC00000]> : tensor<4xf32>
  %saturated = "xla_hlo.convert"(%floats) : (tensor<4xf32>) -> tensor<4xi8>
  %nonzero = "xla_hlo.convert"(%floats) : (tensor<4xf32>) -> tensor<4xi1>
  %integers = xla_hlo.constant dense<[-1, 2049]> : tensor<2xi32>
  %wrapped = "xla_hlo.convert"(%integers) : (tensor<2xi32>) -> tensor<2xui8>
  %rounded = "xla_hlo.convert"(%integers) : (tensor<2xi32>) -> tensor<2xf16>
  %wide = xla_hlo.constant dense<1152921573326323713> : tensor<i64>
  %would_round_twice = "xla_hlo.convert"(%wide) : (tensor<i64>) -> tensor<f32>
  return %same, %kept, %saturated, %nonzero, %wrapped, %rounded, %would_round_twice
    : tensor<2xf32>, tensor<2xi8>, tensor<4xi8>, tensor<4xi1>, tensor<2xui8>, tensor<2xf16>, tensor<f32>
}

func @reshape(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<1x4xf32>, tensor<2x1xi32>) {
  %same = "xla_hlo.reshape"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %square = "xla_hlo.reshape"(%x) : (tensor<4xf32>) -> tensor<2x2xf32>
  %merged = "xla_hlo.reshape"(%square) : (tensor<2x2xf32>) -> tensor<1x4xf32>
  %pair = xla_hlo.constant dense<[1, 2]> : tensor<2xi32>
  %column = "xla_hlo.reshape"(%pair) : (tensor<2xi32>) -> tensor<2x1xi32>
  return %same, %merged, %column : tensor<4xf32>, tensor<1x4xf32>, tensor<2x1xi32>
}

func @transpose(%x: tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>) {
  %same = "xla_hlo.transpose"(%x) {permutation = dense<[0, 1]> : tensor<2xi64>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %kept = "xla_hlo.transpose"(%x) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %same, %kept : tensor<2x2xf32>, tensor<2x2xf32>
}
