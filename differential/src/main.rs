//! Compares the engines and the passes on random programs. See `docs/testing.md`.

#![deny(unsafe_code)]

mod check;
mod compare;
mod generate;
mod guard;
mod program;
mod shrink;
mod xla;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Compare the engines and the passes on random programs, and shrink those that fail
#[derive(Parser)]
struct Arguments {
    /// How many programs to try
    #[arg(long, default_value_t = 1000)]
    programs: u64,
    /// The seed of the first; the others follow it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Print each program before it runs, to find one that crashes
    #[arg(long)]
    show: bool,
    /// Compare the reference engine with XLA:CPU instead, through a Python that has JAX
    #[arg(long, value_name = "PYTHON")]
    xla: Option<PathBuf>,
}

fn main() -> anyhow::Result<ExitCode> {
    let arguments = Arguments::parse();
    let seeds = arguments.seed..arguments.seed + arguments.programs;
    // A panic is reported with the program that causes it.
    std::panic::set_hook(Box::new(check::remember_panic));
    let failed = match arguments.xla {
        Some(python) => xla::compare(&python, seeds)?,
        None => seeds.filter(|&seed| report(seed, arguments.show)).count(),
    };
    println!("{} programs, {failed} failed", arguments.programs);
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints the smallest failing form of a program, and says whether there is one.
fn report(seed: u64, show: bool) -> bool {
    let program = generate::program(seed);
    if show {
        println!("// seed {seed}\n{}", program.standalone());
    }
    let Some((check, fault)) = check::first_failure(&program) else { return false };
    let (program, fault) = shrink::shrink(program, fault, |program| check.fault(program));
    println!("// seed {seed}, {check}: {}\n{}", fault.replace('\n', "\n// "), program.standalone());
    true
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_quick_run_finds_no_difference() {
        assert_eq!(Vec::from_iter((0..50).filter(|&seed| report(seed, false))), [0u64; 0]);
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
    fn a_failure_shrinks_to_its_cause() {
        let fault = |program: &program::Program| {
            let is_pad = |op: hlo_ops::ir::Op<'_>| op.name() == "stablehlo.pad";
            program.function().regions().flat_map(|body| body.ops()).any(is_pad).then(String::new)
        };
        let mut programs = (0..).map(generate::program);
        let large = programs.find(|it| it.module.walk().count() > 20 && fault(it).is_some());
        let (small, _) = shrink::shrink(large.unwrap(), String::new(), fault);
        let names: Vec<_> = small.function().walk().skip(1).map(|op| op.name()).collect();
        assert_eq!(names, ["stablehlo.pad", "func.return"]);
    }
}
