//! Running a routine on each matrix of a batch.

use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use num_complex::{Complex32, Complex64};

use super::memory::Workspace;
use super::routines;
use super::signature::{Argument, Signature};
use super::slot::Slot;
use crate::{Array, Element, Routine};

/// A routine for arrays of given types, to be run any number of times and from any thread.
pub struct Factorization {
    routine: Routine,
    signature: Signature,
    workspace: Workspace,
    operands: Vec<Array>,
    results: Vec<Array>,
    /// The memory of finished runs, for later ones to use.
    idle: Mutex<Vec<Vec<Slot>>>,
}

impl Factorization {
    /// Fails unless the arrays are those that `routine` takes and gives.
    pub fn new(
        routine: Routine,
        operands: Vec<Array>,
        results: Vec<Array>,
    ) -> Result<Self, String> {
        let signature = Signature::new(routine, &operands, &results)
            .filter(|signature| signature.accepts(&operands, &results))
            .ok_or("its operands and results do not have the types that the routine needs")?;
        let workspace = Workspace::of(routine, &signature);
        Ok(Self { routine, signature, workspace, operands, results, idle: Mutex::default() })
    }

    /// Overwrites `results`. Fails only for lack of memory: a failed factorisation sets `info`.
    ///
    /// # Panics
    /// Unless the slices are the planned arrays, each aligned for its elements.
    pub fn run(&self, operands: &[&[u8]], results: &mut [&mut [u8]]) -> Result<(), String> {
        if results.iter().all(|result| result.is_empty()) {
            return Ok(());
        }
        let Signature { element, batch, arguments, .. } = &self.signature;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let fresh = || {
            let slot = |(position, argument): (usize, &Argument)| match self.routine {
                Routine::Svd { vectors: false } if matches!(position, 2 | 3) => {
                    Slot::new(&Argument { shape: vec![0], ..*argument })
                }
                _ => Slot::new(argument),
            };
            arguments.iter().enumerate().map(slot).collect()
        };
        let slots = idle().pop();
        let mut slots =
            slots.or_else(fresh).ok_or("there is no memory for a copy of its matrices")?;
        self.workspace.check()?;
        let run = match element {
            Element::F32 => routines::run::<f32>,
            Element::C64 => routines::run::<Complex32>,
            Element::C128 => routines::run_in_double::<Complex64>,
            _ => routines::run_in_double::<f64>,
        };
        for item in 0..batch.iter().product() {
            for (slot, argument) in zip(&mut slots, arguments) {
                match argument.operand.filter(|_| !slot.is_empty()) {
                    Some(operand) => slot.load(&self.operands[operand], operands[operand], item),
                    None => slot.fill(0.0),
                }
            }
            run(self.routine, &mut slots);
            for (slot, (array, bytes)) in zip(&slots, zip(&self.results, &mut *results)) {
                if !slot.is_empty() {
                    slot.store(array, bytes, item);
                }
            }
        }
        idle().push(slots);
        Ok(())
    }
}
