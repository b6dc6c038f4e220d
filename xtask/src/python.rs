//! Python interpreters: the user's, and a virtual environment under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::workspace;

/// The interpreter that `PYTHON` names, or the usual one, once it proves recent enough.
pub(crate) fn system() -> Result<PathBuf> {
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let python = PathBuf::from(env::var_os("PYTHON").unwrap_or_else(|| usual.into()));
    let check = "import sys; sys.exit(sys.version_info < (3, 11))";
    workspace::run(Command::new(&python).args(["-c", check]))
        .context("this needs Python 3.11 or later; set PYTHON to choose the interpreter")?;
    Ok(python)
}

/// The interpreter of `target/venv`, or of the environment that `HLO_VENV` names, with each
/// requirements file installed.
pub(crate) fn with_packages(requirements: &[PathBuf]) -> Result<PathBuf> {
    let given = env::var_os("HLO_VENV").map(PathBuf::from);
    let venv = given.clone().map_or_else(|| Ok(workspace::target()?.join("venv")), anyhow::Ok)?;
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let program = |name| programs.join(name).with_extension(env::consts::EXE_EXTENSION);
    // pip is the last thing that `venv` installs, so an interrupted attempt is made again.
    if !program("pip").exists() || !program("python").exists() {
        // `--clear` empties the folder, which only our own may suffer.
        ensure!(given.is_none(), "HLO_VENV is {}, which has no Python and pip", venv.display());
        eprintln!("Creating {}", venv.display());
        workspace::run(Command::new(system()?).args(["-m", "venv", "--clear"]).arg(&venv))?;
    }
    let python = program("python");
    for file in requirements {
        install(&python, file, &venv)?;
    }
    Ok(python)
}

/// A copy of the file in the environment records that it has been installed.
fn install(python: &Path, requirements: &Path, venv: &Path) -> Result<()> {
    let wanted = fs::read(requirements)?;
    let record = venv.join(requirements.file_name().context("requirements are a file")?);
    if fs::read(&record).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    eprintln!("Installing {}", requirements.display());
    let pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
    workspace::run(Command::new(python).args(pip).arg(requirements))?;
    Ok(fs::write(record, wanted)?)
}
