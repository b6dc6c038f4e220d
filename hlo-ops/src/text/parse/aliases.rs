//! `#name = ...` and `!name = ...`, the limits on what they expand to, and bodies kept as text.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::tokens::Cursor;
use super::{Parser, Result};
use crate::ir::Attribute;
use crate::text::continues_identifier;

/// The nesting and the length of something once every alias in it is written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub depth: usize,
    pub bytes: usize,
}

#[derive(Clone)]
pub(super) struct Alias {
    /// A type alias holds an `Attribute::Type`.
    pub value: Attribute,
    pub extent: Extent,
    /// Where the value is spelled out.
    offset: usize,
}

pub(super) struct Aliases<'t> {
    /// By name, with its `#` or `!`.
    pub defined: FxHashMap<&'t str, Alias>,
    deepest: usize,
    expanded: usize,
    budget: usize,
}

impl Aliases<'_> {
    pub fn new(budget: usize) -> Self {
        Self { defined: FxHashMap::default(), deepest: 0, expanded: 0, budget }
    }
}

impl<'t> Parser<'t> {
    pub(super) fn alias_definition(&mut self) -> Result<()> {
        let (start, is_type) = (self.offset(), self.is_at("!"));
        let name = self.sigil_name(if is_type { b'!' } else { b'#' }, "the name of an alias")?;
        if name.contains('.') {
            return Err(self.error_at(start, "the name of an alias cannot contain `.`"));
        }
        self.expect("=")?;
        let offset = self.peek_alias().map_or(self.offset(), |alias| alias.offset);
        let (value, extent) = if !is_type && self.is_at("loc") {
            let (location, extent) = self.location()?;
            (Attribute::Location(location), extent)
        } else {
            self.measured(
                |parser| if is_type { parser.ty().map(Into::into) } else { parser.attribute() },
            )?
        };
        match self.aliases.defined.insert(name, Alias { value, extent, offset }) {
            Some(_) => Err(self.error_at(start, format!("the alias `{name}` is already defined"))),
            None => Ok(()),
        }
    }

    /// What `parse` reads, with its extent.
    pub(super) fn measured<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Extent)> {
        let (from, before) = (self.offset(), self.aliases.expanded);
        let deepest = std::mem::replace(&mut self.aliases.deepest, self.depth);
        let value = parse(self)?;
        let bytes = (self.cursor.end_of_last - from).saturating_add(self.aliases.expanded - before);
        let extent = Extent { depth: self.aliases.deepest - self.depth, bytes };
        self.aliases.deepest = self.aliases.deepest.max(deepest);
        Ok((value, extent))
    }

    /// The alias whose name starts `skip` bytes on, with the length of that name.
    fn alias_ahead(&self, skip: usize) -> Option<(&Alias, usize)> {
        self.rest().get(skip).filter(|sigil| matches!(sigil, b'#' | b'!'))?;
        let length = 1 + self.span(skip + 1, continues_identifier);
        let alias = self.aliases.defined.get(&self.text[self.offset() + skip..][..length])?;
        (self.rest().get(skip + length) != Some(&b'<')).then_some((alias, length))
    }

    fn peek_alias(&self) -> Option<&Alias> {
        self.alias_ahead(0).map(|(alias, _)| alias)
    }

    /// The value of the alias `name`, which is used at `offset`.
    pub(super) fn expand_alias(&mut self, name: &str, offset: usize) -> Result<Attribute> {
        let Some(alias) = self.aliases.defined.get(name).cloned() else {
            return Err(self.error_at(offset, format!("the alias `{name}` is not defined")));
        };
        // The level of a type or attribute has been counted where its name stands.
        let counted = usize::from(!matches!(alias.value, Attribute::Location(_)));
        let depth = alias.extent.depth.saturating_sub(counted);
        self.charge(Extent { depth, ..alias.extent }, offset)?;
        Ok(alias.value)
    }

    /// Runs `parse` on what is next or, if that is an alias, on its definition. `None` consumes nothing.
    pub(super) fn through_alias<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some((alias, length)) = self.alias_ahead(0) else { return parse(self) };
        let (here, definition) = (self.cursor, Cursor::at(alias.offset));
        self.charge(alias.extent, self.offset())?;
        self.cursor = definition;
        let parsed = parse(self)?;
        self.cursor = here;
        if parsed.is_some() {
            self.advance(length);
        }
        Ok(parsed)
    }

    /// Accounts for something of `extent` at `offset`.
    pub(super) fn charge(&mut self, extent: Extent, offset: usize) -> Result<()> {
        self.aliases.expanded = self.aliases.expanded.saturating_add(extent.bytes);
        if self.aliases.expanded > self.aliases.budget {
            let budget = self.aliases.budget;
            let message =
                format!("aliases expand to more than {budget} bytes (the limit `alias_expansion`)");
            return Err(self.error_at(offset, message));
        }
        self.reach(extent.depth, offset)
    }

    /// Accounts for going `levels` deeper at `offset`.
    pub(super) fn reach(&mut self, levels: usize, offset: usize) -> Result<()> {
        self.aliases.deepest = self.aliases.deepest.max(self.depth + levels);
        let limit = self.limits.nesting;
        if self.depth + levels > limit {
            let message = format!("this is nested more than {limit} deep (the limit `nesting`)");
            return Err(self.error_at(offset, message));
        }
        Ok(())
    }

    /// Reads from an opening bracket to its match, and returns that text with aliases written out.
    pub fn bracketed_text(&mut self) -> Result<String> {
        let (rest, start) = (self.rest(), self.offset());
        if !matches!(self.peek(), Some(b'<' | b'[' | b'(' | b'{')) {
            return Err(self.expected("`<`"));
        }
        let (mut text, mut closers) = (String::new(), Vec::new());
        let (mut copied, mut at) = (0, 0);
        while at == 0 || !closers.is_empty() {
            let mut length = 1;
            match rest[at..] {
                [] => return Err(self.error("this bracket is never closed")),
                [b'-', b'>', ..] | [b'<', b'=', ..] if at > 0 => length = 2,
                [b'"', ..] => length = self.string_length(at)?,
                [b'<', ..] => closers.push(b'>'),
                [b'[', ..] => closers.push(b']'),
                [b'(', ..] => closers.push(b')'),
                [b'{', ..] => closers.push(b'}'),
                [byte, ..] if closers.last() == Some(&byte) => drop(closers.pop()),
                [b']' | b')' | b'}', ..] => {
                    return Err(self.error_at(start + at, "this bracket matches no other"));
                }
                _ => {
                    if let Some((alias, name_length)) = self.alias_ahead(at) {
                        let Alias { value, extent, .. } = alias.clone();
                        self.charge(extent, start + at)?;
                        let _ = write!(text, "{}{value}", &self.text[start + copied..start + at]);
                        (length, copied) = (name_length, at + name_length);
                    }
                }
            }
            at += length;
        }
        self.check_decoded(start..start + at)?;
        text += &self.advance(at)[copied..];
        Ok(if text.contains('\r') { text.replace("\r\n", "\n") } else { text })
    }

    /// Whether a `<` touches the token that was just read.
    pub(super) fn has_body(&self) -> bool {
        self.is_at("<") && self.cursor.end_of_last == self.offset()
    }
}
