//! The workspace's folders, and the programs run in it.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The folder of the workspace's `Cargo.toml`.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a member of the workspace")
}

/// Cargo's target folder, which holds this program as `debug/xtask`.
pub(crate) fn target() -> Result<PathBuf> {
    let program = env::current_exe()?;
    Ok(program.ancestors().nth(2).context("xtask is not in a target folder")?.to_owned())
}

/// The cargo that started this program, set to work in the workspace.
fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Runs a command that has to succeed.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start `{program}`"))?;
    ensure!(status.success(), "`{program}` failed ({status})");
    Ok(())
}

/// Builds `hlo` with a cargo profile, whose output goes to `folder`, and gives its path. The
/// variable `HLO_COMMAND` names one to use instead.
pub(crate) fn build_cli(profile: &str, folder: &str) -> Result<PathBuf> {
    if let Some(path) = env::var_os("HLO_COMMAND") {
        return Ok(std::path::absolute(path)?);
    }
    run(cargo().args(["build", "--profile", profile, "--package", "hlo-cli"]))?;
    Ok(target()?.join(folder).join("hlo").with_extension(env::consts::EXE_EXTENSION))
}

/// Builds an example of `package`, and gives its path.
pub(crate) fn build_example(package: &str, name: &str) -> Result<PathBuf> {
    run(cargo().args(["build", "--package", package, "--example", name]))?;
    Ok(target()?.join("debug/examples").join(name).with_extension(env::consts::EXE_EXTENSION))
}
