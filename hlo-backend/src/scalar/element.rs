//! Element types, and how their values move between memory and registers.

use hlo_loops::{Binary, Buffer, Builder, Memory, Type, Value};
use hlo_ops::ir::{ElementType, FloatFormat, IntegerType, Signedness};

use super::narrow;

/// An element type that can be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Bool,
    Integer(IntegerType),
    Float(FloatFormat),
    Complex(FloatFormat),
}

/// One element in registers. Only a complex number has a second part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    pub re: Value,
    pub im: Option<Value>,
}

impl From<Value> for Scalar {
    fn from(re: Value) -> Self {
        Scalar { re, im: None }
    }
}

impl Scalar {
    pub fn complex(re: Value, im: Value) -> Self {
        Scalar { re, im: Some(im) }
    }

    pub fn parts(self) -> impl Iterator<Item = Value> {
        std::iter::once(self.re).chain(self.im)
    }

    pub fn map(self, mut map: impl FnMut(Value) -> Value) -> Self {
        Scalar { re: map(self.re), im: self.im.map(map) }
    }

    pub fn select(b: &mut Builder, condition: Value, x: Self, y: Self) -> Self {
        let re = b.select(condition, x.re, y.re);
        Scalar { re, im: x.im.zip(y.im).map(|(x, y)| b.select(condition, x, y)) }
    }

    /// The registers of all `scalars`, as control statements carry them.
    pub fn flatten(scalars: &[Self]) -> Vec<Value> {
        scalars.iter().flat_map(|scalar| scalar.parts()).collect()
    }

    /// The inverse of [`Self::flatten`], for scalars of these types.
    pub fn unflatten(values: &[Value], elements: impl IntoIterator<Item = Element>) -> Vec<Self> {
        let mut next = 0;
        let take = |element: Element| {
            next += element.parts();
            element.assemble(|part| values[next - element.parts() + part])
        };
        elements.into_iter().map(take).collect()
    }
}

impl Element {
    pub const I32: Self = Self::integer(32, true);
    pub const INDEX: Self = Self::integer(64, true);

    const fn integer(width: u32, signed: bool) -> Self {
        let signedness = if signed { Signedness::Signless } else { Signedness::Unsigned };
        Element::Integer(IntegerType::new(width, signedness))
    }

    /// A quantized type counts as its storage type.
    pub fn new(element: &ElementType) -> Option<Self> {
        match *element {
            ElementType::Float(format) => Some(Element::Float(format)),
            ElementType::Complex(format) => Some(Element::Complex(format)),
            _ => match element.stored_integer()? {
                integer if integer.is_bool() => Some(Element::Bool),
                integer => (1..=64)
                    .contains(&integer.width())
                    .then(|| Self::integer(integer.width(), integer.is_signed())),
            },
        }
    }

    /// The type of the registers.
    pub fn ty(self) -> Type {
        match self {
            Element::Bool => Type::Bool,
            Element::Integer(integer) if integer.width() > 32 => Type::I64,
            Element::Integer(_) => Type::I32,
            Element::Float(FloatFormat::F64) | Element::Complex(FloatFormat::F64) => Type::F64,
            Element::Float(_) | Element::Complex(_) => Type::F32,
        }
    }

    /// The type of the same kind that fills its registers.
    pub fn widened(self) -> Self {
        match self {
            Element::Integer(integer) => Self::integer(self.ty().bits(), integer.is_signed()),
            Element::Float(format) if format.bit_width() < 32 => Element::Float(FloatFormat::F32),
            Element::Complex(format) if format.bit_width() < 32 => {
                Element::Complex(FloatFormat::F32)
            }
            _ => self,
        }
    }

    /// The type of a complex number's parts; any other type itself.
    pub fn real(self) -> Self {
        if let Element::Complex(format) = self { Element::Float(format) } else { self }
    }

    pub fn parts(self) -> usize {
        if matches!(self, Element::Complex(_)) { 2 } else { 1 }
    }

    pub fn bits(self) -> u32 {
        match self {
            Element::Bool => 1,
            Element::Integer(integer) => integer.width(),
            Element::Float(format) => format.bit_width(),
            Element::Complex(format) => 2 * format.bit_width(),
        }
    }

    pub fn bytes(self) -> usize {
        self.memory().bytes() * self.parts()
    }

    fn memory(self) -> Memory {
        let is_signed = matches!(self, Element::Integer(integer) if integer.is_signed());
        match (self.real().bits(), is_signed) {
            _ if self == Element::Bool => Memory::Bool,
            (..=8, true) => Memory::I8,
            (..=8, false) => Memory::U8,
            (..=16, true) => Memory::I16,
            (..=16, false) => Memory::U16,
            _ => self.ty().into(),
        }
    }

    pub fn assemble(self, mut part: impl FnMut(usize) -> Value) -> Scalar {
        Scalar { re: part(0), im: (self.parts() == 2).then(|| part(1)) }
    }

    /// The element that is stored as `bytes`, followed by zeros if they are too few.
    pub fn constant(self, b: &mut Builder, bytes: &[u8]) -> Scalar {
        let size = self.memory().bytes();
        self.assemble(|part| {
            let stored = bytes.iter().skip(part * size).take(size);
            let bits = stored.rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            match self.real() {
                Element::Integer(integer) => b.int(self.ty(), integer.wrap(bits.into()) as i64),
                Element::Float(format) if size < 4 => b.float(Type::F32, format.decode(bits)),
                _ => b.constant(self.ty(), bits),
            }
        })
    }

    /// Where `mask` is false, `index` may be out of bounds and the result is arbitrary.
    pub fn load(
        self,
        b: &mut Builder,
        buffer: Buffer,
        index: Value,
        mask: Option<Value>,
    ) -> Scalar {
        self.assemble(|part| {
            let index = self.part_index(b, index, part);
            let loaded = match mask {
                Some(mask) => b.load_masked(buffer, self.memory(), index, mask),
                None => b.load(buffer, self.memory(), index),
            };
            match self.real() {
                Element::Float(format) if self.real().bytes() < 4 => {
                    narrow::decode(b, loaded, format)
                }
                _ => loaded,
            }
        })
    }

    /// Stores `scalars` one after the other from the start of `buffer`.
    pub fn store_all(self, b: &mut Builder, buffer: Buffer, scalars: &[Scalar]) {
        for (at, &scalar) in (0..).zip(scalars) {
            let at = b.index(at);
            self.store(b, buffer, at, scalar, None);
        }
    }

    pub fn store(
        self,
        b: &mut Builder,
        buffer: Buffer,
        index: Value,
        value: Scalar,
        mask: Option<Value>,
    ) {
        for (part, value) in value.parts().enumerate() {
            let index = self.part_index(b, index, part);
            let stored = match self.real() {
                Element::Float(format) if self.real().bytes() < 4 => {
                    narrow::encode(b, value, format)
                }
                _ => value,
            };
            match mask {
                Some(mask) => b.store_masked(buffer, self.memory(), index, stored, mask),
                None => b.store(buffer, self.memory(), index, stored),
            }
        }
    }

    fn part_index(self, b: &mut Builder, index: Value, part: usize) -> Value {
        if self.parts() == 1 {
            return index;
        }
        let first = b.binary_int(Binary::Mul, index, 2);
        b.binary_int(Binary::Add, first, part as i64)
    }
}
