use crate::support::{Folder, SUBTRACT, assert_contains, fails, identity, succeeds};

#[test]
fn every_engine_and_level_gives_the_result() {
    let folder = Folder::with_program(SUBTRACT);
    for flags in ["", "--engine reference", "--simd portable", "--simd baseline", "--threads 3"] {
        let printed = folder.succeeds(&format!("run {flags} --input 2xi32=5,7 p.mlir -i 2xi32=1"));
        assert_eq!(printed, "out0 = [4, 6]\n");
    }
}

#[test]
fn the_simd_flag_overrides_the_environment() {
    let folder = Folder::with_program(SUBTRACT);
    let mut run = folder.command("run p.mlir -i unnamed.npz");
    assert_contains(&fails(run.env("HLO_SIMD", "avx9"), 1), "HLO_SIMD");
    assert_eq!(succeeds(run.args(["--simd", "baseline"])), "out0 = [9, 18]\n");
}

#[test]
fn entry_chooses_the_function() {
    let folder = Folder::with_program(SUBTRACT.to_owned() + &identity("i8").replace("main", "id"));
    assert_eq!(folder.succeeds("run p.mlir --entry id -i i8=-3"), "out0 = -3\n");
    assert_contains(&folder.refuses("run p.mlir --entry absent"), "absent");
}

#[test]
fn replicas_add_a_leading_axis() {
    let folder = Folder::with_program(SUBTRACT);
    let printed = folder.succeeds("run p.mlir --replicas 2 -i 2x2xi32=1,2,3,4 -i 2x2xi32=1");
    assert_eq!(printed.replace(char::is_whitespace, ""), "out0=[[0,1],[2,3]]");
}

#[test]
fn a_false_check_is_located_and_leaves_the_output_alone() {
    let folder = Folder::with_program(
        "func.func @main() {
  %0 = stablehlo.constant dense<1> : tensor<i32>
  check.expect_eq_const %0, dense<2> : tensor<i32>
  return
}",
    );
    folder.write("out.npz", "old");
    assert_contains(&folder.refuses("run p.mlir --output out.npz"), "p.mlir:3:3: error:");
    assert_eq!(folder.read("out.npz"), b"old");
}

#[test]
fn a_write_that_fails_leaves_no_file_behind() {
    let folder = Folder::with_program("func.func @main() { return }");
    let count = || folder.path("").read_dir().unwrap().count();
    let before = count();
    assert_contains(&folder.refuses("run p.mlir -o out.npy"), "there are 0; use .npz");
    assert_eq!(count(), before);
}

#[test]
fn a_wrong_input_is_shown_beside_the_signature() {
    let folder = Folder::with_program(SUBTRACT);
    assert_eq!(
        folder.refuses("run p.mlir -i 2xi32=1 -i cube_v1.npy"),
        "error: arg1 must be tensor<2xi32>, not tensor<2x3x2xi32>
   expected                                   given
   arg0 x: tensor<2xi32>                      tensor<2xi32> from 2xi32=1
 > arg1 params['dense']['w']: tensor<2xi32>   tensor<2x3x2xi32> from cube_v1.npy
"
    );
    for (inputs, message) in [
        ("-i 2xi32=1 -i 2xf32=1", "arg1 must be tensor<2xi32>, not tensor<2xf32>"),
        ("-i 2xi32=1 -i 2xui32=1", "not tensor<2xui32>"),
        ("-i 2xi32=1", "no input for arg1, a tensor<2xi32>"),
        ("-i unnamed.npz -i 2xi32=1", "too many inputs: the function takes 2"),
        ("-i numbered.npz -i named_deflated.npz", "arg1 is given twice"),
    ] {
        assert_contains(&folder.refuses(&format!("run p.mlir {inputs}")), message);
    }
}

#[test]
fn a_timeout_ends_a_run_that_would_not() {
    let folder = Folder::with_program(
        "func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.while(%y = %x) : tensor<f32> cond {
    %1 = stablehlo.compare EQ, %y, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %1 : tensor<i1>
  } do {
    %1 = stablehlo.negate %y : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return %0 : tensor<f32>
}",
    );
    for command in ["run", "bench"] {
        let errors = folder.refuses(&format!("{command} p.mlir -i f32=1 --timeout 0.05"));
        assert_contains(&errors, "error: the call ran out of time");
    }
    assert_eq!(folder.succeeds("run p.mlir -i f32=nan --timeout 1000"), "out0 = NaN\n");
}

#[test]
fn wrong_usage_exits_with_2() {
    let folder = Folder::with_program(SUBTRACT);
    for flags in
        ["--engine fast", "--threads 0", "--replicas x", "--simd avx9", "-o out.txt", "--timeout 0"]
    {
        let value = flags.split(' ').next_back().unwrap();
        assert_contains(&fails(&mut folder.command(&format!("run p.mlir {flags}")), 2), value);
    }
}
