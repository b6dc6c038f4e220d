//! Putting slices of an array together again.

use std::sync::Arc;

use super::{Array, byte_len};

impl Array {
    /// The array of `shape` that `slices` make up, if they lie one after another in the same memory.
    pub fn join(slices: &[&Self], shape: &[usize]) -> Option<Self> {
        let (first, last) = (slices.first()?, slices.last()?);
        let follows = |pair: &[&Self]| {
            Arc::ptr_eq(&pair[0].storage, &pair[1].storage)
                && pair[0].range.end == pair[1].range.start
        };
        let range = first.range.start..last.range.end;
        (slices.windows(2).all(follows) && byte_len(&first.element, shape) == Ok(range.len()))
            .then(|| Self { shape: shape.into(), range, ..(*first).clone() })
    }
}
