//! Opens the loops of nests and reduction loops.

use hlo_loops::{Binary, Builder, Value};

use super::arms::Arms;
use super::lanes::loop_order;
use super::reduction::OpenReduction;
use super::{Nest, NestEmitter, Store, pieces};
use crate::analysis::shape::SHORT;
use crate::lower::codegen::graph::{Access, Id, Mask, Node, Variable, bit, mask_of};
use crate::scalar::Element;

/// A loop is unrolled if it has at most this many steps, and its copies at most this many nodes.
const MAX_UNROLLED_STEPS: i64 = 8;
const MAX_UNROLLED_NODES: i64 = 320;
pub(super) const USUAL_UNROLLING: (i64, i64) = (MAX_UNROLLED_STEPS, MAX_UNROLLED_NODES);
/// The most steps of all reduction loops together that are unrolled because their operands are
/// registers.
const MAX_REGISTER_STEPS: i64 = 4096;
/// A lane loop that crosses the rows of an operand takes this many at a time, which stay in cache.
const TILE: i64 = 64;
/// A task tries so many pieces of a lane loop one by one. Among more, it searches for its own.
const MAX_TRIED_PIECES: usize = 8;
/// The nodes of the unrolled fields of the records that lanes store. Only stores that stand side by
/// side can be made into contiguous ones.
const MAX_UNROLLED_RECORD_NODES: i64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    Serial,
    Unrolled,
    Lanes,
    /// Steps through tiles of this length, each of which a later loop over the same variable goes
    /// through.
    Tiles(i64),
}

#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub variable: Variable,
    pub size: i64,
    pub start: Value,
    pub end: Value,
    pub(super) style: Style,
    /// What is added to the index to give the variable, where each lane has a stretch of its own.
    pub(super) origin: Option<Value>,
    /// Whether the loop starts a partial result of its reduction loop, which then joins the outer
    /// one.
    pub(super) is_partial: bool,
}

impl Loop {
    /// Limits the loop to the piece of `length` steps that has the number `piece`.
    pub(super) fn narrow_to_piece(&mut self, b: &mut Builder, piece: Value, length: i64) {
        [self.start, self.end] = self::piece(b, piece, length, self.size);
    }
}

/// The start and end of the piece of `length` steps that has this `number`, out of `size` steps.
pub(crate) fn piece(b: &mut Builder, number: Value, length: i64, size: i64) -> [Value; 2] {
    let start = b.binary_int(Binary::Mul, number, length);
    let end = b.binary_int(Binary::Add, start, length);
    [start, b.binary_int(Binary::Min, end, size)]
}

/// What loops do.
#[derive(Clone, Copy)]
pub(super) enum Work<'a, 'm> {
    Stores(&'a [Store]),
    Reduction(OpenReduction<'a, 'm>),
    /// Appends a node's value to the state.
    Collect(Id),
}

#[derive(Clone, Copy)]
pub(super) struct Body<'a, 'm> {
    pub work: Work<'a, 'm>,
    /// The nodes that the work needs.
    pub scope: &'a [Id],
}

impl<'m> NestEmitter<'_, 'm> {
    /// The loops of `nest`, each over its whole range.
    pub fn loops_of(&mut self, b: &mut Builder, nest: &Nest, lane: Option<Variable>) -> Vec<Loop> {
        let order = loop_order(self.graph, &nest.variables, lane, nest.innermost);
        let fields = i64::from(hlo_loops::MAX_RECORD_FIELDS);
        let has_records = lane.is_some_and(|lane| {
            let stride = |store: &Store| self.graph.stride(&store.access.address, lane);
            nest.stores.iter().filter_map(stride).any(|it| (2..=fields).contains(&it))
        });
        let limits = match has_records {
            true => (fields, MAX_UNROLLED_RECORD_NODES),
            false => USUAL_UNROLLING,
        };
        self.loops(b, &order, lane, &nest.roots(), limits)
    }

    /// Builds `nest` with the given loops.
    pub fn nest(&mut self, b: &mut Builder, nest: &Nest, mut loops: Vec<Loop>) {
        let roots = nest.roots();
        let unrolled = loops.iter().filter(|it| is_unrolled(b, it));
        let unrolled = unrolled.fold(0, |mask, it| mask | bit(it.variable));
        self.spill_operands(b, &roots, unrolled);
        self.arms = Arms::find(self.graph, &roots);
        let scope = self.graph.scope(&roots);
        let body = Body { work: Work::Stores(&nest.stores), scope: &scope };
        self.tile(&body, &mut loops);
        self.enter(b, &body, &loops, None, Vec::new());
    }

    /// Builds `nest` as straight-line code.
    pub fn unrolled_nest(&mut self, b: &mut Builder, nest: &Nest) {
        let loops = nest.variables.iter().map(|&it| self.whole(b, it, Style::Unrolled)).collect();
        self.nest(b, nest, loops);
    }

    /// The value of `root` for each step of `variables`, in straight-line code.
    pub fn unrolled(&mut self, b: &mut Builder, variables: &[Variable], root: Id) -> Vec<Value> {
        let graph = self.graph;
        let reduced =
            graph.reductions.iter().fold(0, |mask, reduction| mask | mask_of(&reduction.variables));
        self.unrolls_reductions = graph.count(reduced | mask_of(variables)) <= MAX_REGISTER_STEPS
            && graph
                .reductions
                .iter()
                .flat_map(|reduction| &reduction.variables)
                .all(|&it| graph.size(it) < SHORT as i64);
        let unrolled = mask_of(variables) | if self.unrolls_reductions { reduced } else { 0 };
        self.spill_operands(b, &[root], unrolled);
        let unroll = |&variable: &Variable| self.whole(b, variable, Style::Unrolled);
        let loops: Vec<Loop> = variables.iter().map(unroll).collect();
        self.enter(b, &Body { work: Work::Collect(root), scope: &[] }, &loops, None, Vec::new())
    }

    pub(super) fn fill_row(
        &mut self,
        b: &mut Builder,
        row: Id,
        value: Id,
        variable: Variable,
        element: Element,
    ) {
        let (size, scope) = (self.graph.size(variable), self.graph.scope(&[value]));
        let buffer =
            *self.rows.entry(row).or_insert_with(|| b.scratch(size as usize * element.bytes()));
        self.hoist(b, &scope, bit(variable));
        let (start, end) = (b.index(0), b.index(size));
        b.lanes(start, end, |b, index| {
            let value = self.bind(variable, index, (0, size - 1), |this| this.scalar(b, value));
            element.store(b, buffer, index, value, None);
        });
    }

    pub(super) fn whole(&self, b: &mut Builder, variable: Variable, style: Style) -> Loop {
        let size = self.graph.size(variable);
        Loop {
            variable,
            size,
            start: b.index(0),
            end: b.index(size),
            style,
            origin: None,
            is_partial: false,
        }
    }

    /// Unrolls from the inside out, up to the lane loop and while the code stays small.
    pub(super) fn loops(
        &self,
        b: &mut Builder,
        order: &[Variable],
        lane: Option<Variable>,
        roots: &[Id],
        (most_steps, most_nodes): (i64, i64),
    ) -> Vec<Loop> {
        let graph = self.graph;
        let weight = |id: Id| match graph[id] {
            Node::Reduction(_) => MAX_UNROLLED_NODES / MAX_UNROLLED_STEPS,
            Node::Apply(operation, _) => operation.cost().into(),
            _ => 1,
        };
        let mut nodes: i64 = graph.reachable(roots).into_iter().map(weight).sum();
        let style = |&variable: &Variable| {
            let size = graph.size(variable);
            let is_short = size <= most_steps && Some(variable) != lane;
            nodes = if is_short { nodes.saturating_mul(size) } else { i64::MAX };
            let style = match Some(variable) == lane {
                true => Style::Lanes,
                false if nodes <= most_nodes || self.unrolls_reductions => Style::Unrolled,
                false => Style::Serial,
            };
            self.whole(b, variable, style)
        };
        let mut loops: Vec<Loop> = order.iter().rev().map(style).collect();
        loops.reverse();
        loops
    }

    /// Where lanes cross the rows of a tensor, moves along those rows before taking further ones.
    fn tile(&self, body: &Body, loops: &mut Vec<Loop>) {
        let (graph, Work::Stores(stores)) = (self.graph, body.work) else { return };
        let Some(lanes) = loops.iter().position(|it| it.style == Style::Lanes) else { return };
        let lane = loops[lanes];
        let is_plain = body.scope.iter().all(|&id| !matches!(graph[id], Node::Reduction(_)))
            && stores.iter().all(|store| store.mask & bit(lane.variable) != 0);
        let along = |access: &Access| {
            graph.stride(&access.address, lane.variable).filter(|stride| stride.abs() > 1)?;
            loops[..lanes]
                .iter()
                .position(|it| graph.stride(&access.address, it.variable) == Some(1))
        };
        let outer =
            graph.loads(body.scope).chain(stores.iter().map(|store| &store.access)).find_map(along);
        if let Some(outer) = outer.filter(|_| is_plain && lane.size > 2 * TILE) {
            loops.insert(outer, Loop { style: Style::Tiles(TILE), ..lane });
        }
    }

    /// Computes the reduction loops and rows of `scope` that do not depend on the loops still to be
    /// opened.
    pub(super) fn hoist(&mut self, b: &mut Builder, scope: &[Id], unopened: Mask) {
        let bound = self.bound & !unopened;
        for &id in scope.iter().filter(|&&id| self.graph.mask(id) & !bound == 0) {
            match self.graph[id] {
                Node::Row { .. } if b.in_lanes() => {}
                Node::Reduction(_) | Node::Row { .. } => drop(self.evaluate(b, id)),
                _ => {}
            }
        }
    }

    /// Does the work that is due before `loops`, and then runs those. `opened` is the variable of
    /// the enclosing loop.
    pub(super) fn enter(
        &mut self,
        b: &mut Builder,
        body: &Body<'_, 'm>,
        loops: &[Loop],
        opened: Option<Variable>,
        mut state: Vec<Value>,
    ) -> Vec<Value> {
        let unopened = loops.iter().fold(0, |mask, it| mask | bit(it.variable));
        if !loops.is_empty() {
            self.hoist(b, body.scope, unopened);
        }
        match body.work {
            Work::Stores(stores) => {
                let is_due = |store: &&Store| {
                    store.mask & unopened == 0 && opened.is_none_or(|it| store.mask & bit(it) != 0)
                };
                self.store_guarded(b, &Vec::from_iter(stores.iter().filter(is_due)));
            }
            Work::Reduction(open) if loops.is_empty() => state = self.step(b, open, &state),
            Work::Collect(id) if loops.is_empty() => state.extend(self.scalar(b, id).parts()),
            _ => {}
        }
        if loops.is_empty() {
            return state;
        }
        // The unrolled steps of a scatter's window take one branch together.
        if let Work::Stores(stores) = body.work
            && !b.in_lanes()
            && loops.iter().all(|it| is_unrolled(b, it))
            && let Some((guard, holds)) = self.shared_guard(b, &Vec::from_iter(stores), unopened)
        {
            b.if_usual(holds, |b| {
                self.assuming(b, guard, |this, b| this.open(b, body, loops, Vec::new()));
            });
            return state;
        }
        self.open(b, body, loops, state)
    }

    pub(super) fn open(
        &mut self,
        b: &mut Builder,
        body: &Body<'_, 'm>,
        loops: &[Loop],
        state: Vec<Value>,
    ) -> Vec<Value> {
        let (it, inner) = (loops[0], &loops[1..]);
        if let (true, Work::Reduction(open)) = (it.is_partial, body.work) {
            let loops = [&[Loop { is_partial: false, ..it }], inner].concat();
            return self.partial(b, open, body.scope, &loops, &state);
        }
        let step = |this: &mut Self, b: &mut Builder, index, range, state| {
            let index = it.origin.map_or(index, |origin| b.add(origin, index));
            let enter = |this: &mut Self| this.enter(b, body, inner, Some(it.variable), state);
            this.bind(it.variable, index, range, enter)
        };
        match it.style {
            _ if is_unrolled(b, &it) => (0..it.size).fold(state, |state, number| {
                let index = b.index(number);
                step(self, b, index, (number, number), state)
            }),
            Style::Serial | Style::Unrolled => {
                b.for_loop(it.start, it.end, 1, &state, |b, index, state| {
                    step(self, b, index, (0, it.size - 1), state.to_vec())
                })
            }
            Style::Tiles(tile) => {
                b.for_loop(it.start, it.end, tile as i32, &state, |b, start, state| {
                    let end = b.binary_int(Binary::Add, start, tile);
                    let end = b.min(end, it.end);
                    let narrow = |&other: &Loop| match other.variable == it.variable {
                        true => Loop { start, end, ..other },
                        false => other,
                    };
                    self.open(
                        b,
                        body,
                        &inner.iter().map(narrow).collect::<Vec<_>>(),
                        state.to_vec(),
                    )
                })
            }
            Style::Lanes => {
                self.open_lanes(b, body, loops, &pieces::bounds(self.graph, body, it), state)
            }
        }
    }

    /// Runs the first of `loops`, a lane loop, in pieces between these `bounds`.
    fn open_lanes(
        &mut self,
        b: &mut Builder,
        body: &Body<'_, 'm>,
        loops: &[Loop],
        bounds: &[i64],
        state: Vec<Value>,
    ) -> Vec<Value> {
        let (it, inner) = (loops[0], &loops[1..]);
        let clip = |b: &mut Builder, bounds: &[i64]| {
            let start = b.binary_int(Binary::Max, it.start, bounds[0]);
            (start, b.binary_int(Binary::Min, it.end, bounds[bounds.len() - 1]))
        };
        if bounds.len() > MAX_TRIED_PIECES {
            let halves = [&bounds[..=bounds.len() / 2], &bounds[bounds.len() / 2..]];
            return halves.into_iter().fold(state, |state, half| {
                let (start, end) = clip(b, half);
                let is_met = b.lt(start, end);
                let run = |b: &mut Builder| self.open_lanes(b, body, loops, half, state.clone());
                b.if_else(is_met, run, |_| state.clone())
            });
        }
        bounds.windows(2).fold(state, |state, piece| {
            let (start, end) = clip(b, piece);
            let monoid =
                if let Work::Reduction(it) = body.work { it.reduction.monoid() } else { None };
            let each_part = state.iter().zip(monoid.into_iter().cycle());
            let (ops, identity): (Vec<_>, Vec<_>) =
                each_part.map(|(&part, (op, bits))| (op, b.constant(b.ty(part), bits))).unzip();
            let totals = b.reduce_lanes(start, end, &ops, |b, index| {
                let enter =
                    |this: &mut Self| this.enter(b, body, inner, Some(it.variable), identity);
                self.bind(it.variable, index, (piece[0], piece[1] - 1), enter)
            });
            (0..ops.len()).map(|k| b.binary(ops[k], state[k], totals[k])).collect()
        })
    }

    /// Stores that share a uniform guard, as those of a scatter do, take one branch with all that
    /// they compute.
    fn store_guarded(&mut self, b: &mut Builder, stores: &[&Store]) {
        match self.shared_guard(b, stores, 0) {
            Some((guard, holds)) => {
                b.if_usual(holds, |b| self.assuming(b, guard, |this, b| this.store(b, stores)))
            }
            None => self.store(b, stores),
        }
    }

    /// The guard of all the `stores` and its value, if that is uniform and known before the `unopened`
    /// loops, but not constant.
    fn shared_guard(
        &mut self,
        b: &mut Builder,
        stores: &[&Store],
        unopened: Mask,
    ) -> Option<(Id, Value)> {
        let guard = stores.first()?.access.guard?;
        let is_shared = stores.iter().all(|it| it.access.guard == Some(guard));
        (is_shared && self.graph.mask(guard) & unopened == 0).then_some(())?;
        let holds = self.scalar(b, guard).re;
        (!b.is_varying(holds) && b.as_constant(holds).is_none()).then_some((guard, holds))
    }

    /// Computes all values before it stores any, as a destination may be in place of an operand.
    fn store<'s>(&mut self, b: &mut Builder, stores: &[&'s Store]) {
        let prepare = |&store: &&'s Store| {
            Some((&store.access, self.locate(b, &store.access)?, self.scalar(b, store.value)))
        };
        for (access, (address, mask), value) in
            stores.iter().filter_map(prepare).collect::<Vec<_>>()
        {
            let buffer = self.places.buffer(b, access.tensor);
            access.element.store(b, buffer, address, value, mask);
        }
    }
}

/// Whether the loop is to be unrolled, and no task has cut it short.
fn is_unrolled(b: &Builder, it: &Loop) -> bool {
    it.style == Style::Unrolled
        && b.as_int(it.start) == Some(0)
        && b.as_int(it.end) == Some(it.size)
}
