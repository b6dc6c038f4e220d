//! The `hlo` command.

#![deny(unsafe_code)]

mod commands;
mod passes;
mod tensors;

use std::process::ExitCode;
use std::{panic, thread};

use anyhow::Result;
use clap::{Command, CommandFactory, FromArgMatches, Parser};
use hlo_opt::command::Opt;
use hlo_opt::{Driver, files, report};

use commands::{Bench, Job, Ops, Run};

/// Verify, rewrite, run and time StableHLO programs on the CPU.
#[derive(Parser)]
#[command(name = "hlo", version, after_help = EXAMPLES)]
enum Cli {
    /// Parse and verify a program, run passes on it, and print it
    #[command(after_help = OPT_EXAMPLES)]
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

const OPT_EXAMPLES: &str = "\
Examples:
  hlo opt model.mlir                                  verify and print
  hlo opt model.mlir --inline --canonicalize --cse -o simple.mlir
  hlo opt model.mlir --hlo-legalize-to-lhlo           the program on buffers
  hlo opt model.mlir --emit-bytecode --target-version 1.15.0 -o model.mlirbc
  hlo opt model.mlir -p inline,cse --mlir-print-ir-after-change --mlir-timing
  hlo opt model.mlir --load lowering.toml --lowering  a set of patterns is a pass
  hlo opt cases.mlir --split-input-file --verify-diagnostics";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  hlo completions bash > ~/.local/share/bash-completion/completions/hlo
  hlo completions fish > ~/.config/fish/completions/hlo.fish
  hlo completions powershell >> $PROFILE";

/// What Linux and macOS give the main thread. Windows gives an eighth, in which an unoptimised
/// build does not reach the limit `nesting`.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    if cfg!(windows)
        && let Ok(thread) = thread::Builder::new().stack_size(STACK_BYTES).spawn(run)
    {
        return thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload));
    }
    run()
}

fn run() -> ExitCode {
    files::survive_size_limit();
    // Left only after an error is reported, since `mpirun` ends all ranks as soon as one exits.
    let mut job = None;
    let Err(error) = execute(&mut job) else { return ExitCode::SUCCESS };
    match error.downcast_ref::<hlo_backend::Error>() {
        Some(error) => report::report(&error.diagnostics().clone().into()),
        None => report::report(&error),
    }
}

fn execute(job: &mut Option<Job>) -> Result<()> {
    let (mut driver, arguments) = (passes::driver(), Vec::from_iter(std::env::args_os()));
    // Pages need only the text of a spec, which may then have hooks.
    if !arguments.iter().any(|it| it.as_encoded_bytes().starts_with(b"--write-reference")) {
        driver.load_all(&arguments)?;
    }
    let matches = command(&driver)?.get_matches_from(arguments);
    match Cli::from_arg_matches(&matches)? {
        Cli::Opt(opt) => opt.execute(&driver, matches.subcommand().map_or(&matches, |sub| sub.1)),
        Cli::Run(run) => run.execute(&driver, job.insert(Job::join()?)),
        Cli::Bench(bench) => bench.execute(&driver),
        Cli::Ops(ops) => ops.execute(driver),
        Cli::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(&driver)?, "hlo", &mut script);
            files::print(String::from_utf8_lossy(&script))
        }
    }
}

/// The command line, with a flag of `opt` for each of the driver's passes.
fn command(driver: &Driver) -> Result<Command> {
    let command = Cli::command();
    let opt = command.find_subcommand("opt").expect("`Cli` has that variant");
    let opt = driver.add_pass_flags(opt.clone())?;
    Ok(command.mut_subcommand("opt", |_| opt))
}
