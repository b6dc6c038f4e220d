// RUN: hlo opt --mhlo-legalize-to-std %s

func.func @floats_are_lowered(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  mhlo.constant dense<1.0> : tensor<2xf32>
  mhlo.ceil %x : tensor<2xf32>
  mhlo.add %x, %y : tensor<2xf32>
  mhlo.subtract %x, %y : tensor<2xf32>
  mhlo.multiply %x, %y : tensor<2xf32>
  mhlo.divide %x, %y : tensor<2xf32>
  mhlo.remainder %x, %y : tensor<2xf32>
  return
}

func.func @integers_are_lowered(%x: tensor<?xi32>, %y: tensor<?xi32>, %p: tensor<?xi1>) {
  mhlo.and %x, %y : tensor<?xi32>
  mhlo.or %x, %y : tensor<?xi32>
  mhlo.add %x, %y : tensor<?xi32>
  mhlo.subtract %x, %y : tensor<?xi32>
  mhlo.multiply %x, %y : tensor<?xi32>
  mhlo.divide %x, %y : tensor<?xi32>
  mhlo.remainder %x, %y : tensor<?xi32>
  mhlo.select %p, %x, %y : tensor<?xi1>, tensor<?xi32>
  return
}

func.func @unsigned_is_kept(%x: tensor<2xui32>, %p: tensor<2xi1>) {
  mhlo.constant dense<1> : tensor<2xui32>
  mhlo.and %x, %x : tensor<2xui32>
  mhlo.or %x, %x : tensor<2xui32>
  mhlo.add %x, %x : tensor<2xui32>
  mhlo.subtract %x, %x : tensor<2xui32>
  mhlo.multiply %x, %x : tensor<2xui32>
  mhlo.divide %x, %x : tensor<2xui32>
  mhlo.remainder %x, %x : tensor<2xui32>
  mhlo.select %p, %x, %x : tensor<2xi1>, tensor<2xui32>
  mhlo.compare LT, %x, %x : (tensor<2xui32>, tensor<2xui32>) -> tensor<2xi1>
  mhlo.convert %x : (tensor<2xui32>) -> tensor<2xf32>
  mhlo.convert %p : (tensor<2xi1>) -> tensor<2xui8>
  return
}

func.func @other_elements_are_kept(%p: tensor<2xi1>, %z: tensor<2xcomplex<f32>>) {
  mhlo.add %p, %p : tensor<2xi1>
  mhlo.and %p, %p : tensor<2xi1>
  mhlo.multiply %z, %z : tensor<2xcomplex<f32>>
  return
}

func.func @unequal_shapes_are_kept(%x: tensor<2xf32>, %y: tensor<?xf32>, %i: tensor<2xi32>, %j: tensor<?xi32>, %p: tensor<2xi1>, %q: tensor<i1>) {
  mhlo.ceil %y : (tensor<?xf32>) -> tensor<2xf32>
  mhlo.add %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.subtract %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.multiply %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.divide %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.remainder %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.and %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.or %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.add %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.subtract %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.multiply %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.divide %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.remainder %i, %j : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>
  mhlo.select %q, %x, %x : tensor<i1>, tensor<2xf32>
  mhlo.select %p, %x, %y : (tensor<2xi1>, tensor<2xf32>, tensor<?xf32>) -> tensor<2xf32>
  mhlo.compare LT, %x, %y : (tensor<2xf32>, tensor<?xf32>) -> tensor<2xi1>
  return
}

func.func @comparisons(%x: tensor<2xf32>, %i: tensor<2xi32>, %p: tensor<2xi1>) {
  mhlo.compare EQ, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare NE, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare LT, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare LE, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare GT, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare GE, %x, %x : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare EQ, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare NE, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare LT, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare LE, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare GT, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare GE, %i, %i : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare EQ, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare NE, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare LT, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare LE, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare GT, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare GE, %p, %p : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  mhlo.compare LT, %x, %x, FLOAT : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare LT, %i, %i, SIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  return
}

func.func @other_orders_are_kept(%x: tensor<2xf32>, %i: tensor<2xi32>, %p: tensor<2xi1>) {
  mhlo.compare LT, %x, %x, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
  mhlo.compare LT, %i, %i, UNSIGNED : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
  mhlo.compare LT, %p, %p, SIGNED : (tensor<2xi1>, tensor<2xi1>) -> tensor<2xi1>
  return
}

func.func @conversions(%x: tensor<2xf32>, %i: tensor<2xi32>, %p: tensor<2xi1>) {
  mhlo.convert %x : (tensor<2xf32>) -> tensor<2xf32>
  mhlo.convert %x : (tensor<2xf32>) -> tensor<2xf64>
  mhlo.convert %x : (tensor<2xf32>) -> tensor<2xf16>
  mhlo.convert %x : (tensor<2xf32>) -> tensor<2xi8>
  mhlo.convert %x : (tensor<2xf32>) -> tensor<2xi1>
  mhlo.convert %i : (tensor<2xi32>) -> tensor<2xi64>
  mhlo.convert %i : (tensor<2xi32>) -> tensor<2xi8>
  mhlo.convert %i : (tensor<2xi32>) -> tensor<2xf32>
  mhlo.convert %i : (tensor<2xi32>) -> tensor<2xi1>
  mhlo.convert %p : (tensor<2xi1>) -> tensor<2xi32>
  mhlo.convert %p : (tensor<2xi1>) -> tensor<2xf32>
  return
}

func.func @other_conversions_are_kept(%x: tensor<2xbf16>, %y: tensor<?xf32>, %i: tensor<?xi32>) {
  mhlo.convert %x : (tensor<2xbf16>) -> tensor<2xf16>
  mhlo.convert %x : (tensor<2xbf16>) -> tensor<2xcomplex<f32>>
  mhlo.convert %y : (tensor<?xf32>) -> tensor<?xi1>
  mhlo.convert %i : (tensor<?xi32>) -> tensor<?xi1>
  return
}
