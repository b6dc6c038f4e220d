//! Conversions to and from the arrays of the `ndarray` crate.

use hlo_ops::Diagnostic;
use ndarray::{ArrayBase, ArrayD, ArrayView, ArrayViewD, ArrayViewMut, Data, Dimension};

use super::{NativeElement, NativeNumber, Tensor, TensorView, TensorViewMut, refusal};

const NOT_ROW_MAJOR: &str = "only a contiguous row-major array can be borrowed as a tensor; \
    call `as_standard_layout`, or copy it with `Tensor::try_from`";

/// Borrows a contiguous row-major array.
///
/// ```
/// use hlo_backend::{Tensor, TensorView};
/// use ndarray::{ArrayViewD, array};
///
/// let matrix = array![[1f32, 2.0], [3.0, 4.0]];
/// assert_eq!(TensorView::try_from(matrix.view())?.shape(), [2, 2]);
/// assert!(TensorView::try_from(matrix.t()).is_err());
/// let transposed = Tensor::try_from(&matrix.t())?;
/// assert_eq!(ArrayViewD::<f32>::try_from(transposed.view())?[[0, 1]], 3.0);
/// # Ok::<(), hlo_ops::Diagnostic>(())
/// ```
impl<'a, T: NativeElement, D: Dimension> TryFrom<ArrayView<'a, T, D>> for TensorView<'a> {
    type Error = Diagnostic;

    #[track_caller]
    fn try_from(array: ArrayView<'a, T, D>) -> Result<Self, Diagnostic> {
        let Some(values) = array.to_slice() else { return Err(refusal(NOT_ROW_MAJOR.into())) };
        Self::new(array.shape(), values)
    }
}

/// Borrows a contiguous row-major array, to receive a result.
impl<'a, T, D> TryFrom<ArrayViewMut<'a, T, D>> for TensorViewMut<'a>
where
    T: NativeNumber,
    D: Dimension,
{
    type Error = Diagnostic;

    #[track_caller]
    fn try_from(array: ArrayViewMut<'a, T, D>) -> Result<Self, Diagnostic> {
        let shape = array.raw_dim();
        let Some(values) = array.into_slice() else { return Err(refusal(NOT_ROW_MAJOR.into())) };
        Self::new(shape.slice(), values)
    }
}

/// Copies an array of any layout.
impl<T: NativeElement, S: Data<Elem = T>, D: Dimension> TryFrom<&ArrayBase<S, D>> for Tensor {
    type Error = Diagnostic;

    #[track_caller]
    fn try_from(array: &ArrayBase<S, D>) -> Result<Self, Diagnostic> {
        let mut tensor = Self::zeros(T::ELEMENT, array.shape())?;
        std::iter::zip(tensor.as_mut_slice::<T>()?, array).for_each(|(to, &from)| *to = from);
        Ok(tensor)
    }
}

/// Borrows a tensor whose elements are `T`s.
impl<'a, T: NativeElement> TryFrom<TensorView<'a>> for ArrayViewD<'a, T> {
    type Error = Diagnostic;

    #[track_caller]
    fn try_from(tensor: TensorView<'a>) -> Result<Self, Diagnostic> {
        match Self::from_shape(tensor.shape(), tensor.as_slice()?) {
            Ok(array) => Ok(array),
            Err(error) => Err(refusal(format!("a {} is no array: {error}", tensor.ty()))),
        }
    }
}

/// Copies a tensor whose elements are `T`s.
impl<T: NativeElement> TryFrom<&Tensor> for ArrayD<T> {
    type Error = Diagnostic;

    #[track_caller]
    fn try_from(tensor: &Tensor) -> Result<Self, Diagnostic> {
        Ok(ArrayViewD::try_from(tensor.view())?.to_owned())
    }
}
