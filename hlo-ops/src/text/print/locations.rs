//! `loc(...)`. Ops refer to aliases, so that a location which many share is written once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Printer;
use crate::ir::{DebugLocation, Location};

#[derive(Default)]
pub(super) struct LocationAliases {
    /// Holding each location keeps its address from being reused.
    by_address: FxHashMap<*const DebugLocation, (usize, Arc<DebugLocation>)>,
    by_text: FxHashMap<String, usize>,
    definitions: String,
}

impl LocationAliases {
    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    fn number(&self, location: &Arc<DebugLocation>) -> Option<usize> {
        self.by_address.get(&Arc::as_ptr(location)).map(|&(number, _)| number)
    }

    /// Defines `root` after all that it refers to. Call stacks are too deep for recursion.
    fn define(&mut self, root: &Arc<DebugLocation>) -> usize {
        let mut pending = vec![(root, false)];
        while let Some((location, ready)) = pending.pop() {
            if self.number(location).is_some() {
                continue;
            }
            if !ready {
                pending.push((location, true));
                pending.extend(location.children().into_iter().rev().map(|child| (child, false)));
                continue;
            }
            let mut printer = Printer::new();
            printer.location_node(location, &|printer, child| {
                printer.text("#loc").display(self.number(child).unwrap_or_default());
            });
            let fresh = self.by_text.len();
            let number = *self.by_text.entry(printer.out).or_insert_with_key(|text| {
                self.definitions += &format!("#loc{fresh} = loc({text})\n");
                fresh
            });
            self.by_address.insert(Arc::as_ptr(location), (number, location.clone()));
        }
        self.number(root).unwrap_or_default()
    }
}

impl Printer {
    /// Writes ` loc(...)` if the options ask for it. Without one of its own, that is the place in
    /// the source.
    pub(super) fn trailing_location(&mut self, location: &Location) -> &mut Self {
        if !self.options.debug_info {
            return self;
        }
        let debug = location.debug().cloned().unwrap_or_else(|| {
            Arc::new(location.position().map_or(DebugLocation::Unknown, |at| {
                let (line, column) = (at.line as u32, at.column as u32);
                DebugLocation::File { file: at.file.into(), line, column, end: None }
            }))
        });
        let number = self.locations.define(&debug);
        self.text(" loc(#loc").display(number).text(")")
    }

    pub(super) fn inline_location(&mut self, location: &DebugLocation) -> &mut Self {
        self.location_node(location, &|printer, child| _ = printer.inline_location(child));
        self
    }

    fn location_node(
        &mut self,
        location: &DebugLocation,
        child: &dyn Fn(&mut Self, &Arc<DebugLocation>),
    ) {
        match location {
            DebugLocation::Unknown => self.out.push_str("unknown"),
            DebugLocation::File { file, line, column, end } => {
                self.string(file.as_bytes()).display(format_args!(":{line}:{column}"));
                match end {
                    Some((last, column)) if last == line => self.text(" to :").display(column),
                    Some((last, column)) => self.display(format_args!(" to {last}:{column}")),
                    None => self,
                };
            }
            DebugLocation::Named { name, child: inner } => {
                self.string(name.as_bytes());
                if let Some(inner) = inner {
                    child(self.text("("), inner);
                    self.text(")");
                }
            }
            DebugLocation::CallSite { callee, caller } => {
                child(self.text("callsite("), callee);
                child(self.text(" at "), caller);
                self.text(")");
            }
            DebugLocation::Fused { metadata, parts } => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<").attribute(metadata).text(">");
                }
                self.text("[").separated(parts, |printer, part| {
                    child(printer, part);
                    printer
                });
                self.text("]");
            }
        }
    }
}
