//! Arithmetic on the shapes of tensors.
//!
//! ```
//! use hlo_ops::dialects::shape::ShapeOf;
//!
//! let text = "func.func @f(%x: tensor<?xf32>) {
//!     %sizes = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
//!     return
//! }";
//! let module = hlo_ops::text::parse("f.mlir", text)?;
//! assert!(module.walk().any(|op| op.is::<ShapeOf>()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod legalize;
mod syntax;

use crate::dialect::hooks::Verify;
use crate::ir::{Attribute, Diagnostic, ElementType};

hlo_macros::builtin_dialect!("shape");

fn as_index(attribute: &Attribute) -> Option<i128> {
    let Attribute::Integer(integer) = attribute else { return None };
    (*integer.ty() == ElementType::Index).then(|| integer.value())
}

impl Verify for ConstSize<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        as_index(self.value()).map(drop).ok_or_else(|| self.error("needs an index as `value`"))
    }
}
