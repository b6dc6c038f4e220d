//! The parts of the scratch memory that have been released.

use std::collections::BTreeMap;

/// The size of each gap, by its offset. Neighbours are merged, so there are few.
#[derive(Default)]
pub(super) struct Gaps(BTreeMap<usize, usize>);

impl Gaps {
    /// The offset of `bytes` in the first gap that has room, or else at the `end`, which moves.
    pub(super) fn take(&mut self, bytes: usize, end: &mut usize) -> usize {
        let fits = |&(&offset, &size): &(&usize, &usize)| size >= bytes || offset + size == *end;
        let (offset, size) = self.0.iter().find(fits).map_or((*end, 0), |(&at, &size)| (at, size));
        self.0.remove(&offset);
        self.0.extend((size > bytes).then(|| (offset + bytes, size - bytes)));
        *end = (*end).max(offset + bytes);
        offset
    }

    pub(super) fn give_back(&mut self, mut offset: usize, bytes: usize) {
        if bytes == 0 {
            return;
        }
        let end = offset + bytes + self.0.remove(&(offset + bytes)).unwrap_or(0);
        if let Some((&before, &size)) = self.0.range(..end).next_back() {
            assert!(before + size <= offset, "scratch memory is released twice");
            offset = if before + size == offset { before } else { offset };
        }
        self.0.insert(offset, end - offset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gaps_merge_and_the_last_one_grows() {
        let (mut gaps, mut end) = (Gaps::default(), 0);
        assert_eq!([10, 20, 30, 40].map(|bytes| gaps.take(bytes, &mut end)), [0, 10, 30, 60]);
        gaps.give_back(0, 10);
        gaps.give_back(30, 30);
        assert_eq!(gaps.take(5, &mut end), 0);
        gaps.give_back(10, 20);
        assert_eq!(gaps.take(55, &mut end), 5);
        gaps.give_back(60, 40);
        assert_eq!((gaps.take(50, &mut end), end), (60, 110));
    }
}
