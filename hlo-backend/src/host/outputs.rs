//! Where an op puts its results.

use std::iter::zip;

use hlo_ops::ir::{TensorType, Type};
use smallvec::SmallVec;

use super::{Fault, Result};
use crate::tensor::Tensor;

/// The bytes of each result. They may hold anything until the op has written them.
pub(super) type Buffers<'a> = SmallVec<[&'a mut [u8]; 6]>;

/// An op says what types its results have in this run, and is given the memory for them.
pub(super) struct Outputs<'a> {
    pub declared: &'a [TensorType],
    pub memory: Memory<'a>,
}

pub(super) enum Memory<'a> {
    /// The caller knows the shapes, and has a buffer for each result.
    Given(Buffers<'a>),
    /// The results are allocated once their shapes are known, and left here.
    Allocated(&'a mut Vec<Tensor>),
}

impl<'a> Outputs<'a> {
    /// The buffers for results of `types`, which must fit the declared ones.
    pub fn buffers(self, types: &[TensorType]) -> Result<Buffers<'a>> {
        self.expect(types)?;
        match self.memory {
            Memory::Given(buffers) => {
                let bytes =
                    |ty: &TensorType| ty.element_count()?.checked_mul(ty.element().byte_size());
                if !types.iter().map(bytes).eq(buffers.iter().map(|buffer| Some(buffer.len()))) {
                    return Err(format!("has no buffers that fit {}", type_list(types)).into());
                }
                Ok(buffers)
            }
            Memory::Allocated(tensors) => {
                *tensors = types.iter().map(zeros).collect::<Result<_>>()?;
                Ok(tensors.iter_mut().map(Tensor::as_bytes_mut).collect())
            }
        }
    }

    /// The buffers for results whose shapes are those declared.
    pub fn declared_buffers(self) -> Result<Buffers<'a>> {
        let declared = self.declared;
        self.buffers(declared)
    }

    /// The buffer for the only result.
    pub fn buffer(self, ty: TensorType) -> Result<&'a mut [u8]> {
        Ok(self.buffers(&[ty])?.swap_remove(0))
    }

    /// Gives results of `types` whose bytes are all zero.
    pub fn zeros(self, types: &[TensorType]) -> Result<()> {
        self.buffers(types)?.into_iter().for_each(|buffer| buffer.fill(0));
        Ok(())
    }

    /// Gives no results.
    pub fn nothing(self) -> Result<()> {
        self.expect(&[])
    }

    /// Gives results that lie in another process's message.
    pub fn copy(self, tensors: &[Tensor]) -> Result<()> {
        let buffers = self.buffers(&Vec::from_iter(tensors.iter().map(Tensor::ty)))?;
        zip(buffers, tensors).for_each(|(to, from)| to.copy_from_slice(from.as_bytes()));
        Ok(())
    }

    /// Gives results that were made elsewhere: by the user, or by another process.
    pub fn adopt(self, tensors: Vec<Tensor>) -> Result<()> {
        if matches!(self.memory, Memory::Given(_)) {
            return self.copy(&tensors);
        }
        self.expect(&Vec::from_iter(tensors.iter().map(Tensor::ty)))?;
        if let Memory::Allocated(results) = self.memory {
            *results = tensors;
        }
        Ok(())
    }

    fn expect(&self, types: &[TensorType]) -> Result<()> {
        let fits = |(found, declared): (&TensorType, &TensorType)| {
            found == declared
                || Type::from(found.clone()).is_compatible_with(&declared.clone().into())
        };
        if types.len() == self.declared.len() && zip(types, self.declared).all(fits) {
            return Ok(());
        }
        let (found, declared) = (type_list(types), type_list(self.declared));
        Err(format!("yields {found} where its type says {declared}").into())
    }
}

pub(super) fn zeros(ty: &TensorType) -> Result<Tensor> {
    let shape = ty.static_shape().ok_or_else(|| format!("needs a static shape for its {ty}"))?;
    Tensor::zeros(ty.element().clone(), shape).map_err(Fault::unplaced)
}

pub(super) fn type_list(types: &[TensorType]) -> String {
    format!("({})", types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
}
