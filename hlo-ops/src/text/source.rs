//! From the bytes of a file to the pieces of text that are parsed.

use std::ops::Range;
use std::sync::Arc;

use super::foreign::binary_format;
use crate::ir::{Diagnostic, Location, SourceFile};

/// The line at which [`Chunk::split`] cuts a file.
pub const SPLIT_MARKER: &str = "// -----";

/// The text in `bytes`, which are UTF-8 or, after a byte order mark, UTF-16. Comments may hold any
/// bytes. `name` is the file name in diagnostics.
///
/// # Errors
/// If they are MLIR bytecode, a serialized `jax.export` or an HLO proto. The parser reports other
/// bytes that are not text, unless they are in a comment.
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
    if let Some(format) = binary_format(&bytes) {
        return Err(format.refusal(Location::in_source(&SourceFile::new(name, ""), 0)));
    }
    Ok(match String::from_utf8(bytes) {
        // Text with weights in it is too large to copy for nothing.
        Ok(mut text) => {
            text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
            SourceFile::new(name, text)
        }
        Err(error) => {
            let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(error.as_bytes());
            SourceFile::decoded(name.into(), text.into(), is_damaged.then(|| encoding.name()))
        }
    })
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
