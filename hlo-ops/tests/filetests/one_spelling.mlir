// Types and attributes that are kept as text are equal where MLIR takes them to be.
func.func @vectors(%a: vector<4 x f32>, %b: tensor<2xvector< [2] x 3x i8 >>) -> (vector<4xf32>, tensor<2xvector<[2]x3xi8>>) {
  return %a, %b : vector<4xf32>, tensor<2xvector<[2]x3xi8>>
}
func.func @maps(%a: memref<4xf32, affine_map<(i)[n]->((i+n)floordiv 2,(i)mod 2)>>) -> memref<4xf32, affine_map<(d0)[s0] -> ((d0 + s0) floordiv 2, d0 mod 2)>> {
  return %a : memref<4xf32, affine_map<(d0)[s0] -> ((d0 + s0) floordiv 2, d0 mod 2)>>
}
func.func @long_form(%a: !other<pair<1, 2>>) -> !other.pair<1, 2> {
  return %a : !other.pair<1, 2>
}
func.func private @attributes() attributes {
  a = dense<[ 1,2 ]> : vector<2 x i32>, b = strided<[1,?],offset:3>, c = 0x10 : i128,
  d = #sdy.sharding< @m , [ { "a, b" , ? } , {} ] >, e = #other.kept< as , written >}

// -----

func.func @f(%a: !other.pair<1,2>) -> !other.pair<1, 2> {
  // expected-error @+1 {{but is used as}}
  return %a : !other.pair<1, 2>
}

// -----

// expected-error @+1 {{expected a positive size}}
func.func private @f(vector<0xf32>)

// -----

func.func @repeated(%x: tensor<i32>) {
  %0 = stablehlo.custom_call @f(%x) {call_target_name = "f"} : (tensor<i32>) -> tensor<i32>
  return
}

// -----

func.func @contradicted(%x: tensor<i32>) {
  // expected-error @+1 {{`call_target_name` is given twice, with different values}}
  %0 = stablehlo.custom_call @f(%x) {call_target_name = "g"} : (tensor<i32>) -> tensor<i32>
  return
}
