//! From LMHLO with assigned buffers to a [`Plan`](crate::plan::Plan).

pub(crate) mod codegen;
mod contraction;
mod fingerprint;
mod function;
mod host;
mod kernel;
mod overlap;
mod parameter;
mod sort;

pub(crate) use function::lower;
pub(crate) use parameter::Parameter;
