//! The two ways to write the groups of a collective: a matrix of ids, or axes of a mesh.

use super::{
    AllGather, AllReduce, AllToAll, AxisRef, CollectiveBroadcast, CollectiveReduce, Mesh,
    ReduceScatter, ReplicaGroupMeshAxes,
};
use crate::dialect::hooks::VerifyLinks;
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
            let mesh = mesh.and_then(Devices::read);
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

/// What either dialect says of a mesh.
struct Devices {
    /// Names and sizes.
    axes: Vec<(String, i64)>,
    ids: Option<Vec<i128>>,
}

impl Devices {
    fn read(mesh: &Attribute) -> Option<Self> {
        let Ok(mesh) = Mesh::try_from(mesh) else { return Self::read_shardy(&mesh.to_string()) };
        let axes = mesh.axes().iter().map(|axis| (axis.name().to_owned(), axis.size())).collect();
        let ids = match mesh.device_ids() {
            Some(ids) => Some(ids.integers().filter(|ids| ids.len() <= MAX_DEVICES)?.collect()),
            None => None,
        };
        Some(Self { axes, ids })
    }

    /// Reads the likes of `#sdy.mesh<["x"=2, "y"=1], device_ids=[1, 0]>`.
    fn read_shardy(text: &str) -> Option<Self> {
        fn after<'t>(text: &'t str, tokens: &[&str]) -> Option<&'t str> {
            tokens.iter().try_fold(text, |rest, token| Some(rest.strip_prefix(token)?.trim_start()))
        }
        let (mut rest, mut axes) = (after(text, &["#sdy.mesh", "<", "["])?, Vec::new());
        while !rest.starts_with(']') {
            // A name may hold any character, so the parser decides where it ends.
            let (name, end) = rest.match_indices('=').find_map(|(end, _)| {
                Some((rest[..end].parse::<Attribute>().ok()?.as_str()?.to_owned(), end))
            })?;
            let (size, others) = rest[end + 1..].split_at(rest[end + 1..].find([',', ']'])?);
            axes.push((name, size.trim().parse().ok()?));
            rest = after(others, &[","]).unwrap_or(others);
        }
        let Some(ids) = after(rest, &["]", ",", "device_ids", "=", "["]) else {
            return after(rest, &["]", ">"]).map(|_| Self { axes, ids: None });
        };
        let ids = ids.split_once(']')?.0.split(',').map(|id| id.trim().parse().ok());
        Some(Self { axes, ids: Some(ids.collect::<Option<_>>()?) })
    }
}

/// One group for each position along the axes that are not in `axes`.
fn mesh_groups(mesh: &Devices, axes: &[AxisRef]) -> Option<Vec<Vec<usize>>> {
    let positive = |size: i64| usize::try_from(size).ok().filter(|&size| size > 0);
    let sizes: Vec<_> = mesh.axes.iter().map(|&(_, size)| positive(size)).collect::<Option<_>>()?;
    let count = sizes.iter().try_fold(1usize, |count, &size| count.checked_mul(size))?;
    let devices: Vec<usize> = match &mesh.ids {
        _ if count > MAX_DEVICES => return None,
        Some(ids) if ids.len() != count => return None,
        Some(ids) => ids.iter().map(|&id| id.try_into().ok()).collect::<Option<_>>()?,
        None => (0..count).collect(),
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
