//! Batched matrix factorisations with LAPACK's conventions: its pivots, reflectors and `info`.

mod batch;
#[allow(unsafe_code)]
mod dispatch;
mod matrix;
mod memory;
mod product;
mod routines;
mod scalar;
mod signature;
mod slot;
mod vector;
mod view;

pub use batch::Factorization;
