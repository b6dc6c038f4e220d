// JAX's calls to LAPACK. The expected values are LAPACK's own, with its pivots and signs.

#m = dense<[0, 1]> : tensor<2xindex>
#ms = dense<[1, 2, 0]> : tensor<3xindex>
#vs = dense<[1, 0]> : tensor<2xindex>
#v = dense<0> : tensor<1xindex>
#s = dense<> : tensor<0xindex>
!m = tensor<2x2xf64>
!v = tensor<2xf64>
!c = tensor<2x2xcomplex<f64>>
!info = tensor<i32>

func.func @lu() {
  %a = stablehlo.constant dense<[[[1.0, 2.0], [4.0, 4.0]], [[0.0, 1.0], [0.0, 3.0]]]> : tensor<2x2x2xf32>
  %r:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) {operand_layouts = [#ms], result_layouts = [#ms, #vs, #v]}
    : (tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2x2xi32>, tensor<2xi32>)
  check.expect_eq_const %r#0, dense<[[[4.0, 4.0], [0.25, 1.0]], [[0.0, 1.0], [0.0, 3.0]]]> : tensor<2x2x2xf32>
  check.expect_eq_const %r#1, dense<[[2, 2], [1, 2]]> : tensor<2x2xi32>
  check.expect_eq_const %r#2, dense<[0, 1]> : tensor<2xi32>

  // Row-major memory is the transpose to LAPACK.
  %b = stablehlo.constant dense<[[1.0, 4.0], [2.0, 4.0]]> : !m
  %t:3 = stablehlo.custom_call @lapack_dgetrf_ffi(%b) {operand_layouts = [#vs], result_layouts = [#m, #v, #s]} : (!m) -> (!m, tensor<2xi32>, !info)
  check.expect_eq_const %t#0, dense<[[4.0, 4.0], [0.25, 1.0]]> : !m
  return
}

func.func @triangular() {
  %a = stablehlo.constant dense<[[4.0, 2.0], [9.0, 10.0]]> : !m
  %u:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%a) {mhlo.backend_config = {uplo = 85 : ui8}, operand_layouts = [#m], result_layouts = [#m, #s]} : (!m) -> (!m, !info)
  check.expect_eq_const %u#0, dense<[[2.0, 1.0], [9.0, 3.0]]> : !m
  %l:2 = stablehlo.custom_call @lapack_dpotrf_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}, operand_layouts = [#m], result_layouts = [#m, #s]} : (!m) -> (!m, !info)
  check.expect_eq_const %l#1, dense<2> : !info
  %b = stablehlo.constant dense<[[4.0, 6.0], [2.0, 0.0]]> : !m
  %x = stablehlo.custom_call @lapack_dtrsm_ffi(%u#0, %b) {operand_layouts = [#m, #m], result_layouts = [#m],
    mhlo.backend_config = {side = 82 : ui8, uplo = 85 : ui8, trans_x = 84 : ui8, diag = 78 : ui8}} : (!m, !m) -> !m
  check.expect_eq_const %x, dense<[[1.0, 2.0], [1.0, 0.0]]> : !m

  %below = stablehlo.constant dense<[0.0, 2.0]> : !v
  %diagonal = stablehlo.constant dense<[0.0, 1.0]> : !v
  %above = stablehlo.constant dense<[2.0, 0.0]> : !v
  %y:5 = stablehlo.custom_call @lapack_dgtsv_ffi(%below, %diagonal, %above, %b) {operand_layouts = [#v, #v, #v, #m], result_layouts = [#v, #v, #v, #m, #s]}
    : (!v, !v, !v, !m) -> (!v, !v, !v, !m, !info)
  check.expect_eq_const %y#3, dense<[[0.0, -1.5], [2.0, 3.0]]> : !m
  return
}

func.func @qr() {
  %a = stablehlo.constant dense<[[3.0, 0.0], [4.0, 10.0]]> : !m
  %r:2 = stablehlo.custom_call @lapack_dgeqrf_ffi(%a) {operand_layouts = [#m], result_layouts = [#m, #v]} : (!m) -> (!m, !v)
  check.expect_almost_eq_const %r#0, dense<[[-5.0, -8.0], [0.5, 6.0]]> : !m
  check.expect_almost_eq_const %r#1, dense<[1.6, 0.0]> : !v
  %q = stablehlo.custom_call @lapack_dorgqr_ffi(%r#0, %r#1) {operand_layouts = [#m, #v], result_layouts = [#m]} : (!m, !v) -> !m
  check.expect_almost_eq_const %q, dense<[[-0.6, -0.8], [-0.8, 0.6]]> : !m
  %upper = stablehlo.custom_call @lapack_dormqr_ffi(%r#0, %r#1, %a) {mhlo.backend_config = {left = true, transpose = true}, operand_layouts = [#m, #v, #m], result_layouts = [#m]} : (!m, !v, !m) -> !m
  check.expect_almost_eq_const %upper, dense<[[-5.0, -8.0], [0.0, 6.0]]> : !m
  %free = stablehlo.constant dense<0> : tensor<2xi32>
  %p:3 = stablehlo.custom_call @lapack_dgeqp3_ffi(%a, %free) {operand_layouts = [#m, #v], result_layouts = [#m, #v, #v]} : (!m, tensor<2xi32>) -> (!m, tensor<2xi32>, !v)
  check.expect_almost_eq_const %p#0, dense<[[-10.0, -4.0], [1.0, -3.0]]> : !m
  check.expect_eq_const %p#1, dense<[2, 1]> : tensor<2xi32>
  return
}

func.func @reductions() {
  %a = stablehlo.constant dense<[[1.0, 3.0, 4.0], [3.0, 2.0, 0.0], [4.0, 0.0, 2.0]]> : tensor<3x3xf64>
  %h:3 = stablehlo.custom_call @lapack_dgehrd_ffi(%a) {mhlo.backend_config = {low = 1 : i32, high = 3 : i32}, operand_layouts = [#m], result_layouts = [#m, #v, #s]}
    : (tensor<3x3xf64>) -> (tensor<3x3xf64>, !v, !info)
  check.expect_almost_eq_const %h#0, dense<[[1.0, -5.0, 0.0], [-5.0, 2.0, 0.0], [0.5, 0.0, 2.0]]> : tensor<3x3xf64>
  %t:5 = stablehlo.custom_call @lapack_dsytrd_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}, operand_layouts = [#m], result_layouts = [#m, #v, #v, #v, #s]}
    : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3xf64>, !v, !v, !info)
  check.expect_almost_eq_const %t#1, dense<[1.0, 2.0, 2.0]> : tensor<3xf64>
  check.expect_almost_eq_const %t#2, dense<[-5.0, 0.0]> : !v
  return
}

func.func @spectra() {
  %h = stablehlo.constant dense<[[(2.0, 0.0), (0.0, 1.0)], [(9.0, 9.0), (2.0, 0.0)]]> : !c
  %e:3 = stablehlo.custom_call @lapack_zheevd_ffi(%h) {mhlo.backend_config = {mode = 86 : ui8, uplo = 85 : ui8}, operand_layouts = [#m], result_layouts = [#m, #v, #s]} : (!c) -> (!c, !v, !info)
  check.expect_almost_eq_const %e#1, dense<[1.0, 3.0]> : !v

  %a = stablehlo.constant dense<[[1.0, -4.0], [1.0, 1.0]]> : !m
  %s:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%a) {mhlo.backend_config = {mode = 65 : ui8}, operand_layouts = [#m], result_layouts = [#m, #v, #m, #m, #s]} : (!m) -> (!m, !v, !m, !m, !info)
  %weights = stablehlo.broadcast_in_dim %s#1, dims = [1] : (!v) -> !m
  %weighted = stablehlo.multiply %s#2, %weights : !m
  %product = stablehlo.dot %weighted, %s#3 : (!m, !m) -> !m
  check.expect_almost_eq %product, %a : !m
  %g:5 = stablehlo.custom_call @lapack_dgeev_ffi(%a) {mhlo.backend_config = {compute_left = 78 : ui8, compute_right = 86 : ui8}, operand_layouts = [#m], result_layouts = [#v, #v, #m, #m, #s]} : (!m) -> (!v, !v, !c, !c, !info)
  check.expect_almost_eq_const %g#1, dense<[2.0, -2.0]> : !v
  check.expect_almost_eq_const %g#3, dense<[[(0.89443, 0.0), (0.89443, 0.0)], [(0.0, -0.44721), (0.0, 0.44721)]]> : !c

  // Plain shifts make no progress on a rotation of the axes. Its eigenvalues are the cube roots of one.
  %cycle = stablehlo.constant dense<[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]> : tensor<3x3xf64>
  %t:6 = stablehlo.custom_call @lapack_dgees_ffi(%cycle) {mhlo.backend_config = {mode = 86 : ui8, sort = 78 : ui8}, operand_layouts = [#m], result_layouts = [#m, #m, #v, #v, #s, #s]}
    : (tensor<3x3xf64>) -> (tensor<3x3xf64>, tensor<3x3xf64>, tensor<3xf64>, tensor<3xf64>, !info, !info)
  check.expect_almost_eq_const %t#2, dense<[-0.5, -0.5, 1.0]> : tensor<3xf64>
  check.expect_almost_eq_const %t#3, dense<[0.86603, -0.86603, 0.0]> : tensor<3xf64>

  %nan = stablehlo.constant dense<0x7FF8000000000000> : !m
  %n:5 = stablehlo.custom_call @lapack_dgesvd_ffi(%nan) {mhlo.backend_config = {mode = 78 : ui8}} : (!m) -> (!m, !v, !m, !m, !info)
  check.expect_eq_const %n#4, dense<1> : !info
  return
}

func.func @main() {
  call @lu() : () -> ()
  call @triangular() : () -> ()
  call @qr() : () -> ()
  call @reductions() : () -> ()
  call @spectra() : () -> ()
  return
}

// -----

func.func @main() -> tensor<i32> {
  %a = stablehlo.constant dense<1.0> : tensor<2x3xf32>
  // expected-error @+1 {{calls `lapack_spotrf_ffi`, but its operands and results do not have the types}}
  %r:2 = stablehlo.custom_call @lapack_spotrf_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}} : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<i32>)
  return %r#1 : tensor<i32>
}

// -----

func.func @main() -> tensor<i32> {
  %a = stablehlo.constant dense<1.0> : tensor<2x2xf32>
  // expected-error @+1 {{but it lacks the option `uplo`}}
  %r:2 = stablehlo.custom_call @lapack_spotrf_ffi(%a) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<i32>)
  return %r#1 : tensor<i32>
}
