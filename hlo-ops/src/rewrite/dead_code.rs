use super::worklist::Worklist;
use crate::dialect::Effect;
use crate::ir::{Diagnostic, Module, Op};
use crate::traits;

/// Whether nothing would notice if `op` were gone.
pub(super) fn is_dead(op: Op<'_>) -> bool {
    let is_harmless = |effect: &Effect<'_>| {
        matches!(effect, Effect::Read(_) | Effect::ReadResource(_) | Effect::Allocate(_))
    };
    !op.is_used()
        && op.block().is_some()
        && !op.has_trait(traits::TERMINATOR)
        && op.symbol_name().is_none()
        && op.effects().iter().all(is_harmless)
}

/// Removes every op whose results are unused and that changes nothing.
///
/// # Errors
/// None today; every pass has this signature.
///
/// ```
/// let text = "func.func @f(%x: tensor<f32>) {
///     %unused = stablehlo.abs %x : tensor<f32>
///     return
/// }";
/// let mut module = hlo_ops::text::parse("f.mlir", text)?;
/// hlo_ops::rewrite::eliminate_dead_code(&mut module)?;
/// assert!(!module.to_string().contains("stablehlo.abs"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn eliminate_dead_code(module: &mut Module) -> Result<(), Diagnostic> {
    let mut worklist = Worklist::default();
    module.walk().for_each(|op| worklist.push(op.id()));
    while let Some(op) = worklist.pop() {
        if !module.op(op).is_erased() && is_dead(module.op(op)) {
            worklist.push_producers(module.op(op));
            module.erase_op(op);
        }
    }
    Ok(())
}
