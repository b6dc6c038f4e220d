//! The hooks that StableHLO's spec names. They are compiled again for `mhlo`, which mirrors it, so
//! they reach the op structs only through `super`.

mod extension;
mod fold;
pub(super) mod replica_groups;
mod syntax;

use super::*;
