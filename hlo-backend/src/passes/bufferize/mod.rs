//! Bufferization: from ops on tensors to LMHLO ops on buffers.
//!
//! A function takes a buffer for each argument, which it never writes, and then one for each
//! result. A donated argument may be given the same buffer as its result. Loops and branches
//! capture the buffers that they update.

mod derived;
mod storage;

use hlo_ops::dialects::fusion::{self, Kind};
use hlo_ops::dialects::stablehlo::AnyOp;
use hlo_ops::dialects::{func, interpreter, lmhlo, memref};
use hlo_ops::interfaces::ViewLike;
use hlo_ops::ir::{
    BlockId, Diagnostic, ElementType, FunctionType, InsertPoint, Location, MemRefType, Module, Op,
    OpId, OpState, RegionId, Type, Value, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::storage::{Home, Storages, is_alias};
use crate::analysis;
use crate::analysis::donation::donations;
use crate::analysis::shape::shape_of;
use crate::analysis::structure::{entry_blocks, is_control_flow, is_terminator, op_ids};
use crate::edit::isolate;

pub(crate) fn run(module: &mut Module) -> Result<(), Diagnostic> {
    // A function that runs as a process is handed tensors, so it keeps them.
    let grids = module.walk().filter_map(Op::cast::<interpreter::RunParallel>);
    let names = grids.flat_map(|op| op.programs().into_iter().chain(op.infeed())).flatten();
    let symbols = module.symbols();
    let processes: FxHashSet<OpId> =
        names.filter_map(|name| symbols.get(name)).map(Op::id).collect();
    for function in op_ids(module, module.body().id()) {
        if let [body] = entry_blocks(module.op(function))[..]
            && (!processes.contains(&function) || module.body().ops().nth(1).is_none())
        {
            convert_function(module, function, body)?;
        }
    }
    Ok(())
}

fn convert_function(module: &mut Module, function: OpId, old: BlockId) -> Result<(), Diagnostic> {
    let location = module.op(function).location().clone();
    let arguments = module.block(old).arguments().ids().to_vec();
    let results = module.block(old).region().yielded().ids().to_vec();
    let donations = donations(module.op(function));
    let region = module.create_region();
    let block = module.create_block(region);
    let mut emitter = Bufferizer { module, buffers: FxHashMap::default(), block, location };
    for argument in arguments {
        let buffer =
            emitter.add_argument(argument, emitter.module.value(argument).location().clone());
        emitter.buffers.insert(argument, buffer);
    }
    let destinations: Vec<ValueId> = results
        .into_iter()
        .map(|result| emitter.add_argument(result, Location::unknown()))
        .collect();
    emitter.convert_block(old, &destinations, &donations)?;
    emitter.emit(OpState::new(func::Return::def()))?;

    let inputs: Vec<Type> = module.block(block).arguments().types().cloned().collect();
    let mut attributes = module.op(function).attributes().clone();
    attributes.insert("function_type", Type::from(FunctionType::new(inputs, [])));
    attributes.remove("arg_attrs");
    attributes.remove("res_attrs");
    let state = module.op(function).to_state().attributes(attributes).regions([region]);
    let converted = module.create_op(state.result_types([]))?;
    module.move_op(converted, InsertPoint::Before(function));
    module.erase_op(function);
    Ok(())
}

fn buffer_type(tensor: Value<'_>) -> Type {
    let element = tensor.ty().element().expect("`prepare` leaves only tensors").clone();
    MemRefType::new(shape_of(tensor), element).into()
}

/// Appends the buffer form of ops to a block.
struct Bufferizer<'m> {
    module: &'m mut Module,
    /// The buffer that holds each tensor.
    buffers: FxHashMap<ValueId, ValueId>,
    block: BlockId,
    location: Location,
}

impl Bufferizer<'_> {
    fn add_argument(&mut self, like: ValueId, location: Location) -> ValueId {
        self.module.add_argument(self.block, buffer_type(self.module.value(like)), location)
    }

    fn insert(&mut self, state: OpState) -> Result<OpId, Diagnostic> {
        let op = self.module.create_op(state.at(self.location.clone()))?;
        self.module.move_op(op, InsertPoint::End(self.block));
        Ok(op)
    }

    fn emit(&mut self, state: impl Into<OpState>) -> Result<(), Diagnostic> {
        self.insert(state.into().result_types([])).map(drop)
    }

    /// Emits an op that gives a buffer for values like `like`.
    fn emit_buffer(&mut self, state: OpState, like: ValueId) -> Result<ValueId, Diagnostic> {
        let op = self.insert(state.result_types([buffer_type(self.module.value(like))]))?;
        Ok(self.module.op(op).results().ids()[0])
    }

    fn allocate(&mut self, like: ValueId) -> Result<ValueId, Diagnostic> {
        self.emit_buffer(OpState::new(memref::Alloc::def()), like)
    }

    /// `buffer` with the shape of `like`.
    fn view(&mut self, buffer: ValueId, like: ValueId) -> Result<ValueId, Diagnostic> {
        if self.module.value(buffer).ty().dims() == self.module.value(like).ty().dims() {
            return Ok(buffer);
        }
        self.emit_buffer(OpState::new(lmhlo::StaticMemrefCast::def()).operands([buffer]), like)
    }

    fn copy(&mut self, source: ValueId, target: ValueId) -> Result<(), Diagnostic> {
        self.emit(lmhlo::Copy::build(source, target))
    }

    /// Whether two buffers are sure to be one. A donated argument and its result only may be.
    fn is_same_memory(&self, a: ValueId, b: ValueId) -> bool {
        let source = |&buffer: &ValueId| {
            Some(self.module.value(buffer).defining_op()?.cast::<ViewLike>()?.source().id())
        };
        let base = |buffer| std::iter::successors(Some(buffer), source).last();
        base(a) == base(b)
    }

    /// Converts the ops of `old` so that they leave its results in `destinations`.
    fn convert_block(
        &mut self,
        old: BlockId,
        destinations: &[ValueId],
        starts: &[Option<usize>],
    ) -> Result<(), Diagnostic> {
        group_loose_ops(self.module, old)?;
        let plan = Storages::plan(self.module.block(old), starts);
        let mut allocated = FxHashMap::default();
        let mut ops = op_ids(self.module, old);
        let terminator = ops.pop().expect("a block ends in a terminator");
        for id in ops {
            let op = self.module.op(id);
            self.location = op.location().clone();
            let aliases = is_alias(op);
            let inputs = op.operands().ids().iter().map(|operand| self.buffers[operand]);
            let inputs: Vec<ValueId> = inputs.collect();
            let mut outputs = Vec::new();
            for (position, result) in op.results().ids().to_vec().into_iter().enumerate() {
                let value = self.module.value(result);
                let storage = plan.storage(value);
                let buffer = match (plan.home(value), allocated.get(&storage)) {
                    _ if aliases => inputs[position],
                    (Home::Destination(index), _) => destinations[index],
                    (_, Some(&buffer)) => buffer,
                    (_, None) => *allocated.entry(storage).or_insert(self.allocate(result)?),
                };
                outputs.push(self.view(buffer, result)?);
                self.buffers.insert(result, outputs[position]);
            }
            if !aliases {
                self.convert_op(id, inputs, outputs)?;
            }
        }
        self.location = self.module.op(terminator).location().clone();
        self.deliver(terminator, &plan, destinations)
    }

    /// Copies the results that were not computed in their destinations, as if all at once.
    fn deliver(
        &mut self,
        terminator: OpId,
        plan: &Storages,
        destinations: &[ValueId],
    ) -> Result<(), Diagnostic> {
        let results = self.module.op(terminator).operands();
        let homes: Vec<Home> = results.iter().map(|result| plan.home(result)).collect();
        let is_pending = |index: usize| homes[index] != Home::Destination(index);
        let mut copies = Vec::new();
        for (index, result) in results.ids().to_vec().into_iter().enumerate() {
            let mut source = self.buffers[&result];
            if self.is_same_memory(source, destinations[index]) {
                continue;
            }
            if matches!(homes[index], Home::Destination(other) if is_pending(other)) {
                let saved = self.allocate(result)?;
                self.copy(source, saved)?;
                source = saved;
            }
            copies.push((source, destinations[index]));
        }
        copies.into_iter().try_for_each(|(source, target)| self.copy(source, target))
    }

    fn convert_op(
        &mut self,
        id: OpId,
        inputs: Vec<ValueId>,
        outputs: Vec<ValueId>,
    ) -> Result<(), Diagnostic> {
        let op = self.module.op(id);
        match op.cast() {
            Some(AnyOp::Constant(constant)) => {
                self.emit(lmhlo::Constant::build(outputs[0], constant.value().clone()))
            }
            Some(AnyOp::While(_)) => self.convert_while(id, &inputs, &outputs),
            Some(AnyOp::Case(_)) => {
                let mut branches = Vec::new();
                for branch in entry_blocks(op) {
                    branches.push(self.region(|this| this.convert_block(branch, &outputs, &[]))?);
                }
                self.emit(lmhlo::Case::build(inputs[0], &[], &[], &branches))
            }
            _ => match derived::derive(self.module, id, &inputs, &outputs) {
                Some(state) => self.emit(state),
                None => self.convert_group(id, inputs, outputs),
            },
        }
    }

    fn convert_while(
        &mut self,
        id: OpId,
        initial: &[ValueId],
        carried: &[ValueId],
    ) -> Result<(), Diagnostic> {
        for (&source, &target) in initial.iter().zip(carried) {
            if !self.is_same_memory(source, target) {
                self.copy(source, target)?;
            }
        }
        let blocks = entry_blocks(self.module.op(id));
        for &block in &blocks {
            let arguments = self.module.block(block).arguments().ids();
            self.buffers.extend(arguments.iter().copied().zip(carried.iter().copied()));
        }
        let condition = self.region(|this| {
            let ty = MemRefType::new(&[], ElementType::I1).into();
            let verdict = this.module.add_argument(this.block, ty, this.location.clone());
            this.convert_block(blocks[0], &[verdict], &[])
        })?;
        let starts: Vec<_> = (0..carried.len()).map(Some).collect();
        let body = self.region(|this| this.convert_block(blocks[1], carried, &starts))?;
        self.emit(OpState::new(lmhlo::While::def()).regions([condition, body]))
    }

    fn convert_group(
        &mut self,
        id: OpId,
        inputs: Vec<ValueId>,
        outputs: Vec<ValueId>,
    ) -> Result<(), Diagnostic> {
        let group = self.module.op(id).cast::<fusion::Group>().expect("loose ops were grouped");
        let (kind, body) = (group.kind(), group.body());
        let old = body.entry().and_then(|block| block.last()).expect("a group ends in a yield");
        let terminator = OpState::new(lmhlo::Terminator::def())
            .operands(old.operands().ids().iter().copied())
            .result_types([])
            .at(self.location.clone());
        let (old, body) = (old.id(), body.id());
        let terminator = self.module.create_op(terminator)?;
        self.module.move_op(terminator, InsertPoint::Before(old));
        self.module.erase_op(old);
        let body = self.module.take_region(body);
        self.emit(lmhlo::Fusion::build(&inputs, &outputs, body).kind(kind))
    }

    /// A region with the ops that `fill` emits.
    fn region(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<RegionId, Diagnostic> {
        let region = self.module.create_region();
        let block = self.module.create_block(region);
        let outer = (std::mem::replace(&mut self.block, block), self.location.clone());
        fill(self)?;
        self.emit(OpState::new(lmhlo::Terminator::def()))?;
        (self.block, self.location) = outer;
        Ok(region)
    }
}

/// Puts each op that has no buffer form in a group of its own.
fn group_loose_ops(module: &mut Module, block: BlockId) -> Result<(), Diagnostic> {
    let converts = |op: Op<'_>| {
        op.is::<fusion::Group>()
            || is_terminator(op)
            || is_alias(op)
            || is_control_flow(op)
            || matches!(op.cast(), Some(AnyOp::Constant(_)))
    };
    for id in op_ids(module, block) {
        if !converts(module.op(id)) && !derived::exists(module, id) {
            let op = module.op(id);
            let kind = if analysis::role(op).is_some() { Kind::Loops } else { Kind::Call };
            isolate(module, kind, vec![id], op.results().ids().to_vec())?;
        }
    }
    Ok(())
}
