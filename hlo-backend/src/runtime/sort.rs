//! Runs `sort` and `top_k` on the hand-written kernels.

use std::sync::{Arc, OnceLock};

use hlo_cpu::Cpu;
use hlo_kernels::{SortKernel, TopKKernel};
use hlo_loops::{Compiled, Fault};
use smallvec::SmallVec;

use super::buffers::Buffers;
use super::loops::call_back;
use crate::plan::{Order, Sorting};

/// Tables for this many operands need no allocation.
const INLINE_OPERANDS: usize = 16;
type Few<T> = SmallVec<[T; INLINE_OPERANDS]>;

#[allow(clippy::large_enum_variant, reason = "made once for a kernel and never moved afterwards")]
enum Method {
    /// By its keys, unless there is a comparator.
    Sort(SortKernel, Option<Arc<Compiled>>),
    TopK(TopKKernel),
}

/// The fields are those of [`Sorting`].
pub(super) struct LinkedSort {
    method: Method,
    inputs: Vec<usize>,
    outputs: Vec<Option<usize>>,
}

impl LinkedSort {
    pub(super) fn new(sorting: &Sorting, comparator: Option<Arc<Compiled>>, cpu: &Cpu) -> Self {
        let method = match &sorting.order {
            Order::Keys(sort) | Order::Comparator(sort, _) => {
                Method::Sort(SortKernel::new(sort, cpu), comparator)
            }
            Order::TopK(top_k) => Method::TopK(TopKKernel::new(top_k, cpu)),
        };
        Self { method, inputs: sorting.inputs.clone(), outputs: sorting.outputs.clone() }
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        match &self.method {
            Method::Sort(sort, _) => sort.scratch_bytes(),
            Method::TopK(top_k) => top_k.scratch_bytes(),
        }
    }

    /// # Safety
    /// `buffers` are those of a checked launch of the kernel, which was linked for `cpu`.
    pub(super) unsafe fn run(
        &self,
        cpu: &Cpu,
        buffers: Buffers<'_>,
        scratch: &mut [u8],
    ) -> Result<(), Fault> {
        // SAFETY: each output stands once, and overlaps no other buffer.
        let (inputs, mut outputs): (Few<&[u8]>, Few<&mut [u8]>) = unsafe {
            let output = |at: &Option<usize>| at.map(|at| buffers.write(at)).unwrap_or_default();
            let inputs = self.inputs.iter().map(|&at| buffers.read(at));
            (inputs.collect(), self.outputs.iter().map(output).collect())
        };
        let fault = OnceLock::new();
        match &self.method {
            Method::Sort(sort, None) => {
                sort.run(cpu, &inputs[..outputs.len()], &mut outputs, scratch);
            }
            Method::Sort(sort, Some(comparator)) => {
                let is_before = |left: usize, right: usize, _| {
                    let mut verdict = 0u8;
                    let starts = inputs.iter().map(|input| input.as_ptr().cast_mut());
                    let table: Few<*mut u8> = starts.chain([&raw mut verdict]).collect();
                    // SAFETY: the checker has shown that it writes only the verdict, which is ours.
                    let outcome =
                        unsafe { call_back(comparator, &table, &[left as i64, right as i64]) };
                    outcome.map_err(|error| fault.set(error)).is_ok() && verdict != 0
                };
                sort.run_by(cpu, &inputs[..outputs.len()], &mut outputs, scratch, &is_before);
            }
            Method::TopK(top_k) => {
                let (values, indices) = outputs.split_at_mut(1);
                top_k.run(cpu, inputs[0], values[0], indices[0], scratch);
            }
        }
        fault.into_inner().map_or(Ok(()), Err)
    }
}
