// RUN: hlo opt --split-input-file --verify-diagnostics %s
// Each rule of `xla_hlo`, after an op that keeps it.

func @constant() {
  "xla_hlo.constant"() {value = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  return
}
// -----
func @constant() {
  // expected-error@+1 {{breaks constant}}
  "xla_hlo.constant"() {value = dense<1.0> : tensor<2xf32>} : () -> tensor<3xf32>
  return
}
// -----
func @abs(%a: tensor<2xi8>) {
  "xla_hlo.abs"(%a) : (tensor<2xi8>) -> tensor<2xi8>
  return
}
// -----
func @abs(%a: tensor<?xf32>) {
  // expected-error@+1 {{static shape}}
  "xla_hlo.abs"(%a) : (tensor<?xf32>) -> tensor<?xf32>
  return
}
// -----
func @abs(%a: tensor<*xf32>) {
  // expected-error@+1 {{static shape}}
  "xla_hlo.abs"(%a) : (tensor<*xf32>) -> tensor<*xf32>
  return
}
// -----
func @abs(%a: tensor<2xcomplex<f32>>) {
  // expected-error@+1 {{static shape}}
  "xla_hlo.abs"(%a) : (tensor<2xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  return
}
// -----
func @neg(%a: tensor<2xf32>) {
  // expected-error@+1 {{same_type}}
  "xla_hlo.neg"(%a) : (tensor<2xf32>) -> tensor<3xf32>
  return
}
// -----
func @exp(%a: tensor<2xf32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.exp"(%a) : (tensor<2xf32>) -> tensor<2xi32>
  return
}
// -----
func @tanh(%a: tensor<2xf16>) {
  "xla_hlo.tanh"(%a) : (tensor<2xf16>) -> tensor<2xf16>
  return
}
// -----
func @tanh(%a: tensor<2xi32>) {
  // expected-error@+1 {{float}}
  "xla_hlo.tanh"(%a) : (tensor<2xi32>) -> tensor<2xi32>
  return
}
// -----
func @convert(%a: tensor<2xf32>) {
  "xla_hlo.convert"(%a) : (tensor<2xf32>) -> tensor<2xi1>
  return
}
// -----
func @convert(%a: tensor<2xf32>) {
  // expected-error@+1 {{same_shape}}
  "xla_hlo.convert"(%a) : (tensor<2xf32>) -> tensor<3xi1>
  return
}
// -----
func @sign(%a: tensor<2xf32>) {
  // expected-error@+1 {{same_shape}}
  "xla_hlo.sign"(%a) : (tensor<2xf32>) -> tensor<1x2xf32>
  return
}
// -----
func @add(%a: tensor<2xi32>, %b: tensor<i32>) {
  "xla_hlo.add"(%a, %b) : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return
}
// -----
func @add(%a: tensor<2xi32>, %b: tensor<2xf32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.add"(%a, %b) : (tensor<2xi32>, tensor<2xf32>) -> tensor<2xi32>
  return
}
// -----
func @add(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  // expected-error@+1 {{constant of integers}}
  "xla_hlo.add"(%a, %b) {broadcast_dimensions = dense<0.0> : tensor<1xf32>} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return
}
// -----
func @and(%a: tensor<2xi1>, %b: tensor<2xi1>) {
  "xla_hlo.and"(%a, %b) : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}
// -----
func @compare(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  "xla_hlo.compare"(%a, %b) {comparison_direction = "EQ"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}
// -----
func @compare(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  // expected-error@+1 {{needs `comparison_direction`}}
  "xla_hlo.compare"(%a, %b) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}
// -----
func @compare(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  // expected-error@+1 {{EQ, NE, GE, GT, LE, LT}}
  "xla_hlo.compare"(%a, %b) {comparison_direction = "NEAR"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}
// -----
func @compare(%a: tensor<2xi32>, %b: tensor<3xi32>) {
  // expected-error@+1 {{same_shape}}
  "xla_hlo.compare"(%a, %b) {comparison_direction = "EQ"} : (tensor<2xi32>, tensor<3xi32>) -> tensor<2xi1>
  return
}
// -----
func @compare(%a: tensor<2xi32>, %b: tensor<2xi32>) {
  // expected-error@+1 {{boolean}}
  "xla_hlo.compare"(%a, %b) {comparison_direction = "EQ"} : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return
}
// -----
func @select(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  "xla_hlo.select"(%a, %b, %c) : (tensor<i1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @select(%a: tensor<2xi1>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  "xla_hlo.select"(%a, %b, %c) : (tensor<2xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @select(%a: tensor<2xi8>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error@+1 {{boolean}}
  "xla_hlo.select"(%a, %b, %c) : (tensor<2xi8>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @select(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // expected-error@+1 {{select choices}}
  "xla_hlo.select"(%a, %b, %c) : (tensor<i1>, tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}
// -----
func @select(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<2xi32>) {
  // expected-error@+1 {{select choices}}
  "xla_hlo.select"(%a, %b, %c) : (tensor<i1>, tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}
// -----
func @select(%a: tensor<3xi1>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error@+1 {{select pred}}
  "xla_hlo.select"(%a, %b, %c) : (tensor<3xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @clamp(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  "xla_hlo.clamp"(%a, %b, %c) : (tensor<f32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @clamp(%a: tensor<2xf32>, %b: tensor<2xf32>, %c: tensor<f32>) {
  "xla_hlo.clamp"(%a, %b, %c) : (tensor<2xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
func @clamp(%a: tensor<3xf32>, %b: tensor<2xf32>, %c: tensor<f32>) {
  // expected-error@+1 {{clamp min}}
  "xla_hlo.clamp"(%a, %b, %c) : (tensor<3xf32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
func @clamp(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<1xf32>) {
  // expected-error@+1 {{clamp max}}
  "xla_hlo.clamp"(%a, %b, %c) : (tensor<f32>, tensor<2xf32>, tensor<1xf32>) -> tensor<2xf32>
  return
}
// -----
func @clamp(%a: tensor<i32>, %b: tensor<2xf32>, %c: tensor<f32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.clamp"(%a, %b, %c) : (tensor<i32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<1.0> : tensor<1xf64>} : (tensor<3xf32>) -> tensor<1x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<1> : tensor<1x1xi64>} : (tensor<3xf32>) -> tensor<1x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{`dense<...>`}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = sparse<[[0]], [1]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<1x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast rank}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<1x2x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast shape}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<1x3xf32>
  return
}
// -----
func @broadcast(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast shape}}
  "xla_hlo.broadcast"(%a) {broadcast_sizes = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x1xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<f32>) {
  "xla_hlo.broadcast_in_dim"(%a) : (tensor<f32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<1x3xf32>) {
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[0, 2]> : tensor<2xi64>} : (tensor<1x3xf32>) -> tensor<2x2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast_in_dim present}}
  "xla_hlo.broadcast_in_dim"(%a) : (tensor<3xf32>) -> tensor<3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<1.0> : tensor<1xf64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<1> : tensor<1x1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast_in_dim size}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[0, 1]> : tensor<2xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<1x3xf32>) {
  // expected-error@+1 {{broadcast_in_dim rank}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[0, 0]> : tensor<2xi64>} : (tensor<1x3xf32>) -> tensor<3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast_in_dim range}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[2]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast_in_dim range}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[-1]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @broadcast_in_dim(%a: tensor<3xf32>) {
  // expected-error@+1 {{broadcast_in_dim shape}}
  "xla_hlo.broadcast_in_dim"(%a) {broadcast_dimensions = dense<[0]> : tensor<1xi64>} : (tensor<3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @transpose(%a: tensor<2x3xf32>) {
  "xla_hlo.transpose"(%a) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}
// -----
func @transpose(%a: tensor<2xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.transpose"(%a) {permutation = dense<1.0> : tensor<1xf64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @transpose(%a: tensor<2xf32>) {
  // expected-error@+1 {{vector of integers}}
  "xla_hlo.transpose"(%a) {permutation = dense<1> : tensor<1x1xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @transpose(%a: tensor<2x3xf32>) {
  // expected-error@+1 {{transpose size}}
  "xla_hlo.transpose"(%a) {permutation = dense<[1]> : tensor<1xi64>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}
// -----
func @transpose(%a: tensor<2x3xf32>) {
  // expected-error@+1 {{transpose rank}}
  "xla_hlo.transpose"(%a) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<6xf32>
  return
}
// -----
func @transpose(%a: tensor<2x3xf32>) {
  // expected-error@+1 {{transpose range}}
  "xla_hlo.transpose"(%a) {permutation = dense<[2, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}
// -----
func @transpose(%a: tensor<2x3xf32>) {
  // expected-error@+1 {{transpose shape}}
  "xla_hlo.transpose"(%a) {permutation = dense<[1, 0]> : tensor<2xi64>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
// -----
func @concatenate(%a: tensor<2x3xf32>, %b: tensor<2x1xf32>) {
  "xla_hlo.concatenate"(%a, %b) {dimension = 1} : (tensor<2x3xf32>, tensor<2x1xf32>) -> tensor<2x4xf32>
  return
}
// -----
func @concatenate() {
  // expected-error@+1 {{concatenate operands}}
  "xla_hlo.concatenate"() {dimension = 1} : () -> tensor<2x4xf32>
  return
}
// -----
func @concatenate(%a: tensor<2x3xf32>, %b: tensor<2xf32>) {
  // expected-error@+1 {{concatenate rank}}
  "xla_hlo.concatenate"(%a, %b) {dimension = 1} : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x4xf32>
  return
}
// -----
func @concatenate(%a: tensor<2x3xf32>, %b: tensor<1x1xf32>) {
  // expected-error@+1 {{concatenate shape}}
  "xla_hlo.concatenate"(%a, %b) {dimension = 1} : (tensor<2x3xf32>, tensor<1x1xf32>) -> tensor<2x4xf32>
  return
}
// -----
func @concatenate(%a: tensor<2x3xf32>, %b: tensor<2x1xi32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.concatenate"(%a, %b) {dimension = 1} : (tensor<2x3xf32>, tensor<2x1xi32>) -> tensor<2x4xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<1xf32>) {
  // expected-error@+1 {{pad scalar}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<1xf32>) -> tensor<8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{pad low}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1, 1]> : tensor<2xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{pad high}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[1, 1]> : tensor<2xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{pad interior}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1, 1]> : tensor<2xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{pad rank}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<1x8xf32>
  return
}
// -----
func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{pad shape}}
  "xla_hlo.pad"(%a, %b) {edge_padding_low = dense<[1]> : tensor<1xi64>, edge_padding_high = dense<[2]> : tensor<1xi64>, interior_padding = dense<[1]> : tensor<1xi64>} : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return
}
// -----
func @slice(%a: tensor<4xf32>) {
  "xla_hlo.slice"(%a) {start_indices = dense<[1]> : tensor<1xi64>, limit_indices = dense<[3]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
func @slice(%a: tensor<4xf32>) {
  // expected-error@+1 {{slice indices}}
  "xla_hlo.slice"(%a) {start_indices = dense<[1, 0]> : tensor<2xi64>, limit_indices = dense<[3]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}
// -----
func @slice(%a: tensor<4xf32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.slice"(%a) {start_indices = dense<[1]> : tensor<1xi64>, limit_indices = dense<[3]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<2xi32>
  return
}
// -----
func @dynamic_update_slice(%a: tensor<4xf32>, %b: tensor<2xf32>, %c: tensor<i32>) {
  "xla_hlo.dynamic-update-slice"(%a, %b, %c) : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xf32>
  return
}
// -----
func @dynamic_update_slice(%a: tensor<4xf32>, %b: tensor<2xf32>, %c: tensor<i32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.dynamic-update-slice"(%a, %b, %c) : (tensor<4xf32>, tensor<2xf32>, tensor<i32>) -> tensor<4xi32>
  return
}
// -----
func @reshape(%a: tensor<4xf32>) {
  "xla_hlo.reshape"(%a) : (tensor<4xf32>) -> tensor<2x2xf32>
  return
}
// -----
func @reshape(%a: tensor<4xf32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.reshape"(%a) : (tensor<4xf32>) -> tensor<2x2xi32>
  return
}
// -----
func @reverse(%a: tensor<4xf32>) {
  "xla_hlo.reverse"(%a) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<4xf32>
  return
}
// -----
func @reverse(%a: tensor<4xf32>) {
  // expected-error@+1 {{element type}}
  "xla_hlo.reverse"(%a) {dimensions = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>) -> tensor<4xi32>
  return
}
// -----
func @gather(%a: tensor<4xf32>, %b: tensor<2xi16>) {
  "xla_hlo.gather"(%a, %b) {index_vector_dim = 1, offset_dims = dense<> : tensor<0xi64>, slice_sizes = dense<[1]> : tensor<1xi64>, collapsed_slice_dims = dense<[0]> : tensor<1xi64>, start_index_map = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>, tensor<2xi16>) -> tensor<2xf32>
  return
}
// -----
func @gather(%a: tensor<4xf32>, %b: tensor<2xf32>) {
  // expected-error@+1 {{integer of 8 to 64 bits}}
  "xla_hlo.gather"(%a, %b) {index_vector_dim = 1, offset_dims = dense<> : tensor<0xi64>, slice_sizes = dense<[1]> : tensor<1xi64>, collapsed_slice_dims = dense<[0]> : tensor<1xi64>, start_index_map = dense<[0]> : tensor<1xi64>} : (tensor<4xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @dot(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  "xla_hlo.dot"(%a, %b) {precision_config = ["DEFAULT", "HIGH"]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
func @dot(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error@+1 {{DEFAULT, HIGH, HIGHEST}}
  "xla_hlo.dot"(%a, %b) {precision_config = ["LOW"]} : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}
// -----
func @conv(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  "xla_hlo.conv"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}
// -----
func @tuple(%a: tensor<f32>, %b: tuple<tensor<2xi1>>) {
  "xla_hlo.tuple"(%a, %b) : (tensor<f32>, tuple<tensor<2xi1>>) -> tuple<tensor<f32>, tuple<tensor<2xi1>>>
  return
}
// -----
func @tuple(%a: tensor<f32>) {
  // expected-error@+1 {{tuple}}
  "xla_hlo.tuple"(%a) : (tensor<f32>) -> tensor<f32>
  return
}
// -----
func @get_tuple_element(%a: tuple<tensor<f32>, tuple<tensor<2xi1>>>) {
  "xla_hlo.get_tuple_element"(%a) {index = 0 : i32} : (tuple<tensor<f32>, tuple<tensor<2xi1>>>) -> tensor<f32>
  return
}
// -----
func @get_tuple_element(%a: tuple<tensor<?xf32>>) {
  // expected-error@+1 {{static shapes}}
  "xla_hlo.get_tuple_element"(%a) {index = 0 : i32} : (tuple<tensor<?xf32>>) -> tensor<f32>
  return
}
// -----
func @while(%a: tuple<tensor<f32>, tuple<tensor<2xi1>>>) {
  "xla_hlo.while"(%a) {cond = @test, body = @step} : (tuple<tensor<f32>, tuple<tensor<2xi1>>>) -> tuple<tensor<f32>, tuple<tensor<2xi1>>>
  return
}
// -----
func @while(%a: tensor<f32>) {
  // expected-error@+1 {{while same_type}}
  "xla_hlo.while"(%a) {cond = @test, body = @step} : (tensor<f32>) -> tensor<i32>
  return
}
// -----
func @reduce(%a: tensor<2xf32>, %b: tensor<f32>) {
  "xla_hlo.reduce"(%a, %b) {computation = @sum, dimensions = dense<[0]> : tensor<1xi64>} : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return
}
// -----
func @reduce(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error@+1 {{static shape}}
  "xla_hlo.reduce"(%a, %b) {computation = @sum, dimensions = dense<[0]> : tensor<1xi64>} : (tensor<2xf32>, tensor<f32>) -> tuple<tensor<f32>, tuple<tensor<2xi1>>>
  return
}
