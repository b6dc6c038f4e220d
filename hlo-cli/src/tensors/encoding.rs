//! How the element types of files relate to those of programs.

use std::borrow::Cow;
use std::fmt;

use hlo_backend::{Tensor, stored_as};
use hlo_ops::ir::{ElementType, FloatFormat};

/// What a file says its elements are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Typed(ElementType),
    /// This many bytes of a type that NumPy lacks, such as bf16 or i4.
    Raw(usize),
}

impl Encoding {
    /// The way NumPy holds `element`.
    pub(super) fn in_numpy(element: &ElementType) -> Self {
        use FloatFormat::{F16, F32, F64};
        match stored_as(element) {
            ty @ (ElementType::Float(F16 | F32 | F64) | ElementType::Complex(F32 | F64)) => {
                Self::Typed(ty)
            }
            ty @ ElementType::Integer(_) if matches!(ty.bit_width(), 1 | 8 | 16 | 32 | 64) => {
                Self::Typed(ty)
            }
            ty => Self::Raw(ty.byte_size()),
        }
    }

    /// Whether these elements can be taken, bit for bit, as `element`.
    pub(super) fn carries(&self, element: &ElementType) -> bool {
        match self {
            Self::Typed(ty) => stored_as(ty) == stored_as(element),
            Self::Raw(_) => *self == Self::in_numpy(element),
        }
    }

    pub(super) fn byte_size(&self) -> usize {
        match self {
            Self::Typed(ty) => ty.byte_size(),
            Self::Raw(size) => *size,
        }
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Typed(ty) => ty.fmt(f),
            Self::Raw(size) => write!(f, "V{size}"),
        }
    }
}

/// How many high bits of each byte a type narrower than a byte leaves unused.
fn spare_bits(element: &ElementType) -> Option<u32> {
    let width = element.bit_width();
    (1..8).contains(&width).then(|| 8 - width)
}

/// Gives narrow elements the high bits that kernels rely on, whatever the file had there.
pub(super) fn normalize(tensor: &mut Tensor) {
    let element = tensor.element().clone();
    let Some(spare) = spare_bits(&element) else { return };
    let signed = element.stored_integer().is_some_and(|ty| ty.is_signed());
    for byte in tensor.as_bytes_mut() {
        *byte = match element {
            ElementType::I1 => u8::from(*byte != 0),
            _ if signed => ((*byte << spare).cast_signed() >> spare).cast_unsigned(),
            _ => *byte & (u8::MAX >> spare),
        };
    }
}

/// The tensor's bytes as `ml_dtypes` keeps them: the unused bits of narrow types are clear.
pub(super) fn file_bytes(tensor: &Tensor) -> Cow<'_, [u8]> {
    match spare_bits(tensor.element()) {
        Some(spare) => tensor.as_bytes().iter().map(|byte| byte & (u8::MAX >> spare)).collect(),
        None => tensor.as_bytes().into(),
    }
}
