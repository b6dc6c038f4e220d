//! The transform of one dimension, which each of the two methods can do.

use std::sync::{Mutex, PoisonError};

use hlo_cpu::{ALIGNMENT, Cpu};

use super::FftKind;

/// About how many elements one task transforms: enough to repay handing it to a thread.
pub const TASK_ELEMENTS: usize = 4096;

/// The middle dimension of an array of three. Only a last dimension can be real.
#[derive(Clone, Copy)]
pub struct Axis {
    pub kind: FftKind,
    pub before: usize,
    /// The length of the signal.
    pub len: usize,
    pub after: usize,
    /// What the results are multiplied by.
    pub scale: f64,
}

impl Axis {
    /// How many real numbers a line has in the operand and in the result.
    #[inline]
    pub fn parts(&self) -> [usize; 2] {
        let half = 2 * (self.len / 2 + 1);
        match self.kind {
            FftKind::OfReal => [self.len, half],
            FftKind::ToReal => [half, self.len],
            FftKind::Forward | FftKind::Inverse => [2 * self.len; 2],
        }
    }
}

pub trait Pass: Send + Sync {
    fn scratch_bytes(&self) -> usize;

    /// Without an `input`, which only a dimension before the last may lack, it works in place.
    fn run(&self, cpu: &Cpu, input: Option<&[u8]>, output: &mut [u8], scratch: &mut [u8]);
}

/// Tasks that each need memory of their own while they run.
#[derive(Clone, Copy)]
pub struct Tasks {
    pub count: usize,
    at_once: usize,
    bytes_each: usize,
}

impl Tasks {
    pub fn new(cpu: &Cpu, count: usize, bytes_each: usize) -> Self {
        Self { count, at_once: count.min(cpu.threads()), bytes_each }
    }

    pub fn scratch_bytes(self) -> usize {
        self.at_once * self.bytes_each + ALIGNMENT
    }

    pub fn run(self, cpu: &Cpu, scratch: &mut [u8], task: &(dyn Fn(usize, &mut [u8]) + Sync)) {
        let padding = scratch.as_ptr().addr().wrapping_neg() % ALIGNMENT;
        let mut scratch = &mut scratch[padding..];
        if self.count == 1 {
            return task(0, &mut scratch[..self.bytes_each]);
        }
        let pieces = (0..self.at_once).filter_map(|_| scratch.split_off_mut(..self.bytes_each));
        let pieces = Vec::from_iter(pieces.map(|piece| Own(Mutex::new(piece))));
        cpu.pool().run(self.count, &|index, worker| {
            let Own(own) = &pieces[if self.count == self.at_once { index } else { worker }];
            task(index, &mut own.lock().unwrap_or_else(PoisonError::into_inner));
        });
    }
}

/// Has cache lines to itself.
#[repr(align(128))]
struct Own<T>(T);
