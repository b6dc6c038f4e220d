// The element types that XLA:CPU cannot compute with. The bits are those of `ml_dtypes`.

// This format has a zero and subnormals, but no sign and no infinity.
func.func @main() {
  %x0 = stablehlo.constant dense<[-0.0, -1.0e-30, 4.0e-6, 1.3, 118784.0, 118785.0]> : tensor<6xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<6xf32>
  %y = stablehlo.convert %x : (tensor<6xf32>) -> tensor<6xf8E5M3FNU>
  %bits = stablehlo.bitcast_convert %y : (tensor<6xf8E5M3FNU>) -> tensor<6xui8>
  check.expect_eq_const %bits, dense<[0, 255, 1, 122, 254, 255]> : tensor<6xui8>
  %once = stablehlo.negate %y : tensor<6xf8E5M3FNU>
  %twice = stablehlo.negate %once : tensor<6xf8E5M3FNU>
  %lost = stablehlo.bitcast_convert %twice : (tensor<6xf8E5M3FNU>) -> tensor<6xui8>
  check.expect_eq_const %lost, dense<[0, 255, 255, 255, 255, 255]> : tensor<6xui8>
  %two = stablehlo.constant dense<2.0> : tensor<6xf8E5M3FNU>
  %next = chlo.next_after %y, %two : tensor<6xf8E5M3FNU>, tensor<6xf8E5M3FNU> -> tensor<6xf8E5M3FNU>
  %stepped = stablehlo.bitcast_convert %next : (tensor<6xf8E5M3FNU>) -> tensor<6xui8>
  check.expect_eq_const %stepped, dense<[1, 255, 2, 123, 253, 255]> : tensor<6xui8>
  return
}

// -----

func.func @main() {
  %z0 = stablehlo.constant dense<[(3.0, 4.0), (0.0, -2.0)]> : tensor<2xcomplex<f16>>
  %z = stablehlo.optimization_barrier %z0 : tensor<2xcomplex<f16>>
  %square = stablehlo.multiply %z, %z : tensor<2xcomplex<f16>>
  check.expect_eq_const %square, dense<[(-7.0, 24.0), (-4.0, 0.0)]> : tensor<2xcomplex<f16>>
  %size = stablehlo.abs %z : (tensor<2xcomplex<f16>>) -> tensor<2xf16>
  check.expect_eq_const %size, dense<[5.0, 2.0]> : tensor<2xf16>
  %root = stablehlo.sqrt %z : tensor<2xcomplex<f16>>
  check.expect_eq_const %root, dense<[(2.0, 1.0), (1.0, -1.0)]> : tensor<2xcomplex<f16>>
  %made = stablehlo.complex %size, %size : tensor<2xcomplex<f16>>
  %conjugate = chlo.conj %made : tensor<2xcomplex<f16>> -> tensor<2xcomplex<f16>>
  check.expect_eq_const %conjugate, dense<[(5.0, -5.0), (2.0, -2.0)]> : tensor<2xcomplex<f16>>
  %angle = chlo.asinh %z : tensor<2xcomplex<f16>> -> tensor<2xcomplex<f16>>
  %wide = stablehlo.convert %angle : (tensor<2xcomplex<f16>>) -> tensor<2xcomplex<f32>>
  %first = stablehlo.slice %wide [0:1] : (tensor<2xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  check.expect_almost_eq_const %first, dense<(2.2999, 0.9176)> : tensor<1xcomplex<f32>> {tolerance = 0.01 : f64}
  %dot = stablehlo.dot %z, %z : (tensor<2xcomplex<f16>>, tensor<2xcomplex<f16>>) -> tensor<complex<f16>>
  check.expect_eq_const %dot, dense<(-11.0, 24.0)> : tensor<complex<f16>>
  %spectrum = stablehlo.fft %z, type = FFT, length = [2] : (tensor<2xcomplex<f16>>) -> tensor<2xcomplex<f16>>
  check.expect_eq_const %spectrum, dense<[(3.0, 2.0), (3.0, 6.0)]> : tensor<2xcomplex<f16>>
  %ones = stablehlo.constant dense<(1.0, -1.0)> : tensor<4x60xcomplex<f16>>
  %rows = stablehlo.optimization_barrier %ones : tensor<4x60xcomplex<f16>>
  %gram = stablehlo.dot_general %rows, %rows, contracting_dims = [1] x [1] : (tensor<4x60xcomplex<f16>>, tensor<4x60xcomplex<f16>>) -> tensor<4x4xcomplex<f16>>
  check.expect_eq_const %gram, dense<(0.0, -120.0)> : tensor<4x4xcomplex<f16>>
  return
}

// -----

func.func @main() {
  %z0 = stablehlo.constant dense<[(3.0, 4.0), (0.0, -2.0)]> : tensor<2xcomplex<bf16>>
  %z = stablehlo.optimization_barrier %z0 : tensor<2xcomplex<bf16>>
  %square = stablehlo.multiply %z, %z : tensor<2xcomplex<bf16>>
  check.expect_eq_const %square, dense<[(-7.0, 24.0), (-4.0, 0.0)]> : tensor<2xcomplex<bf16>>
  %size = stablehlo.abs %z : (tensor<2xcomplex<bf16>>) -> tensor<2xbf16>
  check.expect_eq_const %size, dense<[5.0, 2.0]> : tensor<2xbf16>
  %root = stablehlo.sqrt %z : tensor<2xcomplex<bf16>>
  check.expect_eq_const %root, dense<[(2.0, 1.0), (1.0, -1.0)]> : tensor<2xcomplex<bf16>>
  %made = stablehlo.complex %size, %size : tensor<2xcomplex<bf16>>
  %conjugate = chlo.conj %made : tensor<2xcomplex<bf16>> -> tensor<2xcomplex<bf16>>
  check.expect_eq_const %conjugate, dense<[(5.0, -5.0), (2.0, -2.0)]> : tensor<2xcomplex<bf16>>
  %angle = chlo.asinh %z : tensor<2xcomplex<bf16>> -> tensor<2xcomplex<bf16>>
  %wide = stablehlo.convert %angle : (tensor<2xcomplex<bf16>>) -> tensor<2xcomplex<f32>>
  %first = stablehlo.slice %wide [0:1] : (tensor<2xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  check.expect_almost_eq_const %first, dense<(2.2999, 0.9176)> : tensor<1xcomplex<f32>> {tolerance = 0.01 : f64}
  %dot = stablehlo.dot %z, %z : (tensor<2xcomplex<bf16>>, tensor<2xcomplex<bf16>>) -> tensor<complex<bf16>>
  check.expect_eq_const %dot, dense<(-11.0, 24.0)> : tensor<complex<bf16>>
  %spectrum = stablehlo.fft %z, type = FFT, length = [2] : (tensor<2xcomplex<bf16>>) -> tensor<2xcomplex<bf16>>
  check.expect_eq_const %spectrum, dense<[(3.0, 2.0), (3.0, 6.0)]> : tensor<2xcomplex<bf16>>
  %ones = stablehlo.constant dense<(1.0, -1.0)> : tensor<4x60xcomplex<bf16>>
  %rows = stablehlo.optimization_barrier %ones : tensor<4x60xcomplex<bf16>>
  %gram = stablehlo.dot_general %rows, %rows, contracting_dims = [1] x [1] : (tensor<4x60xcomplex<bf16>>, tensor<4x60xcomplex<bf16>>) -> tensor<4x4xcomplex<bf16>>
  check.expect_eq_const %gram, dense<(0.0, -120.0)> : tensor<4x4xcomplex<bf16>>
  return
}
