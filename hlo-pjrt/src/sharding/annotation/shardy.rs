//! Shardy's notation: axes of a mesh.

use hlo_ops::dialects::sdy::ManualComputation;
use hlo_ops::dialects::sdy::sharding::{Axis, DeviceMesh, Sharding, Span};
use hlo_ops::ir::{Attribute, Diagnostic, Op};

use super::{Annotation, Reader, invalid};
use crate::sharding::cut::Cut;

/// How the values that enter and leave a manual computation are cut by its manual axes.
pub(crate) struct Boundary {
    pub entries: Vec<Annotation>,
    pub exits: Vec<Annotation>,
    pub manual: Cut,
    /// The other axes, if a sharding names the mesh.
    pub free: Cut,
}

impl Reader {
    pub(super) fn read_shardy(
        &mut self,
        op: Op<'_>,
        attribute: &Attribute,
    ) -> Result<Vec<Annotation>, String> {
        let shardings =
            Sharding::list(attribute).or_else(|_| Sharding::of(attribute).map(|it| vec![it]))?;
        let symbols = op.module().symbols();
        let read = |sharding: &Sharding| {
            let mesh = self.meet(sharding.mesh(&symbols)?)?;
            annotation(sharding, &mesh, &|_| true)
        };
        shardings.iter().map(read).collect()
    }

    pub fn boundary(&mut self, op: ManualComputation<'_>) -> Result<Boundary, Diagnostic> {
        let symbols = op.module().symbols();
        let (mut manual, mut free) = (Cut::WHOLE, Cut::WHOLE);
        let mut side = |shardings| {
            let names = Axis::manual(op.manual_axes())?;
            let read = |sharding: &Sharding| {
                let mesh = self.meet(sharding.mesh(&symbols)?)?;
                let spans = Vec::from_iter(names.iter().filter_map(|axis| mesh.locate(axis).ok()));
                if !mesh.axes.is_empty() {
                    manual = cut(&mesh, &spans);
                    let axes = whole_axes(&mesh);
                    free = Cut::joint(axes.iter().filter(|axis| manual.then(axis).is_balanced()));
                }
                annotation(sharding, &mesh, &|span| span.is_within(&spans))
            };
            Sharding::list(shardings)?.iter().map(read).collect::<Result<Vec<_>, String>>()
        };
        let entries = side(op.in_shardings()).map_err(|fault| invalid(*op, &fault))?;
        let exits = side(op.out_shardings()).map_err(|fault| invalid(*op, &fault))?;
        Ok(Boundary { entries, exits, manual, free })
    }

    /// Checks the size of a mesh, and notes its axes.
    fn meet(&mut self, mesh: DeviceMesh) -> Result<DeviceMesh, String> {
        let (size, devices) = (mesh.devices(), self.devices);
        if size != 1 && size != devices {
            return Err(format!("its mesh has {size} devices, but the program is for {devices}"));
        }
        for axis in whole_axes(&mesh) {
            if !axis.is_whole() && !self.axes.contains(&axis) {
                self.axes.push(axis);
            }
        }
        Ok(mesh)
    }
}

/// What `sharding` says about the axes that `counts` accepts.
fn annotation(
    sharding: &Sharding,
    mesh: &DeviceMesh,
    counts: &dyn Fn(&Span) -> bool,
) -> Result<Annotation, String> {
    let along = |axes: &Vec<Axis>| -> Result<Cut, String> {
        Ok(cut(mesh, &Vec::from_iter(mesh.locate_all(axes)?.into_iter().filter(counts))))
    };
    Annotation {
        cuts: sharding.dimensions.iter().map(along).collect::<Result<_, _>>()?,
        open: sharding.open.clone(),
        barred: along(&sharding.replicated)?,
        parts: along(&sharding.unreduced)?,
        reduction: sharding.reduction,
    }
    .checked()
}

fn cut(mesh: &DeviceMesh, spans: &[Span]) -> Cut {
    let along = |&span: &Span| by_place(mesh, span.size, &|place| mesh.coordinate(place, span));
    Cut::joint(&Vec::from_iter(spans.iter().map(along)))
}

fn whole_axes(mesh: &DeviceMesh) -> Vec<Cut> {
    let mut stride = mesh.devices();
    let axis = |&(_, size): &(String, usize)| {
        stride /= size;
        by_place(mesh, size, &|place| place / stride % size)
    };
    mesh.axes.iter().map(axis).collect()
}

/// The cut in which the device at each place of `mesh` holds `tile(place)`.
fn by_place(mesh: &DeviceMesh, count: usize, tile: &dyn Fn(usize) -> usize) -> Cut {
    let mut places = Vec::from_iter(0..mesh.devices());
    places.sort_by_key(|&place| mesh.device_ids.get(place).copied().unwrap_or(place));
    Cut::new(count, places.into_iter().map(tile))
}
