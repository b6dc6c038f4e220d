//! Bringing the optional dialects to StableHLO. Those that are not compiled in have no ops to bring.

use crate::dialects;
use crate::ir::{Diagnostic, Module};

/// Replaces the ops of `mhlo` and `xla_hlo` by StableHLO ops.
///
/// `xla_hlo` is verified loosely, so an op whose types do not fit its meaning is an error here.
pub fn legalize_hlo(module: &mut Module) -> Result<(), Diagnostic> {
    let passes: &[Pass] = &[
        #[cfg(feature = "mhlo")]
        dialects::mhlo::legalize,
        #[cfg(feature = "xla_hlo")]
        dialects::xla_hlo::legalize::run,
    ];
    passes.iter().try_for_each(|pass| pass(module))
}

/// Replaces the ops of `arith` and `math` by StableHLO ops, in a module without buffers.
///
/// Scalars become tensors of rank 0, and indices become `i64`.
pub fn legalize_arith(module: &mut Module) -> Result<(), Diagnostic> {
    let passes: &[Pass] = &[
        #[cfg(feature = "arith")]
        dialects::arith::legalize::run,
        #[cfg(feature = "math")]
        dialects::math::legalize,
    ];
    passes.iter().try_for_each(|pass| pass(module))
}

/// Whether [`legalize_hlo`] or [`legalize_arith`] has anything to do.
#[doc(hidden)]
pub fn needs_legalizing(module: &Module) -> bool {
    module.walk().any(|op| op.def().is_some_and(|def| dialects::OPTIONAL.contains(&def.dialect)))
}

type Pass = fn(&mut Module) -> Result<(), Diagnostic>;
