//! Registers, and what they hold.

use std::num::NonZeroU32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    General,
    /// A bit for each lane. An instruction set may have none.
    Mask,
    Vector,
}

impl Class {
    pub const ALL: [Class; 3] = [Class::General, Class::Mask, Class::Vector];
}

/// A register. The first [`Reg::PHYSICAL`] are physical, and each emitter numbers those its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reg(NonZeroU32);

/// A set of physical registers, with a bit for each.
pub(crate) type RegSet = u64;

impl Reg {
    pub const PHYSICAL: usize = RegSet::BITS as usize;

    pub const fn new(index: usize) -> Self {
        Reg(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub fn is_virtual(self) -> bool {
        self.index() >= Self::PHYSICAL
    }
}

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Kind {
    pub class: Class,
    pub bytes: u8,
}

impl Kind {
    pub const GENERAL: Kind = Kind { class: Class::General, bytes: 8 };
    pub const MASK: Kind = Kind { class: Class::Mask, bytes: 2 };
}
