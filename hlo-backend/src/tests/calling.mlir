!t = tensor<4x64xf32>
func.func @main(%x: !t, %w: tensor<64x64xf32>) -> !t {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:2 = stablehlo.while(%h = %x, %i = %zero) : !t, tensor<i32>
  cond {
    %n = stablehlo.constant dense<9> : tensor<i32>
    %go = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %s = "stablehlo.sort"(%h) ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %less = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %less : tensor<i1>
    }) {dimension = 1 : i64} : (!t) -> !t
    %p = stablehlo.dot_general %s, %w, contracting_dims = [1] x [0] : (!t, tensor<64x64xf32>) -> !t
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %p, %j : !t, tensor<i32>
  }
  return %r#0 : !t
}
