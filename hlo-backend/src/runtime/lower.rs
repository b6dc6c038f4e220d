//! From LMHLO with assigned buffers to steps.

use std::sync::{Arc, Mutex};

use hlo_ops::dialects::fusion::Kind;
use hlo_ops::dialects::{lmhlo, memref};
use hlo_ops::interfaces::ViewLike;
use hlo_ops::ir::{Attribute, Diagnostic, Op, Region, Value, ValueId};
use rustc_hash::FxHashMap;

use super::describe::Description;
use super::fingerprint::Fingerprint;
use super::fourier::table_bytes;
use super::subroutines::Compiler;
use super::work::Work;
use super::{Parameter, Place, Program, Step, Task};
use crate::analysis::graph::{bytes, size};
use crate::host::check_memory;
use crate::passes::{ARENA_OFFSET, constant_in};
use crate::tensor::{Tensor, Weight};
use crate::{Port, Signature};

struct Lowering<'a> {
    compiler: &'a Compiler<'a>,
    function: Op<'a>,
    /// The results and the constants.
    fixed_bytes: usize,
    program: Program,
    places: FxHashMap<ValueId, Place>,
    /// Models repeat their layers, and equal fusions share one kernel. That of a contraction also
    /// depends on which of its buffers hold weights.
    kernels: FxHashMap<(Fingerprint<'a>, Vec<bool>), Arc<Work>>,
}

pub(super) fn lower<'a>(
    function: Op<'a>,
    signature: &Signature,
    parameters: &[Parameter],
    compiler: &'a Compiler<'a>,
) -> Result<Program, Diagnostic> {
    let given =
        || signature.parameters().iter().zip(parameters).filter(|it| it.1.weight().is_none());
    let mut program = Program {
        cpu: compiler.cpu.clone(),
        subnormals: compiler.extensions.subnormals,
        location: function.location().clone(),
        parameters: given().map(|(port, _)| port.ty().clone()).collect(),
        donations: given().map(|(_, parameter)| parameter.donated_to()).collect(),
        results: signature.results().iter().map(Port::ty).cloned().collect(),
        constants: Vec::new(),
        weights: Vec::new(),
        steps: Vec::new(),
        tasks: Vec::new(),
        loops: 0,
        buffer_bytes: 0,
        scratch_bytes: 0,
        idle_frames: Mutex::default(),
    };
    let body = function.regions().next().expect("a function with a signature has a body");
    let changed = || function.error("has changed its signature in compilation");
    let mut ports = program.parameters.iter().chain(&program.results).enumerate();
    let mut places = FxHashMap::default();
    for (position, buffer) in body.arguments().iter().enumerate() {
        let (place, shape) = match parameters.get(position).and_then(Parameter::weight) {
            // All that used it has been folded.
            Some(_) if !buffer.is_used() => continue,
            Some(weight) => {
                program.weights.push(weight.clone());
                (Place::Weight(program.weights.len() - 1), Some(weight.shape()))
            }
            None => {
                let (index, ty) = ports.next().ok_or_else(changed)?;
                (Place::Parameter(index), ty.static_shape())
            }
        };
        if shape != buffer.ty().static_shape() {
            return Err(changed());
        }
        places.insert(buffer.id(), place);
    }
    if ports.next().is_some() {
        return Err(changed());
    }
    // Constants are written out below, so they must be known to fit first.
    let results = body.arguments().iter().skip(parameters.len());
    let allocated =
        function.walk().filter(|op| op.is::<memref::Alloc>()).map(|op| op.results().at(0));
    let constants = allocated.filter(|&buffer| constant_in(buffer).is_some());
    let fixed_bytes = results.chain(constants).map(bytes).fold(0, usize::saturating_add);
    let kernels = FxHashMap::default();
    let mut lowering = Lowering { compiler, function, fixed_bytes, program, places, kernels };
    lowering.check_memory(0)?;
    let steps = lowering.steps(body)?;
    // The scratch memory follows the buffers, and starts on a cache line too.
    lowering.program.buffer_bytes = lowering.program.buffer_bytes.next_multiple_of(64);
    lowering.check_memory(0)?;
    Ok(Program { steps, ..lowering.program })
}

impl<'a> Lowering<'a> {
    /// Fails unless all that is placed so far fits, with `more` bytes beside it.
    fn check_memory(&self, more: usize) -> Result<(), Diagnostic> {
        let total = self.fixed_bytes.saturating_add(self.program.arena_bytes());
        check_memory(&self.compiler.extensions.limits, total.saturating_add(more))
            .map_err(|fault| self.function.error(fault))
    }

    fn steps(&mut self, region: Region<'a>) -> Result<Vec<Step>, Diagnostic> {
        let mut steps = Vec::new();
        for op in region.ops().filter(|op| op.next().is_some()) {
            steps.extend(self.step(op)?);
        }
        Ok(steps)
    }

    fn step(&mut self, op: Op<'a>) -> Result<Option<Step>, Diagnostic> {
        if op.is::<memref::Alloc>() {
            return self.allocate(op).map(|()| None);
        }
        if let Some(view) = op.cast::<ViewLike>() {
            self.places.insert(view.view().id(), self.place(view.source()));
            return Ok(None);
        }
        Ok(match op.cast() {
            Some(lmhlo::AnyOp::Constant(_)) => None,
            Some(lmhlo::AnyOp::Copy(copy)) => {
                Some(self.task(op, None, Arc::new(Work::copy(copy.operand(), &self.compiler.cpu))))
            }
            Some(lmhlo::AnyOp::Fusion(fusion)) => self.fusion(fusion)?,
            Some(lmhlo::AnyOp::While(op)) => {
                self.program.loops += 1;
                let verdict = Place::Verdict(self.program.loops - 1);
                self.places.insert(op.cond().arguments().at(0).id(), verdict);
                let (condition, body) = (self.steps(op.cond())?, self.steps(op.body())?);
                Some(Step::While { condition, verdict, body })
            }
            Some(lmhlo::AnyOp::Case(case)) => {
                let branches = op.regions().map(|branch| self.steps(branch));
                let branches = branches.collect::<Result<_, _>>()?;
                Some(Step::Case { index: self.place(case.index()), branches })
            }
            _ => return Err(op.error("is not an op that bufferization makes")),
        })
    }

    fn place(&self, buffer: Value<'_>) -> Place {
        self.places[&buffer.id()]
    }

    fn allocate(&mut self, op: Op<'_>) -> Result<(), Diagnostic> {
        let (buffer, program) = (op.results().at(0), &mut self.program);
        let place = if let Some(constant) = constant_in(buffer) {
            let tensor = Tensor::from_constant(constant);
            program.constants.push(tensor.map_err(|error| error.at(op.location().clone()))?);
            Place::Constant(program.constants.len() - 1)
        } else {
            // A buffer that nothing touches has no offset.
            let offset =
                op.attribute(ARENA_OFFSET).and_then(Attribute::as_i64).unwrap_or(0) as usize;
            program.buffer_bytes = program.buffer_bytes.max(offset + bytes(buffer));
            Place::Arena { offset }
        };
        self.places.insert(buffer.id(), place);
        Ok(())
    }

    fn fusion(&mut self, fusion: lmhlo::Fusion<'a>) -> Result<Option<Step>, Diagnostic> {
        let body = fusion.region();
        let is_pure = body.ops().all(|op| op.next().is_none() || op.is_pure());
        if is_pure && fusion.outputs().iter().all(|output| size(output) == 0) {
            return Ok(None);
        }
        let weights: Vec<Option<&Weight>> = match fusion.kind() {
            Kind::Contraction => fusion.operands().iter().map(|it| self.weight_in(it)).collect(),
            _ => Vec::new(),
        };
        let key = (Fingerprint::of(body), weights.iter().map(Option::is_some).collect::<Vec<_>>());
        let work = match self.kernels.get(&key) {
            Some(work) => work.clone(),
            None => {
                // Planning a kernel can take memory and time in proportion to its buffers.
                self.check_memory(body.ops().map(table_bytes).fold(0, usize::saturating_add))?;
                let mut work = Work::plan(fusion, self.compiler)?;
                if let Work::Contraction(contraction) = &mut work {
                    contraction.prepack(&key.1);
                }
                Arc::new(work)
            }
        };
        let packed = match &*work {
            Work::Contraction(contraction) => contraction.packed(&weights, &self.compiler.cpu),
            _ => None,
        };
        let packed = packed.transpose().map_err(|error| error.at(fusion.location().clone()))?;
        // A host call reports failures at its own op.
        if !matches!(*work, Work::Host(_)) {
            self.kernels.insert(key, work.clone());
        }
        let step = self.task(*fusion, Some(body), work);
        if let (Some(packed), Some(task)) = (packed, self.program.tasks.last_mut()) {
            task.buffers.push(Place::Weight(self.program.weights.len()));
            self.program.weights.push(packed);
        }
        Ok(Some(step))
    }

    fn weight_in(&self, buffer: Value<'_>) -> Option<&Weight> {
        let Place::Weight(index) = self.place(buffer) else { return None };
        Some(&self.program.weights[index])
    }

    fn task(&mut self, op: Op<'_>, body: Option<Region<'_>>, work: Arc<Work>) -> Step {
        let buffers = op.operands().iter().map(|buffer| self.place(buffer)).collect();
        self.program.scratch_bytes = self.program.scratch_bytes.max(work.scratch_bytes());
        self.program.tasks.push(Task { work, buffers, description: Description::new(op, body) });
        Step::Run(self.program.tasks.len() - 1)
    }
}
