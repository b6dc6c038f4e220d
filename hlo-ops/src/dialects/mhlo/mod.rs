//! The `mhlo` dialect. [`convert_to`](crate::rewrite::convert_to) makes it from StableHLO.

// A mirror names the hooks of its original, and the same source implements them for both.
#[allow(clippy::duplicate_mod)]
#[path = "../stablehlo/hooks/mod.rs"]
mod hooks;
#[cfg(feature = "math")]
pub(crate) mod to_std;

use crate::dialects::stablehlo;
use crate::ir::{Builder, Diagnostic, Module, OpId};
use crate::rewrite;

hlo_macros::builtin_dialect!("mhlo");

pub(crate) fn legalize(module: &mut Module) -> Result<(), Diagnostic> {
    let copies = module.walk().filter(|op| op.is::<Copy>()).map(|op| op.id());
    for id in copies.collect::<Vec<OpId>>() {
        let op = module.op(id);
        let (mut value, ty) = (op.operands().ids()[0], op.results().at(0).ty().clone());
        // The result may state its sizes more or less exactly than the operand does.
        if *module.value(value).ty() != ty {
            let cast = stablehlo::Convert::build(value).result_types([ty]);
            value = Builder::before(module, id).value(cast)?;
        }
        module.replace_op(id, &[value]);
    }
    rewrite::convert_from(module, &DIALECT)
}
