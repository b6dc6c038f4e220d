//! `loc(...)`.

use std::sync::Arc;

use super::aliases::Extent;
use super::{Parser, Result};
use crate::ir::{Attribute, DebugLocation, Location, OpId, ValueId};

/// How long a chain of location aliases may be. Call stacks make them far deeper than other things.
pub(crate) const MAX_LOCATION_DEPTH: usize = 2048;

/// The location after an op or an argument.
#[derive(Clone, Debug, Default)]
pub(super) enum Trailing<'t> {
    #[default]
    Absent,
    Known(Arc<DebugLocation>),
    /// An alias, which is usually defined at the end of the file, and where it is used.
    Alias(&'t str, usize),
}

#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(OpId),
    Argument(ValueId),
}

/// A location that is filled in once the whole file has been read.
pub(super) struct Late<'t> {
    target: Located,
    alias: &'t str,
    offset: usize,
}

impl<'t> Parser<'t> {
    pub(super) fn trailing_location(&mut self) -> Result<Trailing<'t>> {
        let start = self.cursor;
        if !self.eat("loc") {
            return Ok(Trailing::Absent);
        }
        if self.eat("(") && self.is_at("#") {
            let offset = self.offset();
            let alias = self.sigil_name(b'#', "a location")?;
            self.expect(")")?;
            return Ok(Trailing::Alias(alias, offset));
        }
        self.cursor = start;
        Ok(Trailing::Known(self.location()?.0))
    }

    pub(super) fn attach_location(&mut self, target: Located, location: &Trailing<'t>) {
        match *location {
            Trailing::Absent => {}
            Trailing::Known(ref debug) => self.set_debug_location(target, debug.clone()),
            Trailing::Alias(alias, offset) => {
                self.late_locations.push(Late { target, alias, offset })
            }
        }
    }

    fn set_debug_location(&mut self, target: Located, debug: Arc<DebugLocation>) {
        let with_debug = |location: &Location| location.clone().with_debug(debug);
        match target {
            Located::Op(op) => {
                self.module.set_location(op, with_debug(self.module.op(op).location()))
            }
            Located::Argument(value) => {
                let location = with_debug(self.module.value(value).location());
                self.module.set_value_location(value, location);
            }
        }
    }

    pub(super) fn resolve_late_locations(&mut self) -> Result<()> {
        for Late { target, alias, offset } in std::mem::take(&mut self.late_locations) {
            let (debug, _) = self.location_alias(alias, offset)?;
            self.set_debug_location(target, debug);
        }
        Ok(())
    }

    fn location_alias(&self, name: &str, offset: usize) -> Result<(Arc<DebugLocation>, Extent)> {
        let Some(alias) = self.aliases.defined.get(name) else {
            return Err(self.error_at(offset, format!("the alias `{name}` is not defined")));
        };
        match &alias.value {
            Attribute::Location(location) => Ok((location.clone(), alias.extent)),
            _ => Err(self.error_at(offset, format!("`{name}` is not a location"))),
        }
    }

    /// Reads `loc(...)`. The aliases in it are shared rather than expanded, so they cost nothing
    /// unless the caller charges for the extent.
    pub(super) fn location(&mut self) -> Result<(Arc<DebugLocation>, Extent)> {
        let start = self.offset();
        self.expect_all(&["loc", "("])?;
        let mut extent = Extent::default();
        let location = self.inner_location(1, &mut extent)?;
        self.expect(")")?;
        if extent.depth > MAX_LOCATION_DEPTH {
            let message = format!("this location is nested more than {MAX_LOCATION_DEPTH} deep");
            return Err(self.error_at(start, message));
        }
        extent.bytes = extent.bytes.saturating_add(self.cursor.end_of_last - start);
        Ok((location, extent))
    }

    fn inner_location(&mut self, level: usize, extent: &mut Extent) -> Result<Arc<DebugLocation>> {
        extent.depth = extent.depth.max(level);
        if self.is_at("#") {
            let offset = self.offset();
            let name = self.sigil_name(b'#', "a location")?;
            let (location, inner) = self.location_alias(name, offset)?;
            extent.depth = extent.depth.max(level + inner.depth - 1);
            extent.bytes = extent.bytes.saturating_add(inner.bytes);
            return Ok(location);
        }
        if self.eat("fused") {
            return self.fused_location(level, extent).map(Arc::new);
        }
        let mut child = |parser: &mut Self| parser.nested(|p| p.inner_location(level + 1, extent));
        Ok(Arc::new(if self.eat("unknown") {
            DebugLocation::Unknown
        } else if self.eat("callsite") {
            self.expect("(")?;
            let callee = child(self)?;
            self.expect("at")?;
            let caller = child(self)?;
            self.expect(")")?;
            DebugLocation::CallSite { callee, caller }
        } else if self.is_at("\"") {
            let name = Arc::from(String::from_utf8_lossy(&self.string()?));
            if self.eat(":") {
                self.file_location(name)?
            } else {
                let child = self.eat("(").then(|| child(self)).transpose()?;
                if child.is_some() {
                    self.expect(")")?;
                }
                DebugLocation::Named { name, child }
            }
        } else {
            return Err(self.expected("a location"));
        }))
    }

    fn fused_location(&mut self, level: usize, extent: &mut Extent) -> Result<DebugLocation> {
        let mut metadata = None;
        if self.eat("<") {
            // Unlike the parts, it is written out wherever it is printed.
            let (attribute, own) = self.measured(Self::attribute)?;
            extent.depth = extent.depth.max(level + own.depth);
            extent.bytes = extent.bytes.saturating_add(own.bytes);
            metadata = Some(attribute);
            self.expect(">")?;
        }
        let part = |parser: &mut Self| parser.nested(|p| p.inner_location(level + 1, extent));
        Ok(DebugLocation::Fused { metadata, parts: self.list("[", "]", part)? })
    }

    fn file_location(&mut self, file: Arc<str>) -> Result<DebugLocation> {
        let line = self.integer()?;
        let column = if self.eat(":") { self.integer()? } else { 0 };
        let mut end = None;
        if self.eat("to") {
            let end_line = if self.is_at(":") { line } else { self.integer()? };
            self.expect(":")?;
            end = Some((end_line, self.integer()?));
        }
        Ok(DebugLocation::File { file, line, column, end })
    }
}
