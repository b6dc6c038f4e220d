//! Running a routine on each matrix of a batch.

use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use num_complex::Complex64;

use crate::array::{Array, Element, Slot};
use crate::matrix::Scratch;
use crate::routines;
use crate::signature::{Routine, Signature};

/// A routine for arrays of given types, to be run any number of times and from any thread.
pub struct Plan {
    routine: Routine,
    signature: Signature,
    operands: Vec<Array>,
    results: Vec<Array>,
    /// The memory of finished runs, for later ones to use.
    idle: Mutex<Vec<(Vec<Slot>, Scratch)>>,
}

impl Plan {
    /// Fails unless the arrays are those that `routine` takes and gives.
    pub fn new(
        routine: Routine,
        operands: Vec<Array>,
        results: Vec<Array>,
    ) -> Result<Self, String> {
        let signature = Signature::new(routine, &operands, &results)
            .filter(|signature| signature.accepts(&operands, &results))
            .ok_or("its operands and results do not have the types that the routine needs")?;
        Ok(Self { routine, signature, operands, results, idle: Mutex::default() })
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
            let slots = arguments.iter().map(|it| Slot::new(it.element, &it.shape));
            Some((slots.collect::<Option<_>>()?, Scratch::default()))
        };
        let memory = idle().pop();
        let (mut slots, mut scratch) =
            memory.or_else(fresh).ok_or("there is no memory for a copy of its matrices")?;
        let run = match element.is_complex() {
            true => routines::run::<Complex64>,
            false => routines::run::<f64>,
        };
        let epsilon =
            if element.real() == Element::F32 { f32::EPSILON.into() } else { f64::EPSILON };
        for item in 0..batch.iter().product() {
            for (slot, argument) in zip(&mut slots, arguments) {
                match argument.operand.filter(|_| !slot.values.is_empty()) {
                    Some(operand) => slot.load(&self.operands[operand], operands[operand], item),
                    None => slot.values.fill(0.0),
                }
            }
            run(self.routine, &mut slots, &mut scratch, epsilon);
            for (slot, (array, bytes)) in zip(&slots, zip(&self.results, &mut *results)) {
                if !slot.values.is_empty() {
                    slot.store(array, bytes, item);
                }
            }
        }
        idle().push((slots, scratch));
        Ok(())
    }
}
