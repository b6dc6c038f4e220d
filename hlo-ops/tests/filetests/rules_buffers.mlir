// Older names and layouts are read, and printed as they are spelled today.
#rows = affine_map<(d0, d1)[s0, s1] -> (d0 * s1 + s0 + d1)>
func @declared(memref<f32>)
func @f(%a: memref<?x?xf32, #rows>, %b: memref<2x3xf32, affine_map<(i, j) -> (2 * (j + 1) - i * -1)>>,
        %c: memref<2x3xf32, affine_map<(i, j) -> (j, i)>>, %tiled: memref<8xf32, affine_map<(i) -> (i floordiv 2)>>,
        %dense: memref<2x3xf32, offset: 0, strides: [3, 1]>, %shape: memref<?xindex>, %i: index) {
  %0 = alloc(%i) : memref<?xf32>
  %1 = dim %0, %i : memref<?xf32>
  %2 = load %b[%i, %1] : memref<2x3xf32, strided<[1, 2], offset: 2>>
  store %2, %0[%i] : memref<?xf32>
  %3 = memref_cast %0 : memref<?xf32> to memref<*xf32>
  %4 = rank %3 : memref<*xf32>
  %5 = bufferization.to_tensor %0 restrict writable : memref<?xf32> to tensor<4xf32>
  tensor_store %5, %0 : memref<?xf32>
  %6 = lmhlo.dynamic_memref_cast %0(%i)[%4] : memref<?xf32> -> memref<?xf32, offset: 0, strides: [?]>
  %7 = lmhlo.reshape_memref_cast %dense(%shape) : (memref<2x3xf32, strided<[3, 1]>>, memref<?xindex>) -> memref<*xf32>
  memref.copy %b, %c : memref<2x3xf32, strided<[1, 2], offset: 2>> to memref<2x3xf32, strided<[1, 2]>>
  "std.dealloc"(%0) : (memref<?xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_type}}
  "lmhlo.negate"(%a, %b) : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f64>) {
  // expected-error@+1 {{the same element type}}
  "lmhlo.sign"(%a, %b) : (memref<f32>, memref<f64>) -> ()
  return
}

// -----

func @f(%a: memref<*xf32>, %b: memref<*xf32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.negate"(%a, %b) : (memref<*xf32>, memref<*xf32>) -> ()
  return
}

// -----

func @f(%a: memref<i32>, %b: memref<i32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.ceil"(%a, %b) : (memref<i32>, memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<i32>, %b: memref<i32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.cosine"(%a, %b) : (memref<i32>, memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.popcnt"(%a, %b) : (memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.not"(%a, %b) : (memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>) {
  // expected-error@+1 {{needs `input` to be}}
  "lmhlo.real"(%a, %b) : (memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<complex<f32>>, %b: memref<i32>) {
  // expected-error@+1 {{needs `output` to be}}
  "lmhlo.imag"(%a, %b) : (memref<complex<f32>>, memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<i8>) {
  // expected-error@+1 {{needs `output` to be}}
  "lmhlo.is_finite"(%a, %b) : (memref<f32>, memref<i8>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xi32>) {
  // expected-error@+1 {{same_shape}}
  "lmhlo.convert"(%a, %b) : (memref<2xf32>, memref<3xi32>) -> ()
  return
}

// -----

func @f(%a: memref<1xf32>, %b: memref<1x2xi16>) {
  // expected-error@+1 {{same_shape}}
  "lmhlo.bitcast_convert"(%a, %b) : (memref<1xf32>, memref<1x2xi16>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<i32>) {
  // expected-error@+1 {{abs element}}
  "lmhlo.abs"(%a, %b) : (memref<f32>, memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_type}}
  "lmhlo.reduce_precision"(%a, %b) {exponent_bits = 4 : i32, mantissa_bits = 4 : i32} : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_type}}
  "lmhlo.collective_permute"(%a, %b) {source_target_pairs = dense<0> : tensor<1x2xi64>} : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_type}}
  "lmhlo.all_reduce"(%a, %b) ({ "lmhlo.terminator"() : () -> () }) {replica_groups = dense<0> : tensor<1x1xi64>} : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2x2xf32>, %b: memref<2x2xf64>) {
  // expected-error@+1 {{the same element type}}
  "lmhlo.cholesky"(%a, %b) : (memref<2x2xf32>, memref<2x2xf64>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<2xf32>) {
  // expected-error@+1 {{slice lengths}}
  "lmhlo.slice"(%a, %b) {start_indices = array<i64: 0>, limit_indices = array<i64: 2, 2>, strides = array<i64: 1>} : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_shape}}
  "lmhlo.map"(%a, %b) ({ "lmhlo.terminator"() : () -> () }) {dimensions = array<i64: 0>} : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<3xf32>) {
  // expected-error@+1 {{same_shape}}
  "lmhlo.sort"(%a, %b) ({ "lmhlo.terminator"() : () -> () }) : (memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<2xf32>) {
  // expected-error@+1 {{needs one block in `comparator`}}
  "lmhlo.sort"(%a, %b) ({}) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<f32>) {
  // expected-error@+1 {{equally long groups}}
  "lmhlo.reduce"(%a, %b) ({ "lmhlo.terminator"() : () -> () }) {dimensions = array<i64: 0>} : (memref<2xf32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<i32>, %b: memref<f32>) {
  // expected-error@+1 {{needs `operandSegmentSizes`}}
  "lmhlo.case"(%a, %b) ({ "lmhlo.terminator"() : () -> () }) {operand_segment_sizes = dense<1> : vector<3xi32>} : (memref<i32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>, %c: memref<f32>) {
  // expected-error@+1 {{equally long groups}}
  "lmhlo.while"(%a, %b, %c) ({ "lmhlo.terminator"() : () -> () }, { "lmhlo.terminator"() : () -> () }) : (memref<f32>, memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<2xf32>, %c: memref<3xf32>) {
  // expected-error@+1 {{same_type}}
  "lmhlo.add"(%a, %b, %c) : (memref<2xf32>, memref<2xf32>, memref<3xf32>) -> ()
  return
}

// -----

func @f(%a: memref<i32>, %b: memref<i32>, %c: memref<i32>) {
  // expected-error@+1 {{needs `lhs` to be}}
  "lmhlo.atan2"(%a, %b, %c) : (memref<i32>, memref<i32>, memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<i1>, %b: memref<i1>, %c: memref<i1>) {
  // expected-error@+1 {{needs `lhs` to be}}
  "lmhlo.remainder"(%a, %b, %c) : (memref<i1>, memref<i1>, memref<i1>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>, %c: memref<f32>) {
  // expected-error@+1 {{needs `lhs` to be}}
  "lmhlo.xor"(%a, %b, %c) : (memref<f32>, memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<i1>, %b: memref<i1>, %c: memref<i1>) {
  // expected-error@+1 {{needs `lhs` to be}}
  "lmhlo.shift_right_arithmetic"(%a, %b, %c) : (memref<i1>, memref<i1>, memref<i1>) -> ()
  return
}

// -----

func @f(%a: memref<2xf32>, %b: memref<2xf32>, %c: memref<3xcomplex<f32>>) {
  // expected-error@+1 {{same_shape}}
  "lmhlo.complex"(%a, %b, %c) : (memref<2xf32>, memref<2xf32>, memref<3xcomplex<f32>>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>, %c: memref<i8>) {
  // expected-error@+1 {{needs `out` to be}}
  "lmhlo.compare"(%a, %b, %c) {comparison_direction = "LT"} : (memref<f32>, memref<f32>, memref<i8>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>, %c: memref<i1>) {
  // expected-error@+1 {{comparison_direction}}
  "lmhlo.compare"(%a, %b, %c) {comparison_direction = "LESS"} : (memref<f32>, memref<f32>, memref<i1>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f64>, %c: memref<f32>) {
  // expected-error@+1 {{the same element type}}
  "lmhlo.triangular_solve"(%a, %b, %c) {left_side = true, lower = true, unit_diagonal = true, transpose_a = "ADJOINT"} : (memref<f32>, memref<f64>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<f32>, %b: memref<f32>, %c: memref<f32>) {
  // expected-error@+1 {{needs `start_indices` to be}}
  "lmhlo.gather"(%a, %b, %c) {index_vector_dim = 0, offset_dims = array<i64>, slice_sizes = array<i64>, collapsed_slice_dims = array<i64>, start_index_map = array<i64>} : (memref<f32>, memref<f32>, memref<f32>) -> ()
  return
}

// -----

func @f(%a: memref<i8>) {
  // expected-error@+1 {{needs `pred` to be}}
  "lmhlo.select"(%a, %a, %a, %a) : (memref<i8>, memref<i8>, memref<i8>, memref<i8>) -> ()
  return
}

// -----

func @f(%a: memref<i32>) {
  // expected-error@+1 {{needs `output` to be}}
  "lmhlo.replica_id"(%a) : (memref<i32>) -> ()
  return
}

// -----

func @f(%a: memref<2xi64>) {
  // expected-error@+1 {{needs `state` to be}}
  "lmhlo.rng_get_and_update_state"(%a) {delta = 1} : (memref<2xi64>) -> ()
  return
}

// -----

func @f() {
  // expected-error@+1 {{to end with `lmhlo.terminator`}}
  "lmhlo.fusion"() ({ stablehlo.return }) : () -> ()
  return
}

// -----

func @f(%a: memref<?xf32>) {
  // expected-error@+1 {{needs `operand` to be}}
  %r = lmhlo.static_memref_cast %a : memref<?xf32> -> memref<2xf32>
  return
}

// -----

func @f(%a: memref<2xf32>) {
  // expected-error@+1 {{needs `result` to be}}
  %r = lmhlo.static_memref_cast %a : memref<2xf32> -> memref<?xf32>
  return
}

// -----

func @f(%a: memref<2xf32>, %n: index) {
  // expected-error@+1 {{each dimension of the result needs a size}}
  %r = lmhlo.dynamic_memref_cast %a(%n)[%n] : memref<2xf32> -> memref<?x?xf32>
  return
}

// -----

func @f(%a: memref<2xf32>, %n: index) {
  // expected-error@+1 {{equally long}}
  %r = lmhlo.dynamic_memref_cast %a(%n, %n, %n)[%n] : memref<2xf32> -> memref<?x?xf32>
  return
}

// -----

func @f(%a: memref<*xf32>, %s: memref<1xi32>) {
  // expected-error@+1 {{reshape_memref_cast element}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<*xf32>, memref<1xi32>) -> memref<?xi32>
  return
}

// -----

func @f(%a: memref<*xf32>, %s: memref<?xi32>) {
  // expected-error@+1 {{a ranked result needs a `shape` of static length}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<*xf32>, memref<?xi32>) -> memref<?xf32>
  return
}

// -----

func @f(%a: memref<*xf32>, %s: memref<2xi32>) {
  // expected-error@+1 {{reshape_memref_cast rank}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<*xf32>, memref<2xi32>) -> memref<?xf32>
  return
}

// -----

func @f(%a: memref<*xf32>, %s: memref<1xf32>) {
  // expected-error@+1 {{needs `shape` to be}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<*xf32>, memref<1xf32>) -> memref<?xf32>
  return
}

// -----

func @f(%a: memref<2xf32, strided<[2]>>, %s: memref<1xi32>) {
  // expected-error@+1 {{needs `operand` to be dense}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<2xf32, strided<[2]>>, memref<1xi32>) -> memref<?xf32>
  return
}

// -----

func @f(%a: memref<2xf32>, %s: memref<1xi32>) {
  // expected-error@+1 {{needs `result` to be dense}}
  %r = lmhlo.reshape_memref_cast %a(%s) : (memref<2xf32>, memref<1xi32>) -> memref<2xf32, strided<[1], offset: 1>>
  return
}

// -----

func @f() {
  // expected-error@+1 {{alloc sizes}}
  %a = alloc() : memref<?xf32>
  return
}

// -----

func @f(%a: memref<2xf32>) {
  // expected-error@+1 {{load indices}}
  %x = load %a[] : memref<2xf32>
  return
}

// -----

func @f(%a: memref<f32>, %n: index) {
  // expected-error@+1 {{store type}}
  store %n, %a[] : memref<f32>
  return
}

// -----

func @f(%a: memref<2xf32>) {
  // expected-error@+1 {{cast type}}
  %b = memref.cast %a : memref<2xf32> to memref<3xf32>
  return
}
