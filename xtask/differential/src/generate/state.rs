//! Loops that change a few tensors of one type step by step, and also read what those were before.
//!
//! The compiler wants to do each step in place, and to call kernels for some from within the loop's
//! own code. These programs give it every chance to overwrite what is still needed.

use hlo_ops::dialects::stablehlo::{
    Add, BroadcastInDim, Case, Compare, ComparisonDirection, Convert, DynamicSlice,
    DynamicUpdateSlice, Maximum, OptimizationBarrier, Reduce, Remainder, ReplicaId, Reshape,
    Reverse, Select,
};
use hlo_ops::ir::{ElementType, ValueId};

use super::Generator;
use super::control::{CARRIED, block, counted_loop};
use super::data::SMALL;
use super::reduction::sort_by_first;
use crate::program::Fidelity;

/// Loops and branches are opened only inside fewer than this many.
const MAX_DEPTH: usize = 3;
/// An elementwise op on this many elements is left to a kernel with threads.
const LARGE: usize = 34_000;

pub(super) fn machine(this: &mut Generator) -> Option<()> {
    (this.depth == 0).then_some(())?;
    let first = this.pick_plain(Fidelity::Equal)?;
    let (shape, element) = (this.shape(first), this.element_of(first));
    (!shape.is_empty() && !shape.contains(&0)).then_some(())?;
    let mut state = vec![this.tame(first, SMALL)?];
    for _ in 0..this.random.usize(..3) {
        let other = this.input(&shape, &element);
        state.push(this.tame(other, SMALL)?);
    }
    counted_loop(this, state, &steps).map(drop)
}

/// Takes some steps from `state`, and gives the state after them.
fn steps(this: &mut Generator, counter: ValueId, state: &[ValueId]) -> Option<Vec<ValueId>> {
    let (mut state, mut history) = (state.to_vec(), state.to_vec());
    this.depth += 1;
    for _ in
        0..this.random.usize(..8 - this.depth.min(MAX_DEPTH) * 2) + usize::from(this.depth == 1)
    {
        let (at, other) = (this.random.usize(..state.len()), this.choose(&history));
        match this.random.usize(..8) {
            0 => state.swap(0, at),
            1 | 2 if this.depth < MAX_DEPTH => {
                state = nested(this, counter, &state).unwrap_or(state)
            }
            _ => state[at] = step(this, counter, state[at], other).unwrap_or(state[at]),
        }
        history.extend(&state);
    }
    this.depth -= 1;
    Some(state)
}

fn nested(this: &mut Generator, counter: ValueId, state: &[ValueId]) -> Option<Vec<ValueId>> {
    if this.random.usize(..3) == 0 {
        return counted_loop(this, state.to_vec(), &steps);
    }
    let count = this.random.usize(2..4);
    let index = below(this, counter, count)?;
    let branches = (0..count).map(|_| this.region(&[], |this, _| steps(this, counter, state)));
    let branches = branches.collect::<Option<Vec<_>>>()?;
    this.emit(Case::build(index, &branches), &[CARRIED])
}

/// A number below `limit` that changes from trip to trip. Now and then the host has a part in it.
fn below(this: &mut Generator, counter: ValueId, limit: usize) -> Option<ValueId> {
    let offset = match this.random.usize(..6) {
        0 => {
            let replica = this.helper(ReplicaId::build(), CARRIED)?;
            this.helper(Convert::build(replica).result_element(ElementType::I32), CARRIED)?
        }
        offset => this.scalar(offset as f64, &ElementType::I32)?,
    };
    let sum = this.helper(Add::build(counter, offset), CARRIED)?;
    let limit = this.scalar(limit as f64, &ElementType::I32)?;
    this.helper(Remainder::build(sum, limit), CARRIED)
}

/// What becomes of `value`, perhaps with elements of `other`.
fn step(this: &mut Generator, counter: ValueId, value: ValueId, other: ValueId) -> Option<ValueId> {
    let shape = this.shape(value);
    match this.random.usize(..14) {
        0..4 => update(this, counter, value, other),
        4 => {
            let flat = [shape.iter().product()];
            let [value, other] = [value, other]
                .map(|it| this.helper(Reshape::build(it).result_shape(&flat), CARRIED));
            let updated = update(this, counter, value?, other?)?;
            this.helper(Reshape::build(updated).result_shape(&shape), CARRIED)
        }
        5 => {
            let (updated, two) = (update(this, counter, value, other)?, below(this, counter, 2)?);
            let test =
                this.helper(Compare::build(two, counter, ComparisonDirection::Lt), CARRIED)?;
            let [then, otherwise] = this.choose(&[[updated, value], [value, updated]]);
            this.helper(Select::build(test, then, otherwise), CARRIED)
        }
        6 => this.helper(Maximum::build(value, other), CARRIED),
        7 => {
            let dimensions = this.subset(shape.len());
            this.helper(Reverse::build(other, &dimensions), CARRIED)
        }
        8 | 9 => sort_by_first(this, &[value]).and(this.scope.last().copied()),
        10 => this.helper(OptimizationBarrier::build(&[value]), CARRIED),
        11 if this.random.usize(..4) == 0 => large(this, value, other),
        _ => {
            this.scope.extend([other, value]);
            Some(block(this, &[value])?[0])
        }
    }
}

/// `value` with a window of `other` in it.
fn update(
    this: &mut Generator,
    counter: ValueId,
    value: ValueId,
    other: ValueId,
) -> Option<ValueId> {
    let shape = this.shape(value);
    let sizes = Vec::from_iter(shape.iter().map(|&size| match this.random.usize(..3) {
        0 => 1,
        1 => size as i64,
        _ => this.random.i64(1..=size as i64),
    }));
    let mut corner = || shape.iter().map(|&size| below(this, counter, size)).collect();
    let [from, to]: [Option<Vec<_>>; 2] = [corner(), corner()];
    let window = this.helper(DynamicSlice::build(other, &from?, &sizes), CARRIED)?;
    this.helper(DynamicUpdateSlice::build(value, window, &to?), CARRIED)
}

/// The maximum of the two, found in many copies of them.
fn large(this: &mut Generator, value: ValueId, other: ValueId) -> Option<ValueId> {
    let (shape, element) = (this.shape(value), this.element_of(value));
    let wide = [&[LARGE.div_ceil(shape.iter().product())], &shape[..]].concat();
    let dimensions = Vec::from_iter(1..wide.len() as i64);
    let [value, other] = [value, other]
        .map(|it| this.helper(BroadcastInDim::build(it, &dimensions).result_shape(&wide), CARRIED));
    let copies = this.helper(Maximum::build(value?, other?), CARRIED)?;
    let start = this.scalar(0.0, &element)?;
    let parameter = this.scalar_parameter(start);
    let body = this.region(&[parameter.clone(), parameter], |this, pair| {
        this.insert(Maximum::build(pair[0], pair[1]))
    })?;
    this.helper(Reduce::build(&[copies], &[start], &[0], body), CARRIED)
}
