//! The first `k` of each row in a stable sort, without sorting the rest.

use std::ops::{BitOr, Shl};

use super::keys::{Encoding, KeyKind};
use super::rows::{Outputs, Row};
use crate::layout::share;
use crate::memory::{Scratch, Tasks};
use hlo_cpu::Cpu;

/// Dropping the worst candidates takes a pass over them all, so enough are collected in between to
/// repay it, even when `k` is small.
const CANDIDATES_PER_RESULT: usize = 3;
const SPARE_CANDIDATES: usize = 64;
/// About what it takes to look at an element, and to select and sort one that is kept.
const SCAN_CYCLES: usize = 5;
const RESULT_CYCLES: usize = 100;

/// The `k` largest or smallest elements of each contiguous row; ties go to the lower index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TopK {
    pub rows: usize,
    pub length: usize,
    pub k: usize,
    pub width: usize,
    pub kind: KeyKind,
    pub largest: bool,
}

impl TopK {
    /// Whether the indices fit an `i32`, a row has `k` elements, and each has 1, 2, 4 or 8 bytes.
    pub fn is_supported(&self) -> bool {
        i32::try_from(self.length).is_ok()
            && self.k <= self.length
            && Encoding::supports(self.width)
    }
}

/// A [`TopK`], ready to run.
#[derive(Debug)]
pub struct TopKKernel {
    problem: TopK,
    encoding: Encoding,
    /// How many candidates are collected before the worst are dropped.
    capacity: usize,
    tasks: Tasks,
}

impl TopKKernel {
    /// # Panics
    /// Unless the problem [is supported](TopK::is_supported).
    pub fn new(problem: &TopK, cpu: &Cpu) -> Self {
        let &TopK { rows, length, k, width, kind, largest } = problem;
        assert!(problem.is_supported(), "no kernel supports {problem:?}");
        let capacity = (CANDIDATES_PER_RESULT * k + SPARE_CANDIDATES).min(length + 1);
        let bytes = Scratch::bytes_for([
            capacity * size_of::<u128>(),
            k * size_of::<u64>(),
            k * size_of::<u32>(),
        ]);
        let tasks = Tasks::balanced(
            cpu.target(),
            if k == 0 { 0 } else { rows },
            SCAN_CYCLES * length + RESULT_CYCLES * k,
            bytes,
        );
        Self {
            problem: problem.clone(),
            encoding: Encoding::new(kind, width, largest),
            capacity,
            tasks,
        }
    }

    pub fn scratch_bytes(&self) -> usize {
        Scratch::bytes_for([Outputs::table_bytes(2), self.tasks.scratch_bytes()])
    }

    /// Writes the elements to `values`, and their positions as `i32` to `indices`.
    ///
    /// # Panics
    /// If a slice is too short.
    pub fn run(
        &self,
        cpu: &Cpu,
        input: &[u8],
        values: &mut [u8],
        indices: &mut [u8],
        scratch: &mut [u8],
    ) {
        let TopK { rows, length, k, width, .. } = self.problem;
        let (mut outputs, widths, mut scratch) =
            ([values, indices], [width, 4], Scratch::new(scratch));
        let outputs = Outputs::new(&mut outputs, &widths, [rows, k], &mut scratch);
        self.tasks.run(cpu, scratch.rest(), &|task, _, mut scratch| {
            let candidates: &mut [u128] = scratch.take(self.capacity);
            let (best, positions): (&mut [u64], &mut [u32]) = (scratch.take(k), scratch.take(k));
            for row in share(rows, self.tasks.count(), task) {
                let input = &input[row * length * width..][..length * width];
                let narrow: &mut [u64] = &mut bytemuck::cast_slice_mut(candidates)[..self.capacity];
                match width {
                    1 => select::<1, _>(self.encoding, input, narrow, best),
                    2 => select::<2, _>(self.encoding, input, narrow, best),
                    4 => select::<4, _>(self.encoding, input, narrow, best),
                    _ => select::<8, _>(self.encoding, input, candidates, best),
                }
                let (from, to) = (Row { first: 0, stride: 1 }, Row { first: row * k, stride: 1 });
                positions
                    .iter_mut()
                    .zip(&*best)
                    .for_each(|(position, &entry)| *position = entry as u32);
                // SAFETY: each row belongs to one task.
                unsafe {
                    outputs.gather(0, to, input, from, best);
                    outputs.write(1, to.first, bytemuck::cast_slice(positions));
                }
            }
        });
    }
}

/// Fills `best` with entries for the positions of the lowest keys, in order.
///
/// A candidate is a key above its position, so that comparing two also breaks their tie.
fn select<const WIDTH: usize, Candidate>(
    encoding: Encoding,
    row: &[u8],
    candidates: &mut [Candidate],
    best: &mut [u64],
) where
    Candidate: Copy
        + Ord
        + From<u64>
        + Into<u128>
        + Shl<u32, Output = Candidate>
        + BitOr<Output = Candidate>,
{
    let (k, mut count) = (best.len(), 0);
    let mut bound = Candidate::from(u64::MAX) << 32 | u64::MAX.into();
    for (element, position) in row.as_chunks::<WIDTH>().0.iter().zip(0_u64..) {
        let candidate = Candidate::from(encoding.key(element)) << 32 | position.into();
        candidates[count] = candidate;
        count += usize::from(candidate < bound);
        if count == candidates.len() {
            (bound, count) = (*candidates.select_nth_unstable(k - 1).1, k);
        }
    }
    candidates[..count].select_nth_unstable(k - 1);
    candidates[..k].sort_unstable();
    best.iter_mut()
        .zip(candidates)
        .for_each(|(entry, candidate)| *entry = (*candidate).into() as u64);
}
