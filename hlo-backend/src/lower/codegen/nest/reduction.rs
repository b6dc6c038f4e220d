//! The loops and steps of a reduction loop.
//!
//! A long sum of floats is cut into blocks, and blocks of blocks, each of which starts from nothing.
//! No number then takes more than about a hundred additions, however long the sum is.

use hlo_loops::{Builder, Value};

use super::NestEmitter;
use super::emit::Scalars;
use super::lanes::{STRIPES, loop_order, stripe_length};
use super::loops::{Body, Loop, Style, USUAL_UNROLLING, Work};
use crate::analysis::kind::OpClass;
use crate::analysis::structure::computations;
use crate::lower::codegen::graph::{Combiner, Id, Node, ReductionLoop, bit};
use crate::scalar::{Arithmetic, Element, Function, Scalar};

/// The steps of a block. A loop of up to twice as many is left whole.
const BLOCK: i64 = 64;
/// The same for a lane loop, whose interleaved vectors hold up to 64 sums.
const LANE_BLOCK: i64 = 64 * BLOCK;

/// A reduction loop whose loops are being built.
#[derive(Clone, Copy)]
pub(super) struct OpenReduction<'a, 'm> {
    pub reduction: &'a ReductionLoop<'m>,
    /// Whether the state ends in a flag that says whether it has taken a step. That stands in for
    /// the identity which a block of an arbitrary body lacks.
    is_flagged: bool,
    /// The states of the enclosing blocks, outermost first.
    enclosing: &'a [Vec<Value>],
}

impl<'m> NestEmitter<'_, 'm> {
    pub(super) fn reduction_loop(&mut self, b: &mut Builder, number: usize) -> Scalars {
        let reduction = &self.graph.reductions[number];
        let mut state = Scalar::flatten(&self.scalars(b, &reduction.initial));
        let is_scalar = b.in_lanes() || self.unrolls_reductions;
        let lane = if is_scalar { None } else { self.chooser.reduction_loop(number, None).lane };
        let order = loop_order(self.graph, &reduction.variables, lane, 0);
        let mut loops = self.loops(b, &order, lane, &reduction.inputs, USUAL_UNROLLING);
        let mut steps: Vec<i64> = loops.iter().map(|it| it.size).collect();
        if let Some((pieces, length)) = reduction.piece {
            let piece = self.scalar(b, self.graph.term(pieces)).re;
            for at in (0..order.len()).filter(|&at| order[at] == reduction.variables[0]) {
                loops[at].narrow_to_piece(b, piece, length);
                steps[at] = length;
            }
        }
        let scope = self.graph.scope(&reduction.inputs);
        if let Some(length) = stripe_length(self.graph, reduction).filter(|_| !is_scalar) {
            state = self.stripes(b, reduction, &scope, length, &state);
            loops[0].start = b.index(STRIPES * length);
            steps[0] -= STRIPES * length;
        }
        let state = self.run_reduction(b, reduction, &scope, &loops, &steps, state);
        Scalar::unflatten(&state, reduction.elements.iter().copied()).into()
    }

    /// Takes `state` through `loops`, each of which has at most its number of `steps`.
    fn run_reduction(
        &mut self,
        b: &mut Builder,
        reduction: &ReductionLoop<'m>,
        scope: &[Id],
        loops: &[Loop],
        steps: &[i64],
        mut state: Vec<Value>,
    ) -> Vec<Value> {
        let loops = if drifts(reduction) { in_blocks(loops, steps) } else { loops.to_vec() };
        let has_identity =
            reduction.monoid().is_some() || matches!(reduction.combiner, Combiner::Scan { .. });
        let is_flagged = !has_identity && loops.iter().any(|it| it.is_partial);
        let parts = state.len();
        state.extend(is_flagged.then(|| b.bool(true)));
        let work = Work::Reduction(OpenReduction { reduction, is_flagged, enclosing: &[] });
        let mut state = self.enter(b, &Body { work, scope }, &loops, None, state);
        state.truncate(parts);
        state
    }

    /// Reduces the first stripes of `length` steps, each in a lane, and then their results in
    /// order.
    fn stripes(
        &mut self,
        b: &mut Builder,
        reduction: &ReductionLoop<'m>,
        scope: &[Id],
        length: i64,
        initial: &[Value],
    ) -> Vec<Value> {
        let variable = reduction.variables[0];
        self.hoist(b, scope, bit(variable));
        let buffers: Vec<_> = initial.iter().map(|_| b.scratch(STRIPES as usize * 8)).collect();
        let [zero, one, stripes, end] = [0, 1, STRIPES, length].map(|it| b.index(it));
        b.lanes(zero, stripes, |b, stripe| {
            let (first, range) = (b.mul(stripe, end), (0, STRIPES * length - 1));
            let start =
                self.bind(variable, first, range, |this| this.scalars(b, &reduction.inputs));
            let whole = self.whole(b, variable, Style::Serial);
            let rest = Loop { start: one, end, origin: Some(first), ..whole };
            let state = self.run_reduction(
                b,
                reduction,
                scope,
                &[rest],
                &[length],
                Scalar::flatten(&start),
            );
            for (&buffer, value) in buffers.iter().zip(state) {
                b.store(buffer, b.ty(value).into(), stripe, value);
            }
        });
        b.for_loop(zero, stripes, 1, initial, |b, stripe, state| {
            let load = |(&buffer, &like): (_, &Value)| b.load(buffer, b.ty(like).into(), stripe);
            let inputs: Vec<Value> = buffers.iter().zip(state).map(load).collect();
            self.combine(b, reduction, state, &reduction.scalars(&inputs))
        })
    }

    /// Reduces the steps of `loops` by themselves, and then joins the result to `state`.
    pub(super) fn partial(
        &mut self,
        b: &mut Builder,
        open: OpenReduction<'_, 'm>,
        scope: &[Id],
        loops: &[Loop],
        state: &[Value],
    ) -> Vec<Value> {
        let reduction = open.reduction;
        let mut constants = |bits| state.iter().map(|&it| b.constant(b.ty(it), bits)).collect();
        let empty = match reduction.monoid() {
            Some((_, identity)) => constants(identity),
            None if open.is_flagged => constants(0),
            // A scan's windows may hold its initial value any number of times.
            None => Scalar::flatten(&self.scalars(b, &reduction.initial)),
        };
        let enclosing = [open.enclosing, &[state.to_vec()]].concat();
        let work = Work::Reduction(OpenReduction { enclosing: &enclosing, ..open });
        let partial = self.open(b, &Body { work, scope }, loops, empty);
        self.join(b, open, state, &reduction.scalars(&partial))
    }

    pub(super) fn step(
        &mut self,
        b: &mut Builder,
        open: OpenReduction<'_, 'm>,
        state: &[Value],
    ) -> Vec<Value> {
        let reduction = open.reduction;
        if let Some(factors) = self.contracted_factors(reduction) {
            let factors = self.scalars(b, &factors);
            return vec![b.fma(factors[0].re, factors[1].re, state[0])];
        }
        let inputs = self.scalars(b, &reduction.inputs);
        let next = self.join(b, open, state, &inputs);
        if let (Combiner::Scan { .. }, Some(position)) = (reduction.combiner, inputs.last()) {
            // Joined as the blocks themselves will be, a running sum of non-negative terms never
            // falls, and a zero leaves it as it is.
            let total = open.enclosing.iter().rev().fold(next.clone(), |inner, outer| {
                self.combine(b, reduction, outer, &reduction.scalars(&inner))
            });
            for (k, value) in reduction.scalars(&total).into_iter().enumerate() {
                let buffer = self.places.buffer(b, reduction.outputs[k]);
                reduction.elements[k].store(b, buffer, position.re, value, None);
            }
        }
        next
    }

    /// The factors of the product that each step adds with one rounding, if it does.
    fn contracted_factors(&self, reduction: &ReductionLoop<'m>) -> Option<[Id; 2]> {
        let (Combiner::Operation(sum), Node::Apply(product, factors)) =
            (reduction.combiner, &self.graph[reduction.inputs[0]])
        else {
            return None;
        };
        let is_plain = matches!(sum.to, Element::Float(_)) && sum.to == sum.to.widened();
        let is_product = product.function == Function::Arithmetic(Arithmetic::Multiply);
        (reduction.contracts && is_plain && sum.is_rounded_sum() && is_product)
            .then(|| [factors[0], factors[1]])
    }

    /// As [`Self::combine`], for a state that may be flagged as empty.
    fn join(
        &mut self,
        b: &mut Builder,
        open: OpenReduction<'_, 'm>,
        state: &[Value],
        inputs: &[Scalar],
    ) -> Vec<Value> {
        let mut next = self.combine(b, open.reduction, state, inputs);
        if let Some(&has_value) = state.last().filter(|_| open.is_flagged) {
            for (next, input) in next.iter_mut().zip(Scalar::flatten(inputs)) {
                *next = b.select(has_value, *next, input);
            }
            next.push(b.bool(true));
        }
        next
    }

    fn combine(
        &mut self,
        b: &mut Builder,
        reduction: &ReductionLoop<'m>,
        state: &[Value],
        inputs: &[Scalar],
    ) -> Vec<Value> {
        let state = reduction.scalars(state);
        Scalar::flatten(&match reduction.combiner {
            Combiner::Operation(operation) => vec![operation.apply(b, &[state[0], inputs[0]])],
            Combiner::Scan { body, is_reversed: true } => {
                (self.call)(b, self.places, body, &[&inputs[..state.len()], &state].concat())
            }
            Combiner::Scan { body, .. } | Combiner::Region(body) => {
                (self.call)(b, self.places, body, &[&state, &inputs[..state.len()]].concat())
            }
            Combiner::Selection(region) => {
                let prefers_state =
                    (self.call)(b, self.places, region, &[state[0], inputs[0]])[0].re;
                let zero = b.constant(b.ty(state[1].re), 0);
                let has_state = b.le(zero, state[1].re);
                let (wins, is_absent) = (b.and(has_state, prefers_state), b.not(inputs[2].re));
                let stays = b.or(wins, is_absent);
                (0..2).map(|k| Scalar::select(b, stays, state[k], inputs[k])).collect()
            }
        })
    }
}

impl ReductionLoop<'_> {
    /// The state that the first of `registers` hold.
    fn scalars(&self, registers: &[Value]) -> Vec<Scalar> {
        Scalar::unflatten(registers, self.elements.iter().copied())
    }
}

/// Whether the reduction loop adds floats, so that its rounding errors would grow with its length.
fn drifts(reduction: &ReductionLoop) -> bool {
    match reduction.combiner {
        Combiner::Operation(operation) => operation.is_rounded_sum(),
        Combiner::Scan { body, .. } | Combiner::Region(body) => computations(body)
            .any(|op| matches!(OpClass::of(op), OpClass::Elementwise(it) if it.is_rounded_sum())),
        Combiner::Selection(_) => false,
    }
}

/// `loops`, which take at most `steps`, with the tiles and partial results that keep each chain of
/// additions short.
fn in_blocks(loops: &[Loop], steps: &[i64]) -> Vec<Loop> {
    // From the inside out. `chain` counts the additions to one number in the loops so far.
    let (mut blocked, mut chain) = (Vec::<Loop>::new(), 1);
    for (&it, &steps) in loops.iter().zip(steps).rev() {
        blocked.push(it);
        let mut tile = 1;
        if it.style == Style::Lanes {
            // A lane loop starts from nothing, and adds its total once.
            chain = 1;
            if steps <= 2 * LANE_BLOCK {
                continue;
            }
            tile = LANE_BLOCK;
            blocked.push(Loop { style: Style::Tiles(tile), ..it });
        }
        let trips = |tile: i64| (steps - 1) / tile + 1;
        // The step of a loop is an `i32`.
        while trips(tile).saturating_mul(chain) > 2 * BLOCK && tile * BLOCK <= i32::MAX.into() {
            let (length, outermost) = (BLOCK / chain, blocked.len() - 1);
            if length > 1 {
                tile *= length;
                blocked[outermost].is_partial = true;
                blocked.push(Loop { style: Style::Tiles(tile), ..it });
            } else {
                blocked[outermost - 1].is_partial = true;
            }
            chain = 1;
        }
        chain = chain.saturating_mul(trips(tile)).max(1);
    }
    blocked.reverse();
    blocked
}
