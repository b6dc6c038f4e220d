//! Ops that cannot be raised until some sizes are known.
//!
//! They move to a function of their own, which takes and gives tensors and is reached through a
//! custom call. When that runs, the sizes become constants and the function is raised and compiled.

use hlo_ops::dialects::{func, lmhlo, memref, stablehlo};
use hlo_ops::ir::{
    Builder, DenseElements, Diagnostic, FunctionType, InsertPoint, MemRefType, Module, Op, OpId,
    OpState, StridedLayout, Type, Value, ValueId, ValueMap,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::View;
use super::{Raiser, Result, is_buffer, tensor_form};
use crate::analysis::structure::{entry_blocks, reads};
use crate::edit::{copy_op, update_signature};
use crate::tensor::TensorView;

/// A function on buffers, whose first arguments are the sizes that it waits for.
pub(crate) struct Part {
    /// The target of the custom call.
    pub name: String,
    module: Module,
    function: OpId,
    size_count: usize,
}

impl Part {
    /// The name of the function.
    pub const ENTRY: &str = "main";

    /// The sizes and the shapes among the operands of a call, for which code must be made anew.
    pub fn key(&self, operands: &[TensorView<'_>]) -> Vec<u8> {
        let sizes = operands[..self.size_count].iter().flat_map(TensorView::as_bytes).copied();
        let shapes =
            operands.iter().flat_map(TensorView::shape).flat_map(|size| size.to_le_bytes());
        sizes.chain(shapes).collect()
    }

    /// The module with the sizes among the operands of one call as constants.
    pub fn with_sizes(&self, operands: &[TensorView<'_>]) -> Result<Module> {
        let mut module = self.module.clone();
        let block = entry_blocks(self.module.op(self.function))[0];
        let arguments = self.module.block(block).arguments().ids();
        for (&argument, sizes) in arguments.iter().zip(&operands[..self.size_count]) {
            let sizes = DenseElements::from_bytes(sizes.ty(), sizes.as_bytes().to_vec())?;
            let mut builder = Builder::new(&mut module, InsertPoint::Start(block));
            let constant = builder.value(stablehlo::Constant::build(sizes))?;
            module.replace_all_uses(argument, constant);
        }
        Ok(module)
    }

    /// An error at the op that waits for the sizes.
    pub fn refuse(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(self.module.op(self.function).location().clone(), message.to_string())
    }
}

/// Whether a value can leave a part as one of its results.
fn can_leave(value: Value<'_>) -> bool {
    !is_buffer(value.ty()) && tensor_form(value.ty()).static_shape().is_some()
}

/// What a part takes from the ops before it.
#[derive(Default)]
struct Inputs {
    tensors: Vec<ValueId>,
    constants: Vec<ValueId>,
    buffers: Vec<(ValueId, View)>,
    allocations: Vec<View>,
}

impl Raiser<'_> {
    /// Sets aside the first of `ops`, which waits for `sizes`, and all that depend on those in turn.
    /// `positions` number the ops of their block. Returns how many ops that makes.
    pub(super) fn defer(
        &mut self,
        ops: &[OpId],
        positions: &FxHashMap<OpId, usize>,
        sizes: &[ValueId],
    ) -> Result<usize> {
        let (count, leaving) = self.reach(ops, positions)?;
        // In the part, a buffer from outside has an allocation that any `dealloc` would end.
        let members: FxHashSet<OpId> = ops[..count].iter().copied().collect();
        let is_idle = |op: memref::Dealloc<'_>| {
            self.freed_by(op).is_none()
                && op.buffer().defining_op().is_none_or(|maker| !members.contains(&maker.id()))
        };
        let is_kept = |&op: &OpId| !self.module.op(op).cast().is_some_and(is_idle);
        let ops = &ops[..count].iter().copied().filter(is_kept).collect::<Vec<_>>();
        let freed: Vec<ValueId> =
            ops.iter().filter_map(|&op| self.freed_by(self.module.op(op).cast()?)).collect();
        let inputs = self.inputs(ops, sizes)?;
        let changed = self.written_by(ops.iter().map(|&op| self.module.op(op)));
        let operands = [inputs.tensors.clone(), self.read_views(&inputs.allocations)?].concat();
        let (module, function) = self.outline(ops, &inputs, &operands, &leaving, &changed)?;

        let name = format!("hlo.with_sizes.{}", self.parts.len());
        let types = leaving.iter().map(|&value| tensor_form(self.ty(value)));
        let types: Vec<Type> = types.chain(changed.iter().map(|view| view.ty().into())).collect();
        let call = stablehlo::CustomCall::build(&operands, &name).has_side_effect(true);
        let results = self.insert(OpState::from(call).result_types(types))?;
        self.parts.push(Part { name, module, function, size_count: sizes.len() });
        leaving
            .iter()
            .zip(&results)
            .for_each(|(&old, &new)| self.module.replace_all_uses(old, new));
        self.write_views(&changed, &results[leaving.len()..])?;
        self.freed.extend(freed);
        Ok(count)
    }

    /// How many of `ops` it takes to hold every use of the buffers and the tensors of unknown size
    /// that they make, and which of their other results are used afterwards.
    fn reach(
        &self,
        ops: &[OpId],
        positions: &FxHashMap<OpId, usize>,
    ) -> Result<(usize, Vec<ValueId>)> {
        let (mut count, mut next, mut others) = (1, 0, Vec::new());
        while next < count {
            for result in self.module.op(ops[next]).results().iter() {
                // The terminator has no position, and comes after all that have one.
                let position = |user: Op<'_>| {
                    let mut around = std::iter::once(user).chain(user.ancestors());
                    around
                        .find_map(|op| positions.get(&op.id()))
                        .map_or(ops.len(), |at| at - positions[&ops[0]])
                };
                let only_frees = |user: &Op<'_>| {
                    user.is::<memref::Dealloc>() && positions.contains_key(&user.id())
                };
                let users = result.uses().map(|each| each.user).filter(|user| !only_frees(user));
                let last = users.map(position).max().unwrap_or(0);
                if can_leave(result) {
                    others.push((result.id(), last));
                } else if last == ops.len() {
                    return self.refuse(
                        "its block ends with a value whose sizes may depend on those known only at run time",
                    );
                } else {
                    count = count.max(last + 1);
                }
            }
            next += 1;
        }
        Ok((
            count,
            others.into_iter().filter(|&(_, last)| last >= count).map(|(id, _)| id).collect(),
        ))
    }

    fn inputs(&self, ops: &[OpId], sizes: &[ValueId]) -> Result<Inputs> {
        let ops = ops.iter().map(|&op| self.module.op(op));
        let made = ops.clone().flat_map(|op| op.results().ids());
        let mut seen: FxHashSet<ValueId> = made.chain(sizes).copied().collect();
        let mut allocations = FxHashSet::default();
        let mut inputs = Inputs { tensors: sizes.to_vec(), ..Inputs::default() };
        for value in ops.flat_map(reads).filter(|value| seen.insert(value.id())) {
            if is_buffer(value.ty()) {
                let view = self.view(value.id())?;
                inputs
                    .allocations
                    .extend(allocations.insert(view.allocation).then(|| view.whole()));
                inputs.buffers.push((value.id(), view));
            } else if value.as_constant().is_some() {
                inputs.constants.push(value.id());
            } else {
                inputs.tensors.push(value.id());
            }
        }
        Ok(inputs)
    }

    /// A module with a function that takes `operands`, runs `ops`, and gives the `leaving` values
    /// and the contents of the `changed` allocations.
    fn outline(
        &self,
        ops: &[OpId],
        inputs: &Inputs,
        operands: &[ValueId],
        leaving: &[ValueId],
        changed: &[View],
    ) -> Result<(Module, OpId)> {
        let (mut module, location) = (Module::new(), self.op().location());
        let region = module.create_region();
        let block = module.create_block(region);
        let add =
            |&value: &ValueId| module.add_argument(block, self.ty(value).clone(), location.clone());
        let arguments: Vec<ValueId> = operands.iter().map(add).collect();
        let mut map = ValueMap::new();
        map.insert_all(&inputs.tensors, &arguments);
        for op in
            inputs.constants.iter().filter_map(|&value| self.module.value(value).defining_op())
        {
            copy_op(op, &mut module, block, &mut map)?;
        }

        let mut builder = Builder::new(&mut module, InsertPoint::End(block));
        builder.set_location(location.clone());
        let mut allocations = FxHashMap::default();
        for (view, &contents) in inputs.allocations.iter().zip(&arguments[inputs.tensors.len()..]) {
            let alloc = OpState::new(memref::Alloc::def());
            let buffer = builder.value(alloc.result_types([buffer_type(view)]))?;
            builder
                .insert(OpState::new(memref::TensorStore::def()).operands([contents, buffer]))?;
            allocations.insert(view.allocation, buffer);
        }
        for (buffer, view) in &inputs.buffers {
            let cast = lmhlo::StaticMemrefCast::build(allocations[&view.allocation]);
            map.insert(*buffer, builder.value(cast.result_types([buffer_type(view)]))?);
        }
        for op in ops.iter().map(|&op| self.module.op(op)) {
            // What a buffer holds when it is freed may still have to be handed back.
            if let Some(allocation) = op.cast().and_then(|op| self.freed_by(op))
                && is_buffer(module.value(allocations[&allocation]).ty())
            {
                let load =
                    OpState::new(memref::TensorLoad::def()).operands([allocations[&allocation]]);
                let mut builder = Builder::new(&mut module, InsertPoint::End(block));
                builder.set_location(op.location().clone());
                allocations.insert(allocation, builder.value(load)?);
            }
            copy_op(op, &mut module, block, &mut map)?;
        }

        let results = leaving.iter().map(|&value| map.get(value));
        let results = results.chain(changed.iter().map(|view| allocations[&view.allocation]));
        let end = OpState::new(func::Return::def()).operands(results).result_types([]);
        let end = module.create_op(end.at(location.clone()))?;
        module.move_op(end, InsertPoint::End(block));
        let function = OpState::new(func::Func::def())
            .attribute("sym_name", Part::ENTRY)
            .attribute("function_type", Type::from(FunctionType::new([], [])));
        let function =
            module.create_op(function.regions([region]).result_types([]).at(location.clone()))?;
        module.move_op(function, InsertPoint::End(module.body().id()));
        update_signature(&mut module, function).map(|()| (module, function))
    }
}

fn buffer_type(view: &View) -> Type {
    let strides = view.layout.strides.iter().copied().map(Some).collect();
    let layout = StridedLayout::new(Some(view.layout.offset), strides);
    MemRefType::new(&view.layout.sizes, view.element.clone()).with_layout(layout).into()
}
