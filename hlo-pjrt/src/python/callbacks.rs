//! Calling Python from a running program.

use pyo3::prelude::*;

pub(super) fn add_to(_module: &Bound<'_, PyModule>) -> PyResult<()> {
    Ok(())
}
