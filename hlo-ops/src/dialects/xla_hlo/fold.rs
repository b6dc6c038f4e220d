//! The simplifications that make a new constant.

use super::{Convert, Iota, Reshape};
use crate::dialect::hooks::{Fold, Folded};
use crate::ir::{DenseElements, ElementType};

/// A larger `iota` is cheaper to compute than to store.
const MAX_ELEMENTS: usize = 1 << 16;

fn constant(elements: DenseElements) -> Vec<Folded> {
    vec![Folded::Constant(elements)]
}

impl Fold for Iota<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let ty = self.output().ty().as_tensor()?;
        let count = ty.element_count().filter(|&count| count <= MAX_ELEMENTS)?;
        let dimension = usize::try_from(self.iota_dimension()).ok()?;
        let (&size, minor) = ty.static_shape()?.get(dimension..)?.split_first()?;
        let run = minor.iter().try_fold(1usize, |run, &size| run.checked_mul(size))?;
        let indices = (0..count).map(|at| (at / run % size) as i128);
        DenseElements::from_integers(ty.clone(), indices).ok().map(constant)
    }
}

impl Fold for Reshape<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let (value, ty) = (self.operand().as_constant()?, self.result().ty().as_tensor()?);
        value.with_type(ty.clone()).filter(|new| new.len() == value.len()).map(constant)
    }
}

impl Fold for Convert<'_> {
    fn fold(self) -> Option<Vec<Folded>> {
        let (value, ty) = (self.operand().as_constant()?, self.result().ty().as_tensor()?.clone());
        let stored = if value.is_splat() { 1 } else { value.len() };
        let converted = match (value.integers(), ty.element()) {
            (Some(integers), element) => {
                // On the way to a float these pass through `f64`, which must not round them first.
                let integers = integers.take(stored);
                let is_exact = integers.clone().all(|integer| integer as f64 as i128 == integer);
                (is_exact || element.stored_integer().is_some()).then_some(())?;
                DenseElements::from_integers(ty, integers)
            }
            (None, &ElementType::Integer(integer)) if !integer.is_bool() => {
                let (low, high) = integer.range().into_inner();
                let floats = value.floats()?.take(stored);
                DenseElements::from_integers(ty, floats.map(|x| (x as i128).clamp(low, high)))
            }
            (None, _) => DenseElements::from_floats(ty, value.floats()?.take(stored)),
        };
        converted.ok().map(constant)
    }
}
