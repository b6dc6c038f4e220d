use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::{Diagnostic, ElementType, Location, TensorType};

/// A constant tensor, stored row-major as [`ElementType::byte_size`] describes.
///
/// When all elements are equal, only one is stored.
///
/// ```
/// use hlo_ops::ir::{DenseElements, ElementType, TensorType};
///
/// let ty = TensorType::new(&[2, 2], ElementType::I8);
/// let constant = DenseElements::from_integers(ty, [255])?;
/// assert!(constant.is_splat() && constant.integers().unwrap().eq([-1; 4]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Eq)]
pub struct DenseElements {
    ty: TensorType,
    len: usize,
    bytes: Arc<Vec<u8>>,
    spelling: Option<Arc<ConstantSpelling>>,
}

/// A way to write a constant that MLIR tells from the usual one, kept so as to print it back.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ConstantSpelling {
    /// `dense_resource<name>`.
    Resource { name: String, alignment: u32 },
    /// The bytes of an element that is repeated no times.
    EmptySplat(Vec<u8>),
}

impl DenseElements {
    pub(crate) fn with_spelling(self, spelling: ConstantSpelling) -> Self {
        Self { spelling: Some(Arc::new(spelling)), ..self }
    }

    pub(crate) fn spelling(&self) -> Option<&ConstantSpelling> {
        self.spelling.as_deref()
    }
}

impl PartialEq for DenseElements {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.bytes == other.bytes
    }
}

impl Hash for DenseElements {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.ty, &self.bytes).hash(state);
    }
}

impl DenseElements {
    /// The constant with `bytes`, which hold either every element or one to be repeated.
    ///
    /// # Errors
    /// If `ty` has no static shape or an opaque element type, or the number of elements is wrong.
    #[track_caller]
    pub fn from_bytes(ty: TensorType, mut bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        let size = ty.element().byte_size();
        let Some(len) = ty.element_count().filter(|_| size > 0) else {
            let message = format!("a constant cannot have type {ty}");
            return Err(Diagnostic::new(Location::caller(), message));
        };
        if bytes.len() != size && Some(bytes.len()) != len.checked_mul(size) {
            let given = bytes.len() / size;
            let message = format!("a constant of type {ty} has {len} elements, not {given}");
            return Err(Diagnostic::new(Location::caller(), message));
        }
        if len == 0 {
            bytes.clear();
        } else if bytes[size..] == bytes[..bytes.len() - size] {
            bytes = bytes[..size].to_vec();
        }
        Ok(Self { ty, len, bytes: Arc::new(bytes), spelling: None })
    }

    /// The constant with `values` (every element, or one to be repeated), converted to the
    /// element type: integers wrap, floats round.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes).
    #[track_caller]
    pub fn from_integers(
        ty: TensorType,
        values: impl IntoIterator<Item = i128>,
    ) -> Result<Self, Diagnostic> {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| store(ty.element(), value, value as f64, &mut bytes));
        Self::from_bytes(ty, bytes)
    }

    /// The constant with `values` (every element, or one to be repeated), converted to the
    /// element type: floats round, integers are truncated.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes).
    #[track_caller]
    pub fn from_floats(
        ty: TensorType,
        values: impl IntoIterator<Item = f64>,
    ) -> Result<Self, Diagnostic> {
        let mut bytes = Vec::new();
        values.into_iter().for_each(|value| store(ty.element(), value as i128, value, &mut bytes));
        Self::from_bytes(ty, bytes)
    }

    /// The same stored bytes under another type: a reshape, or a broadcast of a splat.
    pub fn with_type(&self, ty: TensorType) -> Option<Self> {
        let len = ty.element_count()?;
        let fits = ty.element().byte_size() == self.element().byte_size()
            && (len == self.len || self.is_splat());
        let bytes = if len == 0 { Arc::default() } else { self.bytes.clone() };
        fits.then_some(Self { ty, len, bytes, spelling: None })
    }

    /// The type, whose shape is static.
    pub fn ty(&self) -> &TensorType {
        &self.ty
    }

    /// The type of the elements.
    pub fn element(&self) -> &ElementType {
        self.ty.element()
    }

    /// The sizes of the dimensions.
    pub fn shape(&self) -> &[usize] {
        self.ty.static_shape().unwrap_or_default()
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether there are elements and all have the same bits.
    pub fn is_splat(&self) -> bool {
        self.bytes.len() == self.element().byte_size()
    }

    /// The stored bytes: one element of a splat, else all of them. They are not aligned.
    pub fn raw_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes of each element, in row-major order.
    pub fn iter_bytes(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        let size = self.element().byte_size();
        let step = if self.is_splat() { 0 } else { size };
        (0..self.len).map(move |index| &self.bytes[index * step..][..size])
    }

    /// The values, if they are stored as integers.
    pub fn integers(&self) -> Option<impl ExactSizeIterator<Item = i128> + Clone> {
        let integer = self.element().stored_integer()?;
        Some(self.iter_bytes().map(move |bytes| integer.wrap(load(bytes) as i128)))
    }

    /// The values, if they are real floats.
    pub fn floats(&self) -> Option<impl ExactSizeIterator<Item = f64> + Clone> {
        let &ElementType::Float(format) = self.element() else { return None };
        Some(self.iter_bytes().map(move |bytes| format.decode(load(bytes) as u64)))
    }
}

fn load(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

/// Appends one number, given in both forms so that neither kind of element loses precision.
fn store(element: &ElementType, integer: i128, float: f64, bytes: &mut Vec<u8>) {
    let bits = match element {
        ElementType::Float(format) => format.encode(float).into(),
        ElementType::Complex(format) => {
            i128::from(format.encode(float))
                | i128::from(format.encode(0.0)) << (8 * format.byte_size())
        }
        &ElementType::I1 => (float != 0.0).into(),
        _ => element.stored_integer().map_or(0, |ty| ty.wrap(integer)),
    };
    let extension = std::iter::repeat(if bits < 0 { 0xff } else { 0 });
    bytes.extend(bits.to_le_bytes().into_iter().chain(extension).take(element.byte_size()));
}
