//! Registering the targets and types that `jax.ffi` is given, which come in capsules.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::NonNull;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::Error;
use crate::ffi::registry::{self, Target};
use crate::ffi::{Bundle, Deleter, Handler, Untyped};

type Capsule<'py> = Bound<'py, PyCapsule>;

/// An `XLA_FFI_TypeInfo`.
#[repr(C)]
struct TypeInfo {
    header: [usize; 2],
    deleter: Option<Deleter>,
}

fn pointer(capsule: &Capsule<'_>) -> PyResult<NonNull<c_void>> {
    // SAFETY: the name is used before anything can change it.
    capsule.pointer_checked(capsule.name()?.map(|name| unsafe { name.as_cstr() }))
}

fn refusal(error: Error) -> PyErr {
    PyValueError::new_err(error.message)
}

#[pyfunction]
fn register_handler(
    name: &str,
    execute: Capsule<'_>,
    instantiate: Option<Capsule<'_>>,
) -> PyResult<()> {
    let stages = [instantiate.as_ref().map(pointer).transpose()?, Some(pointer(&execute)?)];
    // SAFETY: whoever calls `jax.ffi.register_ffi_target` promises that these are handlers.
    let bundle = unsafe {
        let [instantiate, execute] =
            stages.map(|stage| stage.map(|it| transmute::<NonNull<c_void>, Handler>(it)));
        Bundle::new(instantiate, execute)
    };
    registry::add_target(name, Target::Typed(bundle.map_err(refusal)?)).map_err(refusal)
}

#[pyfunction]
fn register_untyped(name: &str, function: Capsule<'_>) -> PyResult<()> {
    // SAFETY: whoever calls `jax.ffi.register_ffi_target` promises that it is such a function.
    let function = unsafe { Untyped::new(pointer(&function)?) };
    registry::add_target(name, Target::Untyped(function)).map_err(refusal)
}

#[pyfunction]
fn register_type(name: &str, id: Capsule<'_>, info: Option<Capsule<'_>>) -> PyResult<()> {
    let (id, info) = (pointer(&id)?.cast::<i64>(), info.as_ref().map(pointer).transpose()?);
    // SAFETY: whoever calls `jax.ffi.register_ffi_type` promises that they point to these types.
    unsafe {
        let deleter = info.and_then(|info| info.cast::<TypeInfo>().as_ref().deleter);
        id.write(registry::add_type(name, id.read(), deleter).map_err(refusal)?);
    }
    Ok(())
}

pub(super) fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(register_handler, module)?)?;
    module.add_function(wrap_pyfunction!(register_untyped, module)?)?;
    module.add_function(wrap_pyfunction!(register_type, module)?)
}
