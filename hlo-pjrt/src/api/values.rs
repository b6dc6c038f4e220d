//! `PJRT_NamedValue`, for options and attributes.

use super::abi::{Header, List, Span};
use crate::device::Address;
use crate::error::{Error, Result};

const INTEGER: i32 = 1;
const INTEGERS: i32 = 2;
const FLOAT: i32 = 3;

/// One that the host gives us.
#[repr(C)]
pub(super) struct Setting {
    header: Header,
    pub name: List<u8>,
    kind: i32,
    value: i64,
    len: usize,
}

impl Setting {
    pub fn count(&self) -> Result<usize> {
        usize::try_from(self.value).ok().filter(|_| self.kind == INTEGER).ok_or_else(|| {
            let name = String::from_utf8_lossy(self.name.items());
            Error::invalid(format_args!("the option `{name}` must be a positive integer"))
        })
    }
}

/// One that we give the host.
#[repr(C)]
pub(super) struct Attribute {
    struct_size: usize,
    extensions: Address,
    name: Span,
    kind: i32,
    value: Value,
    len: usize,
}

#[repr(C)]
union Value {
    integers: Address,
    float: f32,
}

impl Attribute {
    fn new(name: &'static str, kind: i32, value: Value, len: usize) -> Self {
        let (name, extensions) = (Span::of(name.as_bytes()), Address::default());
        Self { struct_size: size_of::<Self>(), extensions, name, kind, value, len }
    }

    pub fn float(name: &'static str, float: f64) -> Self {
        Self::new(name, FLOAT, Value { float: float as f32 }, 1)
    }

    pub fn integers(name: &'static str, values: &'static [i64]) -> Self {
        Self::new(name, INTEGERS, Value { integers: Address::of(values.as_ptr()) }, values.len())
    }
}
