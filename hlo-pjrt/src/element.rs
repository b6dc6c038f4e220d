//! The numbers by which PJRT names element types.

use hlo_ops::ir::{ElementType, FloatFormat};

use crate::error::{Error, Result};

/// A `PJRT_Buffer_Type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct BufferType(i32);

const fn float(format: FloatFormat) -> ElementType {
    ElementType::Float(format)
}

/// Where two numbers have one type, results get the first.
static TYPES: [(i32, ElementType); 33] = [
    (1, ElementType::I1),
    (2, ElementType::I8),
    (3, ElementType::I16),
    (4, ElementType::I32),
    (5, ElementType::I64),
    (6, ElementType::U8),
    (7, ElementType::U16),
    (8, ElementType::U32),
    (9, ElementType::U64),
    (10, ElementType::F16),
    (11, ElementType::F32),
    (12, ElementType::F64),
    (13, ElementType::BF16),
    (14, ElementType::C64),
    (15, ElementType::C128),
    (16, float(FloatFormat::F8E5M2)),
    (17, float(FloatFormat::F8E4M3FN)),
    (18, float(FloatFormat::F8E4M3B11FNUZ)),
    (19, float(FloatFormat::F8E5M2FNUZ)),
    (20, float(FloatFormat::F8E4M3FNUZ)),
    (21, ElementType::signless(4)),
    (22, ElementType::unsigned(4)),
    // A token is held as an empty array of booleans, which is also how JAX passes one.
    (BufferType::TOKEN.0, ElementType::I1),
    (24, ElementType::signless(2)),
    (25, ElementType::unsigned(2)),
    (26, float(FloatFormat::F8E4M3)),
    (27, float(FloatFormat::F8E3M4)),
    (28, float(FloatFormat::F8E8M0FNU)),
    (29, float(FloatFormat::F4E2M1FN)),
    (30, ElementType::I1),
    (31, ElementType::unsigned(1)),
    (32, float(FloatFormat::F6E2M3FN)),
    (33, float(FloatFormat::F6E3M2FN)),
];

impl BufferType {
    pub const TOKEN: Self = Self(23);

    pub fn of(element: &ElementType) -> Result<Self> {
        let stored = hlo_backend::stored_as(element);
        let found = TYPES.iter().find(|(_, known)| *known == stored);
        found.map(|&(number, _)| Self(number)).ok_or_else(|| {
            Error::unimplemented(format_args!("PJRT has no buffers of {element} elements"))
        })
    }

    pub fn element(self) -> Result<ElementType> {
        let found = TYPES.iter().find(|(number, _)| *number == self.0);
        found.map(|(_, element)| element.clone()).ok_or_else(|| {
            Error::unimplemented(format_args!("hlo does not know the element type {}", self.0))
        })
    }
}
