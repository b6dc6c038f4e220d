use std::fmt;

use super::{Location, Position};

/// How many bytes of a line are quoted on each side of the error.
const SNIPPET_REACH: usize = 100;
/// A message or note beyond this many bytes loses its middle; types and constants can be enormous.
const MESSAGE_LIMIT: usize = 1000;

/// An error with its place. It displays as `FILE:LINE:COL: error: ...` and a snippet.
///
/// ```
/// let errors = hlo_ops::text::parse("f.mlir", "func.func @f()").unwrap_err();
/// let position = errors.first().location().position().unwrap();
/// assert_eq!((position.file, position.line, position.column), ("f.mlir", 1, 1));
/// assert!(errors.first().message().contains("has no body"));
/// ```
#[derive(Clone)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone)]
struct Details {
    location: Location,
    message: String,
    notes: Vec<String>,
}

impl Diagnostic {
    /// The error `message` at `location`.
    pub fn new(location: Location, message: impl Into<String>) -> Self {
        Self(Box::new(Details { location, message: shorten(message.into()), notes: Vec::new() }))
    }

    /// The error `message`, which no place in the program is to blame for.
    pub fn unlocated(message: impl Into<String>) -> Self {
        Self::new(Location::unknown(), message)
    }

    /// Adds a line of explanation.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(shorten(note.into()));
        self
    }

    /// Moves the error to `location`.
    #[must_use]
    pub fn at(mut self, location: Location) -> Self {
        self.0.location = location;
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong.
    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// The lines of explanation.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.0.notes.iter().map(String::as_str)
    }
}

fn boundary_before(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

fn shorten(mut text: String) -> String {
    if text.len() > MESSAGE_LIMIT {
        let head = boundary_before(&text, MESSAGE_LIMIT / 2);
        let tail = boundary_before(&text, text.len() - MESSAGE_LIMIT / 2);
        text.replace_range(head..tail, " ... ");
    }
    text
}

fn write_snippet(f: &mut fmt::Formatter<'_>, position: Position<'_>) -> fmt::Result {
    let Some(text) = position.text else { return Ok(()) };
    let at = boundary_before(text, position.column - 1);
    let start = boundary_before(text, at.saturating_sub(SNIPPET_REACH));
    let end = boundary_before(text, at + SNIPPET_REACH);
    let before = if start > 0 { "..." } else { "" };
    let after = if end < text.len() { "..." } else { "" };
    let shown = text[start..end].replace(char::is_control, " ");
    let indent = before.len() + text[start..at].chars().count();
    let line = position.line.to_string();
    write!(f, "\n {line} | {before}{shown}{after}")?;
    write!(f, "\n {:width$} | {:indent$}^", "", "", width = line.len())
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location().position() {
            Some(position) => {
                write!(f, "{position}: error: {}", self.message())?;
                write_snippet(f, position)?;
            }
            None => {
                self.location().bytecode_name().map_or(Ok(()), |name| write!(f, "{name}: "))?;
                write!(f, "error: {}", self.message())?;
            }
        }
        self.notes().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show a readable error.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// One or more errors, in the order they were found.
///
/// ```
/// use hlo_ops::{Diagnostic, Diagnostics};
///
/// assert!(Diagnostics::check(Vec::new()).is_ok());
/// let found = vec![Diagnostic::unlocated("one"), Diagnostic::unlocated("two").with_note("why")];
/// let errors = Diagnostics::check(found).unwrap_err();
/// assert_eq!((errors.first().message(), errors.iter().len()), ("one", 2));
/// assert_eq!(errors.to_string(), "error: one\nerror: two\n  note: why");
/// ```
#[derive(Clone)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Turns the errors that a pass has collected into its outcome.
    ///
    /// # Errors
    /// `errors`, unless there are none.
    pub fn check(errors: Vec<Diagnostic>) -> Result<(), Self> {
        if errors.is_empty() { Ok(()) } else { Err(Self(errors)) }
    }

    /// The first error.
    pub fn first(&self) -> &Diagnostic {
        &self.0[0]
    }

    /// All the errors.
    pub fn iter(&self) -> std::slice::Iter<'_, Diagnostic> {
        self.0.iter()
    }
}

impl<'a> IntoIterator for &'a Diagnostics {
    type Item = &'a Diagnostic;
    type IntoIter = std::slice::Iter<'a, Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.first())?;
        self.iter().skip(1).try_for_each(|error| write!(f, "\n{error}"))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostics {}
