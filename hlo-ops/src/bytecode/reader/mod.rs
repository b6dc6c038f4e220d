//! Builds a module straight from bytecode, turning VHLO into StableHLO on the way.

mod attributes;
mod cursor;
mod elements;
mod entries;
mod locations;
mod ops;
mod properties;
mod resources;
mod sections;
mod shardy;
mod types;

use crate::ir::{Diagnostic, Location, Module};
use crate::text::ParseOptions;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What to do about bytecode that holds more than this reader knows.
const ADVICE: &str =
    "save the program as MLIR text, or as a portable artifact, which is what `jax.export` makes";

pub(super) fn read(name: &str, bytes: &[u8], options: &ParseOptions) -> Result<Module> {
    let origin = Location::in_bytecode(name);
    let module = sections::File::new(bytes).and_then(|file| {
        let entries = entries::Entries::new(&file, options);
        ops::Reader::new(entries, origin.clone()).module()
    });
    module.map_err(|error| locate(error, &origin))
}

/// Gives `error` a place, unless something further in has done so.
fn locate(error: Diagnostic, location: &Location) -> Diagnostic {
    if error.location().bytecode_name().is_some() { error } else { error.at(location.clone()) }
}
