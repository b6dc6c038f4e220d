//! Punctuation, names and strings, and errors at the reading position.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

use super::{Parser, Result};
use crate::ir::{Diagnostic, Location};
use crate::text::{continues_identifier, starts_identifier};

#[derive(Clone, Copy)]
pub(super) struct Cursor {
    /// Where the next token starts.
    next: usize,
    /// Where the last token ended.
    pub end_of_last: usize,
}

impl Cursor {
    pub fn at(offset: usize) -> Self {
        Self { next: offset, end_of_last: offset }
    }
}

pub(super) fn hex_digit(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|digit| digit as u8)
}

impl<'t> Parser<'t> {
    /// The place of the next token, for [`error_at`](Self::error_at).
    pub fn offset(&self) -> usize {
        self.cursor.next
    }

    pub(super) fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.cursor.next..]
    }

    /// The first byte of the next token.
    pub(crate) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.cursor.next).copied()
    }

    /// Consumes a token of `length` bytes, which it returns, and the space and comments after it.
    pub(super) fn advance(&mut self, length: usize) -> &'t str {
        let (start, end) = (self.cursor.next, self.cursor.next + length);
        let (bytes, mut next) = (self.text.as_bytes(), end);
        loop {
            match bytes.get(next) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => next += 1,
                Some(b'/') if bytes.get(next + 1) == Some(&b'/') => {
                    let line_end =
                        bytes[next..].iter().position(|byte| matches!(byte, b'\n' | b'\r'));
                    next += line_end.unwrap_or(bytes.len() - next);
                }
                _ => break,
            }
        }
        self.cursor = Cursor { next, end_of_last: end };
        &self.text[start..end]
    }

    /// How many bytes `accept` holds for, starting `skip` bytes into the next token.
    pub(super) fn span(&self, skip: usize, accept: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest().get(skip..).unwrap_or_default();
        rest.iter().position(|&byte| !accept(byte)).unwrap_or(rest.len())
    }

    /// Whether the keyword or punctuation `token` is next.
    #[inline]
    pub fn is_at(&self, token: &str) -> bool {
        let (rest, token) = (self.rest(), token.as_bytes());
        let is_word = token.first().is_some_and(|&first| starts_identifier(first));
        rest.first() == token.first()
            && (token.len() == 1 || rest.starts_with(token))
            && !(is_word && rest.get(token.len()).is_some_and(|&next| continues_identifier(next)))
    }

    /// Consumes the keyword or punctuation `token`, if it is next.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Consumes the keyword or punctuation `token`.
    #[inline]
    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// Consumes each of `tokens`.
    pub fn expect_all(&mut self, tokens: &[&str]) -> Result<()> {
        tokens.iter().try_for_each(|token| self.expect(token))
    }

    /// Consumes the letter `x` between sizes, which may touch what follows it.
    pub(crate) fn expect_x(&mut self) -> Result<()> {
        if self.peek() != Some(b'x') {
            return Err(self.expected("`x`"));
        }
        self.advance(1);
        Ok(())
    }

    /// The identifier that is next, or nothing.
    pub(super) fn peek_identifier(&self) -> &'t str {
        let starts = self.peek().is_some_and(starts_identifier);
        let length = if starts { self.span(0, continues_identifier) } else { 0 };
        &self.text[self.offset()..][..length]
    }

    /// Reads a bare word; `what` completes "expected ..." if there is none.
    pub fn identifier(&mut self, what: &str) -> Result<&'t str> {
        match self.peek_identifier().len() {
            0 => Err(self.expected(what)),
            length => Ok(self.advance(length)),
        }
    }

    /// Reads a name with its `sigil`, such as `%0` or `#loc`.
    pub(super) fn sigil_name(&mut self, sigil: u8, what: &str) -> Result<&'t str> {
        let length = self.span(1, |byte| continues_identifier(byte) || byte == b'-');
        if self.peek() != Some(sigil) || length == 0 {
            return Err(self.expected(what));
        }
        let arrow = self.rest()[length..].starts_with(b"->");
        Ok(self.advance(1 + length - usize::from(arrow)))
    }

    /// The length of the string literal that starts `skip` bytes on, with its quotes.
    pub(super) fn string_length(&self, skip: usize) -> Result<usize> {
        let start = self.offset() + skip;
        let mut end = start + 1;
        while let Some(distance) = memchr2(b'"', b'\n', &self.text.as_bytes()[end..]) {
            let content = &self.text[end..end + distance];
            if self.text.as_bytes()[end + distance] == b'\n' {
                break;
            }
            end += distance + 1;
            if content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0 {
                self.check_decoded(start..end)?;
                return Ok(end - start);
            }
        }
        Err(self.error_at(start, "this string has no closing `\"`"))
    }

    /// Fails at the first character in `range` that stands for bytes which could not be decoded.
    pub(super) fn check_decoded(&self, range: Range<usize>) -> Result<()> {
        let Some(encoding) = self.source.broken_encoding else { return Ok(()) };
        let Some(at) = self.text[range.clone()].find(char::REPLACEMENT_CHARACTER) else {
            return Ok(());
        };
        let message = format!("this is not MLIR text: it is not valid {encoding}");
        Err(self.error_at(range.start + at, message))
    }

    /// Reads a string literal, and returns what is between the quotes as it is written.
    pub(super) fn raw_string(&mut self) -> Result<&'t str> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a string"));
        }
        let quoted = self.advance(self.string_length(0)?);
        Ok(&quoted[1..quoted.len() - 1])
    }

    /// Reads a string literal.
    pub fn string(&mut self) -> Result<Cow<'t, [u8]>> {
        let start = self.offset();
        let raw = self.raw_string()?;
        let mut rest = raw.as_bytes();
        if memchr(b'\\', rest).is_none() {
            return Ok(rest.into());
        }
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.first() {
            let escape = match *rest {
                [b'\\', b'n', ..] => Some((b'\n', 2)),
                [b'\\', b't', ..] => Some((b'\t', 2)),
                [b'\\', same @ (b'\\' | b'"'), ..] => Some((same, 2)),
                [b'\\', high, low, ..] => {
                    hex_digit(high).zip(hex_digit(low)).map(|(high, low)| (high << 4 | low, 3))
                }
                _ => (first != b'\\').then_some((first, 1)),
            };
            let Some((byte, length)) = escape else {
                let at = start + 1 + raw.len() - rest.len();
                return Err(self.error_at(at, "unknown escape in a string"));
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
        Ok(bytes.into())
    }

    /// Reads a bare word, or a string that is valid text.
    pub(super) fn name(&mut self, what: &str) -> Result<Cow<'t, str>> {
        if self.peek() != Some(b'"') {
            return self.identifier(what).map(Cow::from);
        }
        let start = self.offset();
        let name = match self.string()? {
            Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::from),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::from),
        };
        name.ok_or_else(|| self.error_at(start, "a name must be valid UTF-8"))
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Result<Cow<'t, str>> {
        if !self.eat("@") {
            return Err(self.expected("a symbol such as `@name`"));
        }
        self.name("a name after `@`")
    }

    /// Reads `open`, any number of items with commas between them, and `close`.
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn location_at(&self, offset: usize) -> Location {
        Location::in_source(self.source, offset)
    }

    /// An error at an earlier [`offset`](Self::offset).
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        // A quoted name may hold line ends and a terminal's escape codes.
        let message = message.into().replace(char::is_control, " ");
        Diagnostic::new(self.location_at(offset), message)
    }

    /// An error at the next token.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.error_at(self.offset(), message)
    }

    /// The error that `what` should be next. What is missing at the end of a line is reported there.
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        let error = self.unexpected(what);
        let end_of_last = self.cursor.end_of_last;
        if self.text[end_of_last..self.offset()].contains('\n') {
            return self.note_place(
                error.at(self.location_at(end_of_last)),
                "that is",
                self.offset(),
            );
        }
        error
    }

    /// The error that `what` should be next, at the token that is there instead.
    pub(super) fn unexpected(&self, what: &str) -> Diagnostic {
        let rest = &self.text[self.offset()..];
        let Some(first) = rest.chars().next() else {
            return self.error(format!("expected {what}, but the text ends"));
        };
        if let Err(error) = self.check_decoded(self.offset()..self.offset() + first.len_utf8()) {
            return error;
        }
        let is_word = first.is_ascii_alphanumeric() || "_%@#!^".contains(first);
        let found = match is_word {
            true => rest[..1 + self.span(1, continues_identifier).min(40)].to_owned(),
            false if first.is_ascii_graphic() => first.to_string(),
            false => first.escape_default().to_string(),
        };
        self.error(format!("expected {what}, found `{found}`"))
    }

    /// Adds the note "`what` at FILE:LINE:COL", unless `error` is on the line of `offset` already.
    #[cold]
    pub(super) fn note_place(&self, error: Diagnostic, what: &str, offset: usize) -> Diagnostic {
        let line = error.location().position().map(|position| position.line);
        match self.location_at(offset).position() {
            Some(place) if Some(place.line) != line => {
                error.with_note(format!("{what} at {place}"))
            }
            _ => error,
        }
    }
}
