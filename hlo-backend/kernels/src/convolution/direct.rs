//! Convolution as contractions whose rows are pixels and whose depth is taps and features.
//!
//! No patch matrix is built: windows are overlapping strides into the input, or into a padded copy.

use super::WindowDim;
use super::geometry::{Geometry, Spatial};
use super::padding::Padding;
use crate::contraction::{Contraction, ContractionPlan};
use crate::layout::product;
use crate::memory::Scratch;
use crate::simd::Routines;
use crate::{Job, Packing, Strided};
use hlo_cpu::Cpu;

#[derive(Debug)]
pub(super) struct Direct {
    padding: Option<Padding>,
    /// One for each combination of the dimensions' phases.
    contractions: Vec<ContractionPlan>,
}

impl Direct {
    pub(super) fn new(
        window: &[WindowDim],
        mut arrays: [Strided; 3],
        routines: Routines,
        block_columns: usize,
        cpu: &Cpu,
    ) -> Option<Self> {
        let types = [routines.operand, routines.result];
        let mut geometry = Geometry::new(window, &arrays, types)?;
        let margins = |dim: &Spatial| {
            let margins =
                |reach: std::ops::Range<isize>| [-reach.start, reach.end - dim.inputs as isize];
            dim.reach().map_or([0; 2], margins).map(|margin| margin.max(0) as usize)
        };
        let margins: Vec<_> = geometry.spatial.iter().map(margins).collect();
        let mut padding = None;
        if margins.iter().any(|&margins| margins != [0; 2]) {
            let all_margins = [&[[0; 2]; 2], &margins[..], &[[0; 2]]].concat();
            let (plan, padded) =
                Padding::new(&arrays[0], &all_margins, routines.operand.bytes(), cpu);
            let largest = arrays.iter().map(Strided::count).max().unwrap_or(0);
            if padded.count() > product([largest.max(1 << 16), 16]) {
                return None;
            }
            (padding, arrays[0]) = (Some(plan), padded);
            geometry = Geometry::new(window, &arrays, types)?;
            for (dim, [low, _]) in geometry.spatial.iter_mut().zip(margins) {
                dim.phases.iter_mut().for_each(|phase| phase.first_input += low as isize);
            }
        }
        let plan = |problem| ContractionPlan::new(problem, routines, block_columns, cpu);
        Some(Self {
            padding,
            contractions: contractions(&geometry).into_iter().map(plan).collect(),
        })
    }

    pub(super) fn can_run_epilogue(&self) -> bool {
        self.contractions.len() == 1
    }

    pub(super) fn prepack(&mut self) -> Option<Packing> {
        let [only] = &mut self.contractions[..] else { return None };
        only.prepack([false, true])
    }

    pub(super) fn pack(&self, rhs: &[u8], packed: &mut [u8]) {
        self.contractions[0].pack_operand(rhs, packed);
    }

    fn padded_bytes(&self) -> usize {
        self.padding.as_ref().map_or(0, Padding::bytes)
    }

    pub(super) fn scratch_bytes(&self) -> usize {
        let contraction = self.contractions.iter().map(ContractionPlan::scratch_bytes).max();
        Scratch::bytes_for([self.padded_bytes(), contraction.unwrap_or(0)])
    }

    pub(super) fn run(&self, cpu: &Cpu, mut job: Job<'_>) {
        if let Some(padding) = &self.padding {
            let padded = job.scratch.take(self.padded_bytes());
            padding.run(cpu, job.operands[0], padded);
            job.operands[0] = padded;
        }
        for contraction in &self.contractions {
            contraction.run(cpu, job.reborrow());
        }
    }
}

fn contractions(geometry: &Geometry) -> Vec<Contraction> {
    let mut problems = vec![Contraction {
        batch: vec![geometry.group],
        rows: vec![geometry.batch],
        columns: vec![geometry.out_features],
        depth: vec![geometry.in_features],
        starts: [0; 3],
    }];
    for dim in &geometry.spatial {
        let combinations = problems
            .iter()
            .flat_map(|problem| dim.phases.iter().map(move |phase| (problem, phase)));
        problems = combinations
            .map(|(problem, phase)| {
                let mut problem = problem.clone();
                problem.rows.push(dim.outputs_of(phase));
                problem.depth.push(dim.taps(phase.taps));
                let lhs = phase.first_input.wrapping_mul(dim.lhs_step);
                let offsets =
                    [lhs, phase.first_tap, dim.out_step.wrapping_mul(phase.first_output as isize)];
                problem.starts =
                    [0, 1, 2].map(|array| problem.starts[array].wrapping_add(offsets[array]));
                problem
            })
            .collect();
    }
    for problem in &mut problems {
        // The order of the rows is free; follow the result through memory.
        problem.rows.sort_by_key(|axis| std::cmp::Reverse(axis.out));
    }
    problems
}
