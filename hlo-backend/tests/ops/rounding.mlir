// Ops whose results are exact or rounded once. The expected values are worked out in higher precision.

// The last term of the square is what a rounded product loses, and the product may overflow.
func.func @main() {
  %a0 = stablehlo.constant dense<[1.0002441, 1.7014118e+38, 0x7F800000, 1.0002441]> : tensor<4xf32>
  %a = stablehlo.optimization_barrier %a0 : tensor<4xf32>
  %b0 = stablehlo.constant dense<[1.0002441, 2.0, 0.0, 1.0002441]> : tensor<4xf32>
  %b = stablehlo.optimization_barrier %b0 : tensor<4xf32>
  %c0 = stablehlo.constant dense<[-1.0, -1.7014118e+38, 1.0, 7.888609e-31]> : tensor<4xf32>
  %c = stablehlo.optimization_barrier %c0 : tensor<4xf32>
  %y = stablehlo.fma %a, %b, %c : tensor<4xf32>
  %due = stablehlo.constant dense<[0.00048834085, 1.7014118e+38, 0x7FC00000, 1.0004884]> : tensor<4xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[1.0000000009313226, 8.98846567431158e+307, 0x7FF0000000000000]> : tensor<3xf64>
  %a = stablehlo.optimization_barrier %a0 : tensor<3xf64>
  %b0 = stablehlo.constant dense<[1.0000000009313226, 2.0, 1.0]> : tensor<3xf64>
  %b = stablehlo.optimization_barrier %b0 : tensor<3xf64>
  %c0 = stablehlo.constant dense<[-1.0, -8.98846567431158e+307, 0xFFF0000000000000]> : tensor<3xf64>
  %c = stablehlo.optimization_barrier %c0 : tensor<3xf64>
  %y = stablehlo.fma %a, %b, %c : tensor<3xf64>
  %due = stablehlo.constant dense<[1.8626451500983188e-09, 8.98846567431158e+307, 0x7FF8000000000000]> : tensor<3xf64>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<3xf64>, tensor<3xf64>
  return
}

// -----

// The product is a tie, which the addend breaks though no wider sum can hold it.
func.func @main() {
  %a0 = stablehlo.constant dense<[1.0078125, 1.0078125, 1.0078125, -1.0078125, 0x7F80, 0x7F80]> : tensor<6xbf16>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xbf16>
  %b0 = stablehlo.constant dense<[1.5, 1.5, 1.5, 1.5, 1.0, 0.0]> : tensor<6xbf16>
  %b = stablehlo.optimization_barrier %b0 : tensor<6xbf16>
  %c0 = stablehlo.constant dense<[-7.52316384526264e-37, 7.52316384526264e-37, 0.0, 7.52316384526264e-37, 1.0, 1.0]> : tensor<6xbf16>
  %c = stablehlo.optimization_barrier %c0 : tensor<6xbf16>
  %y = stablehlo.fma %a, %b, %c : tensor<6xbf16>
  %due = stablehlo.constant dense<[1.5078125, 1.515625, 1.515625, -1.5078125, 0x7F80, 0x7FC0]> : tensor<6xbf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<6xbf16>, tensor<6xbf16>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[16400.0, 16400.0, 16400.0, -16400.0, 0x7C00, 0x7C00]> : tensor<6xf16>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf16>
  %b0 = stablehlo.constant dense<[1.5, 1.5, 1.5, 1.5, 1.0, 0.0]> : tensor<6xf16>
  %b = stablehlo.optimization_barrier %b0 : tensor<6xf16>
  %c0 = stablehlo.constant dense<[-5.960464477539063e-08, 5.960464477539063e-08, 0.0, 5.960464477539063e-08, 1.0, 1.0]> : tensor<6xf16>
  %c = stablehlo.optimization_barrier %c0 : tensor<6xf16>
  %y = stablehlo.fma %a, %b, %c : tensor<6xf16>
  %due = stablehlo.constant dense<[24592.0, 24608.0, 24608.0, -24592.0, 0x7C00, 0x7E00]> : tensor<6xf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<6xf16>, tensor<6xf16>
  return
}

// -----

func.func @main() {
  %a0 = stablehlo.constant dense<[20480.0, 20480.0, 20480.0, -20480.0, 0x7C, 0x7C]> : tensor<6xf8E5M2>
  %a = stablehlo.optimization_barrier %a0 : tensor<6xf8E5M2>
  %b0 = stablehlo.constant dense<[1.5, 1.5, 1.5, 1.5, 1.0, 0.0]> : tensor<6xf8E5M2>
  %b = stablehlo.optimization_barrier %b0 : tensor<6xf8E5M2>
  %c0 = stablehlo.constant dense<[-1.52587890625e-05, 1.52587890625e-05, 0.0, 1.52587890625e-05, 1.0, 1.0]> : tensor<6xf8E5M2>
  %c = stablehlo.optimization_barrier %c0 : tensor<6xf8E5M2>
  %y = stablehlo.fma %a, %b, %c : tensor<6xf8E5M2>
  %due = stablehlo.constant dense<[28672.0, 32768.0, 32768.0, -28672.0, 0x7C, 0x7E]> : tensor<6xf8E5M2>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<6xf8E5M2>, tensor<6xf8E5M2>
  return
}

// -----

// Powers of two are exact, subnormal ones too.
func.func @main() {
  %x0 = stablehlo.constant dense<[-149.0, -140.0, -127.0, -126.0, -120.0, -1.0, 0.0, 13.0, 29.0, 127.0, -150.0, 128.0, 0xFF800000, 0x7F800000, 0x7FC00000]> : tensor<15xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<15xf32>
  %y = stablehlo.exp2 %x : tensor<15xf32>
  %due = stablehlo.constant dense<[1.0e-45, 7.17e-43, 5.877472e-39, 1.1754944e-38, 7.523164e-37, 0.5, 1.0, 8192.0, 5.368709e+08, 1.7014118e+38, 0.0, 0x7F800000, 0.0, 0x7F800000, 0x7FC00000]> : tensor<15xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<15xf32>, tensor<15xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[1.0e-45, 7.17e-43, 5.877472e-39, 1.1754944e-38, 7.523164e-37, 0.5, 1.0, 8192.0, 5.368709e+08, 1.7014118e+38, 0.0, -1.0, 0x7F800000, 0x7FC00000]> : tensor<14xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<14xf32>
  %y = stablehlo.log2 %x : tensor<14xf32>
  %due = stablehlo.constant dense<[-149.0, -140.0, -127.0, -126.0, -120.0, -1.0, 0.0, 13.0, 29.0, 127.0, 0xFF800000, 0x7FC00000, 0x7F800000, 0x7FC00000]> : tensor<14xf32>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<14xf32>, tensor<14xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[-1074.0, -1060.0, -1023.0, -1022.0, -1.0, 0.0, 29.0, 51.0, 1023.0, -1075.0, 1024.0, 0xFFF0000000000000, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<14xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<14xf64>
  %y = stablehlo.exp2 %x : tensor<14xf64>
  %due = stablehlo.constant dense<[5.0e-324, 8.095e-320, 1.1125369292536007e-308, 2.2250738585072014e-308, 0.5, 1.0, 536870912.0, 2251799813685248.0, 8.98846567431158e+307, 0.0, 0x7FF0000000000000, 0.0, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<14xf64>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<14xf64>, tensor<14xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[5.0e-324, 8.095e-320, 1.1125369292536007e-308, 2.2250738585072014e-308, 0.5, 1.0, 536870912.0, 2251799813685248.0, 8.98846567431158e+307, 0.0, -1.0, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<13xf64>
  %x = stablehlo.optimization_barrier %x0 : tensor<13xf64>
  %y = stablehlo.log2 %x : tensor<13xf64>
  %due = stablehlo.constant dense<[-1074.0, -1060.0, -1023.0, -1022.0, -1.0, 0.0, 29.0, 51.0, 1023.0, 0xFFF0000000000000, 0x7FF8000000000000, 0x7FF0000000000000, 0x7FF8000000000000]> : tensor<13xf64>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<13xf64>, tensor<13xf64>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[-24.0, -14.0, 0.0, 11.0, 15.0, -25.0, 16.0, 0xFC00, 0x7C00, 0x7E00]> : tensor<10xf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<10xf16>
  %y = stablehlo.exp2 %x : tensor<10xf16>
  %due = stablehlo.constant dense<[5.960464477539063e-08, 6.103515625e-05, 1.0, 2048.0, 32768.0, 0.0, 0x7C00, 0.0, 0x7C00, 0x7E00]> : tensor<10xf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<10xf16>, tensor<10xf16>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[5.960464477539063e-08, 6.103515625e-05, 1.0, 2048.0, 32768.0, 0.0, -1.0, 0x7C00, 0x7E00]> : tensor<9xf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<9xf16>
  %y = stablehlo.log2 %x : tensor<9xf16>
  %due = stablehlo.constant dense<[-24.0, -14.0, 0.0, 11.0, 15.0, 0xFC00, 0x7E00, 0x7C00, 0x7E00]> : tensor<9xf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<9xf16>, tensor<9xf16>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[-133.0, -126.0, 0.0, 59.0, 127.0, -134.0, 128.0, 0xFF80, 0x7F80, 0x7FC0]> : tensor<10xbf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<10xbf16>
  %y = stablehlo.exp2 %x : tensor<10xbf16>
  %due = stablehlo.constant dense<[9.183549615799121e-41, 1.1754943508222875e-38, 1.0, 5.764607523034235e+17, 1.7014118346046923e+38, 0.0, 0x7F80, 0.0, 0x7F80, 0x7FC0]> : tensor<10xbf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<10xbf16>, tensor<10xbf16>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[9.183549615799121e-41, 1.1754943508222875e-38, 1.0, 5.764607523034235e+17, 1.7014118346046923e+38, 0.0, -1.0, 0x7F80, 0x7FC0]> : tensor<9xbf16>
  %x = stablehlo.optimization_barrier %x0 : tensor<9xbf16>
  %y = stablehlo.log2 %x : tensor<9xbf16>
  %due = stablehlo.constant dense<[-133.0, -126.0, 0.0, 59.0, 127.0, 0xFF80, 0x7FC0, 0x7F80, 0x7FC0]> : tensor<9xbf16>
  check.expect_close %y, %due, max_ulp_difference = 0 : tensor<9xbf16>, tensor<9xbf16>
  return
}

// -----

func.func @main() {
  %z = stablehlo.constant dense<[(29.0, 0.0), (1.0, 1.0), (1023.0, 0.0)]> : tensor<3xcomplex<f64>>
  %x = stablehlo.optimization_barrier %z : tensor<3xcomplex<f64>>
  %power = stablehlo.exp2 %x : tensor<3xcomplex<f64>>
  check.expect_almost_eq_const %power, dense<[(536870912.0, 0.0), (1.5384778027279442, 1.2779225526272695), (8.98846567431158e+307, 0.0)]> : tensor<3xcomplex<f64>>
  %back = stablehlo.log2 %power : tensor<3xcomplex<f64>>
  check.expect_almost_eq %back, %z : tensor<3xcomplex<f64>>
  return
}

// -----

// Results in and around the subnormal range.
func.func @main() {
  %x0 = stablehlo.constant dense<[-87.0, -87.4, -88.0, -95.0, -103.0, -103.9, -104.0, -1.0e+30]> : tensor<8xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<8xf32>
  %y = stablehlo.exponential %x : tensor<8xf32>
  %due = stablehlo.constant dense<[1.6458115e-38, 1.1032187e-38, 6.054601e-39, 5.521e-42, 1.0e-45, 1.0e-45, 0.0, 0.0]> : tensor<8xf32>
  check.expect_close %y, %due, max_ulp_difference = 1 : tensor<8xf32>, tensor<8xf32>
  return
}

// -----

func.func @main() {
  %x0 = stablehlo.constant dense<[-95.0, 95.0, -103.0, -87.5]> : tensor<4xf32>
  %x = stablehlo.optimization_barrier %x0 : tensor<4xf32>
  %y = stablehlo.logistic %x : tensor<4xf32>
  %due = stablehlo.constant dense<[5.521e-42, 1.0, 1.0e-45, 9.982351e-39]> : tensor<4xf32>
  check.expect_close %y, %due, max_ulp_difference = 1 : tensor<4xf32>, tensor<4xf32>
  return
}

// -----

func.func @main() {
  %n0 = stablehlo.constant dense<[0.0, 1.0, 7.0, 10.0, 20.0]> : tensor<5xf32>
  %x0 = stablehlo.constant dense<[1.4616321, 0.5, 3.0, 10.693315, 2.0]> : tensor<5xf32>
  %n, %x = stablehlo.optimization_barrier %n0, %x0 : tensor<5xf32>, tensor<5xf32>
  %y = chlo.polygamma %n, %x : tensor<5xf32>, tensor<5xf32> -> tensor<5xf32>
  %due = stablehlo.constant dense<[-1.20360525e-08, 4.93480220e+00, 8.62375238e-01, -2.86978279e-05, -1.16033122e+12]> : tensor<5xf32>
  check.expect_close %y, %due, max_ulp_difference = 6 : tensor<5xf32>, tensor<5xf32>
  return
}
