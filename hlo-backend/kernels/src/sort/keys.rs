//! Turns elements into unsigned integers that have the same order.

use super::rows::{Row, bits};
use super::word::Word;

/// An operand that a sort compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SortKey {
    pub operand: usize,
    /// Which half of a complex element, if the key is not the whole of it.
    pub half: Option<usize>,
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
    pub width: usize,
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

    #[inline(always)]
    pub(super) fn key<W: Word>(self, mut bits: W) -> W {
        let (zero, magnitudes) = (W::of(0), W::of(self.sign - 1));
        if let Some(largest) = self.largest {
            let magnitude = bits & magnitudes;
            bits = if magnitude == zero { zero } else { bits };
            bits = if magnitude > W::of(largest) { magnitudes } else { bits };
        }
        bits ^ W::of(if bits & W::of(self.sign) == zero { self.flips[0] } else { self.flips[1] })
    }

    /// An element that has this key.
    #[inline(always)]
    pub(super) fn element<W: Word>(self, key: W) -> W {
        let positive = key ^ W::of(self.flips[0]);
        if positive & W::of(self.sign) == W::of(0) { positive } else { key ^ W::of(self.flips[1]) }
    }

    pub(super) fn has_shared_keys(self) -> bool {
        self.largest.is_some()
    }

    /// The elements that come back from a key which others have too: a zero and a NaN.
    pub(super) fn shared_elements(self) -> [u64; 2] {
        [0, self.sign - 1]
    }
}

/// Thirty-two bits of a key, or fewer if it has no more.
#[derive(Clone, Copy, Debug)]
pub(super) struct KeyWord {
    pub operand: usize,
    pub half: Option<usize>,
    pub encoding: Encoding,
    pub shift: u32,
}

impl KeyWord {
    /// The words of a key of `width` bytes, the most significant first.
    pub(super) fn of(key: SortKey, width: usize) -> impl Iterator<Item = Self> {
        let (SortKey { operand, half, .. }, encoding) =
            (key, Encoding::new(key.kind, width, key.descending));
        (0..width.div_ceil(4) as u32).rev().map(move |word| Self {
            operand,
            half,
            encoding,
            shift: 32 * word,
        })
    }

    /// The word of an element with these `bits`, above its `position`.
    #[inline(always)]
    pub(super) fn entry(self, bits: u64, position: u64) -> u64 {
        self.encoding.key(bits) >> self.shift << 32 | position
    }

    /// Puts this word above the position that each entry holds.
    pub(super) fn refill(self, input: &[u8], row: Row, entries: &mut [u64]) {
        let row = row.half(self.half);
        by_width!(self.encoding.width, WIDTH => {
            let (elements, _) = input.as_chunks::<WIDTH>();
            for entry in entries {
                *entry = self.entry(bits(&elements[row.index(*entry)]), u64::from(*entry as u32));
            }
        });
    }
}
