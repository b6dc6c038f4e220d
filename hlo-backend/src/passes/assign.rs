//! Buffer assignment: gives each temporary buffer a place in one arena.
//!
//! A buffer lives from the first op that has an effect on it to the last. Buffers are placed in
//! the order of their births, each in the smallest gap that fits. A launch that reuses memory must
//! wait for all that used it before, so small buffers are reused late where that takes little room.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hlo_cpu::ALIGNMENT;
use hlo_ops::dialect::Effect;
use hlo_ops::dialects::{lmhlo, memref};
use hlo_ops::interfaces::ViewLike;
use hlo_ops::ir::{Block, DenseElements, Diagnostic, Module, Op, OpId, Value};
use rustc_hash::FxHashMap;

use crate::analysis::shape::bytes_of;
use crate::analysis::spacing::{overlap_allowance, stagger};
use crate::analysis::structure::op_ids;

/// The attribute of a `memref.alloc` that holds its distance from the start of the arena.
pub(crate) const ARENA_OFFSET: &str = "hlo.offset";

/// With fewer buffers, there are too few launches to gain from overlapping them.
const MIN_DELAYED_BUFFERS: usize = 16;
/// A larger buffer belongs to a kernel that has work for several threads.
const MAX_DELAYED_SIZE: usize = 64 << 10;
/// The dead buffers that wait for reuse stay within this, and so in cache.
const MAX_DELAYED_BYTES: usize = 256 << 10;

/// The birth or the death of the buffer with this number.
type Event = (usize, bool, usize);

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    for function in op_ids(module, module.body().id()) {
        let mut allocs = Vec::from_iter(lifetimes(module.op(function)));
        allocs.sort_unstable();
        let mut births: FxHashMap<usize, usize> = FxHashMap::default();
        allocs.iter().for_each(|&(_, (first, _))| *births.entry(first).or_default() += 1);
        let sizes = Vec::from_iter(allocs.iter().map(|&(alloc, (first, _))| {
            let bytes = bytes_of(module.op(alloc).results().at(0)).max(1);
            bytes.next_multiple_of(ALIGNMENT) + stagger(bytes, births[&first])
        }));
        // At one moment, births come before deaths: an op's outputs never overlap its inputs.
        let events = allocs
            .iter()
            .zip(0..)
            .flat_map(|(&(_, (first, last)), it)| [(first, false, it), (last, true, it)]);
        let mut events = Vec::from_iter(events);
        events.sort_unstable();
        let (mut offsets, end) = place(&events, &sizes, None).map_err(|buffer| {
            let location = module.op(allocs[buffer].0).location().clone();
            Diagnostic::new(location, "the program's buffers exceed any memory")
        })?;
        if sizes.iter().filter(|&&size| size <= MAX_DELAYED_SIZE).count() >= MIN_DELAYED_BUFFERS {
            let spare = overlap_allowance(end);
            // The other half is for the gaps that no longer fit.
            let delayed = place(&events, &sizes, Some(end + spare / 2)).ok();
            offsets = delayed.filter(|it| it.1 <= end + spare).map_or(offsets, |it| it.0);
        }
        for ((alloc, _), offset) in allocs.into_iter().zip(offsets) {
            module.set_attribute(alloc, ARENA_OFFSET, offset as i64)?;
        }
    }
    Ok(())
}

/// The offset of each buffer and the size of the arena, or else the buffer that does not fit. With
/// `room`, small buffers are reused only when the arena would otherwise grow beyond that.
fn place(
    events: &[Event],
    sizes: &[usize],
    room: Option<usize>,
) -> Result<(Vec<usize>, usize), usize> {
    let (mut arena, mut offsets) = (Arena::default(), vec![0; sizes.len()]);
    let (mut delayed, mut delayed_bytes) = (VecDeque::new(), 0);
    for &(_, is_death, buffer) in events {
        let (size, is_small) = (sizes[buffer], sizes[buffer] <= MAX_DELAYED_SIZE);
        match room {
            Some(_) if is_death && is_small => {
                delayed.push_back(buffer);
                delayed_bytes += size;
            }
            _ if is_death => arena.free(offsets[buffer], size),
            _ => {
                let fits =
                    |arena: &Arena| is_small && room.is_some_and(|room| arena.has_room(size, room));
                while (delayed_bytes > MAX_DELAYED_BYTES || !fits(&arena))
                    && let Some(oldest) = delayed.pop_front()
                {
                    delayed_bytes -= sizes[oldest];
                    arena.free(offsets[oldest], sizes[oldest]);
                }
                offsets[buffer] = arena.allocate(size).ok_or(buffer)?;
            }
        }
    }
    Ok((offsets, arena.end))
}

/// The constant that fills `buffer`. Bufferization writes such a buffer only once, so it is kept
/// outside the arena and filled at compile time.
pub(crate) fn constant_in(buffer: Value<'_>) -> Option<&DenseElements> {
    let constant = buffer.defining_op()?.next()?.cast::<lmhlo::Constant>()?;
    (constant.output() == buffer).then(|| constant.value())
}

/// The times of the first and the last effect on each allocation. An effect inside a loop or
/// branch that the allocation precedes lasts as long as that op.
fn lifetimes(function: Op<'_>) -> FxHashMap<OpId, (usize, usize)> {
    let times: FxHashMap<OpId, usize> = function.walk().map(Op::id).zip(0..).collect();
    let mut allocations = FxHashMap::default();
    let mut lifetimes = FxHashMap::default();
    for op in function.walk() {
        if let Some(buffer) = op.single_result().filter(|_| op.is::<memref::Alloc>()) {
            allocations.extend(constant_in(buffer).is_none().then_some((buffer.id(), op)));
        } else if let Some(view) = op.cast::<ViewLike>() {
            let alloc = allocations.get(&view.source().id()).copied();
            allocations.extend(alloc.map(|alloc| (view.view().id(), alloc)));
        }
        for effect in op.effects() {
            let (Effect::Read(buffer) | Effect::Write(buffer)) = effect else { continue };
            let Some(&alloc) = allocations.get(&buffer.id()) else { continue };
            let is_sibling =
                |op: &Op<'_>| op.block().map(Block::id) == alloc.block().map(Block::id);
            let user = std::iter::once(op).chain(op.ancestors()).find(is_sibling).unwrap_or(op);
            let (start, end) =
                (times[&user.id()], user.next().map_or(usize::MAX, |next| times[&next.id()] - 1));
            lifetimes.entry(alloc.id()).or_insert((start, end)).1 = end;
        }
    }
    lifetimes
}

/// The gaps in an arena that grows as needed.
#[derive(Default)]
struct Arena {
    end: usize,
    gaps_by_offset: BTreeMap<usize, usize>,
    gaps_by_size: BTreeSet<(usize, usize)>,
}

impl Arena {
    /// Whether `size` bytes fit a gap, or fit between the end and `limit`.
    fn has_room(&self, size: usize, limit: usize) -> bool {
        self.gaps_by_size.last().is_some_and(|gap| gap.0 >= size) || self.end + size <= limit
    }

    fn allocate(&mut self, size: usize) -> Option<usize> {
        if let Some(&(gap, offset)) = self.gaps_by_size.range((size, 0)..).next() {
            self.close(offset);
            if gap > size {
                self.open(offset + size, gap - size);
            }
            return Some(offset);
        }
        let offset = self.close_gap_before(self.end);
        self.end = offset.checked_add(size).filter(|&end| isize::try_from(end).is_ok())?;
        Some(offset)
    }

    fn free(&mut self, offset: usize, size: usize) {
        let end = offset + size + self.close(offset + size);
        let start = self.close_gap_before(offset);
        self.open(start, end - start);
    }

    fn open(&mut self, offset: usize, size: usize) {
        self.gaps_by_offset.insert(offset, size);
        self.gaps_by_size.insert((size, offset));
    }

    /// Removes the gap at `offset`, if there is one, and returns its size.
    fn close(&mut self, offset: usize) -> usize {
        let size = self.gaps_by_offset.remove(&offset).unwrap_or(0);
        self.gaps_by_size.remove(&(size, offset));
        size
    }

    /// Removes the gap that ends at `end`, if there is one, and returns where it starts.
    fn close_gap_before(&mut self, end: usize) -> usize {
        match self.gaps_by_offset.range(..end).next_back() {
            Some((&offset, &size)) if offset + size == end => end - self.close(offset),
            _ => end,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_buffers_take_turns_in_the_room_that_there_is() {
        let events = Vec::from_iter((0..5).flat_map(|it| [(it, false, it), (it, true, it)]));
        assert_eq!(place(&events, &[64; 5], None), Ok((vec![0; 5], 64)));
        assert_eq!(place(&events, &[64; 5], Some(200)), Ok((vec![0, 64, 128, 0, 64], 192)));
    }

    #[test]
    fn gaps_merge_and_the_last_one_grows() {
        let mut arena = Arena::default();
        let offsets = [10, 20, 30, 40].map(|size| arena.allocate(size));
        assert_eq!(offsets, [Some(0), Some(10), Some(30), Some(60)]);
        arena.free(0, 10);
        arena.free(30, 30);
        assert_eq!(arena.allocate(5), Some(0));
        arena.free(10, 20);
        assert_eq!(arena.allocate(55), Some(5));
        arena.free(60, 40);
        assert_eq!((arena.allocate(50), arena.end), (Some(60), 110));
        assert_eq!(arena.allocate(usize::MAX / 2), None);
    }
}
