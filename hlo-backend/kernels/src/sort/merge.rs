//! A stable merge sort, for comparators that are not lists of keys.

use super::passes::Buffers;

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
