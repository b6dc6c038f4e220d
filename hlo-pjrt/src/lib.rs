//! A [PJRT](https://openxla.org/xla/pjrt) plugin: a library through whose one function,
//! `GetPjrtApi`, JAX and other hosts compile and run StableHLO on the CPU.
//!
//! `api` translates between C and the rest, which is ordinary Rust. Calls are synchronous, so
//! nearly every event is ready when it is made.

#![deny(unsafe_code)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("the plugin passes sizes to the host as 64-bit integers");

mod api;
mod array;
mod buffer;
mod device;
mod element;
mod entry;
mod error;
mod event;
mod ffi;
#[allow(unsafe_code)]
mod interrupt;
mod layout;
mod program;
#[cfg(feature = "python")]
mod python;
mod sharding;
