//! What is sorted in place of a row's elements, and how the outputs follow from it.

use std::marker::PhantomData;

use hlo_cpu::Cpu;

use super::keys::{Encoding, KeyWord};
use super::radix;
use super::rows::{Outputs, Row, Rows, bits};
use super::word::{Word, in_vectors};

/// What one run of a sort works on.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a> {
    pub cpu: &'a Cpu,
    pub keys: &'a [KeyWord],
    pub inputs: &'a [&'a [u8]],
    /// One for each input. If there is one more, it takes the positions.
    pub outputs: &'a Outputs<'a>,
}

pub(super) trait Scheme: Sync {
    type Word: Word;
    /// The low bits of a word that are no part of the key.
    const POSITION_BITS: u32;

    /// Makes the words for the positions from `start` on, and says whether they have lost something
    /// that [`mend`](Self::mend) has to put back.
    fn fill<const LANES: usize>(
        &self,
        rows: Rows<LANES>,
        start: usize,
        words: &mut [[Self::Word; LANES]],
    ) -> bool;

    /// Whether the order of the words may leave ties that further keys decide.
    fn has_ties(&self) -> bool {
        false
    }

    /// Decides those in a sorted part of a row, which no tie reaches beyond.
    fn break_ties(&self, _row: Row, _words: &mut [Self::Word], _spare: &mut [Self::Word]) {}

    /// Writes the rows `to` of the outputs, given sorted words of the rows `from`.
    ///
    /// # Safety
    /// No other thread is writing those elements.
    unsafe fn write<const LANES: usize>(
        &self,
        from: Rows<LANES>,
        to: Rows<LANES>,
        words: &mut [[Self::Word; LANES]],
    );

    /// Writes whole rows again, given what `write` has left in `words`.
    ///
    /// # Safety
    /// No other thread is writing the rows.
    unsafe fn mend<const LANES: usize>(
        &self,
        _rows: Rows<LANES>,
        _words: &mut [[Self::Word; LANES]],
    ) {
    }
}

/// The only operand is the only key, so the sorted keys can be turned back into elements.
pub(super) struct ByValue<'a, W>(pub Operands<'a>, pub PhantomData<W>);

impl<W> ByValue<'_, W> {
    fn encoding(&self) -> Encoding {
        self.0.keys[0].encoding
    }
}

impl<W: Word> Scheme for ByValue<'_, W> {
    type Word = W;
    const POSITION_BITS: u32 = 0;

    fn fill<const LANES: usize>(
        &self,
        rows: Rows<LANES>,
        start: usize,
        words: &mut [[W; LANES]],
    ) -> bool {
        rows.from(start).load(self.0.inputs[0], self.encoding().width, words);
        encode(self.0.cpu, self.encoding(), words.as_flattened_mut())
    }

    unsafe fn write<const LANES: usize>(
        &self,
        _: Rows<LANES>,
        to: Rows<LANES>,
        words: &mut [[W; LANES]],
    ) {
        decode(self.0.cpu, self.encoding(), words.as_flattened_mut());
        // SAFETY: passed on to the caller.
        unsafe { self.0.outputs.store(0, to, words) };
    }

    /// The zeros and the NaNs each get their own bits back, in the order in which they came.
    unsafe fn mend<const LANES: usize>(&self, rows: Rows<LANES>, words: &mut [[W; LANES]]) {
        let (encoding, input) = (self.encoding(), self.0.inputs[0]);
        let shared = encoding.shared_elements();
        let keys = shared.map(|element| encoding.key(element));
        for lane in 0..LANES {
            let mut next = shared.map(|it| words.iter().position(|words| words[lane] == W::of(it)));
            for index in (0..words.len() as u64).map(|position| rows.lane(lane).index(position)) {
                let element =
                    by_width!(encoding.width, WIDTH => bits(&input.as_chunks::<WIDTH>().0[index]));
                let class = keys.iter().position(|&key| key == encoding.key(element));
                if let Some(next) = class.and_then(|class| next[class].as_mut()) {
                    words[*next][lane] = W::of(element);
                    *next += 1;
                }
            }
        }
        // SAFETY: passed on to the caller.
        unsafe { self.0.outputs.store(0, rows, words) };
    }
}

/// Says whether some element will not come back from its key.
fn encode<W: Word>(cpu: &Cpu, encoding: Encoding, words: &mut [W]) -> bool {
    in_vectors(
        cpu,
        #[inline(always)]
        move || {
            let mut lost = W::of(0);
            for word in words {
                let key = encoding.key(*word);
                (lost, *word) = (lost | (*word ^ encoding.element(key)), key);
            }
            lost != W::of(0)
        },
    ) && encoding.has_shared_keys()
}

fn decode<W: Word>(cpu: &Cpu, encoding: Encoding, words: &mut [W]) {
    in_vectors(
        cpu,
        #[inline(always)]
        move || {
            for word in words {
                *word = encoding.element(*word);
            }
        },
    );
}

/// Each word, or *entry*, has the first word of the keys above a position, which makes the sort
/// stable. The outputs are gathered from those positions.
pub(super) struct ByPosition<'a>(pub Operands<'a>);

impl ByPosition<'_> {
    /// Sorts each run of entries with the same high half by `keys`.
    fn refine(&self, keys: &[KeyWord], row: Row, entries: &mut [u64], spare: &mut [u64]) {
        let Some((key, later)) = keys.split_first() else { return };
        for run in entries.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|run| run.len() > 1) {
            key.refill(self.0.inputs[key.operand], row, run);
            radix::sort(self.0.cpu, run, spare);
            self.refine(later, row, run, spare);
        }
    }
}

impl Scheme for ByPosition<'_> {
    type Word = u64;
    const POSITION_BITS: u32 = 32;

    fn fill<const LANES: usize>(
        &self,
        rows: Rows<LANES>,
        start: usize,
        entries: &mut [[u64; LANES]],
    ) -> bool {
        let key = self.0.keys[0];
        rows.from(start).half(key.half).load(
            self.0.inputs[key.operand],
            key.encoding.width,
            entries,
        );
        in_vectors(
            self.0.cpu,
            #[inline(always)]
            move || {
                for (index, entry) in entries.as_flattened_mut().iter_mut().enumerate() {
                    *entry = key.entry(*entry, (start + index / LANES) as u64);
                }
            },
        );
        false
    }

    fn has_ties(&self) -> bool {
        self.0.keys.len() > 1
    }

    fn break_ties(&self, row: Row, entries: &mut [u64], spare: &mut [u64]) {
        self.refine(&self.0.keys[1..], row, entries, spare);
    }

    unsafe fn write<const LANES: usize>(
        &self,
        from: Rows<LANES>,
        to: Rows<LANES>,
        entries: &mut [[u64; LANES]],
    ) {
        let Operands { inputs, outputs, .. } = self.0;
        // SAFETY: passed on to the caller.
        unsafe {
            for (operand, input) in inputs.iter().enumerate() {
                outputs.gather(operand, to, (input, from), entries);
            }
            if outputs.count() > inputs.len() {
                outputs.store(inputs.len(), to, entries);
            }
        }
    }
}
