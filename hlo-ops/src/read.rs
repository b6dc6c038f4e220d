//! Reading a program whose format is not known beforehand.

use crate::bytecode;
use crate::ir::{Diagnostics, Module};
use crate::text::{Chunk, ParseOptions, decode};

/// Reads and verifies a module from MLIR text, MLIR bytecode or a serialized `jax.export`. `name` is
/// the file name in diagnostics. [`ParseOptions::read`] does the same with other limits or dialects.
///
/// # Errors
/// The first fault in the format, or else all that [`Module::verify`] finds.
///
/// ```
/// use hlo_ops::bytecode::{Version, write};
///
/// let module = hlo_ops::read("f.mlir", b"func.func @f() { return }")?;
/// let again = hlo_ops::read("f.mlirbc", &write(&module, Version::CURRENT)?)?;
/// assert_eq!(again.to_string(), module.to_string());
/// # Ok::<(), hlo_ops::Diagnostics>(())
/// ```
pub fn read(name: &str, bytes: &[u8]) -> Result<Module, Diagnostics> {
    ParseOptions::new().read(name, bytes)
}

impl ParseOptions {
    /// Reads a module from MLIR text, MLIR bytecode or a serialized `jax.export`.
    ///
    /// # Errors
    ///
    /// As for [`parse`](Self::parse).
    pub fn read(&self, name: &str, bytes: &[u8]) -> Result<Module, Diagnostics> {
        match bytecode::find(bytes) {
            Some(bytes) => bytecode::read_with_options(name, bytes, self),
            None => self.parse_chunk(&Chunk::whole(&decode(name, bytes.to_vec())?)),
        }
    }
}
