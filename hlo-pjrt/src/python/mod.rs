//! The module `hlo_pjrt._native`: what the plugin needs of Python beyond PJRT.

#[allow(unsafe_code)]
mod attach;
#[allow(unsafe_code)]
mod callbacks;
#[allow(unsafe_code)]
mod handlers;
mod interrupts;

use pyo3::prelude::*;

pub(crate) use self::attach::attach;

/// For the test that compares them with what jaxlib passes.
#[pyfunction]
fn struct_sizes() -> Vec<(&'static str, usize)> {
    crate::api::struct_sizes()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(crate::api::pjrt_api, module)?)?;
    module.add_function(wrap_pyfunction!(struct_sizes, module)?)?;
    module.add_function(wrap_pyfunction!(interrupts::allow_interrupts, module)?)?;
    handlers::add_to(module)?;
    callbacks::add_to(module)
}
