// Programs on buffers that verify, and must fail at the marked op when they are run.

func @main() {
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{it reaches element 4 of a buffer of 4}}
  %v = lmhlo.static_memref_cast %a : memref<4xi32> -> memref<3xi32, strided<[2]>>
  return
}

// -----

func @main() {
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{it reaches element -1 of a buffer of 4}}
  %v = lmhlo.static_memref_cast %a : memref<4xi32> -> memref<2xi32, strided<[-1]>>
  return
}

// -----

func @main() {
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{cannot show the elements of a tensor<4xi32>}}
  %v = lmhlo.static_memref_cast %a : memref<4xi32> -> memref<4xf32>
  return
}

// -----

func @main() {
  %h = alloc() : memref<i64>
  %h_known = stablehlo.constant dense<3> : tensor<i64>
  %h_hidden = stablehlo.optimization_barrier %h_known : tensor<i64>
  tensor_store %h_hidden, %h : memref<i64>
  %wide = load %h[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{it reaches element 6 of a buffer of 4}}
  %v = lmhlo.dynamic_memref_cast %a(%n)[%n] : memref<4xi32> -> memref<?xi32, strided<[?]>>
  return
}

// -----

func @main() {
  %h = alloc() : memref<i64>
  %h_known = stablehlo.constant dense<2> : tensor<i64>
  %h_hidden = stablehlo.optimization_barrier %h_known : tensor<i64>
  tensor_store %h_hidden, %h : memref<i64>
  %wide = load %h[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{cannot have the strides [2]}}
  %v = lmhlo.dynamic_memref_cast %a(%n)[%n] : memref<4xi32> -> memref<?xi32, strided<[1]>>
  return
}

// -----

func @main() {
  %h = alloc() : memref<i64>
  %h_known = stablehlo.constant dense<-1> : tensor<i64>
  %h_hidden = stablehlo.optimization_barrier %h_known : tensor<i64>
  tensor_store %h_hidden, %h : memref<i64>
  %wide = load %h[] : memref<i64>
  %n = index_cast %wide : i64 to index
  // expected-error@+1 {{-1 is not a size}}
  %a = alloc(%n) : memref<?xi32>
  return
}

// -----

func @main() {
  %h = alloc() : memref<i64>
  %h_known = stablehlo.constant dense<4294967296> : tensor<i64>
  %h_hidden = stablehlo.optimization_barrier %h_known : tensor<i64>
  tensor_store %h_hidden, %h : memref<i64>
  %wide = load %h[] : memref<i64>
  %n = index_cast %wide : i64 to index
  // expected-error@+1 {{is too large}}
  %a = alloc(%n, %n) : memref<?x?xi32>
  return
}

// -----

func @main() {
  %h = alloc() : memref<i64>
  %h_known = stablehlo.constant dense<4> : tensor<i64>
  %h_hidden = stablehlo.optimization_barrier %h_known : tensor<i64>
  tensor_store %h_hidden, %h : memref<i64>
  %wide = load %h[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{index 4 is outside a dimension of size 4}}
  %x = load %a[%n] : memref<4xi32>
  return
}

// -----

func @main() {
  %shape = alloc() : memref<2xi32>
  %shape_known = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %shape_hidden = stablehlo.optimization_barrier %shape_known : tensor<2xi32>
  tensor_store %shape_hidden, %shape : memref<2xi32>
  %a = alloc() : memref<4xi32>
  // expected-error@+1 {{4 elements cannot have the sizes [2, 3]}}
  %v = lmhlo.reshape_memref_cast %a(%shape) : (memref<4xi32>, memref<2xi32>) -> memref<?x?xi32>
  return
}

// -----

func @main() {
  %a = alloc() : memref<4xi32>
  dealloc %a : memref<4xi32>
  // expected-error@+1 {{has been freed}}
  "lmhlo.negate"(%a, %a) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<2x3xi32>
  // expected-error@+1 {{`lmhlo.transpose` cannot run: `stablehlo.transpose` breaks transpose C3}}
  "lmhlo.transpose"(%a, %a) {permutation = dense<[1, 0]> : tensor<2xi64>} : (memref<2x3xi32>, memref<2x3xi32>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<2xi32>
  %b = alloc() : memref<3xi32>
  // expected-error@+1 {{it writes a tensor<2xi32> to a buffer that holds a tensor<3xi32>}}
  "lmhlo.copy"(%a, %b) : (memref<2xi32>, memref<3xi32>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<2xi32>
  %b = alloc() : memref<3xi16>
  // expected-error@+1 {{its input has 64 bits and its output 48}}
  "lmhlo.bitcast"(%a, %b) : (memref<2xi32>, memref<3xi16>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<2xi32>
  %seen = alloc() : memref<i32>
  // expected-error@+1 {{its region writes a buffer from outside it}}
  "lmhlo.map"(%a, %a) ({
  ^bb0(%x: memref<i32>, %y: memref<i32>):
    "lmhlo.add"(%x, %seen, %seen) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {dimensions = dense<0> : tensor<1xi64>} : (memref<2xi32>, memref<2xi32>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<i32>
  %never = alloc() : memref<i32>
  %limit = alloc() : memref<i32>
  "lmhlo.constant"(%a) {value = dense<1> : tensor<i32>} : (memref<i32>) -> ()
  "lmhlo.constant"(%limit) {value = dense<10> : tensor<i32>} : (memref<i32>) -> ()
  // expected-error@+1 {{writes both a carried value and its next buffer}}
  "lmhlo.while"(%a, %a) ({
  ^bb0(%x: memref<i32>, %go: memref<i1>):
    "lmhlo.compare"(%x, %limit, %go) {comparison_direction = "LT"} : (memref<i32>, memref<i32>, memref<i1>) -> ()
    "lmhlo.terminator"() : () -> ()
  }, {
  ^bb0(%x: memref<i32>, %next: memref<i32>):
    "lmhlo.add"(%x, %x, %x) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.case"(%never) ({
      "lmhlo.terminator"() : () -> ()
    }, {
      "lmhlo.copy"(%limit, %next) : (memref<i32>, memref<i32>) -> ()
      "lmhlo.terminator"() : () -> ()
    }) {operandSegmentSizes = array<i32: 1, 0, 0>} : (memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) : (memref<i32>, memref<i32>) -> ()
  return
}

// -----

func @main() {
  %two = stablehlo.constant dense<2> : tensor<i64>
  %hidden = stablehlo.optimization_barrier %two : tensor<i64>
  %cell = alloc() : memref<i64>
  tensor_store %hidden, %cell : memref<i64>
  %wide = load %cell[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %old = alloc() : memref<2xi32>
  %new = alloc(%n) : memref<?xi32>
  dealloc %old : memref<2xi32>
  // expected-error@+1 {{has been freed}}
  "lmhlo.copy"(%old, %new) : (memref<2xi32>, memref<?xi32>) -> ()
  return
}

// -----

func @main() {
  %two = stablehlo.constant dense<2> : tensor<i64>
  %hidden = stablehlo.optimization_barrier %two : tensor<i64>
  %cell = alloc() : memref<i64>
  tensor_store %hidden, %cell : memref<i64>
  %wide = load %cell[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %old = alloc() : memref<2xi32>
  %new = alloc(%n) : memref<?xi32>
  dealloc %old : memref<2xi32>
  %rank = rank %new : memref<?xi32>
  // expected-error@+1 {{has been freed}}
  %value = tensor_load %old : memref<2xi32>
  return
}

// -----

func @main() -> memref<2xi32> {
  %a = alloc() : memref<2xi32>
  dealloc %a : memref<2xi32>
  // expected-error@+1 {{`func.return` cannot run: one of its buffers has been freed}}
  return %a : memref<2xi32>
}

// -----

func @main() {
  %a = alloc() : memref<2xi32, strided<[2]>>
  %any = memref.cast %a : memref<2xi32, strided<[2]>> to memref<2xi32, strided<[?]>>
  // expected-error@+1 {{cannot have the strides [2]}}
  %dense = memref.cast %any : memref<2xi32, strided<[?]>> to memref<2xi32, strided<[1]>>
  return
}

// -----

func @main() {
  %a = alloc() : memref<2x2xi32>
  // expected-error@+1 {{must be empty or the identity}}
  "lmhlo.add"(%a, %a, %a) {broadcast_dimensions = array<i64: 1, 0>} : (memref<2x2xi32>, memref<2x2xi32>, memref<2x2xi32>) -> ()
  return
}

// -----

func @main() {
  %a = alloc() : memref<2xi32>
  %p = constant true
  // expected-error@+1 {{chooses between buffers}}
  %b = select %p, %a, %a : memref<2xi32>
  return
}

// -----

func @main() {
  %two = stablehlo.constant dense<2> : tensor<i64>
  %hidden = stablehlo.optimization_barrier %two : tensor<i64>
  %cell = alloc() : memref<i64>
  tensor_store %hidden, %cell : memref<i64>
  %wide = load %cell[] : memref<i64>
  %n = index_cast %wide : i64 to index
  %a = alloc() : memref<2xi32>
  %sum = alloc() : memref<i32>
  // expected-error@+1 {{its body has a buffer whose sizes are known only at run time}}
  "lmhlo.reduce"(%a, %sum, %sum) ({
  ^bb0(%x: memref<i32>, %y: memref<i32>, %z: memref<i32>):
    %scratch = alloc(%n) : memref<?xi32>
    "lmhlo.add"(%x, %y, %z) : (memref<i32>, memref<i32>, memref<i32>) -> ()
    "lmhlo.terminator"() : () -> ()
  }) {dimensions = array<i64: 0>} : (memref<2xi32>, memref<i32>, memref<i32>) -> ()
  return
}
