//! Finds what to prefetch in lane loops that sweep through buffers larger than the caches.
//!
//! The processor's own prefetcher stops at every page, and idles while a row is worked on again.

use rustc_hash::FxHashMap;

use crate::ir::{Access, Binary, Block, Lanes, Lanewise, Op, Program, Statement, Storage, Value};

/// Smaller buffers are likely to be in the second-level cache.
const MIN_BUFFER_BYTES: usize = 1 << 20;
/// How far ahead to fetch. Where several loops pass over each row, it is a whole row instead.
const DISTANCE: u64 = 2048;
/// A longer row is a sweep by itself, wherever the next one starts.
const MAX_ROW_BYTES: u64 = 8192;
/// Rows count as adjacent if the step between them is within this fraction of their length.
const ROW_GAP_DIVISOR: u64 = 8;

/// An access that moves steadily through its buffer.
#[derive(Clone, Copy)]
pub(crate) struct Stream {
    /// Offset to where the access will be a little later.
    pub ahead: Access,
    /// The lane loop that fetches it, by its position in the block and its size.
    position: usize,
    size: usize,
}

/// The streams of the lane loops directly in `block`. One that several loops share is left to the
/// largest of them, whose arithmetic hides the most waiting.
pub(crate) fn find_streams(program: &Program, block: &Block) -> Vec<Stream> {
    let mut streams = FxHashMap::<Value, Stream>::default();
    let is_outermost = std::ptr::eq(block, &program.body);
    let passes = block.iter().filter(|it| matches!(it, Statement::Lanes(_))).count();
    for (position, statement) in block.iter().enumerate() {
        let Statement::Lanes(it) = statement else { continue };
        for access in accesses(program, it) {
            let Some(distance) = distance(program, it, &access, is_outermost) else { continue };
            let distance = if passes > 1 { distance } else { DISTANCE };
            let ahead = Access { offset: access.offset + distance as i32, ..access };
            let stream = Stream { ahead, position, size: it.body.len() };
            let chosen = streams.entry(access.pointer).or_insert(stream);
            if (stream.size, ahead.offset) > (chosen.size, chosen.ahead.offset) {
                *chosen = stream;
            }
        }
    }
    let mut streams: Vec<_> = streams.into_values().collect();
    streams.sort_by_key(|stream| (stream.position, stream.ahead.pointer));
    streams
}

/// Those of a block's streams that the loop at `position` fetches.
pub(crate) fn streams_of(streams: &[Stream], position: usize) -> &[Stream] {
    let before = |limit| streams.partition_point(|stream| stream.position < limit);
    &streams[before(position)..before(position + 1)]
}

fn accesses<'a>(program: &'a Program, it: &'a Lanes) -> impl Iterator<Item = Access> + 'a {
    it.body.iter().filter_map(|statement| match statement {
        Statement::Store(store) => Some(store.access),
        Statement::Define(value) => match program[*value].op {
            Op::Load(access) => Some(access),
            _ => None,
        },
        _ => None,
    })
}

/// How many bytes ahead to fetch, if what follows the loop's elements is likely to be wanted next.
fn distance(program: &Program, it: &Lanes, access: &Access, is_outermost: bool) -> Option<u64> {
    let buffer = &program[access.buffer];
    let is_large =
        matches!(buffer.storage, Storage::Parameter(_)) && buffer.bytes >= MIN_BUFFER_BYTES;
    if !is_large || access.lanewise != Lanewise::Stride(1) {
        return None;
    }
    let row = program.constant(it.count).map(|count| count * access.memory.bytes() as u64);
    match row {
        Some(row @ ..=MAX_ROW_BYTES) => {
            let step = innermost_step(program, access.pointer)?;
            (row.abs_diff(step) <= row / ROW_GAP_DIVISOR).then_some(step.max(DISTANCE))
        }
        _ => (is_outermost || row.is_some()).then_some(DISTANCE),
    }
}

/// The factor of the last term of a pointer, which is that of the innermost loop.
fn innermost_step(program: &Program, pointer: Value) -> Option<u64> {
    let Op::Binary(Binary::Add, a, b) = program[pointer].op else { return None };
    [b, a].into_iter().find_map(|term| match program[term].op {
        Op::Binary(Binary::Mul, _, factor) => program.constant(factor),
        _ => None,
    })
}
