//! Transposes by way of a buffer on the stack.
//!
//! Rows that are a power of two apart share a few sets of the cache, and a square of them evicts
//! itself. So the rows of a tile are first copied to a buffer with an odd pitch, and transposed from
//! there. A side of the tile may span several short dimensions.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::{Ordering, compiler_fence};

use hlo_cpu::Cpu;

use super::Dim;
use crate::layout::{Walk, product, share};
use crate::memory::{SharedBytes, Tasks};

const VECTOR: usize = 32;
/// A tile reads this many runs of so many bytes, and the last in each direction up to a vector more.
const RUNS: usize = 128;
const RUN_BYTES: usize = 256;
const PITCH: usize = RUN_BYTES + VECTOR;
/// Rows that are a multiple of this apart reach too few sets.
const CONFLICTING_STEP: isize = 512;
/// The side of the widest square that plain tiles transpose in registers.
const SQUARE: usize = 16;
const BYTES_PER_CYCLE: usize = 8;

/// The *rows* are consecutive in the source, and the *columns* in the destination.
#[derive(Debug)]
pub(super) struct Staged {
    /// Where each row is in the destination, and each column in the source.
    rows: Walk,
    columns: Walk,
    planes: [Walk; 2],
    width: usize,
    tasks: Tasks,
}

/// Whether plain tiles already move these elements in whole vectors, and without conflicts.
pub(super) fn is_needless(dims: &[Dim], width: usize) -> bool {
    let (rows, columns) = (dims.iter().find(|dim| dim.from == width as isize), dims.last());
    width >= 4
        && rows.zip(columns).is_some_and(|(rows, columns)| {
            rows.size.min(columns.size) >= SQUARE
                && (width > 8
                    || [rows.to, columns.from].iter().all(|step| step % CONFLICTING_STEP != 0))
        })
}

impl Staged {
    /// `None` unless both sides can be a vector long. The CPU has AVX2.
    pub(super) fn new(dims: &[Dim], width: usize, cpu: &Cpu) -> Option<Self> {
        let (mut rest, mut sides, mut bytes) = (dims.to_vec(), [vec![], vec![]], [width; 2]);
        loop {
            // The shorter side takes the dimension that continues it.
            let next = |side: usize| {
                let step = |dim: &Dim| [dim.from, dim.to][side] as usize;
                let found = rest.iter().position(|dim| step(dim) == bytes[side]);
                Some((side, found.filter(|_| bytes[side] < RUN_BYTES)?))
            };
            let shorter = usize::from(bytes[1] <= bytes[0]);
            let Some((side, dim)) = next(shorter).or_else(|| next(1 - shorter)) else { break };
            bytes[side] = bytes[side].saturating_mul(rest[dim].size);
            sides[side].insert(0, rest.remove(dim));
        }
        bytes.iter().all(|&bytes| bytes >= VECTOR).then_some(())?;
        let from = |dims: &[Dim]| Walk::new(dims.iter().map(|dim| (dim.size, dim.from)));
        let to = |dims: &[Dim]| Walk::new(dims.iter().map(|dim| (dim.size, dim.to)));
        let (rows, columns, planes) = (to(&sides[0]), from(&sides[1]), [from(&rest), to(&rest)]);
        let [down, across] = Side::both(&rows, &columns, width);
        let cycles = bytes[0].min(RUN_BYTES) * columns.count().min(RUNS) / BYTES_PER_CYCLE;
        let tiles = product([planes[0].count(), down.tiles(), across.tiles()]);
        Some(Self {
            rows,
            columns,
            planes,
            width,
            tasks: Tasks::balanced(cpu.target(), tiles, cycles, 0),
        })
    }

    /// # Safety
    /// The arrays have the extents of the copy.
    pub(super) unsafe fn run(&self, cpu: &Cpu, from: &[u8], to: SharedBytes<'_>) {
        let transpose = match self.width {
            1 => transpose::<1, 16>,
            2 => transpose::<2, 8>,
            4 => transpose::<4, 4>,
            8 => transpose::<8, 2>,
            _ => transpose::<16, 1>,
        };
        let [down, across] = Side::both(&self.rows, &self.columns, self.width);
        let tiles = [down.tiles(), across.tiles()];
        self.tasks.run(cpu, &mut [], &|task, _, _| {
            let mut buffer = Buffer([MaybeUninit::uninit(); (RUNS + VECTOR) * PITCH]);
            let (mut row_offsets, mut column_offsets) = ([0; PITCH], [0; RUNS + VECTOR]);
            for tile in
                share(self.planes[0].count() * tiles[0] * tiles[1], self.tasks.count(), task)
            {
                let plane = tile / tiles[1] / tiles[0];
                let (rows, columns) =
                    (down.tile(tile / tiles[1] % tiles[0]), across.tile(tile % tiles[1]));
                // SAFETY: the tile lies within both extents, and tiles of a dense array are apart.
                // `Side` keeps its sides between a vector and what the buffer holds.
                unsafe {
                    let from = from
                        .as_ptr()
                        .offset(self.planes[0].offset(plane))
                        .add(rows.start * self.width);
                    let to = to
                        .start()
                        .offset(self.planes[1].offset(plane))
                        .add(columns.start * self.width);
                    let columns = offsets(&self.columns, columns, &mut column_offsets);
                    transpose(
                        (from, columns),
                        (to, offsets(&self.rows, rows, &mut row_offsets)),
                        &mut buffer,
                    );
                }
            }
        });
    }
}

#[repr(align(64))]
struct Buffer([MaybeUninit<u8>; (RUNS + VECTOR) * PITCH]);

/// `length` elements in tiles of `step`. A rest of fewer than `least` joins the last tile.
#[derive(Clone, Copy)]
struct Side {
    length: usize,
    step: usize,
    least: usize,
}

impl Side {
    fn both(rows: &Walk, columns: &Walk, width: usize) -> [Self; 2] {
        let side = |walk: &Walk, step| Self { length: walk.count(), step, least: VECTOR / width };
        [side(rows, RUN_BYTES / width), side(columns, RUNS)]
    }

    fn tiles(self) -> usize {
        (self.length - self.least) / self.step + 1
    }

    fn tile(self, number: usize) -> Range<usize> {
        let end = (number + 1) * self.step;
        number * self.step..if end + self.least > self.length { self.length } else { end }
    }
}

fn offsets<'a>(walk: &Walk, range: Range<usize>, table: &'a mut [isize]) -> &'a [isize] {
    for run in walk.runs(range.clone()) {
        for (entry, index) in table[run.skipped..][..run.length].iter_mut().zip(0..) {
            *entry = run.offset + index * walk.step();
        }
    }
    &table[..range.len()]
}

/// Calls `piece` with the start of each piece of `step` in `length`. The last may overlap.
#[inline(always)]
fn in_pieces(length: usize, step: usize, mut piece: impl FnMut(usize)) {
    (0..length.div_ceil(step)).for_each(|number| piece((number * step).min(length - step)));
}

/// Moves one tile, given the offset of each of its columns in the source and of each of its rows in
/// the destination. `HALF` elements fill half a vector.
///
/// # Safety
/// The CPU has AVX2. The tile is valid in both arrays, fits the buffer, and has sides of a vector or more.
#[target_feature(enable = "avx2")]
unsafe fn transpose<const WIDTH: usize, const HALF: usize>(
    (from, columns): (*const u8, &[isize]),
    (to, rows): (*mut u8, &[isize]),
    buffer: &mut Buffer,
) {
    let buffer = buffer.0.as_mut_ptr().cast::<u8>();
    // SAFETY: passed on to the caller. Only bytes that were copied to the buffer are read from it.
    unsafe {
        for (column, &offset) in columns.iter().enumerate() {
            let (from, to) = (from.offset(offset), buffer.add(column * PITCH));
            let copy = |at: usize| {
                // Keeps the compiler from calling `memcpy` for so few bytes.
                compiler_fence(Ordering::SeqCst);
                _mm256_storeu_si256(to.add(at).cast(), _mm256_loadu_si256(from.add(at).cast()));
            };
            match rows.len() * WIDTH {
                RUN_BYTES => in_pieces(RUN_BYTES, VECTOR, copy),
                bytes => in_pieces(bytes, VECTOR, copy),
            }
        }
        in_pieces(rows.len(), HALF, |row| {
            let lines: [_; HALF] = std::array::from_fn(|index| to.offset(rows[row + index]));
            in_pieces(columns.len(), 2 * HALF, |column| {
                // Each half of the vectors holds a square of its own.
                let mut square = [_mm256_setzero_si256(); HALF];
                for (index, vector) in square.iter_mut().enumerate() {
                    let low = buffer.add((column + index) * PITCH + row * WIDTH);
                    *vector = _mm256_loadu2_m128i(low.add(HALF * PITCH).cast(), low.cast());
                }
                for _ in 0..HALF.ilog2() {
                    let before = square;
                    for index in 0..HALF / 2 {
                        [square[2 * index], square[2 * index + 1]] =
                            interleave::<WIDTH>(before[index], before[index + HALF / 2]);
                    }
                }
                for (line, vector) in lines.into_iter().zip(square) {
                    _mm256_storeu_si256(line.add(column * WIDTH).cast(), vector);
                }
            });
        });
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn interleave<const WIDTH: usize>(a: __m256i, b: __m256i) -> [__m256i; 2] {
    match WIDTH {
        1 => [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
        2 => [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
        4 => [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
        _ => [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
    }
}
