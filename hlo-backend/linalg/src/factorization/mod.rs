//! Batched matrix factorisations with LAPACK's conventions: its pivots, reflectors and `info`.

mod batch;
mod matrix;
mod memory;
mod routines;
mod scalar;
mod signature;
mod slot;
mod vector;

pub use batch::Factorization;
