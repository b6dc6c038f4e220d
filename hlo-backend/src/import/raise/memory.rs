//! Reading and writing allocations through views.

use hlo_ops::dialects::stablehlo::{
    Add, Convert, DynamicUpdateSlice, Gather, GatherDimensionNumbers, Multiply, Return, Scatter,
    ScatterDimensionNumbers, Slice, Transpose,
};
use hlo_ops::ir::{DenseElements, ElementType, TensorType, Type, ValueId};

use super::layout::{Layout, Tile};
use super::{Raiser, Result, stored};
use crate::edit::{Replacer, dims};

/// Allocations of at most this many integers may hold sizes, so constants are followed through them.
const MAX_FOLDED: usize = 64;

/// What a buffer shows. Its elements are all within the allocation.
#[derive(Clone)]
pub(super) struct View {
    /// The buffer that was made with the allocation.
    pub allocation: ValueId,
    pub element: ElementType,
    /// The shape in which loops and branches hand the allocation on.
    pub extent: Vec<usize>,
    pub layout: Layout,
}

impl View {
    pub fn ty(&self) -> TensorType {
        TensorType::new(&self.layout.sizes, self.element.clone())
    }

    /// The number of elements in the allocation.
    pub fn length(&self) -> usize {
        self.extent.iter().product()
    }

    /// The whole allocation.
    pub fn whole(&self) -> Self {
        let layout = Layout::dense(&self.extent).expect("allocations are checked for their size");
        Self { layout, ..self.clone() }
    }

    fn is_whole(&self) -> bool {
        self.layout.is_contiguous() && self.layout.len() == self.length()
    }
}

impl Raiser<'_> {
    pub(super) fn view(&self, buffer: ValueId) -> Result<View> {
        let view = &self.views[&buffer];
        if self.freed.contains(&view.allocation) {
            return self.refuse("one of its buffers has been freed");
        }
        Ok(view.clone())
    }

    pub(super) fn dense_layout(&self, sizes: &[usize]) -> Result<Layout> {
        let refusal = || self.refuse(format_args!("a buffer of sizes {sizes:?} is too large"));
        Layout::dense(sizes).map_or_else(refusal, Ok)
    }

    /// Gives `buffer` an allocation of its own, laid out as its type says.
    pub(super) fn allocate(&mut self, buffer: ValueId, sizes: &[usize]) -> Result<()> {
        let ty = self.ty(buffer).as_memref().expect("only buffers are allocated");
        let mut layout = self.dense_layout(sizes)?.overridden_by(ty.layout());
        if ty.layout().is_some_and(|stated| stated.offset().is_none()) {
            // Negative strides need room below the first element.
            layout.offset = i64::try_from(-layout.span().start).unwrap_or(0);
        }
        let length = usize::try_from(layout.span().end).unwrap_or(usize::MAX);
        let is_plain = layout.is_contiguous() && length == layout.len();
        let extent =
            self.dense_layout(&if is_plain { sizes.to_vec() } else { vec![length] })?.sizes;
        self.define(
            buffer,
            View { allocation: buffer, element: stored(ty.element()), extent, layout },
        )
    }

    /// Makes `buffer` show `view`, if that fits its type and stays in bounds.
    pub(super) fn define(&mut self, buffer: ValueId, view: View) -> Result<()> {
        let (declared, actual) = (self.ty(buffer), Type::from(view.ty()));
        if !super::tensor_form(declared).is_compatible_with(&actual) {
            return self
                .refuse(format_args!("a {declared} cannot show the elements of a {actual}"));
        }
        let (span, length) = (view.layout.span(), view.length());
        if span.start < 0 || span.end > length as i128 {
            let position = if span.start < 0 { span.start } else { span.end - 1 };
            return self.refuse(format_args!(
                "the view is out of bounds: it reaches element {position} of a buffer of {length}"
            ));
        }
        self.views.insert(buffer, view);
        Ok(())
    }

    pub(super) fn read(&mut self, buffer: ValueId) -> Result<ValueId> {
        self.read_view(&self.view(buffer)?)
    }

    pub(super) fn read_all(&mut self, buffers: &[ValueId]) -> Result<Vec<ValueId>> {
        buffers.iter().map(|&buffer| self.read(buffer)).collect()
    }

    pub(super) fn write(&mut self, buffer: ValueId, tensor: ValueId) -> Result<()> {
        self.write_view(&self.view(buffer)?, tensor)
    }

    pub(super) fn write_all(&mut self, buffers: &[ValueId], tensors: &[ValueId]) -> Result<()> {
        if buffers.len() != tensors.len() {
            let (given, due) = (tensors.len(), buffers.len());
            return self.refuse(format_args!("it has {given} value(s) for {due} output(s)"));
        }
        buffers.iter().zip(tensors).try_for_each(|(&buffer, &tensor)| self.write(buffer, tensor))
    }

    /// `tensor` in the given shape, which has as many elements.
    pub(super) fn reshaped(&mut self, tensor: ValueId, shape: &[usize]) -> Result<ValueId> {
        match self.ty(tensor).static_shape() == Some(shape) {
            true => Ok(tensor),
            false => self.emitter().reshape(tensor, shape),
        }
    }

    /// The integers in a small allocation, if they are known by now.
    fn known_contents(&self, view: &View) -> Option<Vec<i128>> {
        view.element
            .stored_integer()
            .filter(|_| view.length().max(view.layout.len()) <= MAX_FOLDED)?;
        match self.contents.get(&view.allocation) {
            Some(&tensor) => Some(self.module.value(tensor).as_constant()?.integers()?.collect()),
            None => Some(vec![0; view.length()]),
        }
    }

    pub(super) fn read_view(&mut self, view: &View) -> Result<ValueId> {
        let (layout, length) = (&view.layout, view.length());
        let Some(&all) = self.contents.get(&view.allocation).filter(|_| layout.len() > 0) else {
            return self.constant(DenseElements::from_integers(view.ty(), [0]));
        };
        if view.is_whole() && *self.ty(all) == view.ty().into() {
            return Ok(all);
        }
        if let Some(integers) = self.known_contents(view) {
            let shown = layout.positions().into_iter().map(|position| integers[position]);
            return self.constant(DenseElements::from_integers(view.ty(), shown));
        }
        let elements = if view.is_whole() {
            all
        } else if layout.is_contiguous() {
            let (flat, start) = (self.reshaped(all, &[length])?, layout.offset as usize);
            self.emitter().narrow(flat, 0, start..start + layout.len())?
        } else if let Some(tile) = layout.as_tile(length) {
            read_tile(&mut self.emitter(), all, &tile, &layout.sizes)?
        } else {
            let (flat, emit) = (self.reshaped(all, &[length])?, &mut self.emitter());
            let numbers = GatherDimensionNumbers::new()
                .with_collapsed_slice_dims(&[0])
                .with_start_index_map(&[0])
                .with_index_vector_dim(1);
            let positions = positions(emit, layout)?;
            emit.value(Gather::build(flat, positions, numbers, &[1]))?
        };
        self.reshaped(elements, &layout.sizes)
    }

    pub(super) fn write_view(&mut self, view: &View, tensor: ValueId) -> Result<()> {
        let tensor = self.conformed(tensor, view.ty())?;
        let (layout, length) = (&view.layout, view.length());
        let new = |known| {
            Some((known, Vec::from_iter(self.module.value(tensor).as_constant()?.integers()?)))
        };
        let all = if view.is_whole() {
            tensor
        } else if layout.len() == 0 {
            return Ok(());
        } else if let Some((mut integers, new)) = self.known_contents(view).and_then(new) {
            layout
                .positions()
                .into_iter()
                .zip(new)
                .for_each(|(at, integer)| integers[at] = integer);
            self.constant(DenseElements::from_integers(view.whole().ty(), integers))?
        } else {
            let all = self.read_view(&view.whole())?;
            let run = Layout { offset: layout.offset, sizes: vec![layout.len()], strides: vec![1] };
            let (layout, emit) =
                (if layout.is_contiguous() { &run } else { layout }, &mut self.emitter());
            let tensor = emit.reshape(tensor, &layout.sizes)?;
            match layout
                .as_tile(length)
                .filter(|tile| tile.sizes.iter().product::<usize>() == layout.len())
            {
                Some(tile) => write_tile(emit, all, &tile, tensor)?,
                None => scatter(emit, all, layout, tensor)?,
            }
        };
        self.contents.insert(view.allocation, all);
        Ok(())
    }

    /// `tensor` with exactly the type `due`.
    fn conformed(&mut self, tensor: ValueId, due: TensorType) -> Result<ValueId> {
        let (given, due) = (self.ty(tensor).clone(), Type::from(due));
        if given == due {
            return Ok(tensor);
        }
        match self.module.value(tensor).as_constant() {
            Some(indices) if super::tensor_form(&given) == due => {
                self.constant(Ok(indices.clone()))
            }
            _ if given.is_compatible_with(&due) => {
                self.builder().value(Convert::build(tensor).result_types([due]))
            }
            _ => self.refuse(format_args!("it writes a {given} to a buffer that holds a {due}")),
        }
    }
}

fn read_tile(
    emit: &mut Replacer<'_>,
    all: ValueId,
    tile: &Tile,
    sizes: &[usize],
) -> Result<ValueId> {
    let limits = dims(tile.starts.iter().zip(&tile.sizes).map(|(start, size)| start + size));
    let (all, starts) = (emit.reshape(all, &tile.shape)?, dims(tile.starts.iter().copied()));
    let cut = emit.value(Slice::build(all, &starts, &limits, &vec![1; limits.len()]))?;
    let cut = emit.reshape(cut, &tile.sizes[..tile.dimensions.len()])?;
    // A transpose, unlike a broadcast that reorders, is known to every kernel.
    let mut order: Vec<usize> = (0..tile.dimensions.len()).collect();
    order.sort_by_key(|&side| tile.dimensions[side]);
    let cut = emit.value(Transpose::build(cut, &dims(order.iter().copied())))?;
    emit.broadcast(cut, sizes, &order.iter().map(|&side| tile.dimensions[side]).collect::<Vec<_>>())
}

fn write_tile(emit: &mut Replacer<'_>, all: ValueId, tile: &Tile, new: ValueId) -> Result<ValueId> {
    let units =
        (0..emit.shape(new)?.len()).filter(|dimension| !tile.dimensions.contains(dimension));
    let new =
        emit.value(Transpose::build(new, &dims(tile.dimensions.iter().copied().chain(units))))?;
    let (all, new) = (emit.reshape(all, &tile.shape)?, emit.reshape(new, &tile.sizes)?);
    let starts =
        tile.starts.iter().map(|&start| emit.integer(ElementType::I64, &[], start as i128));
    let starts = starts.collect::<Result<Vec<_>>>()?;
    emit.value(DynamicUpdateSlice::build(all, new, &starts))
}

/// Where elements share a position, the last in row-major order stays.
fn scatter(
    emit: &mut Replacer<'_>,
    all: ValueId,
    layout: &Layout,
    new: ValueId,
) -> Result<ValueId> {
    let length = emit.shape(all)?.iter().product();
    let (all, new) = (emit.reshape(all, &[length])?, emit.reshape(new, &[layout.len()])?);
    let numbers = ScatterDimensionNumbers::new()
        .with_inserted_window_dims(&[0])
        .with_scatter_dims_to_operand_dims(&[0])
        .with_index_vector_dim(1);
    let (positions, scalar) = (positions(emit, layout)?, Type::tensor(&[], emit.element(all)));
    let replace = emit.builder.region([scalar.clone(), scalar], |builder, pair| {
        builder.insert(Return::build(&pair[1..])).map(drop)
    })?;
    emit.value(Scatter::build(&[all], positions, &[new], numbers, replace))
}

/// A vector with the position of each element.
fn positions(emit: &mut Replacer<'_>, layout: &Layout) -> Result<ValueId> {
    let mut positions = emit.integer(ElementType::I64, &layout.sizes, layout.offset.into())?;
    for (dimension, &stride) in layout.strides.iter().enumerate() {
        let indices = emit.iota(ElementType::I64, &layout.sizes, dimension)?;
        let distances = emit.with_integer(Multiply::def(), indices, stride.into())?;
        positions = emit.apply(Add::def(), [positions, distances])?;
    }
    emit.reshape(positions, &[layout.len()])
}
