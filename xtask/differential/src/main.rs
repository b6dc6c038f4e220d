//! Compares the engines and the passes on random programs. See `docs/internals/testing.md`.

#![deny(unsafe_code)]

mod accuracy;
mod check;
mod compare;
mod generate;
mod guard;
mod mutation;
mod program;
mod shrink;
mod xla;

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use hlo_backend::{Options, SimdLevel};

use crate::accuracy::Runner;
use crate::program::Program;

/// Compare the engines and the passes on random programs, and shrink those that fail
#[derive(Parser)]
struct Arguments {
    /// What to look for
    #[arg(long, value_enum, default_value_t = Mode::Exact)]
    mode: Mode,
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    /// The seed of the first; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print each program before it runs, to find one that crashes
    #[arg(long)]
    show: bool,
    /// Compare with XLA:CPU, through a Python that has JAX
    #[arg(long, value_name = "PYTHON")]
    xla: Option<PathBuf>,
    /// Check only the compiled engine at this SIMD level, which is several times quicker
    #[arg(long, value_name = "LEVEL", conflicts_with = "xla")]
    simd: Option<SimdLevel>,
    /// The longest axis in the accuracy mode; long axes start at a hundredth of it
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(1000..))]
    longest: u32,
    /// How many smaller programs to try for each failure
    #[arg(long, value_name = "ATTEMPTS", default_value_t = 1000)]
    shrink: usize,
    /// Be the process that runs one mutant
    #[arg(long, hide = true)]
    judge_mutant: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Mode {
    /// Differences between runs of programs that hardly round
    Exact,
    /// Errors of programs that round, measured against a run in f64
    Accuracy,
    /// Crashes and differences on changed programs that still verify
    Mutation,
}

fn main() -> Result<ExitCode> {
    let arguments = Arguments::parse();
    // A panic is reported with the program that causes it.
    std::panic::set_hook(Box::new(check::remember_panic));
    if arguments.judge_mutant {
        return Ok(mutation::judge_input());
    }
    let failed = run(&arguments)?;
    println!("{} programs, {failed} failed", arguments.programs);
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints each failure, and returns how many there are.
fn run(arguments: &Arguments) -> Result<usize> {
    let Arguments { mode, longest, simd, .. } = *arguments;
    ensure!(mode != Mode::Mutation || arguments.xla.is_none(), "mutants are not run with XLA");
    ensure!(mode != Mode::Mutation || simd.is_none(), "mutants are not run at a chosen level");
    let mut xla = arguments.xla.as_deref().map(xla::Server::start).transpose()?;
    let mut failed = 0;
    for seed in arguments.seed..arguments.seed + arguments.programs {
        let program = match mode {
            Mode::Exact if xla.is_some() => generate::program_for_xla(seed),
            Mode::Exact => generate::program(seed),
            Mode::Accuracy => {
                generate::rounding_program(seed, longest as usize / 100..longest as usize)
            }
            Mode::Mutation => mutation::mutant(seed),
        };
        if arguments.show {
            println!("// seed {seed}\n{}", program.standalone());
        }
        let trial = Trial { seed, program, attempts: arguments.shrink };
        let failure = match (mode, &mut xla) {
            (Mode::Exact, None) => trial.exact(simd),
            (Mode::Exact, Some(xla)) => trial.beside_xla(xla)?,
            (Mode::Accuracy, xla) => trial.accuracy(simd, xla.as_mut()),
            (Mode::Mutation, _) => trial.mutant()?,
        };
        failed += usize::from(failure.inspect(|report| println!("{report}")).is_some());
    }
    if let Some(xla) = xla {
        println!("XLA refused or crashed on {}", xla.refused);
    }
    Ok(failed)
}

/// One program. Each way to try it gives a report if it fails.
struct Trial {
    seed: u64,
    program: Program,
    attempts: usize,
}

impl Trial {
    fn exact(self, only: Option<SimdLevel>) -> Option<String> {
        let (check, fault) = check::first_failure(&self.program, only)?;
        Some(self.report(check, fault, |it| it.expected().ok(), |it| check.fault(it)))
    }

    fn beside_xla(self, xla: &mut xla::Server<'_>) -> Result<Option<String>> {
        let mut fault_of = |program: &Program| -> Result<_> {
            let expected = program.expected()?;
            let theirs = xla.run(program, &expected)?;
            Ok(theirs.and_then(|theirs| compare::results(program, &theirs, &expected).err()))
        };
        let Some(fault) = fault_of(&self.program)? else { return Ok(None) };
        Ok(Some(self.report("XLA", fault, |it| it.expected().ok(), |it| fault_of(it).ok()?)))
    }

    fn accuracy(
        self,
        only: Option<SimdLevel>,
        mut xla: Option<&mut xla::Server<'_>>,
    ) -> Option<String> {
        let runners = only.map_or_else(Runner::all, |level| vec![Runner::Compiled(level)]);
        let (runner, fault) = accuracy::first_failure(&self.program, &runners, xla.as_deref_mut())?;
        let fault_of = |it: &_| Some(accuracy::first_failure(it, &[runner], xla.as_deref_mut())?.1);
        Some(self.report(runner, fault, |it| it.run(&it.module, &Options::new()).ok(), fault_of))
    }

    fn mutant(self) -> Result<Option<String>> {
        let Some(fault) = mutation::fault(&self.program)? else { return Ok(None) };
        let fault_of = |it: &_| mutation::fault(it).ok()?;
        Ok(Some(self.report("a mutant", fault, mutation::reference_results, fault_of)))
    }

    /// The smallest failing form of the program, below a comment with its fault.
    fn report(
        self,
        culprit: impl Display,
        fault: String,
        evaluate: shrink::Evaluate,
        fault_of: impl FnMut(&Program) -> Option<String>,
    ) -> String {
        let Self { seed, program, attempts } = self;
        let (program, fault) = shrink::shrink(program, fault, attempts, evaluate, fault_of);
        format!(
            "// seed {seed}, {culprit}: {}\n{}",
            fault.replace('\n', "\n// "),
            program.standalone()
        )
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn failures(flags: &str) -> usize {
        run(&Arguments::parse_from(["test"].into_iter().chain(flags.split(' ')))).unwrap()
    }

    #[test]
    fn a_quick_run_finds_no_difference() {
        assert_eq!(failures("--programs 50"), 0);
    }

    #[test]
    fn empty_tensors_stay_within_the_limit_of_elements() {
        assert_eq!(failures("--programs 1 --seed 86643"), 0);
    }

    #[test]
    fn a_quick_run_finds_no_inaccuracy() {
        assert_eq!(failures("--mode accuracy --programs 16 --longest 10000"), 0);
    }

    #[test]
    fn every_op_that_is_tried_gets_into_a_program() {
        let mut unseen: BTreeSet<_> = generate::op_names().collect();
        for seed in 0..3000 {
            generate::program(seed).module.walk().for_each(|op| _ = unseen.remove(op.name()));
            if unseen.is_empty() {
                return;
            }
        }
        panic!("no program has {unseen:?}");
    }

    #[test]
    fn some_programs_are_wide() {
        let is_wide = |it: Program| it.module.walk().any(|op| op.operands().len() >= 100);
        assert!((0..500).map(generate::program).any(is_wide));
    }

    #[test]
    fn a_failure_shrinks_to_its_cause() {
        let fault = |program: &Program| {
            let is_pad = |op: hlo_ops::ir::Op<'_>| op.name() == "stablehlo.pad";
            program.function().regions().flat_map(|body| body.ops()).any(is_pad).then(String::new)
        };
        let mut programs = (0..).map(generate::program);
        let large = programs.find(|it| it.module.walk().count() > 20 && fault(it).is_some());
        let (small, _) =
            shrink::shrink(large.unwrap(), String::new(), 1000, |it| it.expected().ok(), fault);
        let names: Vec<_> = small.function().walk().skip(1).map(|op| op.name()).collect();
        assert_eq!(names, ["stablehlo.pad", "func.return"]);
    }
}
