//! Stable sorts of entries: 64-bit words whose low half is a position in a row.

use std::mem;

/// Below this length, clearing and summing the counts of a radix sort costs more than comparing.
const RADIX_LENGTH: usize = 128;

/// Sorts by the high half of each entry.
pub(super) fn sort_by_word(entries: &mut [u64], spare: &mut [u64]) {
    if entries.len() < RADIX_LENGTH {
        return entries.sort_by_key(|entry| entry >> 32);
    }
    let digit = |entry: u64, place: usize| usize::from((entry >> (32 + 8 * place)) as u8);
    let mut counts = [[0_u32; 256]; 4];
    for &entry in &*entries {
        for (place, counts) in counts.iter_mut().enumerate() {
            counts[digit(entry, place)] += 1;
        }
    }
    let mut buffers = Buffers::new(entries, spare);
    for (place, starts) in counts.iter_mut().enumerate() {
        if starts[digit(buffers.current[0], place)] as usize == buffers.current.len() {
            continue;
        }
        starts.iter_mut().fold(0, |start, count| start + mem::replace(count, start));
        buffers.pass(|from, to| {
            for &entry in from {
                let start = &mut starts[digit(entry, place)];
                to[*start as usize] = entry;
                *start += 1;
            }
        });
    }
    buffers.finish();
}

/// Sorts by `less`, which may be anything: no bound of a loop depends on its being an order.
pub(super) fn merge_sort(entries: &mut [u64], spare: &mut [u64], less: &dyn Fn(u64, u64) -> bool) {
    let (mut buffers, mut run) = (Buffers::new(entries, spare), 1);
    while run < buffers.current.len() {
        buffers.pass(|from, to| {
            for (pair, merged) in from.chunks(2 * run).zip(to.chunks_mut(2 * run)) {
                let (mut left, mut right) = pair.split_at(run.min(pair.len()));
                for slot in merged {
                    let takes_right =
                        left.is_empty() || !right.is_empty() && less(right[0], left[0]);
                    let source = if takes_right { &mut right } else { &mut left };
                    (*slot, *source) = (source[0], &source[1..]);
                }
            }
        });
        run *= 2;
    }
    buffers.finish();
}

/// Two buffers between which passes move the entries.
struct Buffers<'a> {
    current: &'a mut [u64],
    other: &'a mut [u64],
    swapped: bool,
}

impl<'a> Buffers<'a> {
    fn new(entries: &'a mut [u64], spare: &'a mut [u64]) -> Self {
        Self { other: &mut spare[..entries.len()], current: entries, swapped: false }
    }

    fn pass(&mut self, pass: impl FnOnce(&[u64], &mut [u64])) {
        pass(self.current, self.other);
        mem::swap(&mut self.current, &mut self.other);
        self.swapped = !self.swapped;
    }

    /// Leaves the entries in the buffer that they came in.
    fn finish(self) {
        if self.swapped {
            self.other.copy_from_slice(self.current);
        }
    }
}
