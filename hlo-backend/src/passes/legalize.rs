//! Brings the other tensor dialects to StableHLO.

use hlo_ops::ir::{Diagnostic, Module};
use hlo_ops::rewrite;

use super::raise;

/// Scalars index buffers, so `arith` stays until those are raised and this runs again.
pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    if rewrite::needs_legalizing(module) {
        rewrite::legalize_hlo(module)?;
        if !raise::has_buffers(module) {
            rewrite::legalize_arith(module)?;
        }
    }
    Ok(())
}
