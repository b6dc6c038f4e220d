//! Infers the shardings that a program leaves open, as Shardy does.
//!
//! No value depends on the outcome: it decides only how results are handed out, how arguments are
//! asked for, and which device holds which part of an unreduced sum.

mod graph;
mod link;
mod rule;

use std::iter::zip;

use hlo_ops::dialects::func::Func;
use hlo_ops::ir::{Diagnostic, Dictionary, Value, ValueId};
use rustc_hash::FxHashMap;

use self::graph::Graph;
use self::link::{Link, Round};
pub(super) use self::rule::{Kind, Rule, is_annotation};
use super::annotation::{Annotation, Reader};
use super::cut::Cut;
use super::{Propagation, rank};

/// The shardings of a function and of the values in it.
pub(super) struct Shardings {
    pub parameters: Vec<Annotation>,
    pub results: Vec<Annotation>,
    nodes: Vec<Annotation>,
    of_value: FxHashMap<ValueId, usize>,
}

impl Shardings {
    /// Notes that `new` has taken the place of `old`.
    pub fn rename(&mut self, old: ValueId, new: ValueId) {
        if let Some(&node) = self.of_value.get(&old) {
            self.of_value.insert(new, node);
        }
    }

    /// How each dimension of `value` is cut, as far as that gives equal tiles.
    pub fn cuts(&self, value: Value<'_>) -> Vec<Cut> {
        let shape = value.ty().static_shape().unwrap_or_default();
        match self.of_value.get(&value.id()) {
            Some(&node) => {
                zip(&self.nodes[node].cuts, shape).map(|(cut, &size)| cut.dividing(size)).collect()
            }
            None => vec![Cut::WHOLE; shape.len()],
        }
    }
}

/// The calls in `function` have been inlined.
pub(super) fn run(
    function: Func<'_>,
    reader: &mut Reader,
    hints: &Propagation,
) -> Result<Shardings, Diagnostic> {
    let (mut graph, body) = (Graph::new(reader, function.module().symbols()), function.body());
    let (mut parameters, mut results, mut exits) = (Vec::new(), Vec::new(), Vec::new());
    for (position, argument) in body.arguments().iter().enumerate() {
        let stated = port(
            function,
            graph.reader,
            argument,
            position,
            function.arg_attrs(),
            &hints.to_parameters,
        )?;
        parameters.push(graph.define(argument, stated));
    }
    graph.add_function(body)?;
    for (position, value) in body.yielded().iter().enumerate() {
        let stated =
            port(function, graph.reader, value, position, function.res_attrs(), &hints.to_results)?;
        results.push(graph.node(value, stated));
        exits.extend(graph.edge(&[value], results[position]));
    }

    let Graph { mut nodes, links, of_value, .. } = graph;
    let mut users = vec![Vec::new(); nodes.len()];
    for (number, link) in links.iter().enumerate() {
        link.nodes.iter().for_each(|&node| users[node].push(number));
    }
    for round in Round::ALL {
        exits.iter().for_each(|exit| drop(exit.step(round, &mut nodes)));
        settle(&links, &users, round, &mut nodes);
        exits.iter().for_each(|exit| drop(exit.step(round, &mut nodes)));
    }

    let [parameters, results] =
        [(parameters, body.arguments()), (results, body.yielded())].map(|(ports, values)| {
            zip(ports, values)
                .map(|(node, value)| expressible(&nodes[node], value, &reader.axes))
                .collect()
        });
    Ok(Shardings { parameters, results, nodes, of_value })
}

/// What is given for an argument or a result. `None` if all of it is to be inferred.
fn port(
    function: Func<'_>,
    reader: &mut Reader,
    value: Value<'_>,
    position: usize,
    attributes: Option<Vec<&Dictionary>>,
    may_infer: &[bool],
) -> Result<Option<Annotation>, Diagnostic> {
    let may_infer = may_infer == [true] || may_infer.get(position) == Some(&true);
    let stated = attributes.and_then(|all| Some(reader.of_port(*function, all.get(position)?)));
    Ok(match stated.transpose()?.flatten() {
        Some(stated) => {
            let stated = stated.with_rank(rank(value.ty()), *function)?;
            Some(if may_infer { stated } else { stated.opened(false) })
        }
        None => (!may_infer).then(|| Annotation::whole(rank(value.ty()), false)),
    })
}

/// Steps through the links in order, and at once through those whose nodes have changed.
fn settle(links: &[Link], users: &[Vec<usize>], round: Round, nodes: &mut [Annotation]) {
    let (mut pending, mut is_pending) =
        (Vec::from_iter((0..links.len()).rev()), vec![true; links.len()]);
    while let Some(link) = pending.pop() {
        is_pending[link] = false;
        for node in links[link].step(round, nodes) {
            pending.extend(
                users[node].iter().filter(|&&user| !std::mem::replace(&mut is_pending[user], true)),
            );
        }
    }
}

/// As much of a sharding as a host can name: equal tiles, along whole `axes` if there is a mesh.
fn expressible(annotation: &Annotation, value: Value<'_>, axes: &[Cut]) -> Annotation {
    let mut annotation = annotation.clone();
    let shape = value.ty().static_shape().unwrap_or_default();
    for ((cut, &is_open), &size) in zip(zip(&mut annotation.cuts, &annotation.open), shape) {
        *cut = cut.dividing(size);
        if is_open && !axes.is_empty() {
            *cut = cut.finest(|major| is_made_of(major, axes));
        }
    }
    annotation
}

fn is_made_of(cut: &Cut, axes: &[Cut]) -> bool {
    cut.is_whole()
        || axes
            .iter()
            .any(|axis| cut.starts_with(axis) && is_made_of(&cut.minor(axis.count()), axes))
}
