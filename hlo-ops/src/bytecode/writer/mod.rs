//! Writes a module as bytecode, turning StableHLO into the VHLO of one version on the way.

mod attributes;
mod buffer;
mod entries;
mod locations;
mod ops;
mod properties;
mod sections;
mod types;

use super::{Version, tables};
use crate::ir::{Diagnostic, Module};

/// Why something cannot be written. It continues a sentence that starts with the name of an op.
type Result<T, E = String> = std::result::Result<T, E>;

pub(super) fn write(module: &Module, version: Version) -> Result<Vec<u8>, Diagnostic> {
    let container = tables::CONTAINERS.iter().rfind(|&&(since, _)| since <= version);
    let Some(&(_, container)) = container.filter(|_| version <= Version::CURRENT) else {
        return Err(Diagnostic::unlocated(format!(
            "StableHLO {version} cannot be written; the versions are {} to {}",
            Version::MINIMUM,
            Version::CURRENT
        )));
    };
    ops::Writer::new(entries::Entries::new(version, container), module).finish()
}
