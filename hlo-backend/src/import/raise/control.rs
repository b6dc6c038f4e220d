//! Regions: fusions, loops, branches and the bodies that ops apply to elements.

use hlo_ops::dialect::Effect;
use hlo_ops::dialects::{lmhlo, memref, stablehlo};
use hlo_ops::interfaces::ViewLike;
use hlo_ops::ir::{
    Block, BlockId, ElementType, InsertPoint, Op, OpState, RegionId, Type, Value, ValueId, ValueMap,
};
use rustc_hash::FxHashSet;

use super::memory::View;
use super::{Raiser, Result, is_buffer, tensor_form};
use crate::analysis::structure::{entry_blocks, op_ids};

/// The buffers that the arguments of a branch stand for: its own operand, or all if there is not
/// one for each branch, and then the outputs.
fn branch_buffers<'m>(case: lmhlo::Case<'m>, branch: RegionId) -> impl Iterator<Item = Value<'m>> {
    let mut operands = case.branch_operands();
    if operands.len() == case.regions().len() {
        let position = case.regions().position(|region| region.id() == branch).unwrap_or(0);
        operands = operands.slice(position..position + 1);
    }
    operands.iter().chain(case.out().iter())
}

/// The buffer whose memory `buffer` shows, unless it has its own.
fn source(buffer: Value<'_>) -> Option<Value<'_>> {
    if let Some(op) = buffer.defining_op() {
        return op.cast::<ViewLike>().map(|view| view.source());
    }
    let region = buffer.block()?.region();
    match region.parent()?.cast()? {
        lmhlo::AnyOp::Case(case) => branch_buffers(case, region.id()).nth(buffer.position()),
        lmhlo::AnyOp::While(op) => op.output().get(buffer.position()),
        _ => None,
    }
}

/// The buffers that `ops` write, each followed back to one that `is_known` or that has no source.
pub(super) fn written_buffers<'m>(
    ops: impl Iterator<Item = Op<'m>>,
    is_known: impl Fn(ValueId) -> bool,
) -> impl Iterator<Item = ValueId> {
    let mut seen = FxHashSet::default();
    ops.flat_map(Op::effects).filter_map(move |effect| {
        let Effect::Write(mut buffer) = effect else { return None };
        while seen.insert(buffer.id()) {
            match source(buffer).filter(|_| !is_known(buffer.id())) {
                Some(next) => buffer = next,
                None => return Some(buffer.id()),
            }
        }
        None
    })
}

/// Whether only the ops of `block` use `buffer`, and the first of them fills it.
fn is_scratch(buffer: Value<'_>, block: Block<'_>) -> bool {
    let is_inside =
        |user: Op<'_>| user.block().map(Block::id) == Some(block.id()) && user.regions().len() == 0;
    buffer.defined_by::<memref::Alloc>().is_some()
        && buffer.uses().all(|each| is_inside(each.user) || each.user.is::<memref::Dealloc>())
        && is_filled_first(buffer, block)
}

/// Whether the first op of `block` to use `buffer` is sure to fill it.
fn is_filled_first(buffer: Value<'_>, block: Block<'_>) -> bool {
    let takes = |op: Op<'_>| op.operands().ids().contains(&buffer.id());
    block.ops().find(|op| op.walk().any(takes)).is_some_and(|op| {
        let effects = op.effects();
        takes(op)
            && !op.is::<lmhlo::Case>()
            && effects.contains(&Effect::Write(buffer))
            && !effects.contains(&Effect::Read(buffer))
    })
}

impl Raiser<'_> {
    /// The allocations made so far that `ops` write, each once and whole.
    pub(super) fn written_by<'o>(&self, ops: impl Iterator<Item = Op<'o>>) -> Vec<View> {
        let buffers = written_buffers(ops, |buffer| self.views.contains_key(&buffer));
        let mut seen = FxHashSet::default();
        let views = buffers.filter_map(|buffer| self.views.get(&buffer));
        views.filter(|view| seen.insert(view.allocation)).map(View::whole).collect()
    }

    /// Raises the regions of an op that cannot hand on what they write, with `raise`.
    pub(super) fn in_closed_regions<T>(
        &mut self,
        raise: impl Fn(&mut Self, BlockId) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut raised = Vec::new();
        for block in entry_blocks(self.op()) {
            let written = self.written_by(self.module.block(block).ops());
            if !written.iter().all(|view| {
                is_scratch(self.module.value(view.allocation), self.module.block(block))
            }) {
                return self.refuse("its region writes a buffer from outside it");
            }
            raised.push(self.undoing_writes(&written, |this| raise(this, block))?);
        }
        Ok(raised)
    }

    fn undoing_writes<T>(
        &mut self,
        to: &[View],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let held = |view: &View| (view.allocation, self.contents.get(&view.allocation).copied());
        let saved: Vec<_> = to.iter().map(held).collect();
        let outcome = work(self)?;
        for (allocation, tensor) in saved {
            match tensor {
                Some(tensor) => self.contents.insert(allocation, tensor),
                None => self.contents.remove(&allocation),
            };
        }
        Ok(outcome)
    }

    pub(super) fn read_views(&mut self, views: &[View]) -> Result<Vec<ValueId>> {
        views.iter().map(|view| self.read_view(view)).collect()
    }

    pub(super) fn write_views(&mut self, views: &[View], tensors: &[ValueId]) -> Result<()> {
        views.iter().zip(tensors).try_for_each(|(view, &tensor)| self.write_view(view, tensor))
    }

    fn arguments(&self, block: BlockId) -> Vec<ValueId> {
        self.module.block(block).arguments().ids().to_vec()
    }

    /// Makes `argument` a new buffer that holds `tensor`, or the tensor itself.
    pub(super) fn bind_tensor(&mut self, argument: ValueId, tensor: ValueId) -> Result<()> {
        let (declared, given) = (self.ty(argument), self.ty(tensor));
        if !tensor_form(declared).is_compatible_with(given) {
            return self
                .refuse(format_args!("a region that takes a {declared} is given a {given}"));
        } else if !is_buffer(declared) {
            self.module.replace_all_uses(argument, tensor);
            return Ok(());
        }
        let Some(sizes) = given.static_shape().map(<[usize]>::to_vec) else {
            return self.refuse(format_args!("the sizes of its {declared} are not known"));
        };
        self.allocate(argument, &sizes)?;
        self.write(argument, tensor)
    }

    /// Makes each argument another name for its buffer, or the contents of that.
    fn bind_buffers(&mut self, arguments: &[ValueId], buffers: &[ValueId]) -> Result<()> {
        if arguments.len() > buffers.len() {
            let (taken, given) = (arguments.len(), buffers.len());
            return self.refuse(format_args!("a region with {taken} argument(s) is given {given}"));
        }
        arguments.iter().zip(buffers).try_for_each(|(&argument, &buffer)| {
            match is_buffer(self.ty(argument)) {
                true => self.define(argument, self.view(buffer)?),
                false => self.read(buffer).and_then(|tensor| self.bind_tensor(argument, tensor)),
            }
        })
    }

    /// Raises a block whose arguments are bound, moves its ops to where new ones go, and returns
    /// what it ends with.
    fn inline(&mut self, block: BlockId) -> Result<Vec<ValueId>> {
        let ops = self.ops_to_raise(block)?;
        self.raise_ops(&ops)?;
        let mut ops = op_ids(self.module, block);
        let last = ops.pop().expect("a block ends in a terminator");
        ops.into_iter().for_each(|op| self.module.move_op(op, InsertPoint::Before(self.before)));
        Ok(self.module.op(last).operands().ids().to_vec())
    }

    /// Inlines a block that leaves its results in `outputs`, its last arguments, or else ends with them.
    fn inline_for_results(&mut self, block: BlockId, outputs: &[ValueId]) -> Result<Vec<ValueId>> {
        for &output in outputs {
            let ty = self.ty(output);
            match ty.static_shape().filter(|_| is_buffer(ty)).map(<[usize]>::to_vec) {
                Some(sizes) => self.allocate(output, &sizes)?,
                None => {
                    return self.refuse(format_args!("a region cannot leave a result in a {ty}"));
                }
            }
        }
        let yielded = self.inline(block)?;
        if outputs.is_empty() { Ok(yielded) } else { self.read_all(outputs) }
    }

    /// A region on tensors that `fill` makes. Its effects on the `changed` allocations end with it.
    fn region(
        &mut self,
        types: impl IntoIterator<Item = Type>,
        changed: &[View],
        fill: impl FnOnce(&mut Self, &[ValueId]) -> Result<Vec<ValueId>>,
    ) -> Result<RegionId> {
        let mut end = self.before;
        let region = self.builder().region(types, |builder, _| {
            builder.insert(stablehlo::Return::build(&[])).map(|op| end = op)
        })?;
        let outer = std::mem::replace(&mut self.before, end);
        let arguments = self.module.region(region).arguments().ids().to_vec();
        let results = self.undoing_writes(changed, |this| fill(this, &arguments))?;
        self.module.set_operands(end, &results)?;
        self.before = outer;
        Ok(region)
    }

    /// The form on tensors of a body that an op applies to elements, for `results` results.
    pub(super) fn raise_body(&mut self, block: BlockId, results: usize) -> Result<RegionId> {
        let arguments = self.arguments(block);
        let has_outputs = self.module.block(block).region().yielded().is_empty();
        let (inputs, outputs) = arguments
            .split_at(arguments.len().saturating_sub(if has_outputs { results } else { 0 }));
        let types: Vec<Type> = inputs.iter().map(|&input| tensor_form(self.ty(input))).collect();
        self.region(types, &[], |this, tensors| {
            inputs
                .iter()
                .zip(tensors)
                .try_for_each(|(&input, &tensor)| this.bind_tensor(input, tensor))?;
            this.inline_for_results(block, outputs)
        })
    }

    pub(super) fn raise_fusion(
        &mut self,
        (inputs, outputs): (&[ValueId], &[ValueId]),
    ) -> Result<()> {
        let block = entry_blocks(self.op())[0];
        self.bind_buffers(&self.arguments(block), inputs)?;
        let results = self.inline(block)?;
        self.write_all(outputs, &results)
    }

    /// A tensor of one element as a scalar.
    fn scalar(&mut self, tensor: ValueId, role: &str) -> Result<ValueId> {
        match self.ty(tensor).as_tensor().and_then(|ty| ty.element_count()) {
            Some(1) => self.reshaped(tensor, &[]),
            _ => self.refuse(format_args!("its {role} is a {}, not one element", self.ty(tensor))),
        }
    }

    /// Binds the arguments of a loop's region to the `carried` buffers, and returns the others.
    fn enter_loop(&mut self, block: BlockId, carried: &[ValueId]) -> Result<Vec<ValueId>> {
        let mut own = self.arguments(block);
        if own.len() < carried.len() {
            return self.refuse("its regions need an argument for each carried value");
        }
        let others = own.split_off(carried.len());
        self.bind_buffers(&own, carried).map(|()| others)
    }

    fn inline_condition(&mut self, block: BlockId, carried: &[ValueId]) -> Result<ValueId> {
        let outputs = self.enter_loop(block, carried)?;
        match self.inline_for_results(block, &outputs)?[..] {
            [verdict] => self.scalar(verdict, "verdict"),
            _ => self.refuse("its condition must give one verdict"),
        }
    }

    /// A value whose next buffer the body does not write stays as the body leaves it.
    fn inline_trip(&mut self, block: BlockId, carried: &[ValueId]) -> Result<()> {
        let next = self.enter_loop(block, carried)?;
        if next.is_empty() {
            let results = self.inline(block)?;
            return if results.is_empty() { Ok(()) } else { self.write_all(carried, &results) };
        } else if next.len() != carried.len() || !next.iter().all(|&next| is_buffer(self.ty(next)))
        {
            return self.refuse("its body needs one buffer for the next of each carried value");
        }
        for (&next, tensor) in next.iter().zip(self.read_all(carried)?) {
            self.bind_tensor(next, tensor)?;
        }
        let written = self.written_by(self.module.block(block).ops());
        let written: FxHashSet<ValueId> = written.iter().map(|view| view.allocation).collect();
        let pairs = next.into_iter().zip(carried.iter().copied());
        let (sources, targets): (Vec<_>, Vec<_>) =
            pairs.filter(|(next, _)| written.contains(next)).unzip();
        // A next buffer starts as a copy, so a write that is skipped only shows if the value changes too.
        for (&next, &value) in sources.iter().zip(&targets) {
            if written.contains(&self.view(value)?.allocation)
                && !is_filled_first(self.module.value(next), self.module.block(block))
            {
                return self.refuse(
                    "its body writes both a carried value and its next buffer, \
                     so the first use of that buffer must fill it",
                );
            }
        }
        self.inline(block)?;
        let tensors = self.read_all(&sources)?;
        self.write_all(&targets, &tensors)
    }

    pub(super) fn raise_while(
        &mut self,
        (initial, carried): (&[ValueId], &[ValueId]),
    ) -> Result<()> {
        let tensors = self.read_all(initial)?;
        self.write_all(carried, &tensors)?;
        let (op, changed) = (self.op(), self.written_by([self.op()].into_iter()));
        let [condition, body] = entry_blocks(op)[..] else {
            unreachable!("a loop has two regions")
        };
        let condition_writes = !self.written_by(self.module.block(condition).ops()).is_empty();
        // On tensors a condition has no effects, so this one runs before the loop and after each trip.
        let mut first_verdict = None;
        if condition_writes {
            let copy =
                self.module.clone_op(self.op, InsertPoint::Before(self.op), &mut ValueMap::new());
            first_verdict =
                Some(self.inline_condition(entry_blocks(self.module.op(copy))[0], carried)?);
            self.module.erase_op(copy);
        }
        let mut inputs = self.read_views(&changed)?;
        inputs.extend(first_verdict);
        let types: Vec<Type> = inputs.iter().map(|&input| self.ty(input).clone()).collect();
        let test = self.region(types.clone(), &changed, |this, arguments| {
            if condition_writes {
                return Ok(arguments[changed.len()..].to_vec());
            }
            this.write_views(&changed, arguments)?;
            Ok(vec![this.inline_condition(condition, carried)?])
        })?;
        let trip = self.region(types.clone(), &changed, |this, arguments| {
            this.write_views(&changed, arguments)?;
            this.inline_trip(body, carried)?;
            let verdict =
                condition_writes.then(|| this.inline_condition(condition, carried)).transpose()?;
            Ok(this.read_views(&changed)?.into_iter().chain(verdict).collect())
        })?;
        let state = OpState::new(stablehlo::While::def()).operands(inputs).regions([test, trip]);
        let results = self.insert(state.result_types(types))?;
        self.write_views(&changed, &results)
    }

    /// The index of a `case` as an `i32`. As in XLA, a true predicate chooses the first branch.
    fn branch_number(&mut self, index: ValueId) -> Result<ValueId> {
        let (tensor, count) = (self.read(index)?, self.op().regions().len());
        let index = self.scalar(tensor, "index")?;
        let (element, emit) = (self.emitter().element(index), &mut self.emitter());
        let number = match element {
            ElementType::I32 => index,
            ElementType::I1 => emit.apply(stablehlo::Not::def(), [index])?,
            ElementType::Integer(_) => {
                let wide = emit.convert(index, &ElementType::I64)?;
                let above = emit.with_integer(stablehlo::Maximum::def(), wide, -1)?;
                emit.with_integer(stablehlo::Minimum::def(), above, count as i128)?
            }
            _ => {
                return self.refuse(format_args!("its index is of type {element}, not an integer"));
            }
        };
        emit.convert(number, &ElementType::I32)
    }

    pub(super) fn raise_case(&mut self, index: ValueId, outputs: &[ValueId]) -> Result<()> {
        let (number, changed) =
            (self.branch_number(index)?, self.written_by([self.op()].into_iter()));
        let mut branches = Vec::new();
        for block in entry_blocks(self.op()) {
            let (case, region) =
                (self.op().cast().expect("it is a case"), self.module.block(block).region());
            let buffers: Vec<ValueId> = branch_buffers(case, region.id()).map(Value::id).collect();
            branches.push(self.region([], &changed, |this, _| {
                this.bind_buffers(&this.arguments(block), &buffers)?;
                let results = this.inline(block)?;
                if !results.is_empty() {
                    this.write_all(outputs, &results)?;
                }
                this.read_views(&changed)
            })?);
        }
        let state = OpState::new(stablehlo::Case::def()).operands([number]).regions(branches);
        let results =
            self.insert(state.result_types(changed.iter().map(|view| view.ty().into())))?;
        self.write_views(&changed, &results)
    }
}
