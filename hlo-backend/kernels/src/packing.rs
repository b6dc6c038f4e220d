//! The copies of unchanging operands that kernels ask for, and what tells two of them apart.

use super::contraction::Panels;
use super::{Element, Strided};

/// The copy of an operand that a kernel wants in its place.
pub struct Packing {
    /// 0 for the left operand, and 1 for the right.
    pub side: usize,
    pub bytes: usize,
    pub layout: PackedLayout,
}

/// All that the bytes of a packed copy depend on, besides those of the operand. Kernels with equal
/// layouts can share one copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PackedLayout {
    order: Order,
    /// The types of the operand and of the copy.
    types: [Element; 2],
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Order {
    Panels(Panels),
    Staged { from: Strided, to: Strided },
}

impl PackedLayout {
    pub(super) fn panels(panels: Panels, types: [Element; 2]) -> Self {
        Self { order: Order::Panels(panels), types }
    }

    pub(super) fn staged(from: Strided, to: Strided, types: [Element; 2]) -> Self {
        Self { order: Order::Staged { from, to }, types }
    }
}
