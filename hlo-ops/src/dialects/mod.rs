//! The dialects generated from the specs, each beside its hooks.
//!
//! `arith`, `math`, `mhlo` and `xla_hlo` need the cargo features of those names.

#[cfg(feature = "arith")]
pub mod arith;
#[doc(hidden)]
pub mod base;
pub mod builtin;
pub mod check;
pub mod chlo;
pub mod func;
// The compiler's own, so it changes with the compiler.
#[doc(hidden)]
pub mod fusion;
pub mod interpreter;
pub mod lmhlo;
#[cfg(feature = "math")]
pub mod math;
pub mod memref;
#[cfg(feature = "mhlo")]
pub mod mhlo;
pub mod sdy;
pub mod stablehlo;
#[cfg(feature = "xla_hlo")]
pub mod xla_hlo;

use crate::dialect::Dialect;

pub(crate) static STANDARD: &[&Dialect] = &[
    &builtin::DIALECT,
    &check::DIALECT,
    &chlo::DIALECT,
    &func::DIALECT,
    &fusion::DIALECT,
    &interpreter::DIALECT,
    &lmhlo::DIALECT,
    &memref::DIALECT,
    &sdy::DIALECT,
    &stablehlo::DIALECT,
];

/// Those behind cargo features. They run by being converted to StableHLO.
pub(crate) static OPTIONAL: &[&Dialect] = &[
    #[cfg(feature = "arith")]
    &arith::DIALECT,
    #[cfg(feature = "math")]
    &math::DIALECT,
    #[cfg(feature = "mhlo")]
    &mhlo::DIALECT,
    #[cfg(feature = "xla_hlo")]
    &xla_hlo::DIALECT,
];
