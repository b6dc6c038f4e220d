//! Compiles and runs StableHLO programs on the CPU.
//!
//! ```
//! use hlo_backend::{Executable, Options, TensorView};
//!
//! let text = "func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
//!     %y = stablehlo.multiply %x, %x : tensor<3xf32>
//!     return %y : tensor<3xf32>
//! }";
//! let module = hlo_ops::text::parse("square.mlir", text)?;
//! let square = Executable::compile(&module, &Options::new())?;
//! let results = square.call(&[TensorView::new(&[3], &[1f32, 2.0, 3.0])?])?;
//! assert_eq!(results[0].as_slice::<f32>()?, [1.0, 4.0, 9.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Read or build a module | The crate [`hlo_ops`] |
//! | Compile and call it | [`Executable`] and [`Options`] |
//! | See what it takes and gives | [`Signature`] |
//! | Pass data | [`TensorView`], [`Tensor`] and [`Weights`] |
//! | Run your own ops | [`Options::kernel`] and [`Options::custom_call`] |
//! | See what the compiler does | [`Stage`] and [`Profile`] |
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `safetensors` (default) | `open`, `map`, `read` and `write` of `Weights` |
//! | `ndarray` | `TryFrom` between tensors and the arrays of `ndarray` 0.17 |
//! | `mpi` | `World`, for running on the ranks of an Open MPI job |
//!
//! What these pages do not show is for the `hlo` command, and may change in any release.

#![deny(unsafe_code)]

mod analysis;
mod api;
mod edit;
mod error;
mod host;
mod import;
mod lower;
mod passes;
mod plan;
mod reference;
mod runtime;
mod scalar;
mod tensor;
#[cfg(test)]
mod tests;

pub use api::{Caller, Engine, Executable, Options, ParseEngineError, Port, Signature, Stage};
pub use error::Error;
pub use hlo_cpu::{ParseSimdLevelError, SimdLevel};
#[cfg(feature = "mpi")]
pub use host::World;
pub use host::{Cancellation, Feeds, KernelContext, KernelError};
pub use runtime::{KernelProfile, Profile};
#[doc(hidden)]
pub use tensor::stored_as;
pub use tensor::{
    AsViewMut, NativeElement, NativeNumber, Tensor, TensorView, TensorViewMut, Weights,
};

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct ReadmeExamples;

#[cfg(all(doctest, feature = "safetensors"))]
#[doc = include_str!("../../docs/guide/calling.md")]
struct CallingExamples;
