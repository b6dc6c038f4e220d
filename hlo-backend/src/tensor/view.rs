use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use hlo_ops::Diagnostic;
use hlo_ops::ir::{ElementType, TensorType};

use super::{NativeElement, Number, Shape, Tensor, expect_byte_len, refusal, stored_as};

/// An array that borrows its elements, laid out as those of a [`Tensor`].
///
/// ```
/// use hlo_backend::TensorView;
///
/// let pixels = [0u8, 1, 2, 3, 4, 5];
/// let image = TensorView::new(&[2, 3], &pixels)?;
/// assert_eq!(image.as_slice::<u8>()?.as_ptr(), pixels.as_ptr());
/// assert_eq!(image.to_tensor()?.view(), image);
/// assert!(TensorView::new(&[2, 2], &pixels).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct TensorView<'a> {
    pub(super) element: ElementType,
    pub(super) shape: Shape,
    pub(super) bytes: &'a [u8],
    /// Where the owner remembers that there are no stray bits, so that only one call has to look.
    pub(super) is_checked: Option<&'a AtomicBool>,
}

impl<'a> TensorView<'a> {
    /// Borrows `values`.
    ///
    /// # Errors
    /// If there are not as many as `shape` holds.
    #[track_caller]
    pub fn new<T: NativeElement>(shape: &[usize], values: &'a [T]) -> Result<Self, Diagnostic> {
        Self::from_bytes(T::ELEMENT, shape, bytemuck::cast_slice(values))
    }

    /// Borrows `bytes`.
    ///
    /// # Errors
    /// If there are not as many as the type holds, they are not aligned for `element`, or no
    /// [`Tensor`] can hold such elements.
    #[track_caller]
    pub fn from_bytes(
        element: ElementType,
        shape: &[usize],
        bytes: &'a [u8],
    ) -> Result<Self, Diagnostic> {
        expect_byte_len(&element, shape, bytes)?;
        let alignment = match element {
            ElementType::Complex(part) => part.byte_size(),
            _ => element.byte_size(),
        };
        let bytes = if bytes.is_empty() { bytemuck::cast_slice::<u64, u8>(&[]) } else { bytes };
        if !bytes.as_ptr().addr().is_multiple_of(alignment) {
            return Err(refusal(format!(
                "{element} elements must be aligned to {alignment} bytes"
            )));
        }
        Ok(Self { element, shape: shape.into(), bytes, is_checked: None })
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
        TensorType::new(&self.shape, self.element.clone())
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.bytes.len() / self.element.byte_size()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The stored bytes.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The elements. Those of `si32`, `index`, tf32 or a quantized type are given as they are stored.
    ///
    /// # Errors
    /// If they are not `T`s.
    #[track_caller]
    pub fn as_slice<T: NativeElement>(&self) -> Result<&'a [T], Diagnostic> {
        match bytemuck::checked::try_cast_slice(self.bytes) {
            Ok(values) if stored_as(&self.element) == T::ELEMENT => Ok(values),
            _ => Err(refusal(format!("a {} does not hold {} values", self.ty(), T::ELEMENT))),
        }
    }

    /// Copies the elements.
    ///
    /// # Errors
    /// If the copy does not fit in memory.
    #[track_caller]
    pub fn to_tensor(&self) -> Result<Tensor, Diagnostic> {
        Tensor::from_bytes(self.element.clone(), &self.shape, self.bytes)
    }

    /// Whether an element narrower than a byte is not extended as its type demands.
    pub(crate) fn has_stray_bits(&self) -> bool {
        let width @ 1..8 = self.element.bit_width() else { return false };
        if self.is_checked.is_some_and(|it| it.load(Relaxed)) {
            return false;
        }
        let is_signed = self.element.stored_integer().is_some_and(|integer| integer.wrap(-1) < 0);
        let offset = u8::from(is_signed) << (width - 1);
        let stray = self.bytes.iter().fold(0, |all, byte| all | byte.wrapping_add(offset)) >> width;
        self.is_checked.into_iter().for_each(|it| it.store(stray == 0, Relaxed));
        stray != 0
    }

    /// The element at a row-major position.
    pub(crate) fn get(&self, position: usize) -> Number {
        Number::load(&self.element, self.bytes, position)
    }
}

impl PartialEq for TensorView<'_> {
    fn eq(&self, other: &Self) -> bool {
        (&self.element, &self.shape, self.bytes) == (&other.element, &other.shape, other.bytes)
    }
}

impl Eq for TensorView<'_> {}

impl<'a> From<&'a Tensor> for TensorView<'a> {
    fn from(tensor: &'a Tensor) -> Self {
        tensor.view()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tensor_is_checked_again_after_it_is_written() {
        let mut mask = Tensor::from_slice(&[2], &[true, false]).unwrap();
        assert!(!mask.view().has_stray_bits());
        mask.as_bytes_mut()[1] = 2;
        assert!(mask.view().has_stray_bits() && mask.view().has_stray_bits());
    }
}
