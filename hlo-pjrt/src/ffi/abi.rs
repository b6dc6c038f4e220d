//! The types of `xla/ffi/api/c_api.h`, versions 0.3 to 0.6, that make up a call frame.

use std::ffi::CString;
use std::mem::offset_of;

use hlo_ops::ir::{ElementType, FloatFormat};

use crate::device::Address;
use crate::error::{Code, Error, Result};

/// How nearly every struct starts.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Header {
    pub struct_size: usize,
    pub extensions: Address,
}

impl Header {
    /// That of a `T` with no padding at its end.
    pub fn of<T>() -> Self {
        Self { struct_size: size_of::<T>(), extensions: Address::default() }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Version {
    header: Header,
    /// Major and minor.
    pub numbers: [i32; 2],
}

impl Version {
    pub const OLDEST: [i32; 2] = [0, 1];
    pub const NEWEST: [i32; 2] = [0, 6];

    pub fn new(numbers: [i32; 2]) -> Self {
        Self { header: Header::of::<Self>(), numbers }
    }
}

/// An `XLA_FFI_Error`, which is opaque to handlers. They pass boxes of it.
pub(crate) struct HandlerError {
    pub(super) code: Code,
    pub(super) message: CString,
}

impl From<Error> for Box<HandlerError> {
    fn from(Error { code, message }: Error) -> Self {
        let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
        Box::new(HandlerError { code, message })
    }
}

impl From<Box<HandlerError>> for Error {
    fn from(error: Box<HandlerError>) -> Self {
        // A host would take the code for success at its word.
        let code = if (1..=16).contains(&error.code.0) { error.code } else { Code::UNKNOWN };
        Self::new(code, error.message.to_string_lossy())
    }
}

pub(super) type Status = Option<Box<HandlerError>>;
pub(crate) type Handler = unsafe extern "C-unwind" fn(*mut CallFrame) -> Status;
/// Frees an object of a registered type.
pub(crate) type Deleter = extern "C" fn(Address);

/// An `XLA_FFI_DataType`, which is XLA's `PrimitiveType`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct DataType(i32);

static DATA_TYPES: [(i32, ElementType); 32] = [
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
    (15, ElementType::C64),
    (16, ElementType::BF16),
    (18, ElementType::C128),
    (19, ElementType::Float(FloatFormat::F8E5M2)),
    (20, ElementType::Float(FloatFormat::F8E4M3FN)),
    (21, ElementType::signless(4)),
    (22, ElementType::unsigned(4)),
    (23, ElementType::Float(FloatFormat::F8E4M3B11FNUZ)),
    (24, ElementType::Float(FloatFormat::F8E5M2FNUZ)),
    (25, ElementType::Float(FloatFormat::F8E4M3FNUZ)),
    (26, ElementType::signless(2)),
    (27, ElementType::unsigned(2)),
    (28, ElementType::Float(FloatFormat::F8E4M3)),
    (29, ElementType::Float(FloatFormat::F8E3M4)),
    (31, ElementType::unsigned(1)),
    (32, ElementType::Float(FloatFormat::F4E2M1FN)),
    (33, ElementType::Float(FloatFormat::F8E8M0FNU)),
    (35, ElementType::Float(FloatFormat::F6E3M2FN)),
    (36, ElementType::Float(FloatFormat::F6E2M3FN)),
    (37, ElementType::Float(FloatFormat::F8E5M3FNU)),
];

impl DataType {
    pub const TOKEN: Self = Self(17);

    pub fn of(element: &ElementType) -> Result<Self> {
        let stored = hlo_backend::stored_as(element);
        let found = DATA_TYPES.iter().find(|(_, known)| *known == stored);
        found.map(|&(number, _)| Self(number)).ok_or_else(|| {
            Error::unimplemented(format_args!("the FFI has no type for {element} elements"))
        })
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Buffer {
    pub header: Header,
    pub data_type: DataType,
    pub data: Address,
    pub rank: usize,
    pub sizes: Address,
}

/// The only `XLA_FFI_ArgType` and `XLA_FFI_RetType`.
pub(super) const BUFFER: i32 = 1;

/// `XLA_FFI_Args` and `XLA_FFI_Rets`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct BufferList {
    header: Header,
    len: usize,
    kinds: Address,
    buffers: Address,
}

impl BufferList {
    /// `kinds` has at least as many entries as `buffers`.
    pub fn new(kinds: &[i32], buffers: &[Address]) -> Self {
        let (len, kinds, buffers) =
            (buffers.len(), Address::of(kinds.as_ptr()), Address::of(buffers.as_ptr()));
        Self { header: Header::of::<Self>(), len, kinds, buffers }
    }
}

#[derive(Clone, Copy)]
#[repr(i32)]
pub(super) enum AttributeKind {
    Array = 1,
    Dictionary = 2,
    Scalar = 3,
    String = 4,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct ByteSpan {
    pub start: Address,
    pub len: usize,
}

#[repr(C)]
pub(super) struct Scalar {
    pub data_type: DataType,
    pub value: Address,
}

#[repr(C)]
pub(super) struct Array {
    pub data_type: DataType,
    pub len: usize,
    pub data: Address,
}

/// Its entries are sorted by name.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct AttributeList {
    pub header: Header,
    pub len: usize,
    pub kinds: Address,
    pub names: Address,
    pub values: Address,
}

impl AttributeList {
    pub fn empty() -> Self {
        let [kinds, names, values] = [Address::default(); 3];
        Self { header: Header::of::<Self>(), len: 0, kinds, names, values }
    }
}

/// An `XLA_FFI_ExecutionStage`. Like XLA:CPU, we have no use for the others.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Stage(i32);

impl Stage {
    pub const INSTANTIATE: Self = Self(0);
    pub const EXECUTE: Self = Self(3);
}

#[repr(C)]
pub(crate) struct CallFrame {
    pub(super) header: Header,
    api: Address,
    pub(super) context: Address,
    stage: Stage,
    pub(super) operands: BufferList,
    pub(super) results: BufferList,
    pub(super) attributes: AttributeList,
    /// Set by a handler that has not finished when it returns.
    pub(super) future: Address,
}

impl CallFrame {
    /// One with no context, buffers or attributes.
    pub(super) fn new(api: Address, stage: Stage) -> Self {
        // Handlers insist on this very size, which leaves out the last field.
        let header =
            Header { struct_size: offset_of!(Self, future), extensions: Address::default() };
        let [operands, results] = [BufferList::new(&[], &[]); 2];
        let ([context, future], attributes) = ([Address::default(); 2], AttributeList::empty());
        Self { header, api, context, stage, operands, results, attributes, future }
    }
}

/// What a handler fills in, instead of running, when its frame has a [`MetadataExtension`].
#[repr(C)]
pub(super) struct Metadata {
    pub struct_size: usize,
    pub version: Version,
    pub traits: u32,
    pub state_type: i64,
}

#[repr(C)]
pub(super) struct MetadataExtension {
    struct_size: usize,
    kind: i32,
    next: Address,
    metadata: *mut Metadata,
}

impl MetadataExtension {
    pub fn new(metadata: *mut Metadata) -> Self {
        Self { struct_size: size_of::<Self>(), kind: 1, next: Address::default(), metadata }
    }
}
