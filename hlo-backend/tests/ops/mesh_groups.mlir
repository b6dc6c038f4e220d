// Collectives whose groups are axes of a Shardy mesh.

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @process(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = "stablehlo.all_reduce"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) {replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[101, 202]> : tensor<2xi32>
  check.expect_eq_const %out#3, dense<[1010, 2020]> : tensor<2xi32>
  return
}

// -----

// The first axis varies slowest in a group.
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @process(%x: tensor<2xi32>) -> tensor<8xi32> {
  %y = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "y">, #stablehlo.axis_ref<name = "x">]>} : (tensor<2xi32>) -> tensor<8xi32>
  return %y : tensor<8xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<8xi32>, tensor<8xi32>, tensor<8xi32>, tensor<8xi32>)
  check.expect_eq_const %out#1, dense<[1, 2, 100, 200, 10, 20, 1000, 2000]> : tensor<8xi32>
  return
}

// -----

// The major half of an axis.
sdy.mesh @mesh = <["a=,]"=4]>
func.func @process(%x: tensor<2xi32>) -> tensor<1xi32> {
  %y = "stablehlo.reduce_scatter"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) {scatter_dimension = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "a=,]", sub_axis_info = (1)2>]>} : (tensor<2xi32>) -> tensor<1xi32>
  return %y : tensor<1xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>)
  check.expect_eq_const %out#0, dense<[101]> : tensor<1xi32>
  check.expect_eq_const %out#2, dense<[202]> : tensor<1xi32>
  check.expect_eq_const %out#3, dense<[2020]> : tensor<1xi32>
  return
}

// -----

// The minor half.
sdy.mesh @mesh = <["x"=4]>
func.func @process(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = "stablehlo.all_to_all"(%x) {split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 2 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (2)2>]>} : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[1, 10]> : tensor<2xi32>
  check.expect_eq_const %out#3, dense<[200, 2000]> : tensor<2xi32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2], device_ids=[3, 0, 2, 1]>
func.func @process(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = "stablehlo.collective_broadcast"(%x) {replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "y">]>} : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[1000, 2000]> : tensor<2xi32>
  check.expect_eq_const %out#1, dense<[100, 200]> : tensor<2xi32>
  return
}

// -----

func.func @process(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = "stablehlo.collective_reduce"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) {replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #sdy.mesh<["x"=2, "y"=2]>, axes = [#stablehlo.axis_ref<name = "y">]>} : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %out#0, dense<[11, 22]> : tensor<2xi32>
  check.expect_eq_const %out#1, dense<[0, 0]> : tensor<2xi32>
  check.expect_eq_const %out#2, dense<[1100, 2200]> : tensor<2xi32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @process(%x: tensor<2xi32>) -> tensor<4xi32> {
  // expected-error@+1 {{do not divide its devices into groups}}
  %y = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "z">]>} : (tensor<2xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
func.func @main() {
  %in0 = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %in1 = stablehlo.constant dense<[10, 20]> : tensor<2xi32>
  %in2 = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %in3 = stablehlo.constant dense<[1000, 2000]> : tensor<2xi32>
  %out:4 = "interpreter.run_parallel"(%in0, %in1, %in2, %in3) {programs = [[@process], [@process], [@process], [@process]]} : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>)
  return
}
