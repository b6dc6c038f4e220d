//! Chooses the lane variable of each nest and reduction loop, by estimating the cycles that each
//! would take.

use rustc_hash::FxHashMap;

use super::Nest;
use crate::analysis::structure::computations;
use crate::lower::codegen::graph::{
    Access, Combiner, Graph, Id, Mask, Node, ReductionLoop, Variable, bit, mask_of,
};

/// The bytes of a vector, as far as estimates go. It is not the `Target`'s, because the estimates
/// choose which loop of a sum gets the lanes and where the sum is cut, and so how it is rounded.
const VECTOR_BYTES: i64 = 64;
/// Narrower elements are widened to this in registers.
const MIN_LANE_BITS: u32 = 32;
/// Entering a lane loop and masking its tail.
const LANE_LOOP_COST: f64 = 4.0;
/// The same for a reduction loop, which then has to combine its lanes.
const HORIZONTAL_COST: f64 = 12.0;
/// An access that runs backwards, which is a plain one and a permutation.
const REVERSED_COST: f64 = 2.0;
/// Each lane of an access with a constant stride, whose offsets need not be computed.
const STRIDED_LANE_COST: f64 = 0.75;
/// How much dearer than a gather it is to scatter the same elements.
const SCATTER_FACTOR: f64 = 2.0;
/// The arithmetic instructions that a core completes in a cycle.
const INSTRUCTIONS_PER_CYCLE: f64 = 2.0;
/// A quotient or remainder by a constant, which is a multiplication and shifts.
const DIVISION_COST: f64 = 3.0;
/// A scalar reduction loop waits for each step before it takes the next.
const STEP_COST: f64 = 2.0;
/// Loops of up to this many steps in all stay inside the lane loop that they follow.
const MAX_STEPS_IN_LANES: i64 = 16;
/// Shorter reduction loops keep their order, as it costs little.
const MIN_HORIZONTAL_STEPS: i64 = 12;
/// A long reduction loop whose steps do not commute is cut into this many stripes, which become
/// lanes.
pub(super) const STRIPES: i64 = 32;
/// Shorter stripes save less than it costs to combine their results one by one.
const MIN_STRIPE_LEN: i64 = 8;
/// About how much faster that makes it.
const STRIPE_GAIN: f64 = 4.0;

/// The lane variable, if there is one, and the estimated cycles.
#[derive(Clone, Copy)]
pub(crate) struct LaneChoice {
    pub lane: Option<Variable>,
    pub cost: f64,
}

pub(crate) struct LaneChooser<'a, 'm> {
    graph: &'a Graph<'m>,
    /// For each reduction loop, and each outer lane variable that it runs under.
    reductions: FxHashMap<(usize, Option<Variable>), LaneChoice>,
}

impl<'a, 'm> LaneChooser<'a, 'm> {
    pub fn new(graph: &'a Graph<'m>) -> Self {
        LaneChooser { graph, reductions: FxHashMap::default() }
    }

    pub fn nest(&mut self, nest: &Nest) -> LaneChoice {
        let graph = self.graph;
        let scope = graph.scope(&nest.roots());
        let allowed = if graph.forbids_lanes { 0 } else { !nest.ordered };
        cheapest(&nest.variables, allowed, |lane| {
            let order = loop_order(graph, &nest.variables, lane, nest.innermost);
            let width = self.width(&scope, nest.stores.iter().map(|store| &store.access));
            let steps = |mask| steps(graph, &order, lane, width, mask);
            let stores = nest.stores.iter().map(|store| {
                let cost = access_cost(graph, &store.access, lane, width);
                steps(store.mask) * if cost > 1.0 { SCATTER_FACTOR * cost } else { cost }
            });
            let entries = lane.map_or(0.0, |lane| steps(bit(lane)) / vectors(graph, lane, width));
            stores.sum::<f64>()
                + entries * LANE_LOOP_COST
                + self.cost(&scope, !0, lane, width, &steps)
        })
    }

    /// The choice of a reduction loop that runs in the lanes of `outer`, or else may have lanes of
    /// its own.
    pub fn reduction_loop(&mut self, number: usize, outer: Option<Variable>) -> LaneChoice {
        if let Some(&choice) = self.reductions.get(&(number, outer)) {
            return choice;
        }
        let (graph, reduction) = (self.graph, &self.graph.reductions[number]);
        let (scope, own) = (graph.scope(&reduction.inputs), mask_of(&reduction.variables));
        let is_horizontal = outer.is_none()
            && !graph.forbids_lanes
            && reduction.monoid().is_some()
            && graph.count(own) >= MIN_HORIZONTAL_STEPS;
        let width = self.width(&scope, std::iter::empty());
        let mut choice =
            cheapest(&reduction.variables, if is_horizontal { own } else { 0 }, |lane| {
                let order = loop_order(graph, &reduction.variables, lane, 0);
                let steps = |mask| steps(graph, &order, lane, width, mask);
                let entries =
                    lane.map_or(0.0, |lane| steps(bit(lane)) / vectors(graph, lane, width));
                let combining = match reduction.combiner {
                    Combiner::Operation(_) if lane.or(outer).is_some() => 1.0,
                    Combiner::Operation(_) => STEP_COST,
                    Combiner::Scan { body, .. } => STEP_COST * computations(body).count() as f64,
                    Combiner::Region(region) | Combiner::Selection(region) => {
                        STEP_COST + computations(region).count() as f64
                    }
                };
                steps(own) * combining
                    + entries * HORIZONTAL_COST
                    + self.cost(&scope, own, lane.or(outer), width, &steps)
            });
        if let Some((pieces, _)) = reduction.piece {
            choice.cost /= graph.size(pieces) as f64;
        }
        if outer.is_none() && stripe_length(graph, reduction).is_some() {
            choice.cost /= STRIPE_GAIN;
        }
        self.reductions.insert((number, outer), choice);
        choice
    }

    /// The cycles of those nodes in `scope` that depend on `own`; all of them if that is every bit.
    fn cost(
        &mut self,
        scope: &[Id],
        own: Mask,
        lane: Option<Variable>,
        width: i64,
        steps: &dyn Fn(Mask) -> f64,
    ) -> f64 {
        let (graph, mut total) = (self.graph, 0.0);
        for &id in scope.iter().filter(|&&id| own == !0 || graph.mask(id) & own != 0) {
            let lane = lane.filter(|&lane| graph.mask(id) & bit(lane) != 0);
            let cost = match &graph[id] {
                Node::Load(access) => access_cost(graph, access, lane, width),
                Node::Apply(operation, _) => f64::from(operation.cost()) / INSTRUCTIONS_PER_CYCLE,
                Node::Quotient(..) | Node::Remainder(..) => DIVISION_COST,
                Node::Within { .. } | Node::Clamped { .. } => 1.0,
                Node::Call(region, _) => computations(graph.regions[*region]).count() as f64,
                Node::Reduction(reduction) => self.reduction_loop(*reduction, lane).cost,
                _ => continue,
            };
            total += cost * steps(graph.mask(id));
        }
        total
    }

    /// How many lanes fit in a vector.
    fn width<'b>(&'b self, scope: &[Id], stores: impl Iterator<Item = &'b Access>) -> i64 {
        let bits = (self.graph.loads(scope))
            .chain(stores)
            .map(|access| access.element.ty().bits())
            .fold(MIN_LANE_BITS, u32::max);
        VECTOR_BYTES * 8 / i64::from(bits)
    }
}

impl ReductionLoop<'_> {
    /// The instruction that combines steps in any order, with its identity.
    pub(crate) fn monoid(&self) -> Option<(hlo_loops::Binary, u64)> {
        if let Combiner::Operation(operation) = self.combiner { operation.monoid() } else { None }
    }
}

/// The length of each stripe. It is odd, so that the stripes do not compete for cache sets.
pub(super) fn stripe_length(graph: &Graph, reduction: &ReductionLoop) -> Option<i64> {
    let ([variable], Combiner::Region(_)) = (&reduction.variables[..], reduction.combiner) else {
        return None;
    };
    let length = graph.size(*variable) / STRIPES;
    (length >= MIN_STRIPE_LEN && !graph.forbids_lanes).then(|| (length - 1) | 1)
}

/// Ties go to the innermost variable.
fn cheapest(
    variables: &[Variable],
    allowed: Mask,
    mut cost: impl FnMut(Option<Variable>) -> f64,
) -> LaneChoice {
    let lanes = variables.iter().rev().filter(|&&variable| allowed & bit(variable) != 0);
    let choices = lanes
        .map(|&lane| Some(lane))
        .chain([None])
        .map(|lane| LaneChoice { lane, cost: cost(lane) });
    choices.min_by(|x, y| x.cost.total_cmp(&y.cost)).unwrap_or(LaneChoice { lane: None, cost: 0.0 })
}

/// The loops, outermost first. The lane loop goes inside all but short and `innermost` ones.
pub(super) fn loop_order(
    graph: &Graph,
    variables: &[Variable],
    lane: Option<Variable>,
    innermost: Mask,
) -> Vec<Variable> {
    let mut order = variables.to_vec();
    if let Some(from) = variables.iter().position(|&variable| Some(variable) == lane) {
        let fits = |&start: &usize| {
            graph.count(mask_of(&variables[start..]) & !innermost) <= MAX_STEPS_IN_LANES
        };
        let end = (from + 1..variables.len()).find(fits).unwrap_or(variables.len());
        order[from..end].rotate_left(1);
    }
    order
}

fn vectors(graph: &Graph, lane: Variable, width: i64) -> f64 {
    (graph.size(lane) as f64 / width as f64).ceil()
}

/// How often a value that depends on `mask` is computed: it leaves the loops that are further in.
fn steps(graph: &Graph, order: &[Variable], lane: Option<Variable>, width: i64, mask: Mask) -> f64 {
    let depth =
        order.iter().rposition(|&variable| mask & bit(variable) != 0).map_or(0, |it| it + 1);
    let steps = |&variable: &Variable| match lane {
        Some(lane) if lane == variable => vectors(graph, lane, width),
        _ => graph.size(variable) as f64,
    };
    order[..depth].iter().map(steps).product()
}

fn access_cost(graph: &Graph, access: &Access, lane: Option<Variable>, width: i64) -> f64 {
    match lane.map_or(Some(0), |lane| graph.stride(&access.address, lane)) {
        Some(0 | 1) => 1.0,
        Some(-1) => REVERSED_COST,
        // A shuffle for each vector that the lanes span, or else a load for each lane.
        Some(stride) => (STRIDED_LANE_COST * width as f64).min(stride.unsigned_abs() as f64),
        None => width as f64,
    }
}
