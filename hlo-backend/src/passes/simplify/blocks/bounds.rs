//! Checks, on each call, the bound on the inputs that skipping relies on.
//!
//! Loops that skip add in another order than those that do not. So each element of an output chooses
//! between them by its own inputs alone, and no other batch or head can change its bits.

use hlo_ops::dialect::OpDef;
use hlo_ops::dialects::stablehlo::ComparisonDirection::Le;
use hlo_ops::dialects::stablehlo::{Abs, And, Maximum, Reduce};
use hlo_ops::ir::{Diagnostic, ElementType, ValueId};

use super::chain::Labels;
use super::graph::{Graph, Node};
use super::masks::Masked;
use crate::edit::{Replacer, dims};

type Result<T> = std::result::Result<T, Diagnostic>;

pub(super) struct Verdicts {
    /// For each output, booleans along some of its axes: whether all that they depend on is within the
    /// bound. A NaN is not.
    pub outputs: Vec<Node>,
    /// Whether they all hold.
    pub all: ValueId,
}

pub(super) fn check(emit: &mut Replacer<'_>, graph: &Graph, masked: &Masked) -> Result<Verdicts> {
    let mut outputs: Vec<Node> = Vec::new();
    for output in graph.outputs.iter().map(|&it| &graph.nodes[it]) {
        let own = output.labels.iter().copied().zip(emit.shape(output.value)?);
        let (labels, shape): (Labels, Vec<_>) = own
            .filter(|(label, _)| label.is_some_and(|it| masked.independent.contains(&it)))
            .unzip();
        let value = match outputs.iter().find(|it| it.labels == labels) {
            Some(earlier) => earlier.value,
            None => verdict(emit, graph, masked, &labels, &shape)?,
        };
        outputs.push(Node { value, labels, operands: None, is_member: false });
    }
    let first = &outputs[0];
    let all = reduce(emit, And::def(), 1, first.value, 0..first.labels.len())?;
    Ok(Verdicts { outputs, all })
}

fn verdict(
    emit: &mut Replacer<'_>,
    graph: &Graph,
    masked: &Masked,
    labels: &[Option<usize>],
    shape: &[usize],
) -> Result<ValueId> {
    let mut all = emit.integer(ElementType::I1, shape, 1)?;
    for input in masked.bounded.iter().map(|&it| &graph.nodes[it]) {
        let place = |dim: usize| labels.iter().position(|&it| it == input.labels[dim]);
        let (magnitudes, own) = (emit.apply(Abs::def(), [input.value])?, 0..input.labels.len());
        let others = own.clone().filter(|&dim| place(dim).is_none());
        let largest = reduce(emit, Maximum::def(), 0, magnitudes, others)?;
        // The bound may be infinite in the input's own type.
        let largest = emit.convert(largest, &ElementType::F64)?;
        let bound = emit.integer_like(largest, masked.bound.into())?;
        let is_within = emit.compare(largest, Le, bound)?;
        all =
            emit.with_spread(And::def(), all, is_within, &Vec::from_iter(own.filter_map(place)))?;
    }
    Ok(all)
}

fn reduce(
    emit: &mut Replacer<'_>,
    op: &'static OpDef,
    initial: i128,
    value: ValueId,
    dimensions: impl IntoIterator<Item = usize>,
) -> Result<ValueId> {
    let initial = emit.integer(emit.element(value), &[], initial)?;
    let scalar = emit.builder.ty(initial).clone();
    let body =
        emit.region(vec![scalar; 2], |emit, pair| Ok(vec![emit.apply(op, [pair[0], pair[1]])?]))?;
    emit.value(Reduce::build(&[value], &[initial], &dims(dimensions), body))
}
