//! Buffer assignment: gives each temporary buffer a place in one arena.
//!
//! A buffer lives from the first op that has an effect on it to the last. Buffers are placed in
//! the order of their births, each in the smallest gap that fits.

use std::collections::{BTreeMap, BTreeSet};

use hlo_cpu::ALIGNMENT;
use hlo_ops::dialect::Effect;
use hlo_ops::dialects::{lmhlo, memref};
use hlo_ops::interfaces::ViewLike;
use hlo_ops::ir::{Block, DenseElements, Diagnostic, Module, Op, OpId, Value};
use rustc_hash::FxHashMap;

use crate::analysis::shape::bytes_of;
use crate::analysis::structure::op_ids;

/// The attribute of a `memref.alloc` that holds its distance from the start of the arena.
pub(crate) const ARENA_OFFSET: &str = "hlo.offset";

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    for function in op_ids(module, module.body().id()) {
        // At one moment, births come before deaths: an op's outputs never overlap its inputs.
        let mut events = Vec::new();
        for (alloc, (first, last)) in lifetimes(module.op(function)) {
            events.extend([(first, false, alloc), (last, true, alloc)]);
        }
        events.sort_unstable();
        let (mut arena, mut offsets) = (Arena::default(), FxHashMap::default());
        for (_, is_death, alloc) in events {
            let op = module.op(alloc);
            let size = bytes_of(op.results().at(0)).max(1).next_multiple_of(ALIGNMENT);
            if is_death {
                arena.free(offsets[&alloc], size);
                continue;
            }
            let offset = arena.allocate(size).ok_or_else(|| {
                Diagnostic::new(op.location().clone(), "the program's buffers exceed any memory")
            })?;
            offsets.insert(alloc, offset);
            module.set_attribute(alloc, ARENA_OFFSET, offset as i64)?;
        }
    }
    Ok(())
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
