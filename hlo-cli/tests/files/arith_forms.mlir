// RUN: hlo opt --split-input-file --verify-diagnostics %s

func.func @flags_and_scalars(%x: tensor<2xf32>, %i: i32, %p: i1) {
  %0 = arith.addf %x, %x fastmath<nnan, ninf> : tensor<2xf32>
  %1 = "arith.mulf"(%x, %x) <{fastmath = #arith.fastmath<none>}> : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %2 = "arith.cmpi"(%i, %i) <{predicate = 6 : i64}> : (i32, i32) -> i1
  %3 = arith.addi %i, %i overflow<nsw> : i32
  %4 = arith.select %p, %x, %x : tensor<2xf32>
  %5 = math.ceil %x fastmath<fast> : tensor<2xf32>
  %6 = arith.constant true
  return
}

// -----

func.func @refused(%x: tensor<2xui8>) {
  // expected-error@+1 {{signless}}
  %0 = arith.addi %x, %x : tensor<2xui8>
  return
}

// -----

func.func @refused(%x: tensor<2xf32>, %y: tensor<?xf32>) {
  // expected-error@+1 {{addf same_type}}
  %0 = arith.addf %x, %y : tensor<2xf32>
  return
}

// -----

func.func @refused() {
  // expected-error@+1 {{signless integer}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @refused(%x: f32) {
  // expected-error@+1 {{extf wider}}
  %0 = arith.extf %x : f32 to f16
  return
}

// -----

func.func @refused(%x: i8) {
  // expected-error@+1 {{trunci narrower}}
  %0 = arith.trunci %x : i8 to i8
  return
}

// -----

func.func @refused(%x: tensor<2xi8>) {
  // expected-error@+1 {{sitofp same_shape}}
  %0 = arith.sitofp %x : tensor<2xi8> to f32
  return
}

// -----

func.func @refused(%x: i8) {
  // expected-error@+1 {{index_cast index}}
  %0 = arith.index_cast %x : i8 to i32
  return
}

// -----

func.func @refused(%p: tensor<2xi1>, %x: f32) {
  // expected-error@+1 {{select condition}}
  %0 = arith.select %p, %x, %x : tensor<2xi1>, f32
  return
}
