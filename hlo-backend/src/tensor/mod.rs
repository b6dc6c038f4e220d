//! Tensors in host memory: the arguments and results of a program.

mod display;
mod native;
#[cfg(feature = "ndarray")]
mod ndarray;
mod number;
#[cfg(feature = "safetensors")]
mod safetensors;
mod storage;
mod view;
mod view_mut;
mod weights;

use hlo_ops::Diagnostic;
use hlo_ops::ir::{DenseElements, ElementType, FloatFormat, Location, TensorType};
use smallvec::SmallVec;

pub(crate) use display::{ElementDisplay, index_of};
pub use native::{NativeElement, NativeNumber};
pub(crate) use number::Number;
use storage::AlignedBytes;
pub use view::TensorView;
pub use view_mut::{AsViewMut, TensorViewMut};
pub(crate) use weights::Weight;
pub use weights::Weights;

type Shape = SmallVec<[usize; 4]>;

/// An array that owns its elements, which are row-major and start on a 64-byte boundary.
///
/// Each element is stored as [`ElementType::byte_size`] describes.
///
/// ```
/// let mut matrix = hlo_backend::Tensor::from_slice(&[2, 2], &[1.0f32, 2.0, 3.0, 4.0])?;
/// matrix.as_mut_slice::<f32>()?[2] = 0.5;
/// assert_eq!(matrix.to_string(), "[[1.0, 2.0],\n [0.5, 4.0]]");
/// assert_eq!(matrix.ty().to_string(), "tensor<2x2xf32>");
/// assert!(matrix.as_slice::<i32>().is_err());
/// # Ok::<(), hlo_ops::Diagnostic>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    element: ElementType,
    shape: Shape,
    bytes: AlignedBytes,
}

impl Tensor {
    /// The tensor whose bytes are all zero.
    ///
    /// # Errors
    /// If it does not fit in memory, or `element` is opaque or an integer of more than 64 bits.
    #[track_caller]
    pub fn zeros(element: ElementType, shape: &[usize]) -> Result<Self, Diagnostic> {
        let size = byte_len(&element, shape)?;
        let Some(bytes) = AlignedBytes::zeroed(size) else {
            let ty = TensorType::new(shape, element);
            return Err(refusal(format!("cannot allocate {size} bytes for a {ty}")));
        };
        Ok(Self { element, shape: shape.into(), bytes })
    }

    /// A copy of `values`.
    ///
    /// # Errors
    /// If there are not as many as `shape` holds, or the copy does not fit in memory.
    #[track_caller]
    pub fn from_slice<T: NativeElement>(shape: &[usize], values: &[T]) -> Result<Self, Diagnostic> {
        TensorView::new(shape, values)?.to_tensor()
    }

    /// A copy of `bytes`, which need no alignment.
    ///
    /// # Errors
    /// If there are not as many as the type holds, and as [`zeros`](Self::zeros).
    #[track_caller]
    pub fn from_bytes(
        element: ElementType,
        shape: &[usize],
        bytes: &[u8],
    ) -> Result<Self, Diagnostic> {
        expect_byte_len(&element, shape, bytes)?;
        let mut tensor = Self::zeros(element, shape)?;
        tensor.as_bytes_mut().copy_from_slice(bytes);
        Ok(tensor)
    }

    /// The elements of a constant.
    ///
    /// # Errors
    /// As [`zeros`](Self::zeros).
    #[track_caller]
    pub fn from_constant(constant: &DenseElements) -> Result<Self, Diagnostic> {
        let mut tensor = Self::zeros(constant.element().clone(), constant.shape())?;
        let stored = constant.raw_bytes();
        for chunk in tensor.as_bytes_mut().chunks_exact_mut(stored.len().max(1)) {
            chunk.copy_from_slice(stored);
        }
        Ok(tensor)
    }

    /// The type of the elements.
    pub fn element(&self) -> &ElementType {
        &self.element
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The shape and element type together.
    pub fn ty(&self) -> TensorType {
        self.view().ty()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.as_bytes().len() / self.element.byte_size()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.as_bytes().is_empty()
    }

    /// The stored bytes.
    pub fn as_bytes(&self) -> &[u8] {
        self.bytes.as_slice()
    }

    /// The stored bytes, for writing.
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        self.bytes.as_mut_slice()
    }

    /// The elements, as [`TensorView::as_slice`] gives them.
    ///
    /// # Errors
    /// If they are not `T`s.
    #[track_caller]
    pub fn as_slice<T: NativeElement>(&self) -> Result<&[T], Diagnostic> {
        self.view().as_slice()
    }

    /// The elements for writing.
    ///
    /// # Errors
    /// If they are not `T`s.
    #[track_caller]
    pub fn as_mut_slice<T: NativeElement>(&mut self) -> Result<&mut [T], Diagnostic> {
        self.as_slice::<T>()?;
        Ok(bytemuck::checked::cast_slice_mut(self.as_bytes_mut()))
    }

    /// Borrows the tensor.
    pub fn view(&self) -> TensorView<'_> {
        TensorView {
            element: self.element.clone(),
            shape: self.shape.clone(),
            bytes: self.as_bytes(),
            is_checked: Some(&self.bytes.is_checked),
        }
    }

    /// The element at a row-major position.
    pub(crate) fn get(&self, position: usize) -> Number {
        Number::load(&self.element, self.as_bytes(), position)
    }

    /// Stores `value`, wrapped or rounded to the element type, at a row-major position.
    pub(crate) fn set(&mut self, position: usize, value: Number) {
        value.store(&self.element, self.bytes.as_mut_slice(), position);
    }
}

/// Tensors are equal when their types and bytes are, so a NaN equals itself.
impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl Eq for Tensor {}

/// The plain type whose bytes are those of `element`, as files hold it: `si32`, `index`, quantized
/// types and tf32 become what they are stored as. A parameter takes a tensor of either type.
///
/// ```
/// use hlo_ops::ir::{ElementType, FloatFormat};
///
/// assert_eq!(hlo_backend::stored_as(&ElementType::Float(FloatFormat::TF32)), ElementType::F32);
/// ```
pub fn stored_as(element: &ElementType) -> ElementType {
    match element.stored_integer() {
        Some(ty) if ty.is_signed() || ty.is_bool() => ElementType::signless(ty.width()),
        Some(ty) => ElementType::unsigned(ty.width()),
        None if *element == ElementType::Float(FloatFormat::TF32) => ElementType::F32,
        None => element.clone(),
    }
}

#[track_caller]
fn refusal(message: String) -> Diagnostic {
    Diagnostic::new(Location::caller(), message)
}

#[track_caller]
fn byte_len(element: &ElementType, shape: &[usize]) -> Result<usize, Diagnostic> {
    let width = element.byte_size();
    if width == 0 || element.stored_integer().is_some_and(|integer| integer.width() > 64) {
        return Err(refusal(format!("a tensor cannot hold elements of type {element}")));
    }
    // Empty dimensions count as one here, so that no stride of an empty tensor overflows either.
    match shape.iter().try_fold(width, |bytes, &size| bytes.checked_mul(size.max(1))) {
        Some(_) if shape.contains(&0) => Ok(0),
        Some(bytes) => Ok(bytes),
        None => {
            let ty = TensorType::new(shape, element.clone());
            Err(refusal(format!("a {ty} is larger than the address space")))
        }
    }
}

#[track_caller]
fn expect_byte_len(element: &ElementType, shape: &[usize], bytes: &[u8]) -> Result<(), Diagnostic> {
    let (wanted, width) = (byte_len(element, shape)?, element.byte_size());
    if wanted == bytes.len() {
        return Ok(());
    }
    let ty = TensorType::new(shape, element.clone());
    Err(refusal(if bytes.len().is_multiple_of(width) {
        format!("a {ty} has {} elements, not {}", wanted / width, bytes.len() / width)
    } else {
        format!("a {ty} has {wanted} bytes, not {}", bytes.len())
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn storage_is_aligned_after_a_clone() {
        for len in 0..40 {
            let tensor = Tensor::from_slice(&[len], &vec![7u8; len]).unwrap();
            let copy = tensor.clone();
            assert_eq!(copy.as_bytes().as_ptr().addr() % 64, 0);
            assert_eq!(copy, tensor);
        }
    }

    #[test]
    fn impossible_sizes_are_errors() {
        let message = |shape| Tensor::zeros(ElementType::F32, shape).unwrap_err().to_string();
        assert!(message(&[1 << 40, 1 << 40]).contains("address space"));
        assert!(message(&[1 << 60]).contains("cannot allocate"));
    }

    #[test]
    fn counts_types_and_alignment_are_checked() {
        let short = Tensor::from_slice(&[2, 2], &[1i32, 2, 3]).unwrap_err();
        assert_eq!(short.message(), "a tensor<2x2xi32> has 4 elements, not 3");
        let tensor = Tensor::from_slice(&[2], &[1i32, 2]).unwrap();
        assert!(tensor.as_slice::<f32>().is_err());
        assert!(TensorView::from_bytes(ElementType::I32, &[], &tensor.as_bytes()[1..5]).is_err());
    }

    #[test]
    fn elements_are_given_as_they_are_stored() {
        let indices = Tensor::from_bytes(ElementType::Index, &[1], &7i64.to_le_bytes()).unwrap();
        assert_eq!(indices.as_slice::<i64>().unwrap(), [7]);
        assert!(indices.as_slice::<u64>().is_err());
    }

    #[test]
    fn display_nests_rows_and_elides_long_ones() {
        let matrix = Tensor::from_slice(&[2, 2], &[0.1f32, 2.0, f32::NAN, -1e30]).unwrap();
        assert_eq!(matrix.to_string(), "[[0.1, 2.0],\n [NaN, -1e30]]");
        let long = Tensor::from_slice(&[2000], &Vec::from_iter(0..2000i32)).unwrap();
        assert_eq!(long.to_string(), "[0, 1, 2, ..., 1997, 1998, 1999]");
    }
}
