use std::fmt;
use std::sync::Arc;

use hlo_ops::ir::{Diagnostic, Diagnostics};

/// Why a program could not be compiled or run, with the place in it that is to blame.
///
/// ```
/// use hlo_backend::{Executable, Options};
///
/// # let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
/// #     %y = stablehlo.multiply %x, %x : tensor<3xf32>
/// #     return %y : tensor<3xf32>
/// # }";
/// # let module = hlo_ops::text::parse("square.mlir", text)?;
/// let error = Executable::compile(&module, &Options::new())?.call(&[]).unwrap_err();
/// assert_eq!(error.diagnostic().message(), "@main has 1 argument, but is given 0");
/// assert!(error.to_string().starts_with("square.mlir:1:1: error:"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Error {
    diagnostics: Diagnostics,
    is_cancelled: bool,
    kernel_error: Option<Arc<AnyError>>,
}

/// Ends every message about a lack of memory.
pub(crate) const MEMORY_LIMIT: &str = "(the limit `memory`)";

type AnyError = dyn std::error::Error + Send + Sync;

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

    /// Whether the program or the call needs more memory than the limit `memory` allows.
    pub fn is_out_of_memory(&self) -> bool {
        self.diagnostic().message().ends_with(MEMORY_LIMIT)
    }

    /// What a kernel of yours returned to end the call, for downcasting. The diagnostic has only its
    /// text, shortened if that is long.
    pub fn kernel_error(&self) -> Option<&(dyn std::error::Error + Send + Sync + 'static)> {
        self.kernel_error.as_deref()
    }

    pub(crate) fn caused_by(self, kernel_error: Option<Box<AnyError>>) -> Self {
        Self { kernel_error: kernel_error.map(Arc::from), ..self }
    }

    pub(crate) fn cancelled(self, is_cancelled: bool) -> Self {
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
        Self { diagnostics, is_cancelled: false, kernel_error: None }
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

// The kernel's error is only ever read, so a panic cannot leave it half changed.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}
