//! StableHLO's ops under XLA's names. [`convert_to`](crate::rewrite::convert_to) makes them.
//!
//! ```
//! use hlo_ops::dialects::mhlo::Add;
//!
//! let text = "func.func @f(%x: tensor<f32>) {
//!     %y = mhlo.add %x, %x : tensor<f32>
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! let op = module.walk().find_map(|op| op.cast::<Add>()).unwrap();
//! assert_eq!(op.lhs(), op.rhs());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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
