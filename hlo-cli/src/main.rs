//! The `hlo` command.

#![forbid(unsafe_code)]

mod commands;
mod files;
mod tensors;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::styling::AnsiColor;
use clap::{CommandFactory, Parser};
use hlo_ops::{Diagnostic, Diagnostics};

use commands::{Bench, Job, Ops, Opt, Run};

/// Verify, rewrite, run and time StableHLO programs on the CPU.
#[derive(Parser)]
#[command(name = "hlo", version, after_help = EXAMPLES)]
enum Cli {
    Opt(Opt),
    Run(Run),
    Bench(Bench),
    Ops(Ops),
    /// Print a script that completes these commands in a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  hlo run model.mlir --input inputs.npz --output results.npz
  hlo bench model.mlir --input inputs.npz --profile
  hlo opt model.mlir --inline --canonicalize --cse
  hlo ops stablehlo.dot_general

Exit status: 0 on success, 1 for a refusal or a false check, 2 for wrong usage.";

fn main() -> ExitCode {
    // Left only after an error is reported, since `mpirun` ends all ranks as soon as one exits.
    let mut job = None;
    let outcome = match Cli::parse() {
        Cli::Opt(command) => command.execute(),
        Cli::Run(command) => Job::join().and_then(|joined| command.execute(job.insert(joined))),
        Cli::Bench(command) => command.execute(),
        Cli::Ops(command) => command.execute(),
        Cli::Completions { shell } => completions(shell),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    report(&error);
    ExitCode::FAILURE
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hlo", &mut script);
    files::print(String::from_utf8_lossy(&script))
}

fn report(error: &anyhow::Error) {
    // These display their own place and the word `error`.
    let is_diagnostic =
        error.is::<Diagnostics>() || error.is::<Diagnostic>() || error.is::<hlo_backend::Error>();
    let text = if is_diagnostic { error.to_string() } else { format!("error: {error:#}") };
    let red = AnsiColor::Red.on_default().bold();
    let coloured = text.replace("error:", &format!("{red}error:{red:#}"));
    // If standard error is closed, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{coloured}");
}
