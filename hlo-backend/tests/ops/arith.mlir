// Arithmetic and conversions.
func.func @main() {
  %a = arith.constant dense<[127, -7, 12]> : tensor<3xi8>
  %b = arith.constant dense<[1, 2, -10]> : tensor<3xi8>
  %x = arith.constant dense<[1.5, -7.0, 0.25]> : tensor<3xf32>
  %y = arith.constant dense<[2.0, 2.0, -0.5]> : tensor<3xf32>
  %0 = arith.addi %a, %b : tensor<3xi8>
  check.expect_eq_const %0, dense<[-128, -5, 2]> : tensor<3xi8>
  %1 = arith.subi %a, %b : tensor<3xi8>
  check.expect_eq_const %1, dense<[126, -9, 22]> : tensor<3xi8>
  %2 = arith.muli %a, %b : tensor<3xi8>
  check.expect_eq_const %2, dense<[127, -14, -120]> : tensor<3xi8>
  %3 = arith.divsi %a, %b : tensor<3xi8>
  check.expect_eq_const %3, dense<[127, -3, -1]> : tensor<3xi8>
  %4 = arith.remsi %a, %b : tensor<3xi8>
  check.expect_eq_const %4, dense<[0, -1, 2]> : tensor<3xi8>
  %5 = arith.andi %a, %b : tensor<3xi8>
  check.expect_eq_const %5, dense<[1, 0, 4]> : tensor<3xi8>
  %6 = arith.ori %a, %b : tensor<3xi8>
  check.expect_eq_const %6, dense<[127, -5, -2]> : tensor<3xi8>
  %7 = arith.addf %x, %y : tensor<3xf32>
  check.expect_eq_const %7, dense<[3.5, -5.0, -0.25]> : tensor<3xf32>
  %8 = arith.subf %x, %y : tensor<3xf32>
  check.expect_eq_const %8, dense<[-0.5, -9.0, 0.75]> : tensor<3xf32>
  %9 = arith.mulf %x, %y : tensor<3xf32>
  check.expect_eq_const %9, dense<[3.0, -14.0, -0.125]> : tensor<3xf32>
  %10 = arith.divf %x, %y : tensor<3xf32>
  check.expect_eq_const %10, dense<[0.75, -3.5, -0.5]> : tensor<3xf32>
  %11 = arith.remf %x, %y : tensor<3xf32>
  check.expect_eq_const %11, dense<[1.5, -1.0, 0.25]> : tensor<3xf32>
  %12 = math.ceil %x : tensor<3xf32>
  check.expect_eq_const %12, dense<[2.0, -7.0, 1.0]> : tensor<3xf32>
  %13 = arith.extf %x : tensor<3xf32> to tensor<3xf64>
  check.expect_eq_const %13, dense<[1.5, -7.0, 0.25]> : tensor<3xf64>
  %14 = arith.truncf %x : tensor<3xf32> to tensor<3xbf16>
  check.expect_eq_const %14, dense<[1.5, -7.0, 0.25]> : tensor<3xbf16>
  %15 = arith.extsi %a : tensor<3xi8> to tensor<3xi32>
  check.expect_eq_const %15, dense<[127, -7, 12]> : tensor<3xi32>
  %16 = arith.extui %a : tensor<3xi8> to tensor<3xi32>
  check.expect_eq_const %16, dense<[127, 249, 12]> : tensor<3xi32>
  %17 = arith.trunci %a : tensor<3xi8> to tensor<3xi4>
  check.expect_eq_const %17, dense<[-1, -7, -4]> : tensor<3xi4>
  %18 = arith.sitofp %a : tensor<3xi8> to tensor<3xf32>
  check.expect_eq_const %18, dense<[127.0, -7.0, 12.0]> : tensor<3xf32>
  %19 = arith.uitofp %a : tensor<3xi8> to tensor<3xf32>
  check.expect_eq_const %19, dense<[127.0, 249.0, 12.0]> : tensor<3xf32>
  %20 = arith.fptosi %x : tensor<3xf32> to tensor<3xi8>
  check.expect_eq_const %20, dense<[1, -7, 0]> : tensor<3xi8>
  %pick = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %21 = arith.select %pick, %a, %b : tensor<3xi1>, tensor<3xi8>
  check.expect_eq_const %21, dense<[127, 2, 12]> : tensor<3xi8>
  return
}

// -----

// Every predicate.
func.func @main() {
  %a = arith.constant dense<[-1, 1, 2, 3]> : tensor<4xi8>
  %b = arith.constant dense<[1, -1, 2, 4]> : tensor<4xi8>
  %0 = arith.cmpi eq, %a, %b : tensor<4xi8>
  check.expect_eq_const %0, dense<[false, false, true, false]> : tensor<4xi1>
  %1 = arith.cmpi ne, %a, %b : tensor<4xi8>
  check.expect_eq_const %1, dense<[true, true, false, true]> : tensor<4xi1>
  %2 = arith.cmpi slt, %a, %b : tensor<4xi8>
  check.expect_eq_const %2, dense<[true, false, false, true]> : tensor<4xi1>
  %3 = arith.cmpi sle, %a, %b : tensor<4xi8>
  check.expect_eq_const %3, dense<[true, false, true, true]> : tensor<4xi1>
  %4 = arith.cmpi sgt, %a, %b : tensor<4xi8>
  check.expect_eq_const %4, dense<[false, true, false, false]> : tensor<4xi1>
  %5 = arith.cmpi sge, %a, %b : tensor<4xi8>
  check.expect_eq_const %5, dense<[false, true, true, false]> : tensor<4xi1>
  %6 = arith.cmpi ult, %a, %b : tensor<4xi8>
  check.expect_eq_const %6, dense<[false, true, false, true]> : tensor<4xi1>
  %7 = arith.cmpi ule, %a, %b : tensor<4xi8>
  check.expect_eq_const %7, dense<[false, true, true, true]> : tensor<4xi1>
  %8 = arith.cmpi ugt, %a, %b : tensor<4xi8>
  check.expect_eq_const %8, dense<[true, false, false, false]> : tensor<4xi1>
  %9 = arith.cmpi uge, %a, %b : tensor<4xi8>
  check.expect_eq_const %9, dense<[true, false, true, false]> : tensor<4xi1>
  %x = arith.constant dense<[1.0, 2.0, 3.0, 0x7FC00000]> : tensor<4xf32>
  %y = arith.constant dense<2.0> : tensor<4xf32>
  %10 = arith.cmpf false, %x, %y : tensor<4xf32>
  check.expect_eq_const %10, dense<[false, false, false, false]> : tensor<4xi1>
  %11 = arith.cmpf oeq, %x, %y : tensor<4xf32>
  check.expect_eq_const %11, dense<[false, true, false, false]> : tensor<4xi1>
  %12 = arith.cmpf ogt, %x, %y : tensor<4xf32>
  check.expect_eq_const %12, dense<[false, false, true, false]> : tensor<4xi1>
  %13 = arith.cmpf oge, %x, %y : tensor<4xf32>
  check.expect_eq_const %13, dense<[false, true, true, false]> : tensor<4xi1>
  %14 = arith.cmpf olt, %x, %y : tensor<4xf32>
  check.expect_eq_const %14, dense<[true, false, false, false]> : tensor<4xi1>
  %15 = arith.cmpf ole, %x, %y : tensor<4xf32>
  check.expect_eq_const %15, dense<[true, true, false, false]> : tensor<4xi1>
  %16 = arith.cmpf one, %x, %y : tensor<4xf32>
  check.expect_eq_const %16, dense<[true, false, true, false]> : tensor<4xi1>
  %17 = arith.cmpf ord, %x, %y : tensor<4xf32>
  check.expect_eq_const %17, dense<[true, true, true, false]> : tensor<4xi1>
  %18 = arith.cmpf ueq, %x, %y : tensor<4xf32>
  check.expect_eq_const %18, dense<[false, true, false, true]> : tensor<4xi1>
  %19 = arith.cmpf ugt, %x, %y : tensor<4xf32>
  check.expect_eq_const %19, dense<[false, false, true, true]> : tensor<4xi1>
  %20 = arith.cmpf uge, %x, %y : tensor<4xf32>
  check.expect_eq_const %20, dense<[false, true, true, true]> : tensor<4xi1>
  %21 = arith.cmpf ult, %x, %y : tensor<4xf32>
  check.expect_eq_const %21, dense<[true, false, false, true]> : tensor<4xi1>
  %22 = arith.cmpf ule, %x, %y : tensor<4xf32>
  check.expect_eq_const %22, dense<[true, true, false, true]> : tensor<4xi1>
  %23 = arith.cmpf une, %x, %y : tensor<4xf32>
  check.expect_eq_const %23, dense<[true, false, true, true]> : tensor<4xi1>
  %24 = arith.cmpf uno, %x, %y : tensor<4xf32>
  check.expect_eq_const %24, dense<[false, false, false, true]> : tensor<4xi1>
  %25 = arith.cmpf true, %x, %y : tensor<4xf32>
  check.expect_eq_const %25, dense<[true, true, true, true]> : tensor<4xi1>
  return
}

// -----

// An `i1` is an integer of one bit.
func.func @main() {
  %a = arith.constant dense<[false, false, true, true]> : tensor<4xi1>
  %b = arith.constant dense<[false, true, false, true]> : tensor<4xi1>
  %ones = arith.constant dense<true> : tensor<4xi1>
  %0 = arith.addi %a, %b : tensor<4xi1>
  check.expect_eq_const %0, dense<[false, true, true, false]> : tensor<4xi1>
  %1 = arith.subi %a, %b : tensor<4xi1>
  check.expect_eq_const %1, dense<[false, true, true, false]> : tensor<4xi1>
  %2 = arith.muli %a, %b : tensor<4xi1>
  check.expect_eq_const %2, dense<[false, false, false, true]> : tensor<4xi1>
  %3 = arith.divsi %a, %ones : tensor<4xi1>
  check.expect_eq_const %3, dense<[false, false, true, true]> : tensor<4xi1>
  %4 = arith.remsi %a, %ones : tensor<4xi1>
  check.expect_eq_const %4, dense<false> : tensor<4xi1>
  %5 = arith.cmpi slt, %a, %b : tensor<4xi1>
  check.expect_eq_const %5, dense<[false, false, true, false]> : tensor<4xi1>
  %6 = arith.cmpi ult, %a, %b : tensor<4xi1>
  check.expect_eq_const %6, dense<[false, true, false, false]> : tensor<4xi1>
  %7 = arith.extsi %b : tensor<4xi1> to tensor<4xi16>
  check.expect_eq_const %7, dense<[0, -1, 0, -1]> : tensor<4xi16>
  %8 = arith.extui %b : tensor<4xi1> to tensor<4xi16>
  check.expect_eq_const %8, dense<[0, 1, 0, 1]> : tensor<4xi16>
  %9 = arith.sitofp %b : tensor<4xi1> to tensor<4xf32>
  check.expect_eq_const %9, dense<[0.0, -1.0, 0.0, -1.0]> : tensor<4xf32>
  %counts = arith.constant dense<[0, 1, 2, 3]> : tensor<4xi32>
  %reals = arith.constant dense<[0.0, -0.5, -1.0, -1.5]> : tensor<4xf32>
  %10 = arith.trunci %counts : tensor<4xi32> to tensor<4xi1>
  check.expect_eq_const %10, dense<[false, true, false, true]> : tensor<4xi1>
  %11 = arith.fptosi %reals : tensor<4xf32> to tensor<4xi1>
  check.expect_eq_const %11, dense<[false, false, true, true]> : tensor<4xi1>
  return
}

// -----

// Scalars and indices, through a call.
func.func private @is_odd(%n: index) -> i1 {
  %odd = arith.index_cast %n : index to i1
  return %odd : i1
}
func.func @main() {
  %two = arith.constant 2 : index
  %real = arith.constant 5.5 : f16
  %five = arith.fptosi %real : f16 to i32
  %index = arith.index_cast %five : i32 to index
  %seven = arith.addi %two, %index : index
  %odd = call @is_odd(%seven) : (index) -> i1
  %yes = arith.constant dense<1> : tensor<2xi32>
  %no = arith.constant dense<0> : tensor<2xi32>
  %0 = arith.select %odd, %yes, %no : tensor<2xi32>
  check.expect_eq_const %0, dense<1> : tensor<2xi32>
  return
}
