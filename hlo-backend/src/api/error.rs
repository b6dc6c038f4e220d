use std::fmt;

use hlo_ops::ir::{Diagnostic, Diagnostics};

/// Why a program could not be compiled or run, with the place in it that is to blame.
#[derive(Clone)]
pub struct Error {
    diagnostics: Diagnostics,
    is_cancelled: bool,
}

impl Error {
    /// The first fault's message, location and notes.
    pub fn diagnostic(&self) -> &Diagnostic {
        self.diagnostics.first()
    }

    /// Every fault; only a module that fails verification has several.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.diagnostics
    }

    /// Whether the call failed after its [`Cancellation`](crate::Cancellation) had fired.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    pub(super) fn cancelled(self, is_cancelled: bool) -> Self {
        Self { is_cancelled, ..self }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics::from(diagnostic).into()
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, is_cancelled: false }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.fmt(f)
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show a readable error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
