//! Asking Python whether Ctrl-C would raise `KeyboardInterrupt` in this thread.
//!
//! Only functions written in C are called. Python code would run the handlers of pending signals,
//! whose exceptions would then be lost.

use std::cell::OnceCell;

use pyo3::prelude::*;

use super::attach::attach;
use crate::interrupt::INTERRUPTS_THIS_THREAD;

thread_local! {
    /// Remembered so that other threads need not wait for the interpreter's lock in every call.
    static IS_MAIN: OnceCell<bool> = const { OnceCell::new() };
}

/// Lets Ctrl-C stop a call on the main thread, unless the program handles the signal itself.
#[pyfunction]
pub(super) fn allow_interrupts(py: Python<'_>, main_thread: u64) -> PyResult<()> {
    let signal = py.import("_signal")?;
    let [handler_of, number, default] = ["getsignal", "SIGINT", "default_int_handler"];
    let (handler_of, number) =
        (signal.getattr(handler_of)?.unbind(), signal.getattr(number)?.unbind());
    let default = signal.getattr(default)?.unbind();
    let thread = py.import("_thread")?.getattr("get_ident")?.unbind();

    let is_main = move || ask(|py| Ok(thread.call0(py)?.extract::<u64>(py)? == main_thread));
    let has_default_handler = move || ask(|py| Ok(handler_of.call1(py, (&number,))?.is(&default)));
    let interrupts = move || IS_MAIN.with(|it| *it.get_or_init(&is_main)) && has_default_handler();
    INTERRUPTS_THIS_THREAD.get_or_init(|| Box::new(interrupts));
    Ok(())
}

fn ask(question: impl FnOnce(Python<'_>) -> PyResult<bool>) -> bool {
    attach(|py| question(py).unwrap_or(false)).unwrap_or(false)
}
