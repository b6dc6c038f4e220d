//! Divides a chain's outputs into those that one loop can compute together.
//!
//! A gradient has two stages: the last products of the backward pass need what the rest of the program
//! makes of the forward one. The second stage then computes the forward values again.

use std::iter::successors;
use std::mem::take;

use hlo_ops::dialects::stablehlo::DotGeneral;
use hlo_ops::ir::{Op, OpId, Value, ValueId};
use rustc_hash::FxHashSet;

use super::chain::Chain;
use crate::analysis::shape::{bytes_of, len_of};
use crate::analysis::steps;
use crate::analysis::structure::reads;

/// Up to this size, keeping a tensor in the last-level cache is quicker than computing it again.
const MAX_KEPT_BYTES: usize = 16 << 20;
/// An element of a product with longer sums costs more than storing it and reading it back.
const MAX_REPEATED_STEPS: f64 = 256.0;

#[derive(Default)]
pub(super) struct Stage {
    /// In the order of the program. The loops take the place of the last.
    pub outputs: Vec<OpId>,
    /// The ops that stand before that one, but need an earlier output.
    pub delayed: Vec<OpId>,
}

/// `None` if there would be several stages, and computing the `first` product again does not pay.
pub(super) fn split(first: Op<'_>, chain: &Chain) -> Option<Vec<Stage>> {
    let (mut stages, mut stage, mut left) = (Vec::new(), Stage::default(), chain.outputs.len());
    // The results of the stage, what depends on those, and the ops for that since the last output.
    let (mut made, mut late, mut waiting) =
        (FxHashSet::default(), FxHashSet::<ValueId>::default(), Vec::new());
    let mut ops = successors(Some(first), |op| op.next());
    while left > 0 {
        let op = ops.next()?;
        let is_output = chain.outputs.contains(&op.id());
        let is_inside = is_output || chain.members.contains(&op.id());
        let must_wait = |value: Value<'_>| {
            late.contains(&value.id())
                || made.contains(&value.id()) && !(is_inside && chain.is_member(value))
        };
        let is_late = !made.is_empty() && reads(op).any(must_wait);
        if is_late && (is_output || !op.is_pure()) {
            is_cheap_to_repeat(first).then_some(())?;
            stages.push(take(&mut stage));
            (made, late, waiting) = Default::default();
        } else if is_late {
            late.extend(op.results().ids());
            waiting.push(op.id());
        }
        if is_output {
            made.insert(op.results().ids()[0]);
            stage.outputs.push(op.id());
            stage.delayed.append(&mut waiting);
            left -= 1;
        }
    }
    stages.push(stage);
    // A gradient has a stage or two. More would repeat the chain's start again and again.
    let products =
        chain.members.iter().map(|&id| first.module().op(id)).filter(|op| op.is::<DotGeneral>());
    let are_cheap = || products.into_iter().all(is_cheap_to_repeat);
    (stages.len() == 1 || stages.len() <= 3 && are_cheap()).then_some(stages)
}

fn is_cheap_to_repeat(product: Op<'_>) -> bool {
    let result = product.results().at(0);
    let read = product.operands().iter().map(len_of).fold(0, usize::saturating_add);
    bytes_of(result) > MAX_KEPT_BYTES
        && steps(product) <= MAX_REPEATED_STEPS
        && read <= len_of(result) / 2
}
