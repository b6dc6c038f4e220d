//! Compiles and runs StableHLO programs on the CPU.
//!
//! Start at [`Executable`].

#![deny(unsafe_code)]

mod api;
mod codegen;
mod cpu;
mod einsum;
mod host;
mod kernels;
mod loops;
mod passes;
mod reference;
mod runtime;
mod tensor;

pub use api::{
    Caller, Engine, Error, Executable, KernelProfile, Options, ParseEngineError, Port, Profile,
    Signature,
};
pub use cpu::{ParseSimdLevelError, SimdLevel};
#[cfg(feature = "mpi")]
pub use host::World;
pub use host::{Cancellation, Feeds, KernelError};
pub use passes::Stage;
#[doc(hidden)]
pub use tensor::stored_as;
pub use tensor::{
    AsViewMut, NativeElement, NativeNumber, Tensor, TensorView, TensorViewMut, Weights,
};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct ReadmeExamples;

#[cfg(all(doctest, feature = "safetensors"))]
#[doc = include_str!("../../docs/calling.md")]
struct CallingExamples;
