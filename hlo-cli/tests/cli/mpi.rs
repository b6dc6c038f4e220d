//! Two ranks under Open MPI's `mpirun`, which talk over the loopback interface only.

use std::process::{Command, Output};

use crate::support::{Folder, assert_contains, in_package, succeeds};

const LOOPBACK: &str = "--allow-run-as-root --oversubscribe --bind-to none --timeout 120 \
    --mca plm isolated --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo";

/// Runs a shell script as each rank, with the command in `$HLO`.
fn mpirun(folder: &Folder, scripts: [&str; 2]) -> Command {
    let mut command = Command::new("mpirun");
    command.args(LOOPBACK.split_whitespace());
    command.args(["-n", "1", "sh", "-c", scripts[0], ":", "-n", "1", "sh", "-c", scripts[1]]);
    command.env("HLO", env!("CARGO_BIN_EXE_hlo")).current_dir(folder.path(""));
    command
}

/// The standard error of a job that fails by itself, before `mpirun` loses patience.
fn failure(folder: &Folder, scripts: [&str; 2]) -> String {
    let Output { status, stdout, stderr } = mpirun(folder, scripts).output().unwrap();
    let errors = String::from_utf8_lossy(&stderr).into_owned();
    assert!(!status.success() && !errors.contains("time limit"), "{errors}");
    assert!(!String::from_utf8_lossy(&stdout).contains("out0"));
    errors
}

/// Sums over the replicas, for as many rounds as each is told; for ever if that is negative.
const SUMS: &str = r#"!i = tensor<i32>
func.func @main(%x: !i, %rounds: !i) -> !i {
  %one = stablehlo.constant dense<1> : !i
  %zero = stablehlo.constant dense<0> : !i
  %last:2 = stablehlo.while(%y = %x, %left = %rounds) : !i, !i cond {
    %more = stablehlo.compare NE, %left, %zero : (!i, !i) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %sum = "stablehlo.all_reduce"(%y) ({
    ^bb0(%a: !i, %b: !i):
      %s = stablehlo.add %a, %b : !i
      stablehlo.return %s : !i
    }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (!i) -> !i
    %next = stablehlo.add %sum, %x : !i
    %fewer = stablehlo.subtract %left, %one : !i
    stablehlo.return %next, %fewer : !i, !i
  }
  return %last#0 : !i
}"#;

fn sums(rounds: &str) -> String {
    format!("exec \"$HLO\" run p.mlir --replicas 2 -i 2xi32=1,10 -i 2xi32={rounds}")
}

#[test]
fn training_gives_the_same_bits_on_ranks_as_on_threads() {
    let folder =
        Folder::with_program(std::fs::read(in_package("../examples/data_parallel.mlir")).unwrap());
    folder.succeeds("run p.mlir -o threads.npz");
    succeeds(&mut mpirun(&folder, ["exec \"$HLO\" run p.mlir -o ranks.npz"; 2]));
    assert!(folder.read("ranks.npz") == folder.read("threads.npz"));
}

#[test]
fn one_rank_prints_the_results_of_all_replicas() {
    let printed =
        succeeds(&mut mpirun(&Folder::with_program(SUMS), [&sums("2"); 2].map(String::as_str)));
    assert_eq!(printed, "out0 = [34, 43]\n");
}

#[test]
fn a_rank_that_dies_ends_the_job() {
    let killed_midway = format!("ulimit -t 1; {}", sums("-1"));
    let errors = failure(&Folder::with_program(SUMS), [&sums("-1"), &killed_midway]);
    assert_contains(&errors, "exited on signal");
}

#[test]
fn a_rank_that_fails_or_stops_early_is_an_error_on_the_others() {
    let folder = Folder::with_program(SUMS);
    let errors = failure(&folder, [&sums("1"), "exec \"$HLO\" run absent.mlir"]);
    assert_contains(&errors, "rank 1 has left the job");
    assert_contains(&errors, "cannot read absent.mlir");
    let errors = failure(&folder, [&sums("2,1"); 2].map(String::as_str));
    assert_contains(&errors, "waits for process 1, which never joins it");
    let errors = failure(&folder, ["exec \"$HLO\" run p.mlir -i i32=1 -i i32=0"; 2]);
    assert_contains(&errors, "a rank for each replica or partition: it has 2 for 1");
}

#[test]
fn ranks_that_wait_for_each_other_fail() {
    let folder = Folder::with_program(
        r#"func.func @main() -> tensor<i32> {
          %token = stablehlo.after_all : !stablehlo.token
          %x:2 = "stablehlo.recv"(%token) {source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>,
            channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}
            : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
          return %x#0 : tensor<i32>
        }"#,
    );
    let errors = failure(&folder, ["exec \"$HLO\" run p.mlir --replicas 2"; 2]);
    assert_contains(&errors, "waits on channel 1, where nothing is sent");
}
