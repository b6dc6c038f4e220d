//! Varying values in memory.

use super::ir::Type;

/// The bytes that a lane takes in a tile. Booleans are 32-bit zeros and ones.
pub(super) fn lane_bytes(ty: Type) -> usize {
    if ty.bits() == 64 { 8 } else { 4 }
}
