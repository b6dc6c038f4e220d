//! Stable sorts and top-k. Each finds a row's permutation, then applies it to every operand.

mod keys;
mod permutation;
mod rows;
#[cfg(test)]
mod tests;
mod top_k;

use keys::Encoding;
pub use keys::{KeyKind, SortKey};
use rows::{Outputs, Row};
pub use top_k::{TopK, TopKKernel};

use super::layout::{product, share};
use super::memory::{Scratch, Tasks};
use hlo_cpu::Cpu;

/// About what the passes of a radix sort and the final gather take for each element.
const ELEMENT_CYCLES: usize = 30;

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
            && self.keys.iter().all(|key| Encoding::supports(self.widths[key.operand]))
    }
}

/// Whether the element at one row-major index goes before that at another; the last argument is
/// the pool's number for the calling thread.
pub type Comparator<'a> = dyn Fn(usize, usize, usize) -> bool + Sync + 'a;

/// A [`Sort`], ready to run.
#[derive(Debug)]
pub struct SortKernel {
    widths: Vec<usize>,
    /// Each key's operand and encoding.
    keys: Vec<(usize, Encoding)>,
    rows: usize,
    length: usize,
    /// The elements between neighbours in a row.
    stride: usize,
    tasks: Tasks,
}

impl SortKernel {
    /// # Panics
    /// Unless the sort [is supported](Sort::is_supported).
    pub fn new(sort: &Sort, cpu: &Cpu) -> Self {
        assert!(sort.is_supported(), "no kernel supports {sort:?}");
        let length = sort.sizes[sort.dimension];
        let stride = product(sort.sizes[sort.dimension + 1..].iter().copied());
        let rows = product(sort.sizes.iter().copied()).checked_div(length).unwrap_or(0);
        let encode = |key: &SortKey| {
            (key.operand, Encoding::new(key.kind, sort.widths[key.operand], key.descending))
        };
        let tasks = Tasks::balanced(
            cpu.target(),
            rows,
            ELEMENT_CYCLES * length,
            Scratch::bytes_for([length * size_of::<u64>(); 2]),
        );
        Self {
            widths: sort.widths.clone(),
            keys: sort.keys.iter().map(encode).collect(),
            rows,
            length,
            stride,
            tasks,
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        Scratch::bytes_for([Outputs::table_bytes(self.widths.len()), self.tasks.scratch_bytes()])
    }

    /// Sorts by the keys. An output that is an empty slice is left out.
    ///
    /// # Panics
    /// If a slice is too short.
    pub fn run(&self, cpu: &Cpu, inputs: &[&[u8]], outputs: &mut [&mut [u8]], scratch: &mut [u8]) {
        self.permute(cpu, inputs, outputs, scratch, &|row, entries, spare, _| {
            // Stable passes from the least significant word of the last key add up to the order.
            for (operand, encoding) in self.keys.iter().rev() {
                for word in 0..encoding.words() {
                    encoding.fill_entries(inputs[*operand], row, word, entries);
                    permutation::sort_by_word(entries, spare);
                }
            }
        });
    }

    /// As [`run`](Self::run), by a comparator. One that is not an order still gives a permutation.
    pub fn run_by(
        &self,
        cpu: &Cpu,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
        scratch: &mut [u8],
        less: &Comparator<'_>,
    ) {
        self.permute(cpu, inputs, outputs, scratch, &|row, entries, spare, worker| {
            permutation::merge_sort(entries, spare, &|a, b| {
                less(row.index(a), row.index(b), worker)
            });
        });
    }

    fn permute(
        &self,
        cpu: &Cpu,
        inputs: &[&[u8]],
        outputs: &mut [&mut [u8]],
        scratch: &mut [u8],
        order: &Order<'_>,
    ) {
        let mut scratch = Scratch::new(scratch);
        let outputs = Outputs::new(outputs, &self.widths, [self.rows, self.length], &mut scratch);
        self.tasks.run(cpu, scratch.rest(), &|task, worker, mut scratch| {
            let (entries, spare) = (scratch.take(self.length), scratch.take(self.length));
            for row in share(self.rows, self.tasks.count(), task) {
                let first = row / self.stride * self.stride * self.length + row % self.stride;
                let row = Row { first, stride: self.stride };
                entries.iter_mut().zip(0..).for_each(|(entry, position)| *entry = position);
                order(row, entries, spare, worker);
                for (operand, input) in inputs.iter().enumerate() {
                    // SAFETY: each row belongs to one task.
                    unsafe { outputs.gather(operand, row, input, row, entries) };
                }
            }
        });
    }
}

/// Sorts a row's entries, given a spare buffer and the worker's number.
type Order<'a> = dyn Fn(Row, &mut [u64], &mut [u64], usize) + Sync + 'a;
