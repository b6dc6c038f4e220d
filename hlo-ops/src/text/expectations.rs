//! Comparing diagnostics with the `expected-error` comments of a test file.

use regex_lite::Regex;
use rustc_hash::FxHashMap;

use super::Chunk;
use crate::ir::{Diagnostic, Diagnostics, Location};

const PREFIX: &str = "expected-";
const SEVERITIES: [&str; 4] = ["error", "note", "warning", "remark"];

enum Target {
    Line(usize),
    /// The nearest line before or after that holds no expectation.
    Above,
    Below,
    Anywhere,
}

struct Expectation<'t> {
    severity: &'static str,
    target: Target,
    text: &'t str,
    pattern: Option<Regex>,
    written_at: Location,
    met: bool,
}

impl<'t> Expectation<'t> {
    /// Reads what follows `expected-` on line `number`; `None` if that is no expectation.
    fn read(rest: &'t str, number: usize, written_at: Location) -> Option<Result<Self, String>> {
        let severity = SEVERITIES.into_iter().find(|severity| rest.starts_with(severity))?;
        let (head, text) = rest[severity.len()..].split_once("{{")?;
        let text = text.rsplit_once("}}")?.0;
        let (is_pattern, head) =
            head.strip_prefix("-re").map_or((false, head), |head| (true, head));
        let target = match head.trim() {
            "" => Target::Line(number),
            "@above" => Target::Above,
            "@below" => Target::Below,
            "@unknown" => Target::Anywhere,
            other => {
                let distance = other.strip_prefix('@')?.trim_start().parse().ok()?;
                Target::Line(number.saturating_add_signed(distance))
            }
        };
        let pattern = is_pattern.then(|| compile(text)).transpose();
        Some(pattern.map(|pattern| Self {
            severity,
            target,
            text,
            pattern,
            written_at,
            met: false,
        }))
    }

    fn matches(&self, message: &str) -> bool {
        self.pattern.as_ref().map_or_else(|| message.contains(self.text), |p| p.is_match(message))
    }
}

/// The pattern for `text`, in which only the parts inside `{{` and `}}` are regular expressions.
fn compile(mut text: &str) -> Result<Regex, String> {
    let mut pattern = String::new();
    while let Some((plain, rest)) = text.split_once("{{") {
        let (inner, rest) = rest.split_once("}}").ok_or("a `{{` has no `}}`")?;
        pattern += &format!("{}(?:{inner})", regex_lite::escape(plain));
        text = rest;
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|error| error.to_string())
}

impl Chunk {
    /// Checks that `errors` are exactly those that the chunk's comments expect, as
    /// `mlir-opt --verify-diagnostics` does.
    ///
    /// A comment is `// expected-error @+1 {{part of the message}}`. Its place is `@+N`, `@-N`,
    /// `@above`, `@below`, `@unknown` or, with none, its own line. After `expected-error-re`, inner
    /// `{{...}}` are regular expressions. `expected-note` matches a note of an error at its place.
    ///
    /// # Errors
    /// Each error that is not expected, and each expectation that is not met or is malformed.
    ///
    /// ```
    /// use hlo_ops::ir::SourceFile;
    /// use hlo_ops::text::{Chunk, ParseOptions};
    ///
    /// let text = "// expected-error @below {{has no body}}
    /// func.func @f()
    /// // -----
    /// func.func private @f()";
    /// for chunk in Chunk::split(&SourceFile::new("test.mlir", text)) {
    ///     let errors = ParseOptions::new().parse_chunk(&chunk).err();
    ///     assert!(chunk.verify_diagnostics(errors.as_ref()).is_ok());
    /// }
    /// ```
    pub fn verify_diagnostics(&self, errors: Option<&Diagnostics>) -> Result<(), Diagnostics> {
        let mut expectations = self.expectations()?;
        let mut by_line = FxHashMap::<_, Vec<usize>>::default();
        for (index, expectation) in expectations.iter().enumerate() {
            let line = if let Target::Line(line) = expectation.target { Some(line) } else { None };
            by_line.entry(line).or_default().push(index);
        }
        let mut differences = Vec::new();
        for error in errors.into_iter().flat_map(Diagnostics::iter) {
            let line = error.location().position().map(|position| position.line);
            let mut expected = false;
            for &index in [line, None].iter().filter_map(|line| by_line.get(line)).flatten() {
                let expectation = &mut expectations[index];
                if expectation.severity == "error" && expectation.matches(error.message()) {
                    (expectation.met, expected) = (true, true);
                } else if expectation.severity == "note" {
                    expectation.met |= error.notes().any(|note| expectation.matches(note));
                }
            }
            if !expected {
                let message = format!("unexpected error: {}", error.message());
                differences.push(Diagnostic::new(error.location().clone(), message));
            }
        }
        differences.extend(expectations.into_iter().filter(|e| !e.met).map(|missed| {
            let message =
                format!("expected {} \"{}\" was not produced", missed.severity, missed.text);
            Diagnostic::new(missed.written_at, message)
        }));
        Diagnostics::check(differences)
    }

    fn expectations(&self) -> Result<Vec<Expectation<'_>>, Diagnostic> {
        let mut found: Vec<Expectation<'_>> = Vec::new();
        let (mut offset, mut last_plain_line, mut settled) = (self.range.start, 0, 0);
        for (number, line) in (self.first_line..).zip(self.text().split_inclusive('\n')) {
            let read = line.find(PREFIX).and_then(|column| {
                let at = Location::in_source(&self.source, offset + column);
                let read = Expectation::read(&line[column + PREFIX.len()..], number, at.clone())?;
                Some(read.map_err(|why| Diagnostic::new(at, format!("bad pattern: {why}"))))
            });
            if let Some(mut expectation) = read.transpose()? {
                if matches!(expectation.target, Target::Above) {
                    expectation.target = Target::Line(last_plain_line);
                }
                found.push(expectation);
            } else {
                let waiting =
                    found[settled..].iter_mut().filter(|e| matches!(e.target, Target::Below));
                waiting.for_each(|expectation| expectation.target = Target::Line(number));
                (last_plain_line, settled) = (number, found.len());
            }
            offset += line.len();
        }
        // With no line below, nothing can meet the expectation.
        let unplaced = found.iter_mut().filter(|e| matches!(e.target, Target::Below));
        unplaced.for_each(|expectation| expectation.target = Target::Line(0));
        Ok(found)
    }
}
