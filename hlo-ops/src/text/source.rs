//! From the bytes of a file to the pieces of text that are parsed.

use std::ops::Range;
use std::sync::Arc;

use super::foreign::{Format, binary_format, proto_format};
use crate::ir::{Diagnostic, Location, SourceFile};

/// The line at which [`Chunk::split`] cuts a file.
pub const SPLIT_MARKER: &str = "// -----";

/// The text in `bytes`, which are UTF-8 or, after a byte order mark, UTF-16. Comments may hold any
/// bytes. `name` is the file name in diagnostics.
///
/// # Errors
/// If there are other bytes outside comments. MLIR bytecode, a serialized `jax.export` and an HLO
/// proto are named.
///
/// ```
/// use hlo_ops::text::{Chunk, ParseOptions, decode};
///
/// let source = decode("f.mlir", b"\xef\xbb\xbfmodule @m {} // caf\xe9\r\n".to_vec())?;
/// let module = ParseOptions::new().parse_chunk(&Chunk::whole(&source))?;
/// assert_eq!(module.to_string(), "module @m {\n}\n");
/// # Ok::<(), hlo_ops::Diagnostics>(())
/// ```
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<Arc<SourceFile>, Diagnostic> {
    let refuse =
        |format: Format| format.refusal(Location::in_source(&SourceFile::new(name, ""), 0));
    if let Some(format) = proto_format(&bytes) {
        return Err(refuse(format));
    }
    // Text with weights in it is too large to copy for nothing.
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(SourceFile::new(name, text)),
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    let source = SourceFile::new(name, text);
    let Some(offset) = is_damaged.then(|| damage_outside_comments(source.text())).flatten() else {
        return Ok(source);
    };
    if let Some(format) = binary_format(&bytes) {
        return Err(refuse(format));
    }
    let message = format!("this is not MLIR text: it is not valid {}", encoding.name());
    Err(Diagnostic::new(Location::in_source(&source, offset), message))
}

/// Where the first character that could not be decoded is.
fn damage_outside_comments(text: &str) -> Option<usize> {
    let (mut in_string, mut in_comment) = (false, false);
    let mut characters = text.char_indices();
    while let Some((offset, character)) = characters.next() {
        match character {
            '\n' | '\r' => (in_string, in_comment) = (false, false),
            _ if in_comment => {}
            char::REPLACEMENT_CHARACTER => return Some(offset),
            '"' => in_string = !in_string,
            '\\' if in_string && text[offset + 1..].starts_with(['"', '\\']) => {
                _ = characters.next()
            }
            '/' if !in_string => in_comment = text[offset..].starts_with("//"),
            _ => {}
        }
    }
    None
}

/// A part of a file that is parsed on its own. Diagnostics give the lines of the whole file.
///
/// ```
/// use hlo_ops::text::{Chunk, ParseOptions, decode};
///
/// let source = decode("f.mlir", "module {}\n// -----\nmodul {}".into())?;
/// let [good, bad] = &Chunk::split(&source)[..] else { unreachable!() };
/// assert!(ParseOptions::new().parse_chunk(good).is_ok());
/// assert!(ParseOptions::new().parse_chunk(bad).unwrap_err().to_string().starts_with("f.mlir:3:1"));
/// # Ok::<(), hlo_ops::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chunk {
    pub(super) source: Arc<SourceFile>,
    pub(super) range: Range<usize>,
    pub(super) first_line: usize,
}

impl Chunk {
    /// All of `source`.
    pub fn whole(source: &Arc<SourceFile>) -> Self {
        Self { source: source.clone(), range: 0..source.text().len(), first_line: 1 }
    }

    /// The parts of `source` between lines that start with [`SPLIT_MARKER`].
    pub fn split(source: &Arc<SourceFile>) -> Vec<Self> {
        let mut chunks = Vec::new();
        let mut open = Self::whole(source);
        let (mut offset, mut line) = (0, 1);
        for piece in source.text().split_inclusive(['\n', '\r']) {
            let is_marker = piece.trim_start().starts_with(SPLIT_MARKER);
            // The `\n` after a marker's `\r` belongs to the marker.
            let ends_marker = piece == "\n"
                && offset == open.range.start
                && source.text()[..offset].ends_with('\r');
            if is_marker {
                chunks.push(Self { range: open.range.start..offset, ..open.clone() });
            }
            offset += piece.len();
            line += usize::from(piece.ends_with('\n'));
            if is_marker || ends_marker {
                (open.range.start, open.first_line) = (offset, line);
            }
        }
        chunks.push(open);
        chunks
    }

    /// The text of this part.
    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }
}
