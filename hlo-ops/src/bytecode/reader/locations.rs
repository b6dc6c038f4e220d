//! Locations. Those of ops are call stacks, which are too deep to decode by recursion.

use std::sync::Arc;

use smallvec::SmallVec;

use super::Result;
use super::cursor::Cursor;
use super::entries::Entries;
use crate::bytecode::forms::{AttributeForm, LocationForm};
use crate::ir::{Attribute, DebugLocation, Diagnostic};
use crate::text::parse::MAX_LOCATION_DEPTH;

fn too_deep() -> Diagnostic {
    Diagnostic::unlocated(format!("this location is nested more than {MAX_LOCATION_DEPTH} deep"))
}

impl Entries<'_> {
    /// Reads the location of an op or an argument. Its parts are shared, so its size is free.
    pub fn location(&mut self, cursor: &mut Cursor<'_>) -> Result<Arc<DebugLocation>> {
        let root = cursor.index(self.attributes.len(), "attribute")?;
        // Each location with its level, and whether its children have been decoded.
        let mut pending = SmallVec::<[_; 16]>::from_slice(&[(root, 1, false)]);
        while let Some((index, level, is_ready)) = pending.pop() {
            if self.attributes[index].is_some() {
                continue;
            } else if level > MAX_LOCATION_DEPTH {
                return Err(too_deep());
            }
            let entry = &self.file.attributes[index];
            let form = if is_ready { None } else { self.attribute_form(entry)? };
            let Some((&AttributeForm::Location(form), mut rest)) = form else {
                self.new_attribute(index)?;
                continue;
            };
            pending.push((index, level, true));
            let children = match form {
                LocationForm::CallSite => 2,
                LocationForm::Named => rest.number().map(|_name| 1)?,
                LocationForm::Fused | LocationForm::FusedWithMetadata => rest.count()?,
                LocationForm::File | LocationForm::Range | LocationForm::Unknown => 0,
            };
            for _ in 0..children {
                pending.push((rest.index(self.attributes.len(), "attribute")?, level + 1, false));
            }
            // Only a location that holds itself is waited for more often than the file has bytes.
            if pending.len() > self.file.length {
                return Err(too_deep());
            }
        }
        self.known_location(root, cursor)
    }

    fn known_location(&mut self, index: usize, at: &Cursor<'_>) -> Result<Arc<DebugLocation>> {
        match &self.attributes[index] {
            Some((_, extent)) if extent.depth > MAX_LOCATION_DEPTH => Err(too_deep()),
            Some((Attribute::Location(location), extent)) => {
                self.parts.include(*extent);
                Ok(location.clone())
            }
            _ => Err(at.damaged("expected a location")),
        }
    }

    fn child(&mut self, cursor: &mut Cursor<'_>) -> Result<Arc<DebugLocation>> {
        let index = cursor.index(self.attributes.len(), "attribute")?;
        if self.attributes[index].is_none() {
            self.new_attribute(index)?;
        }
        self.known_location(index, cursor)
    }

    /// The name of a file or a function, which thousands of locations may share.
    fn location_name(&mut self, cursor: &mut Cursor<'_>) -> Result<Arc<str>> {
        let index = cursor.index(self.attributes.len(), "attribute")?;
        let Attribute::String(name) = self.attribute_at(index)? else {
            return Err(cursor.damaged("expected a string"));
        };
        let shared = self.location_names.entry(index);
        Ok(shared.or_insert_with(|| String::from_utf8_lossy(name.as_bytes()).into()).clone())
    }

    pub fn decode_location(
        &mut self,
        form: LocationForm,
        cursor: &mut Cursor<'_>,
    ) -> Result<Attribute> {
        let location = match form {
            LocationForm::Unknown => DebugLocation::Unknown,
            LocationForm::CallSite => {
                DebugLocation::CallSite { callee: self.child(cursor)?, caller: self.child(cursor)? }
            }
            LocationForm::Named => {
                let name = self.location_name(cursor)?;
                let child = Some(self.child(cursor)?);
                let child = child.filter(|child| !matches!(**child, DebugLocation::Unknown));
                DebugLocation::Named { name, child }
            }
            LocationForm::Fused | LocationForm::FusedWithMetadata => {
                let mut parts = Vec::new();
                for _ in 0..cursor.count()? {
                    parts.push(self.child(cursor)?);
                }
                let has_metadata = form == LocationForm::FusedWithMetadata;
                let metadata = has_metadata.then(|| self.attribute(cursor)).transpose()?;
                DebugLocation::Fused { metadata, parts }
            }
            LocationForm::File => file(self.location_name(cursor)?, 2, cursor)?,
            LocationForm::Range => file(self.location_name(cursor)?, cursor.number()?, cursor)?,
        };
        Ok(Attribute::Location(Arc::new(location)))
    }
}

/// Reads `count` numbers: a line, a column, and the end of a range with or without its line.
fn file(file: Arc<str>, count: u64, cursor: &mut Cursor<'_>) -> Result<DebugLocation> {
    let mut numbers = [0; 4];
    for number in numbers.iter_mut().take(count as usize) {
        *number = cursor.number()?.try_into().map_err(|_| cursor.damaged("a line is too large"))?;
    }
    let [line, column, third, fourth] = numbers;
    let end = match count {
        0..=2 => None,
        3 => Some((line, third)),
        4 => Some((third, fourth)),
        _ => return Err(cursor.damaged("a range has more than four numbers")),
    };
    Ok(DebugLocation::File { file, line, column, end: end.filter(|&end| end != (line, column)) })
}
