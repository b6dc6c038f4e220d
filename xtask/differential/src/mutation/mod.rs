//! Whether the engines hold up on whatever the verifier accepts.
//!
//! A mutant may crash or hang, so each runs in a process of its own.

mod judge;
mod mutate;

use std::io::{Read, Seek, Write};
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use hlo_ops::ir::Attribute;
use hlo_ops::text::{self, PrintOptions};
use wait_timeout::ChildExt;

pub use self::judge::reference_results;
pub use self::mutate::mutant;
use crate::check::catching;
use crate::program::Program;

/// The attribute of the entry function that carries the arguments to the other process.
const ARGUMENTS: &str = "differential.arguments";
/// Far longer than the calls that are cancelled.
const HANG: Duration = Duration::from_secs(60);

/// The error is a panic of the verifier.
fn verifies(program: &Program) -> Result<bool, String> {
    catching(|| Ok(program.module.verify().is_ok()))
}

/// What goes wrong with the program, if it verifies.
pub fn fault(program: &Program) -> Result<Option<String>> {
    if let verdict @ (Ok(false) | Err(_)) = verifies(program) {
        return Ok(verdict.err());
    }
    let mut module = program.module.clone();
    let arguments = program.arguments.iter().cloned().map(Attribute::Elements).collect();
    module.set_attribute(program.function().id(), ARGUMENTS, Attribute::Array(arguments))?;
    let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(PrintOptions::new().generic(true).print(&module).as_bytes())?;
    input.rewind()?;

    let mut command = Command::new(std::env::current_exe()?);
    command.arg("--judge-mutant").stdin(input).stdout(Stdio::null()).stderr(errors.try_clone()?);
    let mut child = command.spawn().context("cannot start a process for the mutant")?;
    let Some(status) = child.wait_timeout(HANG)? else {
        child.kill().and_then(|()| child.wait())?;
        return Ok(Some(format!("it still runs after {HANG:?}")));
    };
    let mut fault = String::new();
    errors.rewind().and_then(|()| errors.read_to_string(&mut fault))?;
    Ok(match status.code() {
        Some(0) => None,
        Some(1) => Some(fault),
        _ => Some(format!("it crashes with {status} {fault}")),
    })
}

/// The other process: reads a mutant from standard input, and writes its fault to standard error.
pub fn judge_input() -> ExitCode {
    let verdict = catching(|| {
        let module = text::parse("mutant", &std::io::read_to_string(std::io::stdin())?)?;
        let entry = module.body().first().ok_or("there is no function")?;
        let (id, mut attributes) = (entry.id(), entry.attributes().clone());
        let Some(Attribute::Array(given)) = attributes.remove(ARGUMENTS) else {
            return Err("there are no arguments".into());
        };
        let arguments = given.iter().filter_map(|argument| match argument {
            Attribute::Elements(elements) => Some(elements.clone()),
            _ => None,
        });
        let (arguments, fidelity) = (arguments.collect(), Default::default());
        let mut program = Program { module, arguments, fidelity, threads: 1 };
        program.module.set_attributes(id, attributes)?;
        judge::judge(&program)
    });
    verdict
        .inspect_err(|fault| eprint!("{fault}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
