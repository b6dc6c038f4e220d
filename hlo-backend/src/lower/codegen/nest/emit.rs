//! Turns the nodes of a graph into loop IR values, for the current values of its variables.

use hlo_loops::{Binary, Buffer, Builder, Comparison, Type, Value};
use hlo_ops::ir::Region;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::LaneChooser;
use super::arms::Arms;
use crate::lower::codegen::graph::{
    Access, Affine, Case, Graph, Id, Mask, Node, Variable, bit, members,
};
use crate::lower::codegen::places::{Place, Places, TensorId};
use crate::scalar::{Element, Function, Operation, Scalar};

/// The average length from which the inputs of a concatenation are worth a branch in a lane loop.
const MIN_SKIPPED_LEN: i64 = 32;

pub(super) type Scalars = SmallVec<[Scalar; 2]>;

/// Builds the code of a region that takes and returns scalars. That code may have nests in it, so
/// it is made by a layer above this one.
pub(crate) type CallRegion<'m> =
    fn(&mut Builder, &mut Places<'m>, Region<'m>, &[Scalar]) -> Vec<Scalar>;

/// The value of a variable, which is in `low..=high`.
#[derive(Clone, Copy)]
struct Binding {
    value: Value,
    low: i64,
    high: i64,
    /// Later bindings have greater stamps.
    stamp: u32,
}

pub(crate) struct NestEmitter<'a, 'm> {
    pub(super) graph: &'a Graph<'m>,
    pub(super) places: &'a mut Places<'m>,
    pub(super) call: CallRegion<'m>,
    pub(super) chooser: LaneChooser<'a, 'm>,
    pub(super) arms: Arms,
    /// The variables whose loops are open.
    pub(super) bound: Mask,
    /// Set where operands are in registers, which only constants can index.
    pub(super) unrolls_reductions: bool,
    bindings: Vec<Option<Binding>>,
    stamps: u32,
    /// Each node's last value, with the latest stamp of the bindings that it was computed for.
    known: Vec<Option<(u32, Scalars)>>,
    /// The nodes computed in the open branches, where more is assumed than holds outside.
    assumed: Option<Vec<Id>>,
    pub(super) rows: FxHashMap<Id, Buffer>,
    /// Copies in memory of tensors that are in registers.
    spills: FxHashMap<TensorId, Buffer>,
}

impl<'a, 'm> NestEmitter<'a, 'm> {
    /// Returns nothing, and notes the failure in `places`, for a graph that is too large.
    pub fn new(
        b: &mut Builder,
        graph: &'a Graph<'m>,
        places: &'a mut Places<'m>,
        call: CallRegion<'m>,
    ) -> Option<Self> {
        if graph.is_overfull {
            places.is_overfull = true;
            return None;
        }
        let zero = Binding { value: b.index(0), low: 0, high: 0, stamp: 0 };
        let binding = |variable| (graph.size(variable) == 1).then_some(zero);
        Some(NestEmitter {
            graph,
            places,
            call,
            chooser: LaneChooser::new(graph),
            arms: Arms::default(),
            bound: 0,
            unrolls_reductions: false,
            bindings: (0..graph.variable_count()).map(binding).collect(),
            stamps: 0,
            known: vec![None; graph.len()],
            assumed: None,
            rows: FxHashMap::default(),
            spills: FxHashMap::default(),
        })
    }

    /// Runs `body` with `variable` being `value`, which is in `range`.
    pub(super) fn bind<T>(
        &mut self,
        variable: Variable,
        value: Value,
        (low, high): (i64, i64),
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.stamps += 1;
        let binding = Binding { value, low, high, stamp: self.stamps };
        let outer = (self.bindings[variable].replace(binding), self.bound);
        self.bound |= bit(variable);
        let result = body(self);
        (self.bindings[variable], self.bound) = outer;
        result
    }

    fn binding(&self, variable: Variable) -> Binding {
        self.bindings[variable].expect("a node is evaluated inside the loops of its variables")
    }

    fn stamp(&self, id: Id) -> u32 {
        members(self.graph.mask(id)).map(|variable| self.binding(variable).stamp).max().unwrap_or(0)
    }

    fn recall(&self, b: &Builder, id: Id) -> Option<&Scalars> {
        let (stamp, values) = self.known[id.index()].as_ref()?;
        let is_visible = values.iter().flat_map(|it| it.parts()).all(|it| b.is_visible(it));
        (*stamp == self.stamp(id) && is_visible).then_some(values)
    }

    fn remember(&mut self, id: Id, values: Scalars) {
        self.known[id.index()] = Some((self.stamp(id), values));
        self.assumed.iter_mut().for_each(|assumed| assumed.push(id));
    }

    pub(super) fn scalar(&mut self, b: &mut Builder, id: Id) -> Scalar {
        self.evaluate(b, id)[0]
    }

    pub(super) fn scalars(&mut self, b: &mut Builder, ids: &[Id]) -> Scalars {
        let mut scalars = Scalars::new();
        for &id in ids {
            scalars.push(self.evaluate(b, id)[0]);
        }
        scalars
    }

    pub(super) fn evaluate(&mut self, b: &mut Builder, id: Id) -> Scalars {
        if let Some(values) = self.recall(b, id) {
            return values.clone();
        }
        // Chains of `Apply` are the deep ones, so they keep clear of the large frame of `compute`.
        let values = match &self.graph[id] {
            Node::Apply(operation, operands) => smallvec![self.apply(b, id, *operation, operands)],
            _ => self.compute(b, id),
        };
        self.remember(id, values.clone());
        values
    }

    fn apply(&mut self, b: &mut Builder, id: Id, operation: Operation, operands: &[Id]) -> Scalar {
        if operation.function == Function::Select {
            let condition = self.scalar(b, operands[0]).re;
            if let Some(holds) = b.as_constant(condition) {
                return self.scalar(b, operands[2 - holds as usize]);
            }
            if let Some(chosen) = self.select_lazily(b, id, operation.to, condition, operands) {
                return chosen;
            }
        }
        let operands = self.scalars(b, operands);
        operation.apply(b, &operands)
    }

    /// Computes each costly side of a select only if some lane chooses it. `None` if neither is costly.
    #[inline(never)]
    fn select_lazily(
        &mut self,
        b: &mut Builder,
        id: Id,
        element: Element,
        condition: Value,
        operands: &[Id],
    ) -> Option<Scalar> {
        let mut sides = [(true, operands[1]), (false, operands[2])].map(|(side, value)| {
            (self.arms.shared_by_costly(self.graph, id, side, value), side, value)
        });
        sides.sort_by_key(|(shared, ..)| shared.is_some());
        sides[1].0.as_ref()?;
        let mut parts = Vec::from_iter(element.constant(b, &[]).parts());
        for (shared, side, value) in sides {
            let Some(shared) = shared else {
                parts = self.scalar(b, value).parts().collect();
                continue;
            };
            shared.into_iter().for_each(|id| drop(self.evaluate(b, id)));
            let is_chosen = if side { condition } else { b.not(condition) };
            parts = b.if_any(is_chosen, &parts, |b| self.scalar(b, value).parts().collect());
        }
        Some(element.assemble(|part| parts[part]))
    }

    fn compute(&mut self, b: &mut Builder, id: Id) -> Scalars {
        let scalar = match self.graph[id] {
            Node::Variable(variable) => self.binding(variable).value.into(),
            Node::Quotient(ref dividend, divisor) => {
                self.divide(b, Binary::DivU, dividend, divisor)
            }
            Node::Remainder(ref dividend, divisor) => {
                self.divide(b, Binary::RemU, dividend, divisor)
            }
            Node::Clamped { value, is_signed, low, high } => {
                let value = self.scalar(b, value).re;
                // A vector of indices is clamped even so, for its addresses to fit in 32 bits.
                let is_needless =
                    low < 0 && is_signed && b.ty(value) == Type::I32 && !b.is_varying(value);
                match is_needless {
                    true => b.convert(value, Type::I64).into(),
                    false => clamp(b, value, is_signed, low, high).into(),
                }
            }
            Node::Position(ref position) => self.position(b, position).into(),
            Node::Within { ref position, low, high } => self.within(b, position, low, high).into(),
            Node::Constant(element, ref bytes) => element.constant(b, bytes),
            Node::Load(ref access) => self.load(b, access),
            Node::Apply(operation, ref operands) => self.apply(b, id, operation, operands),
            Node::Choose { ref position, ref cases } => self.choose(b, position, cases),
            Node::Result(tuple, k) => self.evaluate(b, tuple)[k],
            Node::Kept(row) => self.kept(b, row),
            Node::Call(region, ref arguments) => {
                let arguments = self.scalars(b, arguments);
                return (self.call)(b, self.places, self.graph.regions[region], &arguments).into();
            }
            Node::Reduction(reduction) => return self.reduction_loop(b, reduction),
            Node::Tuple(ref members) => return self.scalars(b, members),
            Node::Row { value, variable, element } => {
                self.fill_row(b, id, value, variable, element);
                return Scalars::new();
            }
        };
        smallvec![scalar]
    }

    pub(super) fn position(&mut self, b: &mut Builder, position: &Affine) -> Value {
        let (mut sum, mut constant) = (None, position.constant);
        for &(term, factor) in &position.terms {
            let term = self.scalar(b, term).re;
            if let Some(known) = b.as_int(term) {
                constant = constant.wrapping_add(known.wrapping_mul(factor));
            } else {
                let scaled = b.binary_int(Binary::Mul, term, factor);
                sum = Some(sum.map_or(scaled, |sum| b.add(sum, scaled)));
            }
        }
        let constant = b.index(constant);
        sum.map_or(constant, |sum| b.add(sum, constant))
    }

    fn divide(&mut self, b: &mut Builder, op: Binary, dividend: &Affine, divisor: i64) -> Scalar {
        let dividend = self.position(b, dividend);
        b.binary_int(op, dividend, divisor).into()
    }

    fn range(&self, position: &Affine) -> (i64, i64) {
        position.range(|term| match self.graph[term] {
            Node::Variable(variable) => (self.binding(variable).low, self.binding(variable).high),
            _ => self.graph.term_range(term),
        })
    }

    fn within(&mut self, b: &mut Builder, position: &Affine, low: i64, high: i64) -> Value {
        let (least, greatest) = self.range(position);
        if greatest < low || high < least || low <= least && greatest <= high {
            return b.bool(low <= least && greatest <= high);
        }
        let position = self.position(b, position);
        let [first, last, span] = [low, high, high - low].map(|bound| b.index(bound));
        if low == high {
            b.eq(position, first)
        } else if greatest <= high {
            b.le(first, position)
        } else if low <= least {
            b.le(position, last)
        } else {
            let offset = b.sub(position, first);
            b.compare(Comparison::LeU, offset, span)
        }
    }

    /// Branches on a uniform position, and otherwise selects among the cases that can be reached.
    fn choose(&mut self, b: &mut Builder, position: &Affine, cases: &[Case]) -> Scalar {
        let (low, high) = self.range(position);
        let number = |at: i64| cases.partition_point(|case| case.start <= at).saturating_sub(1);
        let cases = &cases[number(low)..=number(high)];
        let position = self.position(b, position);
        if cases.len() > 1 && !b.is_varying(position) {
            return self.branch(b, position, cases);
        }
        self.select(b, position, cases)
    }

    /// Where the cases are long, most vectors meet only one, so each half is skipped if it can be.
    fn select(&mut self, b: &mut Builder, position: Value, cases: &[Case]) -> Scalar {
        let (first, count) = (cases[0], cases.len() as i64);
        if count > 2 && cases[cases.len() - 1].start - first.start >= MIN_SKIPPED_LEN * count {
            let (left, right) = cases.split_at(cases.len() / 2);
            let (boundary, element) = (b.index(right[0].start), first.element);
            let (is_left, mut parts) =
                (b.lt(position, boundary), Vec::from_iter(element.constant(b, &[]).parts()));
            for (is_met, half) in [(is_left, left), (b.not(is_left), right)] {
                parts =
                    b.if_any(is_met, &parts, |b| self.select(b, position, half).parts().collect());
            }
            return element.assemble(|part| parts[part]);
        }
        let value = self.scalar(b, first.value);
        cases[1..].iter().fold(value, |other, case| {
            let (guard, value) = (self.scalar(b, case.guard).re, self.scalar(b, case.value));
            Scalar::select(b, guard, value, other)
        })
    }

    /// Runs `body` in a branch where `guard` holds.
    pub(super) fn assuming<T>(
        &mut self,
        b: &mut Builder,
        guard: Id,
        body: impl FnOnce(&mut Self, &mut Builder) -> T,
    ) -> T {
        let outer = self.assumed.replace(Vec::new());
        self.remember(guard, smallvec![b.bool(true).into()]);
        let outcome = body(self, b);
        for id in std::mem::replace(&mut self.assumed, outer).into_iter().flatten() {
            self.known[id.index()] = None;
        }
        outcome
    }

    fn branch(&mut self, b: &mut Builder, position: Value, cases: &[Case]) -> Scalar {
        if let [case] = cases {
            return self.assuming(b, case.guard, |this, b| this.scalar(b, case.value));
        }
        let (left, right) = cases.split_at(cases.len() / 2);
        let boundary = b.index(right[0].start);
        let is_left = b.lt(position, boundary);
        let parts = b.branch(is_left, &mut |b, is_left| {
            self.branch(b, position, if is_left { left } else { right }).parts().collect()
        });
        Scalar { re: parts[0], im: parts.get(1).copied() }
    }

    /// The address and the mask of an access, unless it never happens.
    pub(super) fn locate(
        &mut self,
        b: &mut Builder,
        access: &Access,
    ) -> Option<(Value, Option<Value>)> {
        let guard = access.guard.map(|guard| self.scalar(b, guard).re);
        let holds = guard.and_then(|guard| b.as_constant(guard));
        (holds != Some(0))
            .then(|| (self.position(b, &access.address), guard.filter(|_| holds.is_none())))
    }

    fn load(&mut self, b: &mut Builder, access: &Access) -> Scalar {
        let (element, tensor) = (access.element, access.tensor);
        let Some((address, mask)) = self.locate(b, access) else { return element.constant(b, &[]) };
        let buffer = match (self.places.get(tensor), b.as_int(address)) {
            (Some(Place::Registers(scalars)), Some(at)) => {
                return scalars
                    .get(at as usize)
                    .copied()
                    .unwrap_or_else(|| element.constant(b, &[]));
            }
            (Some(Place::Registers(scalars)), None) if scalars.len() == 1 => return scalars[0],
            (Some(Place::Registers(scalars)), None) => {
                self.spills.get(&tensor).copied().unwrap_or_else(|| spill(b, scalars, element))
            }
            _ => self.places.buffer(b, tensor),
        };
        element.load(b, buffer, address, mask)
    }

    /// Stores the tensors in registers that `roots` index by anything but the variables `unrolled`.
    pub(super) fn spill_operands(&mut self, b: &mut Builder, roots: &[Id], unrolled: Mask) {
        for id in self.graph.reachable(roots) {
            if let Node::Load(Access { tensor, element, ref address, .. }) = self.graph[id]
                && let Some(Place::Registers(scalars)) = self.places.get(tensor)
                && scalars.len() > 1
            {
                let is_constant = |&(term, _): &(Id, i64)| {
                    !matches!(self.graph[term], Node::Clamped { .. })
                        && self.graph.mask(term) & !unrolled == 0
                };
                if !address.terms.iter().all(is_constant) {
                    self.spills.entry(tensor).or_insert_with(|| spill(b, scalars, element));
                }
            }
        }
    }

    fn kept(&mut self, b: &mut Builder, row: Id) -> Scalar {
        let Node::Row { value, variable, element } = self.graph[row] else { unreachable!("a row") };
        match self.recall(b, row).and(self.rows.get(&row)) {
            Some(&buffer) => element.load(b, buffer, self.binding(variable).value, None),
            None => self.scalar(b, value),
        }
    }
}

fn spill(b: &mut Builder, scalars: &[Scalar], element: Element) -> Buffer {
    let buffer = b.scratch(scalars.len() * element.bytes());
    element.store_all(b, buffer, scalars);
    buffer
}

/// Clamps in the value's own width, so that a gather's indices can stay narrow.
fn clamp(b: &mut Builder, value: Value, is_signed: bool, low: i64, high: i64) -> Value {
    let fits = i32::try_from(low).is_ok() && i32::try_from(high).is_ok();
    let value = match (fits, is_signed) {
        (true, _) => value,
        (false, true) => b.convert(value, Type::I64),
        (false, false) => b.convert_unsigned(value, Type::I64),
    };
    let value = if is_signed { value } else { b.binary_int(Binary::MinU, value, high) };
    b.clamp_index(value, low, high)
}
