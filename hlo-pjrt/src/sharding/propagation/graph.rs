//! The values of a function as nodes, and its ops as links between them.

use std::collections::BTreeMap;
use std::iter::zip;

use hlo_ops::dialects::sdy::{self, ManualComputation};
use hlo_ops::dialects::stablehlo::{self, AnyOp};
use hlo_ops::ir::{Attribute, Diagnostic, Op, OpId, Region, SymbolTable, Value, ValueId, Values};
use hlo_ops::traits;
use rustc_hash::{FxHashMap, FxHashSet};

use super::link::{Class, Link};
use super::rule::{Rule, is_annotation, is_elementwise};
use crate::sharding::annotation::{self, Annotation, Reader, TO_SHARD, TO_WHOLE};
use crate::sharding::{calls, rank};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

pub(super) struct Graph<'a, 'm> {
    pub nodes: Vec<Annotation>,
    pub links: Vec<Link>,
    pub of_value: FxHashMap<ValueId, usize>,
    pub reader: &'a mut Reader,
    symbols: SymbolTable<'m>,
    /// The nodes that have their own annotation, or are shared by the values of a loop.
    settled: FxHashSet<usize>,
    /// Constants and spread scalars. Each use has its own node, so that unrelated users stay so.
    cheap: FxHashSet<ValueId>,
    groups: BTreeMap<i64, Vec<Value<'m>>>,
    /// The decompositions that are being walked.
    entered: Vec<OpId>,
}

impl<'a, 'm> Graph<'a, 'm> {
    pub fn new(reader: &'a mut Reader, symbols: SymbolTable<'m>) -> Self {
        Self {
            nodes: Vec::new(),
            links: Vec::new(),
            of_value: FxHashMap::default(),
            reader,
            symbols,
            settled: FxHashSet::default(),
            cheap: FxHashSet::default(),
            groups: BTreeMap::new(),
            entered: Vec::new(),
        }
    }

    /// A new node for a tensor like `value`, which is open if it has no annotation.
    pub fn node(&mut self, like: Value<'_>, annotation: Option<Annotation>) -> usize {
        self.settled.extend(annotation.is_some().then_some(self.nodes.len()));
        self.nodes.push(annotation.unwrap_or_else(|| Annotation::whole(rank(like.ty()), true)));
        self.nodes.len() - 1
    }

    pub fn define(&mut self, value: Value<'_>, annotation: Option<Annotation>) -> usize {
        let node = self.node(value, annotation);
        self.of_value.insert(value.id(), node);
        node
    }

    /// The node for a use of `value`.
    fn used(&mut self, value: Value<'_>) -> usize {
        match self.of_value.get(&value.id()) {
            Some(&node) if !self.cheap.contains(&value.id()) => node,
            _ => self.node(value, None),
        }
    }

    /// The link that ties `target` to `sources`, all of one shape.
    pub fn edge(&mut self, sources: &[Value<'_>], target: usize) -> Option<Link> {
        let shape = sources.first()?.ty().static_shape()?;
        let mut nodes = Vec::from_iter(sources.iter().map(|&source| self.used(source)));
        nodes.push(target);
        nodes.iter().all(|&node| self.nodes[node].cuts.len() == shape.len()).then(|| Link {
            rule: Rule::identity(shape, nodes.len()),
            nodes,
            operands: sources.len(),
            class: Class::Passing,
            shares_operands: false,
        })
    }

    fn add_edge(&mut self, sources: &[Value<'_>], target: usize) {
        let edge = self.edge(sources, target);
        self.links.extend(edge);
    }

    /// Adds the body of a function whose arguments have nodes.
    pub fn add_function(&mut self, body: Region<'m>) -> Result {
        self.add_region(body)?;
        for members in std::mem::take(&mut self.groups).into_values() {
            let node = self.node(members[0], None);
            if members.iter().all(|member| member.ty().dims() == members[0].ty().dims()) {
                self.add_edge(&members, node);
            }
        }
        Ok(())
    }

    fn add_region(&mut self, region: Region<'m>) -> Result {
        region.ops().try_for_each(|op| self.add_op(op))
    }

    fn add_op(&mut self, op: Op<'m>) -> Result {
        if let Some(manual) = op.cast::<ManualComputation>() {
            return self.add_manual(manual);
        }
        let stated = self.reader.of_results(op)?;
        let mut results = Vec::new();
        for (position, result) in op.results().iter().enumerate() {
            let stated = stated.get(position).zip(result.ty().static_shape());
            let stated = stated.map(|(it, shape)| it.clone().with_rank(shape.len(), op));
            results.push(self.define(result, stated.transpose()?));
        }
        if let (Some(group), Some(member)) = (annotation::group(op), op.operands().get(0)) {
            self.cheap.remove(&member.id());
            self.groups.entry(group).or_default().push(member);
        }
        if let (Some(operand), [only]) = (op.operands().get(0), &stated[..])
            && is_annotation(op)
        {
            self.impose(op, operand, only);
        }
        if calls(op, TO_SHARD) || calls(op, TO_WHOLE) {
            self.open_manual_side(op);
        }
        if stated.is_empty() && self.is_cheap(op) {
            self.cheap.extend(op.results().ids());
        } else if let Some(rule) = Rule::of(op) {
            let mut nodes = Vec::from_iter(op.operands().iter().map(|operand| self.used(operand)));
            nodes.extend(results);
            let is_shared = |it: Value<'_>| {
                it.uses().len() > 1 && rank(it.ty()) > 0 && !self.cheap.contains(&it.id())
            };
            let shares_operands = op.operands().iter().any(is_shared);
            self.links.push(Link {
                rule,
                nodes,
                operands: op.operands().len(),
                class: class(op),
                shares_operands,
            });
        } else {
            self.add_control_flow(op, &results)?;
        }
        Ok(())
    }

    fn is_cheap(&self, op: Op<'_>) -> bool {
        let mut operands = op.operands().iter();
        match op.cast() {
            Some(AnyOp::Constant(_) | AnyOp::Iota(_)) => true,
            Some(AnyOp::BroadcastInDim(_)) if rank(op.operands().at(0).ty()) == 0 => true,
            Some(AnyOp::BroadcastInDim(_) | AnyOp::Slice(_) | AnyOp::Reshape(_)) => {
                operands.all(|it| self.cheap.contains(&it.id()))
            }
            _ => {
                op.is::<sdy::Constant>()
                    || (op.has_trait(traits::ELEMENTWISE)
                        && operands.all(|it| self.cheap.contains(&it.id())))
            }
        }
    }

    /// A closed constraint holds for its operand too, unless that has or is given another.
    fn impose(&mut self, op: Op<'_>, value: Value<'_>, annotation: &Annotation) {
        let Some(&node) = self.of_value.get(&value.id()) else { return };
        if annotation.open.contains(&true) || self.settled.contains(&node) {
            return;
        }
        let mut disagrees = |user: Op<'_>, position: usize| {
            let theirs = match user.cast::<ManualComputation>() {
                Some(manual) => self.reader.read(user, manual.in_shardings()),
                None if is_annotation(user) => self.reader.of_results(user),
                None => return false,
            };
            theirs.is_ok_and(|theirs| theirs.get(position).is_some_and(|it| it != annotation))
        };
        if !value.uses().any(|it| disagrees(it.user, it.position))
            && let Ok(annotation) = annotation.clone().with_rank(rank(value.ty()), op)
        {
            self.nodes[node] = annotation;
            self.settled.insert(node);
        }
    }

    /// Without Shardy, the inner side of a boundary is marked as manual, which says nothing of other axes.
    fn open_manual_side(&mut self, op: Op<'_>) {
        let inner = if calls(op, TO_SHARD) { op.results() } else { op.operands() };
        if let Some(&node) = inner.ids().first().and_then(|value| self.of_value.get(value)) {
            self.nodes[node].open.fill(true);
        }
    }

    fn add_control_flow(&mut self, op: Op<'m>, results: &[usize]) -> Result {
        let (mut sources, mut bodies): (Vec<Values<'m>>, Vec<Region<'m>>) =
            (Vec::new(), Vec::new());
        match op.cast() {
            Some(AnyOp::While(op)) => {
                for region in op.regions() {
                    self.of_value.extend(
                        zip(region.arguments().ids(), results).map(|(&value, &node)| (value, node)),
                    );
                }
                sources.extend([op.operands(), op.body().yielded()]);
                bodies.extend(op.regions());
            }
            Some(AnyOp::Case(_) | AnyOp::If(_)) => {
                sources.extend(op.regions().map(Region::yielded));
                bodies.extend(op.regions());
            }
            Some(AnyOp::OptimizationBarrier(_)) => sources.push(op.operands()),
            _ => {
                let Some(body) = self.called_body(op) else { return Ok(()) };
                for (argument, operand) in zip(body.arguments(), op.operands()) {
                    let node = self.define(argument, None);
                    self.add_edge(&[operand], node);
                }
                sources.push(body.yielded());
                bodies.push(body);
            }
        }
        self.settled.extend(results);
        for body in bodies {
            self.entered.extend(body.parent().map(Op::id));
            self.add_region(body)?;
            self.entered.pop();
        }
        for (position, &result) in results.iter().enumerate() {
            self.add_edge(
                &Vec::from_iter(sources.iter().filter_map(|it| it.get(position))),
                result,
            );
        }
        Ok(())
    }

    /// The region that an op runs once on its operands.
    fn called_body(&self, op: Op<'m>) -> Option<Region<'m>> {
        let owner = match op.attribute("decomposition") {
            Some(Attribute::Symbol(name)) if op.is::<stablehlo::Composite>() => {
                self.symbols.get(name.root())?
            }
            _ => op.is::<sdy::NamedComputation>().then_some(op)?,
        };
        owner
            .regions()
            .next()
            .filter(|body| body.entry().is_some() && !self.entered.contains(&owner.id()))
    }

    fn add_manual(&mut self, op: ManualComputation<'m>) -> Result {
        let (body, manual) = (op.body(), self.reader.boundary(op)?.manual);
        let (entries, exits) =
            (self.reader.read(*op, op.in_shardings())?, self.reader.read(*op, op.out_shardings())?);
        let mut crossings = Vec::new();
        for ((operand, tile), entry) in zip(zip(op.operands(), body.arguments()), entries.iter()) {
            self.impose(*op, operand, entry);
            let outer = self.node(operand, Some(entry.clone().with_rank(rank(operand.ty()), *op)?));
            self.add_edge(&[operand], outer);
            let inner =
                Annotation { barred: manual.clone(), ..Annotation::whole(rank(tile.ty()), true) };
            crossings.push(([operand, tile], [outer, self.define(tile, Some(inner))]));
        }
        let has_free_axes = manual.count() < self.reader.devices;
        if has_free_axes {
            self.add_region(body)?;
        }
        for ((result, tile), exit) in zip(zip(op.results(), body.yielded()), exits.iter()) {
            let outer = self.define(result, Some(exit.clone().with_rank(rank(result.ty()), *op)?));
            let inner =
                Annotation { barred: manual.clone(), ..Annotation::whole(rank(tile.ty()), true) };
            let inner = self.node(tile, Some(inner));
            self.add_edge(&[tile], inner);
            crossings.push(([tile, result], [inner, outer]));
        }
        for (values, nodes) in crossings {
            if let [Some(from), Some(to)] = values.map(|value| value.ty().static_shape()) {
                let (rule, nodes) = (Rule::boundary([from, to]), nodes.to_vec());
                self.links.push(Link {
                    rule,
                    nodes,
                    operands: 1,
                    class: Class::Passing,
                    shares_operands: false,
                });
            }
        }
        Ok(())
    }
}

fn class(op: Op<'_>) -> Class {
    match op.cast() {
        _ if is_elementwise(op) => Class::Elementwise,
        Some(AnyOp::Reshape(_) | AnyOp::Transpose(_)) => Class::Passing,
        Some(AnyOp::DynamicSlice(_) | AnyOp::DynamicUpdateSlice(_)) => Class::DynamicSlice,
        Some(AnyOp::BroadcastInDim(_)) => Class::Broadcast,
        _ => Class::Other,
    }
}
