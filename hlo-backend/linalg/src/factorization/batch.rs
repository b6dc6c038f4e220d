//! Running a routine on each matrix of a batch.

use std::iter::zip;
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use bytemuck::{cast_slice, cast_slice_mut};
use hlo_cpu::Cpu;
use num_complex::{Complex32, Complex64};

use super::kernels::copy_shared;
use super::memory::Workspace;
use super::routines::{self, System};
use super::scalar::Scalar;
use super::signature::{Argument, Signature};
use super::slot::Slot;
use super::threads::Threads;
use super::view::{View, ViewMut, pieces};
use crate::simd::Level;
use crate::{Array, Element, Routine};

/// Threads share one matrix of more elements than this, rather than each taking a copy of its own.
const MAX_UNSHARED: usize = 1 << 17;
/// About what the smallest matrix costs, and each element of any other at least.
const CYCLES: [usize; 2] = [300, 16];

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
        mut routine: Routine,
        mut operands: Vec<Array>,
        mut results: Vec<Array>,
    ) -> Result<Self, String> {
        let signature = Signature::new(routine, &operands, &results)
            .filter(|signature| signature.accepts(&operands, &results))
            .ok_or("its operands and results do not have the types that the routine needs")?;
        // The transpose of `Uᴴ U` is `Uᵀ (Uᵀ)ᴴ`, so the upper factor is the lower one of the transpose.
        if let Routine::Cholesky { lower: lower @ false }
        | Routine::CholeskyOrNan { lower: lower @ false } = &mut routine
        {
            *lower = true;
            operands[0].is_read_by_columns ^= true;
            results[0].is_read_by_columns ^= true;
        }
        // What an SVD leaves of its matrix means nothing, so it need not be transposed.
        results[0].is_read_by_columns |= matches!(routine, Routine::Svd { .. });
        let workspace = Workspace::of(routine, &signature);
        Ok(Self { routine, signature, workspace, operands, results, idle: Mutex::default() })
    }

    /// Overwrites `results`, on the threads of `cpu` if there is one. Fails only for lack of memory:
    /// a failed factorisation sets `info`.
    ///
    /// # Panics
    /// Unless the slices are the planned arrays, each aligned for its elements.
    pub fn run(
        &self,
        cpu: Option<&Cpu>,
        operands: &[&[u8]],
        results: &mut [&mut [u8]],
    ) -> Result<(), String> {
        if results.iter().all(|result| result.is_empty()) {
            return Ok(());
        }
        let level = cpu.map_or_else(Level::current, Level::of);
        level.during(|| self.run_batch(Threads::of(cpu), operands, results))
    }

    fn run_batch(
        &self,
        threads: Threads<'_>,
        operands: &[&[u8]],
        results: &mut [&mut [u8]],
    ) -> Result<(), String> {
        let count = self.signature.batch.iter().product::<usize>();
        let area =
            operands.iter().map(|it| it.len() / count).fold(0, usize::max) / size_of::<f32>();
        let of_batch = threads.for_cycles(count.saturating_mul(CYCLES[0] + area * CYCLES[1]));
        if count == 1 || area > MAX_UNSHARED || of_batch.count() == 1 {
            return self.run_items(threads, 0..count, operands, results);
        }
        let each = count.div_ceil(4 * threads.count());
        let mut shares = Vec::from_iter(results.iter_mut().map(|it| (it.len() / count, &mut **it)));
        let tasks = pieces(count, each).map(|items| {
            let own = shares
                .iter_mut()
                .filter_map(|(bytes, rest)| rest.split_off_mut(..*bytes * items.len()));
            (Vec::from_iter(own), items)
        });
        let failure = OnceLock::new();
        threads.for_each(tasks, |(mut results, items)| {
            if let Err(why) = self.run_items(Threads::ONE, items, operands, &mut results) {
                failure.get_or_init(|| why);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// `results` start with the first of these `items`.
    fn run_items(
        &self,
        threads: Threads<'_>,
        items: Range<usize>,
        operands: &[&[u8]],
        results: &mut [&mut [u8]],
    ) -> Result<(), String> {
        let Signature { element, arguments, .. } = &self.signature;
        if let Routine::TriangularSolve { .. } = self.routine {
            self.workspace.check()?;
            let solve = match element {
                Element::F32 => Self::solve::<f32>,
                Element::C64 => Self::solve::<Complex32>,
                Element::C128 => Self::solve::<Complex64>,
                _ => Self::solve::<f64>,
            };
            solve(self, threads, items, operands, results[0]);
            return Ok(());
        }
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
        for (number, item) in items.enumerate() {
            for (position, (slot, argument)) in zip(&mut slots, arguments).enumerate() {
                match argument.operand.filter(|_| !slot.is_empty()) {
                    Some(at) => slot.load(threads, &self.operands[at], operands[at], item),
                    // An SVD writes all of its vectors.
                    None if matches!((self.routine, position), (Routine::Svd { .. }, 2 | 3)) => {}
                    None => slot.fill(0.0),
                }
            }
            run(threads, self.routine, &mut slots);
            for (slot, (array, bytes)) in zip(&mut slots, zip(&self.results, &mut *results)) {
                if !slot.is_empty() {
                    slot.store(threads, array, bytes, number);
                }
            }
        }
        idle().push(slots);
        Ok(())
    }

    /// A triangular solve reads its matrix where it lies, and works in its result.
    fn solve<T: Scalar>(
        &self,
        threads: Threads<'_>,
        items: Range<usize>,
        operands: &[&[u8]],
        result: &mut [u8],
    ) {
        let Routine::TriangularSolve { left, lower, transpose, conjugate, unit } = self.routine
        else {
            unreachable!("other routines work on copies")
        };
        let operand = |at: usize, item: usize| {
            let Array { ref shape, is_read_by_columns, .. } = self.operands[at];
            let [rows, columns] = [2, 1].map(|back| shape[shape.len() - back]);
            let stored = &cast_slice::<_, T>(operands[at])[item * rows * columns..];
            match is_read_by_columns {
                true => View::new(stored, rows, columns),
                false => View::new(stored, columns, rows).transposed(),
            }
        };
        // A solve from the right is one from the left with everything transposed.
        let (flip, by_columns) = (transpose == left, self.results[0].is_read_by_columns);
        let result = cast_slice_mut::<_, T>(result);
        for (x, item) in zip(result.chunks_mut(result.len() / items.len()), items) {
            let (a, b) = (operand(0, item), operand(1, item));
            let (a, b) = (
                if flip { a.transposed() } else { a },
                if by_columns { b } else { b.transposed() },
            );
            let mut x = ViewMut::new(x, b.rows(), b.columns());
            copy_shared(threads, x.reborrow(), b);
            let matrix = if conjugate { a.conjugated() } else { a };
            System { matrix, lower: lower != flip, unit, in_columns: left == by_columns }
                .solve(threads, x);
        }
    }
}
