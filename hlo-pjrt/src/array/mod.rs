//! The data of buffers: row-major tensors that share their bytes and never change.

mod host;
mod join;
pub(crate) mod narrow;
#[allow(unsafe_code)]
mod storage;
pub(crate) mod strided;

use std::ops::Range;
use std::sync::Arc;

use hlo_backend::{Tensor, TensorView, TensorViewMut};
use hlo_ops::ir::ElementType;
use smallvec::SmallVec;

pub(crate) use self::host::{HostArray, rearrange, write};
pub(crate) use self::storage::Loan;
use self::storage::Storage;
use crate::error::{Error, Result};

pub(crate) type Shape = SmallVec<[usize; 4]>;

/// Elements narrower than a byte have one each, and signed ones are sign-extended.
#[derive(Clone)]
pub(crate) struct Array {
    element: ElementType,
    shape: Shape,
    storage: Arc<Storage>,
    range: Range<usize>,
}

/// An array that is still being written.
pub(crate) struct ArrayMut(Array);

impl Array {
    fn whole(element: ElementType, shape: &[usize], storage: Storage) -> Self {
        let range = 0..storage.bytes().len();
        Self { element, shape: shape.into(), storage: Arc::new(storage), range }
    }

    /// What stands for a token.
    pub fn token() -> Result<Self> {
        Ok(ArrayMut::new(ElementType::I1, &[0])?.finish())
    }

    pub fn element(&self) -> &ElementType {
        &self.element
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    pub fn bytes(&self) -> &[u8] {
        &self.storage.bytes()[self.range.clone()]
    }

    pub fn view(&self) -> Result<TensorView<'_>> {
        Ok(TensorView::from_bytes(self.element.clone(), &self.shape, self.bytes())?)
    }

    /// The array of `shape` that starts `offset` bytes into this one, with no copy.
    pub fn slice_bytes(&self, offset: usize, shape: &[usize]) -> Result<Self> {
        let start = self.range.start + offset;
        let range = start..start + byte_len(&self.element, shape)?;
        assert!(range.end <= self.range.end, "a slice lies inside its array");
        Ok(Self { shape: shape.into(), range, ..self.clone() })
    }

    pub fn copy(&self) -> Result<ArrayMut> {
        let mut copy = ArrayMut::new(self.element.clone(), &self.shape)?;
        copy.bytes_mut().copy_from_slice(self.bytes());
        Ok(copy)
    }

    /// The same elements, in the same memory if nothing else can see it.
    pub fn into_mut(mut self) -> Result<ArrayMut> {
        match Arc::get_mut(&mut self.storage).and_then(Storage::bytes_mut) {
            Some(_) => Ok(ArrayMut(self)),
            None => self.copy(),
        }
    }
}

impl From<Tensor> for Array {
    fn from(tensor: Tensor) -> Self {
        let (element, shape) = (tensor.element().clone(), Shape::from(tensor.shape()));
        Self::whole(element, &shape, Storage::from(tensor))
    }
}

impl ArrayMut {
    /// An array that holds anything, and must be written in full.
    pub fn new(element: ElementType, shape: &[usize]) -> Result<Self> {
        let storage = Storage::allocate(byte_len(&element, shape)?)?;
        Ok(Self(Array::whole(element, shape, storage)))
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        let bytes = Arc::get_mut(&mut self.0.storage).and_then(Storage::bytes_mut);
        &mut bytes.expect("its storage is its own")[self.0.range.clone()]
    }

    pub fn view_mut(&mut self) -> Result<TensorViewMut<'_>> {
        let (element, shape) = (self.0.element.clone(), self.0.shape.clone());
        Ok(TensorViewMut::from_bytes(element, &shape, self.bytes_mut())?)
    }

    pub fn finish(self) -> Array {
        self.0
    }
}

/// Also refuses an empty array whose strides would overflow.
pub(crate) fn byte_len(element: &ElementType, shape: &[usize]) -> Result<usize> {
    let product = |bytes: usize, &size: &usize| bytes.checked_mul(size.max(1));
    let bytes = shape.iter().try_fold(element.byte_size(), product);
    match bytes.filter(|&bytes| isize::try_from(bytes).is_ok()) {
        Some(_) if shape.contains(&0) => Ok(0),
        Some(bytes) => Ok(bytes),
        None => Err(Error::invalid(format_args!("no array can have the shape {shape:?}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_array_that_nothing_shares_is_written_in_place() {
        let array = Array::from(Tensor::from_slice(&[2, 2], &[1u8, 2, 3, 4]).unwrap());
        let (start, row) = (array.bytes().as_ptr(), array.slice_bytes(2, &[2]).unwrap());
        let mut copy = row.into_mut().unwrap();
        copy.bytes_mut()[0] = 9;
        assert_eq!((copy.finish().bytes(), array.bytes()), (&[9, 4][..], &[1, 2, 3, 4][..]));
        assert_eq!(array.into_mut().unwrap().bytes_mut().as_ptr(), start);
    }
}
