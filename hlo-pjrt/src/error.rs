//! The errors that hosts are given.

use std::any::Any;
use std::fmt;

/// The kind of an error, as Abseil numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Code(pub i32);

impl Code {
    pub const CANCELLED: Self = Self(1);
    pub const UNKNOWN: Self = Self(2);
    pub const INVALID_ARGUMENT: Self = Self(3);
    pub const NOT_FOUND: Self = Self(5);
    pub const RESOURCE_EXHAUSTED: Self = Self(8);
    pub const FAILED_PRECONDITION: Self = Self(9);
    pub const UNIMPLEMENTED: Self = Self(12);
    pub const INTERNAL: Self = Self(13);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub code: Code,
    pub message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: Code, message: impl fmt::Display) -> Self {
        Self { code, message: message.to_string() }
    }

    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(Code::INVALID_ARGUMENT, message)
    }

    pub fn unimplemented(message: impl fmt::Display) -> Self {
        Self::new(Code::UNIMPLEMENTED, message)
    }

    /// Programs that search for a batch size look for the code of a lack of memory.
    pub fn of_backend(code: Code, error: &hlo_backend::Error) -> Self {
        Self::new(if error.is_out_of_memory() { Code::RESOURCE_EXHAUSTED } else { code }, error)
    }

    /// The error for what `catch_unwind` has caught.
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        Self::new(Code::INTERNAL, format_args!("a bug in hlo made it panic: {text}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<hlo_ops::Diagnostic> for Error {
    fn from(diagnostic: hlo_ops::Diagnostic) -> Self {
        Self::invalid(diagnostic)
    }
}

impl From<hlo_ops::Diagnostics> for Error {
    fn from(diagnostics: hlo_ops::Diagnostics) -> Self {
        Self::invalid(diagnostics)
    }
}
