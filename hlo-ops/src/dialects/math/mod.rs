//! The functions that MHLO is lowered to, beside those of [`arith`](super::arith).
//!
//! ```
//! use hlo_ops::dialects::math::Ceil;
//!
//! let text = "func.func @f(%x: f32) {
//!     %y = math.ceil %x : f32
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Ceil>()).unwrap();
//! assert!(op.is_pure());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use crate::ir::{Diagnostic, Module};
use crate::rewrite::Rewriter;

hlo_macros::builtin_dialect!("math");

mod patterns {
    hlo_macros::builtin_dialect!("patterns/math");
}

pub(crate) fn legalize(module: &mut Module) -> Result<(), Diagnostic> {
    Rewriter::new().patterns(patterns::PATTERNS).keep_unused().apply(module).map(drop)
}
