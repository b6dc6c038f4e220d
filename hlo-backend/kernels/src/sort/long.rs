//! Sorts one row, on several threads if it is long.
//!
//! The threads count the leading bits of the words, deal them into buckets of about equal size, and
//! then sort each bucket within the cache of one core.

use std::ops::Range;
use std::sync::Mutex;
use std::{array, mem, slice};

use hlo_cpu::{Cpu, Target};

use super::radix::{self, bits_between, survey};
use super::rows::Row;
use super::scheme::Scheme;
use super::word::Word;
use crate::layout::share;
use crate::memory::{Scratch, SharedBytes, l1_elements};

/// Enough for the sign, the exponent and a little of the fraction of an `f64`.
const BIN_BITS: u32 = 13;
const BINS: usize = 1 << BIN_BITS;
const BUCKETS: usize = 256;

#[derive(Clone, Copy, Debug)]
pub(super) struct LongRows {
    length: usize,
    /// How many threads share a row.
    pieces: usize,
    /// The fewest words in a bucket, or `None` if the row is sorted whole.
    bucket_length: Option<usize>,
}

/// Words that several tasks divide among themselves.
#[derive(Clone, Copy)]
struct Divided<'a>(SharedBytes<'a>);

impl<'a> Divided<'a> {
    fn new<W: Word>(words: &'a mut [W]) -> Self {
        Self(SharedBytes::new(bytemuck::cast_slice_mut(words)))
    }

    /// # Safety
    /// The words have this type and this range, and nothing else touches that while the slice lives.
    unsafe fn part<W>(self, range: Range<usize>) -> &'a mut [W] {
        // SAFETY: as the caller promises.
        unsafe {
            slice::from_raw_parts_mut(self.0.start().cast::<W>().add(range.start), range.len())
        }
    }
}

impl LongRows {
    pub(super) fn new(target: &Target, rows: usize, length: usize) -> Self {
        let cached = l1_elements(target);
        let pieces = (length / cached).clamp(1, target.threads.div_ceil(rows.max(1)));
        let is_dealt = pieces > 1 || length > 8 * cached;
        Self {
            length,
            pieces,
            bucket_length: is_dealt.then(|| (length / (BUCKETS - 1) + 1).max(cached / 8)),
        }
    }

    pub(super) fn scratch_bytes(self, word_bytes: usize) -> usize {
        let words = self.length * word_bytes;
        Scratch::bytes_for([words, words, self.counts() * size_of::<u32>()])
    }

    fn counts(self) -> usize {
        self.bucket_length.map_or(0, |_| self.pieces * BINS)
    }

    /// Sorts the row `from`, and writes its first `kept` elements to the row `to`.
    ///
    /// # Safety
    /// No other thread is writing that row.
    pub(super) unsafe fn sort<S: Scheme>(
        self,
        cpu: &Cpu,
        scheme: &S,
        [from, to]: [Row; 2],
        kept: usize,
        mut scratch: Scratch<'_>,
    ) {
        let (mut words, mut spare): (&mut [S::Word], _) =
            (scratch.take(self.length), scratch.take(self.length));
        let found = Mutex::new((S::Word::of(u64::MAX), S::Word::of(0), true, false));
        self.in_pieces(cpu, words, &|_, start, words| {
            let has_lost = scheme.fill(from, start, words.as_chunks_mut().0);
            let (least, most, is_sorted) = survey(cpu, words);
            let all = &mut *found.lock().expect("no holder panics");
            *all = (all.0.min(least), all.1.max(most), all.2 && is_sorted, all.3 || has_lost);
        });
        let (least, most, is_sorted, has_lost) = found.into_inner().expect("no holder panics");
        let mut seams = (1..self.pieces).map(|piece| share(self.length, self.pieces, piece).start);
        let is_sorted = is_sorted && seams.all(|seam| words[seam - 1] <= words[seam]);

        if let Some(bucket_length) = self.bucket_length.filter(|_| !is_sorted) {
            // Equal keys stay in one bin, where their ties are broken.
            let low = S::POSITION_BITS;
            let shift = low + bits_between(least >> low, most >> low).saturating_sub(BIN_BITS);
            let counts = scratch.take(self.counts());
            let ends =
                self.deal(cpu, (least >> low << low, shift, bucket_length), words, spare, counts);
            (words, spare) = (spare, words);
            let (words, spare) = (Divided::new(words), Divided::new(spare));
            let buckets = ends.partition_point(|&end| end < self.length) + 1;
            self.run(cpu, buckets, &|bucket| {
                let range = bucket.checked_sub(1).map_or(0, |before| ends[before])..ends[bucket];
                // SAFETY: the buckets lie apart within the row.
                let (words, spare) = unsafe { (words.part(range.clone()), spare.part(range)) };
                radix::sort(cpu, words, spare);
                scheme.break_ties(from, words, spare);
            });
        } else {
            if !is_sorted {
                radix::sort(cpu, words, spare);
            }
            scheme.break_ties(from, words, spare);
        }
        // SAFETY: the row is the caller's, and each piece has its own part of it.
        unsafe {
            self.in_pieces(cpu, &mut words[..kept], &|_, start, words| {
                scheme.write(from, to.from(start), words.as_chunks_mut().0);
            });
            if has_lost {
                scheme.mend(to, words.as_chunks_mut().0);
            }
        }
    }

    /// Moves `words` to buckets in `dealt`, in their order within each, and gives the buckets' ends.
    fn deal<W: Word>(
        self,
        cpu: &Cpu,
        (least, shift, bucket_length): (W, u32, usize),
        words: &mut [W],
        dealt: &mut [W],
        counts: &mut [u32],
    ) -> [usize; BUCKETS] {
        let bin = move |word: W| Into::<u64>::into((word - least) >> shift) as usize % BINS;
        let tables = Divided::new(counts);
        self.in_pieces(cpu, words, &|piece, _, words| {
            // SAFETY: there is a table for each piece.
            let counts: &mut [u32] = unsafe { tables.part(piece * BINS..(piece + 1) * BINS) };
            counts.fill(0);
            words.iter().for_each(|&word| counts[bin(word)] += 1);
            // From here on, a table says how many of the piece's words are in each bin or before it.
            counts
                .iter_mut()
                .fold(0, |before, count| before + mem::replace(count, before + *count));
        });
        let counts = counts.as_chunks::<BINS>().0;
        let up_to = |pieces: &[[u32; BINS]], bins: usize| -> usize {
            bins.checked_sub(1).map_or(0, |last| pieces.iter().map(|it| it[last] as usize).sum())
        };
        // The first bin of each bucket, and the bucket of each bin.
        let (mut firsts, mut bucket_of) = ([0; BUCKETS + 1], [0_u8; BINS]);
        for bucket in 0..BUCKETS {
            let (first, mut end) = (firsts[bucket], firsts[bucket]);
            let wanted = up_to(counts, first) + bucket_length;
            for step in (0..=BIN_BITS).rev().map(|power| 1 << power) {
                end +=
                    if end + step <= BINS && up_to(counts, end + step) < wanted { step } else { 0 };
            }
            firsts[bucket + 1] = BINS.min(end + 1);
            bucket_of[first..firsts[bucket + 1]].fill(bucket as u8);
        }
        let output = Divided::new(dealt);
        self.in_pieces(cpu, words, &|piece, _, words| {
            let (earlier, others) = counts.split_at(piece);
            let mut next: [_; BUCKETS] =
                array::from_fn(|it| up_to(earlier, firsts[it + 1]) + up_to(others, firsts[it]));
            for &word in &*words {
                let next = &mut next[usize::from(bucket_of[bin(word)])];
                // SAFETY: these same words were counted, so each has a place of its own in the row.
                unsafe { output.part(*next..*next + 1)[0] = word };
                *next += 1;
            }
        });
        array::from_fn(|bucket| up_to(counts, firsts[bucket + 1]))
    }

    /// Calls `task` with the number, the start and the words of each piece.
    fn in_pieces<W: Word>(
        self,
        cpu: &Cpu,
        words: &mut [W],
        task: &(dyn Fn(usize, usize, &mut [W]) + Sync),
    ) {
        let (length, words) = (words.len(), Divided::new(words));
        self.run(cpu, self.pieces, &|piece| {
            let range = share(length, self.pieces, piece);
            // SAFETY: the pieces lie apart within the words.
            task(piece, range.start, unsafe { words.part(range) });
        });
    }

    fn run(self, cpu: &Cpu, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
        match self.pieces {
            1 => (0..tasks).for_each(task),
            _ => cpu.pool().run(tasks, &|index, _| task(index)),
        }
    }
}
