//! `dot_general`: batched products of matrices and vectors with any dimensions and strides.

use super::contraction::{Axis, Contraction, ContractionPlan};
use super::layout::product;
use super::simd::Routines;
use super::{Element, Job, Packing, Strided};
use hlo_cpu::Cpu;

/// A product whose row-major result has the batch dimensions, then the other dimensions of `lhs`
/// that are not contracted, then those of `rhs`.
#[derive(Clone, Debug)]
pub struct Dot {
    pub operands: Element,
    pub result: Element,
    pub lhs: Strided,
    pub rhs: Strided,
    /// Pairs of a dimension of `lhs` and one of `rhs`.
    pub batch: Vec<(usize, usize)>,
    pub contracting: Vec<(usize, usize)>,
    /// A transposition of the result: dimension `i` of what is stored is `result_order[i]`.
    pub result_order: Option<Vec<usize>>,
}

/// A [`Dot`], ready to run. No choice of dimensions or strides makes it copy a whole operand.
#[derive(Debug)]
pub struct DotPlan(ContractionPlan);

impl DotPlan {
    /// `None` unless the types are equal floats, 16-bit floats to `f32`, or `i8` to `i8` or `i32`.
    pub fn new(dot: &Dot, cpu: &Cpu) -> Option<Self> {
        let terms = product(dot.contracting.iter().map(|&(dim, _)| dot.lhs.sizes[dim]));
        let routines = Routines::new(cpu, dot.operands, dot.result, terms)?;
        let (lhs, rhs, width) = (&dot.lhs, &dot.rhs, dot.operands.bytes());
        let left = |dim| Axis { size: lhs.sizes[dim], lhs: lhs.step(dim, width), rhs: 0, out: 0 };
        let right = |dim| Axis { size: rhs.sizes[dim], lhs: 0, rhs: rhs.step(dim, width), out: 0 };
        let both = |&(l, r): &(usize, usize)| Axis { rhs: right(r).rhs, ..left(l) };
        let paired = || dot.batch.iter().chain(&dot.contracting);
        let free_left = (0..lhs.sizes.len()).filter(|&dim| paired().all(|pair| pair.0 != dim));
        let free_right = (0..rhs.sizes.len()).filter(|&dim| paired().all(|pair| pair.1 != dim));
        let mut problem = Contraction {
            batch: dot.batch.iter().map(both).collect(),
            rows: free_left.map(left).collect(),
            columns: free_right.map(right).collect(),
            depth: dot.contracting.iter().map(both).collect(),
            ..Contraction::default()
        };

        let mut block_columns = product(problem.columns.iter().map(|axis| axis.size));
        let groups = [&mut problem.batch, &mut problem.rows, &mut problem.columns];
        let mut result: Vec<&mut Axis> = groups.into_iter().flatten().collect();
        let order = dot.result_order.clone().unwrap_or_else(|| (0..result.len()).collect());
        let stored =
            Strided::row_major(&order.iter().map(|&dim| result[dim].size).collect::<Vec<_>>());
        for (position, &dim) in order.iter().enumerate() {
            result[dim].out = stored.step(position, dot.result.bytes());
        }
        if dot.result_order.is_some() {
            block_columns = stored.sizes.last().copied().unwrap_or(1);
        }
        Some(Self(ContractionPlan::new(problem, routines, block_columns, cpu)))
    }

    pub fn scratch_bytes(&self) -> usize {
        self.0.scratch_bytes()
    }

    /// Asks for a packed copy of an operand that `is_fixed`, which runs must then get in its place.
    pub fn prepack(&mut self, is_fixed: [bool; 2]) -> Option<Packing> {
        self.0.prepack(is_fixed)
    }

    /// Makes the copy that [`prepack`](Self::prepack) asked for, in memory that starts as zeros.
    pub fn pack(&self, operand: &[u8], packed: &mut [u8]) {
        self.0.pack_operand(operand, packed);
    }

    /// The epilogue's columns are the free dimensions of `rhs`, or the last dimension of a result
    /// with a `result_order`.
    pub fn run(&self, cpu: &Cpu, job: Job<'_>) {
        self.0.run(cpu, job);
    }
}

#[cfg(test)]
mod tests;
