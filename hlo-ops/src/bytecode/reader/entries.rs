//! The tables of attributes and types. Each entry is decoded once, when it is first used.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::sections::{Entry, File};
use super::{ADVICE, Result};
use crate::bytecode::forms::{AttributeForm, Code, Codes};
use crate::ir::{Attribute, Diagnostic, Type};
use crate::text::ParseOptions;

/// The nesting and the size of an entry once all that it refers to is written out.
///
/// Entries share their parts, but whatever compares, hashes or prints one visits each use.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub depth: usize,
    pub bytes: usize,
}

impl Extent {
    pub fn include(&mut self, part: Self) {
        self.depth = self.depth.max(part.depth);
        self.bytes = self.bytes.saturating_add(part.bytes);
    }
}

pub(super) struct Entries<'b> {
    pub file: &'b File<'b>,
    pub options: &'b ParseOptions,
    pub attributes: Vec<Option<(Attribute, Extent)>>,
    types: Vec<Option<(Type, Extent)>>,
    pub location_names: FxHashMap<usize, Arc<str>>,
    /// How many regions and entries enclose what is being read.
    pub depth: usize,
    /// The parts so far of the entry that is being decoded.
    pub parts: Extent,
    copied: usize,
    budget: usize,
}

impl<'b> Entries<'b> {
    pub fn new(file: &'b File<'b>, options: &'b ParseOptions) -> Self {
        Self {
            file,
            options,
            attributes: vec![None; file.attributes.len()],
            types: vec![None; file.types.len()],
            location_names: FxHashMap::default(),
            depth: 0,
            parts: Extent::default(),
            copied: 0,
            budget: options.limits.expansion_budget(file.length),
        }
    }

    /// Checks that there is room to go `levels` deeper.
    pub fn reach(&self, levels: usize) -> Result<()> {
        let limit = self.options.limits.nesting;
        if self.depth + levels <= limit {
            return Ok(());
        }
        let message = format!("this is nested more than {limit} deep (the limit `nesting`)");
        Err(Diagnostic::unlocated(message))
    }

    /// Accounts for a use of something of `extent`.
    fn charge(&mut self, extent: Extent) -> Result<()> {
        self.parts.include(extent);
        self.check_size(extent.bytes)?;
        self.reach(extent.depth)
    }

    /// Checks what the entry that is being decoded has used so far, before that is copied.
    pub fn check_parts(&self) -> Result<()> {
        self.check_size(self.parts.bytes)
    }

    /// Accounts for memory that holds a part of the file once more.
    pub fn charge_copy(&mut self, bytes: usize) -> Result<()> {
        self.copied = self.copied.saturating_add(bytes);
        self.check_size(self.copied)
    }

    fn check_size(&self, bytes: usize) -> Result<()> {
        if bytes <= self.budget {
            return Ok(());
        }
        Err(Diagnostic::unlocated(format!(
            "attributes or types expand to more than {} bytes (the limit `alias_expansion`)",
            self.budget
        )))
    }

    /// Starts on an entry, and returns the parts of the one that uses it.
    fn enter(&mut self, entry: &Entry<'_>) -> Result<Extent> {
        // An entry that holds itself ends here.
        self.reach(1)?;
        self.depth += 1;
        Ok(std::mem::replace(&mut self.parts, Extent { depth: 0, bytes: entry.bytes.rest().len() }))
    }

    /// Ends an entry, and returns its extent.
    fn leave(&mut self, outer: Extent) -> Extent {
        self.depth -= 1;
        let parts = std::mem::replace(&mut self.parts, outer);
        Extent { depth: parts.depth + 1, ..parts }
    }

    pub fn string(&mut self, cursor: &mut Cursor<'_>) -> Result<&'b [u8]> {
        let string = self.file.strings[cursor.index(self.file.strings.len(), "string")?];
        self.charge_copy(string.len())?;
        self.charge(Extent { depth: 0, bytes: string.len() }).map(|()| string)
    }

    pub fn attribute(&mut self, cursor: &mut Cursor<'_>) -> Result<Attribute> {
        let index = cursor.index(self.attributes.len(), "attribute")?;
        self.attribute_at(index)
    }

    pub fn optional_attribute(&mut self, cursor: &mut Cursor<'_>) -> Result<Option<Attribute>> {
        let Some(index) = cursor.optional()? else { return Ok(None) };
        self.attribute_at(cursor.check_index(index, self.attributes.len(), "attribute")?).map(Some)
    }

    pub fn attribute_at(&mut self, index: usize) -> Result<Attribute> {
        let (value, extent) = match self.attributes[index].clone() {
            Some(known) => known,
            None => self.new_attribute(index)?,
        };
        self.charge(extent).map(|()| value)
    }

    pub fn new_attribute(&mut self, index: usize) -> Result<(Attribute, Extent)> {
        let entry = &self.file.attributes[index];
        let decoded = match self.attribute_form(entry)? {
            None => self.parse(entry)?,
            Some((form, mut cursor)) => {
                let outer = self.enter(entry)?;
                let value = self.decode_attribute(form, &mut cursor)?;
                cursor.expect_end()?;
                (value, self.leave(outer))
            }
        };
        Ok(self.attributes[index].insert(decoded).clone())
    }

    /// The form of an attribute and what follows its code, unless it is text.
    pub fn attribute_form(
        &self,
        entry: &Entry<'b>,
    ) -> Result<Option<(&'static AttributeForm, Cursor<'b>)>> {
        self.form(entry, "attribute", |codes| codes.attributes)
    }

    pub fn ty(&mut self, cursor: &mut Cursor<'_>) -> Result<Type> {
        let index = cursor.number()?;
        self.type_at(index, cursor)
    }

    pub fn type_at(&mut self, index: u64, cursor: &Cursor<'_>) -> Result<Type> {
        let index = cursor.check_index(index, self.types.len(), "type")?;
        let (ty, extent) = match self.types[index].clone() {
            Some(known) => known,
            None => self.new_type(index)?,
        };
        self.charge(extent).map(|()| ty)
    }

    fn new_type(&mut self, index: usize) -> Result<(Type, Extent)> {
        let entry = &self.file.types[index];
        let decoded = match self.form(entry, "type", |codes| codes.types)? {
            None => match self.parse(entry)? {
                (Attribute::Type(ty), extent) => (ty, extent),
                _ => return Err(entry.bytes.damaged("expected a type")),
            },
            Some((form, mut cursor)) => {
                let outer = self.enter(entry)?;
                let ty = self.decode_type(form, &mut cursor)?;
                cursor.expect_end()?;
                (ty, self.leave(outer))
            }
        };
        Ok(self.types[index].insert(decoded).clone())
    }

    fn form<Form>(
        &self,
        entry: &Entry<'b>,
        what: &str,
        table: fn(&'static Codes) -> &'static [Code<Form>],
    ) -> Result<Option<(&'static Form, Cursor<'b>)>> {
        let Some(dialect) = entry.dialect else { return Ok(None) };
        let (dialect, mut cursor) = (&self.file.dialects[dialect], entry.bytes);
        let (codes, code) = (dialect.codes.map_or(&[][..], table), cursor.number()?);
        match codes.binary_search_by_key(&code, |known| known.code) {
            Ok(at) => Ok(Some((&codes[at].form, cursor))),
            Err(_) => Err(Diagnostic::unlocated(format!(
                "the {what} with code {code} of the dialect `{}` cannot be read from bytecode",
                dialect.name
            ))
            .with_note(ADVICE)),
        }
    }

    /// Reads an entry that its dialect has no encoding for.
    fn parse(&self, entry: &Entry<'b>) -> Result<(Attribute, Extent)> {
        let mut cursor = entry.bytes;
        let text = str::from_utf8(cursor.terminated()?);
        let text = text.map_err(|_| entry.bytes.damaged("text is not UTF-8"))?;
        let (value, depth) = self.options.parse_attribute(text, self.depth).map_err(|error| {
            Diagnostic::unlocated(error.message())
                .with_note(format!("in `{}`", text.escape_debug()))
        })?;
        Ok((value, Extent { depth, bytes: text.len() }))
    }
}
