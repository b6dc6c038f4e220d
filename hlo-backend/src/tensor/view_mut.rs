use hlo_ops::Diagnostic;
use hlo_ops::ir::ElementType;

use super::{NativeNumber, Shape, Tensor, TensorView};

/// An array in the caller's memory that a call may write, laid out as a [`Tensor`].
///
/// ```
/// let mut scores = [0f32; 6];
/// let matrix = hlo_backend::TensorViewMut::new(&[2, 3], &mut scores)?;
/// assert_eq!(matrix.view().shape(), [2, 3]);
/// # Ok::<(), hlo_ops::Diagnostic>(())
/// ```
pub struct TensorViewMut<'a> {
    element: ElementType,
    shape: Shape,
    bytes: &'a mut [u8],
}

impl<'a> TensorViewMut<'a> {
    /// Borrows `values`. Not every byte is a
    /// `bool`, so booleans go through [`from_bytes`](Self::from_bytes).
    ///
    /// # Errors
    /// If there are not as many as `shape` holds.
    #[track_caller]
    pub fn new<T: NativeNumber>(shape: &[usize], values: &'a mut [T]) -> Result<Self, Diagnostic> {
        Self::from_bytes(T::ELEMENT, shape, bytemuck::cast_slice_mut(values))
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
        bytes: &'a mut [u8],
    ) -> Result<Self, Diagnostic> {
        let TensorView { element, shape, .. } = TensorView::from_bytes(element, shape, bytes)?;
        let bytes =
            if bytes.is_empty() { bytemuck::cast_slice_mut::<u64, u8>(&mut []) } else { bytes };
        Ok(Self { element, shape, bytes })
    }

    /// The array, for reading.
    pub fn view(&self) -> TensorView<'_> {
        TensorView {
            element: self.element.clone(),
            shape: self.shape.clone(),
            bytes: self.bytes,
            is_checked: None,
        }
    }

    /// The stored bytes, for writing.
    pub fn as_bytes_mut(&mut self) -> &mut [u8] {
        self.bytes
    }
}

impl std::fmt::Debug for TensorViewMut<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.view().fmt(f)
    }
}

/// Memory that can receive a result.
pub trait AsViewMut {
    /// Borrows it for writing.
    fn as_view_mut(&mut self) -> TensorViewMut<'_>;
}

impl Tensor {
    /// Borrows the tensor for writing.
    pub fn view_mut(&mut self) -> TensorViewMut<'_> {
        let (element, shape) = (self.element.clone(), self.shape.clone());
        TensorViewMut { element, shape, bytes: self.as_bytes_mut() }
    }
}

impl AsViewMut for Tensor {
    fn as_view_mut(&mut self) -> TensorViewMut<'_> {
        self.view_mut()
    }
}

impl AsViewMut for TensorViewMut<'_> {
    fn as_view_mut(&mut self) -> TensorViewMut<'_> {
        TensorViewMut {
            element: self.element.clone(),
            shape: self.shape.clone(),
            bytes: self.bytes,
        }
    }
}

impl<T: AsViewMut + ?Sized> AsViewMut for &mut T {
    fn as_view_mut(&mut self) -> TensorViewMut<'_> {
        T::as_view_mut(self)
    }
}
