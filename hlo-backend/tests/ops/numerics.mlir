// The expected values are those of NumPy and SciPy, and of JAX for the gradient.

func.func @main() {
  %a0 = stablehlo.constant dense<[[(-2.0, 1.5), (0.0, 0.5), (-1.5, -1.5)], [(-1.0, 1.0), (2.0, 0.5), (1.5, 2.0)]]> : tensor<2x3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x3xcomplex<f32>>
  %r = stablehlo.fft %a, type = FFT, length = [2, 3] : (tensor<2x3xcomplex<f32>>) -> tensor<2x3xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(-1.0, 4.0), (-3.566987, 0.017949164), (-4.433013, 3.482051)], [(-6.0, -3.0), (4.531089, 1.3839746), (-1.531089, 3.1160254)]]> : tensor<2x3xcomplex<f32>> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(0.0, 0.0), (-1.5, -1.0), (0.5, 0.5), (0.0, -0.5), (0.5, 0.5)], [(-0.5, -2.0), (-1.0, -1.5), (-1.5, 1.0), (2.0, -2.0), (1.0, 1.0)]]> : tensor<2x5xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x5xcomplex<f64>>
  %r = stablehlo.fft %a, type = IFFT, length = [5] : (tensor<2x5xcomplex<f64>>) -> tensor<2x5xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[[(-0.1, -0.1), (0.025054806117567188, -0.3525457807263089), (0.5592519772592569, -0.2493180531090099), (-0.17384178063428843, 0.4111214519839994), (-0.3104650027425357, 0.2907423818513194)], [(0.0, -0.7000000000000001), (-0.0580445926654019, -1.0609705836852978), (0.7954282353608235, 0.049723761052123464), (-0.9336248364858339, -0.8115271599271129), (-0.3037588062095876, 0.5227739825602874)]]> : tensor<2x5xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[-1.0, -4.0, 2.0, 2.0], [3.0, 4.0, 2.0, 3.0], [-3.0, 4.0, 4.0, 2.0]]> : tensor<3x4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<3x4xf32>
  %r = stablehlo.fft %a, type = RFFT, length = [3, 4] : (tensor<3x4xf32>) -> tensor<3x3xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(18.0, 0.0), (-9.0, 3.0), (-4.0, 0.0)], [(-10.5, -4.3301272), (0.8660254, 0.5717968), (6.5, -2.598076)], [(-10.5, 4.3301272), (-0.8660254, 14.428204), (6.5, 2.598076)]]> : tensor<3x3xcomplex<f32>> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(1.5, -1.5), (1.0, -2.0), (1.5, -0.5)], [(2.0, -2.0), (0.0, -1.0), (1.5, -1.0)], [(2.0, 1.0), (-1.0, -1.0), (-2.0, 2.0)]]> : tensor<3x3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3x3xcomplex<f32>>
  %r = stablehlo.fft %a, type = IRFFT, length = [3, 4] : (tensor<3x3xcomplex<f32>>) -> tensor<3x4xf32>
  check.expect_almost_eq_const %r, dense<[[0.5416667, 1.0416667, 0.5416667, -0.2916667], [0.78717935, -0.1651709, 0.28717935, -0.2098291], [-0.07884604, 0.12350425, -0.57884604, -0.49850425]]> : tensor<3x4xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(1.5, -1.5), (1.0, -2.0), (1.5, -0.5)], [(2.0, -2.0), (0.0, -1.0), (1.5, -1.0)], [(2.0, 1.0), (-1.0, -1.0), (-2.0, 2.0)]]> : tensor<3x3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3x3xcomplex<f32>>
  %r = stablehlo.fft %a, type = IRFFT, length = [3, 5] : (tensor<3x3xcomplex<f32>>) -> tensor<3x5xf32>
  check.expect_almost_eq_const %r, dense<[[0.5, 0.7268423, 0.7847582, 0.030979706, -0.20924678], [0.9196152, -0.4095374, 0.4252761, -0.1108382, -0.12515698], [-0.119615234, 0.4992941, -0.76821405, -0.03835497, -0.605802]]> : tensor<3x5xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[[27.0, 0.0, 0.0], [-12.0, 25.0, 0.0], [-22.0, 20.0, 27.0]], [[30.0, 0.0, 0.0], [20.0, 21.0, 0.0], [-7.0, -10.0, 27.0]]]> : tensor<2x3x3xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x3x3xf32>
  %r = "stablehlo.cholesky"(%a) {lower = true} : (tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  check.expect_almost_eq_const %r, dense<[[[5.196152, 0.0, 0.0], [-2.309401, 4.4347115, 0.0], [-4.233902, 2.3050478, 1.9392856]], [[5.477226, 0.0, 0.0], [3.6514838, 2.7688746, 0.0], [-1.2780193, -1.9261737, 4.653657]]]> : tensor<2x3x3xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(5.0, 0.0), (-5.25, -1.25), (-2.75, -3.25)], [(0.0, 0.0), (11.0, 0.0), (2.5, -0.25)], [(0.0, 0.0), (0.0, 0.0), (12.5, 0.0)]]> : tensor<3x3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3x3xcomplex<f64>>
  %r = "stablehlo.cholesky"(%a) : (tensor<3x3xcomplex<f64>>) -> tensor<3x3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[[(2.23606797749979, 0.0), (-2.347871376374779, -0.5590169943749475), (-1.2298373876248843, -1.4534441853748632)], [(0.0, 0.0), (2.274862633215465, 0.0), (-0.5275043787166295, -1.3077712722349772)], [(0.0, 0.0), (0.0, 0.0), (2.624209105607191, 0.0)]]> : tensor<3x3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

// Not positive definite.
func.func @main() {
  %a0 = stablehlo.constant dense<[[1.0, 2.0], [2.0, 1.0]]> : tensor<2x2xbf16>
  %a = stablehlo.optimization_barrier %a0 : tensor<2x2xbf16>
  %r = "stablehlo.cholesky"(%a) {lower = true} : (tensor<2x2xbf16>) -> tensor<2x2xbf16>
  %want0 = stablehlo.constant dense<[[0x7FC0, 0.0], [0x7FC0, 0x7FC0]]> : tensor<2x2xbf16>
  check.expect_close %r, %want0, max_ulp_difference = 0 : tensor<2x2xbf16>, tensor<2x2xbf16>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[9.0, -4.0, -4.0], [1.0, 5.0, 3.0], [-2.0, -3.0, 3.0]]> : tensor<3x3xf32>
  %b0 = stablehlo.constant dense<[[-2.0, 1.0], [-3.0, 3.0], [-2.0, -2.0]]> : tensor<3x2xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3x3xf32>, tensor<3x2xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  check.expect_almost_eq_const %r, dense<[[-0.22222222, 0.11111111], [-0.5555556, 0.5777778], [-1.3703704, -0.014814854]]> : tensor<3x2xf32> {tolerance = 1.0e-04 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[7.0, 3.0, -1.0], [3.0, 4.0, -3.0], [3.0, 2.0, 8.0]]> : tensor<3x3xf32>
  %b0 = stablehlo.constant dense<[[3.0, 0.0, -3.0], [1.0, 1.0, -1.0]]> : tensor<2x3xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3x3xf32>, tensor<2x3xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = false, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>} : (tensor<3x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  check.expect_almost_eq_const %r, dense<[[0.5089286, 0.1875, -0.375], [0.06250001, 0.3125, -0.125]]> : tensor<2x3xf32> {tolerance = 1.0e-04 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[7.0, -2.0, 1.0], [3.0, 2.0, 0.0], [1.0, -4.0, 7.0]]> : tensor<3x3xf32>
  %b0 = stablehlo.constant dense<[[4.0, 3.0], [2.0, 3.0], [-1.0, -2.0]]> : tensor<3x2xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3x3xf32>, tensor<3x2xf32>
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = true, transpose_a = #stablehlo<transpose TRANSPOSE>} : (tensor<3x3xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
  check.expect_almost_eq_const %r, dense<[[11.0, 20.0], [-2.0, -5.0], [-1.0, -2.0]]> : tensor<3x2xf32> {tolerance = 1.0e-04 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(4.0, -2.0), (1.0, 0.0), (-1.0, 0.5)], [(1.5, 0.5), (6.0, -1.5), (2.0, -1.5)], [(-1.5, 0.5), (-1.5, 0.5), (5.5, 2.0)]]> : tensor<3x3xcomplex<f32>>
  %b0 = stablehlo.constant dense<[[(2.0, 2.0), (-0.5, 0.5), (-1.5, 0.5)], [(-1.0, -2.0), (1.5, 0.5), (0.0, -0.5)]]> : tensor<2x3xcomplex<f32>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3x3xcomplex<f32>>, tensor<2x3xcomplex<f32>>
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = false, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<3x3xcomplex<f32>>, tensor<2x3xcomplex<f32>>) -> tensor<2x3xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(0.5100401, 0.17361528), (0.040646907, 0.14312294), (-0.270073, -0.0072992686)], [(-0.44348076, -0.30591816), (0.23142982, 0.044940606), (0.02919708, -0.08029197)]]> : tensor<2x3xcomplex<f32>> {tolerance = 1.0e-04 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[(7.5, -0.5), (-1.5, 0.5), (-1.5, 0.0)], [(0.5, -1.0), (7.0, -1.5), (1.5, 1.0)], [(0.0, -1.0), (-0.5, -1.5), (5.0, -1.0)]]> : tensor<3x3xcomplex<f32>>
  %b0 = stablehlo.constant dense<[[(1.5, 1.0), (0.0, 0.5)], [(0.5, 1.5), (-2.0, -1.0)], [(-0.5, -1.5), (1.0, -2.0)]]> : tensor<3x2xcomplex<f32>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3x3xcomplex<f32>>, tensor<3x2xcomplex<f32>>
  %r = "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<3x3xcomplex<f32>>, tensor<3x2xcomplex<f32>>) -> tensor<3x2xcomplex<f32>>
  check.expect_almost_eq_const %r, dense<[[(0.2079646, 0.119469024), (0.0044247787, 0.06637168)], [(0.15493202, 0.22154112), (-0.30308655, -0.06337147)], [(-0.18108222, -0.2634188), (0.21210465, -0.46411532)]]> : tensor<3x2xcomplex<f32>> {tolerance = 1.0e-04 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[[-3.0, 2.0], [4.0, -3.0]], [[0.0, -3.0], [3.0, -3.0]], [[1.0, -4.0], [2.0, 4.0]]]> : tensor<3x2x2xf32>
  %b0 = stablehlo.constant dense<[2.0, -0.5]> : tensor<2xf32>
  %c0 = stablehlo.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %d0 = stablehlo.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %e0 = stablehlo.constant dense<[4.0, 2.0]> : tensor<2xf32>
  %a, %b, %c, %d, %e = stablehlo.optimization_barrier %a0, %b0, %c0, %d0, %e0 : tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
  %r = "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) {epsilon = 0.125 : f32, feature_index = 1 : i64} : (tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<3x2x2xf32>
  check.expect_almost_eq_const %r, dense<[[[-2.9389277, 1.9847319], [1.285014, 3.6859944]], [[0.015268087, -2.9389277], [1.6280112, 3.6859944]], [[1.0, -3.9236593], [1.9710084, 1.285014]]]> : tensor<3x2x2xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[[-3.0, 2.0], [4.0, -3.0]], [[0.0, -3.0], [3.0, -3.0]], [[1.0, -4.0], [2.0, 4.0]]]> : tensor<3x2x2xf32>
  %b0 = stablehlo.constant dense<[2.0, -0.5]> : tensor<2xf32>
  %c0 = stablehlo.constant dense<[1.0, 3.0]> : tensor<2xf32>
  %a, %b, %c = stablehlo.optimization_barrier %a0, %b0, %c0 : tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>
  %r:3 = "stablehlo.batch_norm_training"(%a, %b, %c) {epsilon = 0.125 : f32, feature_index = 1 : i64} : (tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %r#0, dense<[[[-0.59815204, 3.7604444], [2.534552, 3.684482]], [[2.017006, -0.59815204], [2.6988277, 3.684482]], [[2.888725, -1.4698715], [2.8631036, 2.534552]]]> : tensor<3x2x2xf32> {tolerance = 1.0e-05 : f64}
  check.expect_almost_eq_const %r#1, dense<[-1.1666666, 1.1666666]> : tensor<2xf32> {tolerance = 1.0e-05 : f64}
  check.expect_almost_eq_const %r#2, dense<[5.138889, 9.138889]> : tensor<2xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[[[-3.0, 2.0], [4.0, -3.0]], [[0.0, -3.0], [3.0, -3.0]], [[1.0, -4.0], [2.0, 4.0]]]> : tensor<3x2x2xf32>
  %b0 = stablehlo.constant dense<[2.0, -0.5]> : tensor<2xf32>
  %c0 = stablehlo.constant dense<[-1.1666666, 1.1666666]> : tensor<2xf32>
  %d0 = stablehlo.constant dense<[5.138889, 9.138889]> : tensor<2xf32>
  %e0 = stablehlo.constant dense<[[[2.0, -2.0], [3.0, -2.0]], [[2.0, 3.0], [0.0, 1.0]], [[3.0, -3.0], [-4.0, -1.0]]]> : tensor<3x2x2xf32>
  %a, %b, %c, %d, %e = stablehlo.optimization_barrier %a0, %b0, %c0, %d0, %e0 : tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3x2x2xf32>
  %r:3 = "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) {epsilon = 0.125 : f32, feature_index = 1 : i64} : (tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<3x2x2xf32>) -> (tensor<3x2x2xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %r#0, dense<[[[1.1097747, -2.6301084], [-0.52053475, 0.16636914]], [[0.9579712, 1.9814938], [-0.046918314, -0.32645798]], [[1.7790893, -3.1982207], [0.59097385, 0.13656805]]]> : tensor<3x2x2xf32> {tolerance = 1.0e-05 : f64}
  check.expect_almost_eq_const %r#1, dense<[0.7990763, 2.1355848]> : tensor<2xf32> {tolerance = 1.0e-05 : f64}
  check.expect_almost_eq_const %r#2, dense<[5.0, -3.0]> : tensor<2xf32> {tolerance = 1.0e-05 : f64}
  return
}

// -----

// A complex number loses its imaginary part before it becomes a boolean.
func.func @main() {
  %z = stablehlo.constant dense<[(0.0, 1.0), (2.0, 0.0), (-0.0, 0.0)]> : tensor<3xcomplex<f32>>
  %hidden = stablehlo.optimization_barrier %z : tensor<3xcomplex<f32>>
  %0 = stablehlo.convert %hidden : (tensor<3xcomplex<f32>>) -> tensor<3xi1>
  check.expect_eq_const %0, dense<[false, true, false]> : tensor<3xi1>
  return
}
