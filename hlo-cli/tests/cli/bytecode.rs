//! Bytecode and serialized exports, in and out.

use std::fs::{self, File};

use crate::support::{Folder, SUBTRACT, assert_contains, fails, in_package, succeeds};

#[test]
fn every_command_takes_bytecode_with_its_names() {
    let folder = Folder::with_program(SUBTRACT);
    folder.succeeds("opt p.mlir --emit-bytecode -o p.bc");
    assert_eq!(
        folder.command("opt p.mlir --emit-bytecode").output().unwrap().stdout,
        folder.read("p.bc")
    );
    for flags in ["", "--split-input-file --verify-diagnostics"] {
        assert_eq!(folder.succeeds(&format!("opt p.bc {flags}")), folder.succeeds("opt p.mlir"));
    }
    let inputs = "-i dense.w=2xi32=1,2 -i 2xi32=10";
    assert_eq!(folder.succeeds(&format!("run p.bc {inputs}")), "out0 = [9, 8]\n");
    let mut piped = folder.command(&format!("run - {inputs}"));
    assert_eq!(succeeds(piped.stdin(File::open(folder.path("p.bc")).unwrap())), "out0 = [9, 8]\n");
    assert_contains(&folder.succeeds(&format!("bench p.bc {inputs} --iterations 1")), "compile");
}

#[test]
fn a_serialized_export_runs() {
    let folder = Folder::with_program(fs::read(in_package("tests/tensors/double.export")).unwrap());
    assert_eq!(folder.succeeds("run p.mlir -i x=f32=21"), "result = 42.0\n");
    assert_contains(&folder.succeeds("opt p.mlir"), "stablehlo.multiply");
}

#[test]
fn the_version_is_chosen() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<f32>) -> tensor<f32> {
           %y = stablehlo.tan %x : tensor<f32>
           return %y : tensor<f32>
         }",
    );
    let command = "opt p.mlir -o p.bc --emit-bytecode --target-version";
    folder.succeeds(&format!("{command} 1.4.0"));
    let written = folder.read("p.bc");
    assert_contains(&String::from_utf8_lossy(&written), "StableHLO_v1.4.0");
    assert_contains(&folder.refuses(&format!("{command} 1.3.0")), "needs StableHLO 1.4.0");
    assert_contains(&folder.refuses(&format!("{command} 99.0.0")), "99.0.0");
    assert_eq!(folder.read("p.bc"), written);
    fails(&mut folder.command(&format!("{command} new")), 2);
    fails(&mut folder.command("opt p.mlir --target-version 1.4.0"), 2);
    fails(&mut folder.command("opt p.mlir --emit-bytecode --split-input-file"), 2);
}

#[test]
fn cut_bytecode_is_refused_by_name() {
    let folder = Folder::with_program(SUBTRACT);
    folder.succeeds("opt p.mlir --emit-bytecode -o p.bc");
    let whole = folder.read("p.bc");
    folder.write("cut.bc", &whole[..whole.len() / 2]);
    for command in ["opt", "run", "bench"] {
        assert_contains(&folder.refuses(&format!("{command} cut.bc")), "cut.bc");
    }
}
