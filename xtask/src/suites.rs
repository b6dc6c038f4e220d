//! The suites written in Python: speed, JAX programs, bytecode and conformance.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::{python, workspace};

pub(crate) fn bench(arguments: &[OsString]) -> Result<ExitCode> {
    let mut requirements = vec![file("speed/requirements.txt")];
    if has(arguments, "--iree") {
        requirements.push(file("speed/requirements-iree.txt"));
    }
    if has(arguments, "libraries") {
        requirements.push(file("speed/requirements-libraries.txt"));
    }
    // These sets have scripts of their own. `inference` is also a group, so only a first word counts.
    let own = arguments.first().and_then(|it| it.to_str());
    let own = own.filter(|set| ["sweep", "inference", "gradients"].contains(set));
    if own == Some("inference") {
        requirements.push(file("speed/requirements-inference.txt"));
    }
    let mut script = Command::new(python::with_packages(&requirements)?);
    if let Some(set) = own {
        script.arg(file(&format!("speed/compare_{set}.py")));
        return drive(script, &arguments[1..]);
    }
    script.arg(file("speed/compare.py")).arg("--cache").arg(workspace::target()?.join("speed"));
    drive(script, arguments)
}

pub(crate) fn jax(arguments: &[OsString]) -> Result<ExitCode> {
    let mut script = Command::new(python::with_packages(&[file("speed/requirements.txt")])?);
    script.env("PYTHONPATH", file("")).args(["-m", "jax_programs", "--cache"]);
    script.arg(workspace::target()?.join("jax-programs"));
    drive(script, arguments)
}

pub(crate) fn back_compat(arguments: &[OsString]) -> Result<ExitCode> {
    let mut script = Command::new(python::with_packages(&[file("speed/requirements.txt")])?);
    script.arg(file("back_compat.py"));
    drive(script, arguments)
}

pub(crate) fn control_flow(arguments: &[OsString]) -> Result<ExitCode> {
    let mut script = Command::new(python::with_packages(&[file("speed/requirements.txt")])?);
    script.arg(file("conformance/compare_control_flow.py"));
    drive(script, arguments)
}

pub(crate) fn conformance(arguments: &[OsString]) -> Result<ExitCode> {
    // Only the suites that ask MLIR need more than the standard library.
    let mut script = Command::new(if has(arguments, "mlir") || has(arguments, "mlir-mhlo") {
        python::with_packages(&[file("speed/requirements.txt")])?
    } else {
        python::system()?
    });
    script.arg(file("conformance/run.py"));
    drive(script, arguments)
}

pub(crate) fn growth(arguments: &[OsString]) -> Result<ExitCode> {
    let mut script = Command::new(python::with_packages(&[file("speed/requirements.txt")])?);
    script.arg(file("growth.py"));
    drive(script, arguments)
}

pub(crate) fn bytecode(arguments: &[OsString]) -> Result<ExitCode> {
    let mut script = Command::new(python::system()?);
    script.arg(file("compare_bytecode.py")).arg(workspace::build_example("hlo-ops", "convert")?);
    finish(script, arguments)
}

/// Runs `script` on a fresh release build, unless the arguments name another or need none.
fn drive(mut script: Command, arguments: &[OsString]) -> Result<ExitCode> {
    if !["--hlo", "--help", "-h", "--export-only"].iter().any(|flag| has(arguments, flag)) {
        script.arg("--hlo").arg(workspace::build_cli("release", "release")?);
    }
    finish(script, arguments)
}

fn finish(mut script: Command, arguments: &[OsString]) -> Result<ExitCode> {
    let status = script.args(arguments).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, Into::into))
}

fn has(arguments: &[OsString], word: &str) -> bool {
    arguments.iter().any(|argument| argument.to_string_lossy().split('=').next() == Some(word))
}

fn file(path: &str) -> PathBuf {
    workspace::root().join("xtask").join(path)
}
