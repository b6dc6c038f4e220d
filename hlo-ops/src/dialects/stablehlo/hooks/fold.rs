//! The simplifications that pick a value by its position or make a new constant.

use super::{GetDimensionSize, GetTupleElement, Reshape, Tuple};
use crate::dialect::hooks::{Fold, Folded};
use crate::ir::DenseElements;

impl Fold for GetTupleElement<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let members = self.operand().defined_by::<Tuple>()?.val();
        Some(vec![Folded::Value(members.get(self.index().try_into().ok()?)?.id())])
    }
}

impl Fold for GetDimensionSize<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let dim = self.operand().ty().dims()?.get(usize::try_from(self.dimension()).ok()?)?;
        let size = i32::try_from(dim.as_static()?).ok()?;
        let ty = self.result().ty().as_tensor()?.clone();
        Some(vec![Folded::Constant(DenseElements::from_integers(ty, [size.into()]).ok()?)])
    }
}

impl Fold for Reshape<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let (value, ty) = (self.operand().as_constant()?, self.result().ty().as_tensor()?);
        // A quantized constant holds its storage type.
        let reshaped = value.with_type(ty.clone()).filter(|_| value.element() == ty.element())?;
        Some(vec![Folded::Constant(reshaped)])
    }
}
