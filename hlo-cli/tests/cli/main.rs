//! Runs the `hlo` executable as a user does.

mod bench;
mod examples;
mod files;
#[cfg(feature = "mpi")]
mod mpi;
mod ops;
mod opt;
mod run;
mod support;
mod tensors;
