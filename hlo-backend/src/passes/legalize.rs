//! Brings the other tensor dialects to StableHLO.

use hlo_ops::ir::{Diagnostic, Module};
use hlo_ops::rewrite;

/// Ops on buffers are left with tensors for their scalars, so they are fit only to be raised.
pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    if rewrite::needs_legalizing(module) {
        rewrite::legalize_hlo(module)?;
        rewrite::legalize_arith_among_buffers(module)?;
    }
    Ok(())
}
