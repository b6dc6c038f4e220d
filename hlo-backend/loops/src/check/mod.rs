//! Proves that a finished program is safe to run, trusting nothing that the builder knew.
//!
//! A program that passes is well formed, and each of its loads and stores stays within its buffer
//! in every lane that takes part, for all arguments in their ranges and whatever memory holds. Each
//! of its calls passes whole buffers, and writes only those that the program may.
//!
//! Each integer that an address depends on is written as an exact linear form over *atoms*: loop
//! indices, quotients, remainders and values of which only an interval is known. A value that may
//! wrap becomes an atom itself. Most addresses are then proved by their interval. For the rest,
//! the conditions of the mask and of the enclosing branches are subtracted from the form. Every
//! search has a fixed budget, so the time is linear in the size of the program.
//!
//! The proof is incomplete, so [`Builder::finish`](crate::Builder::finish) guards what it misses.
//!
//! Not proved: that tasks, or the lanes of one loop, write disjoint bytes; that memory is written
//! before it is read; that loops end; and that a consumer does what the program says. No bound
//! rests on the first three, as nothing is assumed of a loaded value but its type.

mod accesses;
mod conditions;
mod form;
mod integers;
mod structure;

use std::fmt;

pub(crate) use self::accesses::{Unproved, unproved};
use crate::ir::Program;

/// Why a program may not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation(String);

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Violation {}

/// Proves that `program` is well formed and stays within its buffers.
pub fn check(program: &Program) -> Result<(), Violation> {
    structure::check(program)?;
    // The interpreter runs this form. It checks bounds itself, but nothing else.
    if let Some(unguarded) = &program.unguarded {
        structure::check(unguarded)?;
        if !unguarded.parameters().eq(program.parameters()) {
            return Err(Violation("the guards have changed the parameters".into()));
        }
        if unguarded.calls != program.calls || !program.buffers.starts_with(&unguarded.buffers) {
            return Err(Violation("the guards have changed what calls pass".into()));
        }
    }
    let Some(first) = unproved(program).into_iter().next() else { return Ok(()) };
    Err(Violation(match first.access {
        Some(access) => {
            let (buffer, bytes) = (access.buffer.0, program[access.buffer].bytes);
            format!("an access at {} may leave the {bytes} bytes of b{buffer}", access.pointer)
        }
        None => "a lane loop may have a negative count".into(),
    }))
}
