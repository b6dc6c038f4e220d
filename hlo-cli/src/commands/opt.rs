use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use hlo_ops::bytecode::{self, Version};
use hlo_ops::ir::SourceFile;
use hlo_ops::text::{Chunk, ParseOptions, PrintOptions, SPLIT_MARKER};
use hlo_ops::{Diagnostics, Module};

use super::pipeline::Pipeline;
use crate::files::{self, Source};

/// Parse and verify a program, run passes on it, and print it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Opt {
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
    pipeline: Pipeline,
}

const EXAMPLES: &str = "\
Examples:
  hlo opt model.mlir                                  verify and print
  hlo opt model.mlir --inline --canonicalize --cse -o simple.mlir
  hlo opt model.mlir --hlo-legalize-to-lhlo           the program on buffers
  hlo opt model.mlir --emit-bytecode --target-version 1.15.0 -o model.mlirbc
  hlo opt cases.mlir --split-input-file --verify-diagnostics";

fn version(text: &str) -> Result<Version, String> {
    text.parse::<Version>().map_err(|error| error.message().to_owned())
}

impl Opt {
    pub(crate) fn execute(self) -> Result<()> {
        let is_shown = files::is_standard_stream(&self.output) && io::stdout().is_terminal();
        ensure!(
            !(self.emit_bytecode && is_shown),
            "bytecode would garble the terminal: give -o OUT"
        );
        let source = files::read_program(&self.file)?;
        let parser = ParseOptions::new().allow_unregistered(self.allow_unregistered_dialect);
        if let (Source::Text(text), false) = (&source, self.emit_bytecode) {
            return self.transform_chunks(&parser, text);
        }
        let mut module = source.parse(&parser)?;
        self.pipeline.run(&mut module)?;
        let contents = match self.emit_bytecode {
            true => bytecode::write(&module, self.target_version.unwrap_or(Version::CURRENT))?,
            false => self.print(&module).into_bytes(),
        };
        files::write(&self.output, &contents)
    }

    /// Only text can hold several programs, and comments that announce errors.
    fn transform_chunks(&self, parser: &ParseOptions, source: &Arc<SourceFile>) -> Result<()> {
        let chunks =
            if self.split_input_file { Chunk::split(source) } else { vec![Chunk::whole(source)] };
        let mut pieces = Vec::new();
        let mut errors = Vec::new();
        for chunk in &chunks {
            let printed = self.transform(parser, chunk);
            let verdict = match printed.as_ref().err() {
                found if self.verify_diagnostics => chunk.verify_diagnostics(found).err(),
                found => found.cloned(),
            };
            errors.extend(verdict.iter().flat_map(Diagnostics::iter).cloned());
            pieces.push(printed.unwrap_or_default());
        }
        let verdict = Diagnostics::check(errors);
        let text = pieces.join(&format!("{SPLIT_MARKER}\n"));
        if verdict.is_ok() || files::is_standard_stream(&self.output) {
            files::write(&self.output, text.as_bytes())?;
        }
        Ok(verdict?)
    }

    fn transform(&self, parser: &ParseOptions, chunk: &Chunk) -> Result<String, Diagnostics> {
        let mut module = parser.parse_chunk(chunk)?;
        self.pipeline.run(&mut module)?;
        Ok(self.print(&module))
    }

    fn print(&self, module: &Module) -> String {
        let printer = PrintOptions::new().generic(self.mlir_print_op_generic);
        printer.debug_info(self.mlir_print_debuginfo).print(module)
    }
}
