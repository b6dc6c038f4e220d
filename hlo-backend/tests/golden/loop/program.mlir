// A loop that the runtime steps through. It has a value that never changes, and a donated one.
func.func @main(%x: tensor<64x64xf32> {tf.aliasing_output = 0 : i32}, %w: tensor<64x64xf32>, %n: tensor<i32>) -> tensor<64x64xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %r:3 = stablehlo.while(%h = %x, %m = %w, %i = %zero) : tensor<64x64xf32>, tensor<64x64xf32>, tensor<i32>
  cond {
    %go = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %t = stablehlo.transpose %m, dims = [1, 0] : (tensor<64x64xf32>) -> tensor<64x64xf32>
    %p = stablehlo.dot_general %h, %t, contracting_dims = [1] x [0] : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %p, %m, %j : tensor<64x64xf32>, tensor<64x64xf32>, tensor<i32>
  }
  return %r#0 : tensor<64x64xf32>
}
