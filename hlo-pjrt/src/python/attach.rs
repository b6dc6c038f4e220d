//! Entering Python from a call that jaxlib has made.
//!
//! PyO3 counts how often a thread has attached, and believes that count. But when a callback runs
//! JAX, jaxlib detaches the thread behind its back and enters the plugin again. So all code that
//! PJRT reaches attaches through here, and nothing that PJRT frees may own a Python object.

use pyo3::{Python, ffi};

struct Attachment(ffi::PyGILState_STATE);

impl Drop for Attachment {
    fn drop(&mut self) {
        // SAFETY: it is what `PyGILState_Ensure` has given this thread.
        unsafe { ffi::PyGILState_Release(self.0) };
    }
}

/// `None` if Python is shutting down.
pub(crate) fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    // SAFETY: any thread may attach to an interpreter that is running.
    let _attachment =
        unsafe { (ffi::Py_IsInitialized() != 0).then(|| Attachment(ffi::PyGILState_Ensure())) }?;
    Python::try_attach(work)
}
