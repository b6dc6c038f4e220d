//! Mutants run in processes of their own, so this sample needs the executable.

use std::process::Command;

#[test]
fn no_mutant_of_a_quick_run_breaks_an_engine() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hlo-differential"));
    let output = command.args(["--mode", "mutation", "--programs", "60"]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "60 programs, 0 failed\n");
}
