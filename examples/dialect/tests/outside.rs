//! Builds a copy of this crate outside the workspace, as a user's crate would be built.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// Features that other crates of the workspace turn on. With them, less is built again.
const SAME_FEATURES: &str = r#"
[target.'cfg(all())'.dependencies]
bitflags = { version = "2", features = ["std"] }

[build-dependencies]
syn2 = { package = "syn", version = "2", features = ["extra-traits", "visit"] }
syn3 = { package = "syn", version = "3", features = ["full"] }
"#;

/// Whether `cargo run` succeeds in `folder`, and all it prints.
fn run(folder: &Path) -> (bool, String) {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--offline", "--config", "profile.dev.debug=false"])
        // The workspace has built the dependencies from crates.io already.
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join(".."))
        .current_dir(folder)
        .output()
        .unwrap();
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

#[test]
fn the_example_builds_elsewhere_and_follows_its_spec() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let workspace = here.ancestors().nth(2).unwrap();
    let copy = tempfile::tempdir().unwrap();
    let source = copy.path().join("src");
    fs::create_dir(&source).unwrap();
    for file in fs::read_dir(here.join("src")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), source.join(file.file_name())).unwrap();
    }
    let manifest = fs::read_to_string(here.join("Cargo.toml")).unwrap();
    let root = workspace.display().to_string().replace('\\', "/");
    fs::write(copy.path().join("Cargo.toml"), manifest.replace("../..", &root) + SAME_FEATURES)
        .unwrap();
    fs::copy(workspace.join("Cargo.lock"), copy.path().join("Cargo.lock")).unwrap();

    let (succeeded, printed) = run(copy.path());
    assert!(succeeded, "{printed}");
    assert_eq!(printed.matches("nn.relu").count(), 1, "{printed}");
    for line in [
        "nn.median %1, HIGH : tensor<2x4xf32>",
        "compiled: [4.0, 0.0]",
        "reference: [4.0, 0.0]",
        "error: `nn.median` breaks median rows: each row needs an element",
    ] {
        assert!(printed.contains(line), "no `{line}` in:\n{printed}");
    }

    // An edit to the TOML alone is noticed, here as saved by a Windows editor.
    let spec = fs::read_to_string(source.join("nn.toml")).unwrap();
    let edited =
        spec.replace("[\"pure\"]", "[\"puer\"]").replace("\r\n", "\n").replace('\n', "\r\n");
    fs::write(source.join("nn.toml"), format!("\u{feff}{edited}")).unwrap();
    let (succeeded, printed) = run(copy.path());
    assert!(!succeeded && printed.contains("nn.toml:24:14: unknown trait `puer`"), "{printed}");
}
