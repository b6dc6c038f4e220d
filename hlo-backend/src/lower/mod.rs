//! From LMHLO with assigned buffers to a plan.

pub(crate) mod codegen;
