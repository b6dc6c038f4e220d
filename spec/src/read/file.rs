//! From the text of one file to its raw form, going on after each mistake.

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::raw;
use crate::error::{Error, Span};

/// Each mistake costs another reading of the whole file.
const MAX_MISTAKES: usize = 50;

pub(super) struct Parsed {
    pub file: raw::File,
    /// The keys of the definitions that lost an entry to a mistake.
    pub damaged: Vec<Span>,
}

/// Parses `text`, whose first byte has the offset `base`. `None` if it is not TOML, or has too
/// many mistakes.
pub(super) fn parse(text: &str, base: usize, errors: &mut Vec<Error>) -> Option<Parsed> {
    let (table, faults) = DeTable::parse_recoverable(text);
    // TOML forbids control characters in comments, where they do no harm.
    let fault =
        faults.iter().find(|fault| !fault.message().starts_with("invalid comment character"));
    if let Some(fault) = fault {
        let span = fault.span().unwrap_or_default();
        errors.push(Span { start: base + span.start, end: base + span.end }.error(fault.message()));
        return None;
    }
    let mut table = relocate_table(table.into_inner(), text, base);
    if let Some(span) = table.values().find_map(undecoded) {
        errors.push(span.error("this is not valid UTF-8; save the file as UTF-8"));
        return None;
    }
    let mut damaged = Vec::new();
    for _ in 0..MAX_MISTAKES {
        // Serde stops at the first mistake, so take the entry out and start again.
        let whole = Spanned::new(base..base, table.clone());
        let error = match raw::File::deserialize(Deserializer::from(whole)) {
            Ok(file) => return Some(Parsed { file, damaged }),
            Err(error) => error,
        };
        let span = error.span().unwrap_or(base..base);
        errors.push(explain(Span { start: span.start, end: span.end }, error.message()));
        damaged.extend(remove_entry_at(&mut table, span.start)?.get(1));
    }
    None
}

/// The first string in `value` with bytes that could not be decoded.
fn undecoded(value: &Spanned<DeValue<'_>>) -> Option<Span> {
    match value.get_ref() {
        DeValue::Table(table) => table.values().find_map(undecoded),
        DeValue::Array(items) => items.iter().find_map(undecoded),
        DeValue::String(string) if string.contains(char::REPLACEMENT_CHARACTER) => {
            Some(Span { start: value.span().start, end: value.span().end })
        }
        _ => None,
    }
}

fn explain(span: Span, message: &str) -> Error {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next().filter(|_| message.starts_with("unknown field")) {
        Some(key) => Error::unknown(span, "key", key, quoted),
        None => span.error(message),
    }
}

/// Removes the innermost entry at `offset`, and returns the spans of the keys that lead to it.
fn remove_entry_at(table: &mut DeTable<'_>, offset: usize) -> Option<Vec<Span>> {
    let span_of = |key: &Spanned<_>| Span { start: key.span().start, end: key.span().end };
    for (key, value) in table.iter_mut() {
        if let DeValue::Table(inner) = value.get_mut()
            && let Some(path) = remove_entry_at(inner, offset)
        {
            return Some([span_of(key)].into_iter().chain(path).collect());
        }
    }
    let holds = |span: std::ops::Range<usize>| (span.start..=span.end).contains(&offset);
    let (key, _) = table.iter().find(|(key, value)| holds(key.span()) || holds(value.span()))?;
    let key = key.clone();
    table.remove(&key);
    Some(vec![span_of(&key)])
}

/// Adds `base` to every span, and narrows a string's span to what is inside its quotes.
fn relocate_table<'i>(table: DeTable<'i>, text: &str, base: usize) -> DeTable<'i> {
    let entries = table.into_iter().map(|(key, value)| {
        let span = base + key.span().start..base + key.span().end;
        (Spanned::new(span, key.into_inner()), relocate(value, text, base))
    });
    entries.collect()
}

fn relocate<'i>(value: Spanned<DeValue<'i>>, text: &str, base: usize) -> Spanned<DeValue<'i>> {
    let mut span = value.span();
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(relocate_table(table, text, base)),
        DeValue::Array(items) => {
            DeValue::Array(items.into_iter().map(|item| relocate(item, text, base)).collect())
        }
        DeValue::String(string) => {
            if let Some(at) = text[span.start + 1..span.end].find(&*string) {
                span = span.start + 1 + at..span.start + 1 + at + string.len();
            }
            DeValue::String(string)
        }
        other => other,
    };
    Spanned::new(base + span.start..base + span.end, value)
}
