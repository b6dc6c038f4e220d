//! Ops that make, view, measure and free buffers, or move their contents as they are.

use hlo_ops::dialects::stablehlo::{
    Add, DynamicSlice, DynamicUpdateSlice, GetDimensionSize, Multiply,
};
use hlo_ops::dialects::{check, lmhlo, memref};
use hlo_ops::interfaces::CopyLike;
use hlo_ops::ir::{Block, DenseElements, Dim, ElementType, TensorType, ValueId};

use super::layout::Layout;
use super::memory::View;
use super::{Raiser, Result, is_buffer};

/// No buffer has more dimensions.
const MAX_RANK: usize = 64;

impl Raiser<'_> {
    /// The op's operands that decide the layout of a buffer, or which size is asked for.
    fn size_operands(&self) -> Vec<ValueId> {
        let op = self.op();
        let operands = op.operands().ids();
        match (op.cast(), op.cast()) {
            (Some(memref::AnyOp::Alloc(_)), _) => operands.to_vec(),
            (Some(memref::AnyOp::Dim(_)), _)
            | (_, Some(lmhlo::AnyOp::DynamicMemrefCast(_) | lmhlo::AnyOp::ReshapeMemrefCast(_))) => {
                operands[1..].to_vec()
            }
            _ => Vec::new(),
        }
    }

    /// The tensors that must be known to raise the op and are not, each once. A buffer of sizes
    /// among the op's operands is replaced by its contents.
    pub(super) fn unknown_sizes(&mut self) -> Result<Vec<ValueId>> {
        if let Some(shape) = self.op().cast::<lmhlo::ReshapeMemrefCast>().map(|op| op.shape().id())
            && is_buffer(self.ty(shape))
        {
            if self.view(shape)?.layout.len() > MAX_RANK {
                return self.refuse(format_args!("a buffer has at most {MAX_RANK} dimensions"));
            }
            let sizes = self.read(shape)?;
            self.module.set_operand(self.op, 1, sizes);
        }
        let mut unknown = self.size_operands();
        unknown.retain(|&tensor| self.known(tensor).is_none());
        unknown.sort_unstable();
        unknown.dedup();
        Ok(unknown)
    }

    fn naturals(&self, integers: &[i64]) -> Result<Vec<usize>> {
        let natural = |&size: &i64| {
            usize::try_from(size).or_else(|_| self.refuse(format_args!("{size} is not a size")))
        };
        integers.iter().map(natural).collect()
    }

    /// The allocation made so far that `op` ends. Whether a branch or a loop has freed one from
    /// outside it is not known.
    pub(super) fn freed_by(&self, op: memref::Dealloc<'_>) -> Option<ValueId> {
        let allocation = self.module.value(self.views.get(&op.buffer().id())?.allocation);
        (allocation.block().map(Block::id) == op.block().map(Block::id)).then(|| allocation.id())
    }

    /// Says whether the op is one of these.
    pub(super) fn raise_memory_op(&mut self) -> Result<bool> {
        use memref::EveryOp as Memref;

        let known = self.size_operands().into_iter().filter_map(|tensor| self.known(tensor));
        let (op, integers) = (self.op(), known.flatten().collect::<Vec<_>>());
        let operands = op.operands().ids().to_vec();
        if let Some(copy) = op.cast::<CopyLike>() {
            let (source, target) = (copy.source().id(), copy.target().id());
            let tensor = self.read(source)?;
            return self.write(target, tensor).map(|()| true);
        }
        let Some(op) = op.cast() else { return self.raise_cast(&integers) };
        match op {
            Memref::Alloc(op) => {
                let mut given = self.naturals(&integers)?.into_iter();
                let dims = op.buffer().ty().dims().unwrap_or_default().iter();
                let sizes: Vec<_> =
                    dims.filter_map(|dim| dim.as_static().or_else(|| given.next())).collect();
                self.allocate(op.buffer().id(), &sizes)?;
            }
            // Such a buffer has ended with the part that made it.
            Memref::Dealloc(_) if !self.views.contains_key(&operands[0]) => {}
            Memref::Dealloc(op) => {
                let allocation = self.view(operands[0]).map(|_| self.freed_by(op))?;
                self.freed.extend(allocation);
            }
            Memref::Cast(op) => {
                let (result, view) = (op.result().id(), self.view(operands[0])?);
                self.check_strides(result, &view.layout)?;
                self.define(result, view)?;
            }
            Memref::Dim(_) => self.raise_dim(operands[0], integers[0])?,
            Memref::Rank(_) => self.give_index(self.dims(operands[0])?.len())?,
            Memref::Load(_) => self.raise_load(operands[0], &operands[1..])?,
            Memref::Store(_) => self.raise_store(operands[0], operands[1], &operands[2..])?,
            Memref::TensorLoad(_) => self.read(operands[0]).map(|tensor| self.give(tensor))?,
            Memref::TensorStore(_) => self.write(operands[1], operands[0])?,
            Memref::Copy(_) => unreachable!("it is like any other copy"),
        }
        Ok(true)
    }

    /// Says whether the op is one of LMHLO's views. `integers` are its sizes, and then its strides.
    fn raise_cast(&mut self, integers: &[i64]) -> Result<bool> {
        use lmhlo::AnyOp::{DynamicMemrefCast, ReshapeMemrefCast, StaticMemrefCast};

        let op = self.op();
        let Some(cast @ (StaticMemrefCast(_) | DynamicMemrefCast(_) | ReshapeMemrefCast(_))) =
            op.cast()
        else {
            return Ok(false);
        };
        let (source, result) = (self.view(op.operands().ids()[0])?, op.results().at(0));
        let (ty, offset) =
            (result.ty().as_memref().expect("a view is a buffer"), source.layout.offset);
        let layout = match cast {
            DynamicMemrefCast(_) => {
                let (sizes, strides) = integers.split_at(integers.len() / 2);
                let sizes = self.dense_layout(&self.naturals(sizes)?)?.sizes;
                let layout = Layout { offset, sizes, strides: strides.to_vec() };
                self.check_strides(result.id(), &layout)?;
                layout
            }
            ReshapeMemrefCast(_) => {
                let layout = Layout { offset, ..self.dense_layout(&self.naturals(integers)?)? };
                if !source.layout.is_contiguous() {
                    return self.refuse("its operand is not dense and row-major");
                } else if layout.len() != source.layout.len() {
                    let count = source.layout.len();
                    return self.refuse(format_args!(
                        "{count} elements cannot have the sizes {integers:?}"
                    ));
                }
                layout
            }
            _ => {
                let offset = if ty.layout().is_some() { offset } else { 0 };
                let dense = self.dense_layout(ty.static_shape().unwrap_or_default())?;
                Layout { offset, ..dense }.overridden_by(ty.layout())
            }
        };
        self.define(result.id(), View { layout, ..source }).map(|()| true)
    }

    /// Refuses a layout that differs from a stride that the type of `buffer` states.
    fn check_strides(&self, buffer: ValueId, layout: &Layout) -> Result<()> {
        let (ty, strides) = (self.ty(buffer), &layout.strides);
        let stated = layout.clone().overridden_by(ty.as_memref().and_then(|ty| ty.layout()));
        match stated.strides == *strides {
            true => Ok(()),
            false => self.refuse(format_args!("a {ty} cannot have the strides {strides:?}")),
        }
    }

    fn dims(&self, shaped: ValueId) -> Result<Vec<Dim>> {
        match (self.views.get(&shaped), self.ty(shaped).dims()) {
            (Some(view), _) => Ok(view.layout.sizes.iter().copied().map(Dim::Static).collect()),
            (_, Some(dims)) => Ok(dims.to_vec()),
            _ => self.refuse("the rank of its operand is not known"),
        }
    }

    fn give_index(&mut self, index: usize) -> Result<()> {
        let ty = TensorType::new(&[], ElementType::I64);
        self.constant(DenseElements::from_integers(ty, [index as i128]))
            .map(|tensor| self.give(tensor))
    }

    fn raise_dim(&mut self, shaped: ValueId, dimension: i64) -> Result<()> {
        let dims = self.dims(shaped)?;
        match usize::try_from(dimension).ok().and_then(|dimension| dims.get(dimension)) {
            Some(&Dim::Static(size)) => self.give_index(size),
            Some(_) => {
                let emit = &mut self.emitter();
                let size = emit.value(GetDimensionSize::build(shaped, dimension))?;
                emit.convert(size, &ElementType::I64).map(|size| self.give(size))
            }
            None => self.refuse(format_args!("its operand has no dimension {dimension}")),
        }
    }

    /// The one element at `indices`, and what is to be added to its position at run time.
    fn element_at(
        &mut self,
        buffer: ValueId,
        indices: &[ValueId],
    ) -> Result<(View, Option<ValueId>)> {
        let view = self.view(buffer)?;
        let (mut offset, mut shift) = (view.layout.offset, None);
        for ((&index, &size), &stride) in
            indices.iter().zip(&view.layout.sizes).zip(&view.layout.strides)
        {
            match self.known(index).map(|index| index[0]) {
                _ if view.layout.len() == 0 => return self.refuse("the buffer has no elements"),
                Some(index) if (0..size as i64).contains(&index) => offset += index * stride,
                Some(index) => {
                    return self.refuse(format_args!(
                        "index {index} is outside a dimension of size {size}"
                    ));
                }
                None => {
                    let emit = &mut self.emitter();
                    emit.builder.insert(check::ExpectInBounds::build(index, size as i64))?;
                    let step = emit.with_integer(Multiply::def(), index, stride.into())?;
                    shift =
                        Some(shift.map_or(Ok(step), |sum| emit.apply(Add::def(), [sum, step]))?);
                }
            }
        }
        let layout = Layout { offset, sizes: Vec::new(), strides: Vec::new() };
        Ok((View { layout, ..view }, shift))
    }

    /// The allocation as a vector, and the position in it of `element` moved by `shift`.
    fn locate(&mut self, element: &View, shift: ValueId) -> Result<(ValueId, ValueId)> {
        let all = self.read_view(&element.whole())?;
        let flat = self.reshaped(all, &[element.length()])?;
        Ok((flat, self.emitter().with_integer(Add::def(), shift, element.layout.offset.into())?))
    }

    fn raise_load(&mut self, buffer: ValueId, indices: &[ValueId]) -> Result<()> {
        let value = match self.element_at(buffer, indices)? {
            (element, None) => self.read_view(&element)?,
            (element, Some(shift)) => {
                let (flat, position) = self.locate(&element, shift)?;
                let item = self.builder().value(DynamicSlice::build(flat, &[position], &[1]))?;
                self.reshaped(item, &[])?
            }
        };
        self.give(value);
        Ok(())
    }

    fn raise_store(&mut self, value: ValueId, buffer: ValueId, indices: &[ValueId]) -> Result<()> {
        let (element, shift) = self.element_at(buffer, indices)?;
        let Some(shift) = shift else { return self.write_view(&element, value) };
        let ((flat, position), item) = (self.locate(&element, shift)?, self.reshaped(value, &[1])?);
        let all = self.builder().value(DynamicUpdateSlice::build(flat, item, &[position]))?;
        self.contents.insert(element.allocation, all);
        Ok(())
    }
}
