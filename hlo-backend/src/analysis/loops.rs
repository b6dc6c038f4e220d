//! What is known of a `while` before it runs: how many trips it takes, and whether they are
//! independent of each other.

use hlo_ops::dialects::stablehlo::{
    self, ComparisonDirection, DynamicUpdateSlice, Subtract, While,
};
use hlo_ops::ir::{Op, Value};
use rustc_hash::FxHashSet;

use super::kind::OpClass;
use super::shape::{SHORT, shape_of};
use super::structure::{captures, computations, is_terminator};
use super::tiny::is_tiny;

/// The carried value with which a loop counts up by a constant between two constants.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub position: usize,
    pub start: i64,
    pub step: i64,
    pub trips: usize,
}

impl Counter {
    pub(crate) fn of(op: While<'_>) -> Option<Self> {
        let test = op.cond().yielded().single()?.defined_by::<stablehlo::Compare>()?;
        let position = op.cond().arguments().iter().position(|argument| argument == test.lhs())?;
        let next = op.body().yielded().at(position).defined_by::<stablehlo::Add>()?;
        let counts_up = test.comparison_direction() == ComparisonDirection::Lt
            && next.lhs() == op.body().arguments().at(position)
            && computations(op.cond()).all(Op::is_pure);
        let (start, end) = (integer(op.operands().at(position))?, integer(test.rhs())?);
        let step = integer(next.rhs()).filter(|&step| counts_up && step > 0)?;
        let trips = ((end - start).max(0) + step - 1) / step;
        let range = test.lhs().ty().element()?.stored_integer()?.range();
        let last = start + trips * step;
        let fits =
            range.contains(&last) && [last, last - start].iter().all(|&it| it <= i64::MAX.into());
        let (start, step) = (fits.then_some(start as i64)?, step.try_into().ok()?);
        Some(Counter { position, start, step, trips: trips.try_into().ok()? })
    }

    /// The update with which each trip of `op` writes its own row of the carried value at `position`,
    /// if the trips write every row and read none. What that value starts as then does not matter.
    pub(crate) fn filling<'m>(
        self,
        op: While<'m>,
        position: usize,
    ) -> Option<DynamicUpdateSlice<'m>> {
        let body = op.body();
        let (old, new) = (body.arguments().at(position), body.yielded().at(position));
        let update = new.defined_by::<DynamicUpdateSlice>()?;
        let (&rows, row) = shape_of(old).split_first()?;
        let fills = (self.start, self.step, self.trips) == (0, 1, rows)
            && update.operand() == old
            && self.visits_each_row(op, update.start_indices().at(0))
            && shape_of(update.update()).split_first() == Some((&1, row));
        let is_private = [old, new].iter().all(|it| it.uses().len() == 1)
            && !op.cond().arguments().at(position).is_used();
        (fills && is_private).then_some(update)
    }

    /// Whether `index` is the count of trips so far, or that of the trips to come.
    fn visits_each_row(self, op: While<'_>, index: Value<'_>) -> bool {
        let count = op.body().arguments().at(self.position);
        let minuend = |value: Value<'_>| {
            integer(value.defined_by::<Subtract>().filter(|it| it.rhs() == count)?.lhs())
        };
        let in_two_steps = || {
            let outer = index.defined_by::<Subtract>()?;
            Some(minuend(outer.lhs())? - integer(outer.rhs())?)
        };
        index == count || minuend(index).or_else(in_two_steps) == Some(self.trips as i128 - 1)
    }

    /// The counter of a loop whose trips can run side by side in the lanes of vectors, as those of
    /// `lax.map` can: each computes on tiny tensors alone, and fills its own row of every result.
    pub(crate) fn of_independent(op: While<'_>) -> Option<Self> {
        let counter =
            Self::of(op).filter(|it| (it.start, it.step) == (0, 1) && it.trips >= SHORT)?;
        let body = op.body();
        let filling = |position: usize| {
            counter.filling(op, position).filter(|it| is_tiny(it.update())).map(|it| it.id())
        };
        let others = (0..body.arguments().len()).filter(|&position| position != counter.position);
        let updates: FxHashSet<_> = others.map(filling).collect::<Option<_>>()?;
        let outer: FxHashSet<_> = captures(*op).into_iter().map(Value::id).collect();
        let suits = |op: Op<'_>| {
            let is_outer = op.operands().get(0).is_some_and(|it| outer.contains(&it.id()));
            is_terminator(op)
                || updates.contains(&op.id())
                || stays_in_registers(op, is_outer) && !makes_lanes_wait(op)
        };
        let is_counter_private = !op.results().at(counter.position).is_used();
        (is_counter_private && body.ops().flat_map(Op::walk).all(suits)).then_some(counter)
    }
}

fn integer(value: Value<'_>) -> Option<i128> {
    value.as_constant()?.integers()?.next()
}

/// Whether `op` needs no memory of its own, which the lanes would have to share. `is_outer` says
/// that its first operand is the same on all trips.
fn stays_in_registers(op: Op<'_>, is_outer: bool) -> bool {
    let skipped = match OpClass::checked(op) {
        Some(OpClass::View | OpClass::Gather(_)) if is_outer => 1,
        // Only memory can be indexed by a variable.
        Some(OpClass::View) if op.operands().len() > 1 => return false,
        None
        | Some(
            OpClass::Gather(_)
            | OpClass::DynamicUpdateSlice
            | OpClass::Scatter(_)
            | OpClass::SelectAndScatter(_)
            | OpClass::ReduceWindow(_)
            | OpClass::Convolution(_),
        ) => return false,
        Some(_) => 0,
    };
    op.operands().iter().skip(skipped).chain(op.results().iter()).all(is_tiny)
}

/// Whether `op` is a loop of unknown length with a step that lanes take one by one. All lanes pay for
/// that step until the last of them has finished, so uneven lengths would cost more than lanes save.
fn makes_lanes_wait(op: Op<'_>) -> bool {
    let is_lane_by_lane = |op: Op<'_>| match OpClass::checked(op) {
        Some(OpClass::Gather(_)) => true,
        Some(OpClass::View) => op.is::<stablehlo::DynamicSlice>(),
        _ if op.is::<stablehlo::Divide>() || op.is::<stablehlo::Remainder>() => {
            let divisor = op.operands().at(1);
            let integer = divisor.ty().element().and_then(|it| it.stored_integer());
            integer.is_some_and(|it| *it.range().end() > u32::MAX.into())
                && divisor.as_constant().is_none()
        }
        _ => false,
    };
    op.cast().is_some_and(|it| Counter::of(it).is_none()) && op.walk().any(is_lane_by_lane)
}
