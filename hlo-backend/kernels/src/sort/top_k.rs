//! The first `k` of each row in a stable sort, without sorting the rest.
//!
//! One pass in vectors finds the best key of each block of a row. The `k` best blocks hold the whole
//! answer, so only those are looked at again, in whatever order the row is.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::keys::{Encoding, KeyKind, SortKey};
use super::network::Network;
use super::rows::{Outputs, Row, bits};
use super::word::{Word, in_vectors};
use super::{Sort, SortKernel};
use crate::layout::share;
use crate::memory::{Scratch, Tasks};
use hlo_cpu::Cpu;

/// Dropping the worst candidates takes a pass over them all, so enough are collected in between to
/// repay it, even when `k` is small.
const CANDIDATES_PER_RESULT: usize = 3;
const SPARE_CANDIDATES: usize = 64;
/// A block is a whole number of groups, each of which fills a few vectors.
const GROUP: usize = 32;
/// Rows of up to this length are sorted if a network can do that, and so are those of which one part
/// in so many is kept.
const MAX_SORTED_LENGTH: usize = 64;
const MAX_SORTED_PART: usize = 4;
/// How many elements the first pass looks at in a cycle, and what one that is kept takes.
const SCANNED_PER_CYCLE: usize = 2;
const RESULT_CYCLES: usize = 200;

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
pub struct TopKKernel(Method);

#[derive(Debug)]
enum Method {
    Sort(SortKernel),
    Select(Selection),
}

#[derive(Debug)]
struct Selection {
    problem: TopK,
    encoding: Encoding,
    block_length: usize,
    /// How many candidates are collected before the worst are dropped.
    capacity: usize,
    /// For the rows, and for the blocks of one row if there are threads to spare.
    tasks: Tasks,
    row_tasks: Tasks,
}

impl TopKKernel {
    /// # Panics
    /// Unless the problem [is supported](TopK::is_supported).
    pub fn new(problem: &TopK, cpu: &Cpu) -> Self {
        let &TopK { rows, length, k, width, kind, largest } = problem;
        assert!(problem.is_supported(), "no kernel supports {problem:?}");
        let is_short =
            length <= MAX_SORTED_LENGTH.min(Network::longest(cpu.target(), size_of::<u64>()));
        if k == 0 || is_short || k >= length / MAX_SORTED_PART {
            let keys = vec![SortKey { operand: 0, half: None, kind, descending: largest }];
            let sizes = vec![if k == 0 { 0 } else { rows }, length];
            let sort = Sort { sizes, dimension: 1, widths: vec![width, size_of::<i32>()], keys };
            return Self(Method::Sort(SortKernel::keeping(&sort, k, cpu)));
        }
        // This balances the choosing of blocks with the second look at them.
        let block_length = (2 * (length / k).isqrt()).next_multiple_of(GROUP);
        let (blocks, capacity) =
            (length.div_ceil(block_length), CANDIDATES_PER_RESULT * k + SPARE_CANDIDATES);
        let bytes = Scratch::bytes_for([
            capacity * size_of::<u128>(),
            k * size_of::<u64>(),
            blocks * size_of::<u64>(),
        ]);
        let target = cpu.target();
        let block_cycles = if rows < target.threads { block_length / SCANNED_PER_CYCLE } else { 0 };
        Self(Method::Select(Selection {
            problem: problem.clone(),
            encoding: Encoding::new(kind, width, largest),
            block_length,
            capacity,
            tasks: Tasks::balanced(
                target,
                rows,
                length / SCANNED_PER_CYCLE + RESULT_CYCLES * k,
                bytes,
            ),
            row_tasks: Tasks::balanced(target, blocks, block_cycles, 0),
        }))
    }

    pub fn scratch_bytes(&self) -> usize {
        match &self.0 {
            Method::Sort(sort) => sort.scratch_bytes(),
            Method::Select(it) => {
                Scratch::bytes_for([Outputs::table_bytes(2), it.tasks.scratch_bytes()])
            }
        }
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
        match &self.0 {
            Method::Sort(sort) => sort.run(cpu, &[input], &mut [values, indices], scratch),
            Method::Select(it) => it.run(cpu, input, &mut [values, indices], Scratch::new(scratch)),
        }
    }
}

impl Selection {
    fn run(&self, cpu: &Cpu, input: &[u8], outputs: &mut [&mut [u8]], scratch: Scratch<'_>) {
        let TopK { rows, length, k, width, .. } = self.problem;
        let (widths, mut scratch) = ([width, size_of::<i32>()], scratch);
        let outputs = Outputs::new(outputs, &widths, [rows, k], &mut scratch);
        let select = match width {
            1 => Self::select::<1, u32, u64>,
            2 => Self::select::<2, u32, u64>,
            4 => Self::select::<4, u32, u64>,
            _ => Self::select::<8, u64, u128>,
        };
        self.tasks.run(cpu, scratch.rest(), &|task, _, mut scratch| {
            let best: &mut [[u64; 1]] = scratch.take(k);
            for row in share(rows, self.tasks.count(), task) {
                let input = &input[row * length * width..][..length * width];
                select(self, cpu, input, best.as_flattened_mut(), Scratch::new(scratch.rest()));
                let [from, to] = [0, row * k].map(|first| Row { firsts: [first], stride: 1 });
                // SAFETY: each row belongs to one task.
                unsafe {
                    outputs.gather(0, to, (input, from), best);
                    outputs.store(1, to, best);
                }
            }
        });
    }

    /// Fills `best` with entries for the positions of the lowest keys, in order.
    fn select<const WIDTH: usize, W: Word, C: Candidate>(
        &self,
        cpu: &Cpu,
        row: &[u8],
        best: &mut [u64],
        mut scratch: Scratch<'_>,
    ) {
        let (row, encoding, k) = (row.as_chunks::<WIDTH>().0, self.encoding, best.len());
        let key = move |element: &[u8; WIDTH]| encoding.key(W::of(bits(element)));
        let block = |number: usize| {
            let rest = &row[number * self.block_length..];
            &rest[..rest.len().min(self.block_length)]
        };
        let lowest: &mut [u64] = scratch.take(row.len().div_ceil(self.block_length));
        // SAFETY: the two types have the same size, scratch memory is aligned, and the slice is ours.
        let lowest = unsafe { &*(std::ptr::from_mut(lowest) as *const [AtomicU64]) };
        self.row_tasks.run(cpu, &mut [], &|task, _, _| {
            in_vectors(
                cpu,
                #[inline(always)]
                move || {
                    for number in share(lowest.len(), self.row_tasks.count(), task) {
                        let (groups, rest) = block(number).as_chunks::<GROUP>();
                        let mut lanes = [W::of(u64::MAX); GROUP];
                        for group in groups {
                            for (lane, element) in lanes.iter_mut().zip(group) {
                                *lane = key(element).min(*lane);
                            }
                        }
                        let least = lanes.into_iter().fold(W::of(u64::MAX), W::min);
                        lowest[number]
                            .store(rest.iter().map(key).fold(least, W::min).into(), Relaxed);
                    }
                },
            );
        });

        let room: &mut [C] = scratch.take(self.capacity);
        let mut blocks = Candidates { room, count: 0, k, bound: C::of(u64::MAX, u32::MAX) };
        lowest
            .iter()
            .zip(0..)
            .for_each(|(key, number)| blocks.offer(C::of(key.load(Relaxed), number)));
        let chosen = blocks.best();
        best.iter_mut().zip(&*chosen).for_each(|(entry, block)| *entry = block.position().into());
        // Each of `k` blocks has an element that is no worse than the worst of their keys.
        let (count, worst) = (chosen.len(), chosen.get(k - 1).map_or(u64::MAX, |it| it.key()));
        let mut elements = Candidates { count: 0, bound: C::of(worst, u32::MAX), ..blocks };
        for &number in &best[..count] {
            let start = number as usize * self.block_length;
            for (element, position) in block(number as usize).iter().zip(start as u32..) {
                elements.offer(C::of(key(element).into(), position));
            }
        }
        let chosen = elements.best();
        chosen.sort_unstable();
        best.iter_mut().zip(chosen).for_each(|(entry, it)| *entry = it.position().into());
    }
}

/// A key above a position, so that comparing two also breaks their tie.
trait Candidate: bytemuck::Pod + Ord {
    fn of(key: u64, position: u32) -> Self;
    fn key(self) -> u64;
    fn position(self) -> u32;
}

macro_rules! candidates {
    ($($ty:ty),+) => {$(
        impl Candidate for $ty {
            fn of(key: u64, position: u32) -> Self {
                Self::from(key) << 32 | Self::from(position)
            }

            fn key(self) -> u64 {
                (self >> 32) as _
            }

            fn position(self) -> u32 {
                self as u32
            }
        }
    )+};
}
candidates!(u64, u128);

/// Collects the `k` lowest of what it is offered below a bound, which it tightens as it goes.
struct Candidates<'a, C> {
    room: &'a mut [C],
    count: usize,
    k: usize,
    bound: C,
}

impl<C: Candidate> Candidates<'_, C> {
    #[inline(always)]
    fn offer(&mut self, candidate: C) {
        self.room[self.count] = candidate;
        self.count += usize::from(candidate < self.bound);
        if self.count == self.room.len() {
            (self.bound, self.count) = (*self.room.select_nth_unstable(self.k - 1).1, self.k);
        }
    }

    /// At most `k`. If there are that many, the worst is last.
    fn best(&mut self) -> &mut [C] {
        if self.count >= self.k {
            self.room[..self.count].select_nth_unstable(self.k - 1);
        }
        &mut self.room[..self.count.min(self.k)]
    }
}
