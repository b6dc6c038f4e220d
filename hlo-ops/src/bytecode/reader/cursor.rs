//! The numbers, lists and blobs that bytecode is made of.

use std::fmt::Display;

use super::Result;
use crate::bytecode::container::section;
use crate::ir::Diagnostic;

/// A part of the file that has yet to be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'b> {
    rest: &'b [u8],
    /// Where `rest` ends in the file.
    end: usize,
}

impl<'b> Cursor<'b> {
    pub fn new(file: &'b [u8]) -> Self {
        Self { rest: file, end: file.len() }
    }

    pub fn rest(&self) -> &'b [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    #[cold]
    pub fn damaged(&self, fault: impl Display) -> Diagnostic {
        Diagnostic::unlocated(format!("the bytecode is damaged at byte {}: {fault}", self.offset()))
    }

    #[cold]
    fn cut_short(&self) -> Diagnostic {
        self.damaged("it ends too early")
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_empty() { Ok(()) } else { Err(self.damaged("there are bytes left over")) }
    }

    /// The next `length` bytes.
    pub fn take(&mut self, length: u64) -> Result<Self> {
        let split = length.try_into().ok().and_then(|length| self.rest.split_at_checked(length));
        let (taken, rest) = split.ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        Ok(Self { rest: taken, end: self.offset() })
    }

    pub fn byte(&mut self) -> Result<u8> {
        let (&byte, rest) = self.rest.split_first().ok_or_else(|| self.cut_short())?;
        self.rest = rest;
        Ok(byte)
    }

    /// A varint. The zero bits at the low end of its first byte count the bytes that follow.
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        if first & 1 == 1 { Ok((first >> 1).into()) } else { self.long_number(first) }
    }

    fn long_number(&mut self, first: u8) -> Result<u64> {
        let more = first.trailing_zeros();
        let bytes = self.take(more.into())?.rest;
        let high = bytes.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    /// A number in zigzag form.
    pub fn signed(&mut self) -> Result<i64> {
        let (magnitude, is_negative) = self.flagged()?;
        Ok(if is_negative { !magnitude } else { magnitude } as i64)
    }

    /// A number with a flag in its lowest bit.
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// A number that has a flag if `has_flag`.
    pub fn flagged_if(&mut self, has_flag: bool) -> Result<(u64, bool)> {
        if has_flag { self.flagged() } else { Ok((self.number()?, false)) }
    }

    pub fn optional(&mut self) -> Result<Option<u64>> {
        self.flagged().map(|(number, is_present)| is_present.then_some(number))
    }

    /// The length of a list. Each item takes a byte, so it is safe to allocate that many.
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        count
            .try_into()
            .ok()
            .filter(|&count| count <= self.rest.len())
            .ok_or_else(|| self.cut_short())
    }

    pub fn signed_list(&mut self) -> Result<Vec<i64>> {
        (0..self.count()?).map(|_| self.signed()).collect()
    }

    /// Bytes after their length.
    pub fn blob(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.take(length)
    }

    /// The bits of an integer or a float whose type has `width` of them, at most 64.
    pub fn bits(&mut self, width: u32) -> Result<u64> {
        let bits = if width <= 8 { self.byte()?.into() } else { self.signed()? as u64 };
        Ok(bits & u64::MAX.checked_shr(64 - width).unwrap_or(0))
    }

    pub fn double(&mut self) -> Result<f64> {
        self.bits(64).map(f64::from_bits)
    }

    /// Bytes up to a zero, which is skipped.
    pub fn terminated(&mut self) -> Result<&'b [u8]> {
        let length = memchr::memchr(0, self.rest).ok_or_else(|| self.cut_short())?;
        Ok(&self.take(length as u64 + 1)?.rest[..length])
    }

    /// Skips the padding up to a multiple of `alignment` from the start of the file.
    pub fn align(&mut self, alignment: u64) -> Result<()> {
        if !alignment.is_power_of_two() {
            return Err(self.damaged("an alignment is no power of two"));
        }
        self.take((self.offset() as u64).wrapping_neg() & (alignment - 1)).map(drop)
    }

    /// The number and the contents of a section.
    pub fn section(&mut self) -> Result<(u8, Self)> {
        let (id, length) = (self.byte()?, self.number()?);
        if id & section::ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((id & !section::ALIGNED, self.take(length)?))
    }

    /// Checks that a table of `length` items has one at `index`.
    pub fn check_index(&self, index: u64, length: usize, what: &str) -> Result<usize> {
        let found = index.try_into().ok().filter(|&index| index < length);
        found.ok_or_else(|| self.damaged(format_args!("there is no {what} {index}")))
    }

    pub fn index(&mut self, length: usize, what: &str) -> Result<usize> {
        let index = self.number()?;
        self.check_index(index, length, what)
    }
}
