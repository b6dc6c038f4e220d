//! Stable sorts and top-k.
//!
//! Keys become unsigned [words](word) of the same order, by one of the [schemes](scheme). Many short
//! rows then go through a [`network`], and other rows are sorted [one by one](long).

/// Evaluates `$body` with a width of 1, 2, 4 or 8 bytes as a constant.
macro_rules! by_width {
    ($width:expr, $name:ident => $body:expr) => {
        by_width!($width, $name => $body, 1, 2, 4, 8)
    };
    ($width:expr, $name:ident => $body:expr, $($each:literal),+) => {
        match $width {
            $($each => {
                const $name: usize = $each;
                $body
            })+
            width => unreachable!("no key has {width} bytes"),
        }
    };
}

mod count;
mod keys;
mod long;
mod merge;
mod network;
mod passes;
mod radix;
mod rows;
mod scheme;
#[cfg(test)]
mod tests;
mod top_k;
mod word;

use std::marker::PhantomData;
use std::ops::Range;

use keys::{Encoding, KeyWord};
pub use keys::{KeyKind, SortKey};
use long::LongRows;
use network::{LANES, Network};
use rows::{Outputs, Row, Rows};
use scheme::{ByPosition, ByValue, Operands, Scheme};
pub use top_k::{TopK, TopKKernel};

use super::layout::{product, share};
use super::memory::{Scratch, Tasks};
use hlo_cpu::Cpu;

/// About what an element takes in a network, and in a row that is sorted by itself.
const NETWORK_CYCLES: usize = 6;
const ELEMENT_CYCLES: usize = 20;
/// A row of bytes is counted if it is longer than the table of counts.
const MIN_COUNTED_LENGTH: usize = 512;
/// Fewer rows would leave too many lanes idle.
const MIN_NETWORK_ROWS: usize = LANES / 2;

/// A sort of row-major operands of the same sizes along one dimension.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sort {
    pub sizes: Vec<usize>,
    pub dimension: usize,
    /// The bytes of an element of each operand.
    pub widths: Vec<usize>,
    /// The order of [`SortKernel::run`]: later keys break the ties of earlier ones.
    pub keys: Vec<SortKey>,
}

impl Sort {
    /// Whether a row has fewer than 2³² elements, and each key has 1, 2, 4 or 8 bytes.
    pub fn is_supported(&self) -> bool {
        u32::try_from(self.sizes[self.dimension]).is_ok()
            && self.keys.iter().all(|key| Encoding::supports(self.key_width(key)))
    }

    fn key_width(&self, key: &SortKey) -> usize {
        self.widths[key.operand] / if key.half.is_some() { 2 } else { 1 }
    }
}

/// Whether the element at one row-major index goes before that at another; the last argument is
/// the pool's number for the calling thread.
pub type Comparator<'a> = dyn Fn(usize, usize, usize) -> bool + Sync + 'a;

/// A [`Sort`], ready to run.
#[derive(Debug)]
pub struct SortKernel {
    /// The bytes of an element of each output.
    widths: Vec<usize>,
    keys: Vec<KeyWord>,
    /// The bytes of a word, if the keys are sorted without their positions.
    value_bytes: Option<usize>,
    rows: usize,
    length: usize,
    /// How many elements of each row the outputs have.
    kept: usize,
    /// The elements between neighbours in a row.
    stride: usize,
    method: Method,
    tasks: Tasks,
}

#[derive(Debug)]
enum Method {
    Network(Network),
    Long(LongRows),
    Count,
}

impl SortKernel {
    /// # Panics
    /// Unless the sort [is supported](Sort::is_supported).
    pub fn new(sort: &Sort, cpu: &Cpu) -> Self {
        Self::keeping(sort, sort.sizes[sort.dimension], cpu)
    }

    /// Gives only the first `kept` of each row. An output beyond the inputs takes their positions.
    fn keeping(sort: &Sort, kept: usize, cpu: &Cpu) -> Self {
        assert!(sort.is_supported(), "no kernel supports {sort:?}");
        let (length, target) = (sort.sizes[sort.dimension], cpu.target());
        let stride = product(sort.sizes[sort.dimension + 1..].iter().copied());
        let rows = product(sort.sizes.iter().copied()).checked_div(length).unwrap_or(0);
        let keys =
            Vec::from_iter(sort.keys.iter().flat_map(|key| KeyWord::of(*key, sort.key_width(key))));
        let value_bytes = match (&sort.widths[..], &sort.keys[..]) {
            (&[width], [SortKey { half: None, .. }]) => Some(width.max(size_of::<u32>())),
            _ => None,
        };
        let word_bytes = value_bytes.unwrap_or(size_of::<u64>());
        let longest = Network::longest(target, word_bytes);
        let (method, tasks) = if !keys.is_empty() && rows >= MIN_NETWORK_ROWS && length <= longest {
            let bytes = Scratch::bytes_for([LANES, 1, 1].map(|lanes| lanes * length * word_bytes));
            let tasks = Tasks::balanced(
                target,
                rows.div_ceil(LANES),
                NETWORK_CYCLES * LANES * length,
                bytes,
            );
            (Method::Network(Network::new(length)), tasks)
        } else if sort.widths == [1]
            && value_bytes.is_some()
            && length >= MIN_COUNTED_LENGTH
            && !keys[0].encoding.has_shared_keys()
        {
            (Method::Count, Tasks::balanced(target, rows, length, 0))
        } else {
            let long = LongRows::new(target, rows, length);
            (
                Method::Long(long),
                Tasks::balanced(
                    target,
                    rows,
                    ELEMENT_CYCLES * length,
                    long.scratch_bytes(word_bytes),
                ),
            )
        };
        Self {
            widths: sort.widths.clone(),
            keys,
            value_bytes,
            rows,
            length,
            kept,
            stride,
            method,
            tasks,
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        Scratch::bytes_for([Outputs::table_bytes(self.widths.len()), self.tasks.scratch_bytes()])
    }

    /// Sorts by the keys. An output that is an empty slice is left out.
    ///
    /// # Panics
    /// If a slice is too short, or there are no keys.
    pub fn run(&self, cpu: &Cpu, inputs: &[&[u8]], outputs: &mut [&mut [u8]], scratch: &mut [u8]) {
        let mut scratch = Scratch::new(scratch);
        let outputs = &Outputs::new(outputs, &self.widths, [self.rows, self.kept], &mut scratch);
        let operands = Operands { cpu, keys: &self.keys, inputs, outputs };
        match self.value_bytes {
            Some(4) => self.sort(operands, &ByValue::<u32>(operands, PhantomData), scratch),
            Some(_) => self.sort(operands, &ByValue::<u64>(operands, PhantomData), scratch),
            None => self.sort(operands, &ByPosition(operands), scratch),
        }
    }

    /// Sorts by a comparator, if there are no keys. One that is not an order still gives a permutation.
    pub fn run_by(
        &self,
        cpu: &Cpu,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
        scratch: &mut [u8],
        less: &Comparator<'_>,
    ) {
        assert!(self.keys.is_empty(), "a sort has keys or a comparator");
        let mut scratch = Scratch::new(scratch);
        let outputs = &Outputs::new(outputs, &self.widths, [self.rows, self.length], &mut scratch);
        let scheme = ByPosition(Operands { cpu, keys: &[], inputs, outputs });
        self.tasks.run(cpu, scratch.rest(), &|task, worker, mut scratch| {
            let (entries, spare) = (scratch.take(self.length), scratch.take(self.length));
            for row in share(self.rows, self.tasks.count(), task) {
                let row: Row = self.rows(row..row + 1, self.length);
                entries.iter_mut().zip(0..).for_each(|(entry, position)| *entry = position);
                merge::merge_sort(entries, spare, &|a, b| less(row.index(a), row.index(b), worker));
                // SAFETY: each row belongs to one task.
                unsafe { scheme.write(row, row, entries.as_chunks_mut().0) };
            }
        });
    }

    fn sort<S: Scheme>(&self, operands: Operands<'_>, scheme: &S, mut scratch: Scratch<'_>) {
        let cpu = operands.cpu;
        self.tasks.run(cpu, scratch.rest(), &|task, _, mut scratch| match &self.method {
            Method::Count => {
                for row in share(self.rows, self.tasks.count(), task) {
                    // SAFETY: each row belongs to one task.
                    unsafe {
                        count::sort(operands, self.rows(row..row + 1, self.length), self.length)
                    };
                }
            }
            Method::Long(long) => {
                for row in share(self.rows, self.tasks.count(), task) {
                    let rows =
                        [self.length, self.kept].map(|length| self.rows(row..row + 1, length));
                    // SAFETY: each row belongs to one task.
                    unsafe {
                        long.sort(cpu, scheme, rows, self.kept, Scratch::new(scratch.rest()))
                    };
                }
            }
            Method::Network(network) => {
                let words: &mut [[S::Word; LANES]] = scratch.take(self.length);
                let (one, spare) = (scratch.take(self.length), scratch.take(self.length));
                for group in share(self.rows.div_ceil(LANES), self.tasks.count(), task) {
                    let rows = group * LANES..self.rows.min((group + 1) * LANES);
                    let (from, to) =
                        (self.rows(rows.clone(), self.length), self.rows(rows, self.kept));
                    let has_lost = scheme.fill(from, 0, words);
                    network.sort(cpu, words);
                    for lane in (0..LANES).filter(|_| scheme.has_ties()) {
                        one.iter_mut().zip(&*words).for_each(|(word, words)| *word = words[lane]);
                        scheme.break_ties(from.lane(lane), one, spare);
                        words.iter_mut().zip(&*one).for_each(|(words, &word)| words[lane] = word);
                    }
                    // SAFETY: each row belongs to one task.
                    unsafe {
                        scheme.write(from, to, &mut words[..self.kept]);
                        if has_lost {
                            scheme.mend(to, words);
                        }
                    }
                }
            }
        });
    }

    /// Where these rows are in an array whose rows have this `length`. Spare lanes repeat the last.
    fn rows<const COUNT: usize>(&self, rows: Range<usize>, length: usize) -> Rows<COUNT> {
        let (stride, mut within) = (self.stride, rows.start % self.stride);
        let mut firsts = [(rows.start - within) * length + within; COUNT];
        for lane in 1..COUNT {
            within = if within + 1 == stride { 0 } else { within + 1 };
            let step = if within == 0 { stride * (length - 1) + 1 } else { 1 };
            firsts[lane] = firsts[lane - 1] + if lane < rows.len() { step } else { 0 };
        }
        Rows { firsts, stride }
    }
}
