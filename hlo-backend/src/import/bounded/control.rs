//! Functions, loops and branches, which hand each size on as a scalar of its own.

use std::iter::zip;

use hlo_ops::dialects::stablehlo::{OptimizationBarrier, SetDimensionSize};
use hlo_ops::ir::{
    BlockId, Dim, ElementType, InsertPoint, Module, OpId, TensorType, Type, ValueId,
};

use super::padded::{Axis, Padded, extents, values};
use super::{Function, Outcome, Padder, Result, Size, is_open};
use crate::analysis::structure::entry_blocks;
use crate::edit::{Replacer, update_signature};

pub(super) fn function(module: &mut Module, id: OpId) -> Result<()> {
    let [block] = entry_blocks(module.op(id))[..] else { return Ok(()) };
    let regrows = module.op(id).walk().filter_map(|op| op.cast()).any(|set: SetDimensionSize| {
        set.operand()
            .ty()
            .dims()
            .is_none_or(|it| it[set.dimension() as usize].as_static().is_none())
    });
    let mut function = Function { regrows, ..Function::default() };
    let mut padder = Padder { emit: Replacer::new(module, id), function: &mut function };
    let types = padder.types(padder.emit.builder.module().block(block).arguments().ids());
    let takes_bounded = types.iter().any(is_open);
    if takes_bounded {
        padder.enter(block, &types, true)?;
    } else {
        padder.function.block(padder.emit.builder.module_mut(), block)?;
    }
    let gives_bounded = padder.types(&padder.yielded(block)).iter().any(is_open);
    if gives_bounded {
        let results = padder.leave(block)?;
        let mut returned = values(&results);
        for result in results {
            returned.push(padder.vector(&Vec::from_iter(result.axes.iter().map(|it| it.size)))?);
        }
        padder.set_yielded(block, &returned)?;
    }
    if takes_bounded || gives_bounded { update_signature(module, id) } else { Ok(()) }
}

/// The positions of the sizes that go with a tensor of type `ty`.
fn open_dimensions(ty: &Type) -> impl Iterator<Item = usize> {
    let dims = ty.dims().unwrap_or_default().iter().enumerate();
    dims.filter(|(_, dim)| dim.as_static().is_none()).map(|(d, _)| d)
}

impl Padder<'_> {
    pub(super) fn repeat(&mut self, operands: Vec<Padded>) -> Outcome {
        let [cond, body] = entry_blocks(self.emit.op())[..] else { return Err(self.unsupported()) };
        let types = self.types(self.emit.builder.module().block(body).arguments().ids());
        let starts = self.pack(operands, &types)?;
        self.enter(cond, &types, false)?;
        let verdict = self.leave(cond)?;
        self.set_yielded(cond, &values(&verdict))?;
        self.enter(body, &types, false)?;
        let next = self.leave(body)?;
        let next = self.pack(next, &types)?;
        self.set_yielded(body, &next)?;
        self.with_regions(starts, &types)
    }

    pub(super) fn branch(&mut self, operands: Vec<Padded>) -> Outcome {
        let (blocks, mut branches) = (entry_blocks(self.emit.op()), Vec::new());
        for &block in &blocks {
            self.function.block(self.emit.builder.module_mut(), block)?;
            branches.push(self.leave(block)?);
        }
        // A result without a bound has room for that of any branch.
        let bounded = |(position, &result): (usize, &ValueId)| {
            let declared = self.emit.builder.ty(result).dims().unwrap_or_default();
            let dim = |d: usize| match declared.get(d) {
                Some(&dim) if dim != Dim::Dynamic => dim,
                _ => Dim::Bounded(
                    branches.iter().map(|it| it[position].axes[d].extent).max().unwrap_or(0),
                ),
            };
            let dims = branches[0][position].dimensions().map(dim);
            Type::from(TensorType::ranked(dims, self.emit.element(result)))
        };
        let types: Vec<Type> =
            self.emit.op().results().ids().iter().enumerate().map(bounded).collect();
        for (block, results) in zip(blocks, branches) {
            self.move_to_end(block);
            let yielded = self.pack(results, &types)?;
            self.set_yielded(block, &yielded)?;
        }
        self.with_regions(values(&operands), &types)
    }

    pub(super) fn barrier(&mut self, operands: Vec<Padded>) -> Outcome {
        let results = self.emit.builder.values(OptimizationBarrier::build(&values(&operands)))?;
        Ok(zip(results, operands).map(|(value, operand)| Padded { value, ..operand }).collect())
    }

    /// The op with its padded regions, which yield packed values of `types`.
    fn with_regions(&mut self, operands: Vec<ValueId>, types: &[Type]) -> Outcome {
        let op = self.emit.op();
        let (id, state) = (op.id(), op.to_state().operands(operands));
        let regions: Vec<_> = op.regions().map(|region| region.id()).collect();
        let module = self.emit.builder.module_mut();
        let regions: Vec<_> = regions.into_iter().map(|it| module.take_region(it)).collect();
        self.emit.builder.set_point(InsertPoint::Before(id));
        let state = state.regions(regions).result_types(self.packed_types(types)?);
        let results = self.emit.builder.values(state)?;
        self.unpack(&results, types, false)
    }

    /// Gives `block` the packed form of `types` as its arguments, and pads its ops.
    fn enter(&mut self, block: BlockId, types: &[Type], is_from_caller: bool) -> Result<()> {
        let (packed, location) = (self.packed_types(types)?, self.emit.op().location().clone());
        let module = self.emit.builder.module_mut();
        let old = module.block(block).arguments().ids().to_vec();
        let mut new = Vec::new();
        for (position, ty) in packed.into_iter().enumerate() {
            let named = old.get(position).map(|&old| module.value(old).location().clone());
            new.push(module.add_argument(block, ty, named.unwrap_or_else(|| location.clone())));
        }
        self.emit.builder.set_point(InsertPoint::Start(block));
        for (&old, new) in zip(&old, self.unpack(&new, types, is_from_caller)?) {
            self.bind(old, new)?;
        }
        self.function.block(self.emit.builder.module_mut(), block)?;
        self.emit.builder.module_mut().retain_arguments(block, |position| position >= old.len());
        Ok(())
    }

    /// What a padded block yields. Further ops go before its terminator.
    fn leave(&mut self, block: BlockId) -> Outcome {
        self.move_to_end(block);
        self.yielded(block).into_iter().map(|value| self.padded(value)).collect()
    }

    /// The tensors with the extents of `types`, and then the sizes that those leave open.
    fn pack(&mut self, tensors: Vec<Padded>, types: &[Type]) -> Result<Vec<ValueId>> {
        let (mut packed, mut sizes) = (Vec::new(), Vec::new());
        for (tensor, ty) in zip(tensors, types) {
            let tensor = self.conform(tensor, ty)?;
            let tensor = self.define(tensor)?;
            packed.push(tensor.value);
            for d in open_dimensions(ty) {
                sizes.push(self.scalar(tensor.axes[d].size)?);
            }
        }
        Ok([packed, sizes].concat())
    }

    /// Undoes [`pack`](Self::pack). What a caller has packed is not trusted.
    fn unpack(&mut self, packed: &[ValueId], types: &[Type], is_from_caller: bool) -> Outcome {
        let (mut tensors, mut sizes) = (Vec::new(), packed[types.len()..].iter());
        for (&value, ty) in zip(packed, types) {
            let mut axes = self.bounds(ty)?;
            for (d, &size) in zip(open_dimensions(ty), &mut sizes) {
                let (size, bound) = (self.item(size), Size::of(axes[d].extent).max);
                axes[d].size = if is_from_caller { size } else { size.within(0, bound) };
            }
            tensors.push(Padded { value, axes, is_defined: !is_from_caller });
        }
        Ok(tensors)
    }

    fn packed_types(&self, types: &[Type]) -> Result<Vec<Type>> {
        let tensors = types.iter().map(|ty| {
            let element = ty.element().ok_or_else(|| self.unsupported())?;
            Ok(Type::tensor(&extents(&self.bounds(ty)?), element.clone()))
        });
        let sizes = types.iter().flat_map(open_dimensions);
        tensors.chain(sizes.map(|_| Ok(Type::tensor(&[], ElementType::I64)))).collect()
    }

    /// The axes of the largest tensor of type `ty`.
    fn bounds(&self, ty: &Type) -> Result<Vec<Axis>> {
        let axis = |dim: &Dim| match *dim {
            Dim::Static(extent) | Dim::Bounded(extent) => Some(Axis::full(extent)),
            Dim::Dynamic => None,
        };
        ty.dims().and_then(|dims| dims.iter().map(axis).collect()).ok_or_else(|| self.unbounded(ty))
    }

    fn types(&self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.emit.builder.ty(value).clone()).collect()
    }

    fn terminator(&self, block: BlockId) -> OpId {
        self.emit.builder.module().block(block).last().expect("the block was verified").id()
    }

    fn move_to_end(&mut self, block: BlockId) {
        self.emit.builder.set_point(InsertPoint::Before(self.terminator(block)));
    }

    fn yielded(&self, block: BlockId) -> Vec<ValueId> {
        self.emit.builder.module().op(self.terminator(block)).operands().ids().to_vec()
    }

    fn set_yielded(&mut self, block: BlockId, values: &[ValueId]) -> Result<()> {
        let terminator = self.terminator(block);
        self.emit.builder.module_mut().set_operands(terminator, values)
    }
}
