//! Divides a fusion into phases that run one after the other, and builds the program of each.

use std::cmp::Reverse;

use hlo_cpu::{ALIGNMENT, Subnormals};
use hlo_loops::Builder;
use hlo_ops::dialects::stablehlo::BroadcastInDim;
use hlo_ops::ir::{Diagnostic, Op, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Fusion;
use crate::analysis::fusion::{Start, start_of};
use crate::analysis::kind::OpClass;
use crate::analysis::loops::Counter;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::analysis::tiny::is_tiny;
use crate::analysis::update::{Update, takes_single_elements};
use crate::lower::codegen::graph::Graph;
use crate::lower::codegen::nest::{
    Destination, LaneChooser, Nest, NestEmitter, Tasks, merge_loops, piece, split_reductions,
    trace_stores, transpose_operands, trips_per_task,
};
use crate::lower::codegen::places::{DimOrder, Place, Places, TensorId};
use crate::lower::codegen::sequential::{self, Home};
use crate::plan::{Description, Loops, Phase};

/// An output with fewer elements would leave a larger one that it joins too few tasks.
const MIN_JOINING_LEN: usize = 8;
/// A larger tensor does not stay in the cache of the core that has filled it.
const MAX_REVISITED_BYTES: usize = 1 << 20;

/// The loop programs that write all outputs of `fusion`, and the group that each of their calls is
/// to run. The kernels for those are left to the caller.
pub(crate) fn loops<'m>(
    fusion: &Fusion<'m>,
    subnormals: Subnormals,
) -> Result<(Loops, Vec<Op<'m>>), Diagnostic> {
    let mut phases = Phases::new(fusion, subnormals)?;
    phases.stop = fusion.has_while().then(|| allocate(&mut phases.sizes, 1));
    phases.write_outputs()?;
    let temporaries = phases.sizes.split_off(fusion.inputs.len() + fusion.outputs.len());
    let Phases { phases, stays_on_thread, stop, called, sections, .. } = phases;
    let in_place = fusion.in_place();
    let call_sites = Vec::new();
    Ok((
        Loops { phases, stays_on_thread, temporaries, stop, in_place, call_sites, sections },
        called,
    ))
}

/// Buffers are numbered as in the pointer table: inputs, outputs, and then temporaries.
pub(crate) struct Phases<'a, 'm> {
    fusion: &'a Fusion<'m>,
    inputs: FxHashMap<ValueId, usize>,
    /// The bytes of each buffer.
    pub sizes: Vec<usize>,
    phases: Vec<Phase>,
    stays_on_thread: bool,
    /// The buffer of one byte that ends the program at the next trip of a `while` when it is not zero.
    stop: Option<usize>,
    subnormals: Subnormals,
    called: Vec<Op<'m>>,
    sections: Vec<Description>,
}

impl<'a, 'm> Phases<'a, 'm> {
    /// No phases yet, for a fusion that can be compiled.
    pub fn new(fusion: &'a Fusion<'m>, subnormals: Subnormals) -> Result<Self, Diagnostic> {
        fusion.check()?;
        let inputs =
            fusion.inputs.iter().enumerate().map(|(number, it)| (it.id(), number)).collect();
        let sizes = fusion.inputs.iter().chain(&fusion.outputs).map(|&it| bytes_of(it)).collect();
        let (phases, stays_on_thread, called, sections) = Default::default();
        Ok(Phases {
            fusion,
            inputs,
            sizes,
            phases,
            stays_on_thread,
            stop: None,
            subnormals,
            called,
            sections,
        })
    }

    /// Adds the phases that write all outputs.
    fn write_outputs(&mut self) -> Result<(), Diagnostic> {
        let (mut buffers, mut repeats) = (FxHashMap::default(), Vec::new());
        let (mut plain, mut roots, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (to, &output) in (self.fusion.inputs.len()..).zip(&self.fusion.outputs) {
            let first = *buffers.entry(output.id()).or_insert(to);
            match (start_of(output), output.defining_op()) {
                _ if len_of(output) == 0 => {}
                _ if first != to => {
                    repeats.push(Phase::Copy { from: first, to, bytes: bytes_of(output) })
                }
                _ if self.inputs.contains_key(&output.id()) => self.fill(output, to)?,
                (Start::Elements, _) => plain.push((output, target(to))),
                (_, op) => roots.extend(op.filter(|op| seen.insert(op.id()))),
            }
        }
        roots.extend(self.fusion.effect.filter(|op| seen.insert(op.id())));
        for op in roots {
            let buffer = |result: Value| buffers.get(&result.id()).copied();
            let buffers: Vec<Option<usize>> = op.results().iter().map(buffer).collect();
            match Update::of(op, OpClass::of(op)) {
                Some(update) => self.update(op, update, &buffers)?,
                None => self.control(op, &buffers)?,
            }
        }
        self.elements(plain)?;
        self.phases.extend(repeats);
        Ok(())
    }

    pub fn stored(&self, value: Value) -> Option<DimOrder> {
        self.inputs.contains_key(&value.id()).then_some(DimOrder::ROW_MAJOR)
    }

    /// Outputs of one length share a nest, which also takes those with one element for each row.
    fn elements(&mut self, mut outputs: Vec<(Value<'m>, Destination)>) -> Result<(), Diagnostic> {
        outputs.sort_by_key(|&(value, _)| Reverse(len_of(value)));
        while let Some(&(first, _)) = outputs.first() {
            let shape = shape_of(first);
            let joins = |&(value, _): &(Value, Destination)| {
                let covers = |rank: usize| shape[..rank].iter().product::<usize>() == len_of(value);
                covers(shape.len())
                    || len_of(value) >= MIN_JOINING_LEN && (0..shape.len()).any(covers)
            };
            let group: Vec<_>;
            (group, outputs) = outputs.into_iter().partition(joins);
            let (graph, nest) = trace_stores(&group, &|value| self.stored(value));
            self.nest(graph, nest)?;
        }
        Ok(())
    }

    fn fill(&mut self, value: Value<'m>, to: usize) -> Result<(), Diagnostic> {
        match self.inputs.get(&value.id()) {
            _ if len_of(value) == 0 => {}
            Some(&from) => self.phases.push(Phase::Copy { from, to, bytes: bytes_of(value) }),
            None => self.elements(vec![(value, target(to))])?,
        }
        Ok(())
    }

    fn update(
        &mut self,
        op: Op<'m>,
        update: Update<'m>,
        buffers: &[Option<usize>],
    ) -> Result<(), Diagnostic> {
        let mut targets = Vec::new();
        for (k, result) in op.results().iter().enumerate() {
            let buffer = buffers[k].unwrap_or_else(|| allocate(&mut self.sizes, bytes_of(result)));
            update.initial(k).map_or(Ok(()), |initial| self.fill(initial, buffer))?;
            targets.push(target(buffer));
        }
        let (nests, filled) = (update.nests(&targets, &|it| self.stored(it)), self.phases.len());
        nests.into_iter().try_for_each(|(graph, nest)| self.nest(graph, nest))?;
        let is_serial = matches!(self.phases[filled..], [Phase::Loops { tasks: 1, .. }]);
        self.stays_on_thread = is_serial && self.revisits_plain_fill(update);
        Ok(())
    }

    /// Whether `update` scatters single elements over most cache lines of a result which is quickly
    /// filled. Waiting for those lines from other cores would take longer than the whole fill.
    fn revisits_plain_fill(&self, update: Update<'m>) -> bool {
        let Update::Scatter(op) = update else { return false };
        let Some(initial) = op.inputs().single() else { return false };
        let is_broadcast = |it: BroadcastInDim<'_>| len_of(it.operand()) == 1;
        let is_plain = self.stored(initial).is_some()
            || initial.as_constant().is_some()
            || initial.defined_by().is_some_and(is_broadcast);
        is_plain
            && takes_single_elements(op)
            && self.fusion.outputs.len() == 1
            && bytes_of(initial) <= MAX_REVISITED_BYTES
            && len_of(op.updates().at(0)) >= bytes_of(initial) / ALIGNMENT
    }

    /// A control op works in its outputs, unless another layout suits its vectors better.
    fn control(&mut self, op: Op<'m>, buffers: &[Option<usize>]) -> Result<(), Diagnostic> {
        let (mut homes, counter) = (Vec::new(), op.cast().and_then(Counter::of_independent));
        for (result, buffer) in op.results().iter().zip(buffers) {
            let is_updated = || {
                let last = op
                    .regions()
                    .last()
                    .and_then(|body| body.yielded().at(result.position()).defining_op());
                last.and_then(|op| Update::of(op, OpClass::checked(op)?)).is_some()
            };
            let suits = sequential::usual_layout(result) == DimOrder::ROW_MAJOR || is_updated();
            let buffer = buffer.filter(|_| !is_tiny(result) && suits);
            let operand = match start_of(result) {
                Start::Operand(operand) if self.inputs.contains_key(&operand.id()) => Some(operand),
                _ => None,
            };
            let operand = operand.filter(|_| counter.is_none());
            buffer.zip(operand).map_or(Ok(()), |(buffer, operand)| self.fill(operand, buffer))?;
            homes.push(buffer.map(|buffer| (buffer, operand)));
        }
        let (mut b, mut places) =
            self.begin(&buffers.iter().flatten().map(|&it| TensorId::Shared(it)).collect());
        let trips = counter.map_or(1, |counter| counter.trips);
        let length = trips_per_task(op, trips);
        let tasks = trips.div_ceil(length);
        let task = b.argument(0..=tasks as i64 - 1);
        let share = counter.map(|_| piece(&mut b, task, length as i64, trips as i64));
        places.sections = Some(std::mem::take(&mut self.sections));
        let memory = |b: &mut Builder, places: &mut Places, buffer| {
            (places.buffer(b, TensorId::Shared(buffer)), DimOrder::ROW_MAJOR)
        };
        let mut home =
            |(buffer, tenant)| Home { memory: memory(&mut b, &mut places, buffer), tenant };
        let homes: Vec<Option<Home>> = homes.into_iter().map(|it| it.map(&mut home)).collect();
        sequential::run_control(&mut b, &mut places, op, &homes, share);
        for (result, buffer) in
            op.results().iter().zip(buffers).filter_map(|(it, &to)| Some((it, to?)))
        {
            let to = memory(&mut b, &mut places, buffer);
            sequential::write(&mut b, &mut places, result, to);
        }
        self.end(b, places, tasks)
    }

    fn nest(&mut self, mut graph: Graph<'m>, mut nest: Nest) -> Result<(), Diagnostic> {
        merge_loops(&mut graph, &mut nest, &[]);
        let sizes = &mut self.sizes;
        let temporary = &mut |bytes| TensorId::Shared(allocate(sizes, bytes));
        let mut earlier = transpose_operands(&mut graph, &nest, temporary);
        earlier.extend(split_reductions(&mut graph, &nest, temporary));
        for nest in earlier.iter().chain([&nest]) {
            let plan = LaneChooser::new(&graph).nest(nest);
            plan.lane.into_iter().for_each(|lane| nest.keep_rows(&mut graph, lane));
            let tasks = Tasks::new(&graph, nest, plan);
            let (mut b, mut places) =
                self.begin(&nest.stores.iter().map(|it| it.access.tensor).collect());
            let task = b.argument(0..=tasks.count - 1);
            if let Some(mut emitter) =
                NestEmitter::new(&mut b, &graph, &mut places, sequential::call)
            {
                let mut loops = emitter.loops_of(&mut b, nest, plan.lane);
                tasks.narrow(&mut b, &mut loops, task);
                emitter.nest(&mut b, nest, loops);
            }
            self.end(b, places, tasks.count as usize)?;
        }
        Ok(())
    }

    /// Starts a program that takes all buffers so far, and writes those in `written`.
    pub fn begin(&self, written: &FxHashSet<TensorId>) -> (Builder, Places<'m>) {
        let (mut b, mut places) = (Builder::new(), Places::new(self.root().module()));
        b.subnormals = self.subnormals;
        for (number, &bytes) in self.sizes.iter().enumerate() {
            let input = self.fusion.inputs.get(number);
            let tensor =
                input.map_or(TensorId::Shared(number), |input| TensorId::Value(input.id()));
            let buffer = if written.contains(&tensor) { b.output(bytes) } else { b.input(bytes) };
            places.stop = places.stop.or((self.stop == Some(number)).then_some(buffer));
            places.set(tensor, Place::Memory(buffer, DimOrder::ROW_MAJOR));
        }
        (b, places)
    }

    /// An op that stands for the fusion.
    fn root(&self) -> Op<'m> {
        let owner = |it: &Value<'m>| it.defining_op().or_else(|| it.block()?.region().parent());
        let root = self.fusion.outputs.first().and_then(owner).or(self.fusion.effect);
        root.expect("a fusion with a phase has an output or an effect")
    }

    fn end(&mut self, b: Builder, mut places: Places<'m>, tasks: usize) -> Result<(), Diagnostic> {
        self.called.append(&mut places.calls);
        self.sections.extend(places.sections.take().into_iter().flatten());
        let program = places.finish(b, self.root().location())?;
        self.phases.push(Phase::Loops { program: program.into(), tasks });
        Ok(())
    }
}

pub(crate) fn target(buffer: usize) -> Destination {
    Destination { tensor: TensorId::Shared(buffer), layout: DimOrder::ROW_MAJOR }
}

fn allocate(sizes: &mut Vec<usize>, bytes: usize) -> usize {
    sizes.push(bytes);
    sizes.len() - 1
}
