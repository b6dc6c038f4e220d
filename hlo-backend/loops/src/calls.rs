//! Makes a program's calls, for both consumers.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use crate::Fault;
use crate::ir::{Program, Storage};

/// Serves a program's calls. It is given the number of the call and the start of each of its
/// buffers, and may end the program by breaking.
pub type Callee<'a> = dyn FnMut(usize, &[*mut u8]) -> ControlFlow<()> + 'a;

/// A call of this many buffers needs no allocation.
const INLINE_BUFFERS: usize = 32;

/// Makes the call with this `number`, in a run whose scratch buffers start at `scratch`.
pub(crate) fn call(
    program: &Program,
    number: usize,
    (parameters, scratch): (&[*mut u8], *mut u8),
    callee: &mut Callee<'_>,
) -> Result<(), Fault> {
    let mut starts = SmallVec::<[*mut u8; INLINE_BUFFERS]>::new();
    for buffer in program.calls[number].buffers() {
        starts.push(match program[buffer].storage {
            Storage::Parameter(entry) => parameters[entry],
            Storage::Scratch(offset) => scratch.wrapping_add(offset),
            Storage::Table(_) => return Err(Fault::Signature),
        });
    }
    if callee(number, &starts).is_break() { Err(Fault::Ended) } else { Ok(()) }
}
