//! How large a program may be.

mod calls;
mod machine;

use crate::ir::{Diagnostic, Module};

/// A shorter program may expand as much as one of this length.
const MIN_LENGTH: usize = 1 << 16;

/// Bounds on a program, beyond which it is refused rather than left to exhaust the stack or memory.
///
/// The parser and the backend each enforce those that concern them. The defaults are well above what
/// real programs need.
///
/// ```
/// use hlo_ops::Limits;
/// use hlo_ops::text::ParseOptions;
///
/// let mut limits = Limits::default();
/// limits.rank = 2;
/// let text = "func.func private @f(tensor<1x1x1xf32>)";
/// let errors = ParseOptions::new().limits(limits).parse("f.mlir", text).unwrap_err();
/// assert_eq!(errors.first().message(), "this type has more than 2 dimensions (the limit `rank`)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// How deeply regions, types and attributes may nest, all counted together, and regions again
    /// once calls are inlined. The default of 128 fits a stack of 2 MiB; more needs a larger one.
    pub nesting: usize,
    /// Aliases may expand to this many times the length of the text, which counts as at least
    /// 64 KiB, and so may any one attribute or type of bytecode. The default is 256.
    pub alias_expansion: usize,
    /// The most dimensions of a tensor or a buffer. The default is 128.
    pub rank: usize,
    /// The most elements of a tensor in a program that is run. The default is 2^40.
    pub elements: u64,
    /// How deeply calls may nest. The default is 1,000.
    pub call_depth: usize,
    /// The most ops that inlining every call may add to a module, where an op counts once more for
    /// every four of its operands, results and region arguments. The default is 4,000,000.
    pub inlined_ops: usize,
    /// The most bytes that a call may hold beside its arguments. The default, `None`, stands for
    /// the least that the machine, its control groups and `ulimit` allow, where the system tells it.
    pub memory: Option<u64>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            nesting: 128,
            alias_expansion: 256,
            rank: 128,
            elements: 1 << 40,
            call_depth: 1000,
            inlined_ops: 4_000_000,
            memory: None,
        }
    }
}

impl Limits {
    /// The bytes that `alias_expansion` allows in a program of `length` bytes.
    pub(crate) fn expansion_budget(&self, length: usize) -> usize {
        length.max(MIN_LENGTH).saturating_mul(self.alias_expansion)
    }

    /// Checks `call_depth`, `inlined_ops` and `nesting` as they would be with every call inlined.
    ///
    /// The backend and [`inline`](crate::rewrite::inline) do this themselves. A call that closes a
    /// cycle counts as empty.
    ///
    /// # Errors
    /// At the first op that leads beyond one of them.
    ///
    /// ```
    /// let text = "func.func @f() { call @g() : () -> () return }
    ///             func.func @g() { return }";
    /// let module = hlo_ops::text::parse("f.mlir", text)?;
    /// let mut limits = hlo_ops::Limits::default();
    /// assert!(limits.check_calls(&module).is_ok());
    /// limits.call_depth = 0;
    /// assert!(limits.check_calls(&module).unwrap_err().message().contains("`call_depth`"));
    /// # Ok::<(), hlo_ops::Diagnostics>(())
    /// ```
    pub fn check_calls(&self, module: &Module) -> Result<(), Diagnostic> {
        calls::check(module, self)
    }

    /// The bytes that [`memory`](Self::memory) stands for; `u64::MAX` if the system does not tell.
    ///
    /// ```
    /// let mut limits = hlo_ops::Limits::default();
    /// limits.memory = Some(1 << 30);
    /// assert_eq!(limits.memory_bytes(), 1 << 30);
    /// ```
    pub fn memory_bytes(&self) -> u64 {
        self.memory.unwrap_or_else(|| *machine::MEMORY)
    }
}
