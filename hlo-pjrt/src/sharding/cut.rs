//! How one dimension is shared among devices.

use std::sync::Arc;

/// Says which of some equal tiles each device holds.
///
/// A list of mesh axes is a cut, and so is a dimension of XLA's tile assignment. Cuts need no mesh,
/// so those from either notation, and from different meshes, can be compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cut {
    count: usize,
    /// For each device. `None` if there is one tile.
    tiles: Option<Arc<[usize]>>,
}

impl Cut {
    pub const WHOLE: Self = Self { count: 1, tiles: None };

    pub fn new(count: usize, tiles: impl IntoIterator<Item = usize>) -> Self {
        Self { count, tiles: (count > 1).then(|| tiles.into_iter().collect()) }
    }

    /// The cut whose tiles are those of all of `cuts` together, in row-major order.
    pub fn joint<'a>(cuts: impl IntoIterator<Item = &'a Self>) -> Self {
        cuts.into_iter().fold(Self::WHOLE, |major, minor| major.then(minor))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_whole(&self) -> bool {
        self.count == 1
    }

    pub fn tile(&self, device: usize) -> usize {
        self.tiles().get(device).copied().unwrap_or(0)
    }

    /// The first device that holds `tile`.
    pub fn holder(&self, tile: usize) -> usize {
        self.tiles().iter().position(|&own| own == tile).unwrap_or(0)
    }

    fn tiles(&self) -> &[usize] {
        self.tiles.as_deref().unwrap_or_default()
    }

    /// Cuts each tile further.
    pub fn then(&self, minor: &Self) -> Self {
        if self.is_whole() || minor.is_whole() {
            return if self.is_whole() { minor } else { self }.clone();
        }
        let tiles = self.tiles().iter().enumerate();
        Self::new(
            self.count.saturating_mul(minor.count),
            tiles.map(|(device, tile)| {
                tile.wrapping_mul(minor.count).wrapping_add(minor.tile(device))
            }),
        )
    }

    /// The cut into `count` larger tiles, which must divide this one's count.
    pub fn major(&self, count: usize) -> Self {
        match self.count / count {
            1 => self.clone(),
            merged => Self::new(count, self.tiles().iter().map(|tile| tile / merged)),
        }
    }

    /// What is left to cut after [`major`](Self::major).
    pub fn minor(&self, major_count: usize) -> Self {
        let count = self.count / major_count;
        Self::new(count, self.tiles().iter().map(|tile| tile % count))
    }

    pub fn starts_with(&self, major: &Self) -> bool {
        self.count.is_multiple_of(major.count) && self.major(major.count) == *major
    }

    /// The finest major part that `accepts` takes, or else none.
    pub fn finest(&self, accepts: impl Fn(&Self) -> bool) -> Self {
        let counts = (2..=self.count).rev().filter(|&count| self.count.is_multiple_of(count));
        counts.map(|count| self.major(count)).find(accepts).unwrap_or(Self::WHOLE)
    }

    /// The finest major part that gives equal tiles of a dimension of `size`.
    pub fn dividing(&self, size: usize) -> Self {
        self.major(gcd(self.count, size))
    }

    /// Whether as many devices hold each tile. That fails if an axis of a mesh is used twice.
    pub fn is_balanced(&self) -> bool {
        let devices = self.tiles().len();
        if self.is_whole() || !devices.is_multiple_of(self.count) {
            return self.is_whole();
        }
        let mut holders = vec![0; self.count];
        self.tiles().iter().for_each(|&tile| holders[tile] += 1);
        holders.iter().all(|&holders| holders == devices / self.count)
    }
}

pub(super) fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_behave_as_lists_of_axes() {
        let (x, y) = (Cut::new(2, [0, 0, 0, 1, 1, 1]), Cut::new(3, [0, 1, 2, 0, 1, 2]));
        let (xy, yx) = (x.then(&y), y.then(&x));
        assert_eq!(yx, Cut::new(6, [0, 2, 4, 1, 3, 5]));
        assert!(xy.starts_with(&x) && !xy.starts_with(&y) && xy.starts_with(&Cut::WHOLE));
        assert_eq!((yx.major(3), yx.minor(3), xy.dividing(4)), (y.clone(), x.clone(), x.clone()));
        assert!(xy.is_balanced() && !x.then(&x).is_balanced() && !xy.then(&y).is_balanced());
        assert_eq!(xy.finest(|major| y.then(major).is_balanced()), x);
    }
}
