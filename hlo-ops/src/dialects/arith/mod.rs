//! The `arith` dialect.

pub(crate) mod legalize;
mod syntax;

use crate::dialect::hooks::Infer;
use crate::ir::{Attribute, Diagnostic, ElementType, Signedness, Type};

hlo_macros::builtin_dialect!("arith");

impl Infer for Constant<'_> {
    fn infer(self) -> Result<Vec<Type>, Diagnostic> {
        let has_sign = |ty: &ElementType| matches!(ty, ElementType::Integer(integer) if integer.signedness() != Signedness::Signless);
        Ok(vec![match self.value() {
            Attribute::Elements(elements) => elements.ty().clone().into(),
            Attribute::Bool(_) => ElementType::I1.into(),
            Attribute::Integer(integer) if !has_sign(integer.ty()) => integer.ty().clone().into(),
            Attribute::Float(float) => ElementType::Float(float.format()).into(),
            _ => {
                return Err(
                    self.error("needs a signless integer, a float or `dense<...>` as `value`")
                );
            }
        }])
    }
}
