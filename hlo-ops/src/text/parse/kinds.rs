//! Attributes that a spec describes: enums, structs, and the bare form of each kind.

use super::canonical::dialect_text;
use super::{Parser, Result, closest, suggestion};
use crate::dialect::def::{AttributeKind, EnumDef, Spelling, StructDef};
use crate::ir::{Attribute, ElementType, FloatAttr, IntegerAttr, StringAttr};

/// The fields of a struct attribute that is being read.
pub struct Fields {
    def: &'static StructDef,
    values: Vec<Option<Attribute>>,
}

impl Fields {
    pub(super) fn new(def: &'static StructDef) -> Self {
        Self { def, values: vec![None; def.fields.len()] }
    }

    /// Sets the field called `name`.
    ///
    /// # Panics
    /// If the struct's spec has no such field.
    pub fn set(&mut self, name: &str, value: impl Into<Attribute>) {
        let index = self.def.fields.iter().position(|field| field.name == name);
        self.values[index.expect("the hook names a field of its struct")] = Some(value.into());
    }
}

impl Parser<'_> {
    /// Reads what starts with `#`.
    pub(super) fn dialect_attribute(&mut self) -> Result<Attribute> {
        let start = self.offset();
        let name = self.sigil_name(b'#', "an attribute")?;
        let (dialect, dotted) = name[1..].split_once('.').unwrap_or((&name[1..], ""));
        if dotted.is_empty() && !self.has_body() {
            return self.expand_alias(name, start);
        }
        let body = self.cursor;
        if let Some(dialect) = self.registry.dialect(dialect) {
            let spaced = dotted.is_empty() && self.eat("<");
            // An enum was once quoted: `#mhlo<"precision HIGH">`.
            let quoted = spaced && self.eat("\"");
            let mnemonic = if spaced { self.advance(self.peek_identifier().len()) } else { dotted };
            let known = if let Some(def) = dialect.enums.iter().find(|def| def.mnemonic == mnemonic)
            {
                Some(self.enum_case(def))
            } else {
                let def = dialect.structs.iter().find(|def| def.mnemonic == mnemonic);
                def.map(|def| self.struct_body(def))
            };
            if let Some(parsed) = known {
                let ends = &["\"", ">"][usize::from(!quoted) + usize::from(!spaced)..];
                let closed = parsed.and_then(|value| self.expect_all(ends).map(|()| value));
                return closed.map_err(|error| self.note_place(error, "in the attribute", start));
            }
            let enums = dialect.enums.iter().map(|def| def.mnemonic);
            let mnemonics = enums.chain(dialect.structs.iter().map(|def| def.mnemonic));
            // Anything but a misspelling is kept: it may be newer than the spec.
            if let near @ Some(_) = closest(mnemonic, mnemonics) {
                let message =
                    format!("unknown {} attribute `{mnemonic}`{}", dialect.name, suggestion(near));
                return Err(self.error_at(start, message));
            }
            self.cursor = body;
        }
        let body = if self.has_body() { self.bracketed_text()? } else { String::new() };
        self.opaque_attribute(dialect_text(name, &body))
    }

    /// Reads `CASE` or `<CASE>`.
    fn enum_case(&mut self, def: &'static EnumDef) -> Result<Attribute> {
        let bracketed = def.spelling == Spelling::Dotted && self.eat("<");
        let case = self.peek_identifier();
        let Some(value) = def.parse_case(case) else {
            return Err(self.unexpected(&format!("one of {}", def.cases.join(", "))));
        };
        self.advance(case.len());
        if bracketed {
            self.expect(">")?;
        }
        Ok(value)
    }

    fn struct_body(&mut self, def: &'static StructDef) -> Result<Attribute> {
        let (start, mut fields) = (self.offset(), Fields::new(def));
        let bracketed = def.is_bracketed();
        if bracketed {
            self.expect("<")?;
        }
        match &def.syntax {
            Some(hook) => (hook.parse)(self, &mut fields)?,
            None => self.named_fields(&mut fields)?,
        }
        if bracketed && !self.eat(">") {
            return Err(self.expected(if def.syntax.is_some() { "`>`" } else { "`,` or `>`" }));
        }
        self.finish_struct(fields, start)
    }

    pub(super) fn finish_struct(&self, fields: Fields, start: usize) -> Result<Attribute> {
        let checked = fields.def.check(fields.values);
        checked.map(Attribute::Struct).map_err(|message| self.error_at(start, message))
    }

    /// Reads `field = value, ...` in any order, up to a `>`.
    pub fn named_fields(&mut self, fields: &mut Fields) -> Result<()> {
        let names = fields.def.fields.iter().map(|field| field.name);
        while !self.is_at(">") {
            let start = self.offset();
            let name = self.identifier("the name of a field, or `>`")?;
            let Some(index) = names.clone().position(|known| known == name) else {
                let hint = suggestion(closest(name, names.clone()));
                let all = names.collect::<Vec<_>>().join(", ");
                let error = self.error_at(start, format!("unknown field `{name}`{hint}"));
                return Err(error.with_note(format!("the fields are {all}")));
            };
            if fields.values[index].is_some() {
                return Err(self.error_at(start, format!("the field `{name}` is given twice")));
            }
            self.expect("=")?;
            fields.values[index] = Some(self.bare_attribute(fields.def.fields[index].kind)?);
            if !self.eat(",") {
                break;
            }
        }
        Ok(())
    }

    /// Reads an attribute without what its `kind` already says, such as a type or a mnemonic.
    pub(super) fn bare_attribute(&mut self, kind: AttributeKind) -> Result<Attribute> {
        if self.is_at("#") || self.is_at("array") {
            return self.attribute();
        }
        Ok(match (kind, kind.number_type()) {
            (_, Some(ElementType::Float(format))) => {
                Attribute::Float(FloatAttr::from_bits(self.float(format)?, format))
            }
            (_, Some(ElementType::Integer(ty))) => {
                let start = self.offset();
                let value = self.integer()?;
                if !ty.range().contains(&value) {
                    return Err(self.error_at(start, format!("expected {kind}, found {value}")));
                }
                Attribute::Integer(IntegerAttr::new(value, ElementType::Integer(ty)))
            }
            (AttributeKind::Unit, _) => Attribute::Unit,
            (AttributeKind::Bool, _) => self.boolean()?.into(),
            (AttributeKind::String, _) => Attribute::String(StringAttr::new(self.string()?)),
            (AttributeKind::Type, _) => self.ty()?.into(),
            (AttributeKind::Dims, _) => Attribute::Dims(self.integer_list()?.into()),
            (AttributeKind::Bools, _) => {
                Attribute::Bools(self.list("[", "]", Self::boolean)?.into())
            }
            (AttributeKind::List(&item), _) => {
                Attribute::Array(self.list("[", "]", |parser| parser.bare_attribute(item))?.into())
            }
            // A case was once quoted: `cmpi "slt", %a, %b`.
            (AttributeKind::Enum(def), _) if self.eat("\"") => {
                let case = self.enum_case(def)?;
                self.expect("\"").map(|()| case)?
            }
            (AttributeKind::Enum(def), _) => self.enum_case(def)?,
            (AttributeKind::Struct(def), _) => self.nested(|parser| parser.struct_body(def))?,
            _ => self.attribute()?,
        })
    }
}
