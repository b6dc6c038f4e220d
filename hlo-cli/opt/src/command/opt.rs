//! Reading a program, running passes on it, and printing it.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use clap::ArgMatches;
use hlo_ops::bytecode::{self, Version};
use hlo_ops::ir::SourceFile;
use hlo_ops::text::{Chunk, PrintOptions, SPLIT_MARKER};
use hlo_ops::{Diagnostics, Module};

use super::Load;
use crate::Driver;
use crate::files::{self, Source};
use crate::passes::{Instruments, Runner, Step};
use crate::report::{Usage, log};

/// Parse and verify a program, run passes on it, and print it
#[derive(clap::Args)]
pub struct Opt {
    /// MLIR text or bytecode, a serialized `jax.export`, or a folder from `hlo_pjrt.save`;
    /// `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write the program; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write portable bytecode instead of text
    #[arg(long, conflicts_with_all = ["mlir_print_op_generic", "split_input_file", "verify_diagnostics"])]
    emit_bytecode: bool,
    /// The version of StableHLO that the bytecode is for [default: the newest]
    #[arg(long, value_name = "X.Y.Z", requires = "emit_bytecode", value_parser = version)]
    target_version: Option<Version>,
    /// Print every op in the generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long)]
    mlir_print_debuginfo: bool,
    /// Treat the pieces between `// -----` lines as separate programs
    #[arg(long)]
    split_input_file: bool,
    /// Succeed only if the errors are those that `expected-error` comments announce
    #[arg(long)]
    verify_diagnostics: bool,
    /// Accept ops of unknown dialects, in the generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
    #[command(flatten)]
    _load: Load,
    /// Show the passes that will run, in the form that --pass-pipeline takes
    #[arg(long)]
    dump_pass_pipeline: bool,
    #[command(flatten)]
    instruments: Instruments,
}

fn version(text: &str) -> Result<Version, String> {
    text.parse::<Version>().map_err(|error| error.message().to_owned())
}

impl Opt {
    /// `matches` are those of a command that has the driver's [flags](Driver::add_pass_flags).
    pub fn execute(mut self, driver: &Driver, matches: &ArgMatches) -> Result<()> {
        let steps = driver.chosen_steps(matches).map_err(Usage)?;
        self.instruments.resolve(&driver.passes).map_err(Usage)?;
        let is_shown = files::is_standard_stream(&self.output) && io::stdout().is_terminal();
        ensure!(
            !(self.emit_bytecode && is_shown),
            "bytecode would garble the terminal: give -o OUT"
        );
        ensure!(
            !(self.split_input_file && driver.frontend_for(&self.file).is_some()),
            "only MLIR text can be split"
        );
        if self.dump_pass_pipeline {
            let steps = Vec::from_iter(steps.iter().map(Step::to_string));
            log(format_args!("builtin.module({})\n", steps.join(",")));
        }
        let runner = Runner::new(&self.instruments, self.printer());
        let mut job = Job { flags: &self, driver, steps, runner };
        let outcome = job.execute();
        job.runner.finish();
        outcome
    }

    fn printer(&self) -> PrintOptions {
        let printer = PrintOptions::new().generic(self.mlir_print_op_generic);
        printer.debug_info(self.mlir_print_debuginfo)
    }
}

struct Job<'a> {
    flags: &'a Opt,
    driver: &'a Driver,
    steps: Vec<Step>,
    runner: Runner<'a>,
}

impl Job<'_> {
    fn execute(&mut self) -> Result<()> {
        let flags = self.flags;
        let module = match files::read_program(&flags.file)? {
            Source::Text(text) if !flags.emit_bytecode => return self.transform_chunks(&text),
            source => self.transform(&source, None)?,
        };
        let version = flags.target_version.unwrap_or(Version::CURRENT);
        let contents = match flags.emit_bytecode {
            true => self.runner.time("(print)", || bytecode::write(&module, version))?,
            false => self.print(&module).into_bytes(),
        };
        files::write(&flags.output, &contents)
    }

    /// Only text can hold several programs, and comments that announce errors.
    fn transform_chunks(&mut self, text: &Arc<SourceFile>) -> Result<()> {
        let (flags, source) = (self.flags, Source::Text(text.clone()));
        let chunks =
            if flags.split_input_file { Chunk::split(text) } else { vec![Chunk::whole(text)] };
        let mut pieces = Vec::new();
        let mut errors = Vec::new();
        for chunk in &chunks {
            let printed = self.transform(&source, Some(chunk)).map(|module| self.print(&module));
            let verdict = match printed.as_ref().err() {
                found if flags.verify_diagnostics => chunk.verify_diagnostics(found).err(),
                found => found.cloned(),
            };
            errors.extend(verdict.into_iter().flatten());
            pieces.push(printed.unwrap_or_default());
        }
        let verdict = Diagnostics::check(errors);
        let text = pieces.join(&format!("{SPLIT_MARKER}\n"));
        if verdict.is_ok() || files::is_standard_stream(&flags.output) {
            files::write(&flags.output, text.as_bytes())?;
        }
        Ok(verdict?)
    }

    /// Reads `source`, or only its `chunk`, and runs the passes.
    fn transform(&mut self, source: &Source, chunk: Option<&Chunk>) -> Result<Module, Diagnostics> {
        let parser = self.driver.parser().allow_unregistered(self.flags.allow_unregistered_dialect);
        let frontend = self.driver.frontend_for(&self.flags.file);
        let mut module = self.runner.time("(read)", || match (frontend, source, chunk) {
            (Some(read), Source::Text(text), _) => {
                read(text).and_then(|module| module.verify().map(|()| module))
            }
            (.., Some(chunk)) => parser.parse_chunk(chunk),
            _ => source.parse(&parser),
        })?;
        self.runner.run(&self.steps, &mut module)?;
        Ok(module)
    }

    fn print(&mut self, module: &Module) -> String {
        // The names of parameters are locations.
        let has_locations = self.flags.mlir_print_debuginfo || files::goes_by_names(module);
        let printer = self.flags.printer().debug_info(has_locations);
        self.runner.time("(print)", || printer.print(module))
    }
}
