//! The forms that a format string cannot describe. They name no op struct, so that dialects derived
//! from this one can share them.

pub(crate) mod constant;
pub(crate) mod reduce;
pub(crate) mod while_loop;
