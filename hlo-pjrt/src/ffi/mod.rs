//! Custom calls into the host: Python callbacks and the handlers of XLA's FFI.

use hlo_backend::{Caller, Options};
use hlo_ops::Module;

use crate::error::Result;

#[derive(Default)]
pub(crate) struct ExecuteContext;

pub(crate) fn register(_module: &Module, options: Options) -> Result<Options> {
    Ok(options)
}

pub(crate) fn with_context<'a>(caller: Caller<'a>, _: Option<&'a ExecuteContext>) -> Caller<'a> {
    caller
}
