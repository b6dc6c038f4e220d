// The expected values are those of NumPy and SciPy, computed in 64 bits.

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.sqrt"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[1.0e-10, 0.5477226, 1.0, 1.5811388, 1.0e+10, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.sqrt"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.0200830432087846, 0.7352342586156433), (0.08821688351624482, 1.4169623207895539), (1.1995005288381657, -1.2505204991054881)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.rsqrt"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[1.0e+10, 1.8257418, 1.0, 0.6324555, 1.0e-10, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.rsqrt"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.645157163811143, -0.46500297420214187), (0.04376783093289818, -0.7030101815281647), (0.39948688318465925, 0.4164787964120827)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.cbrt"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[2.1544346e-07, 0.66943294, 1.0, 1.3572088, 4.641589e+06, -1.0]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.cbrt"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.0654697334766723, 0.4711507777162235), (0.6763808635679438, 1.0668341024330164), (1.2392531454286877, -0.7386057953094273)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.exponential"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[2.0611537e-09, 0.22313017, 0.9999, 1.3498589, 7.389056, 59874.14]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.exponential"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.11662592901934636, 1.644591201830844), (0.13112803702368245, 0.03348248489957025), (-0.8736653118318837, -0.12453797000554596)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.exponential_minus_one"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-1.0, -0.77686983, -9.9995e-05, 0.34985882, 6.389056, 59873.14]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.exponential_minus_one"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(-0.8833740709806535, 1.644591201830844), (-0.8688719629763175, 0.03348248489957025), (-1.8736653118318838, -0.12453797000554596)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.log"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-46.0517, -1.2039728, 0.0, 0.91629076, 46.0517, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.log"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.45814536593707755, 1.2490457723982544), (0.7008992738279278, 3.017237659043032), (1.0994795915742137, -1.6124389058934852)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.log_plus_one"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[1.0e-20, 0.26236427, 0.6931472, 1.2527629, 46.0517, 0xFF800000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.log_plus_one"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.752038698388137, 0.7853981633974483), (0.03031231090821743, 2.896613990462929), (1.1394342831883648, -1.2870022175865687)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.logistic"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[2.0611537e-09, 0.18242553, 0.499975, 0.5744425, 0.8807971, 0.9999833]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.logistic"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.7174196103060387, 0.4161906065612849), (0.11670074733243299, 0.026146512968650146), (-3.014427970690747, -3.957335213730187)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.sine"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-0.9129453, -0.997495, -1.0e-04, 0.29552022, 0.9092974, -0.9999902]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.sine"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.1278052468056998, 1.8686185191826468), (-0.9378612777147958, -0.10512381651256378), (-1.2551830751361823, -9.93971213357129)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.cosine"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[0.40808207, 0.0707372, 1.0, 0.9553365, -0.41614684, 0.004425698]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.cosine"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(2.064433656760715, -1.0208309495976966), (-0.4292192986881662, 0.22969972965814137), (9.98911074666407, -1.2489758856613868)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.tan"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-2.237161, -14.10142, -1.0e-04, 0.30933627, -2.1850398, -225.95085]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.tan"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.0793244548039567, 0.9443729864226215), (1.596689210770756, 1.099398135211779), (-0.0012206355197352976, -0.9952073743121288)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "stablehlo.tanh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-1.0, -0.90514827, -1.0e-04, 0.29131263, 0.9640276, 1.0]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.tanh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(2.124799127742996, 0.2551492218136516), (-0.968214572183509, 0.017009461384601497), (-0.1268399397769182, 0.14029816681980314)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.tan"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-2.237161, -14.10142, -1.0e-04, 0.30933627, -2.1850398, -225.95085]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.tan"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.0793244548039567, 0.9443729864226215), (1.596689210770756, 1.099398135211779), (-0.0012206355197352976, -0.9952073743121288)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-1.0, -0.9, -1.0e-05, 0.3, 0.999, 2.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.asin"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-1.5707964, -1.1197695, -1.0e-05, 0.30469266, 1.5260715, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.asin"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.2734872901415568, 1.226456871251406), (-1.427924144520526, 1.3287633703408075), (-0.03951098165991841, -1.819187184014368)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-1.0, -0.9, -1.0e-05, 0.3, 0.999, 2.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.acos"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[3.1415927, 2.6905658, 1.5708064, 1.2661036, 0.0447248, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.acos"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.2973090366533397, -1.226456871251406), (2.9987204713154223, -1.3287633703408075), (1.610307308454815, 1.819187184014368)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.atan"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-1.5208379, -0.98279375, -1.0e-04, 0.29145682, 1.1071488, 1.4801364]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.atan"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.2767950250211129, 0.6412373393653842), (-1.1121113339878292, 0.04954423214593717), (-1.555206838512052, -0.34584295166932216)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

// The decomposition adds log(1/2) to the exponent, which rounds.
func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.sinh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-2.425826e+08, -2.1292794, -1.0e-04, 0.3045203, 3.6268604, 29937.07]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.sinh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.03686082371280446, 1.1248012470579227), (-3.514110100973512, 0.9307821094643965), (0.12407157711933818, -0.14222394441768127)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

// The decomposition adds log(1/2) to the exponent, which rounds.
func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.cosh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[2.425826e+08, 2.3524096, 1.0, 1.0453385, 3.7621956, 29937.07]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.cosh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.07976510530654189, 0.5197899547729212), (3.645238137997194, -0.8972996245648264), (-0.9977368889512219, 0.01768597441213532)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.asinh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-3.689504, -1.1947632, -1.0e-04, 0.29567307, 1.4436355, 3.0931022]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.asinh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.0693110431581105, 1.1711572594583726), (-1.4492081522551188, 0.11147792536848178), (-1.7637816499875796, -1.5266362630472592)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-20, 0.3, 1.0, 2.5, 1.0e+20, -1.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.acosh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[0x7FC00000, 0x7FC00000, 0.0, 1.5667993, 46.74485, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.acosh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.226456871251406, 1.2973090366533397), (1.3287633703408075, 2.9987204713154223), (1.819187184014368, -1.610307308454815)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-1.0, -0.9, -1.0e-05, 0.3, 0.999, 2.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.atanh"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[0xFF800000, -1.4722193, -1.0e-05, 0.30951962, 3.8002076, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.atanh"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.14694666622552977, 1.0172219678978514), (-0.5358800995910896, 1.489877611175685), (-0.012483092187052253, -1.2495139370554467)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.square"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[400.0, 2.25, 9.999999e-09, 0.09, 4.0, 121.0]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo.square"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(-2.0, 1.5), (3.9375, -1.0), (-8.984375, 0.75)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[2.0, -2.0, -2.0, 0.0, 9.0]> : tensor<5xf32>
  %b0 = stablehlo.constant dense<[0.5, 3.0, 0.5, 0.0, -1.5]> : tensor<5xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<5xf32>, tensor<5xf32>
  %r = "stablehlo.power"(%a, %b) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[1.4142135, -8.0, 0x7FC00000, 1.0, 0.037037037]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<5xf32>, tensor<5xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %b0 = stablehlo.constant dense<[(-0.125, -3.0), (-2.0, 0.25), (0.5, 1.5)]> : tensor<3xcomplex<f64>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>
  %r = "stablehlo.power"(%a, %b) : (tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.6103392313574751, -40.007211343503975), (0.10552615699183504, 0.04762399611351876), (12.945776886921177, 14.530194217240945)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-11 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %b0 = stablehlo.constant dense<[(-0.125, -3.0), (-2.0, 0.25), (0.5, 1.5)]> : tensor<3xcomplex<f64>>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>
  %r = "stablehlo.divide"(%a, %b) : (tensor<3xcomplex<f64>>, tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(-0.5060658578856152, 0.14558058925476602), (1.0, -0.0), (-1.8249999999999997, -0.525)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0, -1.0, 0.0, 3.0]> : tensor<4xf32>
  %b0 = stablehlo.constant dense<[-2.0, -2.0, -1.0, 0.0]> : tensor<4xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<4xf32>, tensor<4xf32>
  %r = "stablehlo.atan2"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %want0 = stablehlo.constant dense<[2.6779451, -2.6779451, 3.1415927, 1.5707964]> : tensor<4xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f32>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f32>>
  %r = "chlo.conj"(%a) : (tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  check.expect_eq_const %r, dense<[(0.5, -1.5), (-2.0, -0.25), (-0.125, 3.0)]> : tensor<3xcomplex<f32>>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "stablehlo.sign"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(0.31622776601683794, 0.9486832980505138), (-0.9922778767136677, 0.12403473458920847), (-0.04163054471218133, -0.999133073092352)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[(0.5, 1.5), (-2.0, 0.25), (-0.125, -3.0)]> : tensor<3xcomplex<f64>>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xcomplex<f64>>
  %r = "chlo._asin_acos_kernel"(%a) : (tensor<3xcomplex<f64>>) -> tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %r, dense<[(1.782428394950227, 1.226456871251406), (0.2877046200763922, 1.3287633703408075), (3.1620309445864048, 1.819187184014368)]> : tensor<3xcomplex<f64>> {tolerance = 1.0e-12 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-20.0, -1.5, -1.0e-04, 0.3, 2.0, 11.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.erf"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[-1.0, -0.96610516, -0.000112837915, 0.32862678, 0.9953223, 1.0]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 4 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.0, 0.1, 1.5, 5.0, 9.0]> : tensor<5xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<5xf32>
  %r = "chlo.erfc"(%a) : (tensor<5xf32>) -> tensor<5xf32>
  %want0 = stablehlo.constant dense<[1.9953222, 0.88753706, 0.03389485, 1.5374598e-12, 4.1370317e-37]> : tensor<5xf32>
  check.expect_close %r, %want0, max_ulp_difference = 16 : tensor<5xf32>, tensor<5xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-1.0, -0.9, -1.0e-05, 0.3, 0.999, 2.0]> : tensor<6xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf32>
  %r = "chlo.erf_inv"(%a) : (tensor<6xf32>) -> tensor<6xf32>
  %want0 = stablehlo.constant dense<[0xFF800000, -1.1630871, -8.862269e-06, 0.27246273, 2.3267562, 0x7FC00000]> : tensor<6xf32>
  check.expect_close %r, %want0, max_ulp_difference = 16 : tensor<6xf32>, tensor<6xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0e-30, 0.5, 0.999999999999]> : tensor<3xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xf64>
  %r = "chlo.erf_inv"(%a) : (tensor<3xf64>) -> tensor<3xf64>
  check.expect_almost_eq_const %r, dense<[8.862269254527581e-31, 0.4769362762044699, 5.042031898572696]> : tensor<3xf64> {tolerance = 1.0e-09 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.5, 0.1, 1.0, 7.5, 100.0]> : tensor<5xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<5xf64>
  %r = "chlo.lgamma"(%a) : (tensor<5xf64>) -> tensor<5xf64>
  check.expect_almost_eq_const %r, dense<[-0.05624371649767401, 2.252712651734206, 0.0, 7.534364236758734, 359.1342053695754]> : tensor<5xf64> {tolerance = 1.0e-11 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-2.3, 0.1, 1.0, 7.5, 1000000.0]> : tensor<5xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<5xf64>
  %r = "chlo.digamma"(%a) : (tensor<5xf64>) -> tensor<5xf64>
  check.expect_almost_eq_const %r, dense<[3.3173231575618236, -10.423754940411076, -0.5772156649015329, 1.9467574842460866, 13.81551005796419]> : tensor<5xf64> {tolerance = 1.0e-11 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[-30.0, -1.0, 0.0, 7.5, 19.0, 500.0]> : tensor<6xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf64>
  %r = "chlo.bessel_i1e"(%a) : (tensor<6xf64>) -> tensor<6xf64>
  check.expect_almost_eq_const %r, dense<[-0.07191633059864755, -0.2079104153497085, 0.0, 0.13804121154855414, 0.08968605682161496, 0.017827851852898053]> : tensor<6xf64> {tolerance = 1.0e-11 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[2.0, 1.5, 3.0, 4.0, 1.0, 0.5]> : tensor<6xf64>
  %b0 = stablehlo.constant dense<[1.0, 10.0, -2.5, -0.25, 2.0, 2.0]> : tensor<6xf64>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<6xf64>, tensor<6xf64>
  %r = "chlo.zeta"(%a, %b) : (tensor<6xf64>, tensor<6xf64>) -> tensor<6xf64>
  check.expect_almost_eq_const %r, dense<[1.6449340668482266, 0.6486616319415703, 0.0541020258208641, 259.2938854224751, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<6xf64> {tolerance = 1.0e-10 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 1.0, 2.0, 3.0]> : tensor<4xf64>
  %b0 = stablehlo.constant dense<[2.5, 0.5, 10.0, -1.5]> : tensor<4xf64>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<4xf64>, tensor<4xf64>
  %r = "chlo.polygamma"(%a, %b) : (tensor<4xf64>, tensor<4xf64>) -> tensor<4xf64>
  check.expect_almost_eq_const %r, dense<[0.7031566406452432, 4.93480220054468, -0.011049834970802069, 194.59427621918758]> : tensor<4xf64> {tolerance = 1.0e-10 : f64}
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 1.0, -1.0, 1.0e-45, 0x7F800000]> : tensor<5xf32>
  %b0 = stablehlo.constant dense<[-1.0, 2.0, 0.0, 0.0, 0.0]> : tensor<5xf32>
  %a, %b = stablehlo.optimization_barrier %a0, %b0 : tensor<5xf32>, tensor<5xf32>
  %r = "chlo.next_after"(%a, %b) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  check.expect_eq_const %r, dense<[-1.0e-45, 1.0000001, -0.99999994, 0.0, 3.4028235e+38]> : tensor<5xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0x7F800000, 0xFF800000, 0x7FC00000, 1.0]> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %r = "chlo.is_inf"(%a) : (tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[true, true, false, false]> : tensor<4xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0x7F800000, 0xFF800000, 0x7FC00000, 1.0]> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %r = "chlo.is_pos_inf"(%a) : (tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[true, false, false, false]> : tensor<4xi1>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0x7F800000, 0xFF800000, 0x7FC00000, 1.0]> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %r = "chlo.is_neg_inf"(%a) : (tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %r, dense<[false, true, false, false]> : tensor<4xi1>
  return
}

// -----

// The checks that compare two values, as ops and as a custom call.
func.func @main() {
  %a0 = stablehlo.constant dense<[4.0, 2.25]> : tensor<2xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<2xf32>
  %r = stablehlo.sqrt %a : tensor<2xf32>
  %exact = stablehlo.constant dense<[2.0, 1.5]> : tensor<2xf32>
  %near = stablehlo.constant dense<[2.00005, 1.5]> : tensor<2xf32>
  check.expect_eq %r, %exact : tensor<2xf32>
  check.expect_almost_eq %r, %near : tensor<2xf32>
  stablehlo.custom_call @check.expect_eq(%r, %exact) {has_side_effect = true} : (tensor<2xf32>, tensor<2xf32>) -> ()
  return
}

// -----

// On a branch cut, a zero of either sign is on the upper side.
func.func @main() {
  %z = stablehlo.constant dense<[(2.0, 0.0), (2.0, -0.0)]> : tensor<2xcomplex<f32>>
  %hidden = stablehlo.optimization_barrier %z : tensor<2xcomplex<f32>>
  %0 = chlo.asin %hidden : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %0, dense<(1.570796, 1.316958)> : tensor<2xcomplex<f32>>
  %1 = chlo.acos %hidden : tensor<2xcomplex<f32>> -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %1, dense<(0.0, -1.316958)> : tensor<2xcomplex<f32>>
  return
}

// -----

// With an angle that is not finite, `tanh` is defined only at infinity, as in C99.
func.func @main() {
  %z0 = stablehlo.constant dense<[(100.0, 0x7F800000), (-100.0, 0x7FC00000), (0xFF800000, 0x7F800000), (0.0, 0x7F800000), (0x7F800000, 0x7FC00000)]> : tensor<5xcomplex<f32>>
  %w0 = stablehlo.constant dense<[(0x7F800000, 100.0), (0x7F800000, 0x7F800000)]> : tensor<2xcomplex<f32>>
  %z, %w = stablehlo.optimization_barrier %z0, %w0 : tensor<5xcomplex<f32>>, tensor<2xcomplex<f32>>
  %tanh = stablehlo.tanh %z : tensor<5xcomplex<f32>>
  check.expect_almost_eq_const %tanh, dense<[(0x7FC00000, 0x7FC00000), (0x7FC00000, 0x7FC00000), (-1.0, 0.0), (0x7FC00000, 0x7FC00000), (1.0, 0.0)]> : tensor<5xcomplex<f32>>
  %tan = stablehlo.tan %w : tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %tan, dense<[(0x7FC00000, 0x7FC00000), (0.0, 1.0)]> : tensor<2xcomplex<f32>>
  return
}

// -----

// Where the formula changes, and where the result is finite although `exp` overflows.
func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 0.999, 1.0, -15.99, 16.0, 16.01, -88.8, 89.4, -89.5, 0x7F800000, 0x7FC00000]> : tensor<11xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<11xf32>
  %r = "chlo.cosh"(%a) : (tensor<11xf32>) -> tensor<11xf32>
  %want0 = stablehlo.constant dense<[1.0, 1.5419062, 1.5430807, 4398845.0, 4443055.5, 4487709.5, 1.8378976e+38, 3.3488627e+38, 0x7F800000, 0x7F800000, 0x7FC00000]> : tensor<11xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<11xf32>, tensor<11xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 0.999, 1.0, -15.99, 16.0, 16.01, -709.9, 710.4, -710.5, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<11xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<11xf64>
  %r = "chlo.cosh"(%a) : (tensor<11xf64>) -> tensor<11xf64>
  %want0 = stablehlo.constant dense<[1.0, 1.5419062049661147, 1.5430806348152437, 4398846.121752834, 4443055.260253993, 4487708.7079837425, 1.010701028059782e+308, 1.6663642832806496e+308, 0x7FF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<11xf64>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<11xf64>, tensor<11xf64>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 0.999, 1.0, -15.99, 16.0, 16.01, -88.8, 89.4, -89.5, 0x7F800000, 0x7FC00000]> : tensor<11xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<11xf32>
  %r = "chlo.sinh"(%a) : (tensor<11xf32>) -> tensor<11xf32>
  %want0 = stablehlo.constant dense<[0.0, 1.1736587, 1.1752012, -4398845.0, 4443055.5, 4487709.5, -1.8378976e+38, 3.3488627e+38, 0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<11xf32>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<11xf32>, tensor<11xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[0.0, 0.999, 1.0, -15.99, 16.0, 16.01, -709.9, 710.4, -710.5, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<11xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<11xf64>
  %r = "chlo.sinh"(%a) : (tensor<11xf64>) -> tensor<11xf64>
  %want0 = stablehlo.constant dense<[0.0, 1.173658700352452, 1.1752011936438014, -4398846.12175272, 4443055.26025388, 4487708.707983632, -1.010701028059782e+308, 1.6663642832806496e+308, 0xFFF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<11xf64>
  check.expect_close %r, %want0, max_ulp_difference = 8 : tensor<11xf64>, tensor<11xf64>
  return
}
