//! Dividing a file into its tables. Nothing in them is decoded yet.

use super::Result;
use super::cursor::Cursor;
use crate::bytecode::container::{MAGIC, PRODUCER, section, since};
use crate::bytecode::forms::Codes;
use crate::bytecode::{Version, tables};
use crate::ir::Diagnostic;

#[derive(Default)]
pub(super) struct File<'b> {
    pub length: usize,
    /// The version of the container.
    pub container: u64,
    pub strings: Vec<&'b [u8]>,
    pub dialects: Vec<Dialect<'b>>,
    /// The dialect of each op name, and the rest of the name.
    pub op_names: Vec<(&'b str, &'b str)>,
    pub attributes: Vec<Entry<'b>>,
    pub types: Vec<Entry<'b>>,
    pub properties: Vec<Cursor<'b>>,
    /// The name and the contents of each resource of a dialect.
    pub resources: Vec<(&'b str, Cursor<'b>)>,
    pub ops: Cursor<'b>,
}

pub(super) struct Dialect<'b> {
    pub name: &'b str,
    pub codes: Option<&'static Codes>,
}

/// An attribute or a type.
pub(super) struct Entry<'b> {
    pub bytes: Cursor<'b>,
    /// The position of the dialect whose encoding it has. `None` is for MLIR text.
    pub dialect: Option<usize>,
}

impl<'b> File<'b> {
    pub fn new(bytes: &'b [u8]) -> Result<Self> {
        if !bytes.starts_with(MAGIC) {
            return Err(Diagnostic::unlocated("this is not MLIR bytecode")
                .with_note("`hlo_ops::read` also takes text and a serialized `jax.export`"));
        }
        let mut cursor = Cursor::new(bytes);
        cursor.take(MAGIC.len() as u64)?;
        let mut file = Self { length: bytes.len(), container: cursor.number()?, ..Self::default() };
        check_versions(file.container, cursor.terminated()?)?;

        let mut sections = [None; section::PROPERTIES as usize + 1];
        while !cursor.is_empty() {
            let (start, (id, contents)) = (cursor, cursor.section()?);
            match sections.get_mut(usize::from(id)) {
                Some(slot @ None) => *slot = Some(contents),
                _ => return Err(start.damaged(format_args!("section {id} is unknown or repeated"))),
            }
        }
        let section = |id: u8| {
            let missing = || cursor.damaged(format_args!("it ends without section {id}"));
            sections[usize::from(id)].ok_or_else(missing)
        };
        file.read_strings(section(section::STRINGS)?)?;
        file.read_dialects(section(section::DIALECTS)?)?;
        file.read_entries(section(section::ENTRY_SIZES)?, section(section::ENTRIES)?)?;
        if let Some(sizes) = sections[usize::from(section::RESOURCE_SIZES)] {
            file.read_resources(sizes, section(section::RESOURCES)?)?;
        }
        file.ops = section(section::OPS)?;
        if file.container >= since::PROPERTIES {
            let mut all = section(section::PROPERTIES)?;
            let count = if all.is_empty() { 0 } else { all.count()? };
            file.properties = (0..count).map(|_| all.blob()).collect::<Result<_>>()?;
        }
        Ok(file)
    }

    /// The lengths come first, from the last string to the first. Each counts a closing zero.
    fn read_strings(&mut self, mut cursor: Cursor<'b>) -> Result<()> {
        let lengths: Vec<u64> =
            (0..cursor.count()?).map(|_| cursor.number()).collect::<Result<_>>()?;
        self.strings.reserve(lengths.len());
        for length in lengths.into_iter().rev() {
            let string = cursor.take(length)?.rest().strip_suffix(&[0]);
            self.strings.push(string.ok_or_else(|| cursor.damaged("a string has no end"))?);
        }
        cursor.expect_end()
    }

    fn name(&self, index: u64, cursor: &Cursor<'_>) -> Result<&'b str> {
        let bytes = self.strings[cursor.check_index(index, self.strings.len(), "string")?];
        // One string may be named any number of times, so checking it must take bounded time.
        const MAX_NAME_BYTES: usize = 1024;
        let name = Some(bytes).filter(|bytes| (1..=MAX_NAME_BYTES).contains(&bytes.len()));
        let name = name.and_then(|bytes| str::from_utf8(bytes).ok());
        name.ok_or_else(|| cursor.damaged("a name is empty, too long or not UTF-8"))
    }

    fn read_dialects(&mut self, mut cursor: Cursor<'b>) -> Result<()> {
        for _ in 0..cursor.count()? {
            let (name, has_version) =
                cursor.flagged_if(self.container >= since::DIALECT_VERSIONS)?;
            let name = self.name(name, &cursor)?;
            if has_version {
                // Only Shardy has one, and it gives a new code to each attribute that it changes.
                cursor.section()?;
            }
            let codes = tables::DIALECTS.iter().copied().find(|codes| codes.dialect == name);
            self.dialects.push(Dialect { name, codes });
        }
        if self.container >= since::OPTIONAL_ARGUMENT_LOCATIONS {
            self.op_names.reserve(cursor.count()?);
        }
        while !cursor.is_empty() {
            let dialect = self.dialects[cursor.index(self.dialects.len(), "dialect")?].name;
            for _ in 0..cursor.count()? {
                let (name, _) = cursor.flagged_if(self.container >= since::PROPERTIES)?;
                self.op_names.push((dialect, self.name(name, &cursor)?));
            }
        }
        Ok(())
    }

    /// The resources come in groups. The first belong to tools, and the rest to dialects.
    fn read_resources(&mut self, mut sizes: Cursor<'b>, mut data: Cursor<'b>) -> Result<()> {
        let mut groups_of_tools = sizes.number()?;
        while !sizes.is_empty() {
            let _owner = sizes.number()?;
            for _ in 0..sizes.count()? {
                let name = self.name(sizes.number()?, &sizes)?;
                let (contents, _kind) = (data.take(sizes.number()?)?, sizes.byte()?);
                self.resources.extend((groups_of_tools == 0).then_some((name, contents)));
            }
            groups_of_tools = groups_of_tools.saturating_sub(1);
        }
        Ok(())
    }

    fn read_entries(&mut self, mut sizes: Cursor<'b>, mut data: Cursor<'b>) -> Result<()> {
        let counts = [sizes.count()?, sizes.count()?];
        for (entries, count) in [&mut self.attributes, &mut self.types].into_iter().zip(counts) {
            entries.reserve(count);
            while entries.len() < count {
                let dialect = sizes.index(self.dialects.len(), "dialect")?;
                for _ in 0..sizes.count()? {
                    let (size, is_encoded) = sizes.flagged()?;
                    let dialect = is_encoded.then_some(dialect);
                    entries.push(Entry { bytes: data.take(size)?, dialect });
                }
            }
        }
        sizes.expect_end()
    }
}

fn check_versions(container: u64, producer: &[u8]) -> Result<()> {
    let version = producer.strip_prefix(PRODUCER.as_bytes());
    let version = version.and_then(|version| str::from_utf8(version).ok()?.parse::<Version>().ok());
    let (current, newest) = (Version::CURRENT, since::NEWEST);
    if let Some(version) = version.filter(|&version| version > current) {
        let message = format!(
            "this bytecode is of StableHLO {version}, and the newest that can be read is {current}"
        );
        let advice = format!("have it serialized for version {current} or earlier");
        return Err(Diagnostic::unlocated(message).with_note(advice));
    }
    if container > newest {
        return Err(Diagnostic::unlocated(format!(
            "this is version {container} of MLIR bytecode, and the newest that can be read is {newest}"
        )));
    }
    Ok(())
}
