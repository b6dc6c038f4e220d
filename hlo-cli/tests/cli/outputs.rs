//! Outputs that are links, pipes and devices, and writes that fail.

use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Folder, SUBTRACT, assert_contains, fails, succeeds};

/// A shell script, in which `$0` is the command.
fn script(folder: &Folder, text: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", text, env!("CARGO_BIN_EXE_hlo")]).current_dir(folder.path(""));
    command
}

#[test]
fn a_link_stays_one_even_if_it_leads_nowhere() {
    let folder = Folder::with_program(SUBTRACT);
    symlink("new.mlir", folder.path("link")).unwrap();
    folder.succeeds("opt p.mlir -o link");
    assert_eq!(folder.read("new.mlir"), folder.succeeds("opt p.mlir").as_bytes());
    symlink("cycle", folder.path("cycle")).unwrap();
    assert_contains(&folder.refuses("opt p.mlir -o cycle"), "cannot write cycle");
    assert!(folder.path("link").is_symlink() && folder.path("cycle").is_symlink());
}

#[test]
fn a_program_can_replace_itself() {
    let folder = Folder::with_program(SUBTRACT);
    let printed = folder.succeeds("opt p.mlir");
    folder.succeeds("opt p.mlir -o p.mlir");
    assert_eq!(folder.read("p.mlir"), printed.as_bytes());
}

#[test]
fn a_redirected_stream_keeps_what_it_holds() {
    let folder = Folder::with_program(SUBTRACT);
    let printed = folder.succeeds("opt p.mlir");
    let text = "{ echo a; $0 opt p.mlir -o /dev/stdout; echo b; } >log
        $0 opt p.mlir -o /dev/fd/3 3>>log";
    succeeds(&mut script(&folder, text));
    assert_eq!(folder.read("log"), format!("a\n{printed}b\n{printed}").as_bytes());
}

#[test]
fn an_archive_goes_through_a_pipe() {
    let folder = Folder::with_program(SUBTRACT);
    symlink("/dev/stdout", folder.path("pipe.npz")).unwrap();
    folder.succeeds("run p.mlir -i unnamed.npz -o file.npz");
    let piped = folder.command("run p.mlir -i unnamed.npz -o pipe.npz").output().unwrap();
    assert_eq!(piped.stdout, folder.read("file.npz"));
}

#[test]
fn no_command_minds_a_closed_pipe() {
    let folder = Folder::with_program(SUBTRACT);
    for (arguments, status) in [
        ("opt p.mlir -o /dev/stdout", 0),
        ("run p.mlir -i unnamed.npz", 0),
        ("bench p.mlir -i unnamed.npz --iterations 1", 0),
        ("ops", 0),
        ("completions zsh", 0),
        ("--help", 0),
        ("opt missing.mlir", 1),
        ("--wrong", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = folder.command(arguments);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_write_that_is_cut_short_is_one_error_and_changes_nothing() {
    let folder = Folder::with_program(SUBTRACT);
    for name in ["out.npy", "out.npz", "out.safetensors"] {
        folder.write(name, "old");
        let count = || folder.path("").read_dir().unwrap().count();
        let before = count();
        let text = format!("ulimit -f 0; $0 run p.mlir -i unnamed.npz -o {name}");
        let errors = fails(&mut script(&folder, &text), 1);
        assert!(errors.starts_with(&format!("error: cannot write {name}")), "{errors}");
        assert_eq!((folder.read(name), count()), (b"old".into(), before));
    }
    assert_contains(&folder.refuses("opt p.mlir -o /dev/full"), "No space left");
}

#[test]
fn only_the_label_of_an_error_is_coloured_and_only_on_request() {
    let folder = Folder::with_program("func.func @error:");
    let errors = |variables: &[(&str, &str)]| {
        let mut command = folder.command("opt p.mlir");
        fails(command.env_remove("NO_COLOR").envs(variables.iter().copied()), 1)
    };
    let coloured = errors(&[("CLICOLOR_FORCE", "1")]);
    assert!(coloured.starts_with("p.mlir:1:17: \x1b[") && coloured.contains("func.func @error:\n"));
    assert!(!errors(&[]).contains('\x1b'));
    assert!(!errors(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains('\x1b'));
}
