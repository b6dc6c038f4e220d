//! Whole regions as code for one thread: loops over small tensors, and the bodies of reductions.
//!
//! Tiny tensors live in registers. Larger ones are fused into their readers, or written to scratch
//! memory by a lane loop, or updated where they are. A group is a call of another kernel.

mod block;
mod control;
mod schedule;
mod weights;

use std::rc::Rc;

use hlo_loops::{Buffer, Builder};
use hlo_ops::dialects::fusion::Group;
use hlo_ops::dialects::stablehlo::{Reshape, While};
use hlo_ops::ir::{Region, Value};

pub(crate) use self::control::{Home, run_control};
use crate::analysis::shape::{SHORT, bytes_of, element_of, len_of, shape_of};
use crate::lower::codegen::graph::{Graph, Tracer};
use crate::lower::codegen::nest::{
    Destination, LaneChooser, Nest, NestEmitter, merge_loops, trace_stores,
};
use crate::lower::codegen::places::{DimOrder, Place, Places, TensorId};
use crate::scalar::Scalar;

type Memory = (Buffer, DimOrder);

/// The results of a region that takes and returns scalars.
pub(crate) fn call<'m>(
    b: &mut Builder,
    places: &mut Places<'m>,
    region: Region<'m>,
    arguments: &[Scalar],
) -> Vec<Scalar> {
    for (parameter, &argument) in region.arguments().iter().zip(arguments) {
        places.assign(parameter, Place::Registers(Rc::new([argument])));
    }
    block::run(b, places, region, &[], |b, places| {
        region.yielded().iter().map(|value| scalars(b, places, value)[0]).collect()
    })
}

/// Every element of a tiny tensor.
fn scalars<'m>(b: &mut Builder, places: &mut Places<'m>, value: Value<'m>) -> Rc<[Scalar]> {
    let (element, len) = (element_of(value), len_of(value));
    match (places.of(value), value.as_constant()) {
        (Some(Place::Registers(scalars)), _) => return scalars.clone(),
        (None, Some(constant)) => {
            return constant.iter_bytes().map(|it| element.constant(b, it)).collect();
        }
        _ if len == 0 => return Rc::new([]),
        _ => {}
    }
    let stored = |value: Value| places.of(value).map(Place::layout);
    let (mut tracer, mut nest) = (Tracer::new(&stored), Nest::default());
    let index = nest.cover(&mut tracer.graph, shape_of(value));
    let root = tracer.element(value, index, None);
    let mut graph = tracer.graph;
    if (0..graph.variable_count()).any(|variable| graph.size(variable) >= SHORT as i64) {
        merge_loops(&mut graph, &mut nest, &[root]);
    }
    match NestEmitter::new(b, &graph, places, call) {
        Some(mut emitter) => {
            let parts = emitter.unrolled(b, &nest.variables, root);
            Scalar::unflatten(&parts, std::iter::repeat_n(element, len)).into()
        }
        None => vec![element.constant(b, &[]); len].into(),
    }
}

/// A buffer for `value` that nothing else uses.
fn allocate(b: &mut Builder, value: Value) -> Memory {
    (b.scratch(bytes_of(value)), usual_layout(value))
}

/// The layout that suits vectors, unless a kernel has to be given the tensor.
pub(crate) fn usual_layout(value: Value) -> DimOrder {
    let layout = DimOrder::for_vectors(value);
    if layout == DimOrder::ROW_MAJOR || meets_kernel(value) { DimOrder::ROW_MAJOR } else { layout }
}

/// Whether a call takes or gives `value`, or what a loop carries to become it.
fn meets_kernel(value: Value) -> bool {
    let is_passed = |value: Value| {
        value.defined_by::<Group>().is_some() || value.uses().any(|it| it.user.is::<Group>())
    };
    let is_carried = |op: While| {
        [op.body().arguments(), op.body().yielded()]
            .iter()
            .any(|values| is_passed(values.at(value.position())))
    };
    is_passed(value) || value.defined_by::<While>().is_some_and(is_carried)
}

/// The memory that holds the elements of `value`, and the value that it holds them as. That is
/// another one if `value` is a reshape which has no place of its own.
fn stored<'m>(places: &Places<'m>, value: Value<'m>) -> Option<(Value<'m>, Memory)> {
    let mut source = value;
    while places.of(source).is_none() {
        source = source.defined_by::<Reshape>()?.operand();
    }
    let &Place::Memory(buffer, layout) = places.of(source)? else { return None };
    (source == value || layout == DimOrder::ROW_MAJOR).then_some((source, (buffer, layout)))
}

/// Computes or copies `value` into memory.
pub(crate) fn write<'m>(b: &mut Builder, places: &mut Places<'m>, value: Value<'m>, to: Memory) {
    match places.of(value) {
        _ if len_of(value) == 0 => {}
        _ if stored(places, value).is_some_and(|(_, memory)| memory == to) => {}
        Some(Place::Registers(scalars)) => element_of(value).store_all(b, to.0, scalars),
        _ => write_all(b, places, &[(value, to)]),
    }
}

/// Computes values of one shape, which are not empty, in one nest.
fn write_all<'m>(b: &mut Builder, places: &mut Places<'m>, outputs: &[(Value<'m>, Memory)]) {
    let outputs = Vec::from_iter(outputs.iter().map(|&(value, to)| (value, name(places, to))));
    let (graph, nest) = trace_stores(&outputs, &|it| places.of(it).map(Place::layout));
    run_nest(b, places, graph, nest);
}

/// Gives a buffer a name by which a nest can store to it.
fn name(places: &mut Places, (buffer, layout): Memory) -> Destination {
    let tensor = TensorId::Local(buffer);
    places.set(tensor, Place::Memory(buffer, layout));
    Destination { tensor, layout }
}

fn run_nest<'m>(b: &mut Builder, places: &mut Places<'m>, mut graph: Graph<'m>, mut nest: Nest) {
    // Only the row of a trip is written in lanes, and that is in registers.
    if b.in_lanes() {
        let emitter = NestEmitter::new(b, &graph, places, call);
        return emitter.into_iter().for_each(|mut emitter| emitter.unrolled_nest(b, &nest));
    }
    merge_loops(&mut graph, &mut nest, &[]);
    let lane = LaneChooser::new(&graph).nest(&nest).lane;
    if let Some(mut emitter) = NestEmitter::new(b, &graph, places, call) {
        let loops = emitter.loops_of(b, &nest, lane);
        emitter.nest(b, &nest, loops);
    }
}
