//! Puts what only a declared bound says into ops, before specialisation narrows the types. Both
//! engines start here.

use std::iter::zip;

use hlo_ops::dialects::fusion::KeepBounds;
use hlo_ops::dialects::stablehlo::{
    AnyOp, DynamicBroadcastInDim, DynamicGather, DynamicReshape, Gather, GetDimensionSize,
    RealDynamicSlice, SetDimensionSize, While,
};
use hlo_ops::ir::{Builder, Dim, Module, Op, OpId, OpState, Type, ValueId};

use super::{Function, Padder, Result, Size};
use crate::analysis::structure::{find_ops, is_control_flow};
use crate::edit::Replacer;

fn is_bounded(ty: &Type) -> bool {
    match ty {
        Type::Tuple(members) => members.iter().any(is_bounded),
        _ => ty.dims().is_some_and(|dims| dims.iter().any(|dim| matches!(dim, Dim::Bounded(_)))),
    }
}

fn touches_bounds(op: Op<'_>) -> bool {
    let arguments = op.regions().flat_map(|region| region.arguments().types());
    op.operands().types().chain(op.results().types()).chain(arguments).any(is_bounded)
}

/// Whether any type in the module has a bound.
pub(crate) fn has_bounds(module: &Module) -> bool {
    module.walk().any(touches_bounds)
}

/// Keeps the values bounded whose sizes may change, and gives operands to the ops whose sizes follow
/// their operand's.
pub(crate) fn keep_bounds(module: &mut Module) -> Result<()> {
    for id in find_ops(module, touches_bounds) {
        for (user, position, ty) in changing_operands(module.op(id)) {
            let old = module.op(user).operands().at(position);
            let (old, ty) = (old.id(), if is_bounded(&ty) { ty } else { old.ty().clone() });
            let new = cast(&mut Builder::before(module, user), old, &ty)?;
            module.set_operand(user, position, new);
        }
        let function = &mut Function::default();
        if let Some(new) = (Padder { emit: Replacer::new(module, id), function }).with_sizes()? {
            module.replace_op(id, &[new]);
        }
    }
    Ok(())
}

/// The uses at which a value may meet others of its type with other sizes, and that type.
fn changing_operands(op: Op<'_>) -> Vec<(OpId, usize, Type)> {
    if let Some(set) = op.cast::<SetDimensionSize>() {
        let ty = set.operand().ty();
        let dim = ty.dims().map(|dims| dims[set.dimension() as usize]);
        return Vec::from_iter(
            matches!(dim, Some(Dim::Bounded(_))).then(|| (op.id(), 0, ty.clone())),
        );
    }
    let (users, carried) = match op.cast::<While>() {
        Some(it) => {
            ([op].into_iter().chain(it.body().ops().last()).collect(), it.body().arguments())
        }
        None if is_control_flow(op) => {
            (op.regions().filter_map(|it| it.ops().last()).collect::<Vec<_>>(), op.results())
        }
        None => return Vec::new(),
    };
    let uses = |user: Op<'_>| {
        let id = user.id();
        carried.types().enumerate().map(move |(position, ty)| (id, position, ty.clone()))
    };
    users.into_iter().flat_map(uses).collect()
}

/// `value` with the bounds of `ty`, whatever becomes known of its sizes.
fn cast(builder: &mut Builder<'_>, value: ValueId, ty: &Type) -> Result<ValueId> {
    if !is_bounded(ty) || builder.module().value(value).defined_by::<KeepBounds>().is_some() {
        return Ok(value);
    }
    if ty.dims().is_none_or(|dims| dims.contains(&Dim::Dynamic)) {
        return Ok(value);
    }
    builder.value(KeepBounds::build(value).result_types([ty.clone()]))
}

impl Padder<'_> {
    /// The dynamic twin of an op whose attributes or type state a bound where a size is meant.
    fn with_sizes(&mut self) -> Result<Option<ValueId>> {
        let op = self.emit.op();
        let (Some(operand), Some(result)) = (op.operands().get(0), op.single_result()) else {
            return Ok(None);
        };
        let (Some(_), Some(declared)) = (operand.ty().dims(), result.ty().dims()) else {
            return Ok(None);
        };
        let (operand, ty, declared) = (operand.id(), result.ty().clone(), declared.to_vec());
        let state = match op.cast() {
            Some(AnyOp::Gather(_)) if is_bounded(self.emit.builder.ty(operand)) => {
                self.sized_gather(operand, &declared)?
            }
            _ if !is_bounded(&ty) => return Ok(None),
            Some(AnyOp::Reshape(_)) => self.sized_reshape(operand, &declared)?,
            Some(AnyOp::BroadcastInDim(_)) => self.sized_broadcast(operand, &declared)?,
            Some(AnyOp::Slice(_)) => self.sized_slice(operand, &declared)?,
            Some(AnyOp::DynamicSlice(_)) => self.sized_dynamic_slice(operand, &declared)?,
            _ => return Ok(None),
        };
        self.emit.value(state.result_types([ty])).map(Some)
    }

    fn sizes_of(&mut self, value: ValueId) -> Result<Vec<Size>> {
        let dims = self.emit.builder.ty(value).dims().unwrap_or_default().to_vec();
        let size = |(d, dim): (i64, Dim)| match dim {
            Dim::Static(size) => Ok(Size::of(size)),
            _ => self.emit.value(GetDimensionSize::build(value, d)).map(|size| self.item(size)),
        };
        (0..).zip(dims).map(size).collect()
    }

    /// The bounded dimension takes the elements that the others leave.
    fn sized_reshape(&mut self, operand: ValueId, declared: &[Dim]) -> Result<OpState> {
        let fixed = |dim: &Dim| dim.as_static().map(Size::of);
        let sizes = self.sizes_of(operand)?;
        let (all, others) =
            (self.product(sizes)?, self.product(declared.iter().filter_map(fixed))?);
        let rest = self.divide(all, others)?;
        let shape =
            self.vector(&Vec::from_iter(declared.iter().map(|it| fixed(it).unwrap_or(rest))))?;
        Ok(DynamicReshape::build(operand, shape).into())
    }

    /// A bounded dimension has the size of the operand's that becomes it, or else is full.
    fn sized_broadcast(&mut self, operand: ValueId, declared: &[Dim]) -> Result<OpState> {
        let (sizes, places) = (self.sizes_of(operand)?, self.list("broadcast_dimensions", 0));
        let size = |(d, &dim): (i64, &Dim)| match (dim, places.iter().position(|&it| it == d)) {
            (Dim::Static(size), _) | (Dim::Bounded(size), None) => Size::of(size),
            (_, source) => source.map_or(1.into(), |source| sizes[source]),
        };
        let shape = self.vector(&Vec::from_iter((0..).zip(declared).map(size)))?;
        Ok(DynamicBroadcastInDim::build(operand, shape, &places).into())
    }

    /// `wanted`, but no more than `sizes` where the result is not static.
    fn cut(&mut self, wanted: &[i64], sizes: &[Size], declared: &[Dim]) -> Result<Vec<Size>> {
        let cut = |((&wanted, &size), dim): ((&i64, &Size), &Dim)| match dim {
            Dim::Static(_) => Ok(wanted.into()),
            _ => self.min(size, wanted),
        };
        zip(zip(wanted, sizes), declared).map(cut).collect()
    }

    fn sized_slice(&mut self, operand: ValueId, declared: &[Dim]) -> Result<OpState> {
        let sizes = self.sizes_of(operand)?;
        let starts = self.cut(&self.list("start_indices", 0), &sizes, declared)?;
        let limits = self.cut(&self.list("limit_indices", 0), &sizes, declared)?;
        let strides: Vec<Size> = self.list("strides", 0).into_iter().map(Size::from).collect();
        self.real_slice(operand, [&starts, &limits, &strides])
    }

    fn sized_dynamic_slice(&mut self, operand: ValueId, declared: &[Dim]) -> Result<OpState> {
        let sizes = self.sizes_of(operand)?;
        let lengths = self.cut(&self.list("slice_sizes", 0), &sizes, declared)?;
        let (mut starts, mut limits) = (Vec::new(), Vec::new());
        for (&start, (&size, length)) in zip(&self.emit.operands()[1..], zip(&sizes, lengths)) {
            let start = self.clamp_start(self.item(start), size, length)?;
            starts.push(start);
            limits.push(self.add(start, length)?);
        }
        self.real_slice(operand, [&starts, &limits, &vec![1.into(); sizes.len()]])
    }

    fn real_slice(&mut self, operand: ValueId, lists: [&[Size]; 3]) -> Result<OpState> {
        let [starts, limits, strides] = lists.map(|list| self.vector(list));
        Ok(RealDynamicSlice::build(operand, starts?, limits?, strides?).into())
    }

    /// A slice shrinks with the operand, unless it fills a static dimension of the result.
    fn sized_gather(&mut self, operand: ValueId, declared: &[Dim]) -> Result<OpState> {
        let (sizes, numbers) =
            (self.sizes_of(operand)?, self.emit.view::<Gather>().dimension_numbers());
        let single = [numbers.collapsed_slice_dims(), numbers.operand_batching_dims()].concat();
        let mut windows = numbers.offset_dims().iter().map(|&d| declared[d as usize]);
        let dim = |d: i64| if single.contains(&d) { None } else { windows.next() };
        let dims: Vec<Dim> =
            (0..sizes.len() as i64).map(dim).map(|dim| dim.unwrap_or(Dim::Dynamic)).collect();
        let lengths = self.cut(&self.list("slice_sizes", 0), &sizes, &dims)?;
        let (starts, lengths) = (self.emit.operands()[1], self.vector(&lengths)?);
        Ok(DynamicGather::build(operand, starts, lengths, numbers).into())
    }
}
