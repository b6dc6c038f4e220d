//! Converts programs between MLIR text and bytecode: `convert TARGET FILE...`.
//!
//! The target is `text`, `text-with-locations` or a version of StableHLO. The result of each file is
//! saved as `FILE.out`, or its errors as `FILE.err`. `cargo xtask bytecode` uses this.

use std::error::Error;
use std::{env, fs};

use hlo_ops::text::PrintOptions;
use hlo_ops::{Diagnostics, bytecode};

fn convert(name: &str, bytes: &[u8], target: &str) -> Result<Vec<u8>, Diagnostics> {
    let module = hlo_ops::read(name, bytes)?;
    let generic = PrintOptions::new().generic(true);
    match target {
        "text" => Ok(generic.print(&module).into()),
        "text-with-locations" => Ok(generic.debug_info(true).print(&module).into()),
        version => bytecode::write(&module, version.parse()?),
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let target = arguments.next().ok_or("usage: convert TARGET FILE...")?;
    for file in arguments {
        match convert(&file, &fs::read(&file)?, &target) {
            Ok(bytes) => fs::write(file + ".out", bytes)?,
            Err(errors) => fs::write(file + ".err", errors.to_string())?,
        }
    }
    Ok(())
}
