//! What must hold of each factorisation, for matrices with the structure of real data, in all four
//! types, and on both sides of each size at which a method changes.

mod dense;
mod factors;
mod fourier;
mod memory;
mod spectra;
mod structures;
mod support;
mod systems;
