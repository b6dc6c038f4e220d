//! Folders such as `hlo_pjrt.save` writes, inputs by name, and results that are given back.

use std::fs;

use crate::support::{Folder, SUBTRACT, assert_contains};

/// Adds `step` to `state.total`. The result `total` only looks like a parameter.
const STEP: &str = r#"module attributes {hlo.named_results = true} {
func.func @main(%total: tensor<i32> loc("state.total"), %step: tensor<i32> loc("step"))
    -> (tensor<i32> {jax.result_info = "state.total"}, tensor<i32> {jax.result_info = "total"},
        tensor<i32> {jax.result_info = "old"}) {
  %0 = stablehlo.add %total, %step : tensor<i32>
  return %0, %step, %total : tensor<i32>, tensor<i32>, tensor<i32>
}}"#;

/// Writes `file`, with a number under each key.
fn write_inputs(folder: &Folder, file: &str, inputs: &[(&str, i32)]) {
    let (mut results, mut ops) = (Vec::new(), String::new());
    for (index, (key, value)) in inputs.iter().enumerate() {
        results.push(format!("tensor<i32> {{jax.result_info = \"{key}\"}}"));
        ops += &format!("%{index} = stablehlo.constant dense<{value}> : tensor<i32>\n");
    }
    let values = Vec::from_iter((0..inputs.len()).map(|index| format!("%{index}"))).join(", ");
    let (results, types) = (results.join(", "), vec!["tensor<i32>"; inputs.len()].join(", "));
    let main = format!("func.func @main() -> ({results}) {{ {ops} return {values} : {types} }}");
    folder.write("make.mlir", format!("module attributes {{hlo.named_results = true}} {{{main}}}"));
    folder.succeeds(&format!("run make.mlir -o {file}"));
}

fn saved(inputs: &[(&str, i32)]) -> Folder {
    let folder = Folder::with_program("");
    fs::create_dir(folder.path("f")).unwrap();
    folder.write("f/program.mlir", STEP);
    write_inputs(&folder, "f/inputs.safetensors", inputs);
    folder
}

#[test]
fn results_replace_the_saved_inputs_of_their_names() {
    let folder = saved(&[("state.total", 100), ("step", 1)]);
    for file in ["state.npz", "state.safetensors"] {
        folder.succeeds(&format!("run f -o {file}"));
        folder.succeeds(&format!("run f -i {file} -i step=i32=10 -o {file}"));
        let printed = folder.succeeds(&format!("run f -i {file}"));
        assert_eq!(printed, "state.total = 112\ntotal = 1\nold = 111\n");
    }
    assert_contains(&folder.succeeds("opt f"), "stablehlo.add");
    assert_contains(&folder.succeeds("bench f --iterations 1"), "compile");
}

#[test]
fn a_rewritten_program_keeps_the_names_of_its_parameters() {
    let folder = saved(&[("state.total", 100), ("step", 1)]);
    folder.succeeds("opt f --inline --canonicalize --cse -o f/program.mlir");
    assert_eq!(folder.succeeds("run f"), "state.total = 101\ntotal = 1\nold = 100\n");
}

#[test]
fn an_input_that_would_change_nothing_is_refused() {
    let folder = saved(&[("state.total", 100), ("step", 1)]);
    write_inputs(&folder, "typo.safetensors", &[("step", 2), ("state.totl", 3)]);
    assert_contains(
        &folder.refuses("run f -i typo.safetensors"),
        "`state.totl` names no parameter",
    );
    assert_contains(&folder.refuses("run f -i step=typo.safetensors"), "typo.safetensors alone");
    assert_contains(&folder.refuses("run f -i i32=2"), "NAME=SOURCE replaces a saved one");
    assert_contains(&folder.refuses("run f -i old=i32=2"), "none of these results");
    assert_contains(&folder.refuses("run f -i step=i32=2 -i step=i32=3"), "given twice");
    assert_contains(&folder.refuses("run ."), "program.mlir");
}

#[test]
fn an_input_without_a_name_goes_where_nothing_was_saved() {
    let folder = saved(&[("state.total", 100)]);
    assert_contains(&folder.succeeds("run f -i i32=5"), "state.total = 105\n");
}

#[test]
fn numbered_results_are_inputs_in_order() {
    let folder = Folder::with_program(SUBTRACT);
    folder.succeeds("run p.mlir -i 2xi32=10,20 -i 2xi32=1 -o x.npz");
    assert_eq!(folder.succeeds("run p.mlir -i x.npz -i 2xi32=1"), "out0 = [8, 18]\n");
}

#[test]
fn a_file_goes_before_a_name() {
    let folder = Folder::with_program(SUBTRACT);
    folder.succeeds("run p.mlir -i 2xi32=7 -i 2xi32=0 -o w.npy");
    assert_eq!(folder.succeeds("run p.mlir -i dense.w=w.npy -i 2xi32=1"), "out0 = [-6, -6]\n");
    fs::rename(folder.path("w.npy"), folder.path("dense.w=w.npy")).unwrap();
    assert_eq!(folder.succeeds("run p.mlir -i dense.w=w.npy -i 2xi32=1"), "out0 = [6, 6]\n");
}
