use serde_json::Value;

use crate::support::{Folder, SUBTRACT, assert_contains};

#[test]
fn json_has_exactly_the_documented_figures() {
    let folder = Folder::with_program(SUBTRACT);
    let printed = folder.succeeds("bench p.mlir -i unnamed.npz --iterations 4 --json");
    let figures: Value = serde_json::from_str(&printed).unwrap();
    let keys: Vec<_> = figures.as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        ["arena_bytes", "compile_ms", "iterations", "parse_ms", "run_ms", "run_ms_min"]
    );
    assert_eq!(figures["iterations"], 4);
    assert!(figures["run_ms_min"].as_f64().unwrap() <= figures["run_ms"].as_f64().unwrap());
}

#[test]
fn the_profile_names_the_source_ops() {
    let folder = Folder::with_program(SUBTRACT);
    for flags in ["--profile", "--profile --json"] {
        let printed =
            folder.succeeds(&format!("bench p.mlir -i unnamed.npz --iterations 1 {flags}"));
        assert_contains(&printed, "subtract");
    }
}

#[test]
fn the_model_shares_out_a_large_kernel() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<1048576xf32>) -> tensor<1048576xf32> {
           %y = stablehlo.tanh %x : tensor<1048576xf32>
           return %y : tensor<1048576xf32>
         }",
    );
    let printed =
        folder.succeeds("bench p.mlir -i 1048576xf32=0.5 --iterations 1 --profile --json");
    let model = &serde_json::from_str::<Value>(&printed).unwrap()["model"][2];
    assert!(model["cores"] == 16 && model["speedup"].as_f64().unwrap() > 1.0, "{model}");
}

#[test]
fn the_profile_adds_up_the_processes() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
           %y = stablehlo.negate %x : tensor<3xf32>
           return %y : tensor<3xf32>
         }",
    );
    let printed =
        folder.succeeds("bench p.mlir -i 2x3xf32=1 --replicas 2 --iterations 1 --profile --json");
    let figures: Value = serde_json::from_str(&printed).unwrap();
    assert!(figures["kernels"][0]["calls"] == 2 && figures["model"].is_null(), "{figures}");
}

#[test]
fn the_generated_code_can_be_saved() {
    let folder = Folder::with_program(SUBTRACT);
    folder.succeeds("bench p.mlir -i unnamed.npz --iterations 1 --dump-code code.txt");
    assert_contains(&String::from_utf8(folder.read("code.txt")).unwrap(), "i32 = sub v");
}

#[test]
fn a_failed_run_saves_no_code() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<i32>) { check.expect_eq_const %x, dense<1> : tensor<i32> return }",
    );
    folder.write("code.txt", "old");
    assert_contains(&folder.refuses("bench p.mlir -i i32=2 --dump-code code.txt"), "expected 1");
    assert_eq!(folder.read("code.txt"), b"old");
}
