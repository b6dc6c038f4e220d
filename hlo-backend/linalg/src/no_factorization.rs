//! What stands for the factorisations in a build without them.

use crate::{Array, Routine};

/// Has no value without the feature `factorizations`.
pub enum Factorization {}

impl Factorization {
    /// Fails, naming the feature.
    pub fn new(_: Routine, _: Vec<Array>, _: Vec<Array>) -> Result<Self, String> {
        Err("needs the cargo feature `factorizations`, which this build lacks".into())
    }

    /// Cannot be called.
    pub fn run(
        &self,
        _: Option<&hlo_cpu::Cpu>,
        _: &[&[u8]],
        _: &mut [&mut [u8]],
    ) -> Result<(), String> {
        match *self {}
    }
}
