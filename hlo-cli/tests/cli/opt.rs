use std::fs::File;
use std::process::Stdio;

use crate::support::{Folder, SUBTRACT, assert_contains, fails, hlo, succeeds};

const REPEATED_IN_CALLEE: &str = "
func.func @main(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  %0 = stablehlo.sine %x : tensor<f32>
  %1 = call @f(%x) : (tensor<f32>) -> tensor<f32>
  return %0, %1 : tensor<f32>, tensor<f32>
}
func.func private @f(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.sine %x : tensor<f32>
  return %0 : tensor<f32>
}";

const BROKEN: &str = "func.func @main() {\n  return %nothing : tensor<f32>\n}";

#[test]
fn passes_run_in_command_line_order() {
    let folder = Folder::with_program(REPEATED_IN_CALLEE);
    let sines = |arguments| folder.succeeds(arguments).matches("stablehlo.sine").count();
    assert_eq!(sines("opt --inline p.mlir --cse"), 1);
    assert_eq!(sines("opt --cse p.mlir --inline"), 2);
    assert_eq!(sines("opt --cse --inline --cse p.mlir"), 1);
}

#[test]
fn reads_standard_input() {
    let folder = Folder::with_program(SUBTRACT);
    for arguments in ["opt", "opt -", "opt - -o -"] {
        let printed = succeeds(hlo(arguments).stdin(File::open(folder.path("p.mlir")).unwrap()));
        assert_eq!(printed, folder.succeeds("opt p.mlir"));
    }
}

#[test]
fn printing_flags() {
    let folder = Folder::with_program(SUBTRACT);
    assert_contains(&folder.succeeds("opt p.mlir --mlir-print-op-generic"), "\"func.return\"(");
    assert_contains(&folder.succeeds("opt p.mlir --mlir-print-debuginfo"), "loc(\"x\")");
    assert!(!folder.succeeds("opt p.mlir").contains("loc("));
}

#[test]
fn unregistered_ops_need_their_flag() {
    let folder = Folder::with_program(r#""other.op"() : () -> ()"#);
    assert_contains(&folder.refuses("opt p.mlir"), "p.mlir:1:1");
    assert_contains(&folder.succeeds("opt p.mlir --allow-unregistered-dialect"), "other.op");
}

#[test]
fn text_may_have_a_byte_order_mark_or_be_utf16() {
    let expected = Folder::with_program(SUBTRACT).succeeds("opt p.mlir");
    let marked = format!("\u{feff}{}", SUBTRACT.replace('\n', "\r\n"));
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    for bytes in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(Folder::with_program(bytes).succeeds("opt p.mlir"), expected);
    }
}

#[test]
fn a_piece_that_fails_keeps_its_line_and_stops_no_other() {
    let folder = Folder::with_program(format!("{BROKEN}\n// -----\n{BROKEN}"));
    for flags in ["", "--verify-diagnostics"] {
        let errors = folder.refuses(&format!("opt p.mlir --split-input-file {flags}"));
        assert_contains(&errors, "p.mlir:2:");
        assert_contains(&errors, "p.mlir:6:");
    }
}

#[test]
fn an_expected_error_that_does_not_come_is_a_failure() {
    let folder = Folder::with_program(format!("// expected-error@+1 {{{{oops}}}}{SUBTRACT}"));
    assert_contains(&folder.refuses("opt p.mlir --verify-diagnostics"), "oops");
}

#[test]
fn an_output_file_is_replaced_only_on_success() {
    let folder = Folder::with_program(SUBTRACT);
    folder.write("broken.mlir", BROKEN);
    folder.write("out.mlir", "old");
    folder.refuses("opt broken.mlir -o out.mlir");
    assert_eq!(folder.read("out.mlir"), b"old");
    assert_eq!(folder.succeeds("opt p.mlir -o out.mlir"), "");
    assert_eq!(folder.read("out.mlir"), folder.succeeds("opt p.mlir").as_bytes());
    assert_contains(&folder.refuses("opt p.mlir -o none/out.mlir"), "cannot write none/out.mlir");
}

#[cfg(unix)]
#[test]
fn an_output_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with_program(SUBTRACT);
    let real = folder.path("real.mlir");
    folder.write("real.mlir", "old");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, folder.path("link.mlir")).unwrap();
    folder.succeeds("opt p.mlir -o link.mlir");
    assert!(folder.read("real.mlir").starts_with(b"module"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with_program(SUBTRACT);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("opt p.mlir").stdout(Stdio::from(writer)).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_missing_file_is_a_refusal_and_an_unknown_flag_is_wrong_usage() {
    assert_contains(&fails(&mut hlo("opt missing.mlir"), 1), "cannot read missing.mlir");
    assert_contains(&fails(&mut hlo("opt --canonicalise"), 2), "--canonicalize");
}

#[test]
fn every_command_has_examples_in_its_help() {
    for command in ["", "opt", "run", "bench", "ops", "completions"] {
        assert_contains(&succeeds(&mut hlo(&format!("{command} --help"))), "Examples:\n  hlo ");
    }
    assert_contains(&succeeds(&mut hlo("completions bash")), "--split-input-file");
    assert_contains(&succeeds(&mut hlo("completions bash")), "native avx2 portable baseline");
}
