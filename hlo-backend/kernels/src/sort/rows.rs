//! Rows of row-major arrays, and outputs whose rows different threads write.

use std::marker::PhantomData;
use std::ptr;

use super::word::Word;
use crate::layout::product;
use crate::memory::Scratch;

/// Where the elements of a few rows are, as indices into an array. In a buffer, the rows lie side by
/// side, with an array of `LANES` words for each position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rows<const LANES: usize> {
    pub firsts: [usize; LANES],
    pub stride: usize,
}

pub(super) type Row = Rows<1>;

impl Row {
    /// The element at the position in the low half of `entry`.
    pub(super) fn index(self, entry: u64) -> usize {
        self.firsts[0] + entry as u32 as usize * self.stride
    }
}

impl<const LANES: usize> Rows<LANES> {
    pub(super) fn lane(&self, lane: usize) -> Row {
        Row { firsts: [self.firsts[lane]], stride: self.stride }
    }

    /// The same rows from `position` on.
    pub(super) fn from(self, position: usize) -> Self {
        Self { firsts: self.firsts.map(|first| first + position * self.stride), ..self }
    }

    /// One `half` of each element, as indices into an array of halves.
    pub(super) fn half(self, half: Option<usize>) -> Self {
        half.map_or(self, |half| Self {
            firsts: self.firsts.map(|first| 2 * first + half),
            stride: 2 * self.stride,
        })
    }

    /// Whether so many positions lie within an array of so many `elements`.
    fn fit(&self, positions: usize, elements: usize) -> bool {
        let last = self.firsts.iter().fold(0, |most, &first| most.max(first));
        positions == 0
            || last.saturating_add((positions - 1).saturating_mul(self.stride)) < elements
    }

    /// Reads the first elements of the rows, which have `width` bytes, into `words`.
    pub(super) fn load<W: Word>(self, input: &[u8], width: usize, words: &mut [[W; LANES]]) {
        by_width!(width, WIDTH => {
            let (elements, _) = input.as_chunks::<WIDTH>();
            assert!(self.fit(words.len(), elements.len()));
            if LANES == 1 && self.stride == 1 {
                let pairs = words.iter_mut().zip(&elements[self.firsts[0]..]);
                return pairs.for_each(|(word, element)| word[0] = W::of(bits(element)));
            }
            for (position, words) in words.iter_mut().enumerate() {
                for (word, first) in words.iter_mut().zip(self.firsts) {
                    // SAFETY: the rows fit the input, as just checked.
                    *word = W::of(bits(unsafe { elements.get_unchecked(first + position * self.stride) }));
                }
            }
        });
    }
}

#[inline(always)]
pub(super) fn bits<const WIDTH: usize>(element: &[u8; WIDTH]) -> u64 {
    let mut bytes = [0; 8];
    bytes[..WIDTH].copy_from_slice(element);
    u64::from_le_bytes(bytes)
}

pub(super) struct Outputs<'a> {
    /// Zero for an output that is left out. Kept in scratch memory, so that a call allocates nothing.
    addresses: &'a [usize],
    widths: &'a [usize],
    elements: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Outputs<'a> {
    pub(super) fn table_bytes(outputs: usize) -> usize {
        outputs * size_of::<usize>()
    }

    pub(super) fn new(
        outputs: &'a mut [&mut [u8]],
        widths: &'a [usize],
        sizes: [usize; 2],
        scratch: &mut Scratch<'a>,
    ) -> Self {
        let (addresses, elements) = (scratch.take(widths.len()), product(sizes));
        for (operand, address) in addresses.iter_mut().enumerate() {
            *address = match &mut *outputs[operand] {
                [] => 0,
                output => {
                    output[..product([elements, widths[operand]])].as_mut_ptr().expose_provenance()
                }
            };
        }
        Self { addresses, widths, elements, borrow: PhantomData }
    }

    pub(super) fn count(&self) -> usize {
        self.addresses.len()
    }

    /// `None` for an output that is left out.
    fn start(&self, operand: usize) -> Option<*mut u8> {
        Some(ptr::with_exposed_provenance_mut(self.addresses[operand]))
            .filter(|it: &*mut u8| !it.is_null())
    }

    /// Writes the low bytes of `words` to the first elements of the rows `to` of an output.
    ///
    /// # Safety
    /// No other thread is writing those elements.
    pub(super) unsafe fn store<W: Word, const LANES: usize>(
        &self,
        operand: usize,
        to: Rows<LANES>,
        words: &[[W; LANES]],
    ) {
        let Some(output) = self.start(operand) else { return };
        assert!(to.fit(words.len(), self.elements));
        by_width!(self.widths[operand], WIDTH => {
            let write = |index: usize, word: W| {
                let bytes = u64::to_le_bytes(word.into());
                // SAFETY: the element is within the output, as just checked, and is the caller's.
                unsafe { output.add(index * WIDTH).copy_from_nonoverlapping(bytes.as_ptr(), WIDTH) };
            };
            if LANES == 1 && to.stride == 1 {
                return words.iter().enumerate().for_each(|(at, word)| write(to.firsts[0] + at, word[0]));
            }
            for (position, words) in words.iter().enumerate() {
                for (&word, first) in words.iter().zip(to.firsts) {
                    write(first + position * to.stride, word);
                }
            }
        });
    }

    /// Sets the first `count` elements of a row of an output of bytes.
    ///
    /// # Safety
    /// No other thread is writing those elements.
    pub(super) unsafe fn fill(&self, operand: usize, to: Row, count: usize, byte: u8) {
        let Some(output) = self.start(operand).filter(|_| count > 0) else { return };
        assert!(to.fit(count, self.elements) && self.widths[operand] == 1);
        // SAFETY: the elements are within the output, as just checked, and are the caller's.
        unsafe {
            match to.stride {
                1 => output.add(to.firsts[0]).write_bytes(byte, count),
                _ => (0..count)
                    .for_each(|position| output.add(to.index(position as u64)).write(byte)),
            }
        }
    }

    /// Fills the rows `to` of an output from the rows `from` of `input`, in the order of `entries`.
    ///
    /// # Safety
    /// No other thread is writing those elements.
    pub(super) unsafe fn gather<const LANES: usize>(
        &self,
        operand: usize,
        to: Rows<LANES>,
        (input, from): (&[u8], Rows<LANES>),
        entries: &[[u64; LANES]],
    ) {
        let Some(output) = self.start(operand) else { return };
        assert!(to.fit(entries.len(), self.elements));
        // SAFETY: the rows are within the output, as just checked, and are the caller's.
        unsafe {
            match self.widths[operand] {
                width if width.is_power_of_two() && width <= 8 => {
                    by_width!(width, WIDTH => gather((output, to), (input, from), entries, WIDTH));
                }
                16 => gather((output, to), (input, from), entries, 16),
                width => gather((output, to), (input, from), entries, width),
            }
        }
    }
}

/// Inlined, so that a constant width makes each copy one move.
#[inline(always)]
unsafe fn gather<const LANES: usize>(
    (output, to): (*mut u8, Rows<LANES>),
    (input, from): (&[u8], Rows<LANES>),
    entries: &[[u64; LANES]],
    width: usize,
) {
    let elements = input.len() / width.max(1);
    for (position, entries) in entries.iter().enumerate() {
        for (lane, &entry) in entries.iter().enumerate() {
            let (source, target) =
                (from.lane(lane).index(entry), to.firsts[lane] + position * to.stride);
            assert!(source < elements);
            // SAFETY: the source has just been checked, and the target is passed on to the caller.
            unsafe {
                output
                    .add(target * width)
                    .copy_from_nonoverlapping(input.as_ptr().add(source * width), width)
            };
        }
    }
}
