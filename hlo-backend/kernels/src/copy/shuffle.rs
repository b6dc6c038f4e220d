//! Transposes with a short axis, such as three channels or a batch of small matrices.
//!
//! The copy is cut into equal blocks of a few vectors, or *windows*, in each array. Each window of the
//! destination is put together from those of the source by shuffles, which are worked out once.

use std::arch::x86_64::*;
use std::ops::Range;

use hlo_cpu::Cpu;

use super::Dim;
use crate::layout::{Walk, product, share};
use crate::memory::{SharedBytes, Tasks};

/// The lanes of a window.
const LANES: usize = 16;
/// A shuffle's index for a lane that another shuffle fills.
const ZERO: u8 = 0x80;
/// With more shuffles for each element, moving them one by one is as fast.
const MAX_SHUFFLES_PER_ELEMENT: usize = 3;
/// The bytes that are moved between two looks at where a plane is.
const PIECE_BYTES: usize = 16 << 10;
const BYTES_PER_CYCLE: usize = 8;

type Routine = unsafe fn(&Shuffle, *const u8, *mut u8, Range<usize>);

/// The bytes of a lane, and the routines for such windows, each with the number that it takes.
pub(super) struct Windows(usize, &'static [(usize, Routine)]);

/// For AVX2, and for elements of four bytes or more with AVX-512.
pub(super) const NARROW: Windows = Windows(
    1,
    &[
        (2, narrow::<2>),
        (3, narrow::<3>),
        (4, narrow::<4>),
        (6, narrow::<6>),
        (9, narrow::<9>),
        (16, narrow::<16>),
    ],
);
pub(super) const WIDE: Windows = Windows(
    4,
    &[
        (1, wide::<1>),
        (2, wide::<2>),
        (3, wide::<3>),
        (4, wide::<4>),
        (6, wide::<6>),
        (8, wide::<8>),
    ],
);

#[derive(Debug)]
pub(super) struct Shuffle {
    /// The offsets of a block's windows in the source and in the destination.
    loads: Vec<usize>,
    stores: Vec<usize>,
    /// One for each load, for each store, with the same indices in both halves.
    masks: Vec<[[u8; LANES]; 2]>,
    routine: Routine,
    /// The dimension along which blocks follow each other, and how much of it each covers.
    line: Dim,
    extent: usize,
    /// Tasks share out this many pieces of each line.
    pieces: usize,
    planes: [Walk; 2],
    tasks: Tasks,
}

impl Shuffle {
    /// `None` unless a block has few windows. The CPU has their instructions.
    pub(super) fn new(
        dims: &[Dim],
        width: usize,
        Windows(lane, routines): Windows,
        cpu: &Cpu,
    ) -> Option<Self> {
        let window = LANES * lane;
        let extents = block(dims, width, window);
        let elements = product(extents.iter().copied());
        (width >= lane && elements.saturating_mul(width) <= routines.last()?.0 * window)
            .then_some(())?;
        let unfinished = || (0..dims.len()).rev().filter(|&dim| extents[dim] < dims[dim].size);
        let mut partial = unfinished().filter(|&dim| extents[dim] > 1);
        let line =
            partial.next().or_else(|| unfinished().next()).filter(|_| partial.next().is_none())?;

        // Where each byte of a block is in the source and in the destination.
        let mut bytes = Vec::from_iter((0..width).map(|byte| [byte; 2]));
        for (dim, &extent) in dims.iter().zip(&extents) {
            let along = |&[from, to]: &[usize; 2]| {
                (0..extent)
                    .map(move |it| [from + it * dim.from as usize, to + it * dim.to as usize])
            };
            bytes = bytes.iter().flat_map(along).collect();
        }
        let (mut loads, mut stores) = (windows(&bytes, 0, window)?, windows(&bytes, 1, window)?);
        let &(count, routine) = routines.iter().find(|it| it.0 >= loads.len().max(stores.len()))?;
        (count * count <= MAX_SHUFFLES_PER_ELEMENT * elements).then_some(())?;
        // Spare windows repeat the first.
        loads.resize(count, 0);
        stores.resize(count, stores[0]);
        bytes.sort_unstable_by_key(|byte| byte[1]);
        let mut masks = vec![[[ZERO; LANES]; 2]; count * count];
        for (masks, start) in masks.chunks_mut(count).zip(&stores) {
            for position in 0..LANES {
                // A store may hold only bytes of its own block.
                let from = bytes
                    [bytes.binary_search_by_key(&(start + position * lane), |it| it[1]).ok()?][0];
                let load = loads.iter().position(|&load| (load..load + window).contains(&from))?;
                masks[load]
                    .iter_mut()
                    .for_each(|half| half[position] = ((from - loads[load]) / lane) as u8);
            }
        }

        let others = || unfinished().rev().filter(|&dim| dim != line).map(|dim| dims[dim]);
        let planes = [
            Walk::new(others().map(|dim| (dim.size, dim.from))),
            Walk::new(others().map(|dim| (dim.size, dim.to))),
        ];
        let (extent, line) = (extents[line], dims[line]);
        let line_bytes = (line.size / extent).saturating_mul(bytes.len());
        let pieces = line_bytes.div_ceil(PIECE_BYTES);
        let items = planes[0].count().saturating_mul(pieces);
        let tasks = Tasks::balanced(cpu.target(), items, line_bytes / pieces / BYTES_PER_CYCLE, 0);
        Some(Self { loads, stores, masks, routine, line, extent, pieces, planes, tasks })
    }

    /// # Safety
    /// The arrays have the extents of the copy.
    pub(super) unsafe fn run(&self, cpu: &Cpu, from: &[u8], to: SharedBytes<'_>) {
        self.tasks.run(cpu, &mut [], &|task, _, _| {
            for item in share(self.planes[0].count() * self.pieces, self.tasks.count(), task) {
                let (plane, piece) = (item / self.pieces, item % self.pieces);
                let blocks = share(self.line.size / self.extent, self.pieces, piece);
                let end = if piece + 1 == self.pieces {
                    self.line.size
                } else {
                    blocks.end * self.extent
                };
                // SAFETY: the piece lies within both extents, has a whole block, and is this task's.
                unsafe {
                    let from = from.as_ptr().offset(self.planes[0].offset(plane));
                    let to = to.start().offset(self.planes[1].offset(plane));
                    (self.routine)(self, from, to, blocks.start * self.extent..end);
                }
            }
        });
    }
}

/// How much of each dimension a block covers: enough for whole windows in both arrays.
fn block(dims: &[Dim], width: usize, window: usize) -> Vec<usize> {
    let mut extents = vec![1; dims.len()];
    let mut by_source = Vec::from_iter(0..dims.len());
    by_source.sort_by_key(|&dim| dims[dim].from);
    for innermost_first in [by_source, (0..dims.len()).rev().collect()] {
        let mut bytes = width;
        for dim in innermost_first {
            let size = dims[dim].size;
            let is_short = size.saturating_mul(width) <= 2 * window || size <= 4;
            let needed = if is_short { size } else { window.div_ceil(bytes).min(size) };
            extents[dim] = extents[dim].max(needed);
            bytes *= needed;
            if bytes >= window {
                break;
            }
        }
    }
    extents
}

/// The starts of windows that cover the `bytes` on one `side`. Where a run of them ends within a
/// window, that is moved back, so no window reaches beyond the last byte.
fn windows(bytes: &[[usize; 2]], side: usize, window: usize) -> Option<Vec<usize>> {
    let mut offsets = Vec::from_iter(bytes.iter().map(|byte| byte[side]));
    offsets.sort_unstable();
    let (mut rest, mut starts) = (&offsets[..], Vec::new());
    while let Some(&first) = rest.first() {
        let covered;
        (covered, rest) = rest.split_at(rest.partition_point(|&offset| offset < first + window));
        starts.push((covered.last()? + 1).saturating_sub(window));
    }
    (offsets.last()? + 1 >= window).then_some(starts)
}

/// Moves a `part` of a line, two blocks at a time. The last ones may overlap those before.
///
/// # Safety
/// The CPU has AVX2. The part is valid in both arrays, and no shorter than a block.
#[target_feature(enable = "avx2")]
unsafe fn narrow<const COUNT: usize>(
    plan: &Shuffle,
    from: *const u8,
    to: *mut u8,
    part: Range<usize>,
) {
    let (line, extent) = (plan.line, plan.extent);
    let (masks, last) = (&plan.masks.as_chunks::<COUNT>().0[..COUNT], part.end - extent);
    let loads: [_; COUNT] = std::array::from_fn(|it| plan.loads[it]);
    let stores: [_; COUNT] = std::array::from_fn(|it| plan.stores[it]);
    for start in part.step_by(2 * extent) {
        let starts = [start.min(last), (start + extent).min(last)].map(|it| it as isize);
        // SAFETY: the windows lie within their blocks, and those within the part.
        unsafe {
            let from = [from.offset(starts[0] * line.from), from.offset(starts[1] * line.from)];
            let to = [to.offset(starts[0] * line.to), to.offset(starts[1] * line.to)];
            let mut windows = [_mm256_setzero_si256(); COUNT];
            for (window, at) in windows.iter_mut().zip(loads) {
                *window = _mm256_loadu2_m128i(from[1].add(at).cast(), from[0].add(at).cast());
            }
            for (&at, masks) in stores.iter().zip(masks) {
                let mut pair = _mm256_setzero_si256();
                for (&window, mask) in windows.iter().zip(masks) {
                    let mask = _mm256_loadu_si256(mask.as_ptr().cast());
                    pair = _mm256_or_si256(pair, _mm256_shuffle_epi8(window, mask));
                }
                _mm256_storeu2_m128i(to[1].add(at).cast(), to[0].add(at).cast(), pair);
            }
        }
    }
}

/// Moves a `part` of a line. The last block may overlap the one before.
///
/// # Safety
/// The CPU has AVX-512. The part is valid in both arrays, and no shorter than a block.
#[target_feature(enable = "avx512f")]
unsafe fn wide<const COUNT: usize>(
    plan: &Shuffle,
    from: *const u8,
    to: *mut u8,
    part: Range<usize>,
) {
    let (line, last) = (plan.line, part.end - plan.extent);
    let loads: [_; COUNT] = std::array::from_fn(|it| plan.loads[it]);
    let stores: [_; COUNT] = std::array::from_fn(|it| plan.stores[it]);
    let mut shuffles = [[(0, _mm512_setzero_si512()); COUNT]; COUNT];
    for (shuffle, mask) in shuffles.as_flattened_mut().iter_mut().zip(&plan.masks) {
        // SAFETY: a mask has that many bytes.
        let indices = unsafe { _mm_loadu_si128(mask.as_ptr().cast()) };
        *shuffle = (!_mm_movemask_epi8(indices) as u16, _mm512_cvtepu8_epi32(indices));
    }
    for start in part.step_by(plan.extent).map(|start| start.min(last) as isize) {
        // SAFETY: the windows lie within their block, and that within the part.
        unsafe {
            let (from, to) = (from.offset(start * line.from), to.offset(start * line.to));
            let mut windows = [_mm512_setzero_si512(); COUNT];
            for (window, at) in windows.iter_mut().zip(loads) {
                *window = _mm512_loadu_si512(from.add(at).cast());
            }
            for (at, shuffles) in stores.into_iter().zip(&shuffles) {
                let mut lanes = _mm512_setzero_si512();
                for (&window, &(chosen, indices)) in windows.iter().zip(shuffles) {
                    lanes = _mm512_mask_permutexvar_epi32(lanes, chosen, indices, window);
                }
                _mm512_storeu_si512(to.add(at).cast(), lanes);
            }
        }
    }
}
