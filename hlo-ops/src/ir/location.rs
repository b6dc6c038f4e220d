use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Attribute;

/// The text of a program, kept so that diagnostics can quote it.
///
/// ```
/// use hlo_ops::ir::{Location, SourceFile};
///
/// let source = SourceFile::new("f.mlir", "first\nsecond");
/// let location = Location::in_source(&source, 8);
/// let position = location.position().unwrap();
/// assert_eq!((position.to_string().as_str(), position.text), ("f.mlir:2:3", Some("second")));
/// ```
pub struct SourceFile {
    name: String,
    text: String,
    /// The encoding that some bytes did not follow. They have become replacement characters.
    pub(crate) broken_encoding: Option<&'static str>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// The file called `name` in diagnostics.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::decoded(name.into(), text.into(), None)
    }

    pub(crate) fn decoded(
        name: String,
        text: String,
        broken_encoding: Option<&'static str>,
    ) -> Arc<Self> {
        Arc::new(Self { name, text, broken_encoding, line_starts: OnceLock::new() })
    }

    /// The name shown in diagnostics.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    fn position(&self, offset: usize) -> Position<'_> {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1];
        let end = starts.get(line).copied().unwrap_or(self.text.len());
        let text = self.text[start..end].trim_end_matches(['\r', '\n']);
        Position { file: &self.name, line, column: offset - start + 1, text: Some(text) }
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SourceFile").field(&self.name).finish()
    }
}

/// A line and column of a file. Both count from 1, the column in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position<'a> {
    /// The name of the file.
    pub file: &'a str,
    /// The line.
    pub line: usize,
    /// The column.
    pub column: usize,
    /// The text of the line, where it is at hand.
    pub text: Option<&'a str>,
}

impl fmt::Display for Position<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// What a `loc(...)` says: the place in the program that an op was generated from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's spelling shows its fields")]
pub enum DebugLocation {
    /// `unknown`.
    Unknown,
    /// `"file":line:column`, with `to end.0:end.1` for a range.
    File { file: Arc<str>, line: u32, column: u32, end: Option<(u32, u32)> },
    /// `"name"(child)`.
    Named { name: Arc<str>, child: Option<Arc<DebugLocation>> },
    /// `callsite(callee at caller)`.
    CallSite { callee: Arc<DebugLocation>, caller: Arc<DebugLocation> },
    /// `fused<metadata>[parts]`.
    Fused { metadata: Option<Attribute>, parts: Vec<Arc<DebugLocation>> },
}

impl DebugLocation {
    pub(crate) fn children(&self) -> Vec<&Arc<Self>> {
        match self {
            Self::Unknown | Self::File { .. } => Vec::new(),
            Self::Named { child, .. } => child.iter().collect(),
            Self::CallSite { callee, caller } => vec![callee, caller],
            Self::Fused { parts, .. } => parts.iter().collect(),
        }
    }

    /// The place in a file that comes first: that of the innermost call.
    fn position(&self) -> Option<Position<'_>> {
        let mut location = self;
        loop {
            location = match *location {
                Self::Unknown => return None,
                Self::File { ref file, line, column, .. } => {
                    let [line, column] = [line, column].map(|number| number.max(1) as usize);
                    return Some(Position { file, line, column, text: None });
                }
                Self::Named { ref child, .. } => child.as_ref()?,
                Self::CallSite { ref callee, .. } => callee,
                Self::Fused { ref parts, .. } => parts.first()?,
            };
        }
    }
}

#[derive(Clone, Debug, Default)]
enum Origin {
    #[default]
    Unknown,
    Text(Arc<SourceFile>, usize),
    /// The name of a file that has no lines.
    Bytecode(Arc<str>),
    Rust(&'static std::panic::Location<'static>),
}

/// Where an op or a block argument comes from: the text or the Rust call that made it, and any
/// `loc(...)` it carries.
///
/// ```
/// let text = r#"func.func @f(%x: tensor<f32> loc("pixels")) { return }"#;
/// let module = hlo_ops::text::parse("f.mlir", text)?;
/// let body = module.symbols().get("f").unwrap().regions().next().unwrap();
/// let location = body.arguments().at(0).location();
/// assert_eq!(location.name(), Some("pixels"));
/// assert_eq!(location.position().unwrap().line, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Location {
    origin: Origin,
    debug: Option<Arc<DebugLocation>>,
}

impl Location {
    /// No place at all.
    pub fn unknown() -> Self {
        Self::default()
    }

    /// The line of Rust that called this function.
    #[track_caller]
    pub fn caller() -> Self {
        Self { origin: Origin::Rust(std::panic::Location::caller()), debug: None }
    }

    /// The byte at `offset` in `source`.
    pub fn in_source(source: &Arc<SourceFile>, offset: usize) -> Self {
        Self { origin: Origin::Text(source.clone(), offset.min(source.text.len())), debug: None }
    }

    /// Somewhere in the bytecode called `name`.
    pub(crate) fn in_bytecode(name: &str) -> Self {
        Self { origin: Origin::Bytecode(name.into()), debug: None }
    }

    pub(crate) fn bytecode_name(&self) -> Option<&str> {
        if let Origin::Bytecode(name) = &self.origin { Some(name) } else { None }
    }

    /// Attaches a `loc(...)`.
    #[must_use]
    pub fn with_debug(self, debug: Arc<DebugLocation>) -> Self {
        Self { debug: Some(debug), ..self }
    }

    /// The attached `loc(...)`.
    pub fn debug(&self) -> Option<&Arc<DebugLocation>> {
        self.debug.as_ref()
    }

    /// The place in the text or the Rust source. Bytecode has no lines, so its place is the one that
    /// the `loc(...)` names, such as a line of Python.
    pub fn position(&self) -> Option<Position<'_>> {
        match &self.origin {
            Origin::Unknown => None,
            Origin::Text(source, offset) => Some(source.position(*offset)),
            Origin::Bytecode(_) => self.debug()?.position(),
            Origin::Rust(call) => Some(Position {
                file: call.file(),
                line: call.line() as usize,
                column: call.column() as usize,
                text: None,
            }),
        }
    }

    /// The name in `loc("name")`, which JAX gives to arguments.
    pub fn name(&self) -> Option<&str> {
        if let DebugLocation::Named { name, .. } = &**self.debug()? { Some(name) } else { None }
    }
}
