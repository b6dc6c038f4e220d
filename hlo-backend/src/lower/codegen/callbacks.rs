//! The programs that kernels call back: epilogues of contractions, and comparators of sorts.

use std::cell::RefCell;
use std::ops::Range;

use hlo_cpu::{Cpu, Subnormals};
use hlo_loops::{Builder, Compiled, Memory};
use hlo_ops::ir::{Diagnostic, Region, Value};
use smallvec::SmallVec;

use crate::analysis::Fusion;
use crate::analysis::role::is_region_compilable;
use crate::analysis::shape::{bytes_of, element_of, is_compilable, len_of, shape_of};
use crate::lower::codegen::graph::Tracer;
use crate::lower::codegen::nest::{Emitter, Nest, Planner};
use crate::lower::codegen::phases::{Phases, target};
use crate::lower::codegen::places::{Layout, Place, Places, Tensor};
use crate::lower::codegen::sequential;

thread_local! {
    /// Callbacks run inside other kernels' tasks, which have no scratch memory to lend.
    static SCRATCH: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// # Safety
/// As for [`Compiled::run`].
unsafe fn run(program: &Compiled, buffers: &[*mut u8], arguments: &[i64]) -> Result<(), String> {
    SCRATCH.with_borrow_mut(|scratch| {
        if scratch.len() < program.scratch_bytes() {
            scratch.resize(program.scratch_bytes(), 0);
        }
        // SAFETY: passed on from the caller.
        unsafe { program.run(buffers, arguments, scratch) }.map_err(|fault| fault.to_string())
    })
}

/// A fusion without roots or control ops that is run block by block, on outputs seen as matrices.
pub(crate) struct Epilogue(Compiled);

impl Epilogue {
    /// There are outputs, and all have the same number of elements, in rows of `columns`.
    pub(crate) fn compile(
        fusion: &Fusion,
        columns: usize,
        cpu: &Cpu,
        subnormals: Subnormals,
    ) -> Result<Self, Diagnostic> {
        let phases = Phases::new(fusion, subnormals)?;
        let sizes = [len_of(fusion.outputs[0]) / columns.max(1), columns];
        let stored = |value: Value| phases.stored(value);
        let (mut tracer, mut nest) = (Tracer::new(&stored), Nest::default());
        let block = nest.cover(&mut tracer.graph, &sizes);
        let flat = tracer.graph.flatten(&block, &sizes, Layout::ROW_MAJOR);
        for (to, &output) in
            (fusion.inputs.len()..).zip(&fusion.outputs).filter(|_| !sizes.contains(&0))
        {
            let index = tracer.graph.unflatten(flat.clone(), shape_of(output));
            let access = target(to).access(&tracer.graph, output, &index, None);
            nest.store(access, tracer.element(output, index, None));
        }
        let graph = tracer.graph;
        let (mut b, mut places) =
            phases.begin(&(fusion.inputs.len()..phases.sizes.len()).map(Tensor::Shared).collect());
        let spans = sizes.map(|size| (b.argument(0..=size as i64), b.argument(0..=size as i64)));
        if let Some(mut emitter) = Emitter::new(&mut b, &graph, &mut places) {
            let mut loops = emitter.loops_of(&mut b, &nest, Planner::new(&graph).nest(&nest).lane);
            for it in &mut loops {
                (it.start, it.end) =
                    spans[usize::from(block[1].factor(graph.term(it.variable)) != 0)];
            }
            emitter.nest(&mut b, &nest, loops);
        }
        places
            .finish(b, fusion.outputs[0].location())
            .map(|it| Epilogue(hlo_loops::compile(it, cpu.level())))
    }

    /// # Safety
    /// As for [`Kernel::run`](super::Kernel::run), for the elements of the block.
    pub(crate) unsafe fn run(
        &self,
        buffers: &[*mut u8],
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<(), String> {
        if rows.is_empty() || columns.is_empty() {
            return Ok(());
        }
        let arguments = [rows.start, rows.end, columns.start, columns.end].map(|it| it as i64);
        // SAFETY: passed on from the caller.
        unsafe { run(&self.0, buffers, &arguments) }
    }
}

/// The comparator of a `sort`.
pub(crate) struct Comparator(Compiled);

impl Comparator {
    /// `len` is the number of elements in each sorted operand.
    pub(crate) fn compile<'m>(
        region: Region<'m>,
        len: usize,
        captured: &[Value<'m>],
        cpu: &Cpu,
    ) -> Result<Self, Diagnostic> {
        let sort = region.parent().expect("a comparator belongs to an op");
        if !is_region_compilable(region) || !captured.iter().all(|&value| is_compilable(value)) {
            return Err(sort.error("has a comparator that cannot be compiled"));
        }
        let (mut b, mut places) = (Builder::new(), Places::new(sort.module()));
        let positions = [(); 2].map(|()| b.argument(0..=len.max(1) as i64 - 1));
        let mut arguments = Vec::new();
        for element in region.arguments().iter().step_by(2).map(element_of) {
            let buffer = b.input(len * element.bytes());
            arguments
                .extend(positions.map(|position| element.load(&mut b, buffer, position, None)));
        }
        for &value in captured {
            places.assign(value, Place::Memory(b.input(bytes_of(value)), Layout::ROW_MAJOR));
        }
        let (verdict, first) = (b.output(1), b.index(0));
        let is_before = sequential::call(&mut b, &mut places, region, &arguments)[0].re;
        b.store(verdict, Memory::Bool, first, is_before);
        places.finish(b, sort.location()).map(|it| Comparator(hlo_loops::compile(it, cpu.level())))
    }

    /// Whether the elements at flat position `left` go before those at `right`.
    ///
    /// # Safety
    /// `buffers` are the sorted operands and then the captured values, each valid for its tensor.
    pub(crate) unsafe fn is_before(
        &self,
        buffers: &[*mut u8],
        left: usize,
        right: usize,
    ) -> Result<bool, String> {
        let mut verdict = 0u8;
        let table: SmallVec<[*mut u8; 16]> =
            buffers.iter().copied().chain([&raw mut verdict]).collect();
        // SAFETY: the caller vouches for the operands, which are only read, and the verdict is ours.
        unsafe { run(&self.0, &table, &[left as i64, right as i64]) }?;
        Ok(verdict != 0)
    }
}
