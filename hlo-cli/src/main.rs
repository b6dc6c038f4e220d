//! The `hlo` command.

#![deny(unsafe_code)]

mod commands;
mod files;
mod report;
mod tensors;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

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
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell that will read the script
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

const COMPLETION_EXAMPLES: &str = "\
Examples:
  hlo completions bash > ~/.local/share/bash-completion/completions/hlo
  hlo completions fish > ~/.config/fish/completions/hlo.fish
  hlo completions powershell >> $PROFILE";

fn main() -> ExitCode {
    files::survive_size_limit();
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
    report::report(&error);
    ExitCode::FAILURE
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hlo", &mut script);
    files::print(String::from_utf8_lossy(&script))
}
