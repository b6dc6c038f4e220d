// JAX declares full vectors beside the values. These would take 16 TB.

#m = dense<[0, 1]> : tensor<2xindex>
!tall = tensor<2000000x1xf32>

func.func @main() {
  %a = stablehlo.constant dense<2.0> : !tall
  %r:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a) {mhlo.backend_config = {mode = 78 : ui8}, operand_layouts = [#m],
    result_layouts = [#m, dense<0> : tensor<1xindex>, #m, #m, dense<> : tensor<0xindex>]}
    : (!tall) -> (!tall, tensor<1xf32>, tensor<2000000x2000000xf32>, tensor<1x1xf32>, tensor<i32>)
  check.expect_almost_eq_const %r#1, dense<2828.427> : tensor<1xf32> {tolerance = 0.001 : f64}
  return
}
