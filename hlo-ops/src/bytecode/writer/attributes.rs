//! Attributes.

use std::borrow::Cow;

use super::Result;
use super::buffer::Buffer;
use super::entries::{Encoding, Entries};
use crate::bytecode::forms::{AttributeForm, FieldForm};
use crate::bytecode::tables;
use crate::dialect::def::EnumDef;
use crate::dialects::stablehlo;
use crate::ir::{
    Attribute, ConstantSpelling, DenseElements, Dictionary, ElementType, StructAttr, Type,
};

/// The form of the enum or struct called `wanted`, if VHLO has one.
fn named_form(dialect: &str, wanted: &str) -> Option<&'static AttributeForm> {
    tables::VHLO.attributes.iter().map(|code| &code.form).find(|form| match form {
        AttributeForm::Enum { name, .. } | AttributeForm::Struct { name, .. } => {
            *name == wanted && dialect == stablehlo::DIALECT.name
        }
        _ => false,
    })
}

/// VHLO's twin of a symbol or of a dense array, which are a string and a tensor.
pub(super) fn vhlo_twin(value: &Attribute) -> Option<Attribute> {
    match value {
        Attribute::Symbol(symbol) if symbol.nested().len() == 0 => Some(symbol.root().into()),
        _ => value.to_dense(),
    }
}

impl Entries {
    pub fn attribute(&mut self, value: &Attribute, encoding: Encoding) -> Result<u64> {
        if let Some(bytes) = self.encode(value, encoding)? {
            return Ok(self.add_attribute(encoding, bytes));
        }
        if encoding == Encoding::Vhlo {
            // A version that holds no other dialects gets the nearest thing, as from upstream.
            if let Some(twin) = vhlo_twin(value).filter(|_| self.version < tables::OTHER_DIALECTS) {
                return self.attribute(&twin, encoding);
            }
            self.require(tables::OTHER_DIALECTS, format_args!(" for the attribute {value}"))?;
        }
        let entry = self.text(value);
        Ok(self.file.attributes.add(entry))
    }

    /// `None` for what is written as text.
    fn encode(&mut self, value: &Attribute, encoding: Encoding) -> Result<Option<Buffer>> {
        let start = |entries: &Self, form| entries.start_attribute(encoding, &form, value);
        let mut bytes;
        match value {
            Attribute::Array(items) => {
                bytes = start(self, AttributeForm::Array)?;
                bytes.count(items.len());
                for item in items.iter() {
                    bytes.number(self.attribute(item, encoding)?);
                }
            }
            Attribute::Dictionary(entries) => {
                let entries = self.named(entries, encoding)?;
                bytes = self.dictionary(&entries, encoding)?;
            }
            Attribute::String(string) => {
                bytes = start(self, AttributeForm::String)?;
                bytes.number(self.file.string(string.as_bytes()));
            }
            Attribute::Elements(elements) if stored_width(elements.element()).is_some() => {
                bytes = start(self, AttributeForm::Elements)?;
                bytes.number(self.ty(&elements.ty().clone().into(), encoding)?);
                bytes.blob(&stored_bytes(elements));
            }
            Attribute::Elements(elements) => {
                let ty = elements.ty();
                return Err(format!("has a constant of type {ty}, which cannot be written"));
            }
            _ if encoding == Encoding::Builtin => return Ok(None),
            Attribute::Bool(flag) => {
                bytes = start(self, AttributeForm::Bool)?;
                bytes.number((*flag).into());
            }
            Attribute::Integer(integer) => {
                bytes = start(self, AttributeForm::Integer)?;
                bytes.number(self.ty(&integer.ty().clone().into(), encoding)?);
                match integer.ty().bit_width() {
                    // Upstream's reader aborts on anything narrower.
                    width @ 4..=64 => bytes.bits(integer.value() as u64, width),
                    _ => return Ok(None),
                };
            }
            Attribute::Float(float) => {
                bytes = start(self, AttributeForm::Float)?;
                bytes.number(self.ty(&Type::from(ElementType::Float(float.format())), encoding)?);
                bytes.bits(float.bits(), float.format().bit_width());
            }
            Attribute::Type(ty) => {
                bytes = start(self, AttributeForm::Type)?;
                bytes.number(self.ty(ty, encoding)?);
            }
            Attribute::Enum(value) => return self.enumeration(value.def, value.case),
            Attribute::Struct(fields) => return self.structure(fields),
            _ => return Ok(None),
        }
        Ok(Some(bytes))
    }

    /// The dictionary of an op, unless it is empty: the entries that are `added`, and `others`.
    /// It is builtin, whatever the encoding of its values.
    pub fn op_dictionary(
        &mut self,
        added: Vec<(&str, u64)>,
        others: &Dictionary,
        values: Encoding,
    ) -> Result<Option<u64>> {
        let mut entries = self.named(others, values)?;
        entries.extend(added);
        if entries.is_empty() {
            return Ok(None);
        }
        entries.sort_unstable();
        let bytes = self.dictionary(&entries, Encoding::Builtin)?;
        Ok(Some(self.add_attribute(Encoding::Builtin, bytes)))
    }

    fn named<'a>(
        &mut self,
        all: &'a Dictionary,
        encoding: Encoding,
    ) -> Result<Vec<(&'a str, u64)>> {
        all.iter().map(|(name, value)| Ok((name, self.attribute(value, encoding)?))).collect()
    }

    fn dictionary(&mut self, entries: &[(&str, u64)], encoding: Encoding) -> Result<Buffer> {
        let mut bytes =
            self.start_attribute(encoding, &AttributeForm::Dictionary, &"attributes")?;
        bytes.count(entries.len());
        for &(name, value) in entries {
            // Only the properties of an unregistered op have no name.
            if name.is_empty() {
                return Err("is unregistered, so its properties cannot be written".to_owned());
            }
            bytes.number(self.attribute(&name.into(), encoding)?).number(value);
        }
        Ok(bytes)
    }

    pub fn enumeration(&self, def: &EnumDef, case: usize) -> Result<Option<Buffer>> {
        let Some(form @ AttributeForm::Enum { first, cases, .. }) =
            named_form(def.dialect, def.name)
        else {
            return Ok(None);
        };
        let what = format!("the {} {}", def.mnemonic, def.cases[case]);
        self.require(cases[case], format_args!(" for {what}"))?;
        let mut bytes = self.start_attribute(Encoding::Vhlo, form, &what)?;
        bytes.number(first + case as u64);
        Ok(Some(bytes))
    }

    fn structure(&mut self, value: &StructAttr) -> Result<Option<Buffer>> {
        let def = value.def;
        let Some(form @ AttributeForm::Struct { fields, .. }) = named_form(def.dialect, def.name)
        else {
            return Ok(None);
        };
        let what = format!("`#{}.{}`", def.dialect, def.mnemonic);
        let mut bytes = self.start_attribute(Encoding::Vhlo, form, &what)?;
        for ((form, field), given) in fields.iter().zip(def.fields).zip(value.fields.iter()) {
            match (form, given.clone().or_else(|| field.default_value())) {
                (FieldForm::Integer, Some(Attribute::Integer(it))) => {
                    bytes.signed(it.value() as i64)
                }
                (FieldForm::Integers, Some(Attribute::Dims(dims))) => bytes.signed_list(&dims),
                (FieldForm::Float, Some(Attribute::Float(it))) => bytes.double(it.value()),
                (_, None) => bytes.number(0),
                (_, Some(value)) => {
                    let twin = vhlo_twin(&value).filter(|_| *form == FieldForm::SymbolOrAttribute);
                    let index = self.attribute(&twin.unwrap_or(value), Encoding::Vhlo)?;
                    match form {
                        FieldForm::Optional => bytes.flagged(index, true),
                        FieldForm::AfterFlag => bytes.number(1).number(index),
                        _ => bytes.number(index),
                    }
                }
            };
        }
        Ok(Some(bytes))
    }
}

/// The bits of each number in a constant, if MLIR gives it as many bytes as the IR does.
fn stored_width(element: &ElementType) -> Option<u32> {
    let width = match element {
        ElementType::Complex(format) => format.bit_width(),
        ElementType::Quantized(_) => return None,
        _ => element.bit_width(),
    };
    matches!(width, 1..=8 | 16 | 32 | 64).then_some(width)
}

fn stored_bytes(elements: &DenseElements) -> Cow<'_, [u8]> {
    let bytes = match elements.spelling() {
        Some(ConstantSpelling::EmptySplat(element)) => element,
        _ => elements.raw_bytes(),
    };
    match (elements.element(), stored_width(elements.element())) {
        (&ElementType::I1, _) if elements.is_splat() => {
            vec![if bytes[0] == 0 { 0 } else { 0xff }].into()
        }
        (&ElementType::I1, _) => {
            let pack =
                |flags: &[u8]| flags.iter().rfold(0, |byte, &it| byte << 1 | u8::from(it != 0));
            bytes.chunks(8).map(pack).collect()
        }
        (_, Some(width @ ..8)) => bytes.iter().map(|byte| byte & ((1 << width) - 1)).collect(),
        _ => bytes.into(),
    }
}
