//! The two ways to write the groups of a collective: a matrix of ids, or axes of a mesh.

use super::{
    AllGather, AllReduce, AllToAll, AxisRef, CollectiveBroadcast, CollectiveReduce, Mesh, MeshAxis,
    ReduceScatter, ReplicaGroupMeshAxes,
};
use crate::dialect::hooks::VerifyLinks;
use crate::dialects::sdy::sharding::DeviceMesh;
use crate::ir::{Attribute, DenseElements, Diagnostic, Op, SymbolTable};

/// More devices than any real mesh has, and few enough to list.
const MAX_DEVICES: usize = 1 << 20;

/// The ids in each of the `replica_groups` of a collective, without the -1 that pads short groups.
///
/// A mesh is StableHLO's or Shardy's. One that is named by a symbol is the `mesh` attribute of the
/// op with that name, such as an `sdy.mesh`.
pub fn replica_groups(op: Op<'_>) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let groups = match written_groups(op)? {
        Written::Matrix(matrix) => matrix_rows(matrix),
        Written::Axes(axes) => {
            let mesh = match axes.mesh() {
                Attribute::Symbol(name) => {
                    op.module().symbols().get(name.root()).and_then(|op| op.attribute("mesh"))
                }
                inline => Some(inline),
            };
            let mesh = mesh.and_then(read_mesh);
            let mesh = mesh.ok_or_else(|| op.error("names no mesh in its groups"))?;
            let axes = axes.axes().into_iter().map(|axis| AxisRef::try_from(axis).ok());
            axes.collect::<Option<Vec<_>>>().and_then(|axes| mesh_groups(&mesh, &axes))
        }
    };
    groups
        .ok_or_else(|| op.error("has `replica_groups` that do not divide its devices into groups"))
}

enum Written<'m> {
    Matrix(&'m DenseElements),
    Axes(ReplicaGroupMeshAxes),
}

fn written_groups(op: Op<'_>) -> Result<Written<'_>, Diagnostic> {
    let written = op.attribute("replica_groups").and_then(|groups| match groups {
        Attribute::Elements(matrix) => Some(Written::Matrix(matrix)),
        other => ReplicaGroupMeshAxes::try_from(other).ok().map(Written::Axes),
    });
    written.ok_or_else(|| op.error("needs a matrix of ids or mesh axes as `replica_groups`"))
}

fn matrix_rows(matrix: &DenseElements) -> Option<Vec<Vec<usize>>> {
    let &[_, width] = matrix.shape() else { return None };
    let ids: Vec<_> = matrix.integers().filter(|ids| ids.len() <= MAX_DEVICES)?.collect();
    let group = |row: &[i128]| row.iter().filter_map(|&id| id.try_into().ok()).collect();
    Some(ids.chunks(width.max(1)).map(group).collect())
}

/// A mesh of either dialect.
fn read_mesh(mesh: &Attribute) -> Option<DeviceMesh> {
    let Ok(mesh) = Mesh::try_from(mesh) else { return DeviceMesh::of(mesh).ok() };
    let axis = |axis: &MeshAxis| Some((axis.name().to_owned(), axis.size().try_into().ok()?));
    let device_ids = match mesh.device_ids() {
        Some(ids) if (1..=MAX_DEVICES).contains(&ids.len()) => {
            ids.integers()?.map(|id| id.try_into().ok()).collect::<Option<_>>()?
        }
        Some(_) => return None,
        None => Vec::new(),
    };
    Some(DeviceMesh { axes: mesh.axes().iter().map(axis).collect::<Option<_>>()?, device_ids })
}

/// One group for each position along the axes that are not in `axes`.
fn mesh_groups(mesh: &DeviceMesh, axes: &[AxisRef]) -> Option<Vec<Vec<usize>>> {
    let positive = |size: i64| usize::try_from(size).ok().filter(|&size| size > 0);
    let sizes = Vec::from_iter(mesh.axes.iter().map(|&(_, size)| size));
    let count = sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?;
    let devices: Vec<usize> = match mesh.device_ids.len() {
        _ if !(1..=MAX_DEVICES).contains(&count) => return None,
        0 => (0..count).collect(),
        listed if listed == count => mesh.device_ids.clone(),
        _ => return None,
    };

    // The row-major positions of a group's members, relative to its first.
    let mut offsets = vec![0];
    for axis in axes {
        let index = mesh.axes.iter().position(|(name, _)| name == axis.name())?;
        let (before, size) = match axis.sub_axis_info() {
            Some(part) => (positive(part.pre_size())?, positive(part.size())?),
            None => (1, sizes[index]),
        };
        let span = before.checked_mul(size).filter(|&span| sizes[index].is_multiple_of(span))?;
        if offsets.len() * size > count {
            return None;
        }
        let stride = sizes[index..].iter().product::<usize>() / span;
        offsets = offsets.iter().flat_map(|at| (0..size).map(move |i| at + i * stride)).collect();
    }

    let mut unassigned: Vec<_> = devices.into_iter().map(Some).collect();
    let mut groups = Vec::new();
    for first in 0..count {
        if unassigned[first].is_some() {
            let members = offsets.iter().map(|at| unassigned.get_mut(first + at)?.take());
            groups.push(members.collect::<Option<_>>()?);
        }
    }
    Some(groups)
}

fn check_groups(op: Op<'_>, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
    let Written::Axes(axes) = written_groups(op)? else { return Ok(()) };
    match axes.mesh() {
        Attribute::Symbol(name) if symbols.get(name.root()).is_none() => {
            Err(op.error(format_args!("names the mesh @{}, which does not exist", name.root())))
        }
        Attribute::Symbol(_) => Ok(()),
        _ => replica_groups(op).map(drop),
    }
}

macro_rules! verify_groups_of {
    ($($collective:ident),*) => {$(
        impl VerifyLinks for $collective<'_> {
            fn verify_links(self, symbols: &SymbolTable<'_>) -> Result<(), Diagnostic> {
                check_groups(*self, symbols)
            }
        }
    )*};
}

verify_groups_of!(
    AllGather,
    AllReduce,
    AllToAll,
    CollectiveBroadcast,
    CollectiveReduce,
    ReduceScatter
);
