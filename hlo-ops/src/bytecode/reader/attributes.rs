//! The attributes of VHLO and of the builtin dialect.

use super::cursor::Cursor;
use super::entries::Entries;
use super::{ADVICE, Result, elements};
use crate::bytecode::forms::{AttributeForm, FieldForm};
use crate::dialects::stablehlo;
use crate::ir::{
    Attribute, Diagnostic, Dictionary, ElementType, FloatAttr, IntegerAttr, StringAttr, SymbolRef,
    Type,
};

/// VHLO writes a symbol as a string.
pub(super) fn string_to_symbol(value: Attribute) -> Attribute {
    value.as_str().map(SymbolRef::new).map_or(value, Attribute::Symbol)
}

impl Entries<'_> {
    /// Each form that holds other attributes has its own function, to keep this frame small.
    pub fn decode_attribute(
        &mut self,
        form: &AttributeForm,
        cursor: &mut Cursor<'_>,
    ) -> Result<Attribute> {
        match *form {
            AttributeForm::Array => self.array(cursor),
            AttributeForm::Bool => boolean(cursor),
            AttributeForm::Bounds => Ok(Attribute::Dims(cursor.signed_list()?.into())),
            AttributeForm::DenseArray => elements::array(self.ty(cursor)?, cursor),
            AttributeForm::Dictionary => self.dictionary(cursor),
            AttributeForm::Elements => elements::tensor(self.ty(cursor)?, cursor),
            AttributeForm::Float | AttributeForm::Integer => number(self.ty(cursor)?, cursor),
            AttributeForm::NestedSymbol => self.symbol(true, cursor),
            AttributeForm::Resource => self.resource(cursor),
            AttributeForm::String => Ok(Attribute::String(StringAttr::new(self.string(cursor)?))),
            AttributeForm::Symbol => self.symbol(false, cursor),
            AttributeForm::Type => self.ty(cursor).map(Attribute::Type),
            AttributeForm::Unit => Ok(Attribute::Unit),
            AttributeForm::Enum { name, first, .. } => enumeration(name, first, cursor),
            AttributeForm::Struct { name, fields } => self.structure(name, fields, cursor),
            AttributeForm::Location(form) => self.decode_location(form, cursor),
            AttributeForm::Shardy(form) => self.shardy(form, cursor),
            AttributeForm::Unsupported(what) => Err(unsupported(what)),
        }
    }

    pub fn string_attribute(&mut self, cursor: &mut Cursor<'_>) -> Result<StringAttr> {
        match self.attribute(cursor)? {
            Attribute::String(string) => self.check_parts().map(|()| string),
            _ => Err(cursor.damaged("expected a string")),
        }
    }

    fn array(&mut self, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let mut items = Vec::new();
        for _ in 0..cursor.count()? {
            items.push(self.attribute(cursor)?);
        }
        Ok(Attribute::Array(items.into()))
    }

    fn dictionary(&mut self, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let mut entries = Vec::new();
        for _ in 0..cursor.count()? {
            entries.push((self.string_attribute(cursor)?, self.attribute(cursor)?));
        }
        let named = entries.iter().filter_map(|(name, value)| {
            Some((name.as_str().filter(|name| !name.is_empty())?, value.clone()))
        });
        let dictionary: Dictionary = named.collect();
        if dictionary.len() < entries.len() {
            return Err(cursor.damaged("a name in a dictionary is empty, repeated or not UTF-8"));
        }
        Ok(dictionary.into())
    }

    fn symbol(&mut self, is_nested: bool, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let root = self.string_attribute(cursor)?;
        let root = root.as_str().ok_or_else(|| cursor.damaged("a symbol is not UTF-8"))?;
        let mut symbol = SymbolRef::new(root);
        let count = if is_nested { cursor.count()? } else { 0 };
        self.reach(count)?;
        for _ in 0..count {
            let Attribute::Symbol(inner) = self.attribute(cursor)? else {
                return Err(cursor.damaged("expected a symbol"));
            };
            symbol = symbol.nest(inner.root());
        }
        Ok(symbol.into())
    }

    fn structure(
        &mut self,
        name: &str,
        forms: &[FieldForm],
        cursor: &mut Cursor<'_>,
    ) -> Result<Attribute> {
        let def = stablehlo::DIALECT.structs.iter().find(|def| def.name == name);
        let def = def.expect("`regen` checks the name");
        let mut fields = Vec::with_capacity(forms.len());
        for form in forms {
            fields.push(match form {
                FieldForm::Integer => Some(cursor.signed()?.into()),
                FieldForm::Integers => Some(Attribute::Dims(cursor.signed_list()?.into())),
                FieldForm::Float => Some(cursor.double()?.into()),
                FieldForm::Byte => Some((cursor.byte()? != 0).into()),
                FieldForm::String => Some(Attribute::String(StringAttr::new(self.string(cursor)?))),
                FieldForm::Type => Some(self.ty(cursor)?.into()),
                FieldForm::Attributes => Some(self.array(cursor)?),
                FieldForm::AfterByte if cursor.byte()? == 0 => None,
                FieldForm::Optional => self.optional_attribute(cursor)?,
                FieldForm::AfterFlag if cursor.number()? == 0 => None,
                FieldForm::Attribute | FieldForm::AfterFlag | FieldForm::AfterByte => {
                    Some(self.attribute(cursor)?)
                }
                FieldForm::SymbolOrAttribute => Some(string_to_symbol(self.attribute(cursor)?)),
            });
        }
        self.check_parts()?;
        def.check(fields).map(Attribute::Struct).map_err(Diagnostic::unlocated)
    }
}

fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::unlocated(format!("{what} cannot be read from bytecode")).with_note(ADVICE)
}

fn boolean(cursor: &mut Cursor<'_>) -> Result<Attribute> {
    Ok(Attribute::Bool(cursor.index(2, "boolean")? == 1))
}

fn number(ty: Type, cursor: &mut Cursor<'_>) -> Result<Attribute> {
    Ok(match ty {
        Type::Scalar(ElementType::I1) => Attribute::Bool(cursor.bits(1)? == 1),
        Type::Scalar(ElementType::Float(format)) => {
            Attribute::Float(FloatAttr::from_bits(cursor.bits(format.bit_width())?, format))
        }
        Type::Scalar(element @ (ElementType::Integer(_) | ElementType::Index))
            if element.bit_width() <= 64 =>
        {
            Attribute::Integer(IntegerAttr::new(cursor.bits(element.bit_width())?.into(), element))
        }
        _ => return Err(unsupported(&format!("a number of type {ty}"))),
    })
}

fn enumeration(name: &str, first: u64, cursor: &mut Cursor<'_>) -> Result<Attribute> {
    let def = stablehlo::DIALECT.enums.iter().find(|def| def.name == name);
    let (def, number) = (def.expect("`regen` checks the name"), cursor.number()?);
    match number.checked_sub(first).filter(|&case| case < def.cases.len() as u64) {
        Some(case) => Ok(def.attribute(case as usize)),
        None => Err(cursor.damaged(format_args!("`{}` has no case {number}", def.mnemonic))),
    }
}
