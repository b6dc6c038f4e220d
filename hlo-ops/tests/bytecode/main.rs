//! Bytecode, without Python. `cargo xtask bytecode` compares the same programs with jaxlib.

mod damage;
mod fixtures;
mod limits;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};

use hlo_ops::Module;
use hlo_ops::bytecode::{self, Version};
use hlo_ops::text::{self, PrintOptions, SPLIT_MARKER};

fn tests_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(tests_folder().join("bytecode/fixtures").join(name)).unwrap()
}

fn cases() -> impl Iterator<Item = &'static str> {
    include_str!("programs.mlir").split(SPLIT_MARKER)
}

/// The case that has a function called `name`.
fn case(name: &str) -> Module {
    parse(cases().find(|case| case.contains(&format!("@{name}("))).unwrap())
}

fn parse(text: &str) -> Module {
    text::parse("f.mlir", text).unwrap()
}

fn written(module: &Module) -> Vec<u8> {
    bytecode::write(module, Version::CURRENT).unwrap()
}

fn generic(module: &Module) -> String {
    PrintOptions::new().generic(true).print(module)
}

fn refusal(bytes: &[u8]) -> String {
    hlo_ops::read("f.bc", bytes).unwrap_err().to_string()
}

/// `bytes` with the first `old` replaced.
fn replaced(bytes: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|window| window == old).unwrap();
    [&bytes[..at], new, &bytes[at + old.len()..]].concat()
}
