//! The `math` dialect.

use crate::ir::{Diagnostic, Module};
use crate::rewrite::Rewriter;

hlo_macros::builtin_dialect!("math");

mod patterns {
    hlo_macros::builtin_dialect!("patterns/math");
}

pub(crate) fn legalize(module: &mut Module) -> Result<(), Diagnostic> {
    Rewriter::new().patterns(patterns::PATTERNS).keep_unused().apply(module).map(drop)
}
