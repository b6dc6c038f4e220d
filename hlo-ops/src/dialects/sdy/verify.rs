//! That shardings fit their meshes and their tensors.

use std::iter::zip;

use super::sharding::{Axis, DeviceMesh, Sharding, Span};
use super::{
    AllGather, AllReduce, AllSlice, AllToAll, CollectivePermute, DataFlowEdge, ManualComputation,
    Mesh, NamedComputation, ReduceScatter, ReplicatedToUnreduced, Reshard, ShardedToUnreduced,
    ShardingConstraint,
};
use crate::dialect::hooks::{Verify, VerifyLinks};
use crate::ir::{Attribute, Diagnostic, Dim, Op, SymbolTable, TensorType, Type, Values};

type Checked<T = ()> = Result<T, String>;

/// Runs `check` on the attribute `name`, if the op has it.
fn attribute(
    op: Op<'_>,
    name: &str,
    check: impl FnOnce(&Attribute) -> Checked,
) -> Result<(), Diagnostic> {
    let checked = op.attribute(name).map_or(Ok(()), check);
    checked.map_err(|fault| op.error(format_args!("has an invalid `{name}`: {fault}")))
}

impl Verify for Mesh<'_> {
    fn verify(self) -> Result<(), Diagnostic> {
        attribute(*self, "mesh", |mesh| DeviceMesh::of(mesh).map(drop))
    }
}

/// Checks that `axes` are in `mesh`, each once, and that no manual computation around `op` has one.
fn check_axes(op: Op<'_>, mesh: &DeviceMesh, axes: &[Axis]) -> Checked {
    let around = op.ancestors().filter_map(Op::cast::<ManualComputation>);
    let manual = around.flat_map(|it| Axis::manual(it.manual_axes()).unwrap_or_default());
    let manual = Vec::from_iter(manual.filter_map(|axis| mesh.locate(&axis).ok()));
    let spans = mesh.locate_all(axes)?;
    for (position, (axis, span)) in zip(axes, &spans).enumerate() {
        if spans[..position].iter().any(|earlier| earlier.overlaps(*span)) {
            return Err(format!("the axis {axis} is used twice"));
        } else if manual.iter().any(|taken| taken.overlaps(*span)) {
            return Err(format!("the axis {axis} belongs to an enclosing manual computation"));
        }
    }
    Ok(())
}

fn check_rank(count: usize, ty: &Type) -> Checked {
    match ty.dims().filter(|dims| dims.len() != count) {
        Some(_) => Err(format!("{count} dimension(s) are described for a {ty}")),
        None => Ok(()),
    }
}

/// Checks the sharding of a value of type `ty`, and returns its mesh.
fn check_sharding(
    op: Op<'_>,
    sharding: &Sharding,
    ty: &Type,
    symbols: &SymbolTable<'_>,
) -> Checked<DeviceMesh> {
    let mesh = sharding.mesh(symbols)?;
    if !(mesh.is_one_device() && sharding.dimensions.is_empty()) {
        check_rank(sharding.dimensions.len(), ty)?;
    }
    let Sharding { dimensions, replicated, unreduced, .. } = sharding;
    let axes = [&dimensions.concat()[..], replicated, unreduced].concat();
    check_axes(op, &mesh, &axes).map(|()| mesh)
}

/// Checks a sharding for each of `values`, and returns them with their meshes.
fn check_shardings(
    op: Op<'_>,
    list: &Attribute,
    values: Values<'_>,
    symbols: &SymbolTable<'_>,
) -> Checked<Vec<(DeviceMesh, Sharding)>> {
    let shardings = Sharding::list(list)?;
    if shardings.len() != values.len() {
        return Err(format!(
            "{} sharding(s) are given for {} value(s)",
            shardings.len(),
            values.len()
        ));
    }
    zip(shardings, values.types())
        .map(|(it, ty)| Ok((check_sharding(op, &it, ty, symbols)?, it)))
        .collect()
}

fn listed_axes(list: &Attribute, _: &Type) -> Checked<Vec<Axis>> {
    Axis::list(list)
}

fn axes_by_dimension(lists: &Attribute, ty: &Type) -> Checked<Vec<Axis>> {
    let lists = Axis::lists(lists)?;
    check_rank(lists.len(), ty).map(|()| lists.concat())
}

fn moved_axes(moves: &Attribute, ty: &Type) -> Checked<Vec<Axis>> {
    let (axes, ends): (Vec<_>, Vec<_>) = Axis::moves(moves)?.into_iter().unzip();
    let (mut ends, rank) = (ends.concat(), ty.dims().map_or(usize::MAX, <[_]>::len));
    ends.sort_unstable();
    if ends.last().is_none_or(|&last| last >= rank) || ends.windows(2).any(|it| it[0] == it[1]) {
        return Err(format!("axes must move between distinct dimensions of the {ty}"));
    }
    Ok(axes.concat())
}

/// Each op with one result, the attribute that has its sharding, and how to read any that has axes.
macro_rules! sharded {
    ($($op:ident $sharding:literal $(, $name:literal $axes:ident)?;)*) => {$(
        impl VerifyLinks for $op<'_> {
            fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
                let (op, ty) = (*self, self.result().ty());
                let mesh = |it: &Attribute| check_sharding(op, &Sharding::of(it)?, ty, symbols);
                attribute(op, $sharding, |it| mesh(it).map(drop))?;
                $(attribute(op, $name, |it| check_axes(op, &mesh(self.out_sharding())?, &$axes(it, ty)?))?;)?
                Ok(())
            }
        }
    )*};
}

sharded! {
    ShardingConstraint "sharding";
    Reshard "sharding";
    DataFlowEdge "sharding";
    CollectivePermute "out_sharding";
    AllGather "out_sharding", "gathering_axes" axes_by_dimension;
    AllSlice "out_sharding", "slicing_axes" axes_by_dimension;
    AllToAll "out_sharding", "params" moved_axes;
    AllReduce "out_sharding", "reduction_axes" listed_axes;
    ReduceScatter "out_sharding", "reduce_scatter_axes" axes_by_dimension;
    ShardedToUnreduced "out_sharding", "axes" axes_by_dimension;
    ReplicatedToUnreduced "out_sharding", "axes" listed_axes;
}

impl VerifyLinks for NamedComputation<'_> {
    fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
        let op = *self;
        attribute(op, "in_shardings", |it| {
            check_shardings(op, it, op.operands(), symbols).map(drop)
        })?;
        attribute(op, "out_shardings", |it| {
            check_shardings(op, it, op.results(), symbols).map(drop)
        })
    }
}

impl VerifyLinks for ManualComputation<'_> {
    fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
        let (op, body, mut manual) = (*self, self.body(), Vec::new());
        attribute(op, "manual_axes", |axes| Axis::manual(axes).map(|axes| manual = axes))?;
        let mut common: Option<DeviceMesh> = None;
        let sides = [
            ("in_shardings", op.operands(), body.arguments()),
            ("out_shardings", op.results(), body.yielded()),
        ];
        sides.into_iter().try_for_each(|(name, wholes, tiles)| {
            attribute(op, name, |list| {
                let types = zip(wholes.types(), tiles.types());
                for ((mesh, sharding), (whole, tile)) in
                    zip(check_shardings(op, list, wholes, symbols)?, types)
                {
                    // A mesh without axes stands for whichever the others name.
                    let manual = if mesh.axes.is_empty() { &[][..] } else { &manual };
                    check_axes(op, &mesh, manual)?;
                    let due = tile_type(whole, &sharding, &mesh, &mesh.locate_all(manual)?)?;
                    if !due.is_compatible_with(tile) {
                        return Err(format!(
                            "a tile of the {whole} is a {due}, but the body has {tile}"
                        ));
                    } else if !mesh.axes.is_empty()
                        && *common.get_or_insert_with(|| mesh.clone()) != mesh
                    {
                        return Err("all shardings must have the same mesh".to_owned());
                    }
                }
                Ok(())
            })
        })
    }
}

/// The type of what one device holds of a `whole` value.
fn tile_type(
    whole: &Type,
    sharding: &Sharding,
    mesh: &DeviceMesh,
    manual: &[Span],
) -> Checked<Type> {
    let (Some(tensor), Some(dims)) = (whole.as_tensor(), whole.dims()) else {
        return Ok(whole.clone());
    };
    let mut dims = dims.to_vec();
    for (dim, axes) in zip(&mut dims, &sharding.dimensions) {
        let spans = mesh.locate_all(axes)?;
        let (cutting, free) =
            spans.split_at(spans.iter().take_while(|it| it.is_within(manual)).count());
        if free.iter().any(|span| span.is_within(manual)) {
            return Err("the manual axes of a dimension must come before its others".to_owned());
        }
        let count = cutting.iter().fold(1usize, |count, span| count.saturating_mul(span.size));
        *dim = match *dim {
            Dim::Static(size) if size.is_multiple_of(count) => Dim::Static(size / count),
            Dim::Static(size) => {
                return Err(format!("a dimension of size {size} cannot be cut into {count} tiles"));
            }
            _ => Dim::Dynamic,
        };
    }
    Ok(TensorType::ranked(dims, tensor.element().clone()).into())
}
