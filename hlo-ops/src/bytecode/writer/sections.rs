//! The tables of a file, in which equal items are stored once, and their layout.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::buffer::Buffer;
use crate::bytecode::Version;
use crate::bytecode::container::{MAGIC, PRODUCER, section, since};

/// Items with their positions.
pub(super) struct Table<T>(FxHashMap<T, u64>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Table<T> {
    pub fn add(&mut self, item: T) -> u64 {
        let next = self.0.len() as u64;
        *self.0.entry(item).or_insert(next)
    }

    fn in_order(&self) -> Vec<&T> {
        let mut items = vec![None; self.0.len()];
        self.0.iter().for_each(|(item, &position)| items[position as usize] = Some(item));
        items.into_iter().flatten().collect()
    }
}

/// An attribute or a type.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub dialect: u64,
    /// Otherwise it is MLIR text.
    pub is_encoded: bool,
    pub bytes: Buffer,
}

#[derive(Default)]
pub(super) struct File {
    /// The version of the container.
    pub container: u64,
    strings: Table<Vec<u8>>,
    /// The strings that name them.
    dialects: Table<u64>,
    /// A dialect and a string.
    op_names: Table<(u64, u64)>,
    pub attributes: Table<Entry>,
    pub types: Table<Entry>,
    pub properties: Table<Buffer>,
}

impl File {
    pub fn new(container: u64) -> Self {
        Self { container, ..Self::default() }
    }

    pub fn string(&mut self, string: &[u8]) -> u64 {
        self.strings.add(string.to_vec())
    }

    pub fn dialect(&mut self, name: &str) -> u64 {
        let name = self.string(name.as_bytes());
        self.dialects.add(name)
    }

    pub fn op_name(&mut self, dialect: &str, name: &str) -> u64 {
        let name = (self.dialect(dialect), self.string(name.as_bytes()));
        self.op_names.add(name)
    }

    pub fn finish(&self, version: Version, ops: &Buffer) -> Vec<u8> {
        let mut file = Buffer::default();
        file.bytes(MAGIC).number(self.container).bytes(format!("{PRODUCER}{version}\0").as_bytes());
        file.section(section::DIALECTS, &self.dialect_section());
        self.write_entries(&mut file);
        file.section(section::OPS, ops).section(section::STRINGS, &self.string_section());
        if self.container >= since::PROPERTIES {
            let (all, mut contents) = (self.properties.in_order(), Buffer::default());
            all.iter().fold(contents.count(all.len()), |contents, one| contents.blob(&one.0));
            file.section(section::PROPERTIES, &contents);
        }
        file.0
    }

    fn string_section(&self) -> Buffer {
        let (strings, mut contents) = (self.strings.in_order(), Buffer::default());
        contents.count(strings.len());
        strings.iter().rev().for_each(|string| _ = contents.count(string.len() + 1));
        strings.iter().for_each(|string| _ = contents.bytes(string).byte(0));
        contents
    }

    fn dialect_section(&self) -> Buffer {
        let (dialects, names) = (self.dialects.in_order(), self.op_names.in_order());
        let mut contents = Buffer::default();
        contents.count(dialects.len());
        let has_version = (self.container >= since::DIALECT_VERSIONS).then_some(false);
        dialects.iter().for_each(|&&name| _ = contents.flagged_if(name, has_version));
        if self.container >= since::OPTIONAL_ARGUMENT_LOCATIONS {
            contents.count(names.len());
        }
        let is_registered = (self.container >= since::PROPERTIES).then_some(true);
        for group in names.chunk_by(|a, b| a.0 == b.0) {
            contents.number(group[0].0).count(group.len());
            group.iter().for_each(|(_, name)| _ = contents.flagged_if(*name, is_registered));
        }
        contents
    }

    fn write_entries(&self, file: &mut Buffer) {
        let (tables, mut sizes) =
            ([self.attributes.in_order(), self.types.in_order()], Buffer::default());
        sizes.count(tables[0].len()).count(tables[1].len());
        for group in tables.iter().flat_map(|table| table.chunk_by(|a, b| a.dialect == b.dialect)) {
            sizes.number(group[0].dialect).count(group.len());
            group.iter().for_each(|it| _ = sizes.flagged(it.bytes.0.len() as u64, it.is_encoded));
        }
        let entries = tables.iter().flatten().map(|entry| &entry.bytes.0);
        file.section(section::ENTRY_SIZES, &sizes);
        file.byte(section::ENTRIES).count(entries.clone().map(Vec::len).sum());
        entries.for_each(|bytes| _ = file.bytes(bytes));
    }
}
