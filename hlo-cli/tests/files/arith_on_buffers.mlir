// RUN: hlo opt --arith-legalize-to-stablehlo --verify-diagnostics %s

func @main(%a: memref<?xf32>) {
  %first = constant 0 : index
  // expected-error@+1 {{needs its index, a type that StableHLO lacks}}
  %size = dim %a, %first : memref<?xf32>
  return
}
