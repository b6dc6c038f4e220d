//! MLIR bytecode: StableHLO's portable artifacts, which JAX exports and PJRT plugins take.
//!
//! An artifact holds VHLO, the versioned twin of StableHLO. [`read`] takes that of any version from
//! [`Version::MINIMUM`] to [`Version::CURRENT`] and gives StableHLO, and [`write()`] does the reverse.
//!
//! ```
//! use hlo_ops::bytecode::{self, Version};
//!
//! let text = "func.func @main(%x: tensor<f32>) -> tensor<f32> {
//!     %y = stablehlo.tan %x : tensor<f32>
//!     return %y : tensor<f32>
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let bytes = bytecode::write(&module, "1.4.0".parse()?)?;
//! assert_eq!(bytecode::read("f.mlirbc", &bytes)?.to_string(), module.to_string());
//!
//! let errors = bytecode::write(&module, Version::MINIMUM).unwrap_err();
//! assert!(errors.to_string().starts_with("f.mlir:2:10: error: `stablehlo.tan` needs StableHLO 1.4.0"));
//! # Ok::<(), hlo_ops::Diagnostics>(())
//! ```

mod absent;
mod container;
mod export;
mod forms;
mod reader;
#[rustfmt::skip]
mod tables;
mod version;
mod writer;

pub use container::MAGIC;
pub use version::Version;

use crate::Limits;
use crate::ir::{Diagnostics, Module};
use crate::text::ParseOptions;

/// Reads and verifies a module of the standard dialects. `name` is the file name in diagnostics.
///
/// # Errors
/// If `bytes` are not bytecode, are damaged, are newer than [`Version::CURRENT`] or exceed the default
/// [`Limits`]; or else all that [`Module::verify`] finds.
pub fn read(name: &str, bytes: &[u8]) -> Result<Module, Diagnostics> {
    read_with_limits(name, bytes, Limits::default())
}

/// [`read`] with other limits.
///
/// # Errors
/// As for [`read`].
pub fn read_with_limits(name: &str, bytes: &[u8], limits: Limits) -> Result<Module, Diagnostics> {
    read_with_options(name, bytes, &ParseOptions::new().limits(limits))
}

pub(crate) fn read_with_options(
    name: &str,
    bytes: &[u8],
    options: &ParseOptions,
) -> Result<Module, Diagnostics> {
    let module = reader::read(name, bytes, options)?;
    if !options.skip_verification {
        module.verify()?;
    }
    Ok(module)
}

/// The bytecode in the contents of a file: all of them, or the module of a serialized `jax.export`.
///
/// ```
/// use hlo_ops::bytecode::{Version, find, write};
///
/// let bytes = write(&hlo_ops::Module::new(), Version::CURRENT)?;
/// assert_eq!(find(&bytes), Some(&bytes[..]));
/// assert_eq!(find(b"module {}"), None);
/// # Ok::<(), hlo_ops::Diagnostics>(())
/// ```
pub fn find(bytes: &[u8]) -> Option<&[u8]> {
    if bytes.starts_with(MAGIC) { Some(bytes) } else { export::module(bytes) }
}

/// Writes `module` as a portable artifact, which StableHLO reads from `version` on.
///
/// Ops and attributes of other dialects, such as `sdy`, are kept as they are, so the reader must know
/// those dialects too.
///
/// # Errors
/// If `version` is unknown or the module does not verify, and at the first op that `version` cannot
/// express.
pub fn write(module: &Module, version: Version) -> Result<Vec<u8>, Diagnostics> {
    module.verify()?;
    Ok(writer::write(module, version)?)
}
