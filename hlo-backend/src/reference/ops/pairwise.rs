//! Combining a sequence as a balanced tree, so that rounding errors do not grow with its length.

use crate::analysis::accumulator::MAX_ROUNDED_STEPS;

/// Combines `first` and `items`, keeping their order. Each run of up to [`MAX_ROUNDED_STEPS`] is
/// combined from left to right, so a short sequence is reduced as the specification writes it.
pub fn combine<T, E>(
    first: T,
    items: impl Iterator<Item = Result<T, E>>,
    mut join: impl FnMut(T, T) -> Result<T, E>,
) -> Result<T, E> {
    // As the bits of a counter: each entry holds a power of two of runs, the largest first.
    let (mut earlier, mut run) = (Vec::new(), first);
    for (number, item) in items.enumerate() {
        if number == 0 || number % MAX_ROUNDED_STEPS != 0 {
            run = join(run, item?)?;
            continue;
        }
        for _ in 0..(number / MAX_ROUNDED_STEPS).trailing_zeros() {
            run = join(earlier.pop().expect("a bit of the counter"), run)?;
        }
        earlier.push(std::mem::replace(&mut run, item?));
    }
    earlier.into_iter().rev().try_fold(run, |later, earlier| join(earlier, later))
}
