//! The ops between some products and the next, and the axes along which they can be cut.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::{Add, DotGeneral, Reduce};
use hlo_ops::ir::{Block, ElementType, Op, OpId, Value, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::tiling::MAX_UNCUT_BYTES;
use crate::analysis::index_map::{Coordinate, IndexMap};
use crate::analysis::kind::commutative_operation;
use crate::analysis::shape::{bytes_of, len_of, shape_of};
use crate::analysis::structure::captures;

/// A longer chain is given up, which keeps the pass linear.
const MAX_OPS: usize = 256;
/// How far back from the chain another first product is looked for.
const MAX_DEPTH: usize = 6;

/// For each dimension of a value, the axis that it runs along, if any.
pub(super) type Labels = SmallVec<[Option<usize>; 6]>;

/// A dimension of the first product's result.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub length: usize,
    pub freedom: Freedom,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Freedom {
    /// Every op treats each index on its own, or is an output that adds them up.
    Cuttable,
    /// Some op needs a reduction over all of it, as a softmax does.
    Reduced,
    /// It is reshaped, or meets another axis.
    Fixed,
}

/// A value is *large* if it has as many elements as the first product's result. None leaves the chain.
pub(super) struct Chain {
    /// The first products, and what follows from them up to the last products.
    pub members: FxHashSet<OpId>,
    /// The last products, and the members whose results other ops use.
    pub outputs: FxHashSet<OpId>,
    pub labels: FxHashMap<ValueId, Labels>,
    pub axes: Vec<Axis>,
}

impl Chain {
    pub fn from(first: Op<'_>) -> Option<Self> {
        let (module, start) = (first.module(), first.single_result().filter(|_| is_mapped(first))?);
        let is_large = |value: Value<'_>| len_of(value) >= len_of(start);
        let (reached, lasts) = reach(first)?;
        // What leads to no product and to no reduction of a large value is left as it is.
        let ends = reached.iter().map(|&id| module.op(id));
        let ends = ends.filter(|op| op.is::<Reduce>() && is_large(op.operands().at(0)));
        let mut pending = Vec::from_iter(ends.chain(lasts.iter().map(|&id| module.op(id))));
        let mut members = FxHashSet::default();
        while let Some(op) = pending.pop() {
            if lasts.contains(&op.id()) || members.insert(op.id()) {
                let producers = op.operands().iter().filter_map(Value::defining_op);
                pending.extend(producers.filter(|it| reached.contains(&it.id())));
            }
        }
        let is_inside = |op: Op<'_>| members.contains(&op.id()) || lasts.contains(&op.id());
        let result = |&id: &OpId| module.op(id).results().at(0);
        let leaving = members.iter().filter(|id| result(id).uses().any(|it| !is_inside(it.user)));
        let outputs = FxHashSet::from_iter(leaving.chain(&lasts).copied());
        let fits = |id| {
            if lasts.contains(id) {
                len_of(result(id)) <= len_of(start)
            } else {
                !is_large(result(id))
            }
        };
        (!lasts.is_empty() && members.contains(&first.id()) && outputs.iter().all(fits))
            .then_some(())?;

        let freedom = |length| {
            if length > i32::MAX as usize / 2 { Freedom::Fixed } else { Freedom::Cuttable }
        };
        let axes = shape_of(start)
            .iter()
            .map(|&length| Axis { length, freedom: freedom(length) })
            .collect();
        let mut ops = Vec::from_iter(members.iter().chain(&lasts).map(|&id| module.op(id)));
        ops.sort_unstable_by_key(|op| op.id());
        let mut chain = Self { members, outputs, labels: FxHashMap::default(), axes };
        chain.label(start, &ops);
        ops.into_iter().for_each(|op| chain.restrict(op, len_of(start)));
        Some(chain)
    }

    pub fn is_member(&self, value: Value<'_>) -> bool {
        value.defining_op().is_some_and(|op| self.members.contains(&op.id()))
    }

    /// The labels that operand number `position` of `op` must have, given those of its `result`.
    pub fn operand_labels(&self, op: Op<'_>, position: usize, result: &Labels) -> Labels {
        let map = map_of(op, position);
        let mut labels: Labels = smallvec![None; map.operand_shape.len()];
        carried_dims(&map).for_each(|(own, dim)| labels[own] = result[dim]);
        // A reduction loop runs along what it does in the first member that it reads.
        let member = op.operands().iter().position(|operand| self.is_member(operand));
        let Some(member) = member else { return labels };
        let (theirs, known) = (map_of(op, member), &self.labels[&op.operands().ids()[member]]);
        for own in map.reduced_dims() {
            let is_same = |it: &Coordinate<'_>| Some(it) == map.coordinates().map(|all| &all[own]);
            let dim = theirs.coordinates().unwrap_or_default().iter().position(is_same);
            labels[own] = dim.and_then(|dim| known[dim]);
        }
        labels
    }

    /// Spreads the axes from `start` to the results of all `ops`, forwards and backwards.
    fn label(&mut self, start: Value<'_>, ops: &[Op<'_>]) {
        let mut links = Vec::new();
        for &op in ops {
            let result = op.results().at(0);
            self.labels.insert(result.id(), smallvec![None; shape_of(result).len()]);
            for (position, operand) in
                op.operands().iter().enumerate().filter(|it| self.is_member(it.1))
            {
                let map = map_of(op, position);
                links.extend(
                    carried_dims(&map).map(|(own, dim)| [(operand.id(), own), (result.id(), dim)]),
                );
            }
        }
        let own =
            shape_of(start).iter().enumerate().map(|(axis, &size)| (size > 1).then_some(axis));
        self.labels.insert(start.id(), own.collect());
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, links.len()) > links.len() {
            links.retain(|ends| {
                let known = ends.iter().find_map(|&(value, dim)| self.labels[&value][dim]);
                for &(value, dim) in ends {
                    self.labels
                        .entry(value)
                        .and_modify(|labels| labels[dim] = labels[dim].or(known));
                }
                known.is_none()
            });
        }
    }

    /// Takes from each axis the freedom that `op` does not allow.
    fn restrict(&mut self, op: Op<'_>, large: usize) {
        let (value, mut limits) = (op.results().at(0), Vec::new());
        let result = &self.labels[&value.id()];
        for axis in (0..self.axes.len()).filter(|&axis| self.axes[axis].length > 1) {
            let least = usize::from(self.is_member(value) && len_of(value) >= large);
            let count = result.iter().filter(|&&label| label == Some(axis)).count();
            limits.extend((!(least..=1).contains(&count)).then_some((axis, Freedom::Fixed)));
        }
        for (position, operand) in op.operands().iter().enumerate() {
            let (map, wanted) = (map_of(op, position), self.operand_labels(op, position, result));
            let lost = result
                .iter()
                .flatten()
                .filter(|&&axis| map.coordinates().is_none() && !wanted.contains(&Some(axis)));
            limits.extend(lost.map(|&axis| (axis, Freedom::Fixed)));
            if self.is_member(operand) {
                let odd =
                    wanted.iter().zip(&self.labels[&operand.id()]).filter(|pair| pair.0 != pair.1);
                limits.extend(
                    odd.flat_map(|(a, b)| a.iter().chain(b)).map(|&axis| (axis, Freedom::Fixed)),
                );
            }
            for axis in map.reduced_dims().filter_map(|own| wanted[own]) {
                if result.contains(&Some(axis)) {
                    limits.push((axis, Freedom::Fixed));
                } else if !self.is_final_sum(op) {
                    limits.push((axis, Freedom::Reduced));
                }
            }
        }
        for (axis, limit) in limits {
            self.axes[axis].freedom = self.axes[axis].freedom.max(limit);
        }
    }

    /// Whether `op` is a sum of floats that the chain does not need, so that its parts can be added later.
    fn is_final_sum(&self, op: Op<'_>) -> bool {
        use ElementType as Type;
        let result = op.results().at(0);
        let is_zero =
            |value: Value<'_>| value.as_constant().and_then(|it| it.floats()?.next()) == Some(0.0);
        let is_inside =
            |user: Op<'_>| self.members.contains(&user.id()) || self.outputs.contains(&user.id());
        matches!(result.ty().element(), Some(&(Type::F16 | Type::BF16 | Type::F32 | Type::F64)))
            && (op.is::<DotGeneral>()
                || reduces_by(op, Add::def())
                    && is_zero(op.operands().at(1))
                    && !result.uses().any(|it| is_inside(it.user)))
    }
}

/// The ops that the result of `first` flows into or meets, and the products at which large values end.
fn reach(first: Op<'_>) -> Option<(FxHashSet<OpId>, FxHashSet<OpId>)> {
    let large = len_of(first.results().at(0));
    let may_join =
        |op: Op<'_>| op.block().map(Block::id) == first.block().map(Block::id) && is_mapped(op);
    let (mut reached, mut lasts, mut pending) =
        (FxHashSet::default(), FxHashSet::default(), vec![first]);
    while let Some(op) = pending.pop() {
        if !reached.insert(op.id()) {
            continue;
        }
        (reached.len() <= MAX_OPS).then_some(())?;
        let value = op.results().at(0);
        for user in value.uses().map(|it| it.user).filter(|&user| may_join(user)) {
            if user.is::<DotGeneral>() {
                lasts.extend((len_of(value) >= large).then(|| user.id()));
            } else if !(len_of(value) + 1..large).contains(&len_of(user.results().at(0))) {
                // What grows along other dimensions than the chain's has left it.
                pending.push(user);
            }
        }
        let operands = op.operands().iter().filter(|_| !op.is::<DotGeneral>());
        let met = operands.filter(|&it| follows_product(it, large, MAX_DEPTH, &may_join));
        pending.extend(met.filter_map(Value::defining_op));
    }
    reached.is_disjoint(&lasts).then_some((reached, lasts))
}

/// Whether `value` comes from a product by way of at most `depth` values with `large` elements.
fn follows_product(
    value: Value<'_>,
    large: usize,
    depth: usize,
    may_join: &dyn Fn(Op<'_>) -> bool,
) -> bool {
    let op = value.defining_op().filter(|&op| len_of(value) >= large && may_join(op));
    op.is_some_and(|op| match op.is::<DotGeneral>() {
        true => bytes_of(value) > MAX_UNCUT_BYTES,
        false => {
            depth > 0
                && op.operands().iter().any(|it| follows_product(it, large, depth - 1, may_join))
        }
    })
}

/// Whether `op` only moves, adds, merges or reduces whole dimensions of its operands.
pub(super) fn is_mapped(op: Op<'_>) -> bool {
    let has_map = |position| IndexMap::of(op, position).is_some_and(|map| map.takes_whole_dims());
    op.single_result().is_some()
        && !op.operands().is_empty()
        && (0..op.operands().len()).all(has_map)
        && op.is_pure()
        && captures(op).is_empty()
}

pub(super) fn map_of(op: Op<'_>, position: usize) -> IndexMap<'_> {
    IndexMap::of(op, position).expect("only mapped ops are computed in blocks")
}

/// Each dimension of an operand that is a dimension of the result, with that one.
fn carried_dims(map: &IndexMap<'_>) -> impl Iterator<Item = (usize, usize)> {
    let pairs = (0..map.result_shape.len()).filter_map(|dim| Some((map.operand_dim(dim)?, dim)));
    pairs.filter(|&(own, dim)| map.operand_shape[own] == map.result_shape[dim])
}

/// Whether `op` is a `reduce` whose body only applies `combiner` to its two arguments.
pub(super) fn reduces_by(op: Op<'_>, combiner: &'static OpDef) -> bool {
    op.cast::<Reduce>().is_some_and(|op| {
        let applied = op.body().yielded().single().and_then(Value::defining_op);
        commutative_operation(op.body()).is_some()
            && applied.and_then(Op::def).is_some_and(|def| std::ptr::eq(def, combiner))
    })
}
