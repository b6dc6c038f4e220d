//! The attributes of a custom call, in the form in which handlers read them.

use hlo_backend::Tensor;
use hlo_ops::dialects::stablehlo::{CustomCall, CustomCallApiVersion};
use hlo_ops::ir::{Attribute, Dictionary, ElementType};

use super::abi::{Array, AttributeKind, AttributeList, ByteSpan, DataType, Scalar};
use crate::device::Address;
use crate::error::{Error, Result};

/// What the call passes to its handler. `None` if it uses the untyped ABI.
pub(crate) fn config(op: CustomCall<'_>) -> Option<Dictionary> {
    // JAX marks a typed call only by the first of these.
    match (op.attribute("mhlo.backend_config"), op.backend_config()) {
        (Some(Attribute::Dictionary(entries)), _) | (_, Some(Attribute::Dictionary(entries))) => {
            Some(entries.clone())
        }
        _ => (op.api_version() == CustomCallApiVersion::ApiVersionTypedFfi).then(Dictionary::new),
    }
}

pub(super) struct Attributes {
    pub list: AttributeList,
    _memory: Memory,
}

impl Attributes {
    pub fn new(entries: &Dictionary) -> Result<Self> {
        let mut memory = Memory::default();
        Ok(Self { list: memory.list(entries)?, _memory: memory })
    }
}

/// Owns all that a list points to.
#[derive(Default)]
struct Memory(Vec<Box<dyn Send + Sync>>);

impl Memory {
    fn keep<T: Send + Sync + 'static>(&mut self, items: Vec<T>) -> Address {
        let start = Address::of(items.as_ptr());
        self.0.push(Box::new(items));
        start
    }

    fn list(&mut self, entries: &Dictionary) -> Result<AttributeList> {
        let (mut kinds, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        // A dictionary is sorted already.
        for (name, value) in entries.iter() {
            let (kind, value) = self
                .value(value)
                .map_err(|error| Error::invalid(format_args!("in attribute `{name}`, {error}")))?;
            kinds.push(kind);
            names.push(self.text(name.as_bytes()));
            values.push(value);
        }
        let (kinds, names, values) = (self.keep(kinds), self.keep(names), self.keep(values));
        Ok(AttributeList { len: entries.len(), kinds, names, values, ..AttributeList::empty() })
    }

    fn value(&mut self, value: &Attribute) -> Result<(AttributeKind, Address)> {
        match value {
            Attribute::Bool(flag) => self.scalar(&ElementType::I1, u64::from(*flag)),
            Attribute::Integer(integer) => self.scalar(integer.ty(), integer.value() as u64),
            Attribute::Float(float) => {
                self.scalar(&ElementType::Float(float.format()), float.bits())
            }
            Attribute::String(text) => Ok((AttributeKind::String, self.text(text.as_bytes()))),
            Attribute::Dims(values) => self.array(Tensor::from_slice(&[values.len()], values)?),
            Attribute::Bools(values) => self.array(Tensor::from_slice(&[values.len()], values)?),
            Attribute::DenseArray(array) => self.array(Tensor::from_constant(array.elements())?),
            Attribute::Elements(elements) => self.array(Tensor::from_constant(elements)?),
            Attribute::Dictionary(entries) => {
                let list = self.list(entries)?;
                Ok((AttributeKind::Dictionary, self.keep(vec![list])))
            }
            _ => Err(Error::invalid(format_args!(
                "{value} is not a number, a string, an array of numbers or a dictionary"
            ))),
        }
    }

    /// Some handlers count on a zero after the end, which XLA's strings have.
    fn text(&mut self, text: &[u8]) -> Address {
        let start = self.keep([text, &[0]].concat());
        self.keep(vec![ByteSpan { start, len: text.len() }])
    }

    fn scalar(&mut self, element: &ElementType, bits: u64) -> Result<(AttributeKind, Address)> {
        let scalar =
            Scalar { data_type: DataType::of(element)?, value: self.keep(vec![bits.to_le()]) };
        Ok((AttributeKind::Scalar, self.keep(vec![scalar])))
    }

    fn array(&mut self, tensor: Tensor) -> Result<(AttributeKind, Address)> {
        let (data_type, data) = (DataType::of(tensor.element())?, tensor.as_bytes().as_ptr());
        let array = Array { data_type, len: tensor.len(), data: Address::of(data) };
        self.0.push(Box::new(tensor));
        Ok((AttributeKind::Array, self.keep(vec![array])))
    }
}
