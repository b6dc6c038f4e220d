// RUN: hlo run %s --input 2x1xi32=10,20 --input 3xi32=1,2,3
// RUN: hlo run %s --input 2x1xi32=10,20 --input 3xi32=1,2,3 --engine reference

// As onnx-mlir writes it, with a note beside the function that no dialect here defines.
func.func @main_graph(%a: tensor<?x?xi32>, %b: tensor<?xi32>) -> tensor<?x?xi32> {
  %0 = shape.shape_of %a : tensor<?x?xi32> -> tensor<2xindex>
  %1 = shape.shape_of %b : tensor<?xi32> -> tensor<1xindex>
  %2 = shape.broadcast %0, %1 : tensor<2xindex>, tensor<1xindex> -> tensor<2xindex>
  %3 = stablehlo.dynamic_broadcast_in_dim %a, %2, dims = [0, 1] : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %4 = stablehlo.dynamic_broadcast_in_dim %b, %2, dims = [1] : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  %5 = stablehlo.add %3, %4 : tensor<?x?xi32>
  return %5 : tensor<?x?xi32>
}
"onnx.EntryPoint"() {func = @main_graph} : () -> ()
