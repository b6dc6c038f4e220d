// RUN: hlo opt %s --canonicalize --copy-removal

func @unread_constants(%out: memref<2xf32>) {
  %unread = alloc() : memref<2xf32>
  "lmhlo.constant"(%unread) {value = dense<1.0> : tensor<2xf32>} : (memref<2xf32>) -> ()
  dealloc %unread : memref<2xf32>
  %read_through_a_view = alloc() : memref<4xf32>
  "lmhlo.constant"(%read_through_a_view) {value = dense<2.0> : tensor<4xf32>} : (memref<4xf32>) -> ()
  %view = lmhlo.static_memref_cast %read_through_a_view : memref<4xf32> -> memref<2xf32>
  "lmhlo.negate"(%view, %out) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.constant"(%out) {value = dense<3.0> : tensor<2xf32>} : (memref<2xf32>) -> ()
  return
}

func @computed_in_the_target(%x: memref<2xf32>, %out: memref<2xf32>) {
  %first = alloc() : memref<2xf32>
  %second = alloc() : memref<2xf32>
  "lmhlo.add"(%x, %out, %first) : (memref<2xf32>, memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.copy"(%first, %second) : (memref<2xf32>, memref<2xf32>) -> ()
  dealloc %first : memref<2xf32>
  memref.copy %second, %out : memref<2xf32> to memref<2xf32>
  dealloc %second : memref<2xf32>
  return
}

func @read_from_the_source(%x: memref<2xf32>, %out: memref<2xf32>) {
  %twin = alloc() : memref<2xf32>
  "lmhlo.copy"(%x, %twin) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.negate"(%twin, %out) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.copy"(%out, %out) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

func @kept_as_the_target_is_still_read(%x: memref<2xf32>, %out: memref<2xf32>) {
  %next = alloc() : memref<2xf32>
  "lmhlo.negate"(%x, %next) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.add"(%next, %out, %next) : (memref<2xf32>, memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.copy"(%next, %out) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

func @kept_as_the_source_changes(%x: memref<2xf32>) {
  %old = alloc() : memref<2xf32>
  "lmhlo.copy"(%x, %old) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.negate"(%x, %x) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.add"(%old, %x, %x) : (memref<2xf32>, memref<2xf32>, memref<2xf32>) -> ()
  return
}

func @kept_as_a_caller_gives_one_buffer_twice(%x: memref<2xf32>, %out: memref<2xf32>) {
  %next = alloc() : memref<2xf32>
  "lmhlo.negate"(%x, %next) : (memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.multiply"(%next, %x, %next) : (memref<2xf32>, memref<2xf32>, memref<2xf32>) -> ()
  "lmhlo.copy"(%next, %out) : (memref<2xf32>, memref<2xf32>) -> ()
  call @kept_as_a_caller_gives_one_buffer_twice(%x, %x) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

func @kept_as_it_is_the_only_write(%x: memref<2xf32>) {
  "lmhlo.copy"(%x, %x) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

func @kept_as_the_order_in_memory_may_differ(%x: memref<2x2xi32>, %i: index, %j: index, %out: memref<4xi32>) {
  %two = constant 2 : index
  %view = lmhlo.dynamic_memref_cast %x(%two, %two)[%i, %j] : memref<2x2xi32> -> memref<2x2xi32>
  %dense = alloc() : memref<2x2xi32>
  "lmhlo.copy"(%view, %dense) : (memref<2x2xi32>, memref<2x2xi32>) -> ()
  "lmhlo.bitcast"(%dense, %out) : (memref<2x2xi32>, memref<4xi32>) -> ()
  return
}
