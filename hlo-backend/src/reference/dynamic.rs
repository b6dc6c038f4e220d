//! Sizes that are known only at run time: checking what the verifier could not, and setting them.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use hlo_ops::dialects::stablehlo::SetDimensionSize;
use hlo_ops::ir::{Dim, Module, Op, Type};

use super::datum::Datum;
use super::operation::{Operation, Outcome};
use super::ops::movement;
use crate::host::Result;
use crate::tensor::Tensor;

/// A copy of the module in which types can be changed, made when first needed.
#[derive(Default)]
pub struct ShapeChecker(Mutex<Option<Module>>);

impl ShapeChecker {
    /// Verifies `op` again, with the types that its operands turned out to have.
    pub fn check(&self, op: Op<'_>, operands: &[Datum]) -> Result<()> {
        let refined = op.operands().iter().zip(operands).filter_map(|(value, datum)| match datum {
            Datum::Tensor(tensor) if value.ty().static_shape().is_none() => {
                Some((value, Type::tensor(tensor.shape(), value.ty().element()?.clone())))
            }
            _ => None,
        });
        let refined: Vec<_> = refined.collect();
        if refined.is_empty() {
            return Ok(());
        }
        let mut copy = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = copy.get_or_insert_with(|| op.module().clone());
        refined.iter().for_each(|(value, ty)| copy.set_type(value.id(), ty.clone()));
        let verdict = copy.op(op.id()).verify();
        refined.iter().for_each(|(value, _)| copy.set_type(value.id(), value.ty().clone()));
        Ok(verdict.map_err(|error| {
            error.with_note("with the shapes that its operands have at run time")
        })?)
    }
}

/// For each result of `set_dimension_size` that is alive, the tensor of which it shows a corner.
#[derive(Default)]
pub struct HiddenElements(Mutex<Vec<(Weak<Tensor>, Arc<Tensor>)>>);

impl Operation<'_, '_> {
    /// As in XLA, a smaller size only hides elements, and a larger one uncovers them again. Beyond
    /// those there are zeros.
    pub fn set_dimension_size(&self, op: SetDimensionSize<'_>) -> Outcome {
        let (operand, dimension) = (self.tensor(op.operand()), op.dimension() as usize);
        let bound = match op.operand().ty().dims().map(|dims| dims[dimension]) {
            Some(Dim::Bounded(bound)) => bound,
            _ => operand.shape()[dimension],
        };
        let size = match usize::try_from(self.scalar(op.size())) {
            Ok(size) if size <= bound => size,
            Ok(size) => Err(format!("failed: the size {size} is over the bound of {bound}"))?,
            Err(_) => Err(format!("failed: the size {} is negative", self.scalar(op.size())))?,
        };
        let mut hidden = self.scope.hidden().0.lock().unwrap_or_else(PoisonError::into_inner);
        hidden.retain(|(shown, _)| shown.strong_count() > 0);
        let whole = hidden.iter().find(|(shown, _)| shown.as_ptr() == Arc::as_ptr(&operand));
        let whole = whole.map_or(&operand, |(_, whole)| whole).clone();
        let mut shown = movement::resize(&whole, dimension, size)?;
        for (d, &size) in operand.shape().iter().enumerate() {
            if d != dimension && size != shown.shape()[d] {
                shown = movement::resize(&shown, d, size)?;
            }
        }
        let shown = Arc::new(shown);
        hidden.push((Arc::downgrade(&shown), whole));
        Ok(vec![Datum::Tensor(shown)])
    }
}
