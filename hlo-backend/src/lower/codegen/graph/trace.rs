//! Follows an element back through the ops that compute it.

use std::rc::Rc;

use hlo_ops::ir::{DenseElements, Op, Region, Value, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Access, Affine, Graph, Id, Mask, Node};
use crate::analysis::kind::OpClass;
use crate::analysis::shape::{element_of, len_of, shape_of};
use crate::analysis::structure::computations;
use crate::lower::codegen::places::{DimOrder, TensorId};
use crate::scalar::{Element, Function, Operation};

/// The layout of a value that can be loaded; `None` for one that has to be computed.
pub(crate) type Stored<'a> = &'a dyn Fn(Value) -> Option<DimOrder>;

/// An element's index. It is in bounds wherever `guard` holds, and elsewhere nothing is loaded.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Site {
    pub index: Vec<Affine>,
    pub guard: Option<Id>,
}

/// A site, with a number that equal ones share.
#[derive(Clone)]
struct At(u32, Rc<Site>);

/// Builds a graph.
pub(crate) struct Tracer<'a, 'm> {
    pub graph: Graph<'m>,
    stored: Stored<'a>,
    sites: FxHashMap<Rc<Site>, u32>,
    traced: FxHashMap<(ValueId, u32), Id>,
}

impl<'a, 'm> Tracer<'a, 'm> {
    pub fn new(stored: Stored<'a>) -> Self {
        let (sites, traced) = Default::default();
        Tracer { graph: Graph::default(), stored, sites, traced }
    }

    /// The element of `value` at `index`, which is in bounds wherever `guard` holds.
    pub fn element(&mut self, value: Value<'m>, index: Vec<Affine>, guard: Option<Id>) -> Id {
        let shape = shape_of(value);
        if shape.contains(&0) {
            return self.graph.constant(element_of(value), 0);
        }
        let is_safe = |(position, &size)| self.graph.is_below(position, size);
        let guard = guard.filter(|_| !index.iter().zip(shape).all(is_safe));
        let (site, next) = (Rc::new(Site { index, guard }), self.sites.len() as u32);
        let number = *self.sites.entry(site.clone()).or_insert(next);
        self.trace(value, &At(number, site))
    }

    /// The only element of `value`.
    pub fn scalar(&mut self, value: Value<'m>) -> Id {
        self.element(value, vec![Affine::default(); shape_of(value).len()], None)
    }

    /// The results of `region`.
    pub fn call(&mut self, region: Region<'m>, arguments: Vec<Id>) -> Vec<Id> {
        self.admit(region);
        self.graph.regions.push(region);
        let call = self.graph.add(Node::Call(self.graph.regions.len() - 1, arguments));
        (0..region.yielded().len()).map(|k| self.graph.add(Node::Result(call, k))).collect()
    }

    /// Notes that the graph runs `region`, which lanes can do if it only computes on scalars.
    pub fn admit(&mut self, region: Region<'m>) {
        let is_scalar = |op: Op| {
            op.regions().len() == 0 && op.results().iter().all(|result| len_of(result) == 1)
        };
        self.graph.forbids_lanes |= !computations(region).all(is_scalar);
    }

    /// The variables that a reduction loop at `site` must leave alone.
    pub(super) fn taken(&self, site: &Site) -> Mask {
        let guard = site.guard.map_or(0, |guard| self.graph.mask(guard));
        site.index.iter().fold(guard, |mask, position| mask | self.graph.position_mask(position))
    }

    fn trace(&mut self, value: Value<'m>, at: &At) -> Id {
        if let Some(&id) = self.traced.get(&(value.id(), at.0)) {
            return id;
        }
        let id = match ((self.stored)(value), value.defining_op()) {
            (Some(layout), _) => self.load(TensorId::Value(value.id()), value, layout, &at.1),
            (None, op) => {
                let op = op.expect("a fusion's block arguments are among its inputs");
                match OpClass::of(op) {
                    OpClass::Elementwise(operation) => {
                        let operands = self.operands(op, at);
                        self.graph.add(Node::Apply(operation, operands))
                    }
                    OpClass::Map(region) => {
                        let operands = self.operands(op, at);
                        self.call(region, operands.to_vec())[0]
                    }
                    // Long chains are made of these, so they recurse with as few frames as can be.
                    OpClass::Reshape | OpClass::Broadcast | OpClass::View => {
                        self.operand_element(op, 0, &at.1, &[])
                    }
                    kind => self.compute(kind, op, value, at),
                }
            }
        };
        self.traced.insert((value.id(), at.0), id);
        id
    }

    /// The operands of a pointwise op, of which `select` and `clamp` let some be scalars.
    fn operands(&mut self, op: Op<'m>, at: &At) -> SmallVec<[Id; 3]> {
        let mut operands = SmallVec::new();
        for operand in op.operands().iter() {
            let is_broadcast = shape_of(operand).len() != at.1.index.len();
            operands.push(if is_broadcast {
                self.scalar(operand)
            } else {
                self.trace(operand, at)
            });
        }
        operands
    }

    fn compute(&mut self, kind: OpClass<'m>, op: Op<'m>, value: Value<'m>, at: &At) -> Id {
        let site = &*at.1;
        let results = match kind {
            OpClass::Constant(constant) => return self.constant(constant, value, site),
            OpClass::Iota(iota) => {
                let position = site.index[iota.iota_dimension() as usize].clone();
                let position = self.graph.add(Node::Position(position));
                return self.graph.convert(position, Element::INDEX, element_of(value));
            }
            OpClass::Repack => return self.repack(op.operands().at(0), value, site),
            OpClass::Pad(pad) => return self.pad(pad, site),
            OpClass::Concatenate(concatenate) => return self.concatenate(concatenate, site),
            OpClass::DynamicUpdateSlice => return self.updated(op, site),
            OpClass::Dot(dot) => return self.dot(dot, site),
            OpClass::Convolution(convolution) => return self.convolution(convolution, site),
            OpClass::Reduce(reduce) => self.reduce(reduce, site),
            OpClass::ReduceWindow(window) => self.reduce_window(window, site),
            OpClass::Gather(gather) => return self.gather(gather, site),
            _ => unreachable!("the other ops are traced by the caller, or end their fusion"),
        };
        // The other results share the loop.
        self.traced
            .extend(op.results().ids().iter().zip(&results).map(|(&it, &id)| ((it, at.0), id)));
        results[value.position()]
    }

    fn constant(&mut self, constant: &DenseElements, value: Value, site: &Site) -> Id {
        let flat = self.graph.flatten(&site.index, shape_of(value), DimOrder::ROW_MAJOR);
        let is_known = flat.terms.is_empty() && self.graph.is_below(&flat, constant.len());
        if !constant.is_splat() && !is_known {
            return self.load(TensorId::Constant(value.id()), value, DimOrder::ROW_MAJOR, site);
        }
        let size = constant.element().byte_size();
        let start = if constant.is_splat() { 0 } else { flat.constant as usize * size };
        self.graph
            .add(Node::Constant(element_of(value), constant.raw_bytes()[start..][..size].into()))
    }

    fn load(&mut self, tensor: TensorId, value: Value, layout: DimOrder, site: &Site) -> Id {
        let address = self.graph.flatten(&site.index, shape_of(value), layout);
        let guard = site.guard.filter(|_| !self.graph.is_below(&address, len_of(value)));
        self.graph.add(Node::Load(Access { tensor, element: element_of(value), address, guard }))
    }

    /// A wide element corresponds to a last dimension of narrow ones.
    fn repack(&mut self, operand: Value<'m>, result: Value, site: &Site) -> Id {
        let (from, to) = (element_of(operand), element_of(result));
        let mut index = site.index.clone();
        if from.bits() > to.bits() {
            let piece = self.graph.add(Node::Position(index.pop().unwrap_or_default()));
            let operands = [self.element(operand, index, site.guard), piece];
            return self
                .graph
                .apply(Operation { function: Function::SplitBits, from, to }, &operands);
        }
        let piece = |piece: u32| {
            let index = index.iter().cloned().chain([i64::from(piece).into()]).collect();
            self.element(operand, index, site.guard)
        };
        let pieces: Vec<Id> = (0..to.bits() / from.bits()).map(piece).collect();
        self.graph.apply(Operation { function: Function::JoinBits, from, to }, &pieces)
    }
}
