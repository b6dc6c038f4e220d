//! Proves that a finished program is safe to run.

use std::fmt;

use crate::ir::{Program, Storage};

/// Why a program may not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(String);

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Violation {}

/// Proves that the buffers of `program` lie inside their areas.
pub fn check(program: &Program) -> Result<(), Violation> {
    for (number, buffer) in program.buffers.iter().enumerate() {
        let (start, area) = match buffer.storage {
            Storage::Parameter(_) => continue,
            Storage::Scratch(start) => (start, program.scratch_bytes),
            Storage::Table(start) => (start, program.tables.len()),
        };
        if start.checked_add(buffer.bytes).is_none_or(|end| end > area) {
            return Err(Violation(format!("b{number} lies outside its area")));
        }
    }
    Ok(())
}
