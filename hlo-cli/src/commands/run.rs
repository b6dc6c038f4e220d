use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use hlo_opt::Driver;

use super::deadline;
use super::job::Job;
use super::program::Program;
use crate::tensors::Format;
use hlo_opt::files;

/// Compile a program, call it, and print or save the results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Run {
    #[command(flatten)]
    program: Program,
    /// A .npz or .safetensors file for the results (out0, out1, ..., or their names if the program is
    /// from `hlo_pjrt.save`), or a .npy file for just one; `-` prints them
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    #[arg(value_parser = PathBufValueParser::new().try_map(Destination::new))]
    output: Destination,
}

const EXAMPLES: &str = "\
Examples:
  hlo run model.mlir --input 2x2xf32=1,2,3,4 --input 64xf32=0.5
  hlo run model.mlir --input weights.safetensors --input tokens.npy --output logits.npy
  hlo run model.mlir --input inputs.npz --output results.npz --engine reference
  hlo run model.mlir --load lowering.toml --input x.npy
  hlo run saved --input x=x.npy --input state.npz --output state.npz";

#[derive(Clone)]
enum Destination {
    Printed,
    File(PathBuf, Format),
}

impl Destination {
    fn new(path: PathBuf) -> Result<Self, &'static str> {
        match Format::of(&path) {
            Some(format) => Ok(Self::File(path, format)),
            None if files::is_standard_stream(&path) => Ok(Self::Printed),
            None => Err("the name must end in .npy, .npz or .safetensors"),
        }
    }
}

impl Run {
    pub(crate) fn execute(self, driver: &Driver, job: &Job) -> Result<()> {
        let loaded = self.program.load(driver)?;
        if let Destination::File(_, format) = self.output {
            format.check_count(loaded.executable.results().len())?;
        }
        let results = deadline::within(self.program.timeout, |cancellation| {
            let caller = loaded.executable.with_cancellation(cancellation);
            Ok(job.spread(caller).call(&loaded.arguments())?)
        })?;
        if !job.reports() {
            return Ok(());
        }
        if let Destination::File(path, format) = self.output {
            // The file may be one of the inputs, and Windows does not replace a file that is mapped.
            let keys = loaded.result_keys.clone();
            drop(loaded);
            return files::replace(&path, |out| format.write(out, &keys, results));
        }
        let ports = loaded.executable.results().iter().zip(&loaded.result_keys);
        for ((port, key), tensor) in ports.zip(&results) {
            let name = port.name().unwrap_or(key);
            files::print(format_args!("{name} = {tensor}\n"))?;
        }
        Ok(())
    }
}
