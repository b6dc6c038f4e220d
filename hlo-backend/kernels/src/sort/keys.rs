//! Turns elements into unsigned integers that have the same order.

use super::rows::Row;

/// An operand that a sort compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortKey {
    pub operand: usize,
    pub kind: KeyKind,
    pub descending: bool,
}

/// How elements of 1, 2, 4 or 8 bytes are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum KeyKind {
    Unsigned,
    Signed,
    /// Floats of `bits` bits by sign and magnitude: `-NaN < -inf < -0 < +0 < +inf < +NaN`.
    TotalFloat {
        bits: u32,
    },
    /// Floats by value, with the zeros equal, and last the NaNs: the magnitudes above `largest`,
    /// which is the bits of infinity in formats that have one.
    Float {
        bits: u32,
        largest: u64,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Encoding {
    width: usize,
    sign: u64,
    /// As in [`KeyKind::Float`], for that kind alone.
    largest: Option<u64>,
    /// The bits to invert when the sign is clear, and when it is set.
    flips: [u64; 2],
}

impl Encoding {
    pub(super) fn supports(width: usize) -> bool {
        matches!(width, 1 | 2 | 4 | 8)
    }

    pub(super) fn new(kind: KeyKind, width: usize, descending: bool) -> Self {
        assert!(Self::supports(width), "a sort key has {width} bytes");
        let (bits, largest) = match kind {
            KeyKind::Unsigned | KeyKind::Signed => (8 * width as u32, None),
            KeyKind::TotalFloat { bits } => (bits, None),
            KeyKind::Float { bits, largest } => (bits, Some(largest)),
        };
        let (sign, all) = (1 << (bits - 1), u64::MAX >> (64 - bits));
        let flips = match kind {
            KeyKind::Unsigned => [0, 0],
            KeyKind::Signed => [sign, sign],
            KeyKind::TotalFloat { .. } | KeyKind::Float { .. } => [sign, all],
        };
        Self {
            width,
            sign,
            largest,
            flips: flips.map(|flip| if descending { flip ^ all } else { flip }),
        }
    }

    /// How many 32-bit words a key has.
    pub(super) fn words(&self) -> usize {
        self.width.div_ceil(4)
    }

    #[inline(always)]
    pub(super) fn key<const WIDTH: usize>(&self, element: &[u8; WIDTH]) -> u64 {
        let mut bytes = [0; 8];
        bytes[..WIDTH].copy_from_slice(element);
        let mut bits = u64::from_le_bytes(bytes);
        if let Some(largest) = self.largest {
            let magnitude = bits & (self.sign - 1);
            bits = if magnitude == 0 { 0 } else { bits };
            bits = if magnitude > largest { self.sign - 1 } else { bits };
        }
        bits ^ self.flips[usize::from(bits & self.sign != 0)]
    }

    /// Puts one word of each entry's key above the position that the entry holds.
    pub(super) fn fill_entries(&self, input: &[u8], row: Row, word: usize, entries: &mut [u64]) {
        let fill = match self.width {
            1 => Self::fill::<1>,
            2 => Self::fill::<2>,
            4 => Self::fill::<4>,
            _ => Self::fill::<8>,
        };
        fill(*self, input, row, word, entries);
    }

    fn fill<const WIDTH: usize>(self, input: &[u8], row: Row, word: usize, entries: &mut [u64]) {
        let (elements, _) = input.as_chunks::<WIDTH>();
        let shift = if WIDTH > 4 { 32 * word } else { 0 };
        for entry in entries {
            *entry =
                self.key(&elements[row.index(*entry)]) >> shift << 32 | u64::from(*entry as u32);
        }
    }
}
