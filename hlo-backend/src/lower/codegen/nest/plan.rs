//! Chooses the lane variable of each nest and fold, by estimating the cycles that each would take.

use rustc_hash::FxHashMap;

use super::Nest;
use crate::analysis::kind::computations;
use crate::lower::codegen::graph::{
    Access, Combiner, Fold, Graph, Id, Mask, Node, Variable, bit, mask_of,
};

/// The bytes of a vector, as far as estimates go. It is not the `Target`'s, because the estimates
/// choose which loop of a sum gets the lanes and where the sum is cut, and so how it is rounded.
const VECTOR_BYTES: i64 = 64;
/// Narrower elements are widened to this in registers.
const MIN_LANE_BITS: u32 = 32;
/// Entering a lane loop and masking its tail.
const LANE_LOOP_COST: f64 = 4.0;
/// The same for a fold, which then has to combine its lanes.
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
/// A scalar fold waits for each step before it takes the next.
const STEP_COST: f64 = 2.0;
/// Loops of up to this many steps in all stay inside the lane loop that they follow.
const MAX_STEPS_IN_LANES: i64 = 16;
/// Shorter folds keep their order, as it costs little.
const MIN_HORIZONTAL_STEPS: i64 = 12;
/// A long fold whose steps do not commute is cut into this many stripes, which become lanes.
pub(super) const STRIPES: i64 = 32;
/// Shorter stripes save less than it costs to combine their results one by one.
const MIN_STRIPE_LEN: i64 = 8;
/// About how much faster that makes it.
const STRIPE_GAIN: f64 = 4.0;

/// The lane variable, if there is one, and the estimated cycles.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub lane: Option<Variable>,
    pub cost: f64,
}

pub(crate) struct Planner<'a, 'm> {
    graph: &'a Graph<'m>,
    /// For each fold, and each outer lane variable that it runs under.
    folds: FxHashMap<(usize, Option<Variable>), Plan>,
}

impl<'a, 'm> Planner<'a, 'm> {
    pub fn new(graph: &'a Graph<'m>) -> Self {
        Planner { graph, folds: FxHashMap::default() }
    }

    pub fn nest(&mut self, nest: &Nest) -> Plan {
        let graph = self.graph;
        let scope = graph.scope(&nest.roots());
        let allowed = if graph.forbids_lanes { 0 } else { !nest.ordered };
        cheapest(&nest.variables, allowed, |lane| {
            let order = loop_order(graph, &nest.variables, lane, nest.innermost);
            let width = self.width(&scope, nest.stores.iter().map(|store| &store.access));
            let steps = |mask| steps(graph, &order, lane, width, mask);
            let stores = nest.stores.iter().map(|store| {
                let cost = access_cost(graph, &store.access, lane, width);
                steps(store.mask) * if cost > REVERSED_COST { SCATTER_FACTOR * cost } else { cost }
            });
            let entries = lane.map_or(0.0, |lane| steps(bit(lane)) / vectors(graph, lane, width));
            stores.sum::<f64>()
                + entries * LANE_LOOP_COST
                + self.cost(&scope, !0, lane, width, &steps)
        })
    }

    /// The plan of a fold that runs in the lanes of `outer`, or else may have lanes of its own.
    pub fn fold(&mut self, number: usize, outer: Option<Variable>) -> Plan {
        if let Some(&plan) = self.folds.get(&(number, outer)) {
            return plan;
        }
        let (graph, fold) = (self.graph, &self.graph.folds[number]);
        let (scope, own) = (graph.scope(&fold.inputs), mask_of(&fold.variables));
        let is_horizontal = outer.is_none()
            && !graph.forbids_lanes
            && fold.monoid().is_some()
            && graph.count(own) >= MIN_HORIZONTAL_STEPS;
        let width = self.width(&scope, std::iter::empty());
        let mut plan = cheapest(&fold.variables, if is_horizontal { own } else { 0 }, |lane| {
            let order = loop_order(graph, &fold.variables, lane, 0);
            let steps = |mask| steps(graph, &order, lane, width, mask);
            let entries = lane.map_or(0.0, |lane| steps(bit(lane)) / vectors(graph, lane, width));
            let combining = match fold.combiner {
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
        if let Some((pieces, _)) = fold.piece {
            plan.cost /= graph.size(pieces) as f64;
        }
        if outer.is_none() && stripe_length(graph, fold).is_some() {
            plan.cost /= STRIPE_GAIN;
        }
        self.folds.insert((number, outer), plan);
        plan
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
                Node::Fold(fold) => self.fold(*fold, lane).cost,
                _ => continue,
            };
            total += cost * steps(graph.mask(id));
        }
        total
    }

    /// How many lanes fit in a vector.
    fn width<'b>(&'b self, scope: &[Id], stores: impl Iterator<Item = &'b Access>) -> i64 {
        let loads = scope.iter().filter_map(|&id| match &self.graph[id] {
            Node::Load(access) => Some(access),
            _ => None,
        });
        let bits = loads
            .chain(stores)
            .map(|access| access.element.ty().bits())
            .fold(MIN_LANE_BITS, u32::max);
        VECTOR_BYTES * 8 / i64::from(bits)
    }
}

impl Fold<'_> {
    /// The instruction that combines steps in any order, with its identity.
    pub(crate) fn monoid(&self) -> Option<(hlo_loops::Binary, u64)> {
        if let Combiner::Operation(operation) = self.combiner { operation.monoid() } else { None }
    }
}

/// The length of each stripe. It is odd, so that the stripes do not compete for cache sets.
pub(super) fn stripe_length(graph: &Graph, fold: &Fold) -> Option<i64> {
    let ([variable], Combiner::Region(_)) = (&fold.variables[..], fold.combiner) else {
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
) -> Plan {
    let lanes = variables.iter().rev().filter(|&&variable| allowed & bit(variable) != 0);
    let plans =
        lanes.map(|&lane| Some(lane)).chain([None]).map(|lane| Plan { lane, cost: cost(lane) });
    plans.min_by(|x, y| x.cost.total_cmp(&y.cost)).unwrap_or(Plan { lane: None, cost: 0.0 })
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
        Some(_) => STRIDED_LANE_COST * width as f64,
        None => width as f64,
    }
}
