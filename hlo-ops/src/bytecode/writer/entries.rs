//! Adding attributes and types to the file, in an encoding that the chosen version has.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::Result;
use super::buffer::Buffer;
use super::sections::{Entry, File};
use crate::bytecode::forms::{AttributeForm, Code, Codes, TypeForm};
use crate::bytecode::{Version, tables};
use crate::ir::{DebugLocation, Type};

/// Which attributes and types an op has: VHLO's own, or those that the IR has.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Vhlo,
    Builtin,
}

impl Encoding {
    pub fn codes(self) -> &'static Codes {
        match self {
            Self::Vhlo => &tables::VHLO,
            Self::Builtin => &tables::BUILTIN,
        }
    }
}

pub(super) struct Entries {
    pub version: Version,
    pub file: File,
    pub types: FxHashMap<(Type, Encoding), u64>,
    /// By address, which is safe to compare while the module is borrowed.
    pub locations: FxHashMap<*const DebugLocation, u64>,
}

impl Entries {
    pub fn new(version: Version, container: u64) -> Self {
        let file = File::new(container);
        Self { version, file, types: FxHashMap::default(), locations: FxHashMap::default() }
    }

    /// Fails if the version is older than `since`. `what` starts with a space, unless it is empty.
    pub fn require(&self, since: Version, what: impl Display) -> Result<()> {
        if since <= self.version {
            return Ok(());
        }
        Err(format!("needs StableHLO {since}{what}, but {} is being written", self.version))
    }

    /// A buffer that holds the code of `form`, if there is one.
    fn start<Form: PartialEq>(
        &self,
        codes: &[Code<Form>],
        form: &Form,
        what: &dyn Display,
    ) -> Result<Option<Buffer>> {
        let Some(code) = codes.iter().find(|code| code.form == *form) else { return Ok(None) };
        self.require(code.since, format_args!(" for {what}"))?;
        let mut bytes = Buffer::default();
        bytes.number(code.code);
        Ok(Some(bytes))
    }

    pub fn start_attribute(
        &self,
        encoding: Encoding,
        form: &AttributeForm,
        what: &dyn Display,
    ) -> Result<Buffer> {
        let bytes = self.start(encoding.codes().attributes, form, what)?;
        bytes.ok_or_else(|| format!("has {what}, which bytecode cannot hold"))
    }

    pub fn start_type(&self, form: &TypeForm, ty: &Type) -> Result<Buffer> {
        let bytes = self.start(tables::VHLO.types, form, &format_args!("the type {ty}"))?;
        bytes.ok_or_else(|| no_form(ty))
    }

    pub fn encoded(&mut self, encoding: Encoding, bytes: Buffer) -> Entry {
        Entry { dialect: self.file.dialect(encoding.codes().dialect), is_encoded: true, bytes }
    }

    pub fn add_attribute(&mut self, encoding: Encoding, bytes: Buffer) -> u64 {
        let entry = self.encoded(encoding, bytes);
        self.file.attributes.add(entry)
    }

    /// An entry that the reader parses, which every dialect allows.
    pub fn text(&mut self, value: &dyn Display) -> Entry {
        let bytes = Buffer(format!("{value}\0").into_bytes());
        Entry { dialect: self.file.dialect(tables::BUILTIN.dialect), is_encoded: false, bytes }
    }
}

pub(super) fn no_form(ty: &Type) -> String {
    format!("has the type {ty}, which VHLO cannot hold")
}
