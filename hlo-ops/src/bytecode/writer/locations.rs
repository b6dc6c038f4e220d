//! Locations. Those of ops are call stacks, which are too deep to encode by recursion.

use super::Result;
use super::entries::{Encoding, Entries};
use crate::bytecode::forms::{AttributeForm, LocationForm};
use crate::bytecode::tables;
use crate::ir::{DebugLocation, Location};

impl Entries {
    /// Without a `loc(...)`, an op is said to be where it was parsed or built.
    pub fn location(&mut self, location: &Location) -> Result<u64> {
        let Some(root) = location.debug() else {
            return self.location_node(&location.position().map_or(DebugLocation::Unknown, |at| {
                let (line, column) = (at.line as u32, at.column as u32);
                DebugLocation::File { file: at.file.into(), line, column, end: None }
            }));
        };
        let mut pending = vec![(&**root, false)];
        while let Some((location, is_ready)) = pending.pop() {
            if self.locations.contains_key(&(location as *const _)) {
                continue;
            }
            if is_ready {
                let index = self.location_node(location)?;
                self.locations.insert(location, index);
            } else {
                pending.push((location, true));
                pending.extend(location.children().into_iter().map(|child| (&**child, false)));
            }
        }
        Ok(self.known(root))
    }

    fn known(&self, location: &DebugLocation) -> u64 {
        self.locations[&(location as *const _)]
    }

    /// Adds a location whose children have been added.
    fn location_node(&mut self, location: &DebugLocation) -> Result<u64> {
        let mut name = |name: &str| self.attribute(&name.into(), Encoding::Builtin);
        let (form, numbers) = match location {
            DebugLocation::Unknown => (LocationForm::Unknown, Vec::new()),
            DebugLocation::File { file, line, column, end } => {
                let (file, line, column) = (name(file)?, u64::from(*line), u64::from(*column));
                match end.filter(|_| self.version >= tables::RANGE_LOCATIONS) {
                    Some((last, end)) => {
                        (LocationForm::Range, vec![file, 4, line, column, last.into(), end.into()])
                    }
                    None => (LocationForm::File, vec![file, line, column]),
                }
            }
            DebugLocation::Named { name: text, child } => {
                let name = name(text)?;
                let child = match child {
                    Some(child) => self.known(child),
                    None => self.location_node(&DebugLocation::Unknown)?,
                };
                (LocationForm::Named, vec![name, child])
            }
            DebugLocation::CallSite { callee, caller } => {
                (LocationForm::CallSite, vec![self.known(callee), self.known(caller)])
            }
            DebugLocation::Fused { metadata, parts } => {
                let mut numbers = vec![parts.len() as u64];
                numbers.extend(parts.iter().map(|part| self.known(part)));
                match metadata {
                    Some(metadata) => {
                        numbers.push(self.attribute(metadata, Encoding::Builtin)?);
                        (LocationForm::FusedWithMetadata, numbers)
                    }
                    None => (LocationForm::Fused, numbers),
                }
            }
        };
        let form = AttributeForm::Location(form);
        let mut bytes = self.start_attribute(Encoding::Builtin, &form, &"a location")?;
        numbers.into_iter().for_each(|number| _ = bytes.number(number));
        Ok(self.add_attribute(Encoding::Builtin, bytes))
    }
}
