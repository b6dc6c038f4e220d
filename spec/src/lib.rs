//! TOML op specifications, with their loader and checker.
//!
//! Loading reads a file and its includes, resolves every name, and type-checks every expression and
//! format. All mistakes are reported together.
//!
//! ```
//! let stablehlo = hlo_spec::load_builtin("stablehlo")?;
//! assert_eq!(stablehlo.name(), "stablehlo");
//! # Ok::<(), hlo_spec::Errors>(())
//! ```
//!
//! Only tools need this crate, for the documents in [`pages`]: `hlo_ops::dialect!` loads a spec by
//! itself. The checked model is for that macro, and may change in any release.

#![forbid(unsafe_code)]

mod check;
mod error;
mod expr;
#[doc(hidden)]
pub mod model;
pub mod pages;
mod read;

use std::path::{Path, PathBuf};

pub use error::Errors;
pub use read::builtin_names;

/// A checked dialect or set of patterns.
///
/// ```
/// let func = hlo_spec::load_builtin("func")?;
/// assert_eq!(func.name(), "func");
/// assert!(func.files().is_empty(), "built-in specs are embedded");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Spec {
    dialect: model::Dialect,
    files: Vec<PathBuf>,
}

impl Spec {
    /// The name of the dialect or of the set of patterns.
    pub fn name(&self) -> &str {
        &self.dialect.name
    }

    /// The files that were read from disk.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    #[doc(hidden)]
    pub fn model(&self) -> &model::Dialect {
        &self.dialect
    }
}

/// Loads and checks the spec in the file at `path`.
///
/// # Errors
/// Every mistake in the file and those that it includes, and any of them that cannot be read.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("nn.toml");
/// std::fs::write(&path, "format = 1\n[dialect]\nname = 'nn'")?;
/// assert_eq!(hlo_spec::load(&path)?.name(), "nn");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> Result<Spec, Errors> {
    check::check(read::read(read::Place::Disk(path.as_ref().to_owned())))
}

/// Loads one of the [`builtin_names`].
///
/// # Errors
/// If `name` is not among them.
///
/// ```
/// assert!(hlo_spec::builtin_names().any(|name| name == "func"));
/// assert_eq!(hlo_spec::load_builtin("func")?.name(), "func");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_builtin(name: &str) -> Result<Spec, Errors> {
    check::check(read::read(read::Place::builtin(name)))
}
