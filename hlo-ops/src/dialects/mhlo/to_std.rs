use crate::ir::{Diagnostic, Module};
use crate::rewrite::Rewriter;

mod patterns {
    hlo_macros::builtin_dialect!("patterns/mhlo_to_std");
}

/// Replaces each MHLO op that is one op of `arith` or `math` by that op, and leaves the others.
///
/// Needs the cargo features `mhlo` and `math`.
///
/// # Errors
/// As [`Rewriter::apply`].
///
/// ```
/// let text = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
///     %0 = mhlo.add %x, %x : tensor<4xf32>
///     return %0 : tensor<4xf32>
/// }";
/// let mut module = hlo_ops::text::parse("example.mlir", text)?;
/// hlo_ops::rewrite::legalize_mhlo_to_std(&mut module)?;
/// assert!(module.to_string().contains("arith.addf %arg0, %arg0 : tensor<4xf32>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn legalize_mhlo_to_std(module: &mut Module) -> Result<(), Diagnostic> {
    Rewriter::new().patterns(patterns::PATTERNS).keep_unused().apply(module).map(drop)
}
