//! Batched matrix factorisations with LAPACK's conventions: its pivots, reflectors and `info`.

mod batch;
mod dense;
#[allow(unsafe_code)]
mod dispatch;
#[allow(unsafe_code)]
mod kernels;
mod matrix;
mod memory;
mod routines;
mod scalar;
mod signature;
mod slot;
mod threads;
mod vector;
#[allow(unsafe_code)]
mod view;

pub use batch::Factorization;
