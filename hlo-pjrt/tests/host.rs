//! Loads the library into the C program of the examples.
//!
//! For another processor, `HLO_HOST_CC` names the C compiler and `HLO_HOST_RUNNER` the emulator.

#![cfg(all(unix, not(feature = "python")))]

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::Path;
use std::process::Command;

#[test]
fn a_host_in_c_runs_programs_and_is_told_of_errors() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/pjrt_host.c");
    let host = Path::new(env!("CARGO_TARGET_TMPDIR")).join("pjrt_host");
    let mut build = Command::new(env::var_os("HLO_HOST_CC").unwrap_or("cc".into()));
    build.arg(source).args(["-Wall", "-Werror", "-ldl", "-o"]).arg(&host);
    assert!(build.status().unwrap().success());
    let library = format!("{DLL_PREFIX}hlo_pjrt{DLL_SUFFIX}");
    let library = env::current_exe().unwrap().with_file_name(library);
    let run = |program: &[&str]| {
        let mut command = Command::new(env::var_os("HLO_HOST_RUNNER").unwrap_or("env".into()));
        let output = command.arg(&host).arg(&library).args(program).output().unwrap();
        (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    assert_eq!(run(&[]), (Some(0), "1 4 9\n".to_owned()));

    let donated = "func.func @main(%x: tensor<3xf32> {tf.aliasing_output = 0}) -> tensor<3xf32> {
        %y = stablehlo.reverse %x, dims = [0] : tensor<3xf32>
        return %y : tensor<3xf32>
    }";
    assert_eq!(run(&[donated]), (Some(0), "3 2 1\n".to_owned()));

    for (program, message) in [
        ("func.func @main() { retrun }", "program:1:21: error:"),
        ("func.func @other() { return }", "no function @main"),
        ("func.func @main() { return }", "is given 1 buffers, but takes 0"),
        (&donated.replace("3x", "4x"), "tensor<4xf32>"),
    ] {
        let (status, text) = run(&[program]);
        assert!(status == Some(1) && text.contains(message), "{program}: {status:?}: {text}");
    }
}
