use std::fmt;

/// Why a run has not reached the end of its program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Only the portable consumer notices this.
    OutOfBounds { buffer: u32, size: usize, address: i64, bytes: usize },
    /// The buffers, arguments or scratch memory are not those that the program declared.
    Signature,
    /// The callee has ended it, and knows why.
    Ended,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::OutOfBounds { buffer, size, address, bytes } => write!(
                f,
                "a loop program accessed {bytes} bytes at {address} in b{buffer}, which has {size}"
            ),
            Fault::Signature => f.write_str("a loop program was called with the wrong arguments"),
            Fault::Ended => f.write_str("a call has ended a loop program"),
        }
    }
}

impl std::error::Error for Fault {}
